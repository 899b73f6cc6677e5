/* A position is a column, a row and a slice of a view, each whole in its middle. */
#pragma once

#include "engine/render/oz-view.h"

/* The columns, rows and slices as a grid, whose voxel coordinates are positions. */
OzGrid oz_view_get_stack(const OzView *view);

/* Gives a grid's voxels by column, row and slice, if the view is aligned with it. */
gboolean oz_view_align(const OzView *view, const OzGrid *grid, OzAxes *axes);

void oz_view_position_to_grid(const OzView *view, const double position[3], double coordinates[3]);

/* The image's voxel at a position. FALSE beside the image. */
gboolean oz_view_position_to_voxel(const OzView *view, const double position[3], int voxel[3]);

/* How far across or down the slice a pixel lies, where column n reaches from n to n + 1. With a
 * skew, the columns are those at half the screen's height. */
double oz_view_screen_to_slice(const OzView *view, OzViewAxis axis, double screen);

/* The unit vector along one of the view's axes. */
static inline OzVec3 oz_view_get_direction(const OzView *view, OzViewAxis axis) {
  return oz_vec3_scale(1 / view->spacing[axis], view->steps[axis]);
}

/* The anatomical plane that is most nearly at right angles to a direction. */
OzPlane oz_plane_nearest(OzVec3 normal);

/* The patient's axis through a plane, in the order of RAS. */
static inline int oz_plane_normal_axis(OzPlane plane) {
  return OZ_PLANE_SAGITTAL - (int)plane;
}
