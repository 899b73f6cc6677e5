#include "tests/engine/nn/oz-test-backend.h"

#include <math.h>

#include "tests/support/oz-test.h"

#define SINGLE 1e-5
#define HALF 2e-3
#define INTEGERS 2e-3

static const struct {
  const char *name, *module;
  double tolerance;
} backends[] = {
    {"cpu", "engine/nn/cpu/liborganza-cpu.so", SINGLE},
    {"cpu/integers", "engine/nn/cpu/liborganza-cpu.so", INTEGERS},
    {"simulated", "tests/engine/nn/cuda/libsimulated.so", HALF},
    {"simulated/single", "tests/engine/nn/cuda/libsimulated-single.so", 2 * SINGLE},
    {"cuda/single", "engine/nn/cuda/liborganza-cuda-single.so", 10 * SINGLE},
    {"cuda", "engine/nn/cuda/liborganza-cuda.so", HALF},
};

typedef struct {
  size_t backend;
  OzTestBackendFunc func;
} Entry;

static void run_entry(gconstpointer data) {
  const Entry *entry = data;
  const char *path = g_test_get_filename(G_TEST_BUILT, backends[entry->backend].module, NULL);
  if (!g_str_has_prefix(backends[entry->backend].name, "cpu") &&
      !g_file_test(path, G_FILE_TEST_EXISTS)) {
    oz_test_skip_without_gpu("Built without the CUDA toolkit");
    return;
  }
  g_setenv("ORGANZA_EXACT", backends[entry->backend].tolerance == SINGLE ? "1" : "0", TRUE);
  g_autoptr(GError) error = NULL;
  OzTestBackend test = {oz_backend_load_file(path, &error), backends[entry->backend].tolerance};
  g_assert_no_error(error);
  OzDeviceInfo device = {0};
  if (test.backend->list_devices(&device, 1, &error) >= 0 && *device.problem == '\0') {
    entry->func(&test);
    return;
  }
  g_assert_true(g_str_has_prefix(backends[entry->backend].name, "cuda"));
  oz_test_skip_without_gpu(error != NULL ? error->message : device.problem);
}

void oz_test_backend_add(const char *name, OzTestBackendFunc func) {
  for (size_t i = 0; i < G_N_ELEMENTS(backends); i++) {
    g_autofree char *path = g_strdup_printf("/%s/%s", backends[i].name, name);
    Entry entry = {i, func};
    g_test_add_data_func_full(path, g_memdup2(&entry, sizeof entry), run_entry, g_free);
  }
}

float *oz_test_random_floats(GRand *rand, size_t count, double scale) {
  float *values = g_new(float, count);
  for (size_t i = 0; i < count; i++)
    values[i] = (float)g_rand_double_range(rand, -scale, scale);
  return values;
}

double oz_test_relative_error(const float *actual, const double *expected, size_t count) {
  double worst = 0, largest = 0;
  for (size_t i = 0; i < count; i++) {
    if (isnan(actual[i] - expected[i]))
      return NAN;
    worst = fmax(worst, fabs(actual[i] - expected[i]));
    largest = fmax(largest, fabs(expected[i]));
  }
  return worst / largest;
}
