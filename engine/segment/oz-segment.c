#include "engine/segment/oz-segment.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-device.h"
#include "engine/segment/oz-specks.h"
#include "engine/segment/slices/oz-field-of-view.h"

/* Over one frame. The field moves after each but the last. */
#define MAX_PASSES 3
/* What a search costs, in frames. */
#define SEARCH_WORK 3.0

typedef struct {
  const OzSegmentOptions *options;
  const OzImage *whole;
  OzDevice *device;
  OzFrameJob job;
  GArray *dropped; /* OzDroppedComponent, of every frame */
  OzBox seen;      /* narrower than the grid where the field of view cuts a frame's labels */
  double total_work, work_done, pass_work, progress;
} Run;

/* A pass that starts again does not take the progress back. */
static void pass_progress_cb(double fraction, gpointer data) {
  Run *run = data;
  double overall = (run->work_done + fraction * run->pass_work) / run->total_work;
  if (overall > run->progress)
    oz_progress_report(run->options->progress, run->progress = overall);
}

/* Favours a view of every structure over a lot of one, which is what a look-alike gives. */
static double promise(const guint16 *labels, const OzFrameJob *job) {
  g_autofree guint *counts = g_new0(guint, G_MAXUINT16 + 1);
  for (size_t i = 0, count = oz_grid_count(job->grid); i < count; i++)
    counts[labels[i]]++;
  double sum = 0;
  for (guint i = 0; i < job->model->structures->len; i++)
    sum += sqrt(counts[((OzStructure *)job->model->structures->pdata[i])->number]);
  return sum;
}

/* Sets `*field` around what the most promising tile shows, if any shows something. */
static gboolean search_tiles(Run *run, OzFrameJob job, OzFieldOfView *field, GError **error) {
  g_autoptr(GArray) tiles = oz_field_of_view_tiles(job.grid, job.model);
  run->pass_work = SEARCH_WORK / tiles->len;
  double best = 0;
  for (guint i = 0; i < tiles->len; i++) {
    run->work_done = i * run->pass_work;
    job.field = g_array_index(tiles, OzFieldOfView, i);
    g_autofree guint16 *labels = oz_device_label(run->device, job, error);
    if (labels == NULL)
      return FALSE;
    const OzBox box =
        oz_postprocess_remove_strays(labels, job.grid, NULL, job.model->clean_up, NULL);
    double found = promise(labels, &job);
    if (found > best) {
      best = found;
      *field = job.field;
      oz_field_of_view_adjust(field, &box, job.grid, job.model);
    }
  }
  return TRUE;
}

/* Looks in the middle planes first, and then in all. */
static gboolean search(Run *run, GError **error) {
  OzFrameJob *job = &run->job, in_middle = *job;
  g_autoptr(OzImage) middle =
      oz_field_of_view_middle_planes(job->grid, job->voxels, job->model, error);
  if (middle == NULL)
    return FALSE;
  in_middle.grid = &middle->grid;
  in_middle.voxels = middle->voxels;
  OzFieldOfView found = {.zoom = 0};
  if (!search_tiles(run, in_middle, &found, error) ||
      (found.zoom == 0 && !search_tiles(run, *job, &found, error)))
    return FALSE;
  job->field =
      found.zoom > 0 ? found : oz_preprocess_body_field(job->grid, job->voxels, job->model);
  return TRUE;
}

static guint16 *label_by_slices(Run *run, const OzGaps *gaps, GError **error) {
  OzFrameJob *job = &run->job;
  const guint n_dropped = run->dropped->len;
  for (int pass = 1;; pass++) {
    g_autofree guint16 *labels = oz_device_label(run->device, *job, error);
    if (labels == NULL)
      return NULL;
    g_array_set_size(run->dropped, n_dropped);
    const OzBox box =
        oz_postprocess_remove_strays(labels, job->grid, gaps, job->model->clean_up, run->dropped);
    if (pass == MAX_PASSES)
      oz_field_of_view_narrow(&job->field, &box, job->grid, job->model, &run->seen);
    if (pass == MAX_PASSES || !oz_field_of_view_adjust(&job->field, &box, job->grid, job->model))
      return g_steal_pointer(&labels);
  }
}

/* The network would take a gap for air and end each organ there, so it sees the gap filled. What it
 * finds in there keeps both sides one piece for the clean-up, and is then cleared. */
static guint16 *label_frame(Run *run, OzVoxels voxels, GError **error) {
  OzFrameJob *job = &run->job;
  g_autofree OzGaps *gaps = oz_gaps_find(job->grid, &voxels);
  g_autofree void *filled = NULL;
  if (gaps != NULL &&
      (voxels.data = filled = oz_gaps_fill(gaps, job->grid, &voxels, error)) == NULL)
    return NULL;
  job->voxels = voxels;
  g_autofree guint16 *labels = label_by_slices(run, gaps, error);
  if (labels == NULL)
    return NULL;
  if (gaps != NULL)
    oz_gaps_clear_labels(gaps, job->grid, labels);
  if (!oz_specks_remove(labels, job->grid, gaps, job->model->clean_up, error))
    return NULL;
  return g_steal_pointer(&labels);
}

