#include "engine/render/oz-planes.h"

#include "engine/render/oz-view-private.h"

/* Between unit vectors: a tenth of a voxel over a thousand voxels. */
#define SAME_DIRECTION 1e-4

/* Where each anatomical plane has the screen's right and its bottom. */
static const OzVec3 rights[OZ_N_PLANES] = {{-1, 0, 0}, {-1, 0, 0}, {0, -1, 0}};
static const OzVec3 downs[OZ_N_PLANES] = {{0, -1, 0}, {0, 0, -1}, {0, 0, -1}};

/* The unit vector at right angles to `normal` that is nearest to `direction`. */
static OzVec3 flatten(OzVec3 direction, OzVec3 normal) {
  return oz_vec3_unit(oz_vec3_add(direction, -oz_vec3_dot(direction, normal), normal));
}

OzPlanes oz_planes_of_grid(const OzImage *image) {
  OzPlanes planes = {.kind = OZ_PLANES_GRID};
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView view = oz_view_new(image, plane, 1, 1);
    planes.normals[plane] = oz_view_get_normal(&view);
    planes.is_own[plane] = TRUE;
  }
  return planes;
}

OzPlanes oz_planes_of_patient(const OzImage *image) {
  OzPlanes planes = {.kind = OZ_PLANES_PATIENT};
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView own = oz_view_new(image, plane, 1, 1);
    const OzVec3 right = oz_view_get_direction(&own, OZ_VIEW_ACROSS);
    planes.normals[plane] = oz_vec3_cross(rights[plane], downs[plane]);
    planes.is_own[plane] =
        oz_vec3_distance(right, rights[plane]) < SAME_DIRECTION &&
        oz_vec3_distance(oz_view_get_normal(&own), planes.normals[plane]) < SAME_DIRECTION;
  }
  return planes;
}

OzPlanes oz_planes_rotate(const OzPlanes *planes, const OzView *view, double radians) {
  const OzPlane kept = view->plane, first = (kept + 1) % OZ_N_PLANES,
                second = (kept + 2) % OZ_N_PLANES;
  const OzVec3 axis = oz_view_get_normal(view), before = flatten(planes->normals[first], axis);
  OzPlanes rotated = {.kind = OZ_PLANES_ROTATED};
  rotated.normals[kept] = planes->normals[kept];
  rotated.is_own[kept] = planes->is_own[kept];
  rotated.names[kept] = planes->names[kept];
  rotated.normals[first] =
      oz_vec3_add(oz_vec3_scale(cos(radians), before), sin(radians), oz_vec3_cross(axis, before));
  rotated.normals[second] = oz_vec3_cross(axis, rotated.normals[first]);
  if (view->name == OZ_VIEW_SHORT_AXIS)
    rotated.names[first] = rotated.names[second] = OZ_VIEW_LONG_AXIS;
  return rotated;
}

gboolean oz_planes_are_own(const OzPlanes *planes) {
  return planes->is_own[OZ_PLANE_AXIAL] && planes->is_own[OZ_PLANE_CORONAL] &&
         planes->is_own[OZ_PLANE_SAGITTAL];
}

gboolean oz_planes_are_usable(const OzPlanes *planes) {
  const OzVec3 *normals = planes->normals;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    if (!(fabs(oz_vec3_length(normals[plane]) - 1) < SAME_DIRECTION) ||
        (guint)planes->names[plane] > OZ_VIEW_TWO_CHAMBER)
      return FALSE;
  return (guint)planes->kind <= OZ_PLANES_ROTATED &&
         fabs(oz_vec3_dot(normals[0], oz_vec3_cross(normals[1], normals[2]))) > 0;
}

/* The width of the ellipsoid within the image. That of the image itself would change with every
 * degree of rotation, and make the picture grow and shrink. */
static double width_along(const OzGrid *grid, OzVec3 direction) {
  double width = 0;
  for (int axis = 0; axis < 3; axis++)
    width = hypot(width, grid->size[axis] * oz_vec3_dot(oz_vec3_of_grid(grid, axis), direction));
  return width;
}

/* An axial plane keeps its rows level, and the others keep their columns upright. */
static OzView reslice(const OzImage *image, OzVec3 normal, OzVec3 point, int width, int height) {
  const OzPlane nearest = oz_plane_nearest(normal);
  if (oz_vec3_dot(normal, oz_vec3_cross(rights[nearest], downs[nearest])) < 0)
    normal = oz_vec3_scale(-1, normal);
  const OzVec3 right = nearest == OZ_PLANE_AXIAL
                           ? flatten(rights[nearest], normal)
                           : oz_vec3_cross(flatten(downs[nearest], normal), normal);
  const OzVec3 down = oz_vec3_cross(normal, right);
  OzView view = oz_view_new_oblique(image, point, right, down, width, height);
  view.fitted[OZ_VIEW_ACROSS] = width_along(&image->grid, right);
  view.fitted[OZ_VIEW_DOWN] = width_along(&image->grid, down);
  return view;
}

OzView oz_planes_make_view(const OzPlanes *planes, const OzImage *image, OzPlane plane,
                           OzVec3 point, int width, int height) {
  OzView view = planes->is_own[plane]
                    ? oz_view_new(image, plane, width, height)
                    : reslice(image, oz_vec3_unit(planes->normals[plane]), point, width, height);
  view.plane = plane;
  view.name = planes->names[plane];
  oz_view_set_slice(&view, oz_view_find_slice(&view, point));
  return view;
}
