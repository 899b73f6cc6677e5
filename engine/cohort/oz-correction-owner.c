#include "engine/cohort/oz-correction-owner.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "engine/cohort/oz-shared-folder.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-path.h"

#define OWNERS "Owners"
#define ASIDE "Set aside"

static const char *const place_keys[OZ_N_CORRECTION_PLACES] = {"mask", "correction"};

typedef struct {
  const char *folder, *id;
  OzDigest scan_id;
  GKeyFile *record;
  char *record_path;
} Settling;

static char *record_path(const char *folder, const char *id) {
  g_autofree char *name = g_strconcat(id, ".owners", NULL);
  return g_build_filename(folder, OZ_RESULTS_RECORDS, name, NULL);
}

static OzDigest get_owner(GKeyFile *record, OzCorrectionPlace place) {
  return g_key_file_get_uint64(record, OWNERS, place_keys[place], NULL);
}

static gboolean exists(const char *path) {
  return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

gboolean oz_correction_owner_is_recorded(const char *folder, const char *id) {
  g_autofree char *path = record_path(folder, id);
  return exists(path);
}

gboolean oz_correction_owner_record(const char *folder, const char *id, OzCorrectionPlace place,
                                    OzDigest scan_id, GError **error) {
  g_autofree char *path = record_path(folder, id);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(folder, error);
  g_autoptr(GKeyFile) record = lock != NULL ? oz_state_file_load(path, error) : NULL;
  if (record == NULL)
    return FALSE;
  g_key_file_set_uint64(record, OWNERS, place_keys[place], scan_id);
  /* A correction that another program saves next is of this mask. */
  if (get_owner(record, OZ_CORRECTION_PLACE_CORRECTED) == 0)
    g_key_file_set_uint64(record, OWNERS, place_keys[OZ_CORRECTION_PLACE_CORRECTED], scan_id);
  return oz_state_file_save(record, path, error);
}

/* Settling */

/* Where a place's file is set aside for `owner`, or with 0 the place itself. */
static char *locate(const Settling *self, OzCorrectionPlace place, OzDigest owner) {
  g_autofree char *aside = g_strdup_printf(OZ_RESULTS_SET_ASIDE "/" OZ_DIGEST_FORMAT, owner);
  g_autofree char *name = g_strconcat(self->id, OZ_CASE_OUTPUTS_SUFFIX, NULL);
  return g_build_filename(self->folder, owner != 0 ? aside : "",
                          place == OZ_CORRECTION_PLACE_CORRECTED ? OZ_RESULTS_CORRECTED : "", name,
                          NULL);
}

static gboolean move(const char *from, const char *to, GError **error) {
  if (!oz_shared_folder_make_for(to, error))
    return FALSE;
  if (g_rename(from, to) == 0)
    return TRUE;
  oz_fail_errno(error, errno);
  oz_error_name_file(error, from);
  return FALSE;
}

/* An earlier one that is there already stays, under another name. */
static gboolean set_aside(const Settling *self, OzCorrectionPlace place, OzDigest owner,
                          GError **error) {
  g_autofree char *path = locate(self, place, 0), *aside = locate(self, place, owner);
  g_autofree char *random = g_uuid_string_random();
  g_autofree char *spare = g_strdup_printf("%s-%.8s" OZ_CASE_OUTPUTS_SUFFIX, aside, random);
  g_autofree char *key = g_strdup_printf(OZ_DIGEST_FORMAT, owner);
  g_key_file_set_uint64(self->record, ASIDE, key, owner);
  return oz_state_file_save(self->record, self->record_path, error) &&
         (!exists(aside) || move(aside, spare, error)) && move(path, aside, error);
}

/* In this order, a kill leaves every file with its own scan. */
static gboolean settle_place(const Settling *self, OzCorrectionPlace place, gboolean holds_work,
                             GError **error) {
  g_autofree char *path = locate(self, place, 0), *own = locate(self, place, self->scan_id);
  const OzDigest owner = get_owner(self->record, place);
  if (holds_work && owner != 0 && owner != self->scan_id) {
    if (!set_aside(self, place, owner, error))
      return FALSE;
    holds_work = FALSE;
  }
  const gboolean returns = !holds_work && exists(own);
  if (!holds_work && !returns && exists(path))
    return TRUE;
  g_key_file_set_uint64(self->record, OWNERS, place_keys[place], self->scan_id);
  return oz_state_file_save(self->record, self->record_path, error) &&
         (!returns || move(own, path, error));
}

static gboolean is_set_aside(const Settling *self, OzDigest owner) {
  g_autofree char *mask = locate(self, OZ_CORRECTION_PLACE_MASK, owner);
  g_autofree char *correction = locate(self, OZ_CORRECTION_PLACE_CORRECTED, owner);
  return exists(mask) || exists(correction);
}

static gboolean keeps_others(const Settling *self) {
  g_auto(GStrv) keys = g_key_file_get_keys(self->record, ASIDE, NULL, NULL);
  for (char **key = keys; key != NULL && *key != NULL; key++) {
    const OzDigest owner = g_key_file_get_uint64(self->record, ASIDE, *key, NULL);
    if (owner != self->scan_id && is_set_aside(self, owner))
      return TRUE;
  }
  return FALSE;
}

gboolean oz_correction_owner_settle(const OzCaseOutputs *outputs, const char *folder,
                                    const char *id, OzDigest scan_id, gboolean *has_others,
                                    GError **error) {
  g_autofree char *path = record_path(folder, id);
  if (!exists(path) && oz_case_outputs_find_correction(outputs) == NULL)
    return TRUE;
  g_autoptr(GError) locking = NULL;
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(folder, &locking);
  g_autoptr(GKeyFile) record = oz_state_file_load(path, error);
  g_auto(OzCaseOutputs) now = {0};
  /* Another run may have settled it since the caller looked. */
  if (record == NULL || !oz_case_outputs_load(&now, folder, id, error))
    return FALSE;
  const Settling self = {folder, id, scan_id, record, path};
  const gboolean holds_work[OZ_N_CORRECTION_PLACES] = {
      now.changed != NULL && (outputs->changed != NULL || oz_case_outputs_is_used(folder, id)),
      exists(now.correction)};
  for (OzCorrectionPlace place = 0; place < OZ_N_CORRECTION_PLACES; place++) {
    const OzDigest owner = get_owner(record, place);
    if (lock != NULL && !settle_place(&self, place, holds_work[place], error))
      return FALSE;
    /* A read-only folder will do while nothing has to give way. */
    if (lock == NULL && holds_work[place] && owner != 0 && owner != scan_id) {
      g_propagate_error(error, g_steal_pointer(&locking));
      return FALSE;
    }
  }
  *has_others = keeps_others(&self);
  return TRUE;
}

gboolean oz_correction_owner_check(const char *path, const char *id, OzDigest scan_id,
                                   GError **error) {
  g_autofree char *real = oz_path_resolve(path);
  g_autofree char *above = g_path_get_dirname(real != NULL ? real : path);
  const OzCorrectionPlace place = g_str_has_suffix(above, "/" OZ_RESULTS_CORRECTED)
                                      ? OZ_CORRECTION_PLACE_CORRECTED
                                      : OZ_CORRECTION_PLACE_MASK;
  g_autofree char *folder =
      place == OZ_CORRECTION_PLACE_MASK ? g_strdup(above) : g_path_get_dirname(above);
  g_autofree char *stored = record_path(folder, id);
  g_autoptr(GKeyFile) record = oz_state_file_load(stored, error);
  g_auto(OzCaseOutputs) outputs = {0};
  if (record == NULL)
    return FALSE;
  if (get_owner(record, place) == 0 || get_owner(record, place) == scan_id)
    return TRUE;
  if (!oz_case_outputs_load(&outputs, folder, id, error))
    return FALSE;
  const char *work = place == OZ_CORRECTION_PLACE_MASK ? outputs.changed : outputs.correction;
  if (work == NULL || !oz_path_is_same_file(work, path))
    return TRUE;
  oz_fail(error, OZ_ERROR_MISMATCH, _("It is a correction of another scan with this name"));
  oz_error_name_file(error, path);
  return FALSE;
}
