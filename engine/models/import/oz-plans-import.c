#include "engine/models/import/oz-plans-import.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/oz-plans.h"

#define MOST_ANCESTORS 32

static gboolean fail_entry(const char *name, GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The entry “%s” is missing or invalid"), name);
}

static gboolean fail_setting(const char *name, const char *value, GError **error) {
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("“%s” is not supported as its “%s”"), value, name);
}

/* NULL unless the member is a list that long. */
static JsonNode *get_element(JsonObject *object, const char *name, guint index) {
  JsonNode *node = json_object_get_member(object, name);
  JsonArray *array = node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  return array != NULL && index < json_array_get_length(array)
             ? json_array_get_element(array, index)
             : NULL;
}

static gboolean is_true(JsonNode *node) {
  return node != NULL && json_node_get_value_type(node) == G_TYPE_BOOLEAN &&
         json_node_get_boolean(node);
}

JsonArray *oz_plans_import_three(const int *values, int count, int depth) {
  JsonArray *array = json_array_new();
  for (int i = count - 3; i < count; i++)
    json_array_add_int_element(array, i < 0 ? depth : values[i]);
  return array;
}

/* Configurations */

static void inherit_cb(JsonObject *object, const char *name, JsonNode *node, gpointer heir) {
  if (!json_object_has_member(heir, name))
    json_object_set_member(heir, name, json_node_copy(node));
}

JsonObject *oz_plans_import_settings(JsonObject *plans, const char *configuration, GError **error) {
  JsonObject *all = oz_json_object(plans, "configurations", error);
  if (all == NULL)
    return NULL;
  g_autoptr(JsonObject) settings = json_object_new();
  for (int n = 0; configuration != NULL; n++) {
    JsonObject *own = n < MOST_ANCESTORS ? oz_json_object(all, configuration, NULL) : NULL;
    if (own == NULL) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("Its plans do not define the configuration “%s”"),
              configuration);
      return NULL;
    }
    json_object_foreach_member(own, inherit_cb, settings);
    configuration = oz_json_string(own, "inherits_from", NULL);
  }
  const char *previous = oz_json_string(settings, "previous_stage", NULL);
  if (previous == NULL)
    return g_steal_pointer(&settings);
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          _("Cascades are not supported, and this model refines the masks of “%s”. That stage can "
            "be imported on its own"),
          previous);
  return NULL;
}

/* Preprocessing */

gboolean oz_plans_import_needs_orientation(JsonObject *plans) {
  const char *reader = oz_json_string(plans, "image_reader_writer", NULL);
  return g_strcmp0(reader, "NibabelIO") == 0 || g_strcmp0(reader, "SimpleITKIO") == 0;
}

static gboolean check_choice(JsonObject *json, const char *name, const char *const *known,
                             GError **error) {
  const char *value = oz_json_string(json, name, error);
  return value != NULL && (g_strv_contains(known, value) || fail_setting(name, value, error));
}

static gboolean check_classes_of_nnunet(JsonObject *plans, JsonObject *settings, GError **error) {
  const char *const readers[] = {"NibabelIO", "NibabelIOWithReorient", "SimpleITKIO",
                                 "SimpleITKIOWithReorient", NULL};
  return check_choice(plans, "image_reader_writer", readers, error) &&
         (!json_object_has_member(plans, "label_manager") ||
          check_choice(plans, "label_manager", (const char *[]){"LabelManager", NULL}, error)) &&
         check_choice(settings, "preprocessor_name", (const char *[]){"DefaultPreprocessor", NULL},
                      error);
}

/* The names, which `dataset` owns, in the order of the channels; or NULL. */
static GPtrArray *list_channels(JsonObject *dataset, GError **error) {
  JsonObject *names = oz_json_object(dataset, "modality", NULL);
  if (names == NULL && (names = oz_json_object(dataset, "channel_names", error)) == NULL)
    return NULL;
  g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  g_autoptr(GList) values = json_object_get_values(names);
  for (GList *value = values; value != NULL; value = value->next) {
    g_autofree char *number = g_strdup_printf("%u", list->len);
    const char *name = oz_json_string(names, number, NULL);
    if (name == NULL && (name = oz_json_node_text(value->data)) == NULL)
      break;
    g_ptr_array_add(list, (gpointer)name);
  }
  if (list->len == 0 || list->len < json_object_get_size(names))
    fail_entry("channel_names", error);
  else if (list->len > OZ_MAX_CHANNELS)
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A model can have %d input channels at most"),
            OZ_MAX_CHANNELS);
  else
    return g_steal_pointer(&list);
  return NULL;
}

