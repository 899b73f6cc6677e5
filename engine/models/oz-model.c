#include "engine/models/oz-model.h"

#include <glib/gi18n-lib.h>
#include <isa-l/crc.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/oz-model-contents.h"
#include "engine/models/oz-prompt-network.h"
#include "engine/models/oz-rdctrans.h"
#include "engine/models/oz-rexswinunet.h"

#define FORMAT_VERSION 3
#define TASK "TotalSegmentator"

typedef struct Architecture Architecture;

/* How to read a model that works on slices, or one that works on patches. */
typedef struct {
  gboolean (*read_settings)(OzModel *model, JsonObject *json, GError **error);
  gboolean (*build)(OzModel *model, const Architecture *architecture, JsonObject *config,
                    const OzWeights *weights, GError **error);
} Family;

struct Architecture {
  const char *name;
  const Family *family;
  /* One that works on slices has the first of these, and nnU-Net's have the second. */
  OzGraph *(*build_graph)(JsonObject *configuration, const OzWeights *weights, GError **error);
  gboolean residual;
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

/* Returns the description, once the file is known to be ours and, with a `checksum` to set, whole.
 */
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
  if (checksum == NULL)
    return oz_json_parse(text, strlen(text), error);
  *checksum = crc32_gzip_refl(0, (const guint8 *)text, strlen(text));
  if (!oz_weights_checksum(weights, checksum, error))
    return NULL;
  if (g_ascii_strtoull(stated, NULL, 16) != *checksum) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The file is corrupt: its checksum does not match"));
    return NULL;
  }
  return oz_json_parse(text, strlen(text), error);
}

static gboolean fail_classes(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("Its structures do not match its network’s classes"));
}

static gboolean fail_neighbours(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("Its window or neighbours are invalid"));
}

static gboolean build_graph(OzModel *model, const Architecture *architecture, JsonObject *config,
                            const OzWeights *weights, GError **error) {
  if ((model->graph = architecture->build_graph(config, weights, error)) == NULL)
    return FALSE;
  if (model->graph->nodes[OZ_INPUT].shape.channels != model->preprocessing.n_neighbours)
    return fail_neighbours(error);
  if (oz_graph_output_shape(model->graph).channels != (int)model->structures->len + 1)
    return fail_classes(error);
  if (model->cores.lesion != 0)
    oz_lesion_cores_add_class(model->graph, model->cores);
  if (model->preprocessing.mirrors)
    oz_graph_sum_mirrors(model->graph);
  oz_graph_fuse(model->graph);
  oz_graph_plan_memory(model->graph);
  return TRUE;
}

static const OzStructure *find_structure(const OzModel *model, int number) {
  for (guint i = 0; i < model->structures->len; i++)
    if (((OzStructure *)model->structures->pdata[i])->number == number)
      return model->structures->pdata[i];
  return NULL;
}

