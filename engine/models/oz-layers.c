#include "engine/models/oz-layers.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

OzBuild oz_build_start(const OzWeights *weights, int size, int channels) {
  return (OzBuild){.graph = oz_graph_new((OzTensorShape){{1, size, size}, channels}),
                   .weights = weights};
}

OzGraph *oz_build_finish(OzBuild *build, GError **error) {
  if (build->error == NULL)
    return build->graph;
  g_propagate_error(error, build->error);
  oz_graph_free(build->graph);
  return NULL;
}

OzScope oz_scope(OzScope parent, const char *format, ...) {
  size_t used = strlen(parent.prefix);
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(parent.prefix + used, sizeof parent.prefix - used, format, arguments);
  va_end(arguments);
  g_strlcat(parent.prefix, ".", sizeof parent.prefix);
  return parent;
}

float *oz_scope_read(OzScope scope, const char *name, size_t count) {
  if (scope.build->error != NULL)
    return NULL;
  g_autofree char *path = g_strconcat(scope.prefix, name, NULL);
  return oz_weights_read(scope.build->weights, path, count, &scope.build->error);
}

static size_t weights_per_output(OzScope scope, OzTensor x, const OzConv *conv) {
  size_t inputs = oz_graph_shape(scope.build->graph, x).channels / conv->groups;
  return inputs * conv->kernel[0] * conv->kernel[1] * conv->kernel[2];
}

OzTensor oz_layer_conv(OzScope scope, OzTensor x, int outputs, OzConv conv, OzBias has_bias) {
  size_t each = weights_per_output(scope, x, &conv);
  g_autofree float *weight = oz_scope_read(scope, "weight", each * outputs);
  g_autofree float *bias = has_bias ? oz_scope_read(scope, "bias", outputs) : NULL;
  if (scope.build->error != NULL)
    return OZ_NO_TENSOR;
  return oz_graph_conv(scope.build->graph, x, outputs, &conv, weight, bias);
}

OzTensor oz_layer_linear(OzScope scope, OzTensor x, int outputs, OzBias has_bias) {
  return oz_layer_conv(scope, x, outputs, oz_conv_2d(1, 1, 0), has_bias);
}

OzTensor oz_layer_norm(OzScope scope, OzTensor x) {
  int channels = oz_graph_shape(scope.build->graph, x).channels;
  g_autofree float *weight = oz_scope_read(scope, "weight", channels);
  g_autofree float *bias = oz_scope_read(scope, "bias", channels);
  if (scope.build->error != NULL)
    return OZ_NO_TENSOR;
  return oz_graph_layer_norm(scope.build->graph, x, weight, bias);
}

OzTensor oz_layer_conv_norm(OzScope scope, OzTensor x, int outputs, OzConv conv) {
  size_t each = weights_per_output(scope, x, &conv);
  g_autofree float *weight = oz_scope_read(scope, "conv.weight", each * outputs);
  g_autofree float *gain = oz_scope_read(scope, "norm.weight", outputs);
  g_autofree float *bias = oz_scope_read(scope, "norm.bias", outputs);
  g_autofree float *mean = oz_scope_read(scope, "norm.running_mean", outputs);
  g_autofree float *variance = oz_scope_read(scope, "norm.running_var", outputs);
  if (weight == NULL || gain == NULL || bias == NULL || mean == NULL || variance == NULL)
    return OZ_NO_TENSOR;
  for (int output = 0; output < outputs; output++) {
    if (variance[output] < 0) {
      oz_fail(&scope.build->error, OZ_ERROR_CORRUPT, _("A variance in the weights is negative"));
      return OZ_NO_TENSOR;
    }
    float scale = gain[output] / sqrtf(variance[output] + OZ_NORM_EPSILON);
    bias[output] -= mean[output] * scale;
    for (size_t i = 0; i < each; i++)
      weight[output * each + i] *= scale;
  }
  return oz_graph_conv(scope.build->graph, x, outputs, &conv, weight, bias);
}

OzTensor oz_layer_conv_norm_relu(OzScope scope, OzTensor x, int outputs, OzConv conv) {
  return oz_graph_activate(scope.build->graph, oz_layer_conv_norm(scope, x, outputs, conv),
                           OZ_RELU);
}

OzTensor oz_layer_perceptron(OzScope scope, OzTensor x, int hidden, OzActivation activation) {
  int width = oz_graph_shape(scope.build->graph, x).channels;
  x = oz_layer_linear(oz_scope(scope, "fc1"), x, hidden, OZ_WITH_BIAS);
  x = oz_graph_activate(scope.build->graph, x, activation);
  return oz_layer_linear(oz_scope(scope, "fc2"), x, width, OZ_WITH_BIAS);
}

OzTensor oz_layer_classifier(OzScope scope, OzTensor x, int classes, int factor) {
  x = oz_layer_linear(scope, x, classes * factor * factor, OZ_WITH_BIAS);
  return factor > 1 ? oz_graph_depth_to_space(scope.build->graph, x, factor) : x;
}