char *oz_plans_import_list_channels(JsonObject *dataset) {
  g_autoptr(GPtrArray) names = list_channels(dataset, NULL);
  return names != NULL ? g_strjoinv(", ", (char **)names->pdata) : g_strdup("");
}

/* A channel's name also chooses its normalisation. So many are no modality at all, and where
 * several are called CT, one is likely to be PET. */
static const char *guess_modality(const GPtrArray *names, guint channel) {
  const char *name = names->pdata[channel];
  guint n_called_ct = 0;
  for (guint i = 0; i < names->len; i++)
    n_called_ct += g_ascii_strcasecmp(names->pdata[i], "CT") == 0;
  if (g_ascii_strcasecmp(name, "CT") == 0)
    return n_called_ct == 1 ? "CT" : NULL;
  if (g_regex_match_simple("\\b(PET|PT|SUV)\\b", name, G_REGEX_CASELESS, 0))
    return "PT";
  return g_regex_match_simple("MRI|\\b(MR|T[12](W|C|CE|GD|N|F)?|FLAIR|ADC|DWI)\\b", name,
                              G_REGEX_CASELESS, 0)
             ? "MR"
             : NULL;
}

static gboolean add_fixed_scale(JsonObject *plans, guint channel, JsonObject *out, GError **error) {
  /* The earliest plans of version 2 have the first name. */
  JsonObject *all = oz_json_object(plans, "foreground_intensity_properties_by_modality", NULL);
  if (all == NULL)
    all = oz_json_object(plans, "foreground_intensity_properties_per_channel", error);
  g_autofree char *number = g_strdup_printf("%u", channel);
  JsonObject *own = all != NULL ? oz_json_object(all, number, error) : NULL;
  const char *const names[] = {"percentile_00_5", "percentile_99_5", "mean", "std"};
  double values[G_N_ELEMENTS(names)];
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (own == NULL || !oz_json_double(own, names[i], -1e30, 1e30, &values[i], error))
      return FALSE;
  JsonArray *window = json_array_new();
  json_array_add_double_element(window, values[0]);
  json_array_add_double_element(window, values[1]);
  json_object_set_array_member(out, "window", window);
  json_object_set_double_member(out, "mean", values[2]);
  json_object_set_double_member(out, "deviation", values[3]);
  return TRUE;
}

static gboolean add_channel(JsonObject *plans, JsonObject *settings, const GPtrArray *names,
                            guint channel, JsonObject *out, GError **error) {
  const gboolean is_masked = is_true(get_element(settings, "use_mask_for_norm", channel));
  const char *const schemes[][2] = {
      {"CTNormalization", "fixed"},
      {"ZScoreNormalization", is_masked ? "masked z-score" : "z-score"},
      {"NoNormalization", "none"},
      {"RescaleTo01Normalization", "range"}};
  const char *scheme = oz_json_node_text(get_element(settings, "normalization_schemes", channel));
  if (scheme == NULL)
    return fail_entry("normalization_schemes", error);
  json_object_set_string_member(out, "name", names->pdata[channel]);
  json_object_set_string_member(out, "modality", guess_modality(names, channel));
  for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
    if (g_str_equal(scheme, schemes[i][0])) {
      json_object_set_string_member(out, "normalisation", schemes[i][1]);
      return i > 0 || add_fixed_scale(plans, channel, out, error);
    }
  }
  return fail_setting("normalization_schemes", scheme, error);
}

static gboolean add_channels(JsonObject *plans, JsonObject *settings, JsonObject *dataset,
                             JsonObject *out, GError **error) {
  g_autoptr(GPtrArray) names = list_channels(dataset, error);
  if (names == NULL)
    return FALSE;
  if (names->len == 1)
    return add_channel(plans, settings, names, 0, out, error);
  JsonArray *list = json_array_new();
  json_object_set_array_member(out, "channels", list);
  json_object_set_string_member(out, "modality", guess_modality(names, 0));
  for (guint i = 0; i < names->len; i++) {
    JsonObject *channel = json_object_new();
    json_array_add_object_element(list, channel);
    if (!add_channel(plans, settings, names, i, channel, error))
      return FALSE;
  }
  return TRUE;
}