static gboolean build_ensemble(OzModel *model, const Architecture *architecture, JsonObject *config,
                               const OzWeights *weights, GError **error) {
  const OzPlans *plans = model->plans;
  model->ensemble = oz_nnunet_build(architecture->residual, config, plans, weights, "", error);
  if (model->ensemble == NULL)
    return FALSE;
  for (int i = 0; i < plans->n_regions; i++)
    if (find_structure(model, plans->region_labels[i]) == NULL)
      return fail_classes(error);
  const int classes = plans->n_regions > 0 ? plans->n_regions : (int)model->structures->len + 1;
  return model->ensemble->classes == classes || fail_classes(error);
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

static gboolean read_plans(OzModel *model, JsonObject *json, GError **error) {
  return (model->plans = oz_plans_from_json(json, error)) != NULL &&
         oz_json_flag(json, "acquired_planes", &model->preprocessing.acquired_planes, error) &&
         read_modality(json, &model->preprocessing, error);
}

static gboolean read_preprocessing(OzModel *model, JsonObject *json, GError **error) {
  OzPreprocessing *settings = &model->preprocessing;
  if (!oz_json_double(json, "spacing_mm", 0.1, 20, &settings->spacing_mm, error) ||
      !oz_json_double(json, "min_step_mm", 0, 20, &settings->min_step_mm, error) ||
      !oz_json_flag(json, "percentiles", &settings->percentiles, error) ||
      !oz_json_flag(json, "acquired_planes", &settings->acquired_planes, error) ||
      !oz_json_flag(json, "search", &settings->search, error) ||
      !oz_json_flag(json, "mirrors", &settings->mirrors, error))
    return FALSE;
  const double *offsets = settings->neighbours_mm;
  settings->n_neighbours =
      oz_json_numbers(json, "neighbours_mm", settings->neighbours_mm, OZ_MAX_NEIGHBOURS, NULL);
  gboolean valid =
      oz_json_numbers(json, "window", settings->window, 2, NULL) == 2 &&
      settings->window[0] < settings->window[1] &&
      (!settings->percentiles || (settings->window[0] >= 0 && settings->window[1] <= 100));
  for (int i = 1; valid && i < settings->n_neighbours; i++)
    valid = offsets[i - 1] <= offsets[i];
  return valid ? read_modality(json, settings, error) : fail_neighbours(error);
}

static gboolean read_clean_up(JsonObject *json, guint16 number, OzCleanUp *clean_up,
                              GError **error) {
  gboolean one_piece;
  int whole = 0, beside = 0, cavity = 0;
  double min_ml = 0, speck_ml = 0;
  if (!oz_json_boolean(json, "one_piece", &one_piece, error) ||
      (json_object_has_member(json, "part_of") &&
       !oz_json_int(json, "part_of", 1, G_MAXUINT16, &whole, error)) ||
      (json_object_has_member(json, "beside") &&
       !oz_json_int(json, "beside", 1, G_MAXUINT16, &beside, error)) ||
      (json_object_has_member(json, "encloses") &&
       !oz_json_int(json, "encloses", 1, G_MAXUINT16, &cavity, error)) ||
      (json_object_has_member(json, "min_ml") &&
       !oz_json_double(json, "min_ml", 0, 1e5, &min_ml, error)) ||
      (json_object_has_member(json, "speck_ml") &&
       !oz_json_double(json, "speck_ml", 0, 1e5, &speck_ml, error)))
    return FALSE;
  *clean_up = (OzCleanUp){
      one_piece ? number : whole, beside, (float)min_ml, (float)speck_ml, cavity, FALSE};
  return TRUE;
}

/* A converted model has only its source's names. Those that are our terms get their keys and, the
 * first time, their colours. */
static void adopt_terms(GPtrArray *structures) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < structures->len; i++) {
    OzStructure *structure = structures->pdata[i];
    const OzTerm *term = structure->key == NULL ? oz_term_find(structure->name) : NULL;
    if (term == NULL)
      continue;
    structure->key = g_strdup(term->key);
    if (g_hash_table_add(seen, (gpointer)term))
      structure->color = term->color;
  }
}

/* One structure, which is part of one before it, can have thresholds. */
static gboolean read_cores(OzModel *model, JsonObject *json, GError **error) {
  if (!json_object_has_member(json, "core_score"))
    return TRUE;
  OzLesionCores *cores = &model->cores;
  const OzStructure *lesion = model->structures->pdata[model->structures->len - 1];
  OzCleanUp *rule = &model->clean_up[lesion->number];
  guint organ;
  if (cores->lesion != 0 || model->plans != NULL || rule->whole == lesion->number ||
      !g_ptr_array_find(model->structures, find_structure(model, rule->whole), &organ))
    return fail_classes(error);
  *cores = (OzLesionCores){.lesion = (int)model->structures->len, .organ = (int)organ + 1};
  rule->needs_core = TRUE;
  model->clean_up[OZ_CORE_LABEL].whole = rule->whole;
  return oz_json_double(json, "edge_score", -100, 100, &cores->edge, error) &&
         oz_json_double(json, "core_score", cores->edge, 100, &cores->core, error);
}

static gboolean read_structures(OzModel *model, JsonObject *description, GError **error) {
  JsonArray *array = oz_json_objects(description, "structures", error);
  if (array == NULL)
    return FALSE;
  int count = (int)json_array_get_length(array);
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
    if (!read_clean_up(json, structure->number, &model->clean_up[structure->number], error) ||
        !read_cores(model, json, error))
      return FALSE;
    if (model->cores.lesion != 0 && structure->number == OZ_CORE_LABEL)
      return fail_classes(error);
  }
  if (model->plans != NULL)
    adopt_terms(model->structures);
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
    /* The catalogues know the bundled models' cards. */
    G_STRUCT_MEMBER(char *, &model->card, card_texts[i].offset) =
        g_strdup(g_dpgettext2(GETTEXT_PACKAGE, "model card", text));
  }
  return TRUE;
}

