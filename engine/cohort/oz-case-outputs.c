#include "engine/cohort/oz-case-outputs.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-shared-folder.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-path.h"

static char *path_in(const char *folder, const char *below, const char *id, const char *suffix) {
  g_autofree char *name = g_strconcat(id, suffix, NULL);
  return g_build_filename(folder, below, name, NULL);
}

char *oz_case_outputs_locate_correction(const char *folder, const char *id) {
  return path_in(folder, OZ_RESULTS_CORRECTED, id, OZ_CASE_OUTPUTS_SUFFIX);
}

/* It has a group for each mask that was ever written for the case. */
static char *record_path(const char *folder, const char *id) {
  return path_in(folder, OZ_RESULTS_RECORDS, id, ".masks");
}

static char *group_for(OzDigest digest) {
  return g_strdup_printf("Mask %" G_GUINT64_FORMAT, digest);
}

/* Takes `path` for the model's mask, unless someone's work is there. */
static gboolean try_place(OzCaseOutputs *self, GKeyFile *record, const char *path) {
  const gboolean is_there = oz_path_is_taken(path);
  const OzDigest digest = is_there ? oz_digest_file(path, NULL) : 0;
  g_autofree char *group = group_for(digest);
  if (is_there && !g_key_file_has_group(record, group))
    return FALSE;
  self->path = g_strdup(path);
  self->digest = digest;
  self->provenance.model = g_key_file_get_uint64(record, group, "model", NULL);
  self->provenance.scan = g_key_file_get_uint64(record, group, "scan", NULL);
  self->provenance.was_forced = g_key_file_get_boolean(record, group, "forced", NULL);
  self->provenance.was_unoriented = g_key_file_get_boolean(record, group, "unoriented", NULL);
  oz_state_file_get_texts(record, group, "warnings", self->provenance.warnings);
  return TRUE;
}

static void look(OzCaseOutputs *self, GKeyFile *record, const char *folder, const char *id) {
  g_autofree char *first = path_in(folder, "", id, OZ_CASE_OUTPUTS_SUFFIX);
  g_autofree char *second = path_in(folder, OZ_RESULTS_UNCORRECTED, id, OZ_CASE_OUTPUTS_SUFFIX);
  oz_case_outputs_clear(self);
  self->provenance.warnings = g_ptr_array_new_with_free_func(g_free);
  self->correction = oz_case_outputs_locate_correction(folder, id);
  if (try_place(self, record, first))
    return;
  self->changed = g_steal_pointer(&first);
  try_place(self, record, second);
}

gboolean oz_case_outputs_load(OzCaseOutputs *self, const char *folder, const char *id,
                              GError **error) {
  g_autofree char *path = record_path(folder, id);
  g_autoptr(GKeyFile) record = oz_state_file_load(path, error);
  if (record != NULL)
    look(self, record, folder, id);
  return record != NULL;
}

void oz_case_outputs_clear(OzCaseOutputs *self) {
  g_free(self->path);
  g_free(self->changed);
  g_free(self->correction);
  g_clear_pointer(&self->provenance.warnings, g_ptr_array_unref);
  *self = (OzCaseOutputs){0};
}

gboolean oz_case_outputs_check_place(const OzCaseOutputs *self, GError **error) {
  return self->path != NULL ||
         oz_fail(error, OZ_ERROR_MISMATCH,
                 _("Its mask was changed, and so was the one in “%s”. Move one of them away, so "
                   "that the model’s has a place"),
                 OZ_RESULTS_UNCORRECTED);
}

const char *oz_case_outputs_find_correction(const OzCaseOutputs *self) {
  return self->correction != NULL && oz_path_is_taken(self->correction) ? self->correction
                                                                        : self->changed;
}

gboolean oz_case_outputs_is_used(const char *folder, const char *id) {
  g_autofree char *path = record_path(folder, id);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *oz_case_outputs_new_temporary_path(const char *folder, GError **error) {
  g_autofree char *name = g_uuid_string_random();
  g_autofree char *path = path_in(folder, OZ_RESULTS_RECORDS, name, OZ_CASE_OUTPUTS_SUFFIX);
  return oz_shared_folder_make_for(path, error) ? g_steal_pointer(&path) : NULL;
}

static void enter(GKeyFile *record, OzDigest digest, const OzProvenance *provenance) {
  g_autofree char *group = group_for(digest);
  g_key_file_set_uint64(record, group, "model", provenance->model);
  g_key_file_set_uint64(record, group, "scan", provenance->scan);
  g_key_file_set_boolean(record, group, "forced", provenance->was_forced);
  g_key_file_set_boolean(record, group, "unoriented", provenance->was_unoriented);
  oz_state_file_set_texts(record, group, "warnings", provenance->warnings);
}

static gboolean put(OzCaseOutputs *self, const char *folder, const char *id, const char *temporary,
                    const OzProvenance *provenance, GError **error) {
  g_autofree char *path = record_path(folder, id);
  const OzDigest digest = oz_digest_file(temporary, error);
  g_autoptr(OzStateFileLock) lock = digest != 0 ? oz_state_file_lock(folder, error) : NULL;
  g_autoptr(GKeyFile) record = lock != NULL ? oz_state_file_load(path, error) : NULL;
  if (record == NULL)
    return FALSE;
  enter(record, digest, provenance);
  if (!oz_state_file_save(record, path, error))
    return FALSE;
  /* Only now, since a correction can have been saved while the model ran. */
  look(self, record, folder, id);
  if (!oz_case_outputs_check_place(self, error) || !oz_shared_folder_make_for(self->path, error))
    return FALSE;
  if (self->digest != digest && g_rename(temporary, self->path) != 0) {
    oz_fail_errno(error, errno);
    oz_error_name_file(error, self->path);
    return FALSE;
  }
  self->digest = digest;
  return TRUE;
}

gboolean oz_case_outputs_put(OzCaseOutputs *self, const char *folder, const char *id,
                             const char *temporary, const OzProvenance *provenance,
                             GError **error) {
  const gboolean done = put(self, folder, id, temporary, provenance, error);
  g_unlink(temporary);
  return done;
}
