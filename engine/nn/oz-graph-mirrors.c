#include "engine/nn/oz-graph.h"

/* Appends a copy of the first `count` nodes that reads `input` instead. Returns its output. */
static OzTensor repeat(OzGraph *graph, int count, OzTensor input) {
  const int shift = graph->n_nodes - 1;
  graph->nodes = g_renew(OzNode, graph->nodes, shift + count);
  for (int i = 1; i < count; i++) {
    OzNode node = graph->nodes[i];
    node.a = node.a == OZ_INPUT ? input : node.a + shift;
    if (node.b != OZ_NO_TENSOR)
      node.b = node.b == OZ_INPUT ? input : node.b + shift;
    node.weight = g_memdup2(node.weight, node.n_weights * sizeof *node.weight);
    node.bias = g_memdup2(node.bias, node.n_biases * sizeof *node.bias);
    graph->nodes[graph->n_nodes++] = node;
  }
  return graph->n_nodes - 1;
}

void oz_graph_sum_mirrors(OzGraph *graph) {
  const int count = graph->n_nodes;
  OzTensor sum = count - 1;
  for (OzMirror mirror = OZ_MIRROR_COLUMNS; mirror <= OZ_MIRROR_BOTH; mirror++) {
    OzTensor scores = repeat(graph, count, oz_graph_mirror(graph, OZ_INPUT, mirror));
    sum = oz_graph_add(graph, sum, oz_graph_mirror(graph, scores, mirror));
  }
}
