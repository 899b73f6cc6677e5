#include "engine/segment/slices/oz-slice-inference.h"

static int batch_at(const OzSliceInference *stream, int first_plane) {
  int batch = stream->backend->get_batch_size(stream->runner);
  return MIN(batch, stream->sampling->n_planes - first_plane);
}

/* The slices that the batch starting at this plane reads, from `*first` to before the result. */
static int slices_needed(const OzSliceInference *stream, int first_plane, int *first) {
  const OzFilter *filter = &stream->sampling->neighbours;
  size_t channels = filter->count / stream->sampling->n_planes;
  *first = filter->first[first_plane * channels];
  return filter->first[(first_plane + batch_at(stream, first_plane)) * channels - 1] + filter->taps;
}

gboolean oz_slice_inference_start(OzSliceInference *stream, guint16 *labels, GError **error) {
  int most = 0;
  for (int plane = 0; plane < stream->sampling->n_planes; plane += batch_at(stream, plane)) {
    int first, end = slices_needed(stream, plane, &first);
    most = MAX(most, end - first);
  }
  return stream->backend->start(stream->runner, stream->sampling, most, labels, error);
}

gboolean oz_slice_inference_step(OzSliceInference *stream, GError **error) {
  const OzBackend *backend = stream->backend;
  const OzSampling *sampling = stream->sampling;
  int plane = stream->planes_done, count = batch_at(stream, plane);
  int first_slice, end_slice = slices_needed(stream, plane, &first_slice);
  first_slice = MAX(first_slice, stream->slices_resampled);
  /* Slices beyond the batch's last plane wait for the next batch's first. */
  int end_labelled = MIN((plane + count - 1) * sampling->plane_step + 1, sampling->axes.size[2]);

  if (!backend->resample(stream->runner, first_slice, end_slice - first_slice, error) ||
      !backend->gather(stream->runner, plane, count, error) ||
      !backend->run(stream->runner, plane, count, error) ||
      !backend->label(stream->runner, stream->slices_labelled,
                      end_labelled - stream->slices_labelled, error))
    return FALSE;
  stream->planes_done += count;
  stream->slices_resampled = end_slice;
  stream->slices_labelled = end_labelled;
  return TRUE;
}

gboolean oz_slice_inference_frame(const OzBackend *backend, OzRunner *runner, const OzFrameJob *job,
                                  GError **error) {
  g_autoptr(OzSampling) sampling = oz_preprocess(job->grid, job->voxels, job->model, job->field);
  OzSliceInference stream = {.backend = backend, .runner = runner, .sampling = sampling};
  if (!oz_slice_inference_start(&stream, job->labels, error))
    return FALSE;
  while (stream.planes_done < sampling->n_planes) {
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
        !oz_slice_inference_step(&stream, error))
      return FALSE;
    oz_progress_report(job->progress, (double)stream.planes_done / sampling->n_planes);
  }
  return TRUE;
}
