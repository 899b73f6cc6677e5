#include "engine/render/oz-view-private.h"

#include <math.h>

#define MIN_ZOOM 0.25
#define MAX_ZOOM 64.0

/* Cosines between rows and columns. Less is a header's rounding, and more is no scan. */
#define LEAST_SHEAR 1e-4
#define MOST_SHEAR 0.95

/* Slices this much thicker than the pixels are wide were acquired as such. */
#define THICK 1.2

/* Along the image's longest side, an oblique view has at most so many columns, rows or slices. */
#define MOST_STEPS 4096

/* Positions that come from millimetres are rounded to this, so that a voxel's centre stays whole.
 */
#define POSITION_UNIT 0x1p-20

/* Making one */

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

static double find_skew(const OzView *view) {
  double cosine = oz_vec3_dot(oz_view_get_direction(view, OZ_VIEW_ACROSS),
                              oz_view_get_direction(view, OZ_VIEW_DOWN));
  return fabs(cosine) > LEAST_SHEAR && fabs(cosine) < MOST_SHEAR ? tan(asin(cosine)) : 0;
}

/* Millimetres from one column or row to the next, across or down the screen. */
static double pitch(const OzView *view, int axis) {
  return view->spacing[axis] / (axis == 1 ? hypot(1, view->skew) : 1);
}

static OzView view_for_stack(const OzImage *image, OzPlane plane, const OzGrid *stack, int width,
                             int height) {
  OzView view = {
      .plane = plane,
      .size = {MAX(width, 1), MAX(height, 1)},
      .grid = image->grid,
      .origin = oz_vec3_of_grid(stack, 3),
      .oriented = image->oriented,
  };
  for (OzViewAxis axis = 0; axis < OZ_N_VIEW_AXES; axis++) {
    view.steps[axis] = oz_vec3_of_grid(stack, (int)axis);
    view.count[axis] = stack->size[axis];
    view.spacing[axis] = oz_grid_spacing(stack, (int)axis);
  }
  view.skew = find_skew(&view);
  view.fitted[1] = view.count[1] * pitch(&view, 1);
  view.fitted[0] = view.count[0] * pitch(&view, 0) + fabs(view.skew) * view.fitted[1];
  oz_view_fit(&view);
  return view;
}

OzView oz_view_new(const OzImage *image, OzPlane plane, int width, int height) {
  const OzAxes axes = plane_axes(&image->grid, plane);
  OzGrid stack;
  int first[3];
  oz_axes_to_voxel(&axes, (int[3]){0}, first);
  oz_vec3_into_grid(&stack, 3, oz_vec3_of_voxel(&image->grid, first));
  for (int axis = 0; axis < 3; axis++) {
    const OzVec3 step = oz_vec3_of_grid(&image->grid, axes.grid_axis[axis]);
    oz_vec3_into_grid(&stack, axis, oz_vec3_scale(axes.stride[axis] < 0 ? -1 : 1, step));
    stack.size[axis] = axes.size[axis];
  }
  OzView view = view_for_stack(image, plane, &stack, width, height);
  view.aligned = TRUE;
  view.axes = axes;
  view.slice = view.count[OZ_VIEW_THROUGH] / 2;
  return view;
}

OzPlane oz_plane_nearest(OzVec3 normal) {
  OzPlane nearest = OZ_PLANE_AXIAL;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    if (fabs(oz_vec3_get(normal, oz_plane_normal_axis(plane))) >
        fabs(oz_vec3_get(normal, oz_plane_normal_axis(nearest))))
      nearest = plane;
  return nearest;
}

static double oblique_spacing(const OzGrid *grid) {
  double finest = INFINITY;
  for (int axis = 0; axis < 3; axis++)
    finest = fmin(finest, oz_grid_spacing(grid, axis));
  return fmax(finest, oz_grid_longest_side(grid) / MOST_STEPS);
}

/* The part of a lattice that covers the image, and the slice that its origin lies in. */
static OzGrid cover(const OzGrid *lattice, const OzGrid *image, int *slice) {
  double low[3], high[3];
  OzBox box;
  oz_grid_extent_in(image, lattice, low, high);
  for (int axis = 0; axis < 3; axis++) {
    box.first[axis] = (int)floor(low[axis] + 0.5 + POSITION_UNIT);
    box.last[axis] = MAX((int)ceil(high[axis] - 0.5 - POSITION_UNIT), box.first[axis]);
  }
  *slice = -box.first[OZ_VIEW_THROUGH];
  return oz_box_to_grid(&box, lattice);
}

