/* The trial scan fills a whole batch of the GPU and starts the next. Its slices repeat, so the CPU
 * needs to run only the first, one period and the last to know the answer for every one. */
#include "engine/segment/oz-self-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/slices/oz-preprocess.h"
#include "engine/segment/slices/oz-slice-inference.h"

#define SIDE 96
/* Odd, so that a slice cannot pass for the one that lies a power of two away. */
#define PERIOD 3
#define CPU_SLICES (PERIOD + 2)

/* Shares of the largest value, and of a slice's voxels. */
#define INPUT_TOLERANCE 0.002
#define SCORE_TOLERANCE 0.03
#define LABEL_TOLERANCE 0.02

/* A trial scan on its way through a runner. */
typedef struct {
  float *voxels;
  OzSampling *sampling;
  guint16 *labels;
  OzSliceInference stream;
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

/* Blobs with sharp edges and no symmetry, from about `low` to `high`. They move by `shift` radians
 * from slice to slice. */
static void fill_pattern(float *values, const int size[3], double shift, double low, double high) {
  for (int z = 0; z < size[0]; z++) {
    for (int y = 0; y < size[1]; y++) {
      for (int x = 0; x < size[2]; x++) {
        double wave = sin(0.11 * x + shift * z) * cos(0.14 * y) + 0.4 * sin(0.002 * x * y);
        double level = wave > 0 ? 0.5 + 0.2 * wave : 0.1 + 0.1 * wave;
        *values++ = (float)(low + level * (high - low));
      }
    }
  }
}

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
  fill_pattern(trial->voxels, (int[]){PERIOD, SIDE, SIDE}, 2 * G_PI / PERIOD, settings->window[0],
               settings->window[1]);
  for (size_t i = period; i < count; i++)
    trial->voxels[i] = trial->voxels[i - period];
  trial->sampling = oz_preprocess(&grid, (OzVoxels){trial->voxels, OZ_FLOAT32, 1, 0}, model,
                                  (OzFieldOfView){{SIDE / 2.0, SIDE / 2.0}, 1});
  trial->labels = g_new0(guint16, count);
  trial->stream = (OzSliceInference){
      .backend = runner->backend, .runner = runner->slices, .sampling = trial->sampling};
}

/* Keeps the input and the scores of every plane. */
static gboolean run_on_cpu(Trial *trial, size_t n_inputs, size_t n_scores, GError **error) {
  OzSliceInference *stream = &trial->stream;
  if ((trial->inputs = oz_try_alloc(CPU_SLICES * n_inputs, sizeof(float), error)) == NULL ||
      (trial->scores = oz_try_alloc(CPU_SLICES * n_scores, sizeof(float), error)) == NULL ||
      !oz_slice_inference_start(stream, trial->labels, error))
    return FALSE;
  for (int first = 0; first < CPU_SLICES; first = stream->planes_done)
    if (!oz_slice_inference_step(stream, error) ||
        !stream->backend->read_input(stream->runner, trial->inputs + first * n_inputs,
                                     stream->planes_done - first, error) ||
        !stream->backend->read_scores(stream->runner, first, stream->planes_done - first,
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

static gboolean agree(const float *actual, const float *expected, size_t count, double tolerance) {
  float largest = 0, worst = 0;
  int n_invalid = 0;
#pragma omp simd reduction(max : largest, worst) reduction(+ : n_invalid)
  for (size_t i = 0; i < count; i++) {
    const float difference = fabsf(actual[i] - expected[i]);
    largest = MAX(largest, fabsf(expected[i]));
    worst = MAX(worst, difference);
    n_invalid += isnan(difference) != 0;
  }
  return n_invalid == 0 && worst <= tolerance * largest;
}

static gboolean fail_disagreeing(GError **error) {
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU and the CPU disagree on a trial run"));
}

static gboolean check_next_batch(Trial *trial, const Trial *cpu, size_t n_inputs, size_t n_scores,
                                 GError **error) {
  OzSliceInference *stream = &trial->stream;
  const int first = stream->planes_done;
  if (!oz_slice_inference_step(stream, error) ||
      !stream->backend->read_input(stream->runner, trial->inputs, stream->planes_done - first,
                                   error))
    return FALSE;
  for (int plane = first; plane < stream->planes_done; plane++) {
    const size_t twin = find_twin(trial, plane);
    if (!stream->backend->read_scores(stream->runner, plane, 1, trial->scores, error))
      return FALSE;
    if (!agree(trial->inputs + (plane - first) * n_inputs, cpu->inputs + twin * n_inputs, n_inputs,
               INPUT_TOLERANCE) ||
        !agree(trial->scores, cpu->scores + twin * n_scores, n_scores, SCORE_TOLERANCE))
      return fail_disagreeing(error);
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
    if (differing > LABEL_TOLERANCE * SIDE * SIDE)
      return fail_disagreeing(error);
  }
  return TRUE;
}

static gboolean check_slices(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzModel *model, GError **error) {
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
      !oz_slice_inference_start(&actual.stream, actual.labels, error))
    return FALSE;
  while (actual.stream.planes_done < n_slices)
    if (!check_next_batch(&actual, &expected, n_inputs, n_scores, error))
      return FALSE;
  return check_labels(&actual, &expected, error);
}

static gboolean check_patches(const OzModelRunner *runner, const OzModelRunner *cpu,
                              const OzModel *model, OzProgress progress, GError **error) {
  const int *size = model->plans->patch;
  g_autofree float *pattern = g_new(float, (size_t)size[0] * size[1] * size[2]);
  fill_pattern(pattern, size, 0.3, -2, 3);
  const OzPatch patch = {
      .graph = model->ensemble->n_folds - 1, .input = pattern, .progress = progress};
  OzPatchOutput expected, actual;
  if (!cpu->backend->run_patch(cpu->patches, &patch, &expected, error) ||
      !runner->backend->run_patch(runner->patches, &patch, &actual, error))
    return FALSE;
  const OzTensorShape shape = oz_graph_output_shape(model->ensemble->graphs[0]);
  g_autofree float *values = oz_try_alloc(oz_shape_count(shape), sizeof *values, error);
  if (values == NULL)
    return FALSE;
  for (size_t i = 0; i < oz_shape_count(shape); i++)
    values[i] = actual.singles != NULL ? actual.singles[i] : oz_half_to_float(actual.halves[i]);
  return agree(values, expected.singles, oz_shape_count(shape), SCORE_TOLERANCE) ||
         fail_disagreeing(error);
}

gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                       GError **error) {
  const OzBackend *backend = oz_backend_load("cpu", error);
  g_auto(OzModelRunner) cpu = {0};
  if (backend == NULL || !oz_model_runner_open(&cpu, backend, model, error))
    return FALSE;
  return model->plans != NULL ? check_patches(runner, &cpu, model, progress, error)
                              : check_slices(runner, &cpu, model, error);
}
