/* An affine map from one patient space to another, such as a registration gives. */
#pragma once

#include "engine/volume/oz-grid.h"

typedef struct {
  double matrix[3][4]; /* in RAS millimetres; the last column is the shift */
} OzTransform;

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
