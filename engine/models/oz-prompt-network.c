/* The twin of training/prompt/network.py. */
#include "engine/models/oz-prompt-network.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/oz-layers.h"

#define MAX_STAGES 6

static const OzConv halving = {{2, 2, 2}, {2, 2, 2}, {1, 1, 1}, {0, 0, 0}, 1, FALSE};
static const OzConv doubling = {{2, 2, 2}, {2, 2, 2}, {1, 1, 1}, {0, 0, 0}, 1, TRUE};
static const OzConv keeping = {{3, 3, 3}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, 1, FALSE};

static OzTensor unit(OzScope scope, OzTensor x, int width, OzConv conv, OzTensor residual) {
  x = oz_layer_conv(oz_scope(scope, "conv"), x, width, conv, OZ_NO_BIAS);
  g_autofree float *weight = oz_scope_read(scope, "norm.weight", width);
  g_autofree float *bias = oz_scope_read(scope, "norm.bias", width);
  if (bias == NULL)
    return OZ_NO_TENSOR;
  return oz_graph_instance_norm(scope.build->graph, x, weight, bias, residual, OZ_LEAKY_RELU);
}

static OzTensor stage(OzScope scope, OzTensor x, int width, int blocks, OzConv resize,
                      OzTensor skip) {
  x = unit(oz_scope(scope, "resize"), x, width, resize, skip);
  for (int i = 0; i < blocks; i++)
    x = unit(oz_scope(scope, "blocks.%d", i), x, width, keeping, x);
  return x;
}

/* Its outputs are padded to a panel with weights of zero. */
static void classify(OzScope scope, OzTensor x, int width) {
  const size_t outputs = OZ_PROMPT_RATING + 1;
  g_autofree float *weight = oz_scope_read(scope, "weight", outputs * width);
  g_autofree float *bias = oz_scope_read(scope, "bias", outputs);
  if (bias == NULL)
    return;
  g_autofree float *padded_weight = g_new0(float, (size_t)OZ_PANEL *width);
  float padded_bias[OZ_PANEL] = {0};
  memcpy(padded_weight, weight, outputs * width * sizeof *weight);
  memcpy(padded_bias, bias, outputs * sizeof *bias);
  const OzConv conv = oz_conv_pointwise();
  oz_graph_conv(scope.build->graph, x, OZ_PANEL, &conv, padded_weight, padded_bias);
}

OzGraph *oz_prompt_network_build(JsonObject *configuration, const OzWeights *weights,
                                 GError **error) {
  int size, widths[MAX_STAGES], blocks[MAX_STAGES];
  if (!oz_json_int(configuration, "size", 16, 128, &size, error))
    return NULL;
  const int n = oz_json_ints(configuration, "widths", OZ_PANEL, 512, widths, 1, MAX_STAGES, error);
  if (n == 0 || !oz_json_ints(configuration, "blocks", 0, 8, blocks, n, n, error))
    return NULL;
  gboolean fits = size % (1 << n) == 0;
  for (int s = 0; s < n; s++)
    fits = fits && widths[s] % OZ_PANEL == 0;
  if (!fits) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("Its patch, kernels and strides do not fit together"));
    return NULL;
  }

  const OzTensorShape input = {{size, size, size}, OZ_PROMPT_CHANNELS};
  OzBuild build = {.graph = oz_graph_new(input), .weights = weights};
  const OzScope root = {.build = &build};
  OzTensor x = OZ_INPUT, skips[MAX_STAGES];
  for (int s = 0; s < n; s++)
    x = skips[s] =
        stage(oz_scope(root, "encoder.%d", s), x, widths[s], blocks[s], halving, OZ_NO_TENSOR);
  for (int s = n - 2; s >= 0; s--)
    x = stage(oz_scope(root, "decoder.%d", n - 2 - s), x, widths[s], 1, doubling, skips[s]);
  classify(oz_scope(root, "classify"), x, widths[0]);
  OzGraph *graph = oz_build_finish(&build, error);
  if (graph != NULL)
    oz_graph_plan_patches(graph);
  return graph;
}
