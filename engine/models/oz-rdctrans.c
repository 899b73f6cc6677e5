/* Sections and figures are those of the paper. */
#include "engine/models/oz-rdctrans.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/oz-layers.h"

#define STAGES 4
#define STRIDE 16
#define MAX_WIDTH 4096

typedef struct {
  int in_channels, classes, size, stem_kernel, stem_width;
  int blocks[STAGES], width, inner_width, group_widths[STAGES];
  gboolean dilated;                          /* the paper's second ablation */
  int layers, token_width, heads, mlp_ratio; /* its first has no layers */
  int decoder_widths[STAGES], n_decoders;
} Config;

static gboolean config_fits_together(const Config *config) {
  for (int stage = 0; stage < STAGES; stage++)
    if ((config->inner_width << stage) % config->group_widths[stage] != 0)
      return FALSE;
  return config->size % STRIDE == 0 && config->stem_kernel % 2 == 1 &&
         config->token_width % (4 * config->heads) == 0 &&
         config->token_width / config->heads <= OZ_MAX_HEAD_WIDTH;
}

static gboolean read_config(JsonObject *json, Config *config, GError **error) {
  return oz_json_int(json, "in_channels", 1, 64, &config->in_channels, error) &&
         oz_json_int(json, "classes", 2, 1024, &config->classes, error) &&
         oz_json_int(json, "size", STRIDE, STRIDE * OZ_MAX_WINDOW, &config->size, error) &&
         oz_json_int(json, "stem_kernel", 1, 15, &config->stem_kernel, error) &&
         oz_json_int(json, "stem_width", 1, MAX_WIDTH, &config->stem_width, error) &&
         oz_json_ints(json, "blocks", 1, 64, config->blocks, STAGES, STAGES, error) &&
         oz_json_int(json, "width", 1, MAX_WIDTH / 8, &config->width, error) &&
         oz_json_int(json, "inner_width", 1, MAX_WIDTH / 8, &config->inner_width, error) &&
         oz_json_ints(json, "group_widths", 1, MAX_WIDTH, config->group_widths, STAGES, STAGES,
                      error) &&
         oz_json_boolean(json, "dilated", &config->dilated, error) &&
         oz_json_int(json, "layers", 0, 64, &config->layers, error) &&
         oz_json_int(json, "token_width", 4, MAX_WIDTH, &config->token_width, error) &&
         oz_json_int(json, "heads", 1, 64, &config->heads, error) &&
         oz_json_int(json, "mlp_ratio", 1, 16, &config->mlp_ratio, error) &&
         (config->n_decoders = oz_json_ints(json, "decoder_widths", 1, MAX_WIDTH,
                                            config->decoder_widths, STAGES - 1, STAGES, error)) &&
         (config_fits_together(config) ||
          oz_fail(error, OZ_ERROR_CORRUPT, _("The network’s sizes do not fit together")));
}

/* Section 3.2. Only the last stage is dilated, and it keeps its input's size (section 3.3). */
static OzTensor bottleneck(OzScope scope, const Config *config, OzTensor x, int stage,
                           gboolean first) {
  const int inner = config->inner_width << stage, outputs = config->width << stage;
  const int stride = first && stage < STAGES - 1 ? 2 : 1;
  const int dilation = config->dilated && stage == STAGES - 1 ? 2 : 1;
  OzConv grouped = oz_conv_2d(3, stride, dilation);
  grouped.dilation[1] = grouped.dilation[2] = dilation;
  grouped.groups = inner / config->group_widths[stage];

  OzTensor shortcut =
      first ? oz_layer_conv_norm(oz_scope(scope, "shortcut"), x, outputs, oz_conv_2d(1, stride, 0))
            : x;
  x = oz_layer_conv_norm_relu(oz_scope(scope, "reduce"), x, inner, oz_conv_2d(1, 1, 0));
  x = oz_layer_conv_norm_relu(oz_scope(scope, "grouped"), x, inner, grouped);
  x = oz_layer_conv_norm(oz_scope(scope, "expand"), x, outputs, oz_conv_2d(1, 1, 0));
  OzGraph *graph = scope.build->graph;
  return oz_graph_activate(graph, oz_graph_add(graph, x, shortcut), OZ_RELU);
}

