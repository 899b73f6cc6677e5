/* A model of nnInteractive, whose input channels are a scan and the prompts on it. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/import/oz-conversion-private.h"
#include "engine/models/import/oz-network-import.h"
#include "engine/models/import/oz-plans-import.h"
#include "engine/models/oz-model.h"
#include "engine/models/oz-prompt-encoding.h"

#define SETTINGS "inference_info.json"
#define OLDER_SETTINGS "inference_session_class.json"
#define SESSION_CLASS "nnInteractiveInferenceSession"

gboolean oz_conversion_is_interactive(OzNnunetResults *results, const OzTrainedFolder *folder) {
  return oz_nnunet_results_has(results, folder, SETTINGS) ||
         oz_nnunet_results_has(results, folder, OLDER_SETTINGS);
}

/* The earliest folders have only a class's name there, and a faster decay. */
static JsonObject *read_settings(OzNnunetResults *results, const OzTrainedFolder *folder,
                                 GError **error) {
  const char *name = oz_nnunet_results_has(results, folder, SETTINGS) ? SETTINGS : OLDER_SETTINGS;
  g_autofree char *text = oz_nnunet_results_read_text(results, folder, name, NULL);
  if (text == NULL || g_strchug(text)[0] != '"')
    return oz_nnunet_results_read_json(results, folder, name, error);
  JsonObject *settings = json_object_new();
  json_object_set_double_member(settings, "interaction_decay", 0.9);
  return settings;
}

/* These leave a value as it is when its member is absent. */
static gboolean read_int(JsonObject *json, const char *name, int min, int max, int *value,
                         GError **error) {
  return json == NULL || !json_object_has_member(json, name) ||
         oz_json_int(json, name, min, max, value, error);
}

static gboolean is_allowed(JsonObject *json, const char *name) {
  gboolean allowed = TRUE;
  return json == NULL || !oz_json_boolean(json, name, &allowed, NULL) || allowed;
}

/* nnInteractive counts its channels after the scan's, or back from the last. */
static int place_of(int index, int n_channels) {
  return index < 0 ? n_channels + index : 1 + index;
}

/* The channels of a kind of prompt, of which `usual` is the first by nnInteractive's count. */
static gboolean find_channels(JsonObject *settings, const char *kind, int usual, int n_channels,
                              int channels[2], GError **error) {
  JsonObject *mapping = oz_json_object(settings, "channel_mapping", NULL);
  int pair[2] = {usual, usual + 1};
  channels[0] = channels[1] = 0;
  if (!is_allowed(oz_json_object(settings, "supported_interactions", NULL), kind))
    return TRUE;
  if (mapping != NULL && json_object_has_member(mapping, kind) &&
      !oz_json_ints(mapping, kind, 1 - n_channels, n_channels - 2, pair, 2, 2, error))
    return FALSE;
  for (int side = 0; side < 2; side++)
    channels[side] = place_of(pair[side], n_channels);
  return MAX(channels[0], channels[1]) < n_channels ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Its network does not take a scan and prompts"));
}

static void set_ints(JsonObject *json, const char *name, const int *values, int count) {
  JsonArray *array = json_array_new();
  for (int i = 0; i < count; i++)
    json_array_add_int_element(array, values[i]);
  json_object_set_array_member(json, name, array);
}

static gboolean describe_channels(JsonObject *settings, int n_channels, JsonObject *out,
                                  GError **error) {
  int mask = 0, box[2], lasso[2], clicks[2], scribbles[2];
  if (n_channels < 2 || n_channels > OZ_MAX_CHANNELS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Its network does not take a scan and prompts"));
  if (!read_int(oz_json_object(settings, "channel_mapping", NULL), "prev_seg", 1 - n_channels,
                n_channels - 2, &mask, error) ||
      !find_channels(settings, "bbox2d", 1, n_channels, box, error) ||
      !find_channels(settings, "lasso", 1, n_channels, lasso, error) ||
      !find_channels(settings, "points", 3, n_channels, clicks, error) ||
      !find_channels(settings, "scribble", 5, n_channels, scribbles, error))
    return FALSE;
  json_object_set_int_member(out, "mask_channel", place_of(mask, n_channels));
  json_object_set_int_member(out, "box_channel", box[0]);
  json_object_set_int_member(out, "lasso_channel", lasso[0]);
  set_ints(out, "click_channels", clicks, 2);
  set_ints(out, "scribble_channels", scribbles, 2);
  json_object_set_boolean_member(out, "takes_start",
                                 is_allowed(settings, "supports_initial_label"));
  return TRUE;
}

/* It can be one number for all three axes. */
static gboolean read_thickness(JsonObject *settings, int thickness[3], GError **error) {
  const char *name = "preferred_scribble_thickness";
  if (oz_json_ints(settings, name, 1, OZ_MAX_SCRIBBLE_THICKNESS, thickness, 3, 3, NULL))
    return TRUE;
  thickness[0] = 2;
  if (!read_int(settings, name, 1, OZ_MAX_SCRIBBLE_THICKNESS, thickness, error))
    return FALSE;
  thickness[1] = thickness[2] = thickness[0];
  return TRUE;
}

static gboolean check_text(JsonObject *settings, const char *name, const char *known,
                           GError **error) {
  const char *text = oz_json_string(settings, name, NULL);
  return text == NULL || g_str_equal(text, known) ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Its “%s” is “%s”, and Organza knows only “%s”"),
                 name, text, known);
}

