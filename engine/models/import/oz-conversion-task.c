/* A task of TotalSegmentator, with all of its parts in one file. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/models/import/oz-conversion-private.h"
#include "engine/models/import/oz-known-tasks.h"
#include "engine/models/import/oz-plans-import.h"
#include "engine/volume/oz-structure.h"

static gboolean describe_part(OzConversion *self, const OzKnownTask *task, const OzKnownPart *part,
                              const OzTrainedFolder *folder, const char *prefix, JsonObject *out,
                              GError **error) {
  g_auto(OzTrainedModel) model = {0};
  if (!oz_conversion_open_model(self, folder, "0", "checkpoint_final.pth", &model, error))
    return FALSE;
  /* It turns every scan to RAS before nnU-Net reads it. */
  JsonObject *preprocessing =
      oz_plans_import_preprocessing(model.plans, model.settings, model.dataset, "RAS", 0, error);
  if (preprocessing == NULL)
    return FALSE;
  json_object_set_object_member(out, "preprocessing", preprocessing);
  json_object_set_double_member(preprocessing, "step", OZ_TASK_STEP);
  json_object_set_string_member(preprocessing, "modality", task->modality);
  json_object_set_double_member(out, "spacing_mm", task->spacing_mm);

  int classes;
  g_autoptr(JsonArray) own =
      oz_plans_import_structures(model.dataset, preprocessing, &classes, error);
  if (own == NULL)
    return FALSE;
  JsonArray *labels = json_array_new();
  for (int i = 1; i <= MIN(part->count, classes - 1); i++)
    json_array_add_int_element(labels, part->offset + i);
  json_object_set_array_member(out, "labels", labels);
  return oz_conversion_add_network(self, &model, classes, prefix, out, error);
}

static JsonArray *list_structures(const OzImportable *model) {
  const OzKnownPart *first = &model->task->parts[model->first_part];
  const OzKnownPart *last = first + model->folders->len - 1;
  g_auto(GStrv) keys = g_strsplit(model->task->keys, " ", -1);
  JsonArray *array = json_array_new();
  for (int i = first->offset; i < last->offset + last->count; i++) {
    g_autoptr(OzStructure) structure = oz_structure_new_for_term(i + 1, oz_term_find(keys[i]));
    JsonObject *json = oz_structure_to_json(structure);
    json_object_set_boolean_member(json, "one_piece", FALSE);
    json_array_add_object_element(array, json);
  }
  return array;
}

static void describe_card(OzConversion *self, guint n_structures) {
  const OzImportable *model = self->model;
  const OzKnownTask *task = model->task;
  char spacing[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(spacing, sizeof spacing, "%g", task->spacing_mm);
  g_autoptr(GString) datasets = g_string_new(NULL);
  for (guint i = 0; i < model->folders->len; i++)
    g_string_append_printf(datasets, "%s%s", i > 0 ? ", " : "",
                           task->parts[model->first_part + i].dataset);
  if (g_str_equal(model->id, task->id))
    oz_conversion_set_card(self, "title", "%s", task->title);
  else
    oz_conversion_set_card(self, "title", "%s, %s", task->title,
                           task->parts[model->first_part].name);
  oz_conversion_set_card(self, "summary", "%u structures of the whole body in %s, at %s mm.",
                         n_structures, task->modality, spacing);
  oz_conversion_set_card(self, "data",
                         "TotalSegmentator, by Jakob Wasserthal and others at the University "
                         "Hospital Basel. They ask that you cite doi:10.1148/ryai.230024.");
  oz_conversion_set_card(self, "terms", "Those that TotalSegmentator states for this task apply.");
  oz_conversion_set_card(self, "training", "%s, fold 0 of %s.", self->trainer, datasets->str);
  oz_conversion_set_card(self, "differences",
                         "It is run as TotalSegmentator 2.18 runs it by default.");
  oz_conversion_set_card(self, "limits",
                         model->locator != NULL || model->folders->len == 1
                             ? "Borders are as coarse as voxels of %s mm."
                             : "Borders are as coarse as voxels of %s mm. Its folder had no coarse "
                               "model, so chosen structures are sought in the whole scan.",
                         spacing);
}

gboolean oz_conversion_describe_task(OzConversion *self, GError **error) {
  const OzImportable *model = self->model;
  JsonObject *config = json_object_new();
  JsonArray *parts = json_array_new(), *structures = list_structures(model);
  self->version = 3;
  self->n_checkpoints = model->folders->len + (model->locator != NULL);
  json_object_set_string_member(self->description, "architecture", "TotalSegmentator");
  json_object_set_object_member(self->description, "config", config);
  json_object_set_array_member(self->description, "structures", structures);
  json_object_set_array_member(config, "parts", parts);
  for (guint i = 0; i < model->folders->len; i++) {
    g_autofree char *prefix = g_strdup_printf("part%u.", i);
    JsonObject *part = json_object_new();
    json_array_add_object_element(parts, part);
    if (!describe_part(self, model->task, &model->task->parts[model->first_part + i],
                       model->folders->pdata[i], prefix, part, error))
      return FALSE;
    if (i == 0)
      json_object_set_member(self->description, "preprocessing",
                             json_object_dup_member(part, "preprocessing"));
  }
  describe_card(self, json_array_get_length(structures));
  if (model->locator == NULL)
    return TRUE;
  JsonObject *locator = json_object_new();
  json_object_set_object_member(config, "locator", locator);
  json_object_set_double_member(config, "margin_mm", OZ_TASK_MARGIN_MM);
  return describe_part(self, model->locator, model->locator->parts, model->locator_folder,
                       "locator.", locator, error);
}