OzView oz_view_new_oblique(const OzImage *image, OzVec3 point, OzVec3 right, OzVec3 down, int width,
                           int height) {
  static const OzVec3 counted_towards[OZ_N_PLANES] = {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}};
  const OzVec3 normal = oz_vec3_unit(oz_vec3_cross(right, down)), across = oz_vec3_unit(right);
  const OzPlane plane = oz_plane_nearest(normal);
  const double spacing = oblique_spacing(&image->grid);
  const double thickness = copysign(spacing, oz_vec3_dot(normal, counted_towards[plane]));
  OzGrid lattice = {0};
  oz_vec3_into_grid(&lattice, OZ_VIEW_ACROSS, oz_vec3_scale(spacing, across));
  oz_vec3_into_grid(&lattice, OZ_VIEW_DOWN, oz_vec3_scale(spacing, oz_vec3_cross(normal, across)));
  oz_vec3_into_grid(&lattice, OZ_VIEW_THROUGH, oz_vec3_scale(thickness, normal));
  oz_vec3_into_grid(&lattice, 3, point);

  int slice;
  const OzGrid stack = cover(&lattice, &image->grid, &slice);
  OzView view = view_for_stack(image, plane, &stack, width, height);
  view.aligned = oz_view_align(&view, &image->grid, &view.axes);
  oz_view_set_slice(&view, slice);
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

/* Columns, rows and slices */

OzGrid oz_view_get_stack(const OzView *view) {
  OzGrid stack;
  oz_vec3_into_grid(&stack, 3, view->origin);
  for (int axis = 0; axis < 3; axis++) {
    oz_vec3_into_grid(&stack, axis, view->steps[axis]);
    stack.size[axis] = view->count[axis];
  }
  return stack;
}

int oz_view_count(const OzView *view, OzViewAxis axis) {
  return view->count[axis];
}

OzVec3 oz_view_get_step(const OzView *view, OzViewAxis axis) {
  return view->steps[axis];
}

double oz_view_get_spacing(const OzView *view, OzViewAxis axis) {
  return view->spacing[axis];
}

double oz_view_get_cell_area(const OzView *view) {
  return view->spacing[OZ_VIEW_ACROSS] * view->spacing[OZ_VIEW_DOWN];
}

double oz_view_get_skew(const OzView *view) {
  return view->skew;
}

OzVec3 oz_view_get_normal(const OzView *view) {
  return oz_vec3_unit(oz_vec3_cross(view->steps[OZ_VIEW_ACROSS], view->steps[OZ_VIEW_DOWN]));
}

double oz_view_get_thickness(const OzView *view) {
  return fabs(oz_vec3_dot(oz_view_get_normal(view), view->steps[OZ_VIEW_THROUGH]));
}

gboolean oz_view_has_same_slice(const OzView *view, const OzView *other) {
  for (OzViewAxis axis = 0; axis < OZ_N_VIEW_AXES; axis++)
    if (oz_vec3_distance(view->steps[axis], other->steps[axis]) != 0)
      return FALSE;
  return view->slice == other->slice && oz_vec3_distance(view->origin, other->origin) == 0;
}

/* An aligned view goes by the nearest voxel, so that the two agree halfway between slices. */
int oz_view_find_slice(const OzView *view, OzVec3 point) {
  double screen[2];
  if (view->aligned) {
    int voxel[3];
    oz_vec3_find_voxel(&view->grid, point, voxel);
    return oz_view_voxel_to_screen(view, voxel, screen);
  }
  const double slice = oz_view_point_to_screen(view, point, screen);
  return (int)lround(CLAMP(slice, 0, view->count[OZ_VIEW_THROUGH] - 1));
}

gboolean oz_view_crosses_box(const OzView *view, const OzBox *box) {
  if (view->aligned) {
    const int axis = view->axes.grid_axis[OZ_VIEW_THROUGH];
    const int index = oz_view_slice_to_index(view, view->slice);
    return index >= box->first[axis] && index <= box->last[axis];
  }
  const OzGrid stack = oz_view_get_stack(view), voxels = oz_box_to_grid(box, &view->grid);
  double low[3], high[3];
  oz_grid_extent_in(&voxels, &stack, low, high);
  return view->slice >= low[OZ_VIEW_THROUGH] && view->slice <= high[OZ_VIEW_THROUGH];
}