static gboolean note_promptable(OzModel *model, JsonObject *json, GError **error) {
  model->is_promptable = TRUE;
  return TRUE;
}

static gboolean build_promptable(OzModel *model, const Architecture *architecture,
                                 JsonObject *config, const OzWeights *weights, GError **error) {
  return (model->graph = architecture->build_graph(config, weights, error)) != NULL;
}

static gboolean read_prompt_encoding(OzModel *model, JsonObject *description, GError **error) {
  if (!json_object_has_member(description, "prompts"))
    return TRUE;
  if (model->structures->len != 1 || model->plans->n_regions > 0)
    return fail_classes(error);
  JsonObject *json = oz_json_object(description, "prompts", error);
  if (json == NULL)
    return FALSE;
  model->is_promptable = TRUE;
  model->prompt_encoding = oz_prompt_encoding_from_json(json, model->plans->n_channels, error);
  return model->prompt_encoding != NULL;
}

static OzModel *model_new(void) {
  OzModel *model = g_atomic_rc_box_new0(OzModel);
  model->structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  return model;
}

static const Architecture *find_architecture(JsonObject *description, GError **error);

/* A part's classes beyond its labels are background. */
static gboolean build_part(const OzModel *whole, JsonObject *json, const OzWeights *weights,
                           const char *prefix, OzTaskPart *part, GError **error) {
  OzModel *model = part->model = model_new();
  const Architecture *architecture = find_architecture(json, error);
  JsonObject *config = architecture != NULL ? oz_json_object(json, "config", error) : NULL;
  JsonObject *settings = config != NULL ? oz_json_object(json, "preprocessing", error) : NULL;
  if (settings == NULL || !read_plans(model, settings, error) ||
      !oz_json_double(json, "spacing_mm", 0.1, 20, &part->spacing_mm, error))
    return FALSE;
  int labels[OZ_MAX_REGIONS];
  const int count = oz_json_ints(json, "labels", 1, G_MAXUINT16, labels, 1, OZ_MAX_REGIONS, error);
  for (int i = 0; i < count; i++) {
    const OzStructure *structure = find_structure(whole, labels[i]);
    if (structure == NULL)
      return fail_classes(error);
    g_ptr_array_add(model->structures, oz_structure_copy(structure));
  }
  if (count == 0 || (model->ensemble = oz_nnunet_build(architecture->residual, config, model->plans,
                                                       weights, prefix, error)) == NULL)
    return FALSE;
  return (model->ensemble->classes > count && model->plans->n_regions == 0 &&
          model->plans->n_channels == 1) ||
         fail_classes(error);
}

static gboolean build_task(OzModel *model, const Architecture *architecture, JsonObject *config,
                           const OzWeights *weights, GError **error) {
  OzTask *task = model->task = g_new0(OzTask, 1);
  JsonArray *parts = oz_json_objects(config, "parts", error);
  if (parts == NULL)
    return FALSE;
  task->n_parts = (int)json_array_get_length(parts);
  if (task->n_parts < 1 || task->n_parts > OZ_MAX_PARTS || model->plans->n_channels != 1)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("A task can have 1 to %d parts, and one input channel"), OZ_MAX_PARTS);
  for (int i = 0; i < task->n_parts; i++) {
    g_autofree char *prefix = g_strdup_printf("part%d.", i);
    if (!build_part(model, json_array_get_object_element(parts, i), weights, prefix,
                    &task->parts[i], error))
      return FALSE;
    if (task->parts[i].spacing_mm != task->parts[0].spacing_mm)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("Its parts differ in their spacing"));
  }
  if (!json_object_has_member(config, "locator"))
    return TRUE;
  JsonObject *locator = oz_json_object(config, "locator", error);
  return locator != NULL && oz_json_double(config, "margin_mm", 0, 1000, &task->margin_mm, error) &&
         build_part(model, locator, weights, "locator.", &task->parts[task->n_parts], error);
}

