#include "engine/segment/slices/oz-slice-inference.h"

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/nn/oz-exact.h"
#include "engine/segment/slices/oz-coarse-pass.h"

/* At a time. The slices between them take memory, and those past the first sign are run twice. */
#define MAX_PROBES 8

static int batch_at(const OzSliceInference *inference, int first_plane) {
  int batch = inference->backend->get_batch_size(inference->runner);
  return MIN(batch, inference->sampling->n_planes - first_plane);
}

/* The slices that so many planes read, from `*first` to before the result. */
static int slices_needed(const OzSampling *sampling, int first_plane, int count, int *first) {
  const OzFilter *filter = &sampling->neighbours;
  size_t channels = filter->count / sampling->n_planes;
  *first = filter->first[first_plane * channels];
  return filter->first[(first_plane + count) * channels - 1] + filter->taps;
}

/* With room for the slices of any `span` planes in a row. */
static gboolean start(OzSliceInference *inference, int span, guint16 *labels, GError **error) {
  const OzSampling *sampling = inference->sampling;
  int most = 0;
  for (int plane = 0; plane < sampling->n_planes; plane++) {
    int first, end = slices_needed(sampling, plane, MIN(span, sampling->n_planes - plane), &first);
    most = MAX(most, end - first);
  }
  return inference->backend->start(inference->runner, sampling, most, labels, error);
}

gboolean oz_slice_inference_start(OzSliceInference *inference, guint16 *labels, GError **error) {
  return start(inference, batch_at(inference, 0), labels, error);
}

static gboolean resample(OzSliceInference *inference, int plane, int count, GError **error) {
  int first, end = slices_needed(inference->sampling, plane, count, &first);
  first = CLAMP(inference->slices_resampled, first, end);
  inference->slices_resampled = MAX(inference->slices_resampled, end);
  return inference->backend->resample(inference->runner, first, end - first, error);
}

static gboolean run_planes(OzSliceInference *inference, int count, GError **error) {
  const int plane = inference->planes_done;
  inference->planes_done += count;
  return resample(inference, plane, count, error) &&
         inference->backend->gather(inference->runner, plane, count, error) &&
         inference->backend->run(inference->runner, plane, count, error);
}

/* The slices after the plane before `first`, up to that of the plane before `end`. */
static gboolean label_planes(const OzSliceInference *inference, int first, int end,
                             GError **error) {
  const int step = inference->sampling->plane_step;
  const int first_slice = MAX((first - 1) * step + 1, 0);
  const int end_slice = MIN((end - 1) * step + 1, inference->sampling->axes.size[2]);
  return inference->backend->label(inference->runner, first_slice, end_slice - first_slice, error);
}

gboolean oz_slice_inference_step(OzSliceInference *inference, GError **error) {
  const int plane = inference->planes_done, count = batch_at(inference, plane);
  return run_planes(inference, count, error) &&
         label_planes(inference, plane, plane + count, error);
}

static gboolean run_all(OzSliceInference *inference, const OzFrameJob *job, GError **error) {
  const int n_planes = inference->sampling->n_planes;
  if (!oz_slice_inference_start(inference, job->labels, error))
    return FALSE;
  while (inference->planes_done < n_planes) {
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
        !oz_slice_inference_step(inference, error))
      return FALSE;
    oz_progress_report(job->progress, (double)inference->planes_done / n_planes);
  }
  return TRUE;
}

/* With a coarse pass */

typedef struct {
  OzSliceInference *inference;
  OzCoarsePass *pass;
  float *scores;  /* of one plane */
  int last_first; /* the first plane of the last batch, of either kind */
  int max_probes;
} Sweep;

/* The ring of slices is of no use for planes before those of the last batch. */
static void move_to(Sweep *sweep, int plane) {
  if (plane < sweep->last_first)
    sweep->inference->slices_resampled = 0;
  sweep->last_first = plane;
}

/* `place` is where the back end was told that the plane lies. */
static gboolean read_probe(const Sweep *sweep, int plane, int place, GError **error) {
  const OzSliceInference *inference = sweep->inference;
  if (!inference->backend->read_scores(inference->runner, place, 1, sweep->scores, error))
    return FALSE;
  oz_coarse_pass_add_probe(sweep->pass, plane, sweep->scores);
  return TRUE;
}

