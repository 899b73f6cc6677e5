#include "models/oz-model-private.h"

#include <glib/gi18n-lib.h>
#include <isa-l/crc.h>

#include "base/oz-error.h"
#include "base/oz-json.h"
#include "models/oz-rdctrans.h"
#include "models/oz-rexswinunet.h"

#define FORMAT_VERSION 2

static const struct {
  const char *name;
  OzGraph *(*build)(JsonObject *configuration, const OzWeights *weights, GError **error);
} architectures[] = {
    {"RE-XSwinUNet", oz_rexswinunet_build},
    {"RDCTrans U-Net", oz_rdctrans_build},
};

static const struct {
  const char *name;
  size_t offset;
} card_texts[] = {
    {"title", offsetof(OzModelCard, title)},
    {"summary", offsetof(OzModelCard, summary)},
    {"data", offsetof(OzModelCard, data)},
    {"terms", offsetof(OzModelCard, terms)},
    {"training", offsetof(OzModelCard, training)},
    {"differences", offsetof(OzModelCard, differences)},
    {"accuracy", offsetof(OzModelCard, accuracy)},
    {"limits", offsetof(OzModelCard, limits)},
};

/* Returns the description, once the file is known to be ours and whole. */
static JsonObject *read_description(const OzWeights *weights, guint32 *checksum, GError **error) {
  JsonObject *metadata = oz_weights_get_metadata(weights);
  const char *version = oz_json_string(metadata, "organza_model_version", NULL);
  if (version == NULL) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Not an Organza model: it has no description"));
    return NULL;
  }
  if (!g_ascii_string_to_unsigned(version, 10, 1, FORMAT_VERSION, NULL, NULL)) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Model format %s needs a newer Organza"), version);
    return NULL;
  }
  const char *text = oz_json_string(metadata, "description", error);
  const char *stated = text != NULL ? oz_json_string(metadata, "crc32", error) : NULL;
  if (stated == NULL)
    return NULL;
  *checksum = oz_weights_checksum(weights, crc32_gzip_refl(0, (const guint8 *)text, strlen(text)));
  if (g_ascii_strtoull(stated, NULL, 16) != *checksum) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The file is corrupt: its checksum does not match"));
    return NULL;
  }
  return oz_json_parse(text, strlen(text), error);
}

static gboolean read_network(OzModel *model, JsonObject *description, const OzWeights *weights,
                             GError **error) {
  const char *name = oz_json_string(description, "architecture", error);
  JsonObject *config = name != NULL ? oz_json_object(description, "config", error) : NULL;
  if (config == NULL)
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++) {
    if (!g_str_equal(name, architectures[i].name))
      continue;
    model->card.architecture = g_strdup(name);
    return (model->graph = architectures[i].build(config, weights, error)) != NULL;
  }
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The architecture “%s” needs a newer Organza"),
                 name);
}

/* Version 1 has no modality, but only Hounsfield units need a window that starts below zero. */
static gboolean read_modality(JsonObject *json, OzPreprocessing *settings, GError **error) {
  if (!json_object_has_member(json, "modality")) {
    settings->modality = settings->window[0] < 0 ? g_strdup("CT") : NULL;
    return TRUE;
  }
  return json_object_get_null_member(json, "modality") ||
         (settings->modality = g_strdup(oz_json_string(json, "modality", error))) != NULL;
}

static gboolean read_preprocessing(OzModel *model, JsonObject *description, GError **error) {
  OzPreprocessing *settings = &model->preprocessing;
  JsonObject *json = oz_json_object(description, "preprocessing", error);
  gboolean mirrors;
  if (json == NULL || !oz_json_double(json, "spacing_mm", 0.1, 20, &settings->spacing_mm, error) ||
      !oz_json_double(json, "min_step_mm", 0, 20, &settings->min_step_mm, error) ||
      !oz_json_flag(json, "percentiles", &settings->percentiles, error) ||
      !oz_json_flag(json, "acquired_planes", &settings->acquired_planes, error) ||
      !oz_json_flag(json, "search", &settings->search, error) ||
      !oz_json_flag(json, "mirrors", &mirrors, error))
    return FALSE;
  if (mirrors)
    oz_graph_sum_mirrors(model->graph);
  const double *offsets = settings->neighbours_mm;
  int channels = model->graph->nodes[OZ_INPUT].shape.channels;
  gboolean valid =
      oz_json_numbers(json, "window", settings->window, 2, NULL) == 2 &&
      settings->window[0] < settings->window[1] &&
      (!settings->percentiles || (settings->window[0] >= 0 && settings->window[1] <= 100)) &&
      oz_json_numbers(json, "neighbours_mm", settings->neighbours_mm, OZ_MAX_NEIGHBOURS, NULL) ==
          channels;
  for (int i = 1; valid && i < channels; i++)
    valid = offsets[i - 1] <= offsets[i];
  if (!valid)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("Its window or neighbours are invalid"));
  return read_modality(json, settings, error);
}

