#include "engine/labels/oz-rasterize-private.h"

#include <math.h>

#include "engine/labels/oz-polygon.h"

/* Of two steps on the grid, in square millimetres. */
static double dot(const OzGrid *grid, const double a[3], const double b[3]) {
  double sum = 0;
  for (int row = 0; row < 3; row++) {
    const double *m = grid->affine[row];
    sum += (m[0] * a[0] + m[1] * a[1] + m[2] * a[2]) * (m[0] * b[0] + m[1] * b[1] + m[2] * b[2]);
  }
  return sum;
}

static const double along_row[3] = {1, 0, 0};

/* Where a x² + 2 b x + c is not positive, for a that is not negative. */
static gboolean solve(double a, double b, double c, double range[2]) {
  if (a < 1e-12) {
    range[0] = -INFINITY;
    range[1] = INFINITY;
    return c <= 0;
  }
  const double discriminant = b * b - a * c;
  if (discriminant < 0)
    return FALSE;
  range[0] = (-b - sqrt(discriminant)) / a;
  range[1] = (-b + sqrt(discriminant)) / a;
  return TRUE;
}

gboolean oz_ball_cut_row(const OzGrid *grid, const double centre[3], double radius, int j, int k,
                         double range[2]) {
  const double offset[3] = {-centre[0], j - centre[1], k - centre[2]};
  radius *= OZ_RADIUS_SLACK;
  return solve(dot(grid, along_row, along_row), dot(grid, along_row, offset),
               dot(grid, offset, offset) - radius * radius, range);
}

/* The same for the cylinder between two points. */
static gboolean cylinder_cut_row(const OzGrid *grid, const double start[3], const double end[3],
                                 double radius, int j, int k, double range[2]) {
  const double path[3] = {end[0] - start[0], end[1] - start[1], end[2] - start[2]};
  const double offset[3] = {-start[0], j - start[1], k - start[2]};
  const double length = sqrt(dot(grid, path, path));
  if (length < 1e-9)
    return FALSE;
  /* Place x lies `at + x * slope` millimetres along the path. */
  const double at = dot(grid, offset, path) / length, slope = dot(grid, along_row, path) / length;
  const double from_middle = at - length / 2;
  double between[2];
  radius *= OZ_RADIUS_SLACK;
  if (!solve(slope * slope, slope * from_middle, at * (at - length), between) ||
      !solve(dot(grid, along_row, along_row) - slope * slope,
             dot(grid, along_row, offset) - slope * at,
             dot(grid, offset, offset) - at * at - radius * radius, range))
    return FALSE;
  range[0] = MAX(range[0], between[0]);
  range[1] = MIN(range[1], between[1]);
  return range[0] <= range[1];
}

gboolean oz_path_cut_row(const double start[3], const double end[3], int j, int k,
                         double range[2]) {
  const int row[3] = {0, j, k};
  double enters = 0, leaves = 1;
  for (int axis = 1; axis < 3; axis++) {
    const double step = end[axis] - start[axis], edge = row[axis] - 0.5 - start[axis];
    if (step == 0 && floor(start[axis] + 0.5) != row[axis])
      return FALSE;
    if (step != 0) {
      enters = MAX(enters, MIN(edge / step, (edge + 1) / step));
      leaves = MIN(leaves, MAX(edge / step, (edge + 1) / step));
    }
  }
  const double a = start[0] + enters * (end[0] - start[0]);
  const double b = start[0] + leaves * (end[0] - start[0]);
  range[0] = floor(MIN(a, b) + 0.5);
  range[1] = floor(MAX(a, b) + 0.5);
  return enters <= leaves;
}

static void include(double all[2], const double range[2]) {
  all[0] = MIN(all[0], range[0]);
  all[1] = MAX(all[1], range[1]);
}