/* Section 3.4. One window covers all tokens. */
static OzTensor transformer_layer(OzScope scope, const Config *config, OzTensor x) {
  OzGraph *graph = scope.build->graph;
  const int width = config->token_width;
  const OzAttention attention = {.head_width = width / config->heads,
                                 .window = config->size / STRIDE};
  OzTensor y = oz_layer_norm(oz_scope(scope, "norm1"), x);
  y = oz_layer_linear(oz_scope(scope, "qkv"), y, 3 * width, OZ_WITH_BIAS);
  y = oz_graph_attention(graph, y, &attention, NULL);
  x = oz_graph_add(graph, x, oz_layer_linear(oz_scope(scope, "proj"), y, width, OZ_WITH_BIAS));
  y = oz_layer_norm(oz_scope(scope, "norm2"), x);
  return oz_graph_add(graph, x, oz_layer_perceptron(scope, y, config->mlp_ratio * width, OZ_RELU));
}

static OzTensor transformer(OzScope scope, const Config *config, OzTensor x) {
  const size_t side = config->size / STRIDE;
  g_autofree float *position = oz_scope_read(scope, "position", side * side * config->token_width);
  x = oz_layer_linear(oz_scope(scope, "embed"), x, config->token_width, OZ_WITH_BIAS);
  x = oz_graph_offset(scope.build->graph, x, position);
  for (int layer = 0; layer < config->layers; layer++)
    x = transformer_layer(oz_scope(scope, "layers.%d", layer), config, x);
  return oz_layer_norm(oz_scope(scope, "norm"), x);
}

/* Figure 4a. The upsampling is U-Net's: a transposed convolution of 2 by 2. */
static OzTensor decoder_module(OzScope scope, OzTensor x, const OzTensor *skip, int outputs) {
  OzGraph *graph = scope.build->graph;
  x = oz_layer_linear(oz_scope(scope, "up"), x, 4 * outputs, OZ_NO_BIAS);
  x = oz_graph_depth_to_space(graph, x, 2);
  if (skip != NULL)
    x = oz_graph_concat(graph, x, *skip);
  x = oz_layer_conv_norm_relu(oz_scope(scope, "conv1"), x, outputs, oz_conv_2d(3, 1, 1));
  return oz_layer_conv_norm_relu(oz_scope(scope, "conv2"), x, outputs, oz_conv_2d(3, 1, 1));
}

/* Figure 2. */
static void network(OzScope root, const Config *config) {
  OzTensor features[STAGES];
  OzTensor x = oz_layer_conv_norm_relu(oz_scope(root, "stem"), OZ_INPUT, config->stem_width,
                                       oz_conv_2d(config->stem_kernel, 2, config->stem_kernel / 2));
  for (int stage = 0; stage < STAGES; stage++) {
    features[stage] = x;
    for (int block = 0; block < config->blocks[stage]; block++)
      x = bottleneck(oz_scope(root, "encoder.%d.%d", stage, block), config, x, stage, block == 0);
  }
  if (config->layers > 0)
    x = transformer(oz_scope(root, "transformer"), config, x);
  for (int i = 0; i < config->n_decoders; i++)
    x = decoder_module(oz_scope(root, "decoder.%d", i), x, i <= 2 ? &features[2 - i] : NULL,
                       config->decoder_widths[i]);
  oz_layer_classifier(oz_scope(root, "classify"), x, config->classes,
                      config->n_decoders == STAGES ? 1 : 2);
}

OzGraph *oz_rdctrans_build(JsonObject *configuration, const OzWeights *weights, GError **error) {
  Config config;
  if (!read_config(configuration, &config, error))
    return NULL;
  OzBuild build = oz_build_start(weights, config.size, config.in_channels);
  network((OzScope){.build = &build}, &config);
  return oz_build_finish(&build, error);
}
