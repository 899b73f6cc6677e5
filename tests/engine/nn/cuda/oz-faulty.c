/* A back end that passes for a GPU: the CPU's table, with the fault that OZ_FAULT names. */
#include <gmodule.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/nn/oz-backend.h"

__attribute__((visibility("default"))) OzBackend oz_backend;

static OzBackend cpu;
static int scans; /* the first is the trial run */
static int n_opened;
static size_t n_inputs; /* of a plane */
static guint16 *labels_now;
static const OzSampling *sampling_now;

static gboolean has_fault(const char *name) {
  return g_strcmp0(g_getenv("OZ_FAULT"), name) == 0;
}

static int list_devices(OzDeviceInfo *devices, int capacity, GError **error) {
  if (has_fault("abort-on-load")) {
    fputs("Unable to load libcudnn_cnn.so.9\n", stderr);
    abort();
  }
  devices[0] = (OzDeviceInfo){.name = "Old GPU", .problem = "Too old"};
  devices[1] = (OzDeviceInfo){.name = "Faulty GPU"};
  return 2;
}

static OzRunner *open_runner(const OzGraph *graph, GError **error) {
  n_opened++;
  n_inputs = oz_shape_count(graph->nodes[OZ_INPUT].shape);
  if (!has_fault("no-memory"))
    return cpu.open(graph, error);
  oz_fail(error, OZ_ERROR_NO_MEMORY, "The GPU is out of memory");
  return NULL;
}

/* It tells the tests which process this is, and how often that has opened a model. */
static const char *get_device_name(const OzRunner *runner) {
  static char name[64];
  g_snprintf(name, sizeof name, "Faulty GPU %d.%d", getpid(), n_opened);
  return name;
}

static gboolean start(OzRunner *runner, const OzSampling *sampling, int n_slices, guint16 *labels,
                      GError **error) {
  scans++;
  labels_now = labels;
  sampling_now = sampling;
  return cpu.start(runner, sampling, n_slices, labels, error);
}

static gboolean run(OzRunner *runner, int first_plane, int count, GError **error) {
  gboolean mid_run = scans > 1 && first_plane > 0;
  if ((mid_run && has_fault("fail")) || (scans > 2 && has_fault("fail-later")))
    return oz_fail(error, OZ_ERROR_DEVICE, "The GPU fell off the bus");
  if (mid_run && has_fault("abort"))
    abort();
  while (mid_run && has_fault("hang"))
    g_usleep(G_USEC_PER_SEC);
  /* The trial run is the first scan, and the second must be cancelled. */
  if (scans == 2 && first_plane > 0 && has_fault("await-cancel")) {
    while (!g_file_test(g_getenv("OZ_FAULTY_CANCELLED"), G_FILE_TEST_EXISTS))
      g_usleep(1000);
    if (first_plane > cpu.get_batch_size(runner))
      abort();
  }
  return cpu.run(runner, first_plane, count, error);
}

static gboolean label(OzRunner *runner, int first_slice, int count, GError **error) {
  gboolean done = cpu.label(runner, first_slice, count, error);
  for (int i = 0;
       has_fault("wrong-labels") && i < sampling_now->axes.size[0] * sampling_now->axes.size[1];
       i++)
    labels_now[i] = 1;
  const int late = cpu.get_batch_size(runner) - 1;
  const size_t area = (size_t)sampling_now->axes.size[0] * sampling_now->axes.size[1];
  if (has_fault("late-labels") && late >= first_slice && late < first_slice + count)
    memset(labels_now + late * area, 1, area * sizeof *labels_now);
  return done;
}

static gboolean read_input(OzRunner *runner, float *input, int count, GError **error) {
  gboolean done = cpu.read_input(runner, input, count, error);
  input[5] += has_fault("wrong-input") ? 0.05f : 0;
  if (has_fault("late-input") && count == cpu.get_batch_size(runner))
    input[count * n_inputs - 1] += 0.05f;
  return done;
}

static gboolean read_scores(OzRunner *runner, int first_plane, int count, float *scores,
                            GError **error) {
  gboolean done = cpu.read_scores(runner, first_plane, count, scores, error);
  scores[5] += has_fault("wrong-scores") ? 1 : has_fault("nan") ? NAN : 0;
  const int batch = cpu.get_batch_size(runner);
  if ((has_fault("late-scores") && first_plane == batch - 1) ||
      (has_fault("next-batch") && first_plane == batch))
    scores[5] += 1;
  return done;
}

static gboolean run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                          GError **error) {
  /* The trial takes two. */
  static int patches;
  if (++patches > 3 && has_fault("fail-a-later-patch"))
    return oz_fail(error, OZ_ERROR_DEVICE, "The GPU fell off the bus");
  gboolean done = cpu.run_patch(runner, patch, output, error);
  if (done && has_fault("wrong-scores"))
    ((float *)output->singles)[5] += 1;
  return done;
}

__attribute__((constructor)) static void fill_table(void) {
  gpointer table = NULL;
  GModule *module = g_module_open(g_getenv("OZ_FAULTY_BASE"), G_MODULE_BIND_LOCAL);
  g_assert_true(g_module_symbol(module, "oz_backend", &table));
  oz_backend = cpu = *(const OzBackend *)table;
  oz_backend.list_devices = list_devices;
  oz_backend.open = open_runner;
  oz_backend.get_device_name = get_device_name;
  oz_backend.start = start;
  oz_backend.run = run;
  oz_backend.label = label;
  oz_backend.run_patch = run_patch;
  oz_backend.read_input = read_input;
  oz_backend.read_scores = read_scores;
}
