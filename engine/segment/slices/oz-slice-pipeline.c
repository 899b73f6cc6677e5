#include "engine/segment/slices/oz-slice-pipeline.h"

#include <math.h>

#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-segmentation.h"
#include "engine/segment/oz-specks.h"
#include "engine/segment/slices/oz-field-of-view.h"
#include "engine/segment/slices/oz-slice-inference.h"
#include "engine/segment/slices/oz-slice-self-check.h"
#include "engine/segment/slices/oz-stack-ends.h"
#include "engine/segment/slices/oz-upright.h"

/* Over one frame. The field moves after each but the last. */
#define MAX_PASSES 3
/* What a search costs, in frames. */
#define SEARCH_WORK 3.0
/* Clean-up compares a component with the rest of its organ, and some organs with one beside them.
 */
#define MARGIN_MM 50.0
#define NEIGHBOUR_MARGIN_MM 100.0

static double rate_fit(const OzModel *model, const OzImage *image) {
  const OzPreprocessing *settings = &model->preprocessing;
  const OzAxes axes = oz_preprocess_axes(&image->grid, model);
  if (settings->acquired_planes)
    return axes.spacing[2] >= 2 * axes.spacing[0] ? 1 : 0;
  if (settings->percentiles)
    return 1;
  /* A CT that was clipped to a window shows less than a model with a wider one needs. */
  const double shown =
      fmin(image->max, settings->window[1]) - fmax(image->min, settings->window[0]);
  return round(20 * shown / (settings->window[1] - settings->window[0])) / 20;
}

/* The context of a box */

static gboolean needs_a_neighbour(const OzModel *model) {
  for (guint i = 0; i < model->structures->len; i++)
    if (model->clean_up[((OzStructure *)model->structures->pdata[i])->number].beside != 0)
      return TRUE;
  return FALSE;
}

/* A network that sees planes places its field on the body, so it gets whole ones. The first is one
 * of those that a whole run would merge the slices into. */
static OzBox find_slab(const OzGrid *grid, const OzModel *model, OzBox box) {
  g_autoptr(OzSampling) sampling =
      oz_preprocess(grid, (OzVoxels){0}, model, (OzFieldOfView){.zoom = 1});
  const int across = sampling->axes.grid_axis[2], step = sampling->plane_step;
  oz_box_widen(&box, grid, needs_a_neighbour(model) ? NEIGHBOUR_MARGIN_MM : MARGIN_MM);
  OzBox slab = oz_box_of_grid(grid);
  const int end = slab.last[across];
  slab.first[across] = box.first[across];
  slab.last[across] = box.last[across];
  if (sampling->axes.stride[2] > 0)
    slab.first[across] -= box.first[across] % step;
  else
    slab.last[across] += (end - box.last[across]) % step;
  return slab;
}

static OzBox find_context(const OzGrid *grid, const OzModel *model, OzBox box) {
  /* These take their window, or their field, from the whole scan. */
  if (model->preprocessing.percentiles || model->preprocessing.search ||
      oz_upright_is_needed(grid, model))
    return oz_box_of_grid(grid);
  return find_slab(grid, model, box);
}

/* Frames */

/* Favours a view of every structure over a lot of one, which is what a look-alike gives. */
static double rate_view(const guint16 *labels, const OzFrameJob *job) {
  g_autofree guint64 *counts = oz_label_map_count(labels, job->grid);
  double sum = 0;
  for (guint i = 0; i < job->model->structures->len; i++)
    sum += sqrt((double)counts[((OzStructure *)job->model->structures->pdata[i])->number]);
  return sum;
}

/* Sets `*field` around what the most promising tile shows, if any shows something. */
static gboolean search_tiles(OzSegmentation *self, OzFrameJob job, OzFieldOfView *field,
                             GError **error) {
  g_autoptr(GArray) tiles = oz_field_of_view_tiles(job.grid, job.model);
  self->job_work = SEARCH_WORK / tiles->len;
  double best = 0;
  for (guint i = 0; i < tiles->len; i++) {
    self->work_done = i * self->job_work;
    job.field = g_array_index(tiles, OzFieldOfView, i);
    g_autofree guint16 *labels = oz_segmentation_label(self, &job, error);
    if (labels == NULL)
      return FALSE;
    const OzBox box =
        oz_postprocess_remove_strays(labels, job.grid, NULL, job.model->clean_up, NULL);
    double found = rate_view(labels, &job);
    if (found > best) {
      best = found;
      *field = job.field;
      oz_field_of_view_adjust(field, &box, job.grid, job.model);
    }
  }
  return TRUE;
}

