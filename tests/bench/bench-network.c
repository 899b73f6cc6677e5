/* bench-network MODEL cpu|cuda: prints how many slices a second the network alone takes. */
#include <math.h>

#include "engine/models/oz-model-contents.h"
#include "engine/nn/oz-backend.h"

#define SECONDS 1.0

/* Reading one sample's scores waits for all that was queued. */
static double run_batches(const OzBackend *backend, OzRunner *runner, int count, float *scores) {
  gint64 start = g_get_monotonic_time();
  for (int i = 0; i < count; i++)
    g_assert_true(backend->run(runner, 0, backend->get_batch_size(runner), NULL));
  g_assert_true(backend->read_scores(runner, 0, 1, scores, NULL));
  return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

int main(int argc, char **argv) {
  g_assert_cmpint(argc, ==, 3);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load(argv[1], &error);
  g_assert_no_error(error);
  const OzBackend *backend = oz_backend_load(argv[2], &error);
  g_assert_no_error(error);
  OzRunner *runner = backend->open(model->graph, &error);
  g_assert_no_error(error);

  int batch = backend->get_batch_size(runner);
  size_t n_in = batch * oz_shape_count(model->graph->nodes[OZ_INPUT].shape);
  g_autofree float *input = g_new(float, n_in);
  g_autofree float *scores = g_new(float, oz_shape_count(oz_graph_output_shape(model->graph)));
  for (size_t i = 0; i < n_in; i++)
    input[i] = (float)g_random_double();
  g_assert_true(backend->write_input(runner, input, batch, NULL));
  run_batches(backend, runner, 1, scores);
  int count = (int)ceil(SECONDS / run_batches(backend, runner, 1, scores));
  g_print("%f\n", batch * count / run_batches(backend, runner, count, scores));
  backend->close(runner);
  return 0;
}