/* Alignment */

gboolean oz_view_align(const OzView *view, const OzGrid *grid, OzAxes *axes) {
  if (view->aligned && oz_grid_equal(grid, &view->grid)) {
    *axes = view->axes;
    return TRUE;
  }
  const OzGrid stack = oz_view_get_stack(view);
  const ptrdiff_t strides[3] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
  double map[3][4];
  if (!oz_grid_is_usable(grid) || !oz_grid_shares_lattice(&stack, grid))
    return FALSE;
  oz_grid_map(&stack, grid, map);
  *axes = (OzAxes){0};
  for (int along = 0; along < 3; along++) {
    int axis = 0;
    while (axis < 2 && fabs(map[along][axis]) < 0.5)
      axis++;
    const int start = map[along][axis] < 0 ? grid->size[along] - 1 : 0;
    if (grid->size[along] != stack.size[axis] || round(map[along][3]) != start)
      return FALSE;
    axes->grid_axis[axis] = along;
    axes->size[axis] = grid->size[along];
    axes->spacing[axis] = view->spacing[axis];
    axes->stride[axis] = map[along][axis] < 0 ? -strides[along] : strides[along];
    axes->origin += start * strides[along];
  }
  return TRUE;
}

gboolean oz_view_is_aligned(const OzView *view, const OzGrid *grid) {
  OzAxes axes;
  return oz_view_align(view, grid, &axes);
}

int oz_view_get_grid_axis(const OzView *view, OzViewAxis axis) {
  return view->aligned ? view->axes.grid_axis[axis] : -1;
}

/* A column, row or slice from a coordinate of the grid, or the reverse. */
static double turn(const OzAxes *axes, int axis, double coordinate) {
  return axes->stride[axis] < 0 ? axes->size[axis] - 1 - coordinate : coordinate;
}

int oz_view_slice_to_index(const OzView *view, int slice) {
  g_return_val_if_fail(view->aligned, 0);
  return (int)turn(&view->axes, OZ_VIEW_THROUGH, slice);
}

int oz_view_index_to_slice(const OzView *view, int index) {
  return oz_view_slice_to_index(view, index);
}

/* Positions and the patient. An aligned view converts grid coordinates without any rounding. */

static void point_to_position(const OzView *view, OzVec3 point, double position[3]) {
  const OzGrid stack = oz_view_get_stack(view);
  const OzLocator locator = oz_locator_for(&stack);
  for (int axis = 0; axis < 3; axis++)
    position[axis] = POSITION_UNIT * round(oz_locate(&locator, axis, point) / POSITION_UNIT);
}

static OzVec3 position_to_point(const OzView *view, const double position[3]) {
  OzVec3 point = view->origin;
  for (int axis = 0; axis < 3; axis++)
    point = oz_vec3_add(point, position[axis], view->steps[axis]);
  return point;
}

static void grid_to_position(const OzView *view, const double coordinates[3], double position[3]) {
  if (!view->aligned) {
    point_to_position(view, oz_vec3_of_coordinates(&view->grid, coordinates), position);
    return;
  }
  for (int axis = 0; axis < 3; axis++)
    position[axis] = turn(&view->axes, axis, coordinates[view->axes.grid_axis[axis]]);
}

void oz_view_position_to_grid(const OzView *view, const double position[3], double coordinates[3]) {
  if (view->aligned) {
    for (int axis = 0; axis < 3; axis++)
      coordinates[view->axes.grid_axis[axis]] = turn(&view->axes, axis, position[axis]);
    return;
  }
  const OzLocator locator = oz_locator_for(&view->grid);
  const OzVec3 point = position_to_point(view, position);
  for (int axis = 0; axis < 3; axis++)
    coordinates[axis] = oz_locate(&locator, axis, point);
}

gboolean oz_view_position_to_voxel(const OzView *view, const double position[3], int voxel[3]) {
  double coordinates[3] = {0};
  oz_view_position_to_grid(view, position, coordinates);
  for (int axis = 0; axis < 3; axis++)
    if (!(coordinates[axis] + 0.5 >= 0 && coordinates[axis] + 0.5 < view->grid.size[axis]))
      return FALSE;
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] = (int)(coordinates[axis] + 0.5);
  return TRUE;
}

