#include "engine/render/oz-view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MIN_ZOOM 0.25
#define MAX_ZOOM 64.0

/* Cosines between rows and columns. Less is a header's rounding, and more is no scan. */
#define LEAST_SHEAR 1e-4
#define MOST_SHEAR 0.95

/* A direction earns a further letter once it leans 15 degrees towards it. */
#define LEANING 0.2588

/* The cosine of a degree, beyond which a plane is called oblique. */
#define UPRIGHT 0.99985

/* Slices this much thicker than the pixels are wide were acquired as such. */
#define THICK 1.2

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

/* The unit vector in patient space along which the column, row or slice rises. */
static void axis_direction(const OzView *view, int axis, double direction[3]) {
  double scale = (view->axes.stride[axis] < 0 ? -1 : 1) / view->axes.spacing[axis];
  for (int row = 0; row < 3; row++)
    direction[row] = scale * view->grid.affine[row][view->axes.grid_axis[axis]];
}

static double find_skew(const OzView *view) {
  double across[3], down[3];
  axis_direction(view, 0, across);
  axis_direction(view, 1, down);
  double cosine = across[0] * down[0] + across[1] * down[1] + across[2] * down[2];
  return fabs(cosine) > LEAST_SHEAR && fabs(cosine) < MOST_SHEAR ? tan(asin(cosine)) : 0;
}

OzView oz_view_new(const OzImage *image, OzPlane plane, int width, int height) {
  OzView view = {
      .grid = image->grid,
      .oriented = image->oriented,
      .inverted = image->inverted,
      .plane = plane,
      .axes = plane_axes(&image->grid, plane),
      .size = {MAX(width, 1), MAX(height, 1)},
  };
  view.skew = find_skew(&view);
  view.slice = view.axes.size[2] / 2;
  oz_view_fit(&view);
  return view;
}

OzPlane oz_view_acquired_plane(const OzImage *image) {
  OzPlane acquired = OZ_PLANE_AXIAL;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzAxes axes = plane_axes(&image->grid, plane);
    if (axes.size[2] == 1)
      return plane;
    if (axes.spacing[2] > THICK * MAX(axes.spacing[0], axes.spacing[1]))
      acquired = plane;
  }
  return acquired;
}

/* Millimetres from one column or row to the next, across or down the screen. */
static double pitch(const OzView *view, int axis) {
  return view->axes.spacing[axis] / (axis == 1 ? hypot(1, view->skew) : 1);
}

double oz_view_pixels_per_mm(const OzView *view) {
  double height = view->axes.size[1] * pitch(view, 1);
  double width = view->axes.size[0] * pitch(view, 0) + fabs(view->skew) * height;
  return view->zoom * MIN(view->size[0] / width, view->size[1] / height);
}

double oz_view_scale_bar_mm(const OzView *view, double pixels) {
  double most = pixels / oz_view_pixels_per_mm(view), power = pow(10, floor(log10(most)));
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

double oz_view_distance_mm(const OzView *view, const double a[3], const double b[3]) {
  double from[3], to[3];
  oz_grid_to_patient(&view->grid, a, from);
  oz_grid_to_patient(&view->grid, b, to);
  return hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]);
}

static double pixels_per_voxel(const OzView *view, int axis) {
  return oz_view_pixels_per_mm(view) * pitch(view, axis);
}

/* How far to the right of the middle row the row at this height is drawn. */
static double lean(const OzView *view, double y) {
  return view->skew * (y - view->size[1] / 2.0);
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
  place(view, 0, view->centre[0], view->size[0] / 2.0 + dx - view->skew * dy);
  place(view, 1, view->centre[1], view->size[1] / 2.0 + dy);
}

void oz_view_zoom_at(OzView *view, double factor, double x, double y) {
  x -= lean(view, y);
  double column = oz_view_screen_to_slice(view, 0, x), row = oz_view_screen_to_slice(view, 1, y);
  view->zoom = CLAMP(view->zoom * factor, MIN_ZOOM, MAX_ZOOM);
  place(view, 0, column, x);
  place(view, 1, row, y);
}

/* A column, row or slice from a coordinate of the grid, or the reverse. */
static double turn(const OzAxes *axes, int axis, double coordinate) {
  return axes->stride[axis] < 0 ? axes->size[axis] - 1 - coordinate : coordinate;
}

void oz_view_show_voxel(OzView *view, const int voxel[3]) {
  double screen[2];
  oz_view_set_slice(view, oz_view_voxel_to_screen(view, voxel, screen));
  if (screen[0] < 0 || screen[0] >= view->size[0] || screen[1] < 0 || screen[1] >= view->size[1])
    for (int axis = 0; axis < 2; axis++)
      view->centre[axis] = turn(&view->axes, axis, voxel[view->axes.grid_axis[axis]]) + 0.5;
}

double oz_view_screen_to_slice(const OzView *view, int axis, double screen) {
  return view->centre[axis] + (screen - view->size[axis] / 2.0) / pixels_per_voxel(view, axis);
}

