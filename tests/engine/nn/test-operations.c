/* Each operation, fused and planned on a back end, against the reference on the graph as built. */
#include <math.h>

#include "tests/engine/nn/oz-reference.h"
#include "tests/engine/nn/oz-test-backend.h"
#include "tests/support/oz-test.h"

#define SAMPLES 2

static GRand *seeded;

static const OzTensorShape shapes[] = {
    {{1, 1, 1}, 3}, {{1, 6, 10}, 1}, {{1, 5, 7}, 13}, {{1, 12, 6}, 32}, {{3, 4, 2}, 36}};

static void run(const OzBackend *backend, OzRunner *runner, const float *input, int count,
                int first_plane) {
  g_autoptr(GError) error = NULL;
  if (backend->write_input(runner, input, count, &error))
    backend->run(runner, first_plane, count, &error);
  g_assert_no_error(error);
}

/* Takes the graph. The samples after ours in the ring of scores guard against stray writes. */
static void check_with(const OzTestBackend *test, OzGraph *owned, double input_scale,
                       double slack) {
  g_autoptr(OzGraph) graph = owned;
  g_autoptr(GError) error = NULL;
  size_t n_in = oz_shape_count(graph->nodes[OZ_INPUT].shape);
  size_t n_out = oz_shape_count(oz_graph_output_shape(graph));
  g_autofree float *input = oz_test_random_floats(seeded, (SAMPLES + 1) * n_in, input_scale);
  double *expected[SAMPLES + 1];
  for (int i = 0; i <= SAMPLES; i++)
    expected[i] = oz_reference_run(graph, input + i * n_in);

  oz_graph_fuse(graph);
  oz_graph_plan_memory(graph);
  OzRunner *runner = test->backend->open(graph, &error);
  /* Not fatal, so that one run on a GPU shows every case that its libraries decline. */
  if (runner == NULL) {
    g_printerr("%s\n", error->message);
    g_test_fail();
    for (int i = 0; i <= SAMPLES; i++)
      g_free(expected[i]);
    return;
  }
  g_autofree float *swapped = g_memdup2(input, (SAMPLES + 1) * n_in * sizeof *input);
  memset(swapped, 0, SAMPLES * n_in * sizeof *input);
  run(test->backend, runner, swapped, SAMPLES + 1, 0);
  run(test->backend, runner, input, SAMPLES, 0);

  g_autofree float *actual = g_new(float, (SAMPLES + 1) * n_out);
  g_assert_true(test->backend->read_scores(runner, 0, SAMPLES + 1, actual, NULL));
  for (int i = 0; i <= SAMPLES; i++) {
    g_assert_cmpfloat(oz_test_relative_error(actual + i * n_out, expected[i], n_out), <,
                      slack * test->tolerance);
    g_free(expected[i]);
  }
  test->backend->close(runner);
}

static void check(const OzTestBackend *test, OzGraph *graph) {
  check_with(test, graph, 2, 1);
}

static OzTensor random_conv(OzGraph *graph, OzTensor x, int outputs, OzConv conv) {
  int each = oz_graph_shape(graph, x).channels / conv.groups * conv.kernel[0] * conv.kernel[1] *
             conv.kernel[2];
  g_autofree float *weight = oz_test_random_floats(seeded, (size_t)each * outputs, 2 / sqrt(each));
  g_autofree float *bias = oz_test_random_floats(seeded, outputs, 1);
  return oz_graph_conv(graph, x, outputs, &conv, weight, bias);
}

static OzTensor random_linear(OzGraph *graph, OzTensor x, int outputs) {
  return random_conv(graph, x, outputs, oz_conv_2d(1, 1, 0));
}

