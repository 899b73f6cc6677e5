#include "engine/volume/oz-transform.h"

/* A transform is the place of a grid whose voxels are millimetres. */
static OzGrid as_grid(const OzTransform *transform) {
  OzGrid grid = {0};
  memcpy(grid.affine, transform->matrix, sizeof grid.affine);
  return grid;
}

OzTransform oz_transform_rotation(OzVec3 centre, OzVec3 axis, double radians) {
  OzTransform rotation = {0};
  for (int column = 0; column < 3; column++) {
    const OzVec3 unit = {column == 0, column == 1, column == 2};
    OzVec3 turned = oz_vec3_scale(cos(radians), unit);
    turned = oz_vec3_add(turned, sin(radians), oz_vec3_cross(axis, unit));
    turned = oz_vec3_add(turned, (1 - cos(radians)) * oz_vec3_dot(axis, unit), axis);
    for (int row = 0; row < 3; row++)
      rotation.matrix[row][column] = oz_vec3_get(turned, row);
  }
  const OzVec3 shift = oz_vec3_add(centre, -1, oz_transform_point(&rotation, centre));
  for (int row = 0; row < 3; row++)
    rotation.matrix[row][3] = oz_vec3_get(shift, row);
  return rotation;
}

OzTransform oz_transform_compose(const OzTransform *second, const OzTransform *first) {
  const OzGrid before = as_grid(first), after = oz_transform_grid(second, &before);
  OzTransform both;
  memcpy(both.matrix, after.affine, sizeof both.matrix);
  return both;
}

OzTransform oz_transform_invert(const OzTransform *transform) {
  const OzGrid from = as_grid(&OZ_TRANSFORM_IDENTITY), to = as_grid(transform);
  OzTransform inverse;
  oz_grid_map(&from, &to, inverse.matrix);
  return inverse;
}

OzVec3 oz_transform_point(const OzTransform *transform, OzVec3 point) {
  const OzGrid grid = as_grid(transform);
  return oz_vec3_of_coordinates(&grid, (double[]){point.x, point.y, point.z});
}
