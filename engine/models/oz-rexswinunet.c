/* Sections and equations are those of the paper. */
#include "engine/models/oz-rexswinunet.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/oz-layers.h"

#define ROPE_BASE 100.0
#define GATE_REDUCTION 16
#define MAX_STAGES 6

typedef struct {
  int in_channels, classes, size, width, stages, blocks, head_width, window, mlp_ratio;
  gboolean rope, scar, xskip;     /* the paper's three changes to Swin-Unet */
  gboolean conv_stem, local_conv; /* ours, for training without pretrained weights */
  int conv_stages;                /* likewise */
  gboolean sharp_head;
} Config;

static int stage_size(const Config *config, int stage) {
  return config->size >> (stage + 2);
}

static gboolean config_fits_together(const Config *config) {
  for (int stage = 0; stage < config->stages; stage++)
    if (stage_size(config, stage) > config->window && stage_size(config, stage) % config->window)
      return FALSE;
  return config->size % (2 << config->stages) == 0 && config->head_width % 4 == 0 &&
         config->width % config->head_width == 0;
}

static gboolean read_config(JsonObject *json, Config *config, GError **error) {
  return oz_json_int(json, "in_channels", 1, 64, &config->in_channels, error) &&
         oz_json_int(json, "classes", 2, 1024, &config->classes, error) &&
         oz_json_int(json, "size", 8, 1024, &config->size, error) &&
         oz_json_int(json, "width", 4, 1024, &config->width, error) &&
         oz_json_int(json, "stages", 2, MAX_STAGES, &config->stages, error) &&
         oz_json_int(json, "blocks", 1, 32, &config->blocks, error) &&
         oz_json_int(json, "head_width", 4, OZ_MAX_HEAD_WIDTH, &config->head_width, error) &&
         oz_json_int(json, "window", 1, OZ_MAX_WINDOW, &config->window, error) &&
         oz_json_int(json, "mlp_ratio", 1, 16, &config->mlp_ratio, error) &&
         oz_json_boolean(json, "rope", &config->rope, error) &&
         oz_json_boolean(json, "scar", &config->scar, error) &&
         oz_json_boolean(json, "xskip", &config->xskip, error) &&
         oz_json_boolean(json, "conv_stem", &config->conv_stem, error) &&
         oz_json_boolean(json, "local_conv", &config->local_conv, error) &&
         (!json_object_has_member(json, "conv_stages") ||
          oz_json_int(json, "conv_stages", 0, config->stages - 1, &config->conv_stages, error)) &&
         oz_json_flag(json, "sharp_head", &config->sharp_head, error) &&
         (config_fits_together(config) ||
          oz_fail(error, OZ_ERROR_CORRUPT, _("The network’s sizes do not fit together")));
}

static int width_of(OzScope scope, OzTensor x) {
  return oz_graph_shape(scope.build->graph, x).channels;
}

static OzTensor conv_norm_relu(OzScope scope, OzTensor x, int outputs, int stride) {
  return oz_layer_conv_norm_relu(scope, x, outputs, oz_conv_2d(3, stride, 1));
}

/* Section 2.2. */
static OzTensor window_attention(OzScope scope, const Config *config, OzTensor x, int stage,
                                 gboolean shifted) {
  int width = width_of(scope, x), size = stage_size(config, stage);
  OzAttention attention = {
      .head_width = config->head_width,
      .window = MIN(config->window, size),
      .shift = shifted && size > config->window ? config->window / 2 : 0,
      .rope_base = config->rope ? ROPE_BASE : 0,
  };
  size_t span = 2 * attention.window - 1, heads = width / config->head_width;
  g_autofree float *bias =
      config->rope ? NULL : oz_scope_read(scope, "position_bias", heads * span * span);
  x = oz_layer_linear(oz_scope(scope, "qkv"), x, 3 * width, OZ_WITH_BIAS);
  x = oz_graph_attention(scope.build->graph, x, &attention, bias);
  return oz_layer_linear(oz_scope(scope, "proj"), x, width, OZ_WITH_BIAS);
}

