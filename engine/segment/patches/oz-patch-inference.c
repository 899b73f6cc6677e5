#include "engine/segment/patches/oz-patch-inference.h"

#include "engine/base/oz-error.h"
#include "engine/segment/patches/oz-accumulator.h"
#include "engine/segment/patches/oz-argmax.h"
#include "engine/segment/patches/oz-patch-input.h"

/* Of the progress; the rest is labelling. */
#define NETWORK_SHARE 0.95

typedef struct {
  const OzBackend *backend;
  OzPatchRunner *runner;
  const OzFrameJob *job;
  const OzSlidingWindow *layout;
  const OzPatchInput *source;
  OzAccumulator *accumulator;
  OzArgmax *argmax;
  float *input;
  double n_passes, passes_done;
  int planes_done;
} Sweep;

static void pass_progress_cb(double fraction, gpointer data) {
  const Sweep *sweep = data;
  const double passes = (sweep->passes_done + fraction) / sweep->n_passes;
  const double planes = (double)sweep->planes_done / sweep->layout->size[sweep->layout->sweep[0]];
  oz_progress_report(sweep->job->progress, planes + NETWORK_SHARE * (passes - planes));
}

static gboolean run_window(Sweep *sweep, OzPass pass, GError **error) {
  const OzFrameJob *job = sweep->job;
  int start[3];
  for (int axis = 0; axis < 3; axis++)
    start[axis] = sweep->layout->windows[axis].starts[pass.window[axis]];
  for (pass.fold = 0; pass.fold < job->patches.n_folds; pass.fold++) {
    for (pass.mirror = 0; pass.mirror < 8; pass.mirror++) {
      if ((pass.mirror & ~job->patches.mirror_axes) != 0)
        continue;
      oz_patch_input_cut(sweep->source, start, job->model->plans->patch, pass.mirror, sweep->input);
      const OzPatch patch = {pass.fold, sweep->input, job->cancellable, {pass_progress_cb, sweep}};
      OzPatchOutput output;
      if (!sweep->backend->run_patch(sweep->runner, &patch, &output, error) ||
          !oz_accumulator_add(sweep->accumulator, &pass, output, error))
        return FALSE;
      sweep->passes_done++;
    }
  }
  return TRUE;
}

/* The patches at one place along the sweep, and then the planes that no later one reaches. */
static gboolean run_layer(Sweep *sweep, int layer, GError **error) {
  const int *axes = sweep->layout->sweep;
  const OzWindows *windows = sweep->layout->windows;
  for (int n = 0; n < windows[axes[1]].count * windows[axes[2]].count; n++) {
    OzPass pass = {0};
    pass.window[axes[0]] = layer;
    pass.window[axes[1]] = n / windows[axes[2]].count;
    pass.window[axes[2]] = n % windows[axes[2]].count;
    if (!run_window(sweep, pass, error))
      return FALSE;
  }
  const int end = layer + 1 < windows[axes[0]].count ? windows[axes[0]].starts[layer + 1]
                                                     : sweep->layout->size[axes[0]];
  while (sweep->planes_done < end) {
    if (g_cancellable_set_error_if_cancelled(sweep->job->cancellable, error))
      return FALSE;
    oz_accumulator_take_plane(sweep->accumulator, sweep->planes_done++,
                              oz_argmax_next_plane(sweep->argmax));
    oz_argmax_advance(sweep->argmax);
    pass_progress_cb(0, sweep);
  }
  return TRUE;
}

gboolean oz_patch_inference_frame(const OzBackend *backend, OzPatchRunner *runner,
                                  const OzFrameJob *job, GError **error) {
  const OzModel *model = job->model;
  const OzBox subject = oz_intensity_find_subject(job->grid, &job->channels);
  g_autoptr(OzSlidingWindow) layout = oz_sliding_window_new(job->grid, &subject, model, error);
  g_auto(OzPatchInput) source = {0};
  if (layout == NULL || !oz_patch_input_init(&source, job, &subject, layout, error))
    return FALSE;
  const int n_mirrors = 1 << __builtin_popcount(job->patches.mirror_axes);
  g_autoptr(OzAccumulator) accumulator =
      oz_accumulator_new(model, layout, job->patches.n_folds, n_mirrors, error);
  g_autoptr(OzArgmax) argmax =
      accumulator != NULL ? oz_argmax_new(model, layout, job->labels, error) : NULL;
  const size_t n_inputs = oz_shape_count(model->ensemble->graphs[0]->nodes[OZ_INPUT].shape);
  g_autofree float *input = argmax != NULL ? oz_try_alloc(n_inputs, sizeof *input, error) : NULL;
  if (input == NULL)
    return FALSE;

  Sweep sweep = {backend, runner,  job,
                 layout,  &source, accumulator,
                 argmax,  input,   .n_passes = job->patches.n_folds * n_mirrors};
  for (int axis = 0; axis < 3; axis++)
    sweep.n_passes *= layout->windows[axis].count;
  for (int layer = 0; layer < layout->windows[layout->sweep[0]].count; layer++)
    if (!run_layer(&sweep, layer, error))
      return FALSE;
  return TRUE;
}
