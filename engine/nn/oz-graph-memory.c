/* Gives each tensor its place in the arena, for slices and for patches. */
#include "engine/nn/oz-graph.h"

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

static int *find_last_reads(const OzGraph *graph) {
  int *last_read = g_new0(int, graph->n_nodes);
  for (int i = 1; i < graph->n_nodes; i++) {
    last_read[graph->nodes[i].a] = i;
    if (graph->nodes[i].b != OZ_NO_TENSOR)
      last_read[graph->nodes[i].b] = i;
  }
  return last_read;
}

void oz_graph_plan_memory(OzGraph *graph) {
  g_autofree int *last_read = find_last_reads(graph);
  graph->arena_size = 0;
  for (int i = 1; i < graph->n_nodes - 1; i++) {
    place(graph, i, last_read);
    graph->arena_size = MAX(graph->arena_size, end_of(&graph->nodes[i]));
  }
}

static void lay_out_panels(OzNode *node, int inputs) {
  const OzConv *conv = &node->conv;
  const size_t outputs = node->shape.channels, taps = node->n_weights / outputs / inputs;
  g_autofree float *given = node->weight;
  node->n_weights = outputs * oz_panel_length(conv, inputs);
  node->weight = aligned_alloc(OZ_PANEL * sizeof(float), node->n_weights * sizeof(float));
  if (node->weight == NULL)
    g_error("no memory for weights");
  memset(node->weight, 0, node->n_weights * sizeof(float));
  const size_t output_step = conv->transposed ? taps : inputs * taps;
  const size_t input_step = conv->transposed ? outputs * taps : taps;
  for (size_t first = 0; first < outputs; first += OZ_PANEL) {
    for (size_t input = 0; input < (size_t)inputs; input++) {
      for (size_t tap = 0; tap < taps; tap++) {
        float *row = node->weight + oz_panel_index(conv, inputs, first, tap, input);
        for (size_t i = 0; i < OZ_PANEL; i++)
          row[i] = given[(first + i) * output_step + input * input_step + tap];
      }
    }
  }
}

/* The operand whose place a node can take, or OZ_INPUT for none. */
static OzTensor overwritten_by(const OzGraph *graph, OzTensor tensor, const int *last_read) {
  const OzNode *node = &graph->nodes[tensor];
  const OzTensor operand = node->op == OZ_OP_INSTANCE_NORM ? node->a : node->b;
  return operand > OZ_INPUT && node->a != node->b && last_read[operand] == tensor ? operand
                                                                                  : OZ_INPUT;
}

static int compare_sizes(gconstpointer a, gconstpointer b, gpointer data) {
  const OzNode *nodes = data;
  const size_t of_a = oz_shape_count(nodes[*(const OzTensor *)a].shape);
  const size_t of_b = oz_shape_count(nodes[*(const OzTensor *)b].shape);
  return (of_a < of_b) - (of_a > of_b);
}

/* The largest tensors are placed first, so that small ones do not push them up. */
static void place_by_size(OzGraph *graph, GArray *tensors, const int *last_read) {
  g_array_sort_with_data(tensors, compare_sizes, graph->nodes);
  const OzTensor *order = (const OzTensor *)tensors->data;
  for (guint n = 0; n < tensors->len; n++) {
    OzNode *node = &graph->nodes[order[n]];
    node->offset = 0;
    for (gboolean moved = TRUE; moved;) {
      moved = FALSE;
      for (guint i = 0; i < n; i++) {
        const OzNode *other = &graph->nodes[order[i]];
        if (last_read[order[i]] >= order[n] && last_read[order[n]] >= order[i] &&
            other->offset < end_of(node) && node->offset < end_of(other)) {
          node->offset = end_of(other);
          moved = TRUE;
        }
      }
    }
    graph->arena_size = MAX(graph->arena_size, end_of(node));
  }
}

void oz_graph_plan_patches(OzGraph *graph) {
  g_autofree int *last_read = find_last_reads(graph);
  last_read[graph->n_nodes - 1] = graph->n_nodes;
  /* A tensor that is overwritten lives on as long as what overwrites it. */
  g_autofree int *lives_until = g_new0(int, graph->n_nodes);
  g_autofree OzTensor *owner = g_new0(OzTensor, graph->n_nodes);
  g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(OzTensor));
  for (OzTensor i = 1; i < graph->n_nodes; i++) {
    OzNode *node = &graph->nodes[i];
    /* A back end refuses a convolution that does not fit. */
    if (node->op == OZ_OP_CONV && oz_conv_fits_panels(node))
      lay_out_panels(node, graph->nodes[node->a].shape.channels);
    const OzTensor operand = overwritten_by(graph, i, last_read);
    owner[i] = operand != OZ_INPUT ? owner[operand] : i;
    lives_until[owner[i]] = MAX(i, last_read[i]);
    if (owner[i] == i)
      g_array_append_val(owners, i);
  }
  graph->arena_size = 0;
  place_by_size(graph, owners, lives_until);
  for (OzTensor i = 1; i < graph->n_nodes; i++)
    graph->nodes[i].offset = graph->nodes[owner[i]].offset;
  graph->for_patches = TRUE;
}
