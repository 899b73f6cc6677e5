#include "engine/segment/patches/oz-sliding-window.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/segment/slices/oz-preprocess.h"

/* Slices are thick when more than so many times as far apart as the finest pixels. */
#define THICK_RATIO 3
/* A patch's side, over the deviation of its Gaussian weights. */
#define SIDE_IN_DEVIATIONS 8
/* Directions are stored to 6 or 7 digits. */
#define DIRECTION_NOISE 1e-6
#define MAX_VOXELS 2e9
#define MAX_SIDE 65536

void oz_sliding_window_reverse_axis(OzAxes *axes, int axis) {
  axes->origin += axes->stride[axis] * (axes->size[axis] - 1);
  axes->stride[axis] = -axes->stride[axis];
}

/* As a NIfTI header states it, since sizes and thick slices follow from it and ties are common. An
 * oblique axis's length carries the rounding of its direction, which `rounded` is free of. */
static float stated_spacing(const OzGrid *grid, int axis, double rounded) {
  const double length = oz_grid_spacing(grid, axis);
  gboolean is_oblique = TRUE;
  for (int row = 0; row < 3; row++)
    is_oblique &= fabs(grid->affine[row][axis]) != length;
  return (float)(is_oblique && fabs(rounded - length) < DIRECTION_NOISE * length ? rounded
                                                                                 : length);
}

OzAxes oz_sliding_window_find_axes(const OzGrid *grid, const OzModel *model) {
  const OzAxes patient = oz_preprocess_axes(grid, model);
  OzAxes axes = {.origin = patient.origin};
  for (int axis = 0; axis < 3; axis++) {
    const int from = model->plans->patient_axis[axis];
    axes.size[axis] = patient.size[from];
    axes.stride[axis] = patient.stride[from];
    axes.grid_axis[axis] = patient.grid_axis[from];
    axes.spacing[axis] = stated_spacing(grid, patient.grid_axis[from], patient.spacing[from]);
    if (model->plans->reversed[axis])
      oz_sliding_window_reverse_axis(&axes, axis);
  }
  return axes;
}

void oz_sliding_window_crop_axes(OzAxes *axes, const OzBox *box) {
  for (int axis = 0; axis < 3; axis++) {
    const int first = box->first[axes->grid_axis[axis]], last = box->last[axes->grid_axis[axis]];
    axes->origin +=
        axes->stride[axis] * (axes->stride[axis] > 0 ? first : axes->size[axis] - 1 - last);
    axes->size[axis] = last - first + 1;
  }
}

double oz_sliding_window_gaussian(int place, int patch) {
  const int middle = patch / 2;
  return exp(-pow((double)(place - middle) * SIDE_IN_DEVIATIONS / patch, 2) / 2);
}

static OzWindows make_windows(int size, int patch, double step) {
  const int slack = size - patch;
  OzWindows windows = {.count = slack > 0 ? (int)ceil(slack / MAX(patch * step, 1)) + 1 : 1};
  windows.starts = g_new0(int, windows.count);
  windows.weights = g_new0(float, (size_t)windows.count *patch);
  g_autofree double *bell = g_new0(double, patch), *totals = g_new0(double, size);
  for (int i = 0; i < patch; i++)
    bell[i] = oz_sliding_window_gaussian(i, patch);
  for (int n = 0; n < windows.count; n++) {
    const int start = slack > 0 ? (int)rint((double)slack / (windows.count - 1) * n) : slack / 2;
    windows.starts[n] = start;
    for (int i = MAX(-start, 0); i < MIN(patch, size - start); i++)
      totals[start + i] += bell[i];
  }
  for (int n = 0; n < windows.count; n++)
    for (int start = windows.starts[n], i = MAX(-start, 0); i < MIN(patch, size - start); i++)
      windows.weights[(size_t)n * patch + i] = (float)(bell[i] / totals[start + i]);
  return windows;
}

void oz_sliding_window_set_sweep(OzSlidingWindow *layout, int axis) {
  layout->sweep[0] = axis;
  layout->sweep[1] = axis == 0 ? 1 : 0;
  layout->sweep[2] = axis == 2 ? 1 : 2;
}

static void choose_sweep(OzSlidingWindow *layout, const int patch[3]) {
  int best = 0;
  for (int axis = 1; axis < 3; axis++)
    if ((gint64)layout->size[axis] * patch[best] > (gint64)layout->size[best] * patch[axis])
      best = axis;
  oz_sliding_window_set_sweep(layout, best);
}

gboolean oz_sliding_window_check_size(double x, double y, double z, GError **error) {
  return (x * y * z <= MAX_VOXELS && fmax(fmax(x, y), z) <= MAX_SIDE) ||
         oz_fail(
             error, OZ_ERROR_UNSUPPORTED,
             _("At the model’s spacing it would be %.0f × %.0f × %.0f voxels, which is too large"),
             x, y, z);
}

OzSlidingWindow *oz_sliding_window_new(const OzGrid *grid, const OzBox *subject,
                                       const OzModel *model, GError **error) {
  const OzPlans *plans = model->plans;
  OzSlidingWindow layout = {.scan = oz_sliding_window_find_axes(grid, model)};
  oz_sliding_window_crop_axes(&layout.scan, subject);
  double size[3];
  for (int axis = 0; axis < 3; axis++) {
    const double given = layout.scan.spacing[axis];
    layout.spacing[axis] = plans->spacing[axis] > 0 ? plans->spacing[axis] : given;
    size[axis] = fmax(rint(given / layout.spacing[axis] * layout.scan.size[axis]), 1);
  }
  if (!oz_sliding_window_check_size(size[2], size[1], size[0], error))
    return NULL;
  for (int axis = 0; axis < 3; axis++) {
    layout.size[axis] = (int)size[axis];
    layout.windows[axis] = make_windows(layout.size[axis], plans->patch[axis], plans->step);
  }
  choose_sweep(&layout, plans->patch);
  return g_memdup2(&layout, sizeof layout);
}

void oz_sliding_window_free(OzSlidingWindow *layout) {
  for (int axis = 0; axis < 3; axis++) {
    g_free(layout->windows[axis].starts);
    g_free(layout->windows[axis].weights);
  }
  g_free(layout);
}

static double coarsest(const double spacing[3]) {
  return fmax(fmax(spacing[0], spacing[1]), spacing[2]);
}

static gboolean is_thick(const double spacing[3]) {
  return coarsest(spacing) / fmin(fmin(spacing[0], spacing[1]), spacing[2]) > THICK_RATIO;
}

int oz_sliding_window_thick_axis(OzThickSlices rule, const double from[3], const double to[3]) {
  const double *spacing = rule == OZ_THICK_ALWAYS || is_thick(from) ? from : to;
  if (rule == OZ_THICK_NEVER || (rule == OZ_THICK_WHEN_FOUND && !is_thick(spacing)))
    return -1;
  int found = -1, ties = 0;
  for (int axis = 0; axis < 3; axis++) {
    if (spacing[axis] == coarsest(spacing)) {
      found = axis;
      ties++;
    }
  }
  return ties == 1 ? found : -1;
}

void oz_sliding_window_patch_mm(const OzGrid *grid, const OzModel *model, double mm[3]) {
  const OzPlans *plans = model->plans;
  const OzAxes axes = oz_sliding_window_find_axes(grid, model);
  for (int axis = 0; axis < 3; axis++)
    mm[axes.grid_axis[axis]] =
        plans->patch[axis] * (plans->spacing[axis] > 0 ? plans->spacing[axis] : axes.spacing[axis]);
}
