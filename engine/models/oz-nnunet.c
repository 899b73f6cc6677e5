/* Weights have the names that nnU-Net gives them, after "fold0." and so on. Channels are padded to
 * whole panels with weights of zero, and a convolution's bias is left out where a norm would
 * subtract it again. */
#include "engine/models/oz-nnunet.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/oz-layers.h"

#define MAX_STAGES 12
#define MAX_BLOCKS 16
#define MAX_FEATURES 2048
#define MAX_CLASSES 1024

typedef struct {
  int features, blocks, decoder_convs;
  int kernel[3], stride[3];
} Stage;

typedef struct {
  gboolean residual;
  int n_stages;
  Stage stages[MAX_STAGES];
} Config;

/* A tensor, and how many of its channels are not padding. */
typedef struct {
  OzTensor tensor;
  int width;
} Map;

static const Map no_map = {OZ_NO_TENSOR, 0};

static int padded(int channels) {
  return (channels + OZ_PANEL - 1) / OZ_PANEL * OZ_PANEL;
}

static OzConv make_conv(const int kernel[3], const int stride[3]) {
  OzConv conv = oz_conv_pointwise();
  for (int axis = 0; axis < 3; axis++) {
    conv.kernel[axis] = kernel[axis];
    conv.padding[axis] = kernel[axis] / 2;
    conv.stride[axis] = stride != NULL ? stride[axis] : 1;
  }
  return conv;
}

static size_t count_taps(const OzConv *conv) {
  return (size_t)conv->kernel[0] * conv->kernel[1] * conv->kernel[2];
}

/* Part of each of `rows` rows, `step` apart, in a matrix of zeros. */
static float *pad(OzScope scope, const float *values, size_t rows, size_t length, size_t step,
                  size_t padded_length) {
  if (scope.build->error != NULL)
    return NULL;
  float *result =
      oz_try_alloc(padded((int)rows) * padded_length, sizeof *result, &scope.build->error);
  for (size_t row = 0; result != NULL && row < rows; row++)
    memcpy(result + row * padded_length, values + row * step, length * sizeof *result);
  return result;
}

static float *read_channels(OzScope scope, const char *name, int count) {
  g_autofree float *values = oz_scope_read(scope, name, count);
  return pad(scope, values, count, 1, 1, 1);
}

/* Each output's weights for `x` start `step` after the last one's. */
static Map convolve(OzScope scope, Map x, int outputs, OzConv conv, const float *weight,
                    size_t step) {
  OzGraph *graph = scope.build->graph;
  const size_t taps = count_taps(&conv), inputs = oz_graph_shape(graph, x.tensor).channels;
  g_autofree float *matrix = pad(scope, weight, outputs, x.width * taps, step, inputs * taps);
  if (matrix == NULL)
    return no_map;
  return (Map){oz_graph_conv(graph, x.tensor, padded(outputs), &conv, matrix, NULL), outputs};
}

static Map normalise(OzScope scope, Map x, Map residual, OzActivation activation) {
  g_autofree float *weight = read_channels(scope, "norm.weight", x.width);
  g_autofree float *bias = read_channels(scope, "norm.bias", x.width);
  if (bias == NULL)
    return no_map;
  x.tensor = oz_graph_instance_norm(scope.build->graph, x.tensor, weight, bias, residual.tensor,
                                    activation);
  return x;
}

static Map conv_norm(OzScope scope, Map x, int outputs, OzConv conv, Map residual,
                     OzActivation activation) {
  const size_t each = x.width * count_taps(&conv);
  g_autofree float *weight = oz_scope_read(scope, "conv.weight", outputs * each);
  return normalise(scope, convolve(scope, x, outputs, conv, weight, each), residual, activation);
}

static Map plain_block(OzScope scope, Map x, const Stage *stage, const int *stride) {
  return conv_norm(scope, x, stage->features, make_conv(stage->kernel, stride), no_map,
                   OZ_LEAKY_RELU);
}

