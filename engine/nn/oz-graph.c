#include "engine/nn/oz-graph.h"

#include <math.h>

static OzTensor append(OzGraph *graph, OzNode node) {
  graph->nodes = g_renew(OzNode, graph->nodes, graph->n_nodes + 1);
  graph->nodes[graph->n_nodes] = node;
  return graph->n_nodes++;
}

static OzNode unary(const OzGraph *graph, OzOp op, OzTensor x) {
  return (OzNode){.op = op, .shape = graph->nodes[x].shape, .a = x, .b = OZ_NO_TENSOR};
}

static OzNode binary(const OzGraph *graph, OzOp op, OzTensor a, OzTensor b) {
  return (OzNode){.op = op, .shape = graph->nodes[a].shape, .a = a, .b = b};
}

static float *copy_or_zeros(const float *values, size_t count) {
  return values != NULL ? g_memdup2(values, count * sizeof *values) : g_new0(float, count);
}

G_GNUC_UNUSED static gboolean same_size(OzTensorShape a, OzTensorShape b) {
  return memcmp(a.size, b.size, sizeof a.size) == 0;
}

OzGraph *oz_graph_new(OzTensorShape input) {
  OzGraph *graph = g_new0(OzGraph, 1);
  append(graph, (OzNode){.op = OZ_OP_INPUT, .shape = input, .a = OZ_NO_TENSOR, .b = OZ_NO_TENSOR});
  return graph;
}

void oz_graph_free(OzGraph *graph) {
  for (int i = 0; i < graph->n_nodes; i++) {
    g_free(graph->nodes[i].weight);
    g_free(graph->nodes[i].bias);
  }
  g_free(graph->nodes);
  g_free(graph);
}

OzTensorShape oz_graph_shape(const OzGraph *graph, OzTensor x) {
  return x == OZ_NO_TENSOR ? (OzTensorShape){0} : graph->nodes[x].shape;
}

OzConv oz_conv_2d(int kernel, int stride, int padding) {
  return (OzConv){
      {1, kernel, kernel}, {1, stride, stride}, {1, 1, 1}, {0, padding, padding}, 1, FALSE};
}

OzTensor oz_graph_conv(OzGraph *graph, OzTensor x, int outputs, const OzConv *conv,
                       const float *weight, const float *bias) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_CONV, x);
  g_assert(node.shape.channels % conv->groups == 0 && outputs % conv->groups == 0);
  node.conv = *conv;
  node.n_weights = (size_t)outputs * (node.shape.channels / conv->groups);
  node.shape.channels = outputs;
  for (int axis = 0; axis < 3; axis++) {
    int reach = conv->dilation[axis] * (conv->kernel[axis] - 1) + 1;
    int *size = &node.shape.size[axis], stride = conv->stride[axis],
        padded = 2 * conv->padding[axis];
    *size = conv->transposed ? (*size - 1) * stride + reach - padded
                             : (*size + padded - reach + stride) / stride;
    g_assert(*size > 0);
    node.n_weights *= conv->kernel[axis];
  }
  node.n_biases = outputs;
  node.weight = copy_or_zeros(weight, node.n_weights);
  node.bias = copy_or_zeros(bias, node.n_biases);
  return append(graph, node);
}

OzTensor oz_graph_layer_norm(OzGraph *graph, OzTensor x, const float *weight, const float *bias) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_LAYER_NORM, x);
  node.n_weights = node.n_biases = node.shape.channels;
  node.weight = copy_or_zeros(weight, node.n_weights);
  node.bias = copy_or_zeros(bias, node.n_biases);
  return append(graph, node);
}

static void add_rope_table(OzNode *node) {
  int pairs = node->attention.head_width / 4;
  node->n_weights = (size_t)node->attention.window * pairs * 2;
  float *entry = node->weight = g_new(float, node->n_weights);
  for (int position = 0; position < node->attention.window; position++) {
    for (int pair = 0; pair < pairs; pair++) {
      double angle = position * pow(node->attention.rope_base, -(double)pair / pairs);
      *entry++ = (float)cos(angle);
      *entry++ = (float)sin(angle);
    }
  }
}

OzTensor oz_graph_attention(OzGraph *graph, OzTensor qkv, const OzAttention *attention,
                            const float *bias) {
  if (qkv == OZ_NO_TENSOR)
    return qkv;
  OzNode node = unary(graph, OZ_OP_ATTENTION, qkv);
  g_assert(node.shape.size[0] == 1 && node.shape.channels % (3 * attention->head_width) == 0);
  g_assert(attention->head_width % 4 == 0 && attention->head_width <= OZ_MAX_HEAD_WIDTH);
  g_assert(attention->shift < attention->window && attention->window <= OZ_MAX_WINDOW);
  node.attention = *attention;
  node.shape.channels /= 3;
  if (attention->rope_base > 0)
    add_rope_table(&node);
  if (bias != NULL) {
    size_t span = 2 * attention->window - 1;
    node.n_biases = node.shape.channels / attention->head_width * span * span;
    node.bias = copy_or_zeros(bias, node.n_biases);
  }
  return append(graph, node);
}

