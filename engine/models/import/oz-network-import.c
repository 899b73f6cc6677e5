#include "engine/models/import/oz-network-import.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/import/oz-plans-import.h"

/* Far above what a network may have, which oz-nnunet.c says. */
#define MOST 65536
#define MOST_STAGES 64

/* The options of the network, or NULL for plans from before version 2.3, which have other words. */
static JsonObject *get_options(JsonObject *settings) {
  JsonObject *architecture = oz_json_object(settings, "architecture", NULL);
  return architecture != NULL ? oz_json_object(architecture, "arch_kwargs", NULL) : NULL;
}

static gboolean fail_option(const char *name, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("Its network’s “%s” is not as nnU-Net plans it, which is not supported"), valid);
}

static gboolean matches(JsonObject *json, const char *name, const char *pattern) {
  const char *text = oz_json_string(json, name, NULL);
  return text != NULL && g_pattern_match_simple(pattern, text);
}

/* Whether a number is absent, or the one given. */
static gboolean is_default(JsonObject *json, const char *name, double expected) {
  double value;
  return json == NULL || !json_object_has_member(json, name) ||
         oz_json_double(json, name, expected * 0.999999, expected * 1.000001, &value, NULL);
}

static gboolean check_layers(JsonObject *options, GError **error) {
  /* What may differ between networks, and then what is checked here. */
  static const char *const known[] = {"n_stages",
                                      "features_per_stage",
                                      "kernel_sizes",
                                      "strides",
                                      "n_conv_per_stage",
                                      "n_blocks_per_stage",
                                      "n_conv_per_stage_decoder",
                                      "conv_op",
                                      "conv_bias",
                                      "dropout_op",
                                      "dropout_op_kwargs",
                                      "deep_supervision",
                                      "norm_op",
                                      "norm_op_kwargs",
                                      "nonlin",
                                      "nonlin_kwargs",
                                      NULL};
  JsonObject *norm = oz_json_object(options, "norm_op_kwargs", NULL);
  gboolean is_set = FALSE;
  if (!matches(options, "norm_op", "*.InstanceNorm?d"))
    return fail_option("norm_op", error);
  if (!matches(options, "nonlin", "*.LeakyReLU"))
    return fail_option("nonlin", error);
  if (norm == NULL || !oz_json_flag(norm, "affine", &is_set, NULL) || !is_set ||
      !is_default(norm, "eps", 1e-5))
    return fail_option("norm_op_kwargs", error);
  if (!is_default(oz_json_object(options, "nonlin_kwargs", NULL), "negative_slope", 0.01))
    return fail_option("negative_slope", error);
  g_autoptr(GList) names = json_object_get_members(options);
  for (GList *name = names; name != NULL; name = name->next)
    if (!g_strv_contains(known, name->data) && !json_object_get_null_member(options, name->data) &&
        (!oz_json_flag(options, name->data, &is_set, NULL) || is_set))
      return fail_option(name->data, error);
  return TRUE;
}

/* A setting is one for all stages, or a list with one for each. */
static JsonNode *pick(JsonNode *node, int index) {
  if (node == NULL || !JSON_NODE_HOLDS_ARRAY(node))
    return node;
  JsonArray *array = json_node_get_array(node);
  return (guint)index < json_array_get_length(array) ? json_array_get_element(array, index) : NULL;
}

/* A stage's setting, which is one for all of `count` axes or a list with one for each. */
static gboolean read_setting(JsonObject *json, const char *name, int stage, int count, int *values,
                             GError **error) {
  for (int i = 0; i < count; i++) {
    JsonNode *node = pick(pick(json_object_get_member(json, name), stage), i);
    if (node == NULL || json_node_get_value_type(node) != G_TYPE_INT64 ||
        json_node_get_int(node) < 1 || json_node_get_int(node) > MOST)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("The entry “%s” is missing or invalid"), name);
    values[i] = (int)json_node_get_int(node);
  }
  return TRUE;
}

