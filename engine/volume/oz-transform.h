/* An affine map from one patient space to another, such as a registration gives. */
#pragma once

#include "engine/volume/oz-vec3.h"

typedef struct {
  double matrix[3][4]; /* in RAS millimetres; the last column is the shift */
} OzTransform;

#define OZ_TRANSFORM_IDENTITY ((OzTransform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* Turns by the right-hand rule about the unit vector `axis` through `centre`. */
OzTransform oz_transform_rotation(OzVec3 centre, OzVec3 axis, double radians);

/* Applies `first`, and then `second`. */
OzTransform oz_transform_compose(const OzTransform *second, const OzTransform *first);
OzTransform oz_transform_invert(const OzTransform *transform);
OzVec3 oz_transform_point(const OzTransform *transform, OzVec3 point);

/* The same voxels where the transform puts them. */
static inline OzGrid oz_transform_grid(const OzTransform *transform, const OzGrid *grid) {
  OzGrid moved = *grid;
  for (int row = 0; row < 3; row++) {
    const double *m = transform->matrix[row];
    for (int column = 0; column < 4; column++)
      moved.affine[row][column] = m[0] * grid->affine[0][column] + m[1] * grid->affine[1][column] +
                                  m[2] * grid->affine[2][column] + (column == 3 ? m[3] : 0);
  }
  return moved;
}
