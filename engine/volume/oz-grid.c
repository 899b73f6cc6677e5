#include "engine/volume/oz-grid.h"

#include <math.h>

size_t oz_grid_count(const OzGrid *grid) {
  return (size_t)grid->size[0] * grid->size[1] * grid->size[2];
}

double oz_grid_spacing(const OzGrid *grid, int axis) {
  return hypot(hypot(grid->affine[0][axis], grid->affine[1][axis]), grid->affine[2][axis]);
}

static double cofactor(const OzGrid *grid, int row, int column) {
  int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
  return grid->affine[r1][c1] * grid->affine[r2][c2] - grid->affine[r1][c2] * grid->affine[r2][c1];
}

static double determinant(const OzGrid *grid) {
  double sum = 0;
  for (int column = 0; column < 3; column++)
    sum += grid->affine[0][column] * cofactor(grid, 0, column);
  return sum;
}

double oz_grid_voxel_ml(const OzGrid *grid) {
  return fabs(determinant(grid)) / 1000;
}

void oz_grid_to_patient(const OzGrid *grid, const double voxel[3], double patient[3]) {
  for (int row = 0; row < 3; row++) {
    const double *m = grid->affine[row];
    patient[row] = m[0] * voxel[0] + m[1] * voxel[1] + m[2] * voxel[2] + m[3];
  }
}

double oz_grid_longest_side(const OzGrid *grid) {
  double longest = 0;
  for (int axis = 0; axis < 3; axis++)
    longest = fmax(longest, grid->size[axis] * oz_grid_spacing(grid, axis));
  return longest;
}

double oz_grid_squareness(const OzGrid *grid) {
  return fabs(determinant(grid)) /
         (oz_grid_spacing(grid, 0) * oz_grid_spacing(grid, 1) * oz_grid_spacing(grid, 2));
}

gboolean oz_grid_is_usable(const OzGrid *grid) {
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      if (!isfinite(grid->affine[row][column]))
        return FALSE;
  return oz_grid_squareness(grid) > 1e-3;
}

void oz_grid_set_normal(OzGrid *grid, double thickness) {
  for (int row = 0; row < 3; row++)
    grid->affine[row][2] = cofactor(grid, row, 2);
  const double scale = thickness / oz_grid_spacing(grid, 2);
  for (int row = 0; row < 3; row++)
    grid->affine[row][2] *= scale;
}

OzGrid oz_grid_untilted(const OzGrid *grid) {
  OzGrid untilted = *grid;
  oz_grid_set_normal(&untilted, 1);
  oz_grid_set_normal(&untilted, determinant(grid) / determinant(&untilted));
  return untilted;
}

void oz_grid_map(const OzGrid *from, const OzGrid *to, double map[3][4]) {
  double scale = 1 / determinant(to);
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 4; column++) {
      map[row][column] = 0;
      for (int k = 0; k < 3; k++) {
        double step = from->affine[k][column] - (column == 3 ? to->affine[k][3] : 0);
        map[row][column] += scale * cofactor(to, k, row) * step;
      }
    }
  }
}

double oz_grid_drift(const OzGrid *a, const OzGrid *b) {
  double map[3][4], worst = 0;
  oz_grid_map(a, b, map);
  for (int row = 0; row < 3; row++) {
    double drift = fabs(map[row][3]);
    for (int column = 0; column < 3; column++)
      drift += fabs(map[row][column] - (row == column)) * a->size[column];
    worst = isnan(drift) ? INFINITY : fmax(worst, drift);
  }
  return worst;
}

gboolean oz_grid_equal(const OzGrid *a, const OzGrid *b) {
  return memcmp(a->size, b->size, sizeof a->size) == 0 && oz_grid_drift(a, b) <= OZ_SAME_PLACE;
}

gboolean oz_grid_shares_lattice(const OzGrid *a, const OzGrid *b) {
  double map[3][4];
  oz_grid_map(a, b, map);
  for (int row = 0; row < 3; row++) {
    double drift = fabs(remainder(map[row][3], 1)), steps = 0;
    for (int axis = 0; axis < 3; axis++) {
      drift += fabs(remainder(map[row][axis], 1)) * a->size[axis];
      steps += fabs(round(map[row][axis]));
    }
    if (steps != 1 || drift > OZ_SAME_PLACE)
      return FALSE;
  }
  return TRUE;
}

void oz_grid_extent_in(const OzGrid *from, const OzGrid *to, double low[3], double high[3]) {
  double map[3][4];
  oz_grid_map(from, to, map);
  for (int row = 0; row < 3; row++) {
    low[row] = high[row] = map[row][3];
    for (int axis = 0; axis < 3; axis++) {
      double first = -0.5 * map[row][axis], last = (from->size[axis] - 0.5) * map[row][axis];
      low[row] += MIN(first, last);
      high[row] += MAX(first, last);
    }
  }
}

/* Of the grid axes not yet taken, the one nearest to a patient axis not yet taken. A tie, as at 45
 * degrees, is settled by directions alone, so that the order of storage cannot matter. */
static void nearest_pair(const OzGrid *grid, const gboolean row_taken[3],
                         const gboolean axis_taken[3], int *best_row, int *best_axis) {
  double best = -1;
  for (int row = 0; row < 3; row++) {
    for (int axis = 0; axis < 3; axis++) {
      double unit = copysign(1 / oz_grid_spacing(grid, axis), grid->affine[row][axis]);
      double score = unit * (grid->affine[row][axis] + 3e-5 * grid->affine[(row + 1) % 3][axis] +
                             1e-5 * grid->affine[(row + 2) % 3][axis]) +
                     1e-4 * row;
      if (!row_taken[row] && !axis_taken[axis] && score > best) {
        best = score;
        *best_row = row;
        *best_axis = axis;
      }
    }
  }
}

OzAxes oz_grid_patient_axes(const OzGrid *grid) {
  const double ras_to_lps[3] = {-1, -1, 1};
  const ptrdiff_t strides[3] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
  gboolean row_taken[3] = {0}, axis_taken[3] = {0};
  OzAxes axes = {0};
  for (int pair = 0; pair < 3; pair++) {
    int row = 0, axis = 0;
    nearest_pair(grid, row_taken, axis_taken, &row, &axis);
    row_taken[row] = axis_taken[axis] = TRUE;
    gboolean reversed = grid->affine[row][axis] * ras_to_lps[row] < 0;
    axes.grid_axis[row] = axis;
    axes.size[row] = grid->size[axis];
    axes.spacing[row] = oz_grid_spacing(grid, axis);
    axes.stride[row] = reversed ? -strides[axis] : strides[axis];
    axes.origin += reversed ? (grid->size[axis] - 1) * strides[axis] : 0;
  }
  return axes;
}

void oz_axes_to_voxel(const OzAxes *axes, const int position[3], int voxel[3]) {
  for (int i = 0; i < 3; i++)
    voxel[axes->grid_axis[i]] = axes->stride[i] < 0 ? axes->size[i] - 1 - position[i] : position[i];
}
