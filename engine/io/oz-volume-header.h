/* What the volume formats have in common: a header, and then the voxels in order. Each
 * format's reader fills this from its header, and the rest is shared. Errors do not name the file.
 */
#pragma once

#include "engine/io/oz-io.h"
#include "engine/io/oz-label-converter.h"
#include "engine/io/oz-voxel-reader.h"

#define OZ_LONGEST_AXIS 100000
#define OZ_MOST_VOXELS 8e9 /* in all frames together */

typedef struct {
  OzGrid grid;
  OzSourceGeometry source;
  gboolean oriented;
  int n_frames;
  gboolean interleaved;  /* the frame changes fastest */
  gboolean has_channels; /* the header calls its frames so, or the components of a vector */
  gboolean has_trailer;  /* the format allows other data after the voxels */
  double frame_ms;       /* from one to the next; 0 when unknown */
  const char *modality;  /* static, or NULL */
  double slope, intercept;
  gboolean is_labels; /* the header says so */
  OzDataLayout layout;
  GPtrArray *warnings;
  GBytes *extensions; /* NIfTI's, or NULL */
  GHashTable *pairs;  /* NRRD's keys and values, or NULL */
} OzVolumeHeader;

/* One frame, unscaled, on a grid of unit steps. */
OzVolumeHeader *oz_volume_header_new(void);
void oz_volume_header_free(OzVolumeHeader *header);

/* For the readers of headers. `lengths` are those of the three axes, and the number of frames. */
gboolean oz_volume_header_set_size(OzVolumeHeader *header, const double lengths[4], GError **error);
void oz_volume_header_warn(OzVolumeHeader *header, const char *sentence);
gboolean oz_volume_header_refuse_vectors(GError **error);

/* Adds the warnings that are due, and fails on a grid that no scan has. */
gboolean oz_volume_header_check_grid(OzVolumeHeader *header, GError **error);

/* Both read the voxels. The mask has no structures yet; `converter` ends up with its counts. */
OzImage *oz_volume_read_image(const OzVolumeHeader *header, const OzIoOptions *options,
                              GCancellable *cancellable, GError **error);
OzMask *oz_volume_read_mask(const OzVolumeHeader *header, OzLabelConverter *converter,
                            const OzIoOptions *options, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzVolumeHeader, oz_volume_header_free)
