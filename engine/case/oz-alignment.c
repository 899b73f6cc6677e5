#include "engine/case/oz-alignment.h"

#include <glib/gi18n-lib.h>

OzAlignment oz_alignment_by_position(void) {
  return (OzAlignment){.transform = OZ_TRANSFORM_IDENTITY};
}

OzVec3 oz_alignment_to_fixed(const OzAlignment *self, OzVec3 moving) {
  return oz_transform_point(&self->transform, moving);
}

OzVec3 oz_alignment_to_moving(const OzAlignment *self, OzVec3 fixed) {
  const OzTransform inverse = oz_transform_invert(&self->transform);
  return oz_transform_point(&inverse, fixed);
}

void oz_alignment_shift(OzAlignment *self, OzVec3 shift) {
  for (int row = 0; row < 3; row++)
    self->transform.matrix[row][3] += oz_vec3_get(shift, row);
  self->is_nudged = TRUE;
}

void oz_alignment_turn(OzAlignment *self, OzVec3 centre, OzVec3 axis, double degrees) {
  const OzTransform turn = oz_transform_rotation(centre, axis, degrees * G_PI / 180);
  self->transform = oz_transform_compose(&turn, &self->transform);
  self->is_nudged = TRUE;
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
