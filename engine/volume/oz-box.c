#include "engine/volume/oz-box.h"

#include <math.h>

OzGrid oz_box_to_grid(const OzBox *box, const OzGrid *grid) {
  OzGrid inside = *grid;
  double origin[3];
  oz_grid_to_patient(grid, (double[]){box->first[0], box->first[1], box->first[2]}, origin);
  for (int axis = 0; axis < 3; axis++) {
    inside.size[axis] = oz_box_size(box, axis);
    inside.affine[axis][3] = origin[axis];
  }
  return inside;
}

OzBox oz_box_intersect(const OzBox *a, const OzBox *b) {
  OzBox shared;
  for (int axis = 0; axis < 3; axis++) {
    shared.first[axis] = MAX(a->first[axis], b->first[axis]);
    shared.last[axis] = MIN(a->last[axis], b->last[axis]);
  }
  return oz_box_is_empty(&shared) ? OZ_BOX_EMPTY : shared;
}

double oz_box_margin(const OzGrid *grid, int axis, double mm) {
  const OzGrid patient = {.affine = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  double map[3][4];
  oz_grid_map(&patient, grid, map);
  return mm * OZ_RADIUS_SLACK * hypot(hypot(map[axis][0], map[axis][1]), map[axis][2]);
}

void oz_box_widen(OzBox *box, const OzGrid *grid, double mm) {
  for (int axis = 0; axis < 3; axis++) {
    const double voxels = floor(oz_box_margin(grid, axis, mm));
    box->first[axis] = (int)fmax(box->first[axis] - voxels, 0);
    box->last[axis] = (int)fmin(box->last[axis] + voxels, grid->size[axis] - 1);
  }
}
