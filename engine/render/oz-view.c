#include "render/oz-view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MIN_ZOOM 0.25
#define MAX_ZOOM 64.0

/* A direction earns a further letter once it leans 15 degrees towards it. */
#define LEANING 0.2588

static OzAxes plane_axes(const OzGrid *grid, OzPlane plane) {
  const int patient_axis[][3] = {[OZ_PLANE_AXIAL] = {0, 1, 2},
                                 [OZ_PLANE_CORONAL] = {0, 2, 1},
                                 [OZ_PLANE_SAGITTAL] = {1, 2, 0}};
  OzAxes patient = oz_grid_patient_axes(grid), axes = {.origin = patient.origin};
  for (int i = 0; i < 3; i++) {
    int from = patient_axis[plane][i];
    axes.size[i] = patient.size[from];
    axes.spacing[i] = patient.spacing[from];
    axes.stride[i] = patient.stride[from];
    axes.grid_axis[i] = patient.grid_axis[from];
  }
  if (plane != OZ_PLANE_AXIAL) {
    /* Rows run from the head down. */
    axes.origin += (axes.size[1] - 1) * axes.stride[1];
    axes.stride[1] = -axes.stride[1];
  }
  return axes;
}

OzView oz_view_new(const OzImage *image, OzPlane plane, int width, int height) {
  OzView view = {
      .grid = image->grid,
      .oriented = image->oriented,
      .axes = plane_axes(&image->grid, plane),
      .size = {MAX(width, 1), MAX(height, 1)},
  };
  view.slice = view.axes.size[2] / 2;
  oz_view_fit(&view);
  return view;
}

static double pixels_per_voxel(const OzView *view, int axis) {
  const OzAxes *axes = &view->axes;
  double pixels_per_mm = MIN(view->size[0] / (axes->size[0] * axes->spacing[0]),
                             view->size[1] / (axes->size[1] * axes->spacing[1]));
  return view->zoom * pixels_per_mm * axes->spacing[axis];
}

void oz_view_fit(OzView *view) {
  view->zoom = 1;
  for (int axis = 0; axis < 2; axis++)
    view->centre[axis] = view->axes.size[axis] / 2.0;
}

void oz_view_set_slice(OzView *view, int slice) {
  view->slice = CLAMP(slice, 0, view->axes.size[2] - 1);
}

/* Puts a slice position at a screen position, as far as that keeps the picture in sight. */
static void place(OzView *view, int axis, double position, double screen) {
  double centre = position - (screen - view->size[axis] / 2.0) / pixels_per_voxel(view, axis);
  view->centre[axis] = CLAMP(centre, 0, view->axes.size[axis]);
}

void oz_view_pan(OzView *view, double dx, double dy) {
  place(view, 0, view->centre[0], view->size[0] / 2.0 + dx);
  place(view, 1, view->centre[1], view->size[1] / 2.0 + dy);
}

void oz_view_zoom_at(OzView *view, double factor, double x, double y) {
  double column = oz_view_screen_to_slice(view, 0, x), row = oz_view_screen_to_slice(view, 1, y);
  view->zoom = CLAMP(view->zoom * factor, MIN_ZOOM, MAX_ZOOM);
  place(view, 0, column, x);
  place(view, 1, row, y);
}

static int voxel_position(const OzAxes *axes, const int voxel[3], int axis) {
  int index = voxel[axes->grid_axis[axis]];
  return axes->stride[axis] < 0 ? axes->size[axis] - 1 - index : index;
}

void oz_view_show_voxel(OzView *view, const int voxel[3]) {
  double screen[2];
  oz_view_set_slice(view, oz_view_voxel_to_screen(view, voxel, screen));
  if (screen[0] < 0 || screen[0] >= view->size[0] || screen[1] < 0 || screen[1] >= view->size[1])
    for (int axis = 0; axis < 2; axis++)
      view->centre[axis] = voxel_position(&view->axes, voxel, axis) + 0.5;
}

double oz_view_screen_to_slice(const OzView *view, int axis, double screen) {
  return view->centre[axis] + (screen - view->size[axis] / 2.0) / pixels_per_voxel(view, axis);
}

gboolean oz_view_screen_to_voxel(const OzView *view, double x, double y, int voxel[3]) {
  double column = oz_view_screen_to_slice(view, 0, x), row = oz_view_screen_to_slice(view, 1, y);
  if (!(column >= 0 && column < view->axes.size[0] && row >= 0 && row < view->axes.size[1]))
    return FALSE;
  oz_axes_to_voxel(&view->axes, (int[]){(int)column, (int)row, view->slice}, voxel);
  return TRUE;
}

int oz_view_voxel_to_screen(const OzView *view, const int voxel[3], double screen[2]) {
  for (int axis = 0; axis < 2; axis++) {
    double offset = voxel_position(&view->axes, voxel, axis) + 0.5 - view->centre[axis];
    screen[axis] = view->size[axis] / 2.0 + offset * pixels_per_voxel(view, axis);
  }
  return voxel_position(&view->axes, voxel, 2);
}

static const char *direction_letter(int patient_axis, double amount) {
  /* Translators: the initials of left, right, posterior, anterior, inferior and superior. */
  static const char *const letters[3][2] = {{NC_("direction", "L"), NC_("direction", "R")},
                                            {NC_("direction", "P"), NC_("direction", "A")},
                                            {NC_("direction", "I"), NC_("direction", "S")}};
  return g_dpgettext2(GETTEXT_PACKAGE, "direction", letters[patient_axis][amount >= 0]);
}

char *oz_view_side_letters(const OzView *view, OzSide side) {
  int axis = side == OZ_SIDE_LEFT || side == OZ_SIDE_RIGHT ? 0 : 1;
  gboolean backwards = side == OZ_SIDE_LEFT || side == OZ_SIDE_TOP;
  double sign = backwards == (view->axes.stride[axis] < 0) ? 1 : -1;
  double direction[3];
  for (int row = 0; row < 3; row++)
    direction[row] =
        sign * view->grid.affine[row][view->axes.grid_axis[axis]] / view->axes.spacing[axis];

  GString *letters = g_string_new(NULL);
  while (view->oriented) {
    int nearest = 0;
    for (int row = 1; row < 3; row++)
      if (fabs(direction[row]) > fabs(direction[nearest]))
        nearest = row;
    if (fabs(direction[nearest]) < LEANING)
      break;
    g_string_append(letters, direction_letter(nearest, direction[nearest]));
    direction[nearest] = 0;
  }
  return g_string_free(letters, FALSE);
}

char *oz_view_describe_position(const OzView *view, const int voxel[3]) {
  if (!view->oriented)
    return g_strdup("");
  double mm[3];
  oz_grid_to_patient(&view->grid, (double[]){voxel[0], voxel[1], voxel[2]}, mm);
  /* Translators: three pairs of a direction's initial and a distance. */
  return g_strdup_printf(_("%s %.1f  %s %.1f  %s %.1f mm"), direction_letter(0, mm[0]), fabs(mm[0]),
                         direction_letter(1, mm[1]), fabs(mm[1]), direction_letter(2, mm[2]),
                         fabs(mm[2]));
}
