/* A second image that is shown in colour over a case's own, such as PET over CT. */
#pragma once

#include "engine/case/oz-alignment.h"
#include "engine/render/oz-color-map.h"

typedef struct {
  OzImage *image;
  char *path, *answers;  /* with which it was opened; the answers can be NULL */
  OzAlignment alignment; /* it is the moving scan */
  int frame;             /* of its own image */
  OzContrast contrast;   /* in its image's values, and not in SUV */
  OzColorMap color_map;
  double opacity; /* from 0 to 1 */
  gboolean is_hidden;
} OzFusion;

/* Takes a reference to the image. It reads a sample of the voxels, to choose the first window. */
OzFusion *oz_fusion_new(OzImage *image, const char *path, const char *answers);
void oz_fusion_free(OzFusion *self);

/* For an OzScene. It points into the fusion, and has no grid where that is NULL or hidden. */
OzResliceLayer oz_fusion_get_layer(const OzFusion *self);

/* Of the voxel at a point in the fixed scan's patient space, or NaN beside the image. */
double oz_fusion_get_value(const OzFusion *self, OzVec3 point);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFusion, oz_fusion_free)
