/* Bringing together the shards of a run that had folders of their own. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/cohort/oz-correction-owner.h"
#include "engine/cohort/oz-shard-private.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/os/oz-path.h"

static gboolean check_marks(const GPtrArray *marks, GError **error) {
  if (marks->len == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("No shard has finished there"));
  const OzShardMark *first = marks->pdata[0];
  g_autofree gboolean *is_there = g_new0(gboolean, first->shard.count);
  for (guint i = 0; i < marks->len; i++) {
    const OzShardMark *mark = marks->pdata[i];
    if (!oz_shard_mark_is_same_run(mark, first))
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

static gboolean copy_shard(const OzShardMark *mark, const char *target, GCancellable *cancellable,
                           GError **error) {
  for (guint i = 0; i < mark->ids->len; i++)
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !copy_case(mark->folder, target, mark->ids->pdata[i], error))
      return FALSE;
  oz_shard_remove_outdated(mark, target);
  return oz_shard_mark_save(mark, target, error);
}

gboolean oz_shards_merge(const char *const *folders, const char *target, OzMergedResults *merged,
                         GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(oz_shard_mark_free);
  for (const char *const *folder = folders; *folder != NULL; folder++)
    oz_shard_marks_load(*folder, marks);
  if (!check_marks(marks, error))
    return FALSE;
  const OzShardMark *first = marks->pdata[0];
  g_autoptr(OzWorklist) source = oz_worklist_load(first->folder, error);
  g_autoptr(OzWorklist) former = source != NULL ? oz_worklist_load(target, error) : NULL;
  g_autoptr(OzWorklist) worklist =
      former != NULL ? oz_shard_claim_folder(former, &source->settings, error) : NULL;
  if (worklist == NULL)
    return FALSE;
  for (guint i = 0; i < marks->len; i++) {
    const OzShardMark *mark = marks->pdata[i];
    if (!oz_path_is_same_file(mark->folder, target) &&
        !copy_shard(mark, target, cancellable, error))
      return FALSE;
  }
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(target, error);
  return lock != NULL && oz_shard_gather_results(first, worklist, merged, error);
}