static int count_stages(JsonObject *settings, GError **error) {
  JsonObject *options = get_options(settings);
  int count = 0, blocks[MOST_STAGES];
  if (options == NULL)
    return oz_json_ints(settings, "n_conv_per_stage_encoder", 1, MOST, blocks, 1, MOST_STAGES,
                        error);
  return oz_json_int(options, "n_stages", 1, MOST_STAGES, &count, error) ? count : 0;
}

static gboolean read_older_features(JsonObject *settings, int stage, int *features,
                                    GError **error) {
  int most;
  if (!oz_json_int(settings, "UNet_base_num_features", 1, MOST, features, error) ||
      !oz_json_int(settings, "unet_max_num_features", 1, MOST, &most, error))
    return FALSE;
  *features = (int)MIN((gint64)*features << MIN(stage, 32), most);
  return TRUE;
}

static JsonObject *describe_stage(JsonObject *settings, int stage, int n_stages, int n_axes,
                                  GError **error) {
  JsonObject *options = get_options(settings), *json = options != NULL ? options : settings;
  const char *blocks_name = options == NULL ? "n_conv_per_stage_encoder"
                            : json_object_has_member(options, "n_blocks_per_stage")
                                ? "n_blocks_per_stage"
                                : "n_conv_per_stage";
  int features = 0, blocks = 0, convs = 1, kernel[3], stride[3];
  if (!(options != NULL ? read_setting(json, "features_per_stage", stage, 1, &features, error)
                        : read_older_features(settings, stage, &features, error)) ||
      !read_setting(json, blocks_name, stage, 1, &blocks, error) ||
      !read_setting(json, options != NULL ? "kernel_sizes" : "conv_kernel_sizes", stage, n_axes,
                    kernel, error) ||
      !read_setting(json, options != NULL ? "strides" : "pool_op_kernel_sizes", stage, n_axes,
                    stride, error) ||
      (stage < n_stages - 1 &&
       !read_setting(json, "n_conv_per_stage_decoder", n_stages - 2 - stage, 1, &convs, error)))
    return NULL;
  JsonObject *out = json_object_new();
  json_object_set_int_member(out, "features", features);
  json_object_set_array_member(out, "kernel", oz_plans_import_three(kernel, n_axes, 1));
  json_object_set_array_member(out, "stride", oz_plans_import_three(stride, n_axes, 1));
  json_object_set_int_member(out, "blocks", blocks);
  json_object_set_int_member(out, "decoder_convs", convs);
  return out;
}

static const char *find_architecture(JsonObject *settings, GError **error) {
  JsonObject *architecture = oz_json_object(settings, "architecture", NULL);
  const char *whole = architecture != NULL
                          ? oz_json_string(architecture, "network_class_name", error)
                          : oz_json_string(settings, "UNet_class_name", error);
  if (whole == NULL)
    return NULL;
  const char *name = strrchr(whole, '.') != NULL ? strrchr(whole, '.') + 1 : whole;
  if (g_str_equal(name, "PlainConvUNet") || g_str_equal(name, "ResidualEncoderUNet"))
    return name;
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          _("The architecture “%s” is not supported, only PlainConvUNet and ResidualEncoderUNet"),
          name);
  return NULL;
}

gboolean oz_network_import_describe(JsonObject *settings, int classes, int folds, JsonObject *out,
                                    GError **error) {
  const char *architecture = find_architecture(settings, error);
  if (architecture == NULL ||
      (get_options(settings) != NULL && !check_layers(get_options(settings), error)))
    return FALSE;
  int patch[3];
  const int n_axes = oz_json_ints(settings, "patch_size", 1, G_MAXINT, patch, 2, 3, error);
  const int n_stages = n_axes > 0 ? count_stages(settings, error) : 0;
  JsonObject *config = json_object_new();
  JsonArray *stages = json_array_new();
  json_object_set_string_member(out, "architecture", architecture);
  json_object_set_object_member(out, "config", config);
  json_object_set_int_member(config, "folds", folds);
  json_object_set_int_member(config, "classes", classes);
  json_object_set_array_member(config, "stages", stages);
  for (int i = 0; i < n_stages; i++) {
    JsonObject *stage = describe_stage(settings, i, n_stages, n_axes, error);
    if (stage == NULL)
      return FALSE;
    json_array_add_object_element(stages, stage);
  }
  return n_stages > 0;
}