void oz_view_screen_to_point(const OzView *view, double x, double y, double point[3]) {
  double position[3] = {oz_view_screen_to_slice(view, 0, x - lean(view, y)) - 0.5,
                        oz_view_screen_to_slice(view, 1, y) - 0.5, view->slice};
  for (int axis = 0; axis < 3; axis++)
    point[view->axes.grid_axis[axis]] = turn(&view->axes, axis, position[axis]);
}

double oz_view_point_to_screen(const OzView *view, const double point[3], double screen[2]) {
  const OzAxes *axes = &view->axes;
  for (int axis = 0; axis < 2; axis++) {
    double offset = turn(axes, axis, point[axes->grid_axis[axis]]) + 0.5 - view->centre[axis];
    screen[axis] = view->size[axis] / 2.0 + offset * pixels_per_voxel(view, axis);
  }
  screen[0] += lean(view, screen[1]);
  return turn(axes, 2, point[axes->grid_axis[2]]);
}

gboolean oz_view_screen_to_voxel(const OzView *view, double x, double y, int voxel[3]) {
  double column = oz_view_screen_to_slice(view, 0, x - lean(view, y));
  double row = oz_view_screen_to_slice(view, 1, y);
  if (!(column >= 0 && column < view->axes.size[0] && row >= 0 && row < view->axes.size[1]))
    return FALSE;
  oz_axes_to_voxel(&view->axes, (int[]){(int)column, (int)row, view->slice}, voxel);
  return TRUE;
}

int oz_view_voxel_to_screen(const OzView *view, const int voxel[3], double screen[2]) {
  return (int)oz_view_point_to_screen(view, (double[]){voxel[0], voxel[1], voxel[2]}, screen);
}

static const char *direction_letter(int patient_axis, double amount) {
  /* Translators: the initials of left, right, posterior, anterior, inferior and superior. */
  static const char *const letters[3][2] = {{NC_("direction", "L"), NC_("direction", "R")},
                                            {NC_("direction", "P"), NC_("direction", "A")},
                                            {NC_("direction", "I"), NC_("direction", "S")}};
  return g_dpgettext2(GETTEXT_PACKAGE, "direction", letters[patient_axis][amount >= 0]);
}

/* The unit vectors in patient space that point right and down on the screen. */
static void screen_directions(const OzView *view, double directions[2][3]) {
  axis_direction(view, 0, directions[0]);
  axis_direction(view, 1, directions[1]);
  for (int row = 0; row < 3; row++)
    directions[1][row] =
        directions[1][row] * hypot(1, view->skew) - view->skew * directions[0][row];
}

char *oz_direction_letters(const double direction[3]) {
  double rest[3] = {direction[0], direction[1], direction[2]};
  GString *letters = g_string_new(NULL);
  for (;;) {
    int nearest = 0;
    for (int row = 1; row < 3; row++)
      if (fabs(rest[row]) > fabs(rest[nearest]))
        nearest = row;
    if (!(fabs(rest[nearest]) >= LEANING))
      return g_string_free(letters, FALSE);
    g_string_append(letters, direction_letter(nearest, rest[nearest]));
    rest[nearest] = 0;
  }
}

char *oz_view_side_letters(const OzView *view, OzSide side) {
  if (!view->oriented)
    return g_strdup("");
  double directions[2][3];
  screen_directions(view, directions);
  const double *way = directions[side == OZ_SIDE_TOP || side == OZ_SIDE_BOTTOM];
  double sign = side == OZ_SIDE_LEFT || side == OZ_SIDE_TOP ? -1 : 1;
  return oz_direction_letters((double[]){sign * way[0], sign * way[1], sign * way[2]});
}

/* The patient's axis across a plane, in the order of RAS. */
static int normal_axis(OzPlane plane) {
  return OZ_PLANE_SAGITTAL - (int)plane;
}

char *oz_view_describe_plane(const OzView *view) {
  static const char *const names[OZ_N_PLANES][2] = {{N_("Axial"), N_("Oblique axial")},
                                                    {N_("Coronal"), N_("Oblique coronal")},
                                                    {N_("Sagittal"), N_("Oblique sagittal")}};
  if (!view->oriented)
    return g_strdup_printf(_("Plane %d"), view->plane + 1);
  double directions[2][3];
  screen_directions(view, directions);
  int a = (normal_axis(view->plane) + 1) % 3, b = (a + 1) % 3;
  double normal = directions[0][a] * directions[1][b] - directions[0][b] * directions[1][a];
  return g_strdup(_(names[view->plane][fabs(normal) < UPRIGHT]));
}

char *oz_view_describe_slice(const OzView *view) {
  if (!view->oriented)
    return g_strdup("");
  double point[3], mm[3];
  for (int axis = 0; axis < 3; axis++)
    point[axis] = (view->grid.size[axis] - 1) / 2.0;
  point[view->axes.grid_axis[2]] = turn(&view->axes, 2, view->slice);
  oz_grid_to_patient(&view->grid, point, mm);
  int axis = normal_axis(view->plane);
  /* Translators: a direction's initial and a distance. */
  return g_strdup_printf(_("%s %.1f mm"), direction_letter(axis, mm[axis]), fabs(mm[axis]));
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