static void test_convolution(const OzTestBackend *test) {
  const struct {
    OzTensorShape input;
    int outputs;
    OzConv conv;
  } cases[] = {
      {{{1, 1, 1}, 64}, 4, oz_conv_2d(1, 1, 0)},
      {{{1, 9, 11}, 32}, 14, oz_conv_2d(1, 1, 0)},
      {{{1, 9, 11}, 16}, 32, oz_conv_2d(1, 2, 0)},
      {{{1, 13, 10}, 5}, 16, oz_conv_2d(3, 2, 1)},
      {{{1, 7, 15}, 24}, 40, oz_conv_2d(3, 1, 1)},
      {{{1, 9, 14}, 24}, 40, oz_conv_2d(3, 1, 1)},
      {{{1, 22, 19}, 8}, 8, oz_conv_2d(3, 1, 1)},
      {{{1, 8, 8}, 16}, 112, oz_conv_2d(3, 1, 1)},
      {{{1, 10, 8}, 24}, 32, {{1, 3, 3}, {1, 1, 1}, {1, 1, 1}, {0, 1, 1}, 2, FALSE}},
      {{{1, 10, 13}, 32}, 32, {{1, 3, 3}, {1, 1, 1}, {1, 1, 1}, {0, 1, 1}, 2, FALSE}},
      {{{1, 11, 19}, 10}, 64, {{1, 3, 3}, {1, 2, 2}, {1, 2, 2}, {0, 2, 2}, 2, FALSE}},
      {{{1, 12, 8}, 3}, 9, oz_conv_2d(4, 4, 0)},
      {{{1, 5, 14}, 2}, 1, oz_conv_2d(7, 1, 3)},
      {{{1, 9, 8}, 32}, 48, {{1, 3, 3}, {1, 1, 1}, {1, 2, 2}, {0, 2, 2}, 4, FALSE}},
      {{{1, 6, 7}, 6}, 6, {{1, 3, 3}, {1, 2, 1}, {1, 1, 1}, {0, 1, 1}, 6, FALSE}},
      {{{5, 6, 7}, 8}, 11, {{3, 3, 3}, {2, 1, 2}, {1, 1, 1}, {1, 1, 1}, 1, FALSE}},
      {{{4, 7, 5}, 4}, 8, {{1, 3, 2}, {1, 2, 1}, {1, 1, 2}, {0, 1, 0}, 2, FALSE}},
      {{{1, 5, 6}, 16}, 8, {{1, 2, 2}, {1, 2, 2}, {1, 1, 1}, {0, 0, 0}, 1, TRUE}},
      {{{1, 4, 3}, 6}, 10, {{1, 3, 4}, {1, 2, 3}, {1, 1, 1}, {0, 1, 1}, 2, TRUE}},
      {{{3, 2, 5}, 9}, 5, {{2, 1, 3}, {2, 1, 2}, {1, 1, 1}, {0, 0, 1}, 1, TRUE}},
      {{{2, 3, 3}, 8}, 8, {{2, 2, 2}, {1, 1, 1}, {1, 2, 1}, {0, 0, 0}, 2, TRUE}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    OzGraph *graph = oz_graph_new(cases[i].input);
    random_conv(graph, OZ_INPUT, cases[i].outputs, cases[i].conv);
    check(test, graph);
  }
}

/* Equal inputs and weights give the largest sums that a product of integers can meet. */
static void test_largest_sums(const OzTestBackend *test) {
  for (int channels = 8; channels <= 512; channels *= 8) {
    for (int kernel = 1; kernel <= 3; kernel++) {
      const OzTensorShape shape = {{1, 8, 8}, channels};
      const size_t count = MAX(oz_shape_count(shape), (size_t)8 * channels * kernel * kernel);
      g_autofree float *ones = g_new(float, count);
      for (size_t i = 0; i < count; i++)
        ones[i] = 1;
      OzGraph *graph = oz_graph_new(shape);
      const OzConv conv = oz_conv_2d(kernel, 1, kernel / 2);
      oz_graph_conv(graph, oz_graph_offset(graph, OZ_INPUT, ones), 8, &conv, ones, NULL);
      check_with(test, graph, 1e-4, 10);
    }
  }
}

static void test_fused_convolution(const OzTestBackend *test) {
  for (OzActivation activation = OZ_IDENTITY; activation <= OZ_SIGMOID; activation++) {
    for (int variant = 0; variant < 8; variant++) {
      int kernel = variant & 1 ? 3 : 1, channels = variant & 2 ? 16 : 11;
      OzGraph *graph = oz_graph_new((OzTensorShape){{1, 8, 9}, channels});
      OzTensor x = random_conv(graph, OZ_INPUT, channels, oz_conv_2d(kernel, 1, kernel / 2));
      x = oz_graph_activate(graph, x, activation);
      if (variant & 4)
        oz_graph_add(graph, OZ_INPUT, x);
      check(test, graph);
    }
  }
}

static void test_activation_and_sum(const OzTestBackend *test) {
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    for (OzActivation activation = OZ_RELU; activation <= OZ_SIGMOID; activation++) {
      OzGraph *graph = oz_graph_new(shapes[i]);
      OzTensor x = oz_graph_activate(graph, OZ_INPUT, activation);
      x = oz_graph_activate(graph, oz_graph_add(graph, x, OZ_INPUT), activation);
      oz_graph_add(graph, x, OZ_INPUT);
      check_with(test, graph, 6, 1);
    }
  }
}