static gboolean label_frames(Run *run, const OzImage *image, OzMask *mask, GError **error) {
  OzFrameJob *job = &run->job;
  const OzImage *whole = run->whole;
  const gboolean searches = job->model->preprocessing.search;
  run->total_work = searches * SEARCH_WORK + image->n_frames;
  job->voxels = oz_image_frame(image, 0);
  if (searches && !search(run, error))
    return FALSE;
  run->pass_work = 1;
  for (int frame = 0; frame < image->n_frames; frame++) {
    run->work_done = searches * SEARCH_WORK + frame;
    /* After a search, each frame starts from the field of the one before. */
    if (!searches)
      job->field = oz_preprocess_body_field(&whole->grid, oz_image_frame(whole, frame), job->model);
    if ((mask->labels[frame] = label_frame(run, oz_image_frame(image, frame), error)) == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean label_frames_by_patches(Run *run, const OzImage *image, OzMask *mask,
                                        GError **error) {
  const OzSegmentOptions *options = run->options;
  const OzImage *whole = run->whole;
  OzFrameJob *job = &run->job;
  const OzPlans *plans = job->model->plans;
  const int n_folds = job->model->ensemble->n_folds;
  job->patches.n_folds = options->folds > 0 ? MIN(options->folds, n_folds) : n_folds;
  job->patches.mirror_axes = options->no_mirroring ? 0 : plans->mirror_axes;
  run->total_work = image->n_frames;
  run->pass_work = 1;
  for (int frame = 0; frame < image->n_frames; frame++) {
    run->work_done = frame;
    job->voxels = oz_image_frame(image, frame);
    if (!oz_intensity_measure(&whole->grid, oz_image_frame(whole, frame), plans,
                              &job->patches.intensity, error) ||
        (mask->labels[frame] = oz_device_label(run->device, *job, error)) == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean is_empty(const OzMask *mask) {
  for (int frame = 0; frame < mask->n_frames; frame++)
    if (!oz_mask_frame_is_empty(mask, frame))
      return FALSE;
  return TRUE;
}

static void warn_of_dropped_pieces(OzMask *mask, const GArray *dropped) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    double most_ml = 0;
    for (guint k = 0; k < dropped->len; k++)
      if (g_array_index(dropped, OzDroppedComponent, k).label == structure->number)
        most_ml = fmax(most_ml, g_array_index(dropped, OzDroppedComponent, k).ml);
    if (most_ml == 0)
      continue;
    g_autofree char *name = oz_structure_display_name(structure);
    g_string_append(list, list->len > 0 ? ", " : "");
    /* Translators: a structure and a volume, such as "Liver (120 ml)". */
    g_string_append_printf(list, _("%s (%.0f ml)"), name, most_ml);
  }
  if (list->len == 0)
    return;
  /* This run can say more than the caveat's own warning. */
  mask->caveats.kinds |= OZ_CAVEAT_DROPPED_PIECES;
  g_ptr_array_add(mask->warnings,
                  /* Translators: %s is a list of structures with volumes. */
                  g_strdup_printf(_("Large pieces were left out, because they lie apart from "
                                    "their organ or are too small to be all of it: %s"),
                                  list->str));
}

static void limit_to_field(OzMask *mask, const OzBox *seen) {
  const OzGrid field = oz_box_to_grid(seen, &mask->grid);
  if (oz_grid_equal(&field, &mask->grid))
    return;
  oz_mask_add_caveats(mask, &(OzCaveats){.kinds = OZ_CAVEAT_FIELD_OF_VIEW});
  oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_BOX, &field);
}

static void describe(OzMask *mask, const OzImage *image, const OzModel *model) {
  mask->origin = OZ_ORIGIN_MODEL;
  mask->model = g_strdup(model->card.id);
  for (guint i = 0; i < model->structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(model->structures->pdata[i]));
  const OzCaveat forced = oz_model_check_input(model, image, NULL) ? 0 : OZ_CAVEAT_FORCED;
  oz_mask_add_caveats(mask, &(OzCaveats){.kinds = forced | oz_caveats_of_image(image)});
  if (is_empty(mask))
    g_ptr_array_add(mask->warnings, g_strdup(_("The model found none of its structures.")));
}

static gboolean may_run(const OzImage *image, const OzModel *model, const OzSegmentOptions *options,
                        GError **error) {
  if (!options->assume_orientation &&
      !oz_io_check_forms(options->whole != NULL ? options->whole : image, error))
    return FALSE;
  if (!image->oriented && !options->assume_orientation)
    return oz_fail(
        error, OZ_ERROR_AMBIGUOUS,
        _("The image does not say where left and right are, and the model depends on that"));
  return oz_preprocess_check(&image->grid, error) &&
         (options->force || oz_model_check_input(model, image, error));
}

OzMask *oz_segment(const OzImage *image, const OzModel *model, const OzSegmentOptions *options,
                   OzSegmentReport *report, GCancellable *cancellable, GError **error) {
  if (!may_run(image, model, options, error))
    return NULL;
  gint64 start = g_get_monotonic_time();
  g_autoptr(OzModel) loaded = oz_model_with_weights(model, error);
  if ((model = loaded) == NULL)
    return NULL;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  g_auto(OzDevice) device = {.choice = options->device, .warnings = mask->warnings};
  g_autoptr(GArray) dropped = g_array_new(FALSE, FALSE, sizeof(OzDroppedComponent));
  Run run = {.options = options,
             .whole = options->whole != NULL ? options->whole : image,
             .device = &device,
             .dropped = dropped,
             .seen = oz_box_of_grid(&image->grid),
             .job = {.model = model,
                     .grid = &image->grid,
                     .progress = {pass_progress_cb, &run},
                     .cancellable = cancellable}};
  if (!(model->plans != NULL ? label_frames_by_patches : label_frames)(&run, image, mask, error))
    return NULL;
  /* Whether a scan suits a model cannot be told from a part of it, as one without fat or air. */
  describe(mask, run.whole, model);
  limit_to_field(mask, &run.seen);
  warn_of_dropped_pieces(mask, dropped);
  if (report != NULL) {
    g_strlcpy(report->device, device.info.name, sizeof report->device);
    report->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  }
  return g_steal_pointer(&mask);
}
