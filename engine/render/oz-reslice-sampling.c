#include "engine/render/oz-reslice-private.h"

/* In voxels. A longer step leaves any grid at once, and would overflow a fixed-point number. */
#define LONGEST_STEP 0x1p29

OzPixelSpan oz_pixel_span_new(const OzView *view, OzViewAxis axis) {
  /* Skewed rows bring in columns from beyond the sides. */
  int margin = axis == OZ_VIEW_ACROSS ? abs(oz_row_shift(view->skew, view->size[1], 0)) : 0;
  OzPixelSpan span = {.samples = g_new0(OzPixelSample, view->size[axis] + 2 * margin)};
  int last = view->count[axis] - 1;
  for (int pixel = -margin; pixel < view->size[axis] + margin; pixel++) {
    double position = oz_view_screen_to_slice(view, axis, pixel + 0.5);
    if (!(position >= 0 && position < last + 1))
      continue;
    if (span.count == 0)
      span.first = pixel;
    double between = CLAMP(position - 0.5, 0, last);
    int before = (int)between;
    span.samples[span.count++] =
        (OzPixelSample){(int)position, before, MIN(before + 1, last), (float)(between - before)};
  }
  return span;
}

static gboolean is_inside(const OzScanline *line, int pixel, const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++) {
    const gint64 at = line->start[axis] + pixel * line->step[axis];
    if (at < 0 || at >> OZ_SCANLINE_BITS >= grid->size[axis])
      return FALSE;
  }
  return TRUE;
}

/* Rounding can leave an end just outside. With both ends inside, so is all between them. */
static void trim(OzScanline *line, const OzGrid *grid) {
  for (; line->count > 0 && !is_inside(line, 0, grid); line->first++, line->count--)
    for (int axis = 0; axis < 3; axis++)
      line->start[axis] += line->step[axis];
  while (line->count > 0 && !is_inside(line, line->count - 1, grid))
    line->count--;
}

/* The coordinates of a row's first pixel, and the step to the next. A skewed row is shifted by
 * whole pixels, as for an aligned grid, so that all layers lie exactly on one another. */
static void place_row(const OzView *view, const OzGrid *grid, int y, double start[3],
                      double step[3]) {
  const OzGrid stack = oz_view_get_stack(view);
  const double left = 0.5 - oz_row_shift(view->skew, view->size[1], y);
  const double column = oz_view_screen_to_slice(view, OZ_VIEW_ACROSS, left) - 0.5;
  const double row = oz_view_screen_to_slice(view, OZ_VIEW_DOWN, y + 0.5) - 0.5;
  const double columns_per_pixel = 1 / (oz_view_pixels_per_mm(view) * view->spacing[0]);
  double map[3][4];
  oz_grid_map(&stack, grid, map);
  for (int axis = 0; axis < 3; axis++) {
    const double *m = map[axis];
    start[axis] = m[0] * column + m[1] * row + m[2] * view->slice + m[3] + 0.5;
    step[axis] = m[0] * columns_per_pixel;
  }
}

OzScanline oz_scanline_new(const OzView *view, const OzGrid *grid, int y, int rim) {
  double start[3], step[3], first = -rim, last = view->size[0] - 1 + rim;
  place_row(view, grid, y, start, step);
  for (int axis = 0; axis < 3; axis++) {
    const double to_end = grid->size[axis] - start[axis];
    if (!isfinite(start[axis]) || !(fabs(step[axis]) < LONGEST_STEP) ||
        (step[axis] == 0 && (start[axis] < 0 || to_end <= 0)))
      return (OzScanline){0};
    if (step[axis] != 0) {
      first = fmax(first, ceil(fmin(-start[axis] / step[axis], to_end / step[axis])));
      last = fmin(last, floor(fmax(-start[axis] / step[axis], to_end / step[axis])));
    }
  }
  if (first > last)
    return (OzScanline){0};
  OzScanline line = {.first = (int)first, .count = (int)(last - first) + 1};
  for (int axis = 0; axis < 3; axis++) {
    line.start[axis] = llround((start[axis] + first * step[axis]) * OZ_SCANLINE_ONE);
    line.step[axis] = llround(step[axis] * OZ_SCANLINE_ONE);
  }
  trim(&line, grid);
  return line;
}
