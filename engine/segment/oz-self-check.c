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

/* Blobs with sharp edges and no symmetry, across the model's window. */
static float *make_pattern(const OzPreprocessing *settings) {
  float *values = g_new(float, (size_t)SLICES *SIDE *SIDE), *next = values;
  for (int z = 0; z < SLICES; z++) {
    for (int y = 0; y < SIDE; y++) {
      for (int x = 0; x < SIDE; x++) {
        double wave = sin(0.11 * x + 0.3 * z) * cos(0.14 * y) + 0.4 * sin(0.002 * x * y);
        double level = wave > 0 ? 0.5 + 0.2 * wave : 0.1 + 0.1 * wave;
        *next++ =
            (float)(settings->window[0] + level * (settings->window[1] - settings->window[0]));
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

gboolean oz_self_check(const OzBackend *backend, OzRunner *runner, const OzModel *model,
                       GError **error) {
  const OzGraph *graph = model->graph;
  const OzShape input = graph->nodes[OZ_INPUT].shape;
  double mm = CLAMP(model->preprocessing.spacing_mm * input.size[2] / SIDE, 0.1, 40);
  OzGrid grid = {{SIDE, SIDE, SLICES}, {{mm, 0, 0, 0}, {0, -mm, 0, 0}, {0, 0, 5, 0}}};
  g_autofree float *pattern = make_pattern(&model->preprocessing);
  const OzField field = {{SIDE / 2.0, SIDE / 2.0}, 1};
  g_autoptr(OzSampling) sampling =
      oz_prepare(&grid, (OzVoxels){pattern, OZ_FLOAT32, 1, 0}, model, field);
  const OzBackend *cpu = oz_backend_load("cpu", error);
  OzRunner *cpu_runner = cpu != NULL ? cpu->open(graph, error) : NULL;
  if (cpu_runner == NULL)
    return FALSE;

  g_auto(Result) expected = {0};
  g_auto(Result) actual = {0};
  gboolean ran = run(cpu, cpu_runner, graph, sampling, &expected, error) &&
                 run(backend, runner, graph, sampling, &actual, error);
  cpu->close(cpu_runner);
  if (!ran)
    return FALSE;
  return (agree(actual.input, expected.input, input, INPUT_TOLERANCE) &&
          agree(actual.scores, expected.scores, oz_graph_output_shape(graph), SCORE_TOLERANCE) &&
          labels_agree(&actual, &expected)) ||
         oz_fail(error, OZ_ERROR_DEVICE, _("The GPU and the CPU disagree on a trial run"));
}
