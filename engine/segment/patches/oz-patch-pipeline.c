#include "engine/segment/patches/oz-patch-pipeline.h"

#include <math.h>

#include "engine/segment/oz-segmentation.h"
#include "engine/segment/patches/oz-patch-inference.h"
#include "engine/segment/patches/oz-patch-self-check.h"
#include "engine/segment/patches/oz-sliding-window.h"

/* A network is least sure near the edges of a patch. */
#define MARGIN_PATCHES 0.25

/* Plans say nothing of what a model is for. */
static double rate_fit(const OzModel *model, const OzImage *image) {
  return 0.02;
}

/* Never less than a patch, which would be filled up with padding where the scan has tissue. */
static OzBox find_context(const OzGrid *grid, const OzModel *model, OzBox box) {
  double patch_mm[3];
  oz_sliding_window_patch_mm(grid, model, patch_mm);
  for (int axis = 0; axis < 3; axis++) {
    const int size = grid->size[axis];
    const int patch = (int)fmin(ceil(patch_mm[axis] / oz_grid_spacing(grid, axis)), size);
    const int lacking = patch - (box.last[axis] - box.first[axis] + 1);
    const int margin = MAX((int)ceil(MARGIN_PATCHES * patch), (lacking + 1) / 2);
    box.first[axis] = CLAMP(box.first[axis] - margin, 0, size - patch);
    box.last[axis] = CLAMP(box.last[axis] + margin, patch - 1, size - 1);
  }
  return box;
}

OzPatchSettings oz_patch_pipeline_choose_settings(const OzModel *model,
                                                  const OzSegmentOptions *options) {
  const int n_folds = model->ensemble->n_folds;
  return (OzPatchSettings){.n_folds = options->folds > 0 ? MIN(options->folds, n_folds) : n_folds,
                           .mirror_axes = options->no_mirroring ? 0 : model->plans->mirror_axes};
}

static gboolean label_frames(OzSegmentation *self, OzMask *mask, GError **error) {
  const OzSegmentRequest *request = self->request;
  OzFrameJob *job = &self->job;
  const OzPlans *plans = job->model->plans;
  job->patches = oz_patch_pipeline_choose_settings(job->model, &request->options);
  self->total_work = mask->n_frames;
  self->job_work = 1;
  for (int frame = 0; frame < mask->n_frames; frame++) {
    const OzChannels whole = oz_channels_of_frame(request->channels, frame);
    self->work_done = frame;
    job->channels = oz_channels_of_frame(self->channels, frame);
    if (!oz_intensity_measure(&request->channels[0]->grid, &whole, plans, job->patches.intensities,
                              error) ||
        (mask->labels[frame] = oz_segmentation_label(self, job, error)) == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean open_runner(OzModelRunner *runner, const OzModel *model, GError **error) {
  runner->patches = runner->backend->open_patches(model->ensemble->graphs, model->ensemble->n_folds,
                                                  &runner->device, error);
  return runner->patches != NULL;
}

static void close_runner(OzModelRunner *runner) {
  runner->backend->close_patches(runner->patches);
}

static void trim_runner(OzModelRunner *runner) {
  if (runner->backend->trim_patches != NULL)
    runner->backend->trim_patches(runner->patches);
}

static gboolean run_job(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  return oz_patch_inference_frame(runner->backend, runner->patches, job, error);
}

const OzPipeline oz_patch_pipeline = {
    .rate_fit = rate_fit,
    .find_context = find_context,
    .label_frames = label_frames,
    .open = open_runner,
    .close = close_runner,
    .trim = trim_runner,
    .run_job = run_job,
    .self_check = oz_patch_self_check,
};