static void test_layer_norm(const OzTestBackend *test) {
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    OzGraph *graph = oz_graph_new(shapes[i]);
    g_autofree float *weight = oz_test_random_floats(seeded, shapes[i].channels, 2);
    g_autofree float *bias = oz_test_random_floats(seeded, shapes[i].channels, 1);
    oz_graph_layer_norm(graph, OZ_INPUT, weight, bias);
    check(test, graph);
  }
}

static void test_attention(const OzTestBackend *test) {
  const struct {
    int rows, columns, heads;
    OzAttention attention;
    double input_scale;
  } cases[] = {
      {14, 14, 2, {16, 7, 0, 100}, 2}, {14, 14, 2, {16, 7, 3, 100}, 2},
      {7, 7, 1, {32, 7, 0, 0}, 2},     {8, 12, 3, {8, 4, 2, 0}, 2},
      {9, 11, 1, {4, 5, 1, 100}, 2},   {1, 1, 2, {12, 1, 0, 100}, 2},
      {16, 16, 1, {4, 16, 0, 100}, 2}, {3, 4, 1, {64, 3, 1, 100}, 2},
      {18, 17, 2, {4, 18, 0, 0}, 2}, /* more queries than a GPU block has threads */
      {7, 7, 1, {16, 7, 0, 100}, 9}, /* scores that overflow a careless softmax */
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const OzAttention *attention = &cases[i].attention;
    size_t span = 2 * attention->window - 1;
    g_autofree float *bias = attention->rope_base == 0
                                 ? oz_test_random_floats(seeded, cases[i].heads * span * span, 2)
                                 : NULL;
    OzGraph *graph = oz_graph_new((OzTensorShape){{1, cases[i].rows, cases[i].columns},
                                                  3 * cases[i].heads * attention->head_width});
    oz_graph_attention(graph, OZ_INPUT, attention, bias);
    /* Errors in the scores grow with their size. */
    check_with(test, graph, cases[i].input_scale, pow(cases[i].input_scale / 2, 2));
  }
}

static void test_pooling(const OzTestBackend *test) {
  /* A mean near zero enlarges the rounding, so each back end gets the same values. */
  g_rand_set_seed(seeded, 1);
  OzTensor (*const pools[])(OzGraph *, OzTensor) = {oz_graph_global_mean, oz_graph_global_max,
                                                    oz_graph_mean_and_max};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    for (size_t pool = 0; pool < G_N_ELEMENTS(pools); pool++) {
      OzGraph *graph = oz_graph_new(shapes[i]);
      pools[pool](graph, OZ_INPUT);
      check_with(test, graph, 2, 5); /* a mean is much smaller than its terms */
    }
  }
}

