#include "engine/case/oz-alignment.h"

#include <glib/gi18n-lib.h>

OzAlignment oz_alignment_by_position(void) {
  return (OzAlignment){.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}};
}

/* A grid whose coordinates are the moving scan's millimetres. */
static OzGrid as_grid(const OzAlignment *self) {
  OzGrid grid = {0};
  memcpy(grid.affine, self->transform.matrix, sizeof grid.affine);
  return grid;
}

OzVec3 oz_alignment_to_fixed(const OzAlignment *self, OzVec3 moving) {
  const OzGrid grid = as_grid(self);
  return oz_vec3_of_coordinates(&grid, (double[]){moving.x, moving.y, moving.z});
}

OzVec3 oz_alignment_to_moving(const OzAlignment *self, OzVec3 fixed) {
  const OzGrid grid = as_grid(self);
  const OzLocator locator = oz_locator_for(&grid);
  return (OzVec3){oz_locate(&locator, 0, fixed), oz_locate(&locator, 1, fixed),
                  oz_locate(&locator, 2, fixed)};
}

void oz_alignment_shift(OzAlignment *self, OzVec3 shift) {
  for (int row = 0; row < 3; row++)
    self->transform.matrix[row][3] += oz_vec3_get(shift, row);
  self->is_nudged = TRUE;
}

static OzVec3 turn(OzVec3 vector, OzVec3 axis, double radians) {
  const OzVec3 along = oz_vec3_scale(oz_vec3_dot(vector, axis), axis);
  return oz_vec3_add(oz_vec3_add(along, cos(radians), oz_vec3_add(vector, -1, along)), sin(radians),
                     oz_vec3_cross(axis, vector));
}

void oz_alignment_turn(OzAlignment *self, OzVec3 centre, OzVec3 axis, double degrees) {
  oz_alignment_shift(self, oz_vec3_scale(-1, centre));
  OzGrid grid = as_grid(self);
  for (int column = 0; column < 4; column++)
    oz_vec3_into_grid(&grid, column,
                      turn(oz_vec3_of_grid(&grid, column), axis, degrees * G_PI / 180));
  memcpy(self->transform.matrix, grid.affine, sizeof grid.affine);
  oz_alignment_shift(self, centre);
}

const char *oz_alignment_describe(const OzAlignment *self) {
  if (self->is_nudged)
    return _("Aligned by hand");
  if (self->is_poor)
    return _("Poor fit");
  if (self->method == OZ_ALIGNED_RIGID)
    return _("Registered, rigid");
  return self->method == OZ_ALIGNED_AFFINE ? _("Registered, affine") : _("As scanned");
}