/* Positions and the screen */

double oz_view_pixels_per_mm(const OzView *view) {
  return view->zoom * MIN(view->size[0] / view->fitted[0], view->size[1] / view->fitted[1]);
}

double oz_view_scale_bar_mm(const OzView *view, double pixels) {
  double most = pixels / oz_view_pixels_per_mm(view), power = pow(10, floor(log10(most)));
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

static double pixels_per_step(const OzView *view, int axis) {
  return oz_view_pixels_per_mm(view) * pitch(view, axis);
}

/* How far to the right of the middle row the row at this height is drawn. */
static double lean(const OzView *view, double y) {
  return view->skew * (y - view->size[1] / 2.0);
}

double oz_view_screen_to_slice(const OzView *view, OzViewAxis axis, double screen) {
  return view->centre[axis] + (screen - view->size[axis] / 2.0) / pixels_per_step(view, (int)axis);
}

static void screen_to_position(const OzView *view, double x, double y, double position[3]) {
  position[0] = oz_view_screen_to_slice(view, OZ_VIEW_ACROSS, x - lean(view, y)) - 0.5;
  position[1] = oz_view_screen_to_slice(view, OZ_VIEW_DOWN, y) - 0.5;
  position[2] = view->slice;
}

static double position_to_screen(const OzView *view, const double position[3], double screen[2]) {
  for (int axis = 0; axis < 2; axis++) {
    double offset = position[axis] + 0.5 - view->centre[axis];
    screen[axis] = view->size[axis] / 2.0 + offset * pixels_per_step(view, axis);
  }
  screen[0] += lean(view, screen[1]);
  return position[2];
}

OzVec3 oz_view_screen_to_point(const OzView *view, double x, double y) {
  double position[3];
  screen_to_position(view, x, y, position);
  return position_to_point(view, position);
}

void oz_view_screen_to_grid(const OzView *view, double x, double y, double coordinates[3]) {
  double position[3];
  screen_to_position(view, x, y, position);
  oz_view_position_to_grid(view, position, coordinates);
}

gboolean oz_view_screen_to_voxel(const OzView *view, double x, double y, int voxel[3]) {
  double position[3];
  screen_to_position(view, x, y, position);
  /* The line between two voxels belongs to the one right of it or below it, as in the picture. */
  for (int axis = 0; view->aligned && axis < 2; axis++)
    position[axis] = floor(position[axis] + 0.5);
  return oz_view_position_to_voxel(view, position, voxel);
}

double oz_view_point_to_screen(const OzView *view, OzVec3 point, double screen[2]) {
  double position[3];
  point_to_position(view, point, position);
  return position_to_screen(view, position, screen);
}

double oz_view_grid_to_screen(const OzView *view, const double coordinates[3], double screen[2]) {
  double position[3];
  grid_to_position(view, coordinates, position);
  return position_to_screen(view, position, screen);
}

int oz_view_voxel_to_screen(const OzView *view, const int voxel[3], double screen[2]) {
  return (int)lround(
      oz_view_grid_to_screen(view, (double[]){voxel[0], voxel[1], voxel[2]}, screen));
}

/* Adds where the slice cuts the edges of the box. Each corner has its screen position and slice. */
static int cut_edges(const OzView *view, const OzBox *box, double cuts[OZ_VIEW_MOST_CORNERS][2]) {
  double corners[8][3];
  int count = 0;
  for (int i = 0; i < 8; i++) {
    double at[3];
    for (int axis = 0; axis < 3; axis++)
      at[axis] = i >> axis & 1 ? box->last[axis] + 0.5 : box->first[axis] - 0.5;
    corners[i][2] = oz_view_grid_to_screen(view, at, corners[i]) - view->slice;
    for (int axis = 0; axis < 3; axis++) {
      const double *a = corners[i], *b = corners[i & ~(1 << axis)];
      if ((a[2] < 0) == (b[2] < 0))
        continue;
      for (int n = 0; n < 2; n++)
        cuts[count][n] = a[n] + (b[n] - a[n]) * a[2] / (a[2] - b[2]);
      count++;
    }
  }
  return count;
}

int oz_view_cut_box(const OzView *view, const OzBox *box, double corners[OZ_VIEW_MOST_CORNERS][2]) {
  double cuts[OZ_VIEW_MOST_CORNERS][2], angles[OZ_VIEW_MOST_CORNERS], middle[2] = {0};
  const int count = cut_edges(view, box, cuts);
  for (int i = 0; i < count; i++)
    for (int n = 0; n < 2; n++)
      middle[n] += cuts[i][n] / count;
  for (int i = 0; i < count; i++)
    angles[i] = atan2(cuts[i][1] - middle[1], cuts[i][0] - middle[0]);
  for (int i = 0; i < count; i++) {
    int rank = 0;
    for (int other = 0; other < count; other++)
      rank += angles[other] < angles[i] || (angles[other] == angles[i] && other < i);
    memcpy(corners[rank], cuts[i], sizeof cuts[i]);
  }
  return count;
}

/* Moving */

void oz_view_fit(OzView *view) {
  view->zoom = 1;
  for (int axis = 0; axis < 2; axis++)
    view->centre[axis] = view->count[axis] / 2.0;
}

void oz_view_set_slice(OzView *view, int slice) {
  view->slice = CLAMP(slice, 0, view->count[OZ_VIEW_THROUGH] - 1);
}

/* Puts a slice position at a screen position, as far as that keeps the picture in sight. */
static void place(OzView *view, int axis, double position, double screen) {
  double centre = position - (screen - view->size[axis] / 2.0) / pixels_per_step(view, axis);
  view->centre[axis] = CLAMP(centre, 0, view->count[axis]);
}

void oz_view_pan(OzView *view, double dx, double dy) {
  place(view, 0, view->centre[0], view->size[0] / 2.0 + dx - view->skew * dy);
  place(view, 1, view->centre[1], view->size[1] / 2.0 + dy);
}

void oz_view_zoom_at(OzView *view, double factor, double x, double y) {
  x -= lean(view, y);
  double column = oz_view_screen_to_slice(view, OZ_VIEW_ACROSS, x);
  double row = oz_view_screen_to_slice(view, OZ_VIEW_DOWN, y);
  view->zoom = CLAMP(view->zoom * factor, MIN_ZOOM, MAX_ZOOM);
  place(view, 0, column, x);
  place(view, 1, row, y);
}

gboolean oz_view_copy_zoom_and_pan(OzView *view, const OzView *other) {
  const gboolean differ = view->zoom != other->zoom || view->centre[0] != other->centre[0] ||
                          view->centre[1] != other->centre[1];
  view->zoom = other->zoom;
  memcpy(view->centre, other->centre, sizeof view->centre);
  return differ;
}

void oz_view_follow(OzView *view, const OzView *other, OzVec3 point) {
  double here[3], there[3];
  point_to_position(view, point, here);
  point_to_position(other, point, there);
  view->zoom = other->zoom;
  for (int axis = 0; axis < 2; axis++) {
    const double mm = (there[axis] + 0.5 - other->centre[axis]) * pitch(other, axis);
    view->centre[axis] = CLAMP(here[axis] + 0.5 - mm / pitch(view, axis), 0, view->count[axis]);
  }
}

void oz_view_close_in(OzView *view, OzVec3 point, double mm) {
  double position[3];
  point_to_position(view, point, position);
  view->zoom = CLAMP(MAX(view->fitted[0], view->fitted[1]) / mm, 1, MAX_ZOOM);
  for (int axis = 0; axis < 2; axis++)
    view->centre[axis] = CLAMP(position[axis] + 0.5, 0, view->count[axis]);
}

static void bring_into_sight(OzView *view, const double position[3]) {
  double screen[2];
  position_to_screen(view, position, screen);
  if (screen[0] < 0 || screen[0] >= view->size[0] || screen[1] < 0 || screen[1] >= view->size[1])
    for (int axis = 0; axis < 2; axis++)
      view->centre[axis] = position[axis] + 0.5;
}

void oz_view_show_point(OzView *view, OzVec3 point) {
  double position[3];
  point_to_position(view, point, position);
  view->slice = oz_view_find_slice(view, point);
  bring_into_sight(view, position);
}

void oz_view_show_voxel(OzView *view, const int voxel[3]) {
  double position[3];
  grid_to_position(view, (double[]){voxel[0], voxel[1], voxel[2]}, position);
  oz_view_set_slice(view, (int)lround(position[2]));
  bring_into_sight(view, position);
}
