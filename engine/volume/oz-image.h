/* A scan. Its maker fills the fields and calls oz_image_finish(); after that it never changes, so
 * threads share it without locks. */
#pragma once

#include "volume/oz-grid.h"
#include "volume/oz-scalar.h"

typedef struct {
  OzGrid grid;
  OzSourceGeometry source;
  gboolean oriented; /* FALSE when the file does not say where left and right are */
  int n_frames;
  OzVoxels voxels;     /* frame after frame */
  double min, max;     /* of the finite values; both 0 when there are none */
  GPtrArray *warnings; /* translated sentences on what was repaired or is doubtful */
} OzImage;

/* Takes `data`, which g_free() must be able to free. Starts oriented and unscaled. */
OzImage *oz_image_new(const OzGrid *grid, int n_frames, OzScalar type, gpointer data);
void oz_image_finish(OzImage *image);
OzImage *oz_image_ref(OzImage *image);
void oz_image_unref(OzImage *image);

OzVoxels oz_image_frame(const OzImage *image, int frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzImage, oz_image_unref)
