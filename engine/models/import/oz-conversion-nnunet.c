/* A model of nnU-Net, to be run as nnUNetv2_predict runs it. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/import/oz-conversion-private.h"
#include "engine/models/import/oz-plans-import.h"

static const char *find_orientation(const OzConversion *self, GError **error) {
  const char *given = self->options->orientation;
  if (!self->model->needs_orientation)
    return "RAS";
  if (given == NULL)
    oz_fail(error, OZ_ERROR_AMBIGUOUS,
            _("The model knows left from right only by the order in which its training scans "
              "were stored, and its folder does not say what that was"));
  return given;
}

static void apply_options(const OzImportOptions *options, JsonObject *preprocessing) {
  if (options->step > 0)
    json_object_set_double_member(preprocessing, "step", options->step);
  json_object_set_boolean_member(preprocessing, "acquired_planes", options->acquired_planes);
  if (options->modality == NULL)
    return;
  const gboolean takes_any = g_str_equal(options->modality, "ANY");
  json_object_set_string_member(preprocessing, "modality", takes_any ? NULL : options->modality);
  JsonArray *channels = oz_json_objects(preprocessing, "channels", NULL);
  for (guint i = 0; channels != NULL && i < (takes_any ? json_array_get_length(channels) : 1); i++)
    json_object_remove_member(json_array_get_object_element(channels, i), "modality");
}

static void describe_source(OzConversion *self, const OzTrainedModel *model) {
  const char *const credits[] = {"description", "reference", "citation"};
  g_autoptr(GString) data = g_string_new(self->model->dataset);
  g_string_append_c(data, '.');
  for (size_t i = 0; i < G_N_ELEMENTS(credits); i++)
    if (oz_json_string(model->dataset, credits[i], NULL) != NULL)
      g_string_append_printf(data, " %s", oz_json_string(model->dataset, credits[i], NULL));
  const char *licence = oz_json_string(model->dataset, "licence", NULL);
  if (licence == NULL)
    licence = oz_json_string(model->dataset, "license", NULL);
  g_autoptr(GString) checkpoints = g_string_new(NULL);
  for (guint i = 0; i < model->names->len; i++)
    g_string_append_printf(checkpoints, "%s%s", i > 0 ? ", " : "", (char *)model->names->pdata[i]);

  oz_conversion_set_card(self, "title", "%s (%s)", self->model->dataset,
                         model->first->configuration);
  oz_conversion_set_card(self, "data", "%s", data->str);
  oz_conversion_set_card(
      self, "terms", "%s",
      licence != NULL && *licence != '\0' ? licence : "Not stated. Those of its source apply.");
  oz_conversion_set_card(self, "training", "%s, configuration %s, from %s.", model->first->trainer,
                         model->first->configuration, checkpoints->str);
}

static void describe_use(OzConversion *self, const OzTrainedModel *model, const char *letters,
                         guint mirror_axes) {
  JsonObject *preprocessing = json_object_get_object_member(self->description, "preprocessing");
  const guint count =
      json_array_get_length(json_object_get_array_member(self->description, "structures"));
  g_autofree char *channels = oz_plans_import_list_channels(model->dataset);
  g_autofree char *mirrors =
      g_strdup_printf("It averages %d mirror images. ", 1 << __builtin_popcount(mirror_axes));
  char step[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(step, sizeof step, "%g", json_object_get_double_member(preprocessing, "step"));
  oz_conversion_set_card(self, "summary", "An nnU-Net model of %u %s for %s.", count,
                         count > 1 ? "structures" : "structure", channels);
  oz_conversion_set_card(
      self, "differences",
      "%sPatches step by %s. Like nnUNetv2_predict, it applies no postprocessing.",
      mirror_axes != 0 ? mirrors : "", step);
  oz_conversion_set_card(
      self, "limits", "Scans are turned to %s, the order in which it saw its training scans.%s",
      letters,
      json_object_has_member(preprocessing, "regions")
          ? " Its regions overlap, and each label is its region less the later ones."
          : "");
}

gboolean oz_conversion_describe_nnunet(OzConversion *self, GError **error) {
  const OzImportOptions *options = self->options;
  const char *letters = find_orientation(self, error);
  g_auto(OzTrainedModel) model = {0};
  if (letters == NULL ||
      !oz_conversion_open_model(self, self->model->folders->pdata[0], options->folds,
                                options->checkpoint, &model, error))
    return FALSE;
  const guint mirror_axes = options->no_mirroring ? 0 : model.first->mirror_axes;
  JsonObject *preprocessing = oz_plans_import_preprocessing(
      model.plans, model.settings, model.dataset, letters, mirror_axes, error);
  if (preprocessing == NULL)
    return FALSE;
  json_object_set_object_member(self->description, "preprocessing", preprocessing);
  apply_options(options, preprocessing);
  int classes;
  JsonArray *structures = oz_plans_import_structures(model.dataset, preprocessing, &classes, error);
  if (structures == NULL)
    return FALSE;
  json_object_set_array_member(self->description, "structures", structures);
  describe_source(self, &model);
  describe_use(self, &model, letters, mirror_axes);
  return oz_conversion_add_network(self, &model, classes, "", self->description, error);
}
