#include "engine/nn/oz-graph.h"

/* Makes `host`, the later of the node's inputs, compute the node too, if it can. */
static gboolean absorb(OzNode *host, const OzNode *node) {
  gboolean is_open_conv = host->op == OZ_OP_CONV && host->b == OZ_NO_TENSOR;
  if (node->op == OZ_OP_ACTIVATE && node->activation != OZ_LEAKY_RELU &&
      host->activation == OZ_IDENTITY && (is_open_conv || host->op == OZ_OP_ADD)) {
    host->activation = node->activation;
    return TRUE;
  }
  if (node->op == OZ_OP_ADD && node->activation == OZ_IDENTITY && is_open_conv) {
    host->b = MIN(node->a, node->b);
    return TRUE;
  }
  return FALSE;
}

void oz_graph_fuse(OzGraph *graph) {
  g_autofree int *readers = g_new0(int, graph->n_nodes);
  for (int i = 1; i < graph->n_nodes; i++) {
    readers[graph->nodes[i].a]++;
    if (graph->nodes[i].b != OZ_NO_TENSOR)
      readers[graph->nodes[i].b]++;
  }

  g_autofree OzTensor *renumbered = g_new0(OzTensor, graph->n_nodes);
  int kept = 1;
  for (int i = 1; i < graph->n_nodes; i++) {
    OzNode node = graph->nodes[i];
    /* Only the node just before can be the host, so that the output stays last. */
    gboolean follows_host = MAX(node.a, node.b) == i - 1 && readers[i - 1] == 1;
    node.a = renumbered[node.a];
    if (node.b != OZ_NO_TENSOR)
      node.b = renumbered[node.b];
    if (!follows_host || !absorb(&graph->nodes[kept - 1], &node))
      graph->nodes[kept++] = node;
    renumbered[i] = kept - 1;
  }
  graph->n_nodes = kept;
}
