#include "engine/segment/patches/oz-patch-inference.h"

#include "engine/base/oz-error.h"
#include "engine/segment/patches/oz-accumulator.h"
#include "engine/segment/patches/oz-air-patches.h"
#include "engine/segment/patches/oz-argmax.h"
#include "engine/segment/patches/oz-patch-description.h"
#include "engine/segment/patches/oz-patch-input.h"

/* Of the progress; the rest is labelling. */
#define NETWORK_SHARE 0.95

typedef struct {
  const OzBackend *backend;
  OzPatchRunner *runner;
  const OzFrameJob *job;
  const OzSlidingWindow *layout;
  OzAirPatches *air;
  const float *peaks;    /* from a back end that holds the scan */
  gboolean is_on_device; /* then the next four are not set */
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

static void find_start(const Sweep *sweep, const OzPass *pass, int start[3]) {
  for (int axis = 0; axis < 3; axis++)
    start[axis] = sweep->layout->windows[axis].starts[pass->window[axis]];
}

static gboolean run_pass(Sweep *sweep, const OzPass *pass, gboolean is_air, GError **error) {
  const OzFrameJob *job = sweep->job;
  const int *window = pass->window;
  if (sweep->is_on_device) {
    const OzPatchPlace place = {{window[0], window[1], window[2]}, pass->fold, pass->mirror, FALSE};
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
        !sweep->backend->blend_patch(sweep->runner, &place, error) ||
        (is_air && !oz_air_patches_judge_on_device(sweep->air, pass->fold, sweep->backend,
                                                   sweep->runner, error)))
      return FALSE;
    pass_progress_cb(1, sweep);
    return TRUE;
  }
  int start[3];
  find_start(sweep, pass, start);
  oz_patch_input_cut(sweep->source, start, job->model->plans->patch, pass->mirror, sweep->input);
  const OzPatch patch = {pass->fold, sweep->input, job->cancellable, {pass_progress_cb, sweep}};
  OzPatchOutput output;
  if (!sweep->backend->run_patch(sweep->runner, &patch, &output, error))
    return FALSE;
  if (is_air)
    oz_air_patches_judge(sweep->air, pass->fold, output);
  return oz_accumulator_add(sweep->accumulator, pass, output, error);
}

static gboolean skip_window(Sweep *sweep, OzPass pass, GError **error) {
  const OzFrameJob *job = sweep->job;
  const size_t features = job->model->ensemble->features;
  for (pass.fold = 0; pass.fold < job->patches.n_folds; pass.fold++) {
    const OzPatchPlace place = {
        {pass.window[0], pass.window[1], pass.window[2]}, pass.fold, .is_uniform = TRUE};
    if (!sweep->is_on_device)
      oz_accumulator_add_uniform(sweep->accumulator, &pass,
                                 sweep->air->features + pass.fold * features);
    else if (!sweep->backend->blend_patch(sweep->runner, &place, error))
      return FALSE;
    sweep->passes_done += 1 << __builtin_popcount(job->patches.mirror_axes);
  }
  pass_progress_cb(0, sweep);
  return !g_cancellable_set_error_if_cancelled(job->cancellable, error);
}

static gboolean holds_only_air(const Sweep *sweep, const OzPass *pass) {
  int start[3];
  find_start(sweep, pass, start);
  if (!sweep->is_on_device)
    return oz_air_patches_include(sweep->air, sweep->source, start);
  size_t index = 0;
  for (int axis = 0; axis < 3; axis++)
    index = index * sweep->layout->windows[axis].count + pass->window[axis];
  return oz_air_patches_include_peaks(sweep->air,
                                      sweep->peaks + index * sweep->job->channels.count);
}

