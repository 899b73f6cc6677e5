#include "engine/segment/oz-segmentation.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-postprocess.h"
#include "engine/segment/oz-segment-box.h"
#include "engine/segment/oz-structure-choice.h"
#include "engine/segment/slices/oz-upright.h"

/* Checks */

static gboolean check_channels(const OzSegmentRequest *request, GError **error) {
  const OzImage *const *channels = request->channels;
  const int given = oz_channels_count(channels), wanted = oz_model_count_channels(request->model);
  if (given != wanted)
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   g_dngettext(GETTEXT_PACKAGE,
                               "The model takes %d input channel, but was given %d",
                               "The model takes %d input channels, but was given %d", wanted),
                   wanted, given);
  for (int i = 1; i < given; i++)
    if (!oz_grid_equal(&channels[i]->grid, &channels[0]->grid) ||
        channels[i]->n_frames != channels[0]->n_frames)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("Input channel %d does not have the grid and the frames of the first"),
                     i + 1);
  return TRUE;
}

static gboolean check_orientation(const OzImage *image, GError **error) {
  return oz_io_check_forms(image, error) &&
         (image->oriented ||
          oz_fail(
              error, OZ_ERROR_AMBIGUOUS,
              _("The image does not say where left and right are, and the model depends on that")));
}

gboolean oz_segmentation_check(const OzSegmentRequest *request, GError **error) {
  const OzImage *first = request->channels[0];
  if (!check_channels(request, error) ||
      (request->box != NULL && !oz_segment_box_check(request->box, &first->grid, error)))
    return FALSE;
  for (int i = 0; i < oz_channels_count(request->channels); i++)
    if (!request->options.assume_orientation && !check_orientation(request->channels[i], error))
      return FALSE;
  return oz_preprocess_check(&first->grid, error) &&
         (request->options.force || oz_model_check_input(request->model, first, error));
}

/* What the mask says of itself */

static gboolean is_empty(const OzMask *mask) {
  for (int frame = 0; frame < mask->n_frames; frame++)
    if (!oz_mask_frame_is_empty(mask, frame))
      return FALSE;
  return TRUE;
}

static void warn_of_dropped_components(OzMask *mask, const GArray *dropped) {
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
  mask->caveats.kinds |= OZ_CAVEAT_DROPPED_COMPONENTS;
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

static void describe(OzMask *mask, const OzSegmentRequest *request) {
  const OzImage *image = request->channels[0];
  const OzModel *model = request->model;
  mask->origin = OZ_ORIGIN_MODEL;
  mask->model = g_strdup(model->card.id);
  for (guint i = 0; i < model->structures->len; i++)
    if (oz_structure_choice_has(request->labels, model->structures->pdata[i]))
      oz_mask_set_structure(mask, oz_structure_copy(model->structures->pdata[i]));
  const OzCaveat forced = oz_model_check_input(model, image, NULL) ? 0 : OZ_CAVEAT_FORCED;
  oz_mask_add_caveats(mask, &(OzCaveats){.kinds = forced | oz_caveats_of_image(image)});
  if (is_empty(mask))
    g_ptr_array_add(mask->warnings, g_strdup(_("The model found none of its structures.")));
}

/* Labelling */

/* A job that starts again does not take the progress back. */
static void job_progress_cb(double fraction, gpointer data) {
  OzSegmentation *self = data;
  const double overall = (self->work_done + fraction * self->job_work) / self->total_work;
  if (overall > self->progress)
    oz_progress_report(self->request->options.progress, self->progress = overall);
}

guint16 *oz_segmentation_label(OzSegmentation *self, const OzFrameJob *job, GError **error) {
  const double n_jobs = fmax((self->total_work - self->work_done) / self->job_work, 1);
  return oz_devices_label(self->devices, *job, n_jobs, &self->device, self->warnings, error);
}

/* The mask is on the grid of `channels`, which are the request's or a part of each. */
static OzMask *label_channels(const OzSegmentRequest *request, const OzImage *const *channels,
                              OzDevices *devices, GCancellable *cancellable, GError **error) {
  g_autoptr(OzMask) mask = oz_mask_new_for_image(channels[0]);
  g_autoptr(GArray) dropped = g_array_new(FALSE, FALSE, sizeof(OzDroppedComponent));
  OzSegmentation self = {.request = request,
                         .channels = channels,
                         .job = {.model = request->model,
                                 .grid = &channels[0]->grid,
                                 .progress = {job_progress_cb, &self},
                                 .cancellable = cancellable},
                         .dropped = dropped,
                         .seen = oz_box_of_grid(&channels[0]->grid),
                         .devices = devices,
                         .device = request->options.device,
                         .warnings = mask->warnings};
  if (!oz_pipeline_for_model(request->model)->label_frames(&self, mask, error))
    return NULL;
  oz_structure_choice_clear_others(request->labels, mask);
  /* The whole scan decides whether it fits the model, since a box may hold no fat or air. */
  describe(mask, request);
  limit_to_field(mask, &self.seen);
  warn_of_dropped_components(mask, dropped);
  return g_steal_pointer(&mask);
}

static OzMask *label_along_patient(const OzSegmentRequest *request, const OzImage *const *channels,
                                   OzDevices *devices, GCancellable *cancellable, GError **error) {
  if (!oz_upright_is_needed(&channels[0]->grid, request->model))
    return label_channels(request, channels, devices, cancellable, error);
  g_autoptr(OzImage) upright = oz_upright_resample(channels[0], request->model, error);
  if (upright == NULL)
    return NULL;
  const OzImage *const copies[OZ_MAX_CHANNELS] = {upright};
  g_autoptr(OzMask) found = label_channels(request, copies, devices, cancellable, error);
  return found != NULL ? oz_upright_return_mask(found, channels[0], error) : NULL;
}

static OzMask *label_box(const OzSegmentRequest *request, OzDevices *devices,
                         GCancellable *cancellable, GError **error) {
  const OzImage *first = request->channels[0];
  g_assert(first != NULL);
  const OzBox context = oz_pipeline_for_model(request->model)
                            ->find_context(&first->grid, request->model, *request->box);
  g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func((GDestroyNotify)oz_image_unref);
  const OzImage *cropped[OZ_MAX_CHANNELS] = {NULL};
  for (int i = 0; i < OZ_MAX_CHANNELS && request->channels[i] != NULL; i++) {
    OzImage *image = oz_segment_box_crop(request->channels[i], &context, error);
    if ((cropped[i] = image) == NULL)
      return NULL;
    g_ptr_array_add(owner, image);
  }
  g_autoptr(OzMask) found = label_along_patient(request, cropped, devices, cancellable, error);
  return found != NULL ? oz_segment_box_paste(found, &context, request->box, first, error) : NULL;
}

OzMask *oz_segmentation_run(const OzSegmentRequest *request, OzDevices *devices,
                            GCancellable *cancellable, GError **error) {
  /* The model's file may have been replaced since it was described. */
  if (!check_channels(request, error))
    return NULL;
  if (request->box != NULL)
    return label_box(request, devices, cancellable, error);
  return label_along_patient(request, request->channels, devices, cancellable, error);
}
