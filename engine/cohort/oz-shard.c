#include "engine/cohort/oz-shard-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-results-csv.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/os/oz-string.h"

#define GROUP "Shard"
#define MARKS "shards"

void oz_shard_mark_free(gpointer data) {
  g_ptr_array_unref(((OzShardMark *)data)->ids);
  g_free(data);
}

GPtrArray *oz_shard_select(OzShard shard, const OzCohort *cohort) {
  GPtrArray *cases = g_ptr_array_new();
  for (guint i = shard.number - 1; i < cohort->cases->len; i += shard.count)
    g_ptr_array_add(cases, cohort->cases->pdata[i]);
  return cases;
}

/* Marks */

static OzShardMark *mark_new(OzShard shard, const OzWorklist *worklist, const OzCohort *cohort) {
  OzShardMark *mark = g_new(OzShardMark, 1);
  *mark = (OzShardMark){shard, oz_cohort_settings_digest(&worklist->settings), 0,
                        g_ptr_array_new_with_free_func(g_free), worklist->folder};
  for (guint i = 0; i < cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = cohort->cases->pdata[i];
    mark->cohort = oz_digest_add_text(mark->cohort, cohort_case->id);
    if (i % shard.count == shard.number - 1)
      g_ptr_array_add(mark->ids, g_strdup(cohort_case->id));
  }
  return mark;
}

static char *mark_path(const char *folder, OzShard shard) {
  g_autofree char *name = g_strdup_printf("%u-of-%u", shard.number, shard.count);
  return g_build_filename(folder, OZ_RESULTS_RECORDS, MARKS, name, NULL);
}

gboolean oz_shard_mark_save(const OzShardMark *mark, const char *folder, GError **error) {
  g_autofree char *path = mark_path(folder, mark->shard);
  g_autoptr(GKeyFile) keys = oz_state_file_new();
  g_key_file_set_integer(keys, GROUP, "number", (int)mark->shard.number);
  g_key_file_set_integer(keys, GROUP, "count", (int)mark->shard.count);
  g_key_file_set_uint64(keys, GROUP, "settings", mark->settings);
  g_key_file_set_uint64(keys, GROUP, "cohort", mark->cohort);
  oz_state_file_set_texts(keys, GROUP, "cases", mark->ids);
  return oz_state_file_save(keys, path, error);
}

/* NULL for a damaged one, whose shard then counts as unfinished. */
static OzShardMark *load_mark(const char *path, const char *folder) {
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
  if (keys == NULL)
    return NULL;
  g_autoptr(OzShardMark) mark = g_new(OzShardMark, 1);
  *mark = (OzShardMark){{g_key_file_get_integer(keys, GROUP, "number", NULL),
                         g_key_file_get_integer(keys, GROUP, "count", NULL)},
                        g_key_file_get_uint64(keys, GROUP, "settings", NULL),
                        g_key_file_get_uint64(keys, GROUP, "cohort", NULL),
                        g_ptr_array_new_with_free_func(g_free),
                        folder};
  oz_state_file_get_texts(keys, GROUP, "cases", mark->ids);
  gboolean is_valid = mark->shard.number >= 1 && mark->shard.number <= mark->shard.count &&
                      mark->shard.count <= OZ_MOST_SHARDS;
  for (guint i = 0; i < mark->ids->len; i++)
    is_valid &= strchr(mark->ids->pdata[i], G_DIR_SEPARATOR) == NULL;
  return is_valid ? g_steal_pointer(&mark) : NULL;
}

void oz_shard_marks_load(const char *folder, GPtrArray *marks) {
  g_autofree char *place = g_build_filename(folder, OZ_RESULTS_RECORDS, MARKS, NULL);
  g_autoptr(GDir) listing = g_dir_open(place, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *path = g_build_filename(place, name, NULL);
    OzShardMark *mark = name[0] != '.' ? load_mark(path, folder) : NULL;
    if (mark != NULL)
      g_ptr_array_add(marks, mark);
  }
}

