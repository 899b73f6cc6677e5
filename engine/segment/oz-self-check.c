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

gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                       GError **error) {
  const OzBackend *backend = oz_backend_load("cpu", error);
  g_auto(OzModelRunner) cpu = {0};
  if (backend == NULL || !oz_model_runner_open(&cpu, backend, model, error))
    return FALSE;
  return runner->pipeline->self_check(runner, &cpu, model, progress, error);
}
