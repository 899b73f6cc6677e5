#include "segment/oz-segment.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "models/oz-model-private.h"
#include "segment/oz-pieces.h"
#include "segment/oz-prepare.h"
#include "segment/oz-stream.h"

typedef struct {
  const OzImage *image;
  const OzModel *model;
  const OzSegmentOptions *options;
  GCancellable *cancellable;
  const OzBackend *backend;
  OzRunner *runner;
} Job;

static gboolean label_frame(const Job *job, int frame, guint16 *labels, GError **error) {
  g_autoptr(OzSampling) sampling = oz_prepare(job->image, frame, job->model, error);
  OzStream stream = {.backend = job->backend, .runner = job->runner, .sampling = sampling};
  if (sampling == NULL || !oz_stream_start(&stream, labels, error))
    return FALSE;
  while (stream.planes_done < sampling->n_planes) {
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
        !oz_stream_step(&stream, error))
      return FALSE;
    double frames_done = frame + (double)stream.planes_done / sampling->n_planes;
    if (job->options->progress != NULL)
      job->options->progress(frames_done / job->image->n_frames, job->options->progress_data);
  }
  return TRUE;
}

static void clean_up(OzMask *mask, const OzModel *model) {
  g_autofree guint8 *one_piece = g_new0(guint8, G_MAXUINT16 + 1);
  for (guint i = 0; i < model->structures->len; i++)
    one_piece[((OzStructure *)model->structures->pdata[i])->number] = model->one_piece[i];
  for (int frame = 0; frame < mask->n_frames; frame++)
    oz_pieces_remove_strays(mask->labels[frame], &mask->grid, one_piece);
}

static gboolean is_empty(const OzMask *mask) {
  size_t count = oz_grid_count(&mask->grid);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    const guint16 *labels = mask->labels[frame];
    if (labels[0] != 0 || memcmp(labels, labels + 1, (count - 1) * sizeof *labels) != 0)
      return FALSE;
  }
  return TRUE;
}

static void describe(OzMask *mask, const OzImage *image, const OzModel *model) {
  mask->origin = OZ_ORIGIN_MODEL;
  mask->model = g_strdup(model->card.id);
  for (guint i = 0; i < model->structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(model->structures->pdata[i]));
  if (image->min >= 0 && model->preprocessing.window[0] < 0)
    g_ptr_array_add(mask->warnings,
                    g_strdup(_("The model needs a CT in Hounsfield units, but this image has no "
                               "negative values, so the result is unlikely to be right.")));
  if (is_empty(mask))
    g_ptr_array_add(mask->warnings, g_strdup(_("The model found none of its structures.")));
}

static OzMask *label_image(const Job *job, GError **error) {
  g_autoptr(OzMask) mask = oz_mask_new_for_image(job->image);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL || !label_frame(job, frame, labels, error))
      return NULL;
  }
  clean_up(mask, job->model);
  describe(mask, job->image, job->model);
  return g_steal_pointer(&mask);
}

OzMask *oz_segment(const OzImage *image, const OzModel *model, const OzSegmentOptions *options,
                   OzSegmentReport *report, GCancellable *cancellable, GError **error) {
  if (!image->oriented && !options->assume_orientation) {
    oz_fail(error, OZ_ERROR_AMBIGUOUS,
            _("The image does not say where left and right are, and the model depends on that"));
    return NULL;
  }
  gint64 start = g_get_monotonic_time();
  Job job = {.image = image, .model = model, .options = options, .cancellable = cancellable};
  job.backend = oz_backend_load(options->device == OZ_DEVICE_CUDA ? "cuda" : "cpu", error);
  if (job.backend == NULL || (job.runner = job.backend->open(model->graph, error)) == NULL)
    return NULL;
  OzMask *mask = label_image(&job, error);
  if (report != NULL) {
    g_strlcpy(report->device, job.backend->get_device_name(job.runner), sizeof report->device);
    report->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  }
  job.backend->close(job.runner);
  return mask;
}