static gboolean run_probes(Sweep *sweep, int first, GError **error) {
  OzSliceInference *inference = sweep->inference;
  const int step = oz_coarse_pass_get_step(sweep->pass);
  int count = 1;
  while (count < sweep->max_probes && oz_coarse_pass_awaits(sweep->pass, first + count * step))
    count++;
  move_to(sweep, first);
  /* The scores of the planes before are lost. */
  inference->planes_done = 0;
  if (!resample(inference, first, (count - 1) * step + 1, error) ||
      !inference->backend->gather_apart(inference->runner, first, step, count, error) ||
      !inference->backend->run(inference->runner, 0, count, error))
    return FALSE;
  for (int i = 0; i < count; i++)
    if (!read_probe(sweep, first + i * step, i, error))
      return FALSE;
  return TRUE;
}

/* A batch from `first` on, of which it labels the planes that are wanted. */
static gboolean run_wanted(Sweep *sweep, int first, GError **error) {
  OzSliceInference *inference = sweep->inference;
  /* Slices between planes take the scores of the plane before too. */
  if (inference->planes_done != first)
    inference->planes_done = MAX(first - (inference->sampling->plane_step > 1), 0);
  const int start = inference->planes_done, end = start + batch_at(inference, start);
  move_to(sweep, start);
  if (!run_planes(inference, end - start, error))
    return FALSE;
  for (int plane = start; plane < end; plane++)
    if (oz_coarse_pass_awaits(sweep->pass, plane) && !read_probe(sweep, plane, plane, error))
      return FALSE;
  for (int plane = first; plane < end; plane++) {
    const int from = plane;
    for (; plane < end && oz_coarse_pass_wants(sweep->pass, plane); plane++)
      oz_coarse_pass_set_done(sweep->pass, plane);
    if (plane > from && !label_planes(inference, from, plane, error))
      return FALSE;
  }
  return TRUE;
}

static int find_first(const Sweep *sweep, gboolean (*holds)(const OzCoarsePass *, int)) {
  for (int plane = 0; plane < sweep->inference->sampling->n_planes; plane++)
    if (holds(sweep->pass, plane))
      return plane;
  return -1;
}

/* Wanted planes go first, since the probes among them then cost nothing. */
static gboolean run_some(OzSliceInference *inference, OzCoarsePass *pass, const OzFrameJob *job,
                         GError **error) {
  const int batch = inference->backend->get_batch_size(inference->runner);
  g_autofree float *scores =
      oz_try_alloc(oz_shape_count(oz_graph_output_shape(job->model->graph)), sizeof *scores, error);
  Sweep sweep = {inference, pass, scores, .max_probes = CLAMP(batch / 2, 1, MAX_PROBES)};
  const int span = MAX(batch, (sweep.max_probes - 1) * oz_coarse_pass_get_step(pass) + 1);
  if (scores == NULL || !start(inference, span, job->labels, error))
    return FALSE;
  for (int furthest = 0;;) {
    const int wanted = find_first(&sweep, oz_coarse_pass_wants);
    const int next = wanted >= 0 ? wanted : find_first(&sweep, oz_coarse_pass_awaits);
    if (next < 0)
      break;
    if (next > furthest) {
      furthest = next;
      oz_progress_report(job->progress, (double)next / inference->sampling->n_planes);
    }
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
        !(wanted >= 0 ? run_wanted(&sweep, next, error) : run_probes(&sweep, next, error)))
      return FALSE;
  }
  oz_progress_report(job->progress, 1);
  return TRUE;
}

gboolean oz_slice_inference_frame(const OzBackend *backend, OzRunner *runner, const OzFrameJob *job,
                                  GError **error) {
  g_autoptr(OzSampling) sampling =
      oz_preprocess(job->grid, job->channels.voxels[0], job->model, job->field);
  OzSliceInference inference = {.backend = backend, .runner = runner, .sampling = sampling};
  g_autoptr(OzCoarsePass) pass = backend->gather_apart != NULL && !oz_exact_is_requested()
                                     ? oz_coarse_pass_new(job->model, sampling)
                                     : NULL;
  return pass != NULL ? run_some(&inference, pass, job, error) : run_all(&inference, job, error);
}