static void set_interpolation(JsonObject *out, const char *name, int order, int thick_order,
                              const char *thick_slices) {
  JsonObject *json = json_object_new();
  json_object_set_int_member(json, "order", order);
  json_object_set_int_member(json, "thick_order", thick_order);
  json_object_set_string_member(json, "thick_slices", thick_slices);
  json_object_set_object_member(out, name, json);
}

/* Leaves `value` as it is where the member is absent. */
static gboolean read_optional(JsonObject *json, const char *name, int min, int max, int *value) {
  return !json_object_has_member(json, name) || oz_json_int(json, name, min, max, value, NULL);
}

static gboolean add_interpolation(JsonObject *settings, const char *function, int highest,
                                  const char *name, JsonObject *out, GError **error) {
  g_autofree char *member = g_strconcat(function, "_kwargs", NULL);
  JsonObject *options = NULL;
  if (!check_choice(settings, function, (const char *[]){"resample_data_or_seg_to_shape", NULL},
                    error) ||
      (options = oz_json_object(settings, member, error)) == NULL)
    return FALSE;
  int order = 3, thick_order = 0, ratio;
  if (!read_optional(options, "order", 0, 3, &order) ||
      !read_optional(options, "order_z", 0, highest, &thick_order) ||
      !read_optional(options, "separate_z_anisotropy_threshold", 3, 3, &ratio) || order > highest ||
      order == 2 || thick_order == 2 || is_true(json_object_get_member(options, "is_seg"))) {
    g_autofree char *text = json_to_string(json_object_get_member(settings, member), FALSE);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return fail_setting(member, valid, error);
  }
  JsonNode *apart = json_object_get_member(options, "force_separate_z");
  set_interpolation(out, name, order, thick_order,
                    apart != NULL && JSON_NODE_HOLDS_NULL(apart) ? "when found"
                    : is_true(apart)                             ? "always"
                                                                 : "never");
  return TRUE;
}

/* Returns the number of the network's axes, or 0. */
static int add_patch(JsonObject *settings, guint mirror_axes, JsonObject *out, GError **error) {
  int patch[3], mirrors[3];
  const int n_axes = oz_json_ints(settings, "patch_size", 1, G_MAXINT, patch, 2, 3, error);
  if (n_axes == 0)
    return 0;
  for (int axis = 0; axis < n_axes; axis++)
    mirrors[axis] = (int)(mirror_axes >> axis & 1);
  json_object_set_array_member(out, "patch", oz_plans_import_three(patch, n_axes, 1));
  json_object_set_array_member(out, "mirrors", oz_plans_import_three(mirrors, n_axes, 0));
  json_object_set_double_member(out, "step", 0.5);
  return n_axes;
}

static gboolean add_geometry(JsonObject *plans, JsonObject *settings, const char *letters,
                             int n_axes, JsonObject *out, GError **error) {
  int order[3];
  double spacing[3];
  if (!oz_json_ints(plans, "transpose_forward", 0, 2, order, 3, 3, error))
    return FALSE;
  if (oz_json_numbers(settings, "spacing", spacing, 3, NULL) != n_axes)
    return fail_entry("spacing", error);
  /* Readers list a file's axes from the slowest, and the plans then permute them. */
  const char axes[] = {letters[2 - order[0]], letters[2 - order[1]], letters[2 - order[2]], '\0'};
  json_object_set_string_member(out, "axes", axes);
  JsonArray *array = json_array_new();
  for (int i = n_axes - 3; i < n_axes; i++)
    json_array_add_double_element(array, i < 0 ? 0 : spacing[i]);
  json_object_set_array_member(out, "spacing_mm", array);
  return TRUE;
}

JsonObject *oz_plans_import_preprocessing(JsonObject *plans, JsonObject *settings,
                                          JsonObject *dataset, const char *letters,
                                          guint mirror_axes, GError **error) {
  g_autoptr(JsonObject) out = json_object_new();
  const int n_axes = check_classes_of_nnunet(plans, settings, error)
                         ? add_patch(settings, mirror_axes, out, error)
                         : 0;
  if (n_axes > 0 && add_geometry(plans, settings, letters, n_axes, out, error) &&
      add_channels(plans, settings, dataset, out, error) &&
      add_interpolation(settings, "resampling_fn_data", 3, "image", out, error) &&
      add_interpolation(settings, "resampling_fn_probabilities", 1, "scores", out, error))
    return g_steal_pointer(&out);
  return NULL;
}

