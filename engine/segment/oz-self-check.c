#include "segment/oz-self-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/oz-error.h"
#include "models/oz-model-private.h"
#include "segment/oz-prepare.h"
#include "segment/oz-stream.h"

#define SIDE 96
#define SLICES 2

/* Shares of the largest value, and of the voxels. */
#define INPUT_TOLERANCE 0.002
#define SCORE_TOLERANCE 0.03
#define LABEL_TOLERANCE 0.02

typedef struct {
  float *input, *scores; /* of the first plane, and of the last */
  guint16 labels[SLICES * SIDE * SIDE];
} Result;

static void result_clear(Result *result) {
  g_free(result->input);
  g_free(result->scores);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

/* Blobs with sharp edges and no symmetry, from about `low` to `high`. */
static float *make_pattern(const int size[3], double low, double high) {
  float *values = g_new(float, (size_t)size[0] * size[1] * size[2]), *next = values;
  for (int z = 0; z < size[0]; z++) {
    for (int y = 0; y < size[1]; y++) {
      for (int x = 0; x < size[2]; x++) {
        double wave = sin(0.11 * x + 0.3 * z) * cos(0.14 * y) + 0.4 * sin(0.002 * x * y);
        double level = wave > 0 ? 0.5 + 0.2 * wave : 0.1 + 0.1 * wave;
        *next++ = (float)(low + level * (high - low));
      }
    }
  }
  return values;
}

static gboolean run(const OzBackend *backend, OzRunner *runner, const OzGraph *graph,
                    const OzSampling *sampling, Result *result, GError **error) {
  size_t n_in = oz_shape_count(graph->nodes[OZ_INPUT].shape);
  result->input = g_new0(float, n_in);
  result->scores = g_new0(float, oz_shape_count(oz_graph_output_shape(graph)));
  OzStream stream = {.backend = backend, .runner = runner, .sampling = sampling};
  if (!oz_stream_start(&stream, result->labels, error) || !oz_stream_step(&stream, error) ||
      !backend->read_input(runner, result->input, 1, error))
    return FALSE;
  while (stream.planes_done < sampling->n_planes)
    if (!oz_stream_step(&stream, error))
      return FALSE;
  return backend->read_scores(runner, sampling->n_planes - 1, 1, result->scores, error);
}

static gboolean agree(const float *actual, const float *expected, OzShape shape, double tolerance) {
  double largest = 0;
  for (size_t i = 0; i < oz_shape_count(shape); i++)
    largest = fmax(largest, fabsf(expected[i]));
  for (size_t i = 0; i < oz_shape_count(shape); i++)
    if (!(fabsf(actual[i] - expected[i]) <= tolerance * largest))
      return FALSE;
  return TRUE;
}

static gboolean labels_agree(const Result *a, const Result *b) {
  int differing = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(a->labels); i++)
    differing += a->labels[i] != b->labels[i];
  return differing <= LABEL_TOLERANCE * SLICES * SIDE * SIDE;
}

static gboolean fail_disagreeing(GError **error) {
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU and the CPU disagree on a trial run"));
}

static gboolean check_slices(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzModel *model, GError **error) {
  const OzGraph *graph = model->graph;
  const OzShape input = graph->nodes[OZ_INPUT].shape;
  double mm = CLAMP(model->preprocessing.spacing_mm * input.size[2] / SIDE, 0.1, 40);
  OzGrid grid = {{SIDE, SIDE, SLICES}, {{mm, 0, 0, 0}, {0, -mm, 0, 0}, {0, 0, 5, 0}}};
  g_autofree float *pattern = make_pattern(
      (int[]){SLICES, SIDE, SIDE}, model->preprocessing.window[0], model->preprocessing.window[1]);
  const OzField field = {{SIDE / 2.0, SIDE / 2.0}, 1};
  g_autoptr(OzSampling) sampling =
      oz_prepare(&grid, (OzVoxels){pattern, OZ_FLOAT32, 1, 0}, model, field);
  g_auto(Result) expected = {0};
  g_auto(Result) actual = {0};
  if (!run(cpu->backend, cpu->slices, graph, sampling, &expected, error) ||
      !run(runner->backend, runner->slices, graph, sampling, &actual, error))
    return FALSE;
  return (agree(actual.input, expected.input, input, INPUT_TOLERANCE) &&
          agree(actual.scores, expected.scores, oz_graph_output_shape(graph), SCORE_TOLERANCE) &&
          labels_agree(&actual, &expected)) ||
         fail_disagreeing(error);
}

static gboolean check_patches(const OzModelRunner *runner, const OzModelRunner *cpu,
                              const OzModel *model, OzProgressFunc progress, GError **error) {
  g_autofree float *pattern = make_pattern(model->plans->patch, -2, 3);
  const OzPatch patch = {
      .graph = model->ensemble->n_folds - 1, .input = pattern, .progress = progress};
  OzPatchOutput expected, actual;
  if (!cpu->backend->run_patch(cpu->patches, &patch, &expected, error) ||
      !runner->backend->run_patch(runner->patches, &patch, &actual, error))
    return FALSE;
  const OzShape shape = oz_graph_output_shape(model->ensemble->graphs[0]);
  g_autofree float *values = oz_try_alloc(oz_shape_count(shape), sizeof *values, error);
  if (values == NULL)
    return FALSE;
  for (size_t i = 0; i < oz_shape_count(shape); i++)
    values[i] = actual.singles != NULL ? actual.singles[i] : oz_half_to_float(actual.halves[i]);
  return agree(values, expected.singles, shape, SCORE_TOLERANCE) || fail_disagreeing(error);
}

gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgressFunc progress,
                       GError **error) {
  const OzBackend *backend = oz_backend_load("cpu", error);
  g_auto(OzModelRunner) cpu = {0};
  if (backend == NULL || !oz_model_runner_open(&cpu, backend, model, error))
    return FALSE;
  return model->plans != NULL ? check_patches(runner, &cpu, model, progress, error)
                              : check_slices(runner, &cpu, model, error);
}
