/* Each operation on patches, on each back end and width of vectors, against the reference. */
#include <math.h>
#include <omp.h>

#include "engine/base/oz-error.h"
#include "tests/engine/nn/oz-reference.h"
#include "tests/engine/nn/oz-test-backend.h"
#include "tests/support/oz-test.h"

static GRand *seeded;

static float *run(const OzBackend *backend, OzGraph *graph, const float *input) {
  g_autoptr(GError) error = NULL;
  OzDeviceInfo device;
  OzPatchRunner *runner = backend->open_patches(&graph, 1, &device, &error);
  g_assert_no_error(error);
  OzPatchOutput output = {0};
  /* The second run finds the arena as the first left it. */
  for (int i = 0; i < 2; i++)
    g_assert_true(backend->run_patch(runner, &(OzPatch){.input = input}, &output, NULL));
  const size_t count = oz_shape_count(oz_graph_output_shape(graph));
  float *values = g_new0(float, count);
  for (size_t i = 0; i < count; i++)
    values[i] = output.singles != NULL ? output.singles[i] : oz_half_to_float(output.halves[i]);
  backend->close_patches(runner);
  return values;
}

/* Takes the graph. */
static void check(const OzTestBackend *test, OzGraph *owned, float input_mean, double slack) {
  g_autoptr(OzGraph) graph = owned;
  const size_t n_in = oz_shape_count(graph->nodes[OZ_INPUT].shape);
  const size_t n_out = oz_shape_count(oz_graph_output_shape(graph));
  g_autofree float *input = oz_test_random_floats(seeded, n_in, 2);
  for (size_t i = 0; i < n_in; i++)
    input[i] = oz_half_to_float(oz_half_from_float(input[i] + input_mean));
  g_autofree double *expected = oz_reference_run(graph, input);
  oz_graph_fuse(graph);
  oz_graph_plan_patches(graph);

  const gboolean is_cpu = test->backend == oz_backend_load("cpu", NULL);
  for (int lanes = 16; lanes >= (is_cpu ? 4 : 16); lanes /= 2) {
    g_autofree char *limit = g_strdup_printf("%d", lanes);
    g_setenv("ORGANZA_LANES", limit, TRUE);
    omp_set_num_threads(1);
    g_autofree float *actual = run(test->backend, graph, input);
    g_assert_cmpfloat(oz_test_relative_error(actual, expected, n_out), <, slack * test->tolerance);
    if (is_cpu && lanes == 16) {
      omp_set_num_threads(3);
      g_autofree float *shared = run(test->backend, graph, input);
      g_assert_cmpmem(shared, n_out * sizeof(float), actual, n_out * sizeof(float));
    }
  }
}

static OzTensor add_conv(OzGraph *graph, OzTensor x, int outputs, OzConv conv) {
  const int each =
      oz_graph_shape(graph, x).channels * conv.kernel[0] * conv.kernel[1] * conv.kernel[2];
  g_autofree float *weight = oz_test_random_floats(seeded, (size_t)each * outputs, 2 / sqrt(each));
  g_autofree float *bias = oz_test_random_floats(seeded, outputs, 1);
  return oz_graph_conv(graph, x, outputs, &conv, weight, bias);
}

static OzTensor add_norm(OzGraph *graph, OzTensor x, OzTensor residual, OzActivation activation) {
  const int channels = oz_graph_shape(graph, x).channels;
  g_autofree float *weight = oz_test_random_floats(seeded, channels, 2);
  g_autofree float *bias = oz_test_random_floats(seeded, channels, 1);
  return oz_graph_instance_norm(graph, x, weight, bias, residual, activation);
}

static OzConv padded(int depth, int rows, int columns, int depth_stride, int stride) {
  return (OzConv){{depth, rows, columns},
                  {depth_stride, stride, stride},
                  {1, 1, 1},
                  {depth / 2, rows / 2, columns / 2},
                  1,
                  FALSE};
}

static OzConv transposed(int depth, int rows, int columns) {
  return (OzConv){{depth, rows, columns}, {depth, rows, columns}, {1, 1, 1}, {0, 0, 0}, 1, TRUE};
}

