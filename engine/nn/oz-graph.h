/* A network as a list of operations on one sample. Building checks shapes and computes nothing:
 *
 *   g_autoptr(OzGraph) graph = oz_graph_new((OzTensorShape){{1, 224, 224}, 5});
 *   OzTensor x = oz_graph_conv(graph, OZ_INPUT, 16, &conv, weight, bias);
 *   oz_graph_activate(graph, x, OZ_RELU);   // the last node is the output
 *   oz_graph_fuse(graph);
 *   oz_graph_plan_memory(graph);
 *
 * A graph is plain data, which back ends read directly. */
#pragma once

#include <glib.h>

/* Elements lie channels-last: [depth][height][width][channel]. */
typedef struct {
  int size[3];
  int channels;
} OzTensorShape;

/* The place of the node that computes it. A builder given OZ_NO_TENSOR returns the same, so that
 * an architecture need check for a missing weight only once, at its end. */
typedef int OzTensor;
#define OZ_INPUT 0
#define OZ_NO_TENSOR (-1)

typedef enum {
  OZ_OP_INPUT,
  OZ_OP_CONV,           /* activation(conv(a) + bias), plus b if there is one */
  OZ_OP_ACTIVATE,       /* activation(a) */
  OZ_OP_ADD,            /* activation(a + b) */
  OZ_OP_MUL,            /* a * b, where b has one value for each channel or for each position */
  OZ_OP_LAYER_NORM,     /* over channels, then * weight + bias */
  OZ_OP_ATTENTION,      /* a holds queries, keys and values side by side */
  OZ_OP_AVG_POOL_2D,    /* over each block of `factor` by `factor` pixels */
  OZ_OP_GLOBAL_MEAN,    /* over all positions */
  OZ_OP_GLOBAL_MAX,     /* over all positions */
  OZ_OP_MEAN_AND_MAX,   /* over channels, giving two */
  OZ_OP_CONCAT,         /* the channels of a, then of b */
  OZ_OP_DEPTH_TO_SPACE, /* channels [row][column][c] become a block of `factor` by `factor` */
  OZ_OP_SPACE_TO_DEPTH, /* the reverse */
  OZ_OP_MIRROR,         /* rows or columns in reverse */
  OZ_OP_ADD_CONSTANT,   /* a + weight, which has a's shape */
  OZ_OP_INSTANCE_NORM,  /* over positions, then activation(that * weight + bias + b) */
  OZ_OP_POOL,           /* the mean of each `block` of voxels */
} OzOp;

#define OZ_N_OPS (OZ_OP_POOL + 1)

typedef enum { OZ_MIRROR_COLUMNS = 1, OZ_MIRROR_ROWS, OZ_MIRROR_BOTH } OzMirror;

typedef enum { OZ_IDENTITY, OZ_RELU, OZ_GELU, OZ_SIGMOID, OZ_LEAKY_RELU } OzActivation;

#define OZ_LEAKY_SLOPE 0.01f
#define OZ_NORM_EPSILON 1e-5f

/* As in PyTorch. Weights are [output][input / groups][depth][height][width], and padding is zeros
 * on both sides. When transposed, they are [input][output / groups][...], and padding is cropped.
 */
typedef struct {
  int kernel[3], stride[3], dilation[3], padding[3];
  int groups;
  gboolean transposed;
} OzConv;

#define OZ_MAX_WINDOW 32
#define OZ_MAX_HEAD_WIDTH 64

/* Self-attention within square windows whose borders lie at shift + n * window. The windows at the
 * edges of a shifted layer are smaller, which is what Swin's roll and mask amount to.
 *
 * With RoPE, each pair of neighbouring channels in a head's first half is rotated by the token's
 * row in its window, and in the second half by its column. The node's weight then holds
 * [window][head_width / 4][cosine, sine]. Its bias, if any, is added to the scores:
 * [head][query row - key row + window - 1][likewise for columns]. */
typedef struct {
  int head_width; /* a multiple of 4 */
  int window, shift;
  double rope_base; /* 0 for no rotation */
} OzAttention;

typedef struct {
  OzOp op;
  OzTensorShape shape;
  OzTensor a, b;
  OzActivation activation;
  float *weight, *bias;
  size_t n_weights, n_biases;
  union {
    OzConv conv;
    OzAttention attention;
    int factor;
    OzMirror mirror;
    int block[3];
  };
  size_t
      offset; /* in the arena, in elements; the input lies outside it, as does a slice's output */
} OzNode;

/* Of offsets, in elements: what cuDNN and cuBLAS assume of a tensor in half precision. */
#define OZ_ARENA_ALIGNMENT 128

typedef struct {
  OzNode *nodes;
  int n_nodes;
  size_t arena_size;    /* elements for one sample */
  gboolean for_patches; /* see oz_graph_plan_patches() */
} OzGraph;

/* Outputs in one panel of weights. */
#define OZ_PANEL 16

