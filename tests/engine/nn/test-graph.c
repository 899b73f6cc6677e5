/* That fusion and the memory plan achieve something; test-operations.c shows that they are right.
 */
#include "engine/nn/oz-graph.h"
#include "tests/support/oz-test.h"

static const OzTensorShape shape = {{1, 8, 8}, 16};

static OzTensor conv(OzGraph *graph, OzTensor x) {
  OzConv same_size = oz_conv_2d(3, 1, 1);
  return oz_graph_conv(graph, x, shape.channels, &same_size, NULL, NULL);
}

static void test_residual_block_becomes_one_node(void) {
  g_autoptr(OzGraph) graph = oz_graph_new(shape);
  oz_graph_add(graph, OZ_INPUT, oz_graph_activate(graph, conv(graph, OZ_INPUT), OZ_GELU));
  oz_graph_fuse(graph);
  g_assert_cmpint(graph->n_nodes, ==, 2);
  g_assert_cmpint(graph->nodes[1].activation, ==, OZ_GELU);
  g_assert_cmpint(graph->nodes[1].b, ==, OZ_INPUT);
}

static void test_tensor_read_twice_is_kept(void) {
  g_autoptr(OzGraph) graph = oz_graph_new(shape);
  OzTensor x = conv(graph, OZ_INPUT);
  oz_graph_concat(graph, oz_graph_activate(graph, x, OZ_RELU), x);
  oz_graph_fuse(graph);
  g_assert_cmpint(graph->n_nodes, ==, 4);
}

static void test_chain_needs_two_buffers(void) {
  g_autoptr(OzGraph) graph = oz_graph_new(shape);
  for (OzTensor x = OZ_INPUT; x < 20;)
    x = conv(graph, x);
  oz_graph_plan_memory(graph);
  g_assert_cmpuint(graph->arena_size, ==, 2 * oz_shape_count(shape));
}

static void test_missing_tensor_is_passed_on(void) {
  g_autoptr(OzGraph) graph = oz_graph_new(shape);
  g_assert_cmpint(oz_graph_add(graph, OZ_INPUT, conv(graph, OZ_NO_TENSOR)), ==, OZ_NO_TENSOR);
  g_assert_cmpint(graph->n_nodes, ==, 1);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/graph/residual-block-becomes-one-node", test_residual_block_becomes_one_node);
  g_test_add_func("/graph/tensor-read-twice-is-kept", test_tensor_read_twice_is_kept);
  g_test_add_func("/graph/chain-needs-two-buffers", test_chain_needs_two_buffers);
  g_test_add_func("/graph/missing-tensor-is-passed-on", test_missing_tensor_is_passed_on);
  return g_test_run();
}
