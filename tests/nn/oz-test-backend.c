#include "nn/oz-test-backend.h"

#include <math.h>

static const struct {
  const char *name;
  double tolerance;
} backends[] = {{"cpu", 1e-5}};

typedef struct {
  size_t backend;
  OzTestBackendFunc func;
} Entry;

static void run_entry(gconstpointer data) {
  const Entry *entry = data;
  g_autoptr(GError) error = NULL;
  OzTestBackend test = {oz_backend_load(backends[entry->backend].name, &error),
                        backends[entry->backend].tolerance};
  g_assert_no_error(error);
  entry->func(&test);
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