gboolean oz_shard_mark_is_same_run(const OzShardMark *a, const OzShardMark *b) {
  return a->shard.count == b->shard.count && a->settings == b->settings && a->cohort == b->cohort;
}

void oz_shard_remove_outdated(const OzShardMark *own, const char *folder) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(oz_shard_mark_free);
  oz_shard_marks_load(folder, marks);
  for (guint i = 0; i < marks->len; i++) {
    const OzShardMark *mark = marks->pdata[i];
    g_autofree char *path = mark_path(folder, mark->shard);
    if (!oz_shard_mark_is_same_run(mark, own) || mark->shard.number == own->shard.number)
      g_unlink(path);
  }
  oz_results_csv_remove(folder);
}

OzWorklist *oz_shard_claim_folder(const OzWorklist *worklist, const OzCohortSettings *settings,
                                  GError **error) {
  /* In this order, as another shard makes its records before its tables. */
  g_autofree char *table = oz_results_csv_find(worklist->folder);
  if (table == NULL || oz_folder_holds_results(worklist->folder))
    return oz_worklist_change(worklist, &(OzWorklistChange){.settings = settings}, error);
  oz_fail(error, OZ_ERROR_MISMATCH,
          _("The results would replace this file. Move it away, or choose another folder"));
  oz_error_name_file(error, table);
  return NULL;
}

gboolean oz_shard_begin(OzShard shard, const OzWorklist *worklist, const OzCohort *cohort,
                        GError **error) {
  g_autoptr(OzShardMark) own = mark_new(shard, worklist, cohort);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(worklist->folder, error);
  if (lock != NULL)
    oz_shard_remove_outdated(own, worklist->folder);
  return lock != NULL;
}

/* Gathering */

void oz_merged_results_clear(OzMergedResults *self) {
  g_clear_pointer(&self->results, g_ptr_array_unref);
  g_clear_pointer(&self->summary, oz_summary_free);
}

static int compare_results(gconstpointer a, gconstpointer b) {
  return oz_string_compare_natural((*(OzResult *const *)a)->id, (*(OzResult *const *)b)->id);
}

gboolean oz_shard_gather_results(const OzShardMark *like, const OzWorklist *worklist,
                                 OzMergedResults *merged, GError **error) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(oz_shard_mark_free);
  oz_shard_marks_load(worklist->folder, marks);
  *merged =
      (OzMergedResults){.results = g_ptr_array_new_with_free_func((GDestroyNotify)oz_result_unref),
                        .n_shards = like->shard.count};
  for (guint i = 0; i < marks->len; i++) {
    const OzShardMark *mark = marks->pdata[i];
    if (!oz_shard_mark_is_same_run(mark, like))
      continue;
    merged->n_finished++;
    for (guint n = 0; n < mark->ids->len; n++) {
      OzResult *result = oz_result_load(worklist->folder, mark->ids->pdata[n]);
      if (result->status != OZ_STATUS_FAILED && result->settings != like->settings)
        oz_result_set_problem(result, _("Another run has since scored it with other settings"));
      g_ptr_array_add(merged->results, result);
    }
  }
  g_ptr_array_sort(merged->results, compare_results);
  merged->summary = oz_summary_new(merged->results);
  /* For what was reviewed while the run lasted. */
  g_autoptr(OzWorklist) now = oz_worklist_load(worklist->folder, error);
  return now != NULL && oz_results_csv_write(
                            now, merged->results,
                            merged->n_finished == merged->n_shards ? merged->summary : NULL, error);
}

gboolean oz_shard_end(OzShard shard, const OzWorklist *worklist, const OzCohort *cohort,
                      OzMergedResults *merged, GError **error) {
  g_autoptr(OzShardMark) own = mark_new(shard, worklist, cohort);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(worklist->folder, error);
  return lock != NULL && oz_shard_mark_save(own, worklist->folder, error) &&
         oz_shard_gather_results(own, worklist, merged, error);
}