/* Weights */

/* Second names of the same weights, deep supervision, and biases that a norm subtracts again. */
static gboolean is_needed(const char *name, const char *classifier) {
  return strstr(name, ".all_modules.") == NULL && !g_str_has_prefix(name, "decoder.encoder.") &&
         !g_str_has_suffix(name, ".conv.bias") &&
         (!g_str_has_prefix(name, "decoder.seg_layers.") || g_str_has_prefix(name, classifier));
}

static const OzStoredTensor *find_tensor(const OzCheckpoint *checkpoint, const char *name) {
  for (guint i = 0; i < checkpoint->tensors->len; i++)
    if (g_str_equal(g_array_index(checkpoint->tensors, OzStoredTensor, i).name, name))
      return &g_array_index(checkpoint->tensors, OzStoredTensor, i);
  return NULL;
}

/* A network that is planned without biases has none where it enlarges its maps. */
static gboolean add_absent_biases(JsonObject *settings, const OzCheckpoint *checkpoint,
                                  const char *prefix, OzModelWriter *writer, GError **error) {
  gboolean has_biases = TRUE;
  if (get_options(settings) != NULL)
    oz_json_flag(get_options(settings), "conv_bias", &has_biases, NULL);
  for (int i = 0; !has_biases && i < count_stages(settings, NULL) - 1; i++) {
    g_autofree char *weight_name = g_strdup_printf("decoder.transpconvs.%d.weight", i);
    g_autofree char *name = g_strdup_printf("%sdecoder.transpconvs.%d.bias", prefix, i);
    const OzStoredTensor *weight = find_tensor(checkpoint, weight_name);
    if (weight == NULL || weight->n_axes < 2 ||
        find_tensor(checkpoint, name + strlen(prefix)) != NULL)
      continue;
    float *zeros = oz_try_alloc(weight->shape[1], sizeof *zeros, error);
    if (zeros == NULL || !oz_model_writer_add(writer, name, zeros, &weight->shape[1], 1, error))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_network_import_weights(JsonObject *settings, OzCheckpoint *checkpoint,
                                   const char *prefix, OzModelWriter *writer,
                                   GCancellable *cancellable, GError **error) {
  g_autofree char *classifier =
      g_strdup_printf("decoder.seg_layers.%d.", count_stages(settings, NULL) - 2);
  for (guint i = 0; i < checkpoint->tensors->len; i++) {
    const OzStoredTensor *tensor = &g_array_index(checkpoint->tensors, OzStoredTensor, i);
    if (g_str_has_suffix(tensor->name, ".running_mean"))
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("Batch norm, as the trainer “%s” uses it, is not supported"),
                     checkpoint->trainer);
    if (!is_needed(tensor->name, classifier))
      continue;
    g_autofree char *name = g_strconcat(prefix, tensor->name, NULL);
    float *values = oz_checkpoint_read(checkpoint, tensor, cancellable, error);
    if (values == NULL ||
        !oz_model_writer_add(writer, name, values, tensor->shape, tensor->n_axes, error))
      return FALSE;
  }
  return add_absent_biases(settings, checkpoint, prefix, writer, error);
}

int oz_network_import_count_inputs(const OzCheckpoint *checkpoint) {
  const OzStoredTensor *first = find_tensor(checkpoint, "encoder.stem.convs.0.conv.weight");
  if (first == NULL)
    first = find_tensor(checkpoint, "encoder.stages.0.0.convs.0.conv.weight");
  return first != NULL && first->n_axes >= 2 ? (int)first->shape[1] : 0;
}