static void test_convolution(const OzTestBackend *test) {
  const struct {
    OzTensorShape input;
    int outputs;
    OzConv conv;
  } cases[] = {
      /* By Winograd's method: ragged tiles, chunks of planes and of tiles, and blocks of outputs.
       */
      {{{5, 6, 7}, 32}, 48, padded(3, 3, 3, 1, 1)},
      {{{19, 9, 13}, 16}, 32, padded(3, 3, 3, 1, 1)},
      {{{17, 2, 1}, 16}, 32, padded(5, 3, 3, 1, 1)},
      {{{1, 27, 30}, 16}, 16, padded(1, 3, 3, 1, 1)},
      {{{3, 9, 8}, 16}, 32, padded(1, 3, 3, 1, 1)},
      /* And by rows. */
      {{{3, 4, 4}, 16}, 80, padded(3, 3, 3, 1, 1)},
      {{{7, 23, 20}, 1}, 48, padded(3, 3, 3, 1, 1)},
      {{{1, 7, 9}, 3}, 16, padded(1, 5, 5, 1, 1)},
      {{{6, 8, 10}, 16}, 32, padded(3, 3, 3, 2, 2)},
      {{{3, 8, 6}, 32}, 16, padded(3, 3, 3, 1, 2)},
      {{{4, 5, 6}, 16}, 16, padded(3, 1, 3, 1, 1)},
      {{{2, 3, 9}, 32}, 48, oz_conv_pointwise()},
      {{{3, 4, 5}, 32}, 48, transposed(2, 2, 2)},
      {{{1, 5, 3}, 16}, 16, transposed(1, 2, 2)},
      {{{2, 3, 2}, 16}, 32, transposed(2, 1, 3)},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    OzGraph *graph = oz_graph_new(cases[i].input);
    add_conv(graph, OZ_INPUT, cases[i].outputs, cases[i].conv);
    check(test, graph, 0, 1);
  }
}

static void test_sum_in_place(const OzTestBackend *test) {
  const OzConv convs[] = {padded(3, 3, 3, 1, 1), padded(3, 1, 1, 1, 1), oz_conv_pointwise()};
  for (size_t i = 0; i < G_N_ELEMENTS(convs); i++) {
    OzGraph *graph = oz_graph_new((OzTensorShape){{4, 6, 7}, 16});
    const OzTensor first = add_conv(graph, OZ_INPUT, 16, convs[i]);
    oz_graph_add(graph, first, add_conv(graph, OZ_INPUT, 16, convs[i]));
    check(test, graph, 0, 1);
  }
}

static void test_instance_norm(const OzTestBackend *test) {
  const OzTensorShape shapes[] = {{{1, 1, 2}, 16}, {{3, 5, 7}, 48}, {{9, 31, 33}, 16}};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    OzGraph *graph = oz_graph_new(shapes[i]);
    add_norm(graph, OZ_INPUT, OZ_INPUT, OZ_LEAKY_RELU);
    check(test, graph, 0, 1);
  }
  /* A sum of squares about zero would lose the variance. */
  OzGraph *graph = oz_graph_new(shapes[1]);
  add_norm(graph, OZ_INPUT, OZ_NO_TENSOR, OZ_IDENTITY);
  check(test, graph, 300, 3);
}

static void test_pool(const OzTestBackend *test) {
  const int blocks[][3] = {{2, 2, 2}, {1, 2, 2}, {2, 1, 3}};
  for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
    OzGraph *graph = oz_graph_new((OzTensorShape){{4, 10, 6}, 32});
    oz_graph_pool(graph, OZ_INPUT, blocks[i]);
    check(test, graph, 0, 1);
  }
}