static const Family on_prompts = {note_promptable, build_promptable};
static const Family on_slices = {read_preprocessing, build_graph};
static const Family on_patches = {read_plans, build_ensemble};
static const Family in_parts = {read_plans, build_task};

static const Architecture architectures[] = {
    {"RE-XSwinUNet", &on_slices, .build_graph = oz_rexswinunet_build},
    {"RDCTrans U-Net", &on_slices, .build_graph = oz_rdctrans_build},
    {"Promptable U-Net", &on_prompts, .build_graph = oz_prompt_network_build},
    {"PlainConvUNet", &on_patches, .residual = FALSE},
    {"ResidualEncoderUNet", &on_patches, .residual = TRUE},
    {TASK, &in_parts, .residual = FALSE},
};

static const Architecture *find_architecture(JsonObject *description, GError **error) {
  const char *name = oz_json_string(description, "architecture", error);
  if (name == NULL)
    return NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
    if (g_str_equal(name, architectures[i].name))
      return &architectures[i];
  oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The architecture “%s” needs a newer Organza"), name);
  return NULL;
}

/* Without `weights`, leaves out the network. */
static gboolean read_model(OzModel *model, JsonObject *description, const OzWeights *weights,
                           GError **error) {
  const Architecture *architecture = find_architecture(description, error);
  JsonObject *config = architecture != NULL ? oz_json_object(description, "config", error) : NULL;
  JsonObject *settings =
      config != NULL ? oz_json_object(description, "preprocessing", error) : NULL;
  if (settings == NULL)
    return FALSE;
  model->card.architecture = g_strdup(architecture->name);
  const Family *family = architecture->family;
  return family->read_settings(model, settings, error) &&
         read_structures(model, description, error) && read_card(model, description, error) &&
         (family != &on_patches || read_prompt_encoding(model, description, error)) &&
         (weights == NULL || family->build(model, architecture, config, weights, error));
}

static OzModel *read_file(const char *path, gboolean whole, GError **error) {
  g_autoptr(OzModel) model = model_new();
  model->card.path = g_strdup(path);
  model->card.id = g_filename_display_basename(path);
  if (g_str_has_suffix(model->card.id, OZ_MODEL_SUFFIX))
    *strrchr(model->card.id, '.') = '\0';

  g_autoptr(OzWeights) weights = oz_weights_load(path, error);
  g_autoptr(JsonObject) description =
      weights != NULL ? read_description(weights, whole ? &model->checksum : NULL, error) : NULL;
  if (description != NULL && read_model(model, description, whole ? weights : NULL, error))
    return g_steal_pointer(&model);
  oz_error_name_file(error, path);
  return NULL;
}

OzModel *oz_model_load_file(const char *path, GError **error) {
  return read_file(path, TRUE, error);
}

OzModel *oz_model_describe_file(const char *path, GError **error) {
  return read_file(path, FALSE, error);
}

gboolean oz_model_check_file(const char *path, GError **error) {
  g_autoptr(OzModel) model = model_new();
  g_autoptr(OzWeights) weights = oz_weights_load(path, error);
  g_autoptr(JsonObject) description =
      weights != NULL ? read_description(weights, &model->checksum, error) : NULL;
  if (description == NULL || !read_model(model, description, weights, error))
    return FALSE;
  const char *unread = oz_weights_find_unread(weights);
  return unread == NULL || oz_fail(error, OZ_ERROR_CORRUPT,
                                   _("Its network has no place for the tensor “%s”"), unread);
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
  g_clear_pointer(&model->ensemble, oz_ensemble_free);
  for (int i = 0; model->task != NULL && i <= OZ_MAX_PARTS; i++)
    g_clear_pointer(&model->task->parts[i].model, oz_model_unref);
  g_free(model->task);
  g_free(model->plans);
  g_free(model->prompt_encoding);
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

int oz_model_count_channels(const OzModel *model) {
  return model->plans != NULL ? model->plans->n_channels : 1;
}

gboolean oz_model_is_promptable(const OzModel *model) {
  return model->is_promptable;
}

gboolean oz_model_is_task(const OzModel *model) {
  return g_str_equal(model->card.architecture, TASK);
}

const GPtrArray *oz_model_get_structures(const OzModel *model) {
  return model->structures;
}
