#include "engine/segment/patches/oz-task-pipeline.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-memory.h"
#include "engine/segment/oz-segmentation.h"
#include "engine/segment/oz-structure-choice.h"
#include "engine/segment/patches/oz-patch-pipeline.h"
#include "engine/segment/patches/oz-patch-self-check.h"
#include "engine/segment/patches/oz-sliding-window.h"
#include "engine/segment/patches/oz-zoom.h"

/* Cutting to whole numbers would wipe out a scan that has been scaled to a narrower range. */
#define LEAST_RANGE_TO_CUT 20
/* For the progress, where a part counts as 1. */
#define LOCATOR_WORK 0.2

static double rate_fit(const OzModel *model, const OzImage *image) {
  return oz_patch_pipeline.rate_fit(model, image);
}

static OzBox find_context(const OzGrid *grid, const OzModel *model, OzBox box) {
  return oz_patch_pipeline.find_context(grid, model, box);
}

/* From a frame to its labels */

static gboolean is_needed(const OzSegmentRequest *request, int part) {
  const GPtrArray *structures = request->model->task->parts[part].model->structures;
  for (guint i = 0; i < structures->len; i++)
    if (oz_structure_choice_has(request->labels, structures->pdata[i]))
      return TRUE;
  return FALSE;
}

static guint find_needed(const OzSegmentRequest *request) {
  guint parts = 0;
  for (int part = 0; part < request->model->task->n_parts; part++)
    parts |= (guint)is_needed(request, part) << part;
  return parts;
}

static gboolean needs_locator(const OzSegmentRequest *request) {
  const OzTask *task = request->model->task;
  return task->parts[task->n_parts].model != NULL && request->labels != NULL &&
         request->labels->len < request->model->structures->len;
}

/* Labels a region with the parts that have a bit in `parts`, in one job, so that the scan goes to
 * a GPU only once. TotalSegmentator cuts a region that it has located to whole numbers once more,
 * as it crops it. */
static guint16 *run_parts(OzSegmentation *self, int frame, const OzBox *region, gboolean is_located,
                          guint parts, GError **error) {
  const OzImage *image = self->channels[0];
  const OzSegmentOptions *options = &self->request->options;
  const double spacing_mm = self->job.model->task->parts[g_bit_nth_lsf(parts, -1)].spacing_mm;
  OzZoom zoom;
  if (!oz_zoom_init(&zoom, &image->grid, region, spacing_mm, error))
    return NULL;
  const OzCut cut = (is_located ? OZ_CUT_BEFORE : 0) | (zoom.keeps_spacing ? 0 : OZ_CUT_AFTER);
  OzFrameJob job = self->job;
  job.channels = oz_channels_of_frame(self->channels, frame);
  job.patches =
      (OzPatchSettings){.n_folds = options->folds > 0 ? options->folds : OZ_MAX_FOLDS,
                        .mirror_axes = options->no_mirroring ? 0 : ~0u,
                        .parts = parts,
                        .region = *region,
                        .cut = image->max - image->min < LEAST_RANGE_TO_CUT ? OZ_CUT_NEVER : cut};
  guint16 *labels = oz_segmentation_label(self, &job, error);
  self->work_done += self->job_work;
  return labels;
}

static OzBox find_chosen(const GArray *chosen, const OzGrid *grid, const guint16 *labels) {
  g_autofree guint8 *is_chosen = g_new0(guint8, G_MAXUINT16 + 1);
  for (guint i = 0; i < chosen->len; i++)
    is_chosen[g_array_index(chosen, guint16, i)] = TRUE;
  OzBox box = OZ_BOX_EMPTY;
  for (int k = 0; k < grid->size[2]; k++)
    for (int j = 0; j < grid->size[1]; j++)
      for (int i = 0; i < grid->size[0]; i++)
        if (is_chosen[*labels++])
          oz_box_include(&box, (int[]){i, j, k}, 1);
  return box;
}

/* Narrows the whole `region` to where the chosen structures are, which can be nowhere. */
static gboolean locate(OzSegmentation *self, int frame, OzBox *region, GError **error) {
  const OzTask *task = self->job.model->task;
  const OzGrid *grid = &self->channels[0]->grid;
  self->job_work = LOCATOR_WORK;
  g_autofree guint16 *labels = run_parts(self, frame, region, FALSE, 1u << task->n_parts, error);
  if (labels == NULL)
    return FALSE;
  *region = find_chosen(self->request->labels, grid, labels);
  for (int axis = 0; axis < 3 && !oz_box_is_empty(region); axis++) {
    const int margin = (int)(task->margin_mm / (float)oz_grid_spacing(grid, axis));
    region->first[axis] = MAX(region->first[axis] - margin, 0);
    region->last[axis] = MIN(region->last[axis] + margin, grid->size[axis] - 1);
  }
  return TRUE;
}

/* Whether a chosen structure reaches a face of the region that is not one of the grid. */
static gboolean is_cut(const GArray *chosen, const OzGrid *grid, const guint16 *labels,
                       const OzBox *region) {
  const OzBox found = find_chosen(chosen, grid, labels);
  for (int axis = 0; axis < 3; axis++)
    if ((found.first[axis] == region->first[axis] && found.first[axis] > 0) ||
        (found.last[axis] == region->last[axis] && found.last[axis] < grid->size[axis] - 1))
      return TRUE;
  return FALSE;
}

