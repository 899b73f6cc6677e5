#include "engine/nn/oz-graph-support.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

static const char *const op_names[] = {
    [OZ_OP_INPUT] = "input",
    [OZ_OP_CONV] = "convolution",
    [OZ_OP_ACTIVATE] = "activation",
    [OZ_OP_ADD] = "sum",
    [OZ_OP_MUL] = "gate",
    [OZ_OP_LAYER_NORM] = "layer norm",
    [OZ_OP_ATTENTION] = "attention",
    [OZ_OP_AVG_POOL_2D] = "average pool 2D",
    [OZ_OP_GLOBAL_MEAN] = "global mean",
    [OZ_OP_GLOBAL_MAX] = "global max",
    [OZ_OP_MEAN_AND_MAX] = "mean and max",
    [OZ_OP_CONCAT] = "concatenation",
    [OZ_OP_DEPTH_TO_SPACE] = "depth to space",
    [OZ_OP_SPACE_TO_DEPTH] = "space to depth",
    [OZ_OP_MIRROR] = "mirror",
    [OZ_OP_ADD_CONSTANT] = "add constant",
    [OZ_OP_INSTANCE_NORM] = "instance norm",
    [OZ_OP_POOL] = "pool",
};

G_STATIC_ASSERT(G_N_ELEMENTS(op_names) == OZ_N_OPS);

gboolean oz_graph_check_support(const OzGraph *graph, OzSupportsFunc supports, GError **error) {
  for (const OzNode *node = graph->nodes + 1; node < graph->nodes + graph->n_nodes; node++)
    if (!supports(node))
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     /* Translators: %s is a kind of layer, in English. */
                     _("This device cannot run the network’s “%s” operation"), op_names[node->op]);
  return TRUE;
}

gboolean oz_node_is_for_slices(const OzNode *node) {
  switch (node->op) {
  case OZ_OP_CONV:
  case OZ_OP_ACTIVATE:
  case OZ_OP_ADD:
  case OZ_OP_MUL:
  case OZ_OP_LAYER_NORM:
  case OZ_OP_ATTENTION:
  case OZ_OP_AVG_POOL_2D:
  case OZ_OP_GLOBAL_MEAN:
  case OZ_OP_GLOBAL_MAX:
  case OZ_OP_MEAN_AND_MAX:
  case OZ_OP_CONCAT:
  case OZ_OP_DEPTH_TO_SPACE:
  case OZ_OP_SPACE_TO_DEPTH:
  case OZ_OP_MIRROR:
  case OZ_OP_ADD_CONSTANT:
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean is_conv_for_patches(const OzNode *node) {
  const OzConv *conv = &node->conv;
  for (int axis = 0; axis < 3; axis++)
    if (conv->dilation[axis] != 1 ||
        (conv->transposed &&
         (conv->stride[axis] != conv->kernel[axis] || conv->padding[axis] != 0)))
      return FALSE;
  return oz_conv_fits_panels(node) && node->activation == OZ_IDENTITY &&
         (!conv->transposed || node->b == OZ_NO_TENSOR);
}

gboolean oz_node_is_for_patches(const OzNode *node) {
  switch (node->op) {
  case OZ_OP_CONV:
    return is_conv_for_patches(node);
  case OZ_OP_INSTANCE_NORM:
    return node->shape.channels % OZ_PANEL == 0 &&
           (node->activation == OZ_IDENTITY || node->activation == OZ_LEAKY_RELU);
  case OZ_OP_POOL:
    return TRUE;
  default:
    return FALSE;
  }
}
