#include "engine/segment/slices/oz-slice-inference.h"

static int batch_at(const OzSliceInference *inference, int first_plane) {
  int batch = inference->backend->get_batch_size(inference->runner);
  return MIN(batch, inference->sampling->n_planes - first_plane);
}

/* The slices that the batch starting at this plane reads, from `*first` to before the result. */
static int slices_needed(const OzSliceInference *inference, int first_plane, int *first) {
  const OzFilter *filter = &inference->sampling->neighbours;
  size_t channels = filter->count / inference->sampling->n_planes;
  *first = filter->first[first_plane * channels];
  return filter->first[(first_plane + batch_at(inference, first_plane)) * channels - 1] +
         filter->taps;
}

gboolean oz_slice_inference_start(OzSliceInference *inference, guint16 *labels, GError **error) {
  int most = 0;
  for (int plane = 0; plane < inference->sampling->n_planes; plane += batch_at(inference, plane)) {
    int first, end = slices_needed(inference, plane, &first);
    most = MAX(most, end - first);
  }
  return inference->backend->start(inference->runner, inference->sampling, most, labels, error);
}

gboolean oz_slice_inference_step(OzSliceInference *inference, GError **error) {
  const OzBackend *backend = inference->backend;
  const OzSampling *sampling = inference->sampling;
  int plane = inference->planes_done, count = batch_at(inference, plane);
  int first_slice, end_slice = slices_needed(inference, plane, &first_slice);
  first_slice = MAX(first_slice, inference->slices_resampled);
  /* Slices beyond the batch's last plane wait for the next batch's first. */
  int end_labelled = MIN((plane + count - 1) * sampling->plane_step + 1, sampling->axes.size[2]);

  if (!backend->resample(inference->runner, first_slice, end_slice - first_slice, error) ||
      !backend->gather(inference->runner, plane, count, error) ||
      !backend->run(inference->runner, plane, count, error) ||
      !backend->label(inference->runner, inference->slices_labelled,
                      end_labelled - inference->slices_labelled, error))
    return FALSE;
  inference->planes_done += count;
  inference->slices_resampled = end_slice;
  inference->slices_labelled = end_labelled;
  return TRUE;
}

gboolean oz_slice_inference_frame(const OzBackend *backend, OzRunner *runner, const OzFrameJob *job,
                                  GError **error) {
  g_autoptr(OzSampling) sampling =
      oz_preprocess(job->grid, job->channels.voxels[0], job->model, job->field);
  OzSliceInference inference = {.backend = backend, .runner = runner, .sampling = sampling};
  if (!oz_slice_inference_start(&inference, job->labels, error))
    return FALSE;
  while (inference.planes_done < sampling->n_planes) {
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
        !oz_slice_inference_step(&inference, error))
      return FALSE;
    oz_progress_report(job->progress, (double)inference.planes_done / sampling->n_planes);
  }
  return TRUE;
}