static OzTensor swin_blocks(OzScope parent, const Config *config, OzTensor x, int stage) {
  OzGraph *graph = parent.build->graph;
  int width = width_of(parent, x);
  for (int block = 0; block < config->blocks; block++) {
    OzScope scope = oz_scope(parent, "%d.%d", stage, block);
    if (stage < config->conv_stages || (config->local_conv && stage < config->stages - 1))
      x = oz_graph_add(graph, x, conv_norm_relu(oz_scope(scope, "local"), x, width, 1));
    if (stage < config->conv_stages)
      continue;
    OzTensor y = oz_layer_norm(oz_scope(scope, "norm1"), x);
    y = window_attention(oz_scope(scope, "attention"), config, y, stage, block % 2 == 1);
    x = oz_graph_add(graph, x, y);
    y = oz_layer_norm(oz_scope(scope, "norm2"), x);
    x = oz_graph_add(graph, x, oz_layer_perceptron(scope, y, config->mlp_ratio * width, OZ_GELU));
  }
  return x;
}

/* The perceptron of squeeze-excitation and of CBAM's channel attention. */
static OzTensor bottleneck(OzScope scope, OzTensor x) {
  return oz_layer_perceptron(scope, x, MAX(width_of(scope, x) / GATE_REDUCTION, 4), OZ_RELU);
}

static OzTensor sigmoid_gate(OzGraph *graph, OzTensor x, OzTensor logits) {
  return oz_graph_gate(graph, x, oz_graph_activate(graph, logits, OZ_SIGMOID));
}

/* Section 2.4. */
static OzTensor scar(OzScope scope, OzTensor x) {
  OzGraph *graph = scope.build->graph;
  int width = 2 * width_of(scope, x);
  OzTensor y = oz_layer_conv_norm(oz_scope(scope, "main"), x, width, oz_conv_2d(3, 2, 1));
  y = sigmoid_gate(graph, y, bottleneck(oz_scope(scope, "excite"), oz_graph_global_mean(graph, y)));
  x = oz_layer_conv_norm(oz_scope(scope, "shortcut"), x, width, oz_conv_2d(1, 2, 0));
  return oz_graph_activate(graph, oz_graph_add(graph, y, x), OZ_RELU);
}

/* Equation 13, which SCAR replaces. */
static OzTensor patch_merging(OzScope scope, OzTensor x) {
  int width = 2 * width_of(scope, x);
  x = oz_layer_norm(oz_scope(scope, "norm"), oz_graph_space_to_depth(scope.build->graph, x, 2));
  return oz_layer_linear(oz_scope(scope, "reduce"), x, width, OZ_NO_BIAS);
}

static OzTensor patch_expanding(OzScope scope, OzTensor x, int outputs, int factor) {
  x = oz_layer_linear(oz_scope(scope, "expand"), x, outputs * factor * factor, OZ_NO_BIAS);
  x = oz_graph_depth_to_space(scope.build->graph, x, factor);
  return oz_layer_norm(oz_scope(scope, "norm"), x);
}

static OzTensor cbam(OzScope scope, OzTensor x) {
  OzGraph *graph = scope.build->graph;
  OzTensor by_mean = bottleneck(oz_scope(scope, "channel"), oz_graph_global_mean(graph, x));
  OzTensor by_max = bottleneck(oz_scope(scope, "channel"), oz_graph_global_max(graph, x));
  x = sigmoid_gate(graph, x, oz_graph_add(graph, by_mean, by_max));
  OzTensor summary = oz_graph_mean_and_max(graph, x);
  return sigmoid_gate(
      graph, x,
      oz_layer_conv(oz_scope(scope, "spatial"), summary, 1, oz_conv_2d(7, 1, 3), OZ_WITH_BIAS));
}

