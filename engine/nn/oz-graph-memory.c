#include "nn/oz-graph.h"

static size_t end_of(const OzNode *node) {
  size_t units = (oz_shape_count(node->shape) + OZ_ARENA_ALIGNMENT - 1) / OZ_ARENA_ALIGNMENT;
  return node->offset + units * OZ_ARENA_ALIGNMENT;
}

/* Moves a node up from the arena's start to the first gap between those still to be read. Low
 * places are reused soonest, while they are still in the cache. */
static void place(OzGraph *graph, OzTensor tensor, const int *last_read) {
  OzNode *node = &graph->nodes[tensor];
  node->offset = 0;
  for (gboolean moved = TRUE; moved;) {
    moved = FALSE;
    for (int i = 1; i < tensor; i++) {
      const OzNode *other = &graph->nodes[i];
      if (last_read[i] >= tensor && other->offset < end_of(node) && node->offset < end_of(other)) {
        node->offset = end_of(other);
        moved = TRUE;
      }
    }
  }
}

void oz_graph_plan_memory(OzGraph *graph) {
  g_autofree int *last_read = g_new0(int, graph->n_nodes);
  for (int i = 1; i < graph->n_nodes; i++) {
    last_read[graph->nodes[i].a] = i;
    if (graph->nodes[i].b != OZ_NO_TENSOR)
      last_read[graph->nodes[i].b] = i;
  }
  graph->arena_size = 0;
  for (int i = 1; i < graph->n_nodes - 1; i++) {
    place(graph, i, last_read);
    graph->arena_size = MAX(graph->arena_size, end_of(&graph->nodes[i]));
  }
}
