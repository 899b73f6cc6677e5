/* The trial scan fills a whole batch of the GPU and starts the next. Its slices repeat, so the CPU
 * needs to run only the first, one period and the last to know the answer for every one. */
#include "engine/segment/slices/oz-slice-self-check.h"

#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-self-check.h"
#include "engine/segment/slices/oz-slice-inference.h"

#define SIDE 96
/* Odd, so that a slice cannot pass for the one that lies a power of two away. */
#define PERIOD 3
#define CPU_SLICES (PERIOD + 2)

/* A share of the largest value. */
#define INPUT_TOLERANCE 0.002

/* A trial scan on its way through a runner. */
typedef struct {
  float *voxels;
  OzSampling *sampling;
  guint16 *labels;
  OzSliceInference inference;
  float *inputs, *scores; /* room for the planes that are read back */
} Trial;

static void trial_clear(Trial *trial) {
  g_free(trial->voxels);
  g_clear_pointer(&trial->sampling, oz_sampling_free);
  g_free(trial->labels);
  g_free(trial->inputs);
  g_free(trial->scores);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* So thick that each slice is a plane, which reads no further than the slices next to it. */
static double choose_slice_mm(const OzModel *model, double pixel_mm) {
  const OzPreprocessing *settings = &model->preprocessing;
  double mm = MAX(1.5 * pixel_mm, settings->min_step_mm);
  for (int i = 0; i < model->graph->nodes[OZ_INPUT].shape.channels; i++)
    mm = MAX(mm, fabs(settings->neighbours_mm[i]));
  return ceil(mm);
}

static void trial_init(Trial *trial, const OzModelRunner *runner, const OzModel *model,
                       int n_slices) {
  const OzPreprocessing *settings = &model->preprocessing;
  const OzTensorShape input = model->graph->nodes[OZ_INPUT].shape;
  const double mm = CLAMP(settings->spacing_mm * input.size[2] / SIDE, 0.1, 40);
  const OzGrid grid = {{SIDE, SIDE, n_slices},
                       {{mm, 0, 0, 0}, {0, -mm, 0, 0}, {0, 0, choose_slice_mm(model, mm), 0}}};
  const size_t count = oz_grid_count(&grid), period = (size_t)PERIOD * SIDE * SIDE;
  trial->voxels = g_new0(float, count);
  oz_self_check_fill(trial->voxels, (int[]){PERIOD, SIDE, SIDE}, 2 * G_PI / PERIOD,
                     settings->window[0], settings->window[1]);
  for (size_t i = period; i < count; i++)
    trial->voxels[i] = trial->voxels[i - period];
  trial->sampling = oz_preprocess(&grid, (OzVoxels){trial->voxels, OZ_FLOAT32, 1, 0}, model,
                                  (OzFieldOfView){{SIDE / 2.0, SIDE / 2.0}, 1});
  trial->labels = g_new0(guint16, count);
  trial->inference = (OzSliceInference){
      .backend = runner->backend, .runner = runner->slices, .sampling = trial->sampling};
}

/* Keeps the input and the scores of every plane. */
static gboolean run_on_cpu(Trial *trial, size_t n_inputs, size_t n_scores, GError **error) {
  OzSliceInference *inference = &trial->inference;
  if ((trial->inputs = oz_try_alloc(CPU_SLICES * n_inputs, sizeof(float), error)) == NULL ||
      (trial->scores = oz_try_alloc(CPU_SLICES * n_scores, sizeof(float), error)) == NULL ||
      !oz_slice_inference_start(inference, trial->labels, error))
    return FALSE;
  for (int first = 0; first < CPU_SLICES; first = inference->planes_done)
    if (!oz_slice_inference_step(inference, error) ||
        !inference->backend->read_input(inference->runner, trial->inputs + first * n_inputs,
                                        inference->planes_done - first, error) ||
        !inference->backend->read_scores(inference->runner, first, inference->planes_done - first,
                                         trial->scores + first * n_scores, error))
      return FALSE;
  return TRUE;
}

/* The slice of the CPU's scan that is the same as this one, and has the same neighbours. */
static size_t find_twin(const Trial *trial, int slice) {
  if (slice == trial->sampling->n_planes - 1)
    return CPU_SLICES - 1;
  return slice == 0 ? 0 : 1 + (slice - 1) % PERIOD;
}

static gboolean check_next_batch(Trial *trial, const Trial *cpu, size_t n_inputs, size_t n_scores,
                                 GError **error) {
  OzSliceInference *inference = &trial->inference;
  const int first = inference->planes_done;
  if (!oz_slice_inference_step(inference, error) ||
      !inference->backend->read_input(inference->runner, trial->inputs,
                                      inference->planes_done - first, error))
    return FALSE;
  for (int plane = first; plane < inference->planes_done; plane++) {
    const size_t twin = find_twin(trial, plane);
    if (!inference->backend->read_scores(inference->runner, plane, 1, trial->scores, error))
      return FALSE;
    if (!oz_self_check_agree(trial->inputs + (plane - first) * n_inputs,
                             cpu->inputs + twin * n_inputs, n_inputs, INPUT_TOLERANCE) ||
        !oz_self_check_agree(trial->scores, cpu->scores + twin * n_scores, n_scores,
                             OZ_SCORE_TOLERANCE))
      return oz_self_check_fail(error);
  }
  return TRUE;
}

static gboolean check_labels(const Trial *trial, const Trial *cpu, GError **error) {
  const size_t area = (size_t)SIDE * SIDE;
  for (int slice = 0; slice < trial->sampling->n_planes; slice++) {
    const guint16 *actual = trial->labels + slice * area;
    const guint16 *expected = cpu->labels + find_twin(trial, slice) * area;
    int differing = 0;
    for (size_t i = 0; i < area; i++)
      differing += actual[i] != expected[i];
    if (differing > OZ_LABEL_TOLERANCE * SIDE * SIDE)
      return oz_self_check_fail(error);
  }
  return TRUE;
}

/* A GPU has other kernels for each size of batch, and replays all runs of a size but the first.
 * Each run gets other slices than the one before, so that none can pass with what that left behind.
 */
static gboolean check_batch_sizes(Trial *trial, const Trial *cpu, size_t n_inputs, size_t n_scores,
                                  GError **error) {
  const OzBackend *backend = trial->inference.backend;
  OzRunner *runner = trial->inference.runner;
  const int batch = backend->get_batch_size(runner), step = oz_batch_step(batch);
  for (int turn = 0; turn / 2 * step < batch; turn++) {
    const int count = MIN((turn / 2 + 1) * step, batch);
    for (int i = 0; i < count; i++)
      memcpy(trial->inputs + i * n_inputs, cpu->inputs + (i + turn) % PERIOD * n_inputs,
             n_inputs * sizeof(float));
    if (!backend->write_input(runner, trial->inputs, count, error) ||
        !backend->run(runner, 0, count, error))
      return FALSE;
    for (int i = 0; i < count; i++) {
      if (!backend->read_scores(runner, i, 1, trial->scores, error))
        return FALSE;
      if (!oz_self_check_agree(trial->scores, cpu->scores + (i + turn) % PERIOD * n_scores,
                               n_scores, OZ_SCORE_TOLERANCE))
        return oz_self_check_fail(error);
    }
  }
  return TRUE;
}

gboolean oz_slice_self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzModel *model, OzProgress progress, GError **error) {
  const size_t n_inputs = oz_shape_count(model->graph->nodes[OZ_INPUT].shape);
  const size_t n_scores = oz_shape_count(oz_graph_output_shape(model->graph));
  const int batch = runner->backend->get_batch_size(runner->slices);
  int n_slices = CPU_SLICES;
  while (n_slices <= batch)
    n_slices += PERIOD;
  g_auto(Trial) expected = {0};
  g_auto(Trial) actual = {0};
  trial_init(&expected, cpu, model, CPU_SLICES);
  trial_init(&actual, runner, model, n_slices);
  /* Percentiles depend a little on the number of slices. */
  memcpy(actual.sampling->window, expected.sampling->window, sizeof actual.sampling->window);
  if (!run_on_cpu(&expected, n_inputs, n_scores, error) ||
      (actual.inputs = oz_try_alloc(batch * n_inputs, sizeof(float), error)) == NULL ||
      (actual.scores = oz_try_alloc(n_scores, sizeof(float), error)) == NULL ||
      !oz_slice_inference_start(&actual.inference, actual.labels, error))
    return FALSE;
  while (actual.inference.planes_done < n_slices)
    if (!check_next_batch(&actual, &expected, n_inputs, n_scores, error))
      return FALSE;
  return check_labels(&actual, &expected, error) &&
         check_batch_sizes(&actual, &expected, n_inputs, n_scores, error);
}
