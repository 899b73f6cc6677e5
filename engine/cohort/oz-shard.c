#include "engine/cohort/oz-shard.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "engine/base/oz-warnings.h"
#include "engine/cohort/oz-correction-owner.h"
#include "engine/cohort/oz-results-csv.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-string.h"

#define GROUP "Shard"
#define MARKS "shards"

/* What a finished shard leaves behind. */
typedef struct {
  OzShard shard;
  OzDigest settings, cohort;
  GPtrArray *ids;
  const char *folder;
} Mark;

static void mark_free(gpointer data) {
  g_ptr_array_unref(((Mark *)data)->ids);
  g_free(data);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mark, mark_free)

GPtrArray *oz_shard_select(OzShard shard, const OzCohort *cohort) {
  GPtrArray *cases = g_ptr_array_new();
  for (guint i = shard.number - 1; i < cohort->cases->len; i += shard.count)
    g_ptr_array_add(cases, cohort->cases->pdata[i]);
  return cases;
}

/* Marks */

static Mark *mark_new(OzShard shard, const OzWorklist *worklist, const OzCohort *cohort) {
  Mark *mark = g_new(Mark, 1);
  *mark = (Mark){shard, oz_cohort_settings_digest(&worklist->settings), 0,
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

static gboolean save_mark(const Mark *mark, const char *folder, GError **error) {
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
static Mark *load_mark(const char *path, const char *folder) {
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
  if (keys == NULL)
    return NULL;
  g_autoptr(Mark) mark = g_new(Mark, 1);
  *mark = (Mark){{g_key_file_get_integer(keys, GROUP, "number", NULL),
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

static void load_marks(const char *folder, GPtrArray *marks) {
  g_autofree char *place = g_build_filename(folder, OZ_RESULTS_RECORDS, MARKS, NULL);
  g_autoptr(GDir) listing = g_dir_open(place, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *path = g_build_filename(place, name, NULL);
    Mark *mark = name[0] != '.' ? load_mark(path, folder) : NULL;
    if (mark != NULL)
      g_ptr_array_add(marks, mark);
  }
}

static gboolean is_same_run(const Mark *a, const Mark *b) {
  return a->shard.count == b->shard.count && a->settings == b->settings && a->cohort == b->cohort;
}

static void clear_way(const Mark *own, const char *folder) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(mark_free);
  load_marks(folder, marks);
  for (guint i = 0; i < marks->len; i++) {
    const Mark *mark = marks->pdata[i];
    g_autofree char *path = mark_path(folder, mark->shard);
    if (!is_same_run(mark, own) || mark->shard.number == own->shard.number)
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
  g_autoptr(Mark) own = mark_new(shard, worklist, cohort);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(worklist->folder, error);
  if (lock != NULL)
    clear_way(own, worklist->folder);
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

static gboolean gather(const Mark *like, const OzWorklist *worklist, OzMergedResults *merged,
                       GError **error) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(mark_free);
  load_marks(worklist->folder, marks);
  *merged =
      (OzMergedResults){.results = g_ptr_array_new_with_free_func((GDestroyNotify)oz_result_unref),
                        .n_shards = like->shard.count};
  for (guint i = 0; i < marks->len; i++) {
    const Mark *mark = marks->pdata[i];
    if (!is_same_run(mark, like))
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
  g_autoptr(Mark) own = mark_new(shard, worklist, cohort);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(worklist->folder, error);
  return lock != NULL && save_mark(own, worklist->folder, error) &&
         gather(own, worklist, merged, error);
}

/* Merging */

static gboolean check_marks(const GPtrArray *marks, GError **error) {
  if (marks->len == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("No shard has finished there"));
  const Mark *first = marks->pdata[0];
  g_autofree gboolean *is_there = g_new0(gboolean, first->shard.count);
  for (guint i = 0; i < marks->len; i++) {
    const Mark *mark = marks->pdata[i];
    if (!is_same_run(mark, first))
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("Shards %u/%u and %u/%u differ in their model, options, cases or number"),
                     first->shard.number, first->shard.count, mark->shard.number,
                     mark->shard.count);
    is_there[mark->shard.number - 1] = TRUE;
  }
  g_auto(OzWarningList) missing = {0};
  for (guint i = 0; i < first->shard.count; i++)
    if (!is_there[i])
      oz_warning_list_add(&missing, "%u/%u", i + 1, first->shard.count);
  return missing.count == 0 ||
         oz_fail(error, OZ_ERROR_MISMATCH, _("These shards have not finished: %s"),
                 oz_warning_list_text(&missing));
}

static gboolean copy_mask(const OzCaseOutputs *from, const char *target, const char *id,
                          OzDigest scan_id, GError **error) {
  g_auto(OzCaseOutputs) to = {0};
  g_autofree char *bytes = NULL, *temporary = oz_case_outputs_new_temporary_path(target, error);
  gsize size;
  return temporary != NULL && g_file_get_contents(from->path, &bytes, &size, error) &&
         oz_state_file_write(temporary, bytes, size, error) &&
         oz_case_outputs_put(&to, target, id, temporary, &from->provenance, error) &&
         (to.changed != NULL ||
          oz_correction_owner_record(target, id, OZ_CORRECTION_PLACE_MASK, scan_id, error));
}

static gboolean copy_case(const char *folder, const char *target, const char *id, GError **error) {
  g_autoptr(OzResult) result = oz_result_load(folder, id);
  g_auto(OzCaseOutputs) outputs = {0};
  return oz_case_outputs_load(&outputs, folder, id, error) &&
         (outputs.digest == 0 || copy_mask(&outputs, target, id, result->scan_id, error)) &&
         oz_result_save(result, target, error);
}

static gboolean copy_shard(const Mark *mark, const char *target, GCancellable *cancellable,
                           GError **error) {
  for (guint i = 0; i < mark->ids->len; i++)
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !copy_case(mark->folder, target, mark->ids->pdata[i], error))
      return FALSE;
  clear_way(mark, target);
  return save_mark(mark, target, error);
}

gboolean oz_shards_merge(const char *const *folders, const char *target, OzMergedResults *merged,
                         GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(mark_free);
  for (const char *const *folder = folders; *folder != NULL; folder++)
    load_marks(*folder, marks);
  if (!check_marks(marks, error))
    return FALSE;
  const Mark *first = marks->pdata[0];
  g_autoptr(OzWorklist) source = oz_worklist_load(first->folder, error);
  g_autoptr(OzWorklist) former = source != NULL ? oz_worklist_load(target, error) : NULL;
  g_autoptr(OzWorklist) worklist =
      former != NULL ? oz_shard_claim_folder(former, &source->settings, error) : NULL;
  if (worklist == NULL)
    return FALSE;
  for (guint i = 0; i < marks->len; i++) {
    const Mark *mark = marks->pdata[i];
    if (!oz_path_is_same_file(mark->folder, target) &&
        !copy_shard(mark, target, cancellable, error))
      return FALSE;
  }
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(target, error);
  return lock != NULL && gather(first, worklist, merged, error);
}