static gboolean read_clean_up(JsonObject *json, guint16 number, OzCleanUp *clean_up,
                              GError **error) {
  gboolean one_piece;
  int whole = 0, beside = 0;
  double min_ml = 0;
  if (!oz_json_boolean(json, "one_piece", &one_piece, error) ||
      (json_object_has_member(json, "part_of") &&
       !oz_json_int(json, "part_of", 1, G_MAXUINT16, &whole, error)) ||
      (json_object_has_member(json, "beside") &&
       !oz_json_int(json, "beside", 1, G_MAXUINT16, &beside, error)) ||
      (json_object_has_member(json, "min_ml") &&
       !oz_json_double(json, "min_ml", 0, 1e5, &min_ml, error)))
    return FALSE;
  *clean_up = (OzCleanUp){one_piece ? number : whole, (float)min_ml, beside};
  return TRUE;
}

static gboolean read_structures(OzModel *model, JsonObject *description, GError **error) {
  JsonArray *array = oz_json_objects(description, "structures", error);
  if (array == NULL)
    return FALSE;
  int count = (int)json_array_get_length(array);
  if (count != oz_graph_output_shape(model->graph).channels - 1)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("Its structures do not match its network’s classes"));
  model->clean_up = g_new0(OzCleanUp, G_MAXUINT16 + 1);
  for (int i = 0, previous = 0; i < count; i++) {
    JsonObject *json = json_array_get_object_element(array, i);
    OzStructure *structure = oz_structure_from_json(json, error);
    if (structure == NULL)
      return FALSE;
    g_ptr_array_add(model->structures, structure);
    if (structure->number <= previous)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("Its structures’ numbers do not rise"));
    previous = structure->number;
    if (!read_clean_up(json, structure->number, &model->clean_up[structure->number], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean read_card(OzModel *model, JsonObject *description, GError **error) {
  JsonObject *json = oz_json_object(description, "card", error);
  int n_parameters;
  if (json == NULL || !oz_json_int(json, "parameters", 0, G_MAXINT, &n_parameters, error))
    return FALSE;
  model->card.n_parameters = n_parameters;
  for (size_t i = 0; i < G_N_ELEMENTS(card_texts); i++) {
    const char *text = oz_json_string(json, card_texts[i].name, error);
    if (text == NULL)
      return FALSE;
    G_STRUCT_MEMBER(char *, &model->card, card_texts[i].offset) = g_strdup(text);
  }
  return TRUE;
}

OzModel *oz_model_load_file(const char *path, GError **error) {
  g_autoptr(OzModel) model = g_atomic_rc_box_new0(OzModel);
  model->structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  model->card.path = g_strdup(path);
  model->card.id = g_filename_display_basename(path);
  if (g_str_has_suffix(model->card.id, OZ_MODEL_SUFFIX))
    *strrchr(model->card.id, '.') = '\0';

  g_autoptr(OzWeights) weights = oz_weights_load(path, error);
  g_autoptr(JsonObject) description =
      weights != NULL ? read_description(weights, &model->checksum, error) : NULL;
  if (description != NULL && read_network(model, description, weights, error) &&
      read_preprocessing(model, description, error) && read_structures(model, description, error) &&
      read_card(model, description, error)) {
    oz_graph_fuse(model->graph);
    oz_graph_plan_memory(model->graph);
    return g_steal_pointer(&model);
  }
  oz_error_name_file(error, path);
  return NULL;
}

OzModel *oz_model_ref(OzModel *model) {
  return g_atomic_rc_box_acquire(model);
}

static void model_clear(gpointer data) {
  OzModel *model = data;
  for (size_t i = 0; i < G_N_ELEMENTS(card_texts); i++)
    g_free(G_STRUCT_MEMBER(char *, &model->card, card_texts[i].offset));
  g_free(model->card.id);
  g_free(model->card.path);
  g_free(model->card.architecture);
  g_clear_pointer(&model->graph, oz_graph_free);
  g_ptr_array_unref(model->structures);
  g_free(model->clean_up);
  g_free(model->preprocessing.modality);
}

void oz_model_unref(OzModel *model) {
  g_atomic_rc_box_release_full(model, model_clear);
}

const OzModelCard *oz_model_get_card(const OzModel *model) {
  return &model->card;
}

const GPtrArray *oz_model_get_structures(const OzModel *model) {
  return model->structures;
}
