#include "engine/cohort/oz-neutral-names.h"

#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-correction-owner.h"
#include "engine/cohort/oz-result.h"
#include "engine/metrics/oz-csv.h"
#include "engine/os/oz-folder.h"

#define DIGITS 12

/* With the keys in it, a list of likely names is not enough to find the one that it stands for. */
static char *make_name(const OzPatient *patient, const char *study, const char *id) {
  g_autofree char *all = g_strjoin("\\", patient->key, id, study, NULL);
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
  return g_strdup_printf("case-%.*s", DIGITS, hash);
}

static gboolean has_work(const char *results, const char *id) {
  if (results == NULL)
    return FALSE;
  g_autofree char *correction = oz_case_outputs_locate_correction(results, id);
  return oz_result_is_stored(results, id) || oz_case_outputs_is_used(results, id) ||
         oz_correction_owner_is_recorded(results, id) ||
         g_file_test(correction, G_FILE_TEST_EXISTS);
}

char *oz_neutral_name_new(const OzCohortCase *cohort_case, const char *study, const char *results) {
  const OzPatient *patient = oz_patients_find_named(cohort_case->patients, cohort_case->id);
  return patient != NULL && !has_work(results, cohort_case->id)
             ? make_name(patient, study, cohort_case->id)
             : NULL;
}

/* The user's own data */

static char *get_keys_folder(void) {
  return g_build_filename(g_get_user_data_dir(), "organza", "keys", NULL);
}

/* The path of a file there. */
static char *prepare_key(const char *name, GError **error) {
  g_autofree char *folder = get_keys_folder();
  if (!oz_folder_make(folder, OZ_FOLDER_PRIVATE, error))
    return NULL;
  return g_build_filename(folder, name, NULL);
}

static char *describe_case(const OzCohortCase *cohort_case) {
  g_autofree char *scan = oz_worklist_resolve_path(
      oz_cohort_case_get_path(cohort_case, oz_cohort_case_get_image_kind(cohort_case)));
  GString *row = g_string_new(cohort_case->id);
  oz_csv_add_text(row, cohort_case->original_id);
  oz_csv_add_text(row, scan);
  return g_string_free(g_string_append(row, OZ_CSV_END_OF_ROW), FALSE);
}

gboolean oz_neutral_names_save_key(const OzCohort *cohort, const char *results, char **path,
                                   GError **error) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < cohort->cases->len; i++)
    if (((const OzCohortCase *)cohort->cases->pdata[i])->original_id != NULL)
      g_ptr_array_add(rows, describe_case(cohort->cases->pdata[i]));
  *path = NULL;
  if (rows->len == 0)
    return TRUE;
  g_autofree char *real = oz_worklist_resolve_path(results), *former = NULL;
  g_autofree char *name = g_strdup_printf(OZ_DIGEST_FORMAT ".csv", oz_digest_add_text(0, real));
  if ((*path = prepare_key(name, error)) == NULL)
    return FALSE;
  /* The masks of cases that have left the cohort are still among the results. */
  g_file_get_contents(*path, &former, NULL, NULL);
  g_autoptr(GString) csv =
      g_string_new(former != NULL ? former : "\ufeffcase,original_name,scan" OZ_CSV_END_OF_ROW);
  for (guint i = 0; i < rows->len; i++)
    if (former == NULL || strstr(former, rows->pdata[i]) == NULL)
      g_string_append(csv, rows->pdata[i]);
  return g_file_set_contents_full(*path, csv->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

char *oz_neutral_link_new(const char *path) {
  g_autofree char *name = g_uuid_string_random(), *link = prepare_key(name, NULL);
  if (link == NULL)
    return NULL;
  g_autoptr(GFile) file = g_file_new_for_path(link);
  g_file_make_symbolic_link(file, path, NULL, NULL);
  return g_file_test(link, G_FILE_TEST_IS_SYMLINK) ? g_steal_pointer(&link) : NULL;
}

gboolean oz_path_is_neutral_link(const char *path) {
  g_autofree char *keys = get_keys_folder(), *above = g_path_get_dirname(path);
  return g_str_equal(keys, above);
}
