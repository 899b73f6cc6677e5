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
  double suv_factor;     /* from those to SUV, or 0 where there is none */
  OzColorMap color_map;
  double opacity; /* from 0 to 1 */
  gboolean is_hidden;
} OzFusion;

/* Takes a reference to the image. It reads a sample of the voxels, to choose the first window. */
OzFusion *oz_fusion_new(OzImage *image, const char *path, const char *answers);
void oz_fusion_free(OzFusion *self);

/* The ends of the window as the user reads them, which is in SUV where there is one. The first
 * function returns how many decimals to show. */
int oz_fusion_get_range(const OzFusion *self, double range[2]);
void oz_fusion_set_range(OzFusion *self, double low, double high);

/* For an OzScene. It points into the fusion, and has no grid where that is NULL or hidden. */
OzResliceLayer oz_fusion_get_layer(const OzFusion *self);

/* Of the voxel at a point in the fixed scan's patient space, in SUV where there is one. NaN beside
 * the image. */
double oz_fusion_get_value(const OzFusion *self, OzVec3 point);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFusion, oz_fusion_free)
