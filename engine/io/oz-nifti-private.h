/* What the NIfTI files share. niftilib gives us its structs, byte swaps and quaternions; its own
 * reading repairs headers silently and prints to stderr, so we check the fields ourselves. */
#pragma once

#include "io/oz-nifti.h"

/* niftilib and dirent.h, which GLib includes, both define this name, as 0. */
#undef DT_UNKNOWN
#include <nifti2_io.h>

#define OZ_NIFTI_MOST_EXTENSION_BYTES (32 << 20)

/* A header of either version, within our limits. */
typedef struct {
  int size[3], n_frames;
  int datatype, intent; /* NIfTI's codes */
  OzScalar type;        /* the datatype in memory: FLOAT128 narrows to OZ_FLOAT64 */
  gboolean swapped;     /* the file's byte order is not the machine's */
  double slope, intercept;
  size_t extension_bytes; /* between the header's four closing bytes and the voxels */
  gboolean has_extensions;
  OzSourceGeometry source;
} OzNiftiHeader;

/* oz-nifti-header.c */

gboolean oz_nifti_header_read(OzNiftiHeader *header, OzReader *reader, GError **error);

/* Unscaled and in the machine's byte order. Uses the source's version, or 2 if the size needs it.
 */
gboolean oz_nifti_header_write(const OzNiftiHeader *header, OzWriter *writer, GError **error);

/* oz-nifti-geometry.c */

/* Places the header's voxels in the patient, and adds to `warnings` what it had to decide. */
gboolean oz_nifti_geometry_to_grid(const OzNiftiHeader *header, OzGrid *grid, gboolean *oriented,
                                   GPtrArray *warnings, GError **error);
OzSourceGeometry oz_nifti_geometry_from_grid(const OzGrid *grid, gboolean oriented);

/* oz-nifti-structures.c. `counts` has the voxels of each label over all frames. */

/* Gives the mask what the extensions say of its structures and origin. Damage is only a warning. */
void oz_nifti_structures_read(OzMask *mask, const guint64 *counts, const OzNiftiHeader *header,
                              const char *extensions);

/* One whole extension. */
GBytes *oz_nifti_structures_encode(const OzMask *mask, const guint64 *counts);
