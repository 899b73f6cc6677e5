#include "engine/segment/patches/oz-task-pipeline.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-segmentation.h"
#include "engine/segment/oz-structure-choice.h"
#include "engine/segment/patches/oz-patch-pipeline.h"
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

static int count_needed(const OzSegmentRequest *request) {
  int count = 0;
  for (int part = 0; part < request->model->task->n_parts; part++)
    count += is_needed(request, part);
  return count;
}

static gboolean needs_locator(const OzSegmentRequest *request) {
  const OzTask *task = request->model->task;
  return task->parts[task->n_parts].model != NULL && request->labels != NULL &&
         request->labels->len < request->model->structures->len;
}

static guint16 *run_part(OzSegmentation *self, int part, const OzGrid *grid, const float *values,
                         GError **error) {
  const OzModel *model = self->job.model->task->parts[part].model;
  OzFrameJob job = self->job;
  job.grid = grid;
  job.channels = (OzChannels){1, {{values, OZ_FLOAT32, .slope = 1}}};
  job.patches = oz_patch_pipeline_choose_settings(model, &self->request->options);
  job.patches.part = part;
  if (!oz_intensity_measure(grid, &job.channels, model->plans, job.patches.intensities, error))
    return NULL;
  guint16 *labels = oz_segmentation_label(self, &job, error);
  self->work_done += self->job_work;
  return labels;
}

/* Labels a region with those of the parts `first` to `last` that are needed. TotalSegmentator cuts
 * a region that it has located to whole numbers once more, as it crops it. */
static gboolean run_parts(OzSegmentation *self, int frame, const OzBox *region, gboolean is_located,
                          int first, int last, guint16 *labels, GError **error) {
  const OzImage *image = self->channels[0];
  const OzVoxels voxels = oz_image_frame(image, frame);
  OzZoom zoom;
  if (!oz_zoom_init(&zoom, &image->grid, region, self->job.model->task->parts[first].spacing_mm,
                    error))
    return FALSE;
  const OzCut cut = (is_located ? OZ_CUT_BEFORE : 0) | (zoom.keeps_spacing ? 0 : OZ_CUT_AFTER);
  g_autofree float *values = oz_zoom_values(
      &zoom, &voxels, image->max - image->min < LEAST_RANGE_TO_CUT ? OZ_CUT_NEVER : cut, error);
  const size_t count = oz_grid_count(&zoom.grid);
  g_autofree guint16 *merged = values != NULL ? oz_try_alloc(count, sizeof *merged, error) : NULL;
  if (merged == NULL)
    return FALSE;
  for (int part = first; part <= last; part++) {
    if (!is_needed(self->request, part))
      continue;
    g_autofree guint16 *found = run_part(self, part, &zoom.grid, values, error);
    if (found == NULL)
      return FALSE;
    for (size_t i = 0; i < count; i++)
      merged[i] = found[i] != 0 ? found[i] : merged[i];
  }
  oz_zoom_labels_back(&zoom, merged, labels);
  return TRUE;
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
  g_autofree guint16 *labels = oz_try_alloc(oz_grid_count(grid), sizeof *labels, error);
  self->job_work = LOCATOR_WORK;
  if (labels == NULL ||
      !run_parts(self, frame, region, FALSE, task->n_parts, task->n_parts, labels, error))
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
  self->total_work = mask->n_frames * (count_needed(request) + locates * LOCATOR_WORK);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    OzBox region = oz_box_of_grid(&mask->grid);
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL || (locates && !locate(self, frame, &region, error)))
      return FALSE;
    self->job_work = 1;
    if (oz_box_is_empty(&region))
      continue;
    if (!run_parts(self, frame, &region, locates, 0, request->model->task->n_parts - 1, labels,
                   error))
      return FALSE;
    has_cut |= locates && is_cut(request->labels, &mask->grid, labels, &region);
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

static gboolean run_job(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  OzFrameJob own = *job;
  own.model = job->model->task->parts[job->patches.part].model;
  trim_others(runner, job->patches.part);
  return oz_model_runner_label(&runner->parts[job->patches.part], &own, error);
}

/* The parts run the same operations, so the first stands for all. */
static gboolean self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                           const OzModel *model, OzProgress progress, GError **error) {
  return oz_patch_pipeline.self_check(runner->parts, cpu->parts, model->task->parts[0].model,
                                      progress, error);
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
