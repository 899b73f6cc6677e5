#include "engine/case/oz-alignment.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-json.h"

#define LEAST_DETERMINANT 1e-6
#define LARGEST_ELEMENT 1e9

/* By OzAlignmentMethod. */
static const char *const methods[] = {"position", "rigid", "affine"};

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

JsonObject *oz_alignment_to_json(const OzAlignment *self) {
  JsonObject *object = json_object_new();
  JsonArray *matrix = json_array_new();
  for (int i = 0; i < 12; i++)
    json_array_add_double_element(matrix, self->transform.matrix[i / 4][i % 4]);
  json_object_set_array_member(object, "matrix", matrix);
  json_object_set_string_member(object, "method", methods[self->method]);
  if (self->is_poor)
    json_object_set_boolean_member(object, "poor", TRUE);
  if (self->is_nudged)
    json_object_set_boolean_member(object, "nudged", TRUE);
  return object;
}

static gboolean read_method(JsonObject *object, OzAlignmentMethod *method) {
  for (*method = 0; *method < G_N_ELEMENTS(methods); ++*method)
    if (g_strcmp0(oz_json_string(object, "method", NULL), methods[*method]) == 0)
      return TRUE;
  return FALSE;
}

gboolean oz_alignment_from_json(JsonObject *object, OzAlignment *self) {
  OzAlignment read = {0};
  double numbers[12];
  if (object == NULL || oz_json_numbers(object, "matrix", numbers, 12, NULL) != 12 ||
      !read_method(object, &read.method))
    return FALSE;
  oz_json_flag(object, "poor", &read.is_poor, NULL);
  oz_json_flag(object, "nudged", &read.is_nudged, NULL);
  for (int i = 0; i < 12; i++) {
    if (fabs(numbers[i]) > LARGEST_ELEMENT)
      return FALSE;
    read.transform.matrix[i / 4][i % 4] = numbers[i];
  }
  /* A transform that mirrors would swap left and right, and no registration gives one. */
  const OzVec3 rows[] = {{numbers[0], numbers[1], numbers[2]},
                         {numbers[4], numbers[5], numbers[6]},
                         {numbers[8], numbers[9], numbers[10]}};
  if (oz_vec3_dot(oz_vec3_cross(rows[0], rows[1]), rows[2]) <= LEAST_DETERMINANT)
    return FALSE;
  *self = read;
  return TRUE;
}