/* The products that make one output of a convolution, or the 1 by 1 convolutions of all taps of a
 * transposed one, rounded up to whole panels. */
static inline size_t oz_panel_length(const OzConv *conv, int inputs) {
  size_t length = (size_t)conv->kernel[0] * conv->kernel[1] * conv->kernel[2] * inputs;
  return (length + OZ_PANEL - 1) / OZ_PANEL * OZ_PANEL;
}

static inline gboolean oz_conv_fits_panels(const OzNode *node) {
  return node->shape.channels % OZ_PANEL == 0 && node->conv.groups == 1;
}

/* Where a graph for patches keeps a weight: [output / OZ_PANEL][tap][input][output % OZ_PANEL]. */
static inline size_t oz_panel_index(const OzConv *conv, int inputs, size_t output, size_t tap,
                                    size_t input) {
  return (output / OZ_PANEL * oz_panel_length(conv, inputs) + tap * inputs + input) * OZ_PANEL +
         output % OZ_PANEL;
}

static inline size_t oz_shape_positions(OzTensorShape shape) {
  return (size_t)shape.size[0] * shape.size[1] * shape.size[2];
}

static inline size_t oz_shape_count(OzTensorShape shape) {
  return oz_shape_positions(shape) * shape.channels;
}

static inline OzTensorShape oz_graph_output_shape(const OzGraph *graph) {
  return graph->nodes[graph->n_nodes - 1].shape;
}

/* Of 1 by 1 by 1, and so a matrix product. */
static inline OzConv oz_conv_pointwise(void) {
  OzConv conv = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, 1, FALSE};
  return conv;
}

/* Libraries have better kernels for a plane than for a volume of depth 1. */
static inline gboolean oz_conv_is_flat(const OzConv *conv, OzTensorShape input) {
  return input.size[0] == 1 && conv->kernel[0] == 1 && conv->padding[0] == 0;
}

OzGraph *oz_graph_new(OzTensorShape input);
void oz_graph_free(OzGraph *graph);

/* All zeros for OZ_NO_TENSOR. */
OzTensorShape oz_graph_shape(const OzGraph *graph, OzTensor x);

/* A square kernel in the plane, padded by `padding`. */
OzConv oz_conv_2d(int kernel, int stride, int padding);

/* Weights and biases are copied. A convolution's or attention's bias can be NULL. */
OzTensor oz_graph_conv(OzGraph *graph, OzTensor x, int outputs, const OzConv *conv,
                       const float *weight, const float *bias);
OzTensor oz_graph_layer_norm(OzGraph *graph, OzTensor x, const float *weight, const float *bias);
OzTensor oz_graph_attention(OzGraph *graph, OzTensor qkv, const OzAttention *attention,
                            const float *bias);
OzTensor oz_graph_activate(OzGraph *graph, OzTensor x, OzActivation activation);
OzTensor oz_graph_add(OzGraph *graph, OzTensor a, OzTensor b);
OzTensor oz_graph_gate(OzGraph *graph, OzTensor x, OzTensor gate);
OzTensor oz_graph_concat(OzGraph *graph, OzTensor a, OzTensor b);
OzTensor oz_graph_mean(OzGraph *graph, OzTensor x, int factor);
OzTensor oz_graph_global_mean(OzGraph *graph, OzTensor x);
OzTensor oz_graph_global_max(OzGraph *graph, OzTensor x);
OzTensor oz_graph_mean_and_max(OzGraph *graph, OzTensor x);
OzTensor oz_graph_depth_to_space(OzGraph *graph, OzTensor x, int factor);
OzTensor oz_graph_space_to_depth(OzGraph *graph, OzTensor x, int factor);
OzTensor oz_graph_mirror(OzGraph *graph, OzTensor x, OzMirror mirror);
OzTensor oz_graph_offset(OzGraph *graph, OzTensor x, const float *offsets);

/* These two are only for patches. `residual` can be OZ_NO_TENSOR. */
OzTensor oz_graph_instance_norm(OzGraph *graph, OzTensor x, const float *weight, const float *bias,
                                OzTensor residual, OzActivation activation);
OzTensor oz_graph_pool(OzGraph *graph, OzTensor x, const int block[3]);

/* Makes the output the sum of what the graph gives for its input and for the three mirror images of
 * that, each mirrored back. */
void oz_graph_sum_mirrors(OzGraph *graph);

/* Folds activations and residual sums into the nodes before them. Renumbers the tensors. */
void oz_graph_fuse(OzGraph *graph);

/* Gives each tensor a place in the arena that no other uses while it is alive. */
void oz_graph_plan_memory(OzGraph *graph);

/* Instead of that, for a fused graph whose one sample is large: lays the weights out in panels, and
 * lets a norm or a sum overwrite an operand that nothing else will read. */
void oz_graph_plan_patches(OzGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzGraph, oz_graph_free)