/* Tensors with all manner of lifetimes, to try the plan that overwrites them. */
static void test_random_graphs(const OzTestBackend *test) {
  for (int round = 0; round < 20; round++) {
    OzGraph *graph = oz_graph_new((OzTensorShape){{2, 3, 4}, 16});
    OzTensor made[10] = {OZ_INPUT};
    for (int n = 1; n < (int)G_N_ELEMENTS(made); n++) {
      const OzTensor last = made[n - 1], other = made[g_rand_int_range(seeded, 0, n)];
      const int choice = g_rand_int_range(seeded, 0, 4);
      if (choice == 0)
        made[n] = add_norm(graph, last, other, OZ_LEAKY_RELU);
      else if (choice == 1)
        made[n] = add_norm(graph, other, last, OZ_IDENTITY);
      else if (choice == 2)
        made[n] = oz_graph_add(graph, last, add_conv(graph, other, 16, oz_conv_pointwise()));
      else
        made[n] = add_conv(graph, add_conv(graph, last, 32, oz_conv_pointwise()), 16,
                           oz_conv_pointwise());
    }
    check(test, graph, 0, 20); /* each norm can enlarge the rounding before it */
  }
}

static void assert_refused(const OzBackend *backend, OzGraph *owned, const char *operation) {
  g_autoptr(OzGraph) graph = owned;
  g_autoptr(GError) error = NULL;
  oz_graph_fuse(graph);
  oz_graph_plan_patches(graph);
  g_assert_false(backend->supports_on_patches(&graph->nodes[graph->n_nodes - 1]));
  g_assert_null(backend->open_patches(&graph, 1, &(OzDeviceInfo){0}, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
  g_assert_nonnull(strstr(error->message, operation));
}

static void test_unsupported_on_patches(const OzTestBackend *test) {
  const OzTensorShape shape = {{1, 8, 8}, 16};
  OzGraph *graph = oz_graph_new(shape);
  oz_graph_mirror(graph, OZ_INPUT, OZ_MIRROR_ROWS);
  assert_refused(test->backend, graph, "mirror");
  graph = oz_graph_new(shape);
  add_norm(graph, OZ_INPUT, OZ_NO_TENSOR, OZ_GELU);
  assert_refused(test->backend, graph, "instance norm");
  graph = oz_graph_new(shape);
  oz_graph_activate(graph, add_conv(graph, OZ_INPUT, 16, oz_conv_pointwise()), OZ_RELU);
  assert_refused(test->backend, graph, "convolution");

  OzConv convs[] = {padded(1, 3, 3, 1, 1), padded(1, 3, 3, 1, 1), transposed(1, 2, 2),
                    oz_conv_pointwise()};
  convs[0].dilation[2] = convs[1].groups = 2;
  convs[2].stride[1] = 1;
  for (size_t i = 0; i < G_N_ELEMENTS(convs); i++) {
    graph = oz_graph_new(shape);
    add_conv(graph, OZ_INPUT, i == 3 ? 5 : 16, convs[i]);
    assert_refused(test->backend, graph, "convolution");
  }
}

static void test_unsupported_on_slices(const OzTestBackend *test) {
  for (int is_pool = 0; is_pool < 2; is_pool++) {
    g_autoptr(OzGraph) graph = oz_graph_new((OzTensorShape){{1, 8, 8}, 16});
    g_autoptr(GError) error = NULL;
    if (is_pool)
      oz_graph_pool(graph, OZ_INPUT, (int[]){1, 2, 2});
    else
      add_norm(graph, OZ_INPUT, OZ_NO_TENSOR, OZ_IDENTITY);
    oz_graph_plan_memory(graph);
    g_assert_true(test->backend->supports_on_patches(&graph->nodes[1]));
    g_assert_false(test->backend->supports_on_slices(&graph->nodes[1]));
    g_assert_null(test->backend->open(graph, &error));
    g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
    g_assert_nonnull(strstr(error->message, is_pool ? "pool" : "instance norm"));
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  seeded = g_rand_new_with_seed(9);
  oz_test_backend_add("convolution", test_convolution);
  oz_test_backend_add("sum-in-place", test_sum_in_place);
  oz_test_backend_add("instance-norm", test_instance_norm);
  oz_test_backend_add("pool", test_pool);
  oz_test_backend_add("random-graphs", test_random_graphs);
  oz_test_backend_add("unsupported-on-patches", test_unsupported_on_patches);
  oz_test_backend_add("unsupported-on-slices", test_unsupported_on_slices);
  return g_test_run();
}