OzTensor oz_graph_activate(OzGraph *graph, OzTensor x, OzActivation activation) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_ACTIVATE, x);
  node.activation = activation;
  return append(graph, node);
}

OzTensor oz_graph_add(OzGraph *graph, OzTensor a, OzTensor b) {
  if (a == OZ_NO_TENSOR || b == OZ_NO_TENSOR)
    return OZ_NO_TENSOR;
  g_assert(memcmp(&graph->nodes[a].shape, &graph->nodes[b].shape, sizeof(OzTensorShape)) == 0);
  return append(graph, binary(graph, OZ_OP_ADD, a, b));
}

OzTensor oz_graph_gate(OzGraph *graph, OzTensor x, OzTensor gate) {
  if (x == OZ_NO_TENSOR || gate == OZ_NO_TENSOR)
    return OZ_NO_TENSOR;
  G_GNUC_UNUSED OzTensorShape shape = graph->nodes[x].shape, gates = graph->nodes[gate].shape;
  g_assert((oz_shape_positions(gates) == 1 && gates.channels == shape.channels) ||
           (same_size(gates, shape) && gates.channels == 1));
  return append(graph, binary(graph, OZ_OP_MUL, x, gate));
}

OzTensor oz_graph_concat(OzGraph *graph, OzTensor a, OzTensor b) {
  if (a == OZ_NO_TENSOR || b == OZ_NO_TENSOR)
    return OZ_NO_TENSOR;
  OzNode node = binary(graph, OZ_OP_CONCAT, a, b);
  g_assert(same_size(node.shape, graph->nodes[b].shape));
  node.shape.channels += graph->nodes[b].shape.channels;
  return append(graph, node);
}

static OzTensor shrink(OzGraph *graph, OzOp op, OzTensor x, int factor, int channel_factor) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, op, x);
  g_assert(node.shape.size[1] % factor == 0 && node.shape.size[2] % factor == 0);
  node.factor = factor;
  node.shape.size[1] /= factor;
  node.shape.size[2] /= factor;
  node.shape.channels *= channel_factor;
  return append(graph, node);
}

OzTensor oz_graph_mean(OzGraph *graph, OzTensor x, int factor) {
  return shrink(graph, OZ_OP_AVG_POOL_2D, x, factor, 1);
}

OzTensor oz_graph_space_to_depth(OzGraph *graph, OzTensor x, int factor) {
  return shrink(graph, OZ_OP_SPACE_TO_DEPTH, x, factor, factor * factor);
}

OzTensor oz_graph_depth_to_space(OzGraph *graph, OzTensor x, int factor) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_DEPTH_TO_SPACE, x);
  g_assert(node.shape.channels % (factor * factor) == 0);
  node.factor = factor;
  node.shape.size[1] *= factor;
  node.shape.size[2] *= factor;
  node.shape.channels /= factor * factor;
  return append(graph, node);
}

static OzTensor global_pool(OzGraph *graph, OzOp op, OzTensor x) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, op, x);
  node.shape = (OzTensorShape){{1, 1, 1}, node.shape.channels};
  return append(graph, node);
}

OzTensor oz_graph_global_mean(OzGraph *graph, OzTensor x) {
  return global_pool(graph, OZ_OP_GLOBAL_MEAN, x);
}

OzTensor oz_graph_global_max(OzGraph *graph, OzTensor x) {
  return global_pool(graph, OZ_OP_GLOBAL_MAX, x);
}

OzTensor oz_graph_mean_and_max(OzGraph *graph, OzTensor x) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_MEAN_AND_MAX, x);
  node.shape.channels = 2;
  return append(graph, node);
}

OzTensor oz_graph_mirror(OzGraph *graph, OzTensor x, OzMirror mirror) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_MIRROR, x);
  g_assert(node.shape.size[0] == 1);
  node.mirror = mirror;
  return append(graph, node);
}

OzTensor oz_graph_offset(OzGraph *graph, OzTensor x, const float *offsets) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_ADD_CONSTANT, x);
  node.n_weights = oz_shape_count(node.shape);
  node.weight = copy_or_zeros(offsets, node.n_weights);
  return append(graph, node);
}

OzTensor oz_graph_instance_norm(OzGraph *graph, OzTensor x, const float *weight, const float *bias,
                                OzTensor residual, OzActivation activation) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = binary(graph, OZ_OP_INSTANCE_NORM, x, residual);
  g_assert(residual == OZ_NO_TENSOR ||
           memcmp(&node.shape, &graph->nodes[residual].shape, sizeof(OzTensorShape)) == 0);
  node.activation = activation;
  node.n_weights = node.n_biases = node.shape.channels;
  node.weight = copy_or_zeros(weight, node.n_weights);
  node.bias = copy_or_zeros(bias, node.n_biases);
  return append(graph, node);
}

OzTensor oz_graph_pool(OzGraph *graph, OzTensor x, const int block[3]) {
  if (x == OZ_NO_TENSOR)
    return x;
  OzNode node = unary(graph, OZ_OP_POOL, x);
  for (int axis = 0; axis < 3; axis++) {
    g_assert(node.shape.size[axis] % block[axis] == 0);
    node.block[axis] = block[axis];
    node.shape.size[axis] /= block[axis];
  }
  return append(graph, node);
}
