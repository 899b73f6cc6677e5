/* A model of nnInteractive, whose input channels are a scan and the prompts on it. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/import/oz-conversion-private.h"
#include "engine/models/import/oz-network-import.h"
#include "engine/models/import/oz-plans-import.h"
#include "engine/models/oz-model.h"

#define SETTINGS "inference_info.json"
#define OLDER_SETTINGS "inference_session_class.json"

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

static gboolean read_number(JsonObject *json, const char *name, double max, double *value,
                            GError **error) {
  return !json_object_has_member(json, name) || oz_json_double(json, name, 0, max, value, error);
}

/* nnInteractive counts its channels after the scan's, or back from the last. */
static int place_of(int index, int n_channels) {
  return index < 0 ? n_channels + index : 1 + index;
}

static gboolean describe_prompts(JsonObject *settings, int n_channels, JsonObject *out,
                                 GError **error) {
  JsonObject *mapping = oz_json_object(settings, "channel_mapping", NULL);
  const int least = 1 - n_channels, most = n_channels - 2;
  double radius = 4, decay = 0.98;
  int previous = 0, points[2] = {3, 4};
  if (n_channels < 6 || n_channels > OZ_MAX_CHANNELS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Its network does not take a scan and prompts"));
  if (!read_number(settings, "point_radius", 100, &radius, error) ||
      !read_number(settings, "interaction_decay", 1, &decay, error) ||
      (mapping != NULL && json_object_has_member(mapping, "prev_seg") &&
       !oz_json_int(mapping, "prev_seg", least, most, &previous, error)) ||
      (mapping != NULL && json_object_has_member(mapping, "points") &&
       !oz_json_ints(mapping, "points", least, most, points, 2, 2, error)))
    return FALSE;
  json_object_set_string_member(out, "encoding", "nnInteractive");
  json_object_set_double_member(out, "point_radius", radius);
  json_object_set_double_member(out, "decay", decay);
  json_object_set_int_member(out, "mask_channel", place_of(previous, n_channels));
  json_object_set_int_member(out, "inside_channel", place_of(points[0], n_channels));
  json_object_set_int_member(out, "outside_channel", place_of(points[1], n_channels));
  json_object_set_object_member(out, "source", json_object_ref(settings));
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
  oz_conversion_set_card(self, "differences", "Of its kinds of prompt, only clicks are used.");
  oz_conversion_set_card(self, "limits", "It labels nothing without a click.");
}

gboolean oz_conversion_describe_interactive(OzConversion *self, GError **error) {
  const OzTrainedFolder *folder = self->model->folders->pdata[0];
  g_auto(OzTrainedModel) model = {0};
  g_autoptr(JsonObject) settings = read_settings(self->import->results, folder, error);
  if (settings == NULL || !oz_conversion_open_model(self, folder, self->options->folds,
                                                    self->options->checkpoint, &model, error))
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