static Map residual_block(OzScope scope, Map x, const Stage *stage, const int *stride) {
  const gboolean shrinks = stride != NULL && stride[0] * stride[1] * stride[2] > 1;
  Map shortcut = x;
  if (shrinks)
    shortcut.tensor = oz_graph_pool(scope.build->graph, x.tensor, stride);
  if (x.width != stage->features)
    shortcut = conv_norm(oz_scope(scope, "skip.%d", shrinks), shortcut, stage->features,
                         oz_conv_pointwise(), no_map, OZ_IDENTITY);
  x = plain_block(oz_scope(scope, "conv1"), x, stage, stride);
  return conv_norm(oz_scope(scope, "conv2"), x, stage->features, make_conv(stage->kernel, NULL),
                   shortcut, OZ_LEAKY_RELU);
}

static Map enlarge(OzScope scope, Map x, int outputs, const int stride[3]) {
  OzConv conv = make_conv(stride, stride);
  memset(conv.padding, 0, sizeof conv.padding);
  conv.transposed = TRUE;
  const size_t each = outputs * count_taps(&conv);
  g_autofree float *weight = oz_scope_read(scope, "weight", x.width * each);
  g_autofree float *matrix =
      pad(scope, weight, x.width, each, each, padded(outputs) * count_taps(&conv));
  g_autofree float *bias = read_channels(scope, "bias", outputs);
  if (bias == NULL)
    return no_map;
  return (Map){oz_graph_conv(scope.build->graph, x.tensor, padded(outputs), &conv, matrix, bias),
               outputs};
}

/* The enlarged map and the skipped one are never joined: each is convolved with its half of the
 * weights, and the second sum overwrites the first. So only two maps of this size are alive. */
static Map decode(OzScope decoder, int number, Map below, Map skip, const Stage *stage) {
  const OzScope first = oz_scope(decoder, "stages.%d.convs.0", number);
  const OzConv conv = make_conv(stage->kernel, NULL);
  const size_t half = stage->features * count_taps(&conv);
  g_autofree float *weight = oz_scope_read(first, "conv.weight", 2 * half * stage->features);
  if (weight == NULL)
    return no_map;
  const Map from_skip = convolve(first, skip, stage->features, conv, weight + half, 2 * half);
  Map x =
      enlarge(oz_scope(decoder, "transpconvs.%d", number), below, stage->features, stage[1].stride);
  x = convolve(first, x, stage->features, conv, weight, 2 * half);
  x.tensor = oz_graph_add(decoder.build->graph, from_skip.tensor, x.tensor);
  x = normalise(first, x, no_map, OZ_LEAKY_RELU);
  for (int i = 1; i < stage->decoder_convs; i++)
    x = plain_block(oz_scope(decoder, "stages.%d.convs.%d", number, i), x, stage, NULL);
  return x;
}

static void add_network(OzScope fold, const Config *config) {
  Map x = {OZ_INPUT, oz_graph_shape(fold.build->graph, OZ_INPUT).channels}, skips[MAX_STAGES];
  if (config->residual)
    x = plain_block(oz_scope(fold, "encoder.stem.convs.0"), x, config->stages, NULL);
  for (int s = 0; s < config->n_stages; s++) {
    const Stage *stage = &config->stages[s];
    for (int i = 0; i < stage->blocks; i++) {
      const int *stride = i == 0 ? stage->stride : NULL;
      x = config->residual
              ? residual_block(oz_scope(fold, "encoder.stages.%d.blocks.%d", s, i), x, stage,
                               stride)
              : plain_block(oz_scope(fold, "encoder.stages.%d.0.convs.%d", s, i), x, stage, stride);
    }
    skips[s] = x;
  }
  for (int s = config->n_stages - 2, number = 0; s >= 0; s--, number++)
    x = decode(oz_scope(fold, "decoder"), number, x, skips[s], &config->stages[s]);
}

static void add_classifier(OzScope fold, int number, const Config *config, OzEnsemble *ensemble) {
  const OzScope scope = oz_scope(fold, "decoder.seg_layers.%d", config->n_stages - 2);
  const size_t width = config->stages[0].features, step = ensemble->padded_classes;
  g_autofree float *weight = oz_scope_read(scope, "weight", width * ensemble->classes);
  g_autofree float *bias = oz_scope_read(scope, "bias", ensemble->classes);
  for (size_t c = 0; bias != NULL && c < (size_t)ensemble->classes; c++) {
    for (size_t i = 0; i < width; i++)
      ensemble->weight[((size_t)number * ensemble->features + i) * step + c] =
          weight[c * width + i];
    const float earlier = number > 0 ? ensemble->bias[(number - 1) * step + c] : 0;
    ensemble->bias[number * step + c] = earlier + (bias[c] - earlier) / (float)(number + 1);
  }
}

