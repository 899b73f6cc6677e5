#include "engine/segment/oz-self-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

void oz_self_check_fill(float *values, const int size[3], double shift, double low, double high) {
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

gboolean oz_self_check_agree(const float *actual, const float *expected, size_t count,
                             double tolerance) {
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

gboolean oz_self_check_fail(GError **error) {
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU and the CPU disagree on a trial run"));
}

gboolean oz_self_check_patch(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzGraph *graph, int index, OzProgress progress, GError **error) {
  const OzTensorShape input = graph->nodes[OZ_INPUT].shape;
  const size_t count = oz_shape_count(oz_graph_output_shape(graph));
  g_autofree float *pattern = oz_try_alloc(oz_shape_count(input), sizeof *pattern, error);
  g_autofree float *values = pattern != NULL ? oz_try_alloc(count, sizeof *values, error) : NULL;
  if (values == NULL)
    return FALSE;
  const OzPatch patch = {.graph = index, .input = pattern, .progress = progress};
  OzPatchOutput expected, actual;
  /* A GPU replays all runs but the first. That one has only zeros, so that it leaves no answer. */
  if (!runner->backend->run_patch(runner->patches, &patch, &actual, error))
    return FALSE;
  /* Channels lie last, so they take turns along each row of the pattern. */
  oz_self_check_fill(pattern, (int[]){input.size[0], input.size[1], input.size[2] * input.channels},
                     0.3, -2, 3);
  if (!cpu->backend->run_patch(cpu->patches, &patch, &expected, error) ||
      !runner->backend->run_patch(runner->patches, &patch, &actual, error))
    return FALSE;
  for (size_t i = 0; i < count; i++)
    values[i] = actual.singles != NULL ? actual.singles[i] : oz_half_to_float(actual.halves[i]);
  return oz_self_check_agree(values, expected.singles, count, OZ_SCORE_TOLERANCE) ||
         oz_self_check_fail(error);
}

gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                       GError **error) {
  const OzBackend *backend = oz_backend_load("cpu", error);
  g_auto(OzModelRunner) cpu = {0};
  if (backend == NULL || !oz_model_runner_open(&cpu, backend, model, error))
    return FALSE;
  return runner->pipeline->self_check(runner, &cpu, model, progress, error);
}
