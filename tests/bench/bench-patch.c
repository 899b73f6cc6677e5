/* bench-patch MODEL: prints the seconds that each layer of an nnU-Net model takes on the CPU, at
 * best of a few runs of one patch, and a convolution's direct multiplications a second. Of a task,
 * it runs the first part. */
#include "engine/models/oz-model-contents.h"
#include "engine/nn/oz-backend.h"

#define RUNS 3

typedef struct {
  gint64 since;
  double *next;
} Clock;

static void lap_cb(double fraction, gpointer data) {
  Clock *clock = data;
  const gint64 now = g_get_monotonic_time();
  const double seconds = (double)(now - clock->since) / G_USEC_PER_SEC;
  *clock->next = *clock->next > 0 ? MIN(*clock->next, seconds) : seconds;
  clock->next++;
  clock->since = now;
}

int main(int argc, char **argv) {
  g_assert_cmpint(argc, ==, 2);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) loaded = oz_model_load(argv[1], &error);
  g_assert_no_error(error);
  const OzModel *model = loaded->task != NULL ? loaded->task->parts[0].model : loaded;
  g_assert_nonnull(model->ensemble);
  const OzGraph *graph = model->ensemble->graphs[0];
  const OzBackend *backend = oz_backend_load("cpu", NULL);
  OzDeviceInfo device;
  OzPatchRunner *runner = backend->open_patches(model->ensemble->graphs, 1, &device, &error);
  g_assert_no_error(error);

  const size_t n_in = oz_shape_count(graph->nodes[OZ_INPUT].shape);
  g_autofree float *input = g_new(float, n_in);
  for (size_t i = 0; i < n_in; i++)
    input[i] = (float)g_random_double();
  g_autofree double *seconds = g_new0(double, graph->n_nodes);
  for (int run = 0; run < RUNS; run++) {
    Clock clock = {g_get_monotonic_time(), seconds + 1};
    const OzPatch patch = {.input = input, .progress = {lap_cb, &clock}};
    OzPatchOutput output;
    g_assert_true(backend->run_patch(runner, &patch, &output, NULL));
  }
  backend->close_patches(runner);

  double total = 0;
  for (int i = 1; i < graph->n_nodes; i++) {
    const OzNode *node = &graph->nodes[i];
    const OzTensorShape from = graph->nodes[node->a].shape, to = node->shape;
    const size_t positions = MIN(oz_shape_positions(from), oz_shape_positions(to));
    g_print("%4d x %3d x %3d  %4d to %4d  %7.4f s", to.size[0], to.size[1], to.size[2],
            from.channels, to.channels, seconds[i]);
    if (node->op == OZ_OP_CONV)
      g_print("  %4.0f G/s", (double)(node->n_weights * positions) / seconds[i] / 1e9);
    g_print("\n");
    total += seconds[i];
  }
  g_print("%.3f s on %s, with an arena of %.0f MB\n", total, device.name,
          (double)graph->arena_size * sizeof(float) / 1e6);
  return 0;
}