JsonObject *oz_plans_import_patch_only(JsonObject *settings, int n_channels, GError **error) {
  g_autoptr(JsonObject) out = json_object_new();
  if (add_patch(settings, 0, out, error) == 0)
    return NULL;
  json_object_set_string_member(out, "axes", "SAR");
  json_object_set_array_member(out, "spacing_mm", oz_plans_import_three((int[3]){0}, 3, 0));
  json_object_set_null_member(out, "modality");
  set_interpolation(out, "image", 0, 0, "never");
  set_interpolation(out, "scores", 0, 0, "never");
  JsonArray *list = json_array_new();
  for (int i = 0; i < n_channels; i++) {
    JsonObject *channel = json_object_new();
    json_object_set_string_member(channel, "normalisation", "none");
    json_array_add_object_element(list, channel);
  }
  json_object_set_array_member(out, "channels", list);
  return g_steal_pointer(&out);
}

/* Structures */

/* Some data sets write their labels as text. -1 for what is no label. */
static int label_of(JsonNode *node) {
  gint64 number = -1;
  if (json_node_get_value_type(node) == G_TYPE_INT64)
    number = json_node_get_int(node);
  else if (oz_json_node_text(node) != NULL)
    g_ascii_string_to_signed(oz_json_node_text(node), 10, 0, G_MAXUINT16, &number, NULL);
  return number >= 0 && number <= G_MAXUINT16 ? (int)number : -1;
}

/* The highest of a name's labels, or -1. A name with several is a region. */
static int read_labels(JsonNode *node, gboolean *has_regions) {
  if (!JSON_NODE_HOLDS_ARRAY(node))
    return label_of(node);
  JsonArray *array = json_node_get_array(node);
  int highest = 0;
  for (guint i = 0; i < json_array_get_length(array) && highest >= 0; i++) {
    const int label = label_of(json_array_get_element(array, i));
    highest = label < 0 ? label : MAX(highest, label);
  }
  *has_regions |= highest > 0 && json_array_get_length(array) > 1;
  return highest;
}

static JsonObject *describe_structure(int number, const char *name) {
  g_autofree char *words = g_strdelimit(g_utf8_make_valid(name, -1), "_", ' ');
  words[0] = g_ascii_toupper(words[0]);
  JsonObject *json = json_object_new();
  json_object_set_int_member(json, "number", number);
  json_object_set_string_member(json, "name", words);
  json_object_set_boolean_member(json, "one_piece", FALSE);
  return json;
}

JsonArray *oz_plans_import_structures(JsonObject *dataset, JsonObject *preprocessing, int *classes,
                                      GError **error) {
  JsonObject *labels = oz_json_object(dataset, "labels", error);
  if (labels == NULL)
    return NULL;
  g_autoptr(GList) members = json_object_get_members(labels);
  const char *names[OZ_MAX_REGIONS];
  int numbers[OZ_MAX_REGIONS], count = 0;
  gboolean has_regions = FALSE;
  for (GList *member = members; member != NULL; member = member->next) {
    const int label = g_str_equal(member->data, "ignore")
                          ? 0
                          : read_labels(json_object_get_member(labels, member->data), &has_regions);
    if (label < 0) {
      fail_entry("labels", error);
      return NULL;
    }
    if (label > 0 && count == OZ_MAX_REGIONS - 1) {
      oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A model can have %d classes at most"),
              OZ_MAX_REGIONS);
      return NULL;
    }
    names[count] = member->data;
    numbers[count] = label;
    count += label > 0;
  }
  if (count == 0) {
    fail_entry("labels", error);
    return NULL;
  }
  if (has_regions) {
    if (!oz_json_ints(dataset, "regions_class_order", 1, G_MAXUINT16, numbers, count, count, error))
      return NULL;
    json_object_set_member(preprocessing, "regions",
                           json_object_dup_member(dataset, "regions_class_order"));
  }

  g_autofree const char **by_number = g_new0(const char *, G_MAXUINT16 + 1);
  for (int i = 0; i < count; i++)
    by_number[numbers[i]] = names[i];
  g_autoptr(JsonArray) structures = json_array_new();
  for (guint number = 1; number <= G_MAXUINT16; number++) {
    if (by_number[number] == NULL)
      continue;
    json_array_add_object_element(structures, describe_structure((int)number, by_number[number]));
    if (!has_regions && number != json_array_get_length(structures)) {
      oz_fail(error, OZ_ERROR_CORRUPT,
              _("The labels of dataset.json are not consecutive, as nnU-Net needs them"));
      return NULL;
    }
  }
  *classes = has_regions ? count : (int)json_array_get_length(structures) + 1;
  return g_steal_pointer(&structures);
}