static gboolean label_frames(OzSegmentation *self, OzMask *mask, GError **error) {
  const OzSegmentRequest *request = self->request;
  const gboolean locates = needs_locator(request);
  gboolean has_cut = FALSE;
  const guint parts = find_needed(request);
  self->total_work = mask->n_frames * (__builtin_popcount(parts) + locates * LOCATOR_WORK);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    OzBox region = oz_box_of_grid(&mask->grid);
    if (locates && !locate(self, frame, &region, error))
      return FALSE;
    self->job_work = __builtin_popcount(parts);
    if (parts == 0 || oz_box_is_empty(&region)) {
      if (oz_mask_ensure_frame(mask, frame, error) == NULL)
        return FALSE;
      continue;
    }
    if ((mask->labels[frame] = run_parts(self, frame, &region, locates, parts, error)) == NULL)
      return FALSE;
    has_cut |= locates && is_cut(request->labels, &mask->grid, mask->labels[frame], &region);
  }
  if (has_cut)
    g_ptr_array_add(self->warnings,
                    g_strdup(_("A chosen structure reaches the edge of the region in which a "
                               "coarse pass found it, and may be incomplete. Segmenting all "
                               "structures covers the whole scan.")));
  return TRUE;
}

/* Where the back end is */

static void close_runner(OzModelRunner *runner) {
  for (OzModelRunner *part = runner->parts; part->pipeline != NULL; part++)
    oz_model_runner_clear(part);
  g_clear_pointer(&runner->parts, g_free);
}

static gboolean open_runner(OzModelRunner *runner, const OzModel *model, GError **error) {
  const OzTaskPart *parts = model->task->parts;
  runner->parts = g_new0(OzModelRunner, OZ_MAX_PARTS + 2);
  for (int i = 0; i <= OZ_MAX_PARTS && parts[i].model != NULL; i++) {
    if (!oz_model_runner_open(&runner->parts[i], runner->backend, parts[i].model, error)) {
      close_runner(runner);
      return FALSE;
    }
  }
  runner->device = runner->parts[0].device;
  return TRUE;
}

/* So that only one part at a time holds the memory for a patch. */
static void trim_others(const OzModelRunner *runner, int kept) {
  for (int i = 0; runner->parts[i].pipeline != NULL; i++)
    if (i != kept)
      oz_model_runner_trim(&runner->parts[i]);
}

static void trim_runner(OzModelRunner *runner) {
  trim_others(runner, -1);
}

/* It overwrites the job's labels wherever it finds a structure. `found` is room for its own, and
 * is all background before and after. */
static gboolean run_part(const OzModelRunner *runner, const OzFrameJob *zoomed, int part,
                         guint16 *found, GError **error) {
  const size_t count = oz_grid_count(zoomed->grid);
  OzFrameJob job = *zoomed;
  job.model = zoomed->model->task->parts[part].model;
  job.patches.n_folds = MIN(job.patches.n_folds, job.model->ensemble->n_folds);
  job.patches.mirror_axes &= job.model->plans->mirror_axes;
  job.labels = found;
  trim_others(runner, part);
  if (!oz_intensity_measure(job.grid, &job.channels, job.model->plans, job.patches.intensities,
                            error) ||
      !oz_model_runner_label(&runner->parts[part], &job, error))
    return FALSE;
  guint16 *merged = zoomed->labels;
#pragma omp parallel for simd if (count > OZ_LEAST_SHARED)
  for (size_t i = 0; i < count; i++) {
    merged[i] = found[i] != 0 ? found[i] : merged[i];
    found[i] = 0;
  }
  return TRUE;
}

static gboolean run_job(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  const OzPatchSettings *settings = &job->patches;
  const int first = g_bit_nth_lsf(settings->parts, -1);
  OzZoom zoom;
  if (!oz_zoom_init(&zoom, job->grid, &settings->region, job->model->task->parts[first].spacing_mm,
                    error))
    return FALSE;
  g_autofree float *values = oz_zoom_values_on(runner->backend, runner->parts[first].patches, &zoom,
                                               &job->channels.voxels[0], settings->cut, error);
  const size_t count = oz_grid_count(&zoom.grid);
  g_autofree guint16 *merged =
      values != NULL ? oz_try_alloc(2 * count, sizeof *merged, error) : NULL;
  if (merged == NULL)
    return FALSE;
  oz_memory_prefer_huge_pages(merged, 2 * count * sizeof *merged);
  const double share = 1.0 / __builtin_popcount(settings->parts);
  OzFrameJob zoomed = *job;
  zoomed.grid = &zoom.grid;
  zoomed.channels = (OzChannels){1, {{values, OZ_FLOAT32, .slope = 1}}};
  zoomed.labels = merged;
  for (int part = first, done = 0; part >= 0; part = g_bit_nth_lsf(settings->parts, part), done++) {
    OzProgressPart progress = {job->progress, done * share, share};
    zoomed.progress = oz_progress_of_part(&progress);
    if (!run_part(runner, &zoomed, part, merged + count, error))
      return FALSE;
  }
  oz_zoom_labels_back(&zoom, merged, job->labels);
  return TRUE;
}

/* The parts run the same operations, so the first stands for all. */
static gboolean self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                           const OzModel *model, OzProgress progress, GError **error) {
  return oz_patch_self_check(runner->parts, cpu->parts, model->task->parts[0].model, progress,
                             error) &&
         oz_patch_self_check_zoom(runner->parts, error);
}

const OzPipeline oz_task_pipeline = {
    .rate_fit = rate_fit,
    .find_context = find_context,
    .label_frames = label_frames,
    .open = open_runner,
    .close = close_runner,
    .trim = trim_runner,
    .run_job = run_job,
    .self_check = self_check,
};
