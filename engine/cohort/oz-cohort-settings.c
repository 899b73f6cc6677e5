#include "config.h"

#include "engine/cohort/oz-cohort-settings.h"

#include "engine/cohort/oz-neutral-names.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"

#define SETTINGS "Settings"

static const char *const folder_keys[OZ_N_FILE_KINDS] = {"masks", "truths", "scans"};
static const char *const answer_keys[OZ_N_ROLES] = {"mask-answers", "truth-answers"};
static const char *const table_keys[OZ_N_ROLES] = {"mask-labels", "truth-labels"};
static const char *const numbering_keys[OZ_N_ROLES] = {"mask-numbering", "truth-numbering"};

OzCohortSettings oz_cohort_settings_copy(const OzCohortSettings *self) {
  OzCohortSettings copy = *self;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    copy.source.folders[kind] = g_strdup(self->source.folders[kind]);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    copy.answers[role] = g_strdup(self->answers[role]);
    copy.tables[role] = g_strdup(self->tables[role]);
  }
  copy.source.channel = g_strdup(self->source.channel);
  copy.model_id = g_strdup(self->model_id);
  if (copy.compare.mapping != NULL)
    g_array_ref(copy.compare.mapping);
  if (copy.patients != NULL)
    g_ptr_array_ref(copy.patients);
  return copy;
}

void oz_cohort_settings_clear(OzCohortSettings *self) {
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    g_free(self->source.folders[kind]);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_free(self->answers[role]);
    g_free(self->tables[role]);
  }
  g_clear_pointer(&self->patients, g_ptr_array_unref);
  g_free(self->source.channel);
  g_free(self->model_id);
  g_clear_pointer(&self->compare.mapping, g_array_unref);
}

gboolean oz_cohort_settings_set_channels(OzCohortSettings *self, int count) {
  /* The first channel was chosen for the last model, and says nothing of this one. */
  const char *channel = count > 1                    ? "0000"
                        : self->further_channels > 0 ? NULL
                                                     : self->source.channel;
  self->further_channels = count - 1;
  if (g_strcmp0(channel, self->source.channel) == 0)
    return FALSE;
  g_free(self->source.channel);
  self->source.channel = g_strdup(channel);
  return TRUE;
}

void oz_cohort_settings_set_model(OzCohortSettings *self, OzDigest model, const char *id) {
  if (g_strcmp0(id, self->model_id) != 0) {
    g_clear_pointer(&self->compare.mapping, g_array_unref);
    g_clear_pointer(&self->tables[OZ_ROLE_MASK], g_free);
    self->compare.numberings[OZ_ROLE_MASK] = NULL;
  }
  g_free(self->model_id);
  self->model_id = g_strdup(id);
  self->model = model;
}

void oz_cohort_settings_pair_like(OzCohortSettings *self, const OzComparison *comparison) {
  g_clear_pointer(&self->compare.mapping, g_array_unref);
  self->compare.leave_out = comparison->leave_out;
  memcpy(self->compare.numberings, comparison->pairing->numberings,
         sizeof self->compare.numberings);
  /* Where names suffice they go on deciding, since the next case may number them otherwise. */
  g_autoptr(OzPairing) unaided = oz_pairing_copy(comparison->pairing);
  g_autoptr(GPtrArray) doubts = g_ptr_array_new_with_free_func(g_free);
  const gboolean is_found = oz_pairing_find(unaided, doubts);
  g_autofree char *found = oz_pairing_to_string(unaided),
                  *chosen = oz_pairing_to_string(comparison->pairing);
  if (!is_found || !g_str_equal(found, chosen))
    self->compare.mapping = oz_mapping_parse(chosen, NULL);
}

static const char *numbering_id(const OzCohortSettings *self, OzRole role) {
  return self->compare.numberings[role] != NULL ? self->compare.numberings[role]->id : NULL;
}

static char *mapping_text(const OzCohortSettings *self) {
  return self->compare.mapping != NULL ? oz_mapping_to_string(self->compare.mapping) : NULL;
}

OzDigest oz_cohort_settings_digest(const OzCohortSettings *self) {
  g_autofree char *mapping = mapping_text(self);
  OzDigest digest = oz_digest_add_text(0, OZ_VERSION);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const char *table = self->tables[role];
    digest = oz_digest_add_text(digest, self->answers[role]);
    digest = oz_digest_add_text(digest, numbering_id(self, role));
    digest = oz_digest_add_number(digest, table != NULL ? oz_digest_file(table, NULL) : 0);
  }
  digest = oz_digest_add_text(digest, mapping != NULL ? mapping : "auto");
  digest = oz_digest_add_text(digest, self->source.channel);
  digest = oz_digest_add_number(digest, self->compare.leave_out);
  digest = oz_digest_add_number(digest, self->counts_corrected);
  return oz_digest_add_number(digest, self->model);
}