static gboolean run_window(Sweep *sweep, OzPass pass, GError **error) {
  const OzFrameJob *job = sweep->job;
  const gboolean is_air = holds_only_air(sweep, &pass);
  if (is_air && sweep->air->verdict == OZ_AIR_IS_BACKGROUND)
    return skip_window(sweep, pass, error);
  for (pass.fold = 0; pass.fold < job->patches.n_folds; pass.fold++) {
    for (pass.mirror = 0; pass.mirror < 8; pass.mirror++) {
      if ((pass.mirror & ~job->patches.mirror_axes) != 0)
        continue;
      if (!run_pass(sweep, &pass, is_air, error))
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
  if (sweep->is_on_device) {
    if (!sweep->backend->label_patches(sweep->runner, end, error))
      return FALSE;
    sweep->planes_done = end;
    pass_progress_cb(0, sweep);
  }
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

static gboolean run_layers(Sweep sweep, GError **error) {
  const OzSlidingWindow *layout = sweep.layout;
  for (int axis = 0; axis < 3; axis++)
    sweep.n_passes *= layout->windows[axis].count;
  for (int layer = 0; layer < layout->windows[layout->sweep[0]].count; layer++)
    if (!run_layer(&sweep, layer, error))
      return FALSE;
  return TRUE;
}

static gboolean run_on_device(Sweep sweep, const OzBox *subject, GError **error) {
  g_auto(OzPatchDescription) description = {0};
  g_auto(OzAirPatches) air = oz_air_patches_start(sweep.job);
  const OzWindows *windows = sweep.layout->windows;
  g_autofree float *peaks = g_new0(
      float,
      (size_t)windows[0].count *windows[1].count *windows[2].count *sweep.job->channels.count);
  sweep.air = &air;
  sweep.peaks = peaks;
  sweep.is_on_device = TRUE;
  const gboolean done =
      oz_patch_description_init(&description, sweep.job, subject, sweep.layout, error) &&
      sweep.backend->start_patches(sweep.runner, &description.scan, error) &&
      (air.verdict == OZ_AIR_MUST_RUN || sweep.backend->find_peaks(sweep.runner, peaks, error)) &&
      run_layers(sweep, error);
  sweep.backend->trim_patches(sweep.runner);
  return done;
}

static gboolean run_on_host(Sweep sweep, const OzBox *subject, OzSlidingWindow *layout,
                            GError **error) {
  const OzFrameJob *job = sweep.job;
  const OzModel *model = job->model;
  g_auto(OzPatchInput) source = {0};
  if (!oz_patch_input_init(&source, job, subject, sweep.layout, error))
    return FALSE;
  g_autoptr(OzAccumulator) accumulator = oz_accumulator_new(model, layout, &job->patches, error);
  g_autoptr(OzArgmax) argmax =
      accumulator != NULL ? oz_argmax_new(model, sweep.layout, job->labels, error) : NULL;
  const size_t n_inputs = oz_shape_count(model->ensemble->graphs[0]->nodes[OZ_INPUT].shape);
  g_autofree float *input = argmax != NULL ? oz_try_alloc(n_inputs, sizeof *input, error) : NULL;
  g_auto(OzAirPatches) air = oz_air_patches_start(job);
  sweep.source = &source;
  sweep.air = &air;
  sweep.accumulator = accumulator;
  sweep.argmax = argmax;
  sweep.input = input;
  return input != NULL && run_layers(sweep, error);
}

gboolean oz_patch_inference_frame(const OzBackend *backend, OzPatchRunner *runner,
                                  const OzFrameJob *job, GError **error) {
  const OzBox subject = oz_intensity_find_subject(job->grid, &job->channels);
  g_autoptr(OzSlidingWindow) layout = oz_sliding_window_new(job->grid, &subject, job->model, error);
  if (layout == NULL)
    return FALSE;
  const int n_mirrors = 1 << __builtin_popcount(job->patches.mirror_axes);
  const Sweep sweep = {backend, runner, job, layout, .n_passes = job->patches.n_folds * n_mirrors};
  if (backend->start_patches != NULL) {
    g_autoptr(GError) failure = NULL;
    if (run_on_device(sweep, &subject, &failure))
      return TRUE;
    /* A device without room for the scan can still run its patches. */
    if (!g_error_matches(failure, OZ_ERROR, OZ_ERROR_NO_MEMORY)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
  }
  return run_on_host(sweep, &subject, layout, error);
}
