/* Layers that find their weights under the names that PyTorch gives them. A missing or damaged
 * weight is recorded once and yields OZ_NO_TENSOR, which every later layer passes on. */
#pragma once

#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-weights.h"

typedef struct {
  OzGraph *graph;
  const OzWeights *weights;
  GError *error;
} OzBuild;

/* For square planes. Finishing gives the graph, or frees it and gives the first failure. */
OzBuild oz_build_start(const OzWeights *weights, int size, int channels);
OzGraph *oz_build_finish(OzBuild *build, GError **error);

/* A module's place in the network, such as "encoder.0.1.attention.". */
typedef struct {
  OzBuild *build;
  char prefix[96];
} OzScope;

OzScope oz_scope(OzScope parent, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* NULL after a failure. Free with g_free(). */
float *oz_scope_read(OzScope scope, const char *name, size_t count);

typedef enum { OZ_NO_BIAS, OZ_WITH_BIAS } OzBias;

OzTensor oz_layer_conv(OzScope scope, OzTensor x, int outputs, OzConv conv, OzBias has_bias);
OzTensor oz_layer_linear(OzScope scope, OzTensor x, int outputs, OzBias has_bias);
OzTensor oz_layer_norm(OzScope scope, OzTensor x);

/* A convolution "conv" with the batch normalisation "norm" folded into it. */
OzTensor oz_layer_conv_norm(OzScope scope, OzTensor x, int outputs, OzConv conv);
OzTensor oz_layer_conv_norm_relu(OzScope scope, OzTensor x, int outputs, OzConv conv);

/* The linear layers "fc1" and "fc2", which comes back to the width of `x`. */
OzTensor oz_layer_perceptron(OzScope scope, OzTensor x, int hidden, OzActivation activation);

/* Scores for a block of `factor` by `factor` pixels at each position. */
OzTensor oz_layer_classifier(OzScope scope, OzTensor x, int classes, int factor);