/* Looks in the middle planes first, and then in all. */
static gboolean search(OzSegmentation *self, GError **error) {
  OzFrameJob *job = &self->job, in_middle = *job;
  g_autoptr(OzImage) middle =
      oz_field_of_view_middle_planes(job->grid, job->channels.voxels[0], job->model, error);
  if (middle == NULL)
    return FALSE;
  in_middle.grid = &middle->grid;
  in_middle.channels.voxels[0] = middle->voxels;
  OzFieldOfView found = {.zoom = 0};
  if (!search_tiles(self, in_middle, &found, error) ||
      (found.zoom == 0 && !search_tiles(self, *job, &found, error)))
    return FALSE;
  job->field = found.zoom > 0
                   ? found
                   : oz_preprocess_body_field(job->grid, job->channels.voxels[0], job->model);
  return TRUE;
}

static guint16 *label_in_passes(OzSegmentation *self, const OzGaps *gaps, GError **error) {
  OzFrameJob *job = &self->job;
  const guint n_dropped = self->dropped->len;
  for (int pass = 1;; pass++) {
    g_autofree guint16 *labels = oz_segmentation_label(self, job, error);
    if (labels == NULL)
      return NULL;
    g_array_set_size(self->dropped, n_dropped);
    const OzBox box =
        oz_postprocess_remove_strays(labels, job->grid, gaps, job->model->clean_up, self->dropped);
    if (pass == MAX_PASSES)
      oz_field_of_view_narrow(&job->field, &box, job->grid, job->model, &self->seen);
    if (pass == MAX_PASSES || !oz_field_of_view_adjust(&job->field, &box, job->grid, job->model))
      return g_steal_pointer(&labels);
  }
}

/* The network would take a gap for air and end each organ there, so it sees the gap filled. What it
 * finds in there keeps both sides one component for the clean-up, and is then cleared. */
static guint16 *label_frame(OzSegmentation *self, OzVoxels voxels, GError **error) {
  OzFrameJob *job = &self->job;
  g_autofree OzGaps *gaps = oz_gaps_find(job->grid, &voxels);
  g_autofree void *filled = gaps != NULL ? oz_gaps_fill(gaps, job->grid, &voxels, error) : NULL;
  if (gaps != NULL && filled == NULL)
    return NULL;
  if (filled != NULL)
    voxels.data = filled;
  job->channels.voxels[0] = voxels;
  g_autofree guint16 *labels = label_in_passes(self, gaps, error);
  if (labels == NULL)
    return NULL;
  const OzAxes axes = oz_preprocess_axes(job->grid, job->model);
  oz_stack_ends_clear(labels, &axes, job->model->clean_up);
  if (gaps != NULL)
    oz_gaps_clear_labels(gaps, job->grid, labels);
  if (!oz_specks_remove(labels, job->grid, gaps, job->model->clean_up, error))
    return NULL;
  return g_steal_pointer(&labels);
}

static gboolean label_frames(OzSegmentation *self, OzMask *mask, GError **error) {
  OzFrameJob *job = &self->job;
  const OzImage *image = self->channels[0], *whole = self->request->channels[0];
  /* The copy of a leaning scan holds all of it, in other rows and columns. */
  if (oz_upright_is_needed(&whole->grid, job->model))
    whole = image;
  const gboolean searches = job->model->preprocessing.search;
  self->total_work = searches * SEARCH_WORK + image->n_frames;
  job->channels = oz_channels_of_frame(self->channels, 0);
  if (searches && !search(self, error))
    return FALSE;
  self->job_work = 1;
  for (int frame = 0; frame < image->n_frames; frame++) {
    self->work_done = searches * SEARCH_WORK + frame;
    /* After a search, each frame starts from the field of the one before. */
    if (!searches)
      job->field = oz_preprocess_body_field(&whole->grid, oz_image_frame(whole, frame), job->model);
    if ((mask->labels[frame] = label_frame(self, oz_image_frame(image, frame), error)) == NULL)
      return FALSE;
  }
  return TRUE;
}

/* The runner */

static gboolean open_runner(OzModelRunner *runner, const OzModel *model, GError **error) {
  if ((runner->slices = runner->backend->open(model->graph, error)) == NULL)
    return FALSE;
  g_strlcpy(runner->device.name, runner->backend->get_device_name(runner->slices),
            sizeof runner->device.name);
  return TRUE;
}

static void close_runner(OzModelRunner *runner) {
  runner->backend->close(runner->slices);
}

static void trim_runner(OzModelRunner *runner) {
  if (runner->backend->trim != NULL)
    runner->backend->trim(runner->slices);
}

static gboolean run_job(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  return oz_slice_inference_frame(runner->backend, runner->slices, job, error);
}

const OzPipeline oz_slice_pipeline = {
    .rate_fit = rate_fit,
    .find_context = find_context,
    .label_frames = label_frames,
    .open = open_runner,
    .close = close_runner,
    .trim = trim_runner,
    .run_job = run_job,
    .self_check = oz_slice_self_check,
};