/* `shape` is that of the stage before, and becomes this one's. */
static gboolean read_stage(JsonObject *json, gboolean is_first, Stage *stage, OzTensorShape *shape,
                           GError **error) {
  if (!oz_json_int(json, "features", 1, MAX_FEATURES, &stage->features, error) ||
      !oz_json_int(json, "blocks", 1, MAX_BLOCKS, &stage->blocks, error) ||
      !oz_json_int(json, "decoder_convs", 1, MAX_BLOCKS, &stage->decoder_convs, error) ||
      !oz_json_ints(json, "kernel", 1, 7, stage->kernel, 3, 3, error) ||
      !oz_json_ints(json, "stride", 1, is_first ? 1 : 4, stage->stride, 3, 3, error))
    return FALSE;
  for (int axis = 0; axis < 3; axis++) {
    if (stage->kernel[axis] % 2 == 0 || shape->size[axis] % stage->stride[axis] != 0)
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("Its patch, kernels and strides do not fit together"));
    shape->size[axis] /= stage->stride[axis];
  }
  shape->channels = padded(stage->features);
  return oz_shape_count(*shape) <= G_MAXINT32 ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Its patch is too large"));
}

static gboolean read_config(JsonObject *json, OzTensorShape shape, Config *config, GError **error) {
  JsonArray *stages = oz_json_objects(json, "stages", error);
  if (stages == NULL)
    return FALSE;
  config->n_stages = (int)json_array_get_length(stages);
  if (config->n_stages < 2 || config->n_stages > MAX_STAGES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A network can have 2 to %d stages"), MAX_STAGES);
  for (int s = 0; s < config->n_stages; s++)
    if (!read_stage(json_array_get_object_element(stages, s), s == 0, &config->stages[s], &shape,
                    error))
      return FALSE;
  return TRUE;
}

OzEnsemble *oz_nnunet_build(gboolean residual, JsonObject *configuration, const OzPlans *plans,
                            const OzWeights *weights, const char *prefix, GError **error) {
  g_autoptr(OzEnsemble) ensemble = g_new0(OzEnsemble, 1);
  const OzTensorShape input = {{plans->patch[0], plans->patch[1], plans->patch[2]},
                               plans->n_channels};
  Config config = {.residual = residual};
  if (!oz_json_int(configuration, "folds", 1, OZ_MAX_FOLDS, &ensemble->n_folds, error) ||
      !oz_json_int(configuration, "classes", 1, MAX_CLASSES, &ensemble->classes, error) ||
      !read_config(configuration, input, &config, error))
    return NULL;
  ensemble->features = padded(config.stages[0].features);
  ensemble->padded_classes = padded(ensemble->classes);
  const size_t n_biases = (size_t)ensemble->n_folds * ensemble->padded_classes;
  ensemble->bias = g_new0(float, n_biases);
  ensemble->weight = g_new0(float, n_biases * ensemble->features);

  for (int number = 0; number < ensemble->n_folds; number++) {
    OzBuild build = {.graph = oz_graph_new(input), .weights = weights};
    const OzScope fold = oz_scope((OzScope){.build = &build}, "%sfold%d", prefix, number);
    add_network(fold, &config);
    add_classifier(fold, number, &config, ensemble);
    OzGraph *graph = ensemble->graphs[number] = oz_build_finish(&build, error);
    if (graph == NULL)
      return NULL;
    oz_graph_fuse(graph);
    oz_graph_plan_patches(graph);
  }
  return g_steal_pointer(&ensemble);
}

void oz_ensemble_free(OzEnsemble *ensemble) {
  for (int i = 0; i < OZ_MAX_FOLDS; i++)
    g_clear_pointer(&ensemble->graphs[i], oz_graph_free);
  g_free(ensemble->weight);
  g_free(ensemble->bias);
  g_free(ensemble);
}