static gboolean describe_prompts(JsonObject *settings, int n_channels, JsonObject *out,
                                 GError **error) {
  int radius = 4, thickness[3];
  double decay = 0.98;
  if (!check_text(settings, "pad_mode_image", "constant", error) ||
      !describe_channels(settings, n_channels, out, error) ||
      !read_int(settings, "point_radius", 1, OZ_MAX_CLICK_RADIUS, &radius, error) ||
      !read_thickness(settings, thickness, error) ||
      (json_object_has_member(settings, "interaction_decay") &&
       !oz_json_double(settings, "interaction_decay", 0, 1, &decay, error)))
    return FALSE;
  json_object_set_int_member(out, "click_radius", radius);
  set_ints(out, "scribble_thickness", thickness, 3);
  json_object_set_double_member(out, "decay", decay);
  return TRUE;
}

static void describe_card(OzConversion *self, const OzTrainedModel *model) {
  g_autofree char *text =
      oz_nnunet_results_read_text(self->import->results, model->folder, "LICENSE", NULL);
  const char *licence = text != NULL && *g_strchug(text) != '\0' ? text : "CC BY-NC-SA 4.0";
  g_autofree char *name = g_strndup(licence, MIN(strcspn(licence, "\r\n"), 200));
  oz_conversion_set_card(self, "title", "nnInteractive");
  oz_conversion_set_card(self, "summary", "Segments the structure that you click on, in any scan.");
  oz_conversion_set_card(self, "data", "nnInteractive, by the German Cancer Research Center.");
  oz_conversion_set_card(self, "terms", "%s%s", name,
                         strstr(name, "NC") != NULL || strstr(name, "NonCommercial") != NULL
                             ? ": for non-commercial use only."
                             : ". The published weights are for non-commercial use only.");
  oz_conversion_set_card(self, "training", "%s, configuration %s, from %s.", model->first->trainer,
                         model->first->configuration, (char *)model->names->pdata[0]);
  oz_conversion_set_card(
      self, "differences",
      "It takes no box in three dimensions, and no box or lasso around what to leave out.");
  oz_conversion_set_card(self, "limits",
                         "It labels nothing without a prompt, and is slow without a GPU.");
}

gboolean oz_conversion_describe_interactive(OzConversion *self, GError **error) {
  const OzTrainedFolder *folder = self->model->folders->pdata[0];
  g_auto(OzTrainedModel) model = {0};
  g_autoptr(JsonObject) settings = read_settings(self->import->results, folder, error);
  if (settings == NULL || !oz_conversion_open_model(self, folder, self->options->folds,
                                                    self->options->checkpoint, &model, error))
    return FALSE;
  /* nnInteractive heeds this only in the newer file. */
  if (oz_nnunet_results_has(self->import->results, folder, SETTINGS) &&
      !check_text(settings, "inference_class", SESSION_CLASS, error))
    return FALSE;
  g_ptr_array_set_size(model.names, 1);
  const int n_channels = oz_network_import_count_inputs(model.first);
  JsonObject *prompts = json_object_new();
  json_object_set_object_member(self->description, "prompts", prompts);
  JsonObject *preprocessing = describe_prompts(settings, n_channels, prompts, error)
                                  ? oz_plans_import_patch_only(model.settings, n_channels, error)
                                  : NULL;
  if (preprocessing == NULL)
    return FALSE;
  json_object_set_object_member(self->description, "preprocessing", preprocessing);
  JsonObject *structure = json_object_new();
  json_object_set_int_member(structure, "number", 1);
  json_object_set_boolean_member(structure, "one_piece", FALSE);
  JsonArray *structures = json_array_new();
  json_array_add_object_element(structures, structure);
  json_object_set_array_member(self->description, "structures", structures);
  self->version = 3;
  describe_card(self, &model);
  return oz_conversion_add_network(self, &model, 2, "", self->description, error);
}
