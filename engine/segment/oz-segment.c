#include "segment/oz-segment.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "models/oz-model-private.h"
#include "segment/oz-gpu.h"
#include "segment/oz-pieces.h"
#include "segment/oz-prepare.h"

typedef struct {
  const OzSegmentOptions *options;
  OzMask *mask;
  int frame;
  double progress;
  gboolean on_gpu;
  OzDeviceInfo device;
  const OzBackend *cpu;
  OzRunner *cpu_runner; /* opened when first needed */
} Run;

static void run_clear(Run *run) {
  g_clear_pointer(&run->mask, oz_mask_unref);
  if (run->cpu_runner != NULL)
    run->cpu->close(run->cpu_runner);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* A frame that starts again on the CPU does not take the progress back. */
static void frame_progress_cb(double fraction, gpointer data) {
  Run *run = data;
  double overall = (run->frame + fraction) / run->mask->n_frames;
  if (run->options->progress != NULL && overall > run->progress)
    run->options->progress(run->progress = overall, run->options->progress_data);
}

static gboolean label_on_cpu(Run *run, const OzFrameJob *job, GError **error) {
  if (run->cpu_runner == NULL) {
    if ((run->cpu = oz_backend_load("cpu", error)) == NULL ||
        (run->cpu_runner = run->cpu->open(job->model->graph, error)) == NULL)
      return FALSE;
    g_strlcpy(run->device.name, run->cpu->get_device_name(run->cpu_runner),
              sizeof run->device.name);
  }
  return oz_stream_frame(run->cpu, run->cpu_runner, job, error);
}

static gboolean label_frame(Run *run, OzFrameJob *job, GError **error) {
  if ((job->labels = oz_mask_ensure_frame(run->mask, run->frame, error)) == NULL)
    return FALSE;
  if (!run->on_gpu)
    return label_on_cpu(run, job, error);

  g_autoptr(GError) failure = NULL;
  if (oz_gpu_label_frame(job, &run->device, &failure))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled(job->cancellable, error))
    return FALSE;
  if (run->options->device == OZ_DEVICE_CUDA)
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU cannot be used: %s"), failure->message);
  if (!g_error_matches(failure, OZ_ERROR, OZ_ERROR_NO_GPU))
    g_ptr_array_add(
        run->mask->warnings,
        g_strdup_printf(_("The model ran on the CPU instead of the GPU: %s."), failure->message));
  run->on_gpu = FALSE;
  g_clear_pointer(&run->mask->labels[run->frame], g_free);
  return (job->labels = oz_mask_ensure_frame(run->mask, run->frame, error)) != NULL &&
         label_on_cpu(run, job, error);
}

static void clean_up(OzMask *mask, const OzModel *model) {
  g_autofree guint8 *one_piece = g_new0(guint8, G_MAXUINT16 + 1);
  for (guint i = 0; i < model->structures->len; i++)
    one_piece[((OzStructure *)model->structures->pdata[i])->number] = model->one_piece[i];
  for (int frame = 0; frame < mask->n_frames; frame++)
    oz_pieces_remove_strays(mask->labels[frame], &mask->grid, one_piece);
}

static gboolean is_empty(const OzMask *mask) {
  for (int frame = 0; frame < mask->n_frames; frame++)
    if (!oz_mask_frame_is_empty(mask, frame))
      return FALSE;
  return TRUE;
}

/* As MR, a CT with its offset left out, and a normalised CT are not. */
static gboolean could_be_hounsfield(const OzImage *image, const double window[2]) {
  return image->min < 0 && image->max - image->min > (window[1] - window[0]) / 10;
}

static void describe(OzMask *mask, const OzImage *image, const OzModel *model) {
  mask->origin = OZ_ORIGIN_MODEL;
  mask->model = g_strdup(model->card.id);
  for (guint i = 0; i < model->structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(model->structures->pdata[i]));
  if (model->preprocessing.window[0] < 0 &&
      !could_be_hounsfield(image, model->preprocessing.window))
    g_ptr_array_add(mask->warnings,
                    g_strdup(_("The model needs a CT in Hounsfield units, but this image’s values "
                               "cannot be such, so the result is unlikely to be right.")));
  if (is_empty(mask))
    g_ptr_array_add(mask->warnings, g_strdup(_("The model found none of its structures.")));
}

OzMask *oz_segment(const OzImage *image, const OzModel *model, const OzSegmentOptions *options,
                   OzSegmentReport *report, GCancellable *cancellable, GError **error) {
  if (!image->oriented && !options->assume_orientation) {
    oz_fail(error, OZ_ERROR_AMBIGUOUS,
            _("The image does not say where left and right are, and the model depends on that"));
    return NULL;
  }
  if (!oz_prepare_check(&image->grid, error))
    return NULL;
  gint64 start = g_get_monotonic_time();
  g_auto(Run) run = {.options = options,
                     .mask = oz_mask_new_for_image(image),
                     .on_gpu = options->device != OZ_DEVICE_CPU};
  OzFrameJob job = {.model = model,
                    .grid = &image->grid,
                    .progress = frame_progress_cb,
                    .progress_data = &run,
                    .cancellable = cancellable};
  for (; run.frame < image->n_frames; run.frame++) {
    job.voxels = oz_image_frame(image, run.frame);
    if (!label_frame(&run, &job, error))
      return NULL;
  }
  clean_up(run.mask, model);
  describe(run.mask, image, model);
  if (report != NULL) {
    g_strlcpy(report->device, run.device.name, sizeof report->device);
    report->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  }
  return g_steal_pointer(&run.mask);
}