/* The shape is convex, so it meets a row in one run. */
static void stroke_cut_row(const OzGrid *grid, const double start[3], const double end[3],
                           double radius, int j, int k, double all[2]) {
  double range[2];
  all[0] = INFINITY;
  all[1] = -INFINITY;
  if (oz_ball_cut_row(grid, start, radius, j, k, range))
    include(all, range);
  if (oz_ball_cut_row(grid, end, radius, j, k, range))
    include(all, range);
  if (cylinder_cut_row(grid, start, end, radius, j, k, range))
    include(all, range);
  if (oz_path_cut_row(start, end, j, k, range))
    include(all, range);
}

static OzBox box_of_stroke(const OzBrush *brush, const OzGrid *grid, int normal,
                           const double start[3], const double end[3]) {
  OzBox box;
  for (int axis = 0; axis < 3; axis++) {
    const double margin =
        axis != normal || brush->sphere ? oz_box_margin(grid, axis, brush->diameter / 2) : 0;
    const double first = floor(MIN(start[axis], end[axis]) - margin + 0.5);
    const double last = floor(MAX(start[axis], end[axis]) + margin + 0.5);
    box.first[axis] = (int)CLAMP(first, 0, grid->size[axis]);
    box.last[axis] = (int)CLAMP(last, -1, grid->size[axis] - 1);
  }
  return box;
}

void oz_brush_add_run(const OzBrush *brush, const OzVoxels *frame, OzRun run, float *values,
                      GArray *edit) {
  if (!brush->limited) {
    g_array_append_val(edit, run);
    return;
  }
  const float low = (float)brush->low, high = (float)brush->high;
  oz_voxels_read(frame, (ptrdiff_t)run.start, 1, (int)run.length, values);
  for (size_t i = 0, end; i < run.length; i = end + 1) {
    for (end = i; end < run.length && values[end] >= low && values[end] <= high;)
      end++;
    if (end > i)
      oz_runs_add(edit, run.start + i, end - i, run.from, run.to);
  }
}

GArray *oz_rasterize_stroke(const OzBrush *brush, const OzGrid *grid, const OzVoxels *frame,
                            int axis, const double start[3], const double end[3], guint16 from,
                            guint16 to) {
  GArray *edit = oz_runs_new();
  g_autofree float *values = g_new0(float, grid->size[0]);
  const OzBox box = box_of_stroke(brush, grid, axis, start, end);
  for (int k = box.first[2]; k <= box.last[2]; k++) {
    for (int j = box.first[1]; j <= box.last[1]; j++) {
      double range[2];
      stroke_cut_row(grid, start, end, brush->diameter / 2, j, k, range);
      const double first = fmax(ceil(range[0]), box.first[0]);
      const double last = fmin(floor(range[1]), box.last[0]);
      if (first > last)
        continue;
      OzRun run = {oz_grid_row_start(grid, j, k) + (size_t)first, (guint32)(last - first + 1), from,
                   to};
      oz_brush_add_run(brush, frame, run, values, edit);
    }
  }
  return edit;
}

GArray *oz_rasterize_polygon(const OzGrid *grid, int axis, const double (*corners)[3],
                             guint n_corners, guint16 from, guint16 to) {
  GArray *edit = oz_runs_new();
  if (n_corners < 3)
    return edit;
  const int u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
  g_autoptr(GArray) polygon = g_array_sized_new(FALSE, FALSE, sizeof(OzPixelPoint), n_corners);
  for (guint i = 0; i < n_corners; i++)
    g_array_append_vals(polygon, &(OzPixelPoint){corners[i][u], corners[i][v]}, 1);
  const OzBox slice = {.last = {grid->size[u] - 1, grid->size[v] - 1}};
  g_autoptr(GArray) runs = oz_polygon_fill(&polygon, 1, OZ_FILL_NONZERO, &slice);

  int voxel[3];
  voxel[axis] = (int)lround(corners[0][axis]);
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    /* Across the first axis, a slice's neighbouring pixels lie in different rows. */
    const int length = axis == 0 ? 1 : run->length;
    voxel[v] = run->y;
    for (voxel[u] = run->x; voxel[u] < run->x + run->length; voxel[u] += length)
      oz_runs_add(edit, oz_grid_index(grid, voxel), length, from, to);
  }
  return edit;
}