/* In the worklist's file */

static char *get_path(GKeyFile *keys, const char *key, const char *folder) {
  g_autofree char *stored = oz_state_file_get_text(keys, SETTINGS, key);
  if (stored == NULL)
    return NULL;
  g_autofree char *results = oz_worklist_resolve_path(folder);
  return oz_path_is_neutral_link(stored) ? oz_worklist_resolve_path(stored)
                                         : g_canonicalize_filename(stored, results);
}

/* What lies beside the results is stored as "../imagesTr", so that both can move together. */
static char *make_relative(const char *real, const char *folder) {
  g_autofree char *results = oz_worklist_resolve_path(folder),
                  *parent = g_path_get_dirname(results);
  const size_t length = strlen(parent);
  const gboolean is_beside =
      g_str_has_prefix(real, parent) && (real[length] == G_DIR_SEPARATOR || real[length] == '\0');
  return is_beside ? g_strconcat("..", real + length, NULL) : g_strdup(real);
}

static gboolean is_neutral_link(GKeyFile *keys, const char *key) {
  g_autofree char *stored = oz_state_file_get_text(keys, SETTINGS, key);
  return stored != NULL && oz_path_is_neutral_link(stored);
}

static void set_path(GKeyFile *keys, const char *key, const char *path, const char *folder,
                     const OzCohortSettings *settings) {
  g_autofree char *real = path != NULL ? oz_worklist_resolve_path(path) : NULL;
  g_autofree char *former = get_path(keys, key, folder);
  if (g_strcmp0(former, real) == 0 && (settings->patients == NULL || is_neutral_link(keys, key)))
    return;
  g_autofree char *plain = real != NULL ? make_relative(real, folder) : NULL;
  const gboolean may_name_patient =
      plain != NULL &&
      (settings->patients != NULL ? oz_patients_find_named(settings->patients, plain) != NULL
                                  : settings->has_neutral_links);
  g_autofree char *link = may_name_patient ? oz_neutral_link_new(real) : NULL;
  oz_state_file_set_text(keys, SETTINGS, key, may_name_patient ? link : plain);
}

void oz_cohort_settings_write(const OzCohortSettings *self, GKeyFile *keys, const char *folder) {
  g_autofree char *mapping = mapping_text(self);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    set_path(keys, folder_keys[kind], self->source.folders[kind], folder, self);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    set_path(keys, table_keys[role], self->tables[role], folder, self);
    oz_state_file_set_text(keys, SETTINGS, answer_keys[role], self->answers[role]);
    oz_state_file_set_text(keys, SETTINGS, numbering_keys[role], numbering_id(self, role));
  }
  oz_state_file_set_text(keys, SETTINGS, "channel", self->source.channel);
  oz_state_file_set_text(keys, SETTINGS, "map", mapping);
  oz_state_file_set_text(keys, SETTINGS, "model", self->model_id);
  g_key_file_set_uint64(keys, SETTINGS, "model-digest", self->model);
  g_key_file_set_integer(keys, SETTINGS, "further-channels", self->further_channels);
  g_key_file_set_integer(keys, SETTINGS, "leave-out", (int)self->compare.leave_out);
  g_key_file_set_boolean(keys, SETTINGS, "count-corrected", self->counts_corrected);
}

gboolean oz_cohort_settings_read(OzCohortSettings *self, GKeyFile *keys, const char *folder,
                                 GError **error) {
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    self->source.folders[kind] = get_path(keys, folder_keys[kind], folder);
    self->has_neutral_links |= is_neutral_link(keys, folder_keys[kind]);
  }
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *numbering = oz_state_file_get_text(keys, SETTINGS, numbering_keys[role]);
    self->tables[role] = get_path(keys, table_keys[role], folder);
    self->answers[role] = oz_state_file_get_text(keys, SETTINGS, answer_keys[role]);
    self->compare.numberings[role] = numbering != NULL ? oz_numbering_find(numbering) : NULL;
  }
  self->source.channel = oz_state_file_get_text(keys, SETTINGS, "channel");
  self->model_id = oz_state_file_get_text(keys, SETTINGS, "model");
  self->model = g_key_file_get_uint64(keys, SETTINGS, "model-digest", NULL);
  self->further_channels = g_key_file_get_integer(keys, SETTINGS, "further-channels", NULL);
  self->compare.leave_out = g_key_file_get_integer(keys, SETTINGS, "leave-out", NULL);
  self->counts_corrected = g_key_file_get_boolean(keys, SETTINGS, "count-corrected", NULL);
  g_autofree char *mapping = oz_state_file_get_text(keys, SETTINGS, "map");
  return mapping == NULL || (self->compare.mapping = oz_mapping_parse(mapping, error)) != NULL;
}

gboolean oz_cohort_settings_are_stored(GKeyFile *keys) {
  return g_key_file_has_group(keys, SETTINGS);
}
