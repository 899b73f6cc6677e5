/* What the NIfTI files share. niftilib gives us its structs, byte swaps and quaternions; its own
 * reading repairs headers silently and prints to stderr, so we check the fields ourselves. */
#pragma once

#include "engine/io/oz-nifti.h"

/* niftilib and dirent.h, which GLib includes, both define this name, as 0. */
#undef DT_UNKNOWN
#include <nifti2_io.h>

#define OZ_NIFTI_MOST_EXTENSION_BYTES (32 << 20)

/* oz-nifti-header.c */

/* In the machine's byte order. Uses the source's version, or 2 if the size needs it. `extension`
 * can be NULL. */
gboolean oz_nifti_header_write(const OzVolumeHeader *header, GBytes *extension, OzWriter *writer,
                               GError **error);

/* oz-nifti-geometry.c */

/* Places the voxels in the patient by the header's source, and warns of what it had to decide. */
gboolean oz_nifti_geometry_place(OzVolumeHeader *header, GError **error);
OzSourceGeometry oz_nifti_geometry_from_grid(const OzGrid *grid, gboolean oriented);

/* oz-nifti-structures.c */

/* One whole extension. `counts` has the voxels of each label over all frames. */
GBytes *oz_nifti_structures_encode(const OzMask *mask, const guint64 *counts);