static void test_gates(const OzTestBackend *test) {
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    OzGraph *graph = oz_graph_new(shapes[i]);
    oz_graph_gate(graph, OZ_INPUT, oz_graph_global_max(graph, OZ_INPUT));
    check(test, graph);
    graph = oz_graph_new(shapes[i]);
    oz_graph_gate(graph, OZ_INPUT, random_linear(graph, OZ_INPUT, 1));
    check(test, graph);
  }
}

static void test_concat(const OzTestBackend *test) {
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    OzGraph *graph = oz_graph_new(shapes[i]);
    oz_graph_concat(graph, OZ_INPUT, oz_graph_mean_and_max(graph, OZ_INPUT));
    check(test, graph);
  }
}

static void test_blocks(const OzTestBackend *test) {
  OzTensor (*const changes[])(OzGraph *, OzTensor, int) = {oz_graph_mean, oz_graph_depth_to_space,
                                                           oz_graph_space_to_depth};
  for (size_t change = 0; change < G_N_ELEMENTS(changes); change++) {
    for (int f = 2; f <= 4; f++) {
      OzGraph *graph = oz_graph_new((OzTensorShape){{f - 1, 3 * f, 5 * f}, 3 * f * f});
      changes[change](graph, OZ_INPUT, f);
      check(test, graph);
    }
  }
}

static void test_mirror_and_offset(const OzTestBackend *test) {
  const OzTensorShape shape = {{1, 5, 7}, 3};
  for (OzMirror mirror = OZ_MIRROR_COLUMNS; mirror <= OZ_MIRROR_BOTH; mirror++) {
    OzGraph *graph = oz_graph_new(shape);
    g_autofree float *offsets = oz_test_random_floats(seeded, oz_shape_count(shape), 1);
    oz_graph_offset(graph, oz_graph_mirror(graph, OZ_INPUT, mirror), offsets);
    check(test, graph);
  }
}

/* Tensors with all manner of lifetimes, to try fusion and the memory plan. */
static void test_random_graphs(const OzTestBackend *test) {
  for (int round = 0; round < 30; round++) {
    OzGraph *graph = oz_graph_new((OzTensorShape){{1, 4, 6}, 8});
    OzTensor made[16] = {OZ_INPUT};
    for (int n = 1; n < (int)G_N_ELEMENTS(made); n++) {
      OzTensor last = made[n - 1], other = made[g_rand_int_range(seeded, 0, n)];
      int choice = g_rand_int_range(seeded, 0, 5);
      made[n] = choice == 0   ? random_linear(graph, last, 8)
                : choice == 1 ? oz_graph_activate(graph, last, g_rand_int_range(seeded, OZ_GELU, 4))
                : choice == 2 ? oz_graph_add(graph, other, last)
                : choice == 3 ? oz_graph_add(graph, last, random_linear(graph, other, 8))
                              : random_linear(graph, oz_graph_concat(graph, last, other), 8);
    }
    check_with(test, graph, 2, 5);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  seeded = g_rand_new_with_seed(7);
  oz_test_backend_add("convolution", test_convolution);
  oz_test_backend_add("largest-sums", test_largest_sums);
  oz_test_backend_add("fused-convolution", test_fused_convolution);
  oz_test_backend_add("activation-and-sum", test_activation_and_sum);
  oz_test_backend_add("layer-norm", test_layer_norm);
  oz_test_backend_add("attention", test_attention);
  oz_test_backend_add("pooling", test_pooling);
  oz_test_backend_add("gates", test_gates);
  oz_test_backend_add("concat", test_concat);
  oz_test_backend_add("blocks", test_blocks);
  oz_test_backend_add("mirror-and-offset", test_mirror_and_offset);
  oz_test_backend_add("random-graphs", test_random_graphs);
  return g_test_run();
}
