/* A scan made ready for registration: smoothed, at several resolutions, with values from 0 to 1. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-image.h"
#include "engine/volume/oz-vec3.h"

#define OZ_PYRAMID_MOST_LEVELS 8
#define OZ_PYRAMID_LEAST_SIZE 4

typedef struct {
  OzGrid grid;
  double spacing; /* that the level stands for; an axis that was coarser has stayed so */
  float *values;
} OzPyramidLevel;

/* Level 0 is the finest, and each next one has twice the spacing. */
typedef struct {
  OzPyramidLevel levels[OZ_PYRAMID_MOST_LEVELS];
  int n_levels;
} OzPyramid;

OzPyramid *oz_pyramid_new(const OzImage *image, int frame, double spacing, int n_levels,
                          GCancellable *cancellable, GError **error);
void oz_pyramid_free(OzPyramid *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPyramid, oz_pyramid_free)

/* The value at voxel coordinates, and its gradient along the grid's axes. FALSE outside. */
static inline gboolean oz_pyramid_level_sample(const OzPyramidLevel *level, const float at[3],
                                               float *value, float gradient[3]) {
  const int *size = level->grid.size;
  if (!(at[0] >= 0 && at[1] >= 0 && at[2] >= 0 && at[0] < (float)(size[0] - 1) &&
        at[1] < (float)(size[1] - 1) && at[2] < (float)(size[2] - 1)))
    return FALSE;
  const int i = (int)at[0], j = (int)at[1], k = (int)at[2];
  const float x = at[0] - (float)i, y = at[1] - (float)j, z = at[2] - (float)k;
  const float *a = level->values + oz_grid_row_start(&level->grid, j, k) + i, *b = a + size[0];
  const float *c = a + (size_t)size[0] * size[1], *d = c + size[0];
  const float da = a[1] - a[0], db = b[1] - b[0], dc = c[1] - c[0], dd = d[1] - d[0];
  const float va = a[0] + x * da, vb = b[0] + x * db, vc = c[0] + x * dc, vd = d[0] + x * dd;
  const float near = va + y * (vb - va), far = vc + y * (vd - vc);
  const float near_x = da + y * (db - da), far_x = dc + y * (dd - dc);
  *value = near + z * (far - near);
  gradient[0] = near_x + z * (far_x - near_x);
  gradient[1] = (vb - va) + z * ((vd - vc) - (vb - va));
  gradient[2] = far - near;
  return TRUE;
}

static inline OzVec3 oz_pyramid_middle(const OzGrid *grid) {
  const int *size = grid->size;
  return oz_vec3_of_coordinates(
      grid, (double[]){(size[0] - 1) / 2., (size[1] - 1) / 2., (size[2] - 1) / 2.});
}