/* Section 2.3. Bilinear halving is the mean of each two by two block. */
static OzTensor xskip(OzScope scope, OzTensor x, OzTensor finer) {
  OzGraph *graph = scope.build->graph;
  int width = width_of(scope, x);
  finer = oz_layer_linear(oz_scope(scope, "align"), oz_graph_mean(graph, finer, 2), width,
                          OZ_WITH_BIAS);
  x = cbam(scope, oz_graph_concat(graph, x, finer));
  return oz_layer_linear(oz_scope(scope, "project"), x, width, OZ_WITH_BIAS);
}

static void fuse_scales(OzScope root, const Config *config, OzTensor *features) {
  /* Equation 9 takes the finest feature as it is; equation 11 takes the fused one. */
  for (int stage = 1; stage < config->stages - 1; stage++)
    features[stage] = xskip(oz_scope(root, "skip.%d", stage), features[stage], features[stage - 1]);
  features[0] = cbam(oz_scope(root, "skip.0"), features[0]);
}

static OzTensor encode(OzScope root, const Config *config, OzTensor x, OzTensor *features) {
  for (int stage = 0; stage < config->stages - 1; stage++) {
    x = features[stage] = swin_blocks(oz_scope(root, "encoder"), config, x, stage);
    const OzScope down = oz_scope(root, "down.%d", stage);
    x = config->scar ? scar(down, x) : patch_merging(down, x);
  }
  x = swin_blocks(oz_scope(root, "encoder"), config, x, config->stages - 1);
  return oz_layer_norm(oz_scope(root, "encoder_norm"), x);
}

static OzTensor decode(OzScope root, const Config *config, OzTensor x, const OzTensor *features) {
  OzGraph *graph = root.build->graph;
  for (int stage = config->stages - 2; stage >= 0; stage--) {
    int width = config->width << stage;
    x = patch_expanding(oz_scope(root, "up.%d", stage), x, width, 2);
    if (config->xskip)
      x = oz_graph_add(graph, x, features[stage]);
    else
      x = oz_layer_linear(oz_scope(root, "skip.%d", stage),
                          oz_graph_concat(graph, x, features[stage]), width, OZ_WITH_BIAS);
    x = swin_blocks(oz_scope(root, "decoder"), config, x, stage);
  }
  return oz_layer_norm(oz_scope(root, "decoder_norm"), x);
}

/* Section 2.1. */
static void network(OzScope root, const Config *config) {
  const int width = config->width;
  OzTensor x, detail = OZ_NO_TENSOR, features[MAX_STAGES] = {0};
  if (config->conv_stem) {
    x = conv_norm_relu(oz_scope(root, "stem1"), OZ_INPUT, width / 2, 2);
    detail = conv_norm_relu(oz_scope(root, "stem2"), x, width / 2, 1);
    x = conv_norm_relu(oz_scope(root, "stem3"), detail, width, 2);
  } else {
    x = oz_layer_conv(oz_scope(root, "embed"), OZ_INPUT, width, oz_conv_2d(4, 4, 0), OZ_WITH_BIAS);
    x = oz_layer_norm(oz_scope(root, "embed_norm"), x);
  }

  x = encode(root, config, x, features);
  if (config->xskip)
    fuse_scales(root, config, features);
  x = decode(root, config, x, features);

  if (config->conv_stem) {
    x = patch_expanding(oz_scope(root, "final"), x, width / 2, 2);
    x = conv_norm_relu(oz_scope(root, "refine"), oz_graph_add(root.build->graph, x, detail), width,
                       1);
  } else {
    x = patch_expanding(oz_scope(root, "final"), x, width, 4);
  }
  oz_layer_classifier(oz_scope(root, "classify"), x, config->classes, config->sharp_head ? 2 : 1);
}

OzGraph *oz_rexswinunet_build(JsonObject *configuration, const OzWeights *weights, GError **error) {
  Config config = {0};
  if (!read_config(configuration, &config, error))
    return NULL;
  OzBuild build = oz_build_start(weights, config.size, config.in_channels);
  network((OzScope){.build = &build}, &config);
  return oz_build_finish(&build, error);
}
