#include "engine/cohort/oz-cohort-run.h"

#include "engine/cohort/oz-results-csv.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/segment/oz-structure-choice.h"

typedef struct {
  const OzCohortRun *run;
  OzCohortRunOutcome *outcome;
} Collecting;

OzDigest oz_cohort_run_identify_model(const OzModel *model, const GArray *labels,
                                      const OzSegmentOptions *options, GError **error) {
  OzDigest digest = oz_digest_file(oz_model_get_card(model)->path, error);
  if (digest == 0)
    return 0;
  /* With fewer folds, mirror images or structures, its masks are another model's. */
  if (options->no_mirroring || options->folds > 0)
    digest =
        oz_digest_add_number(oz_digest_add_number(digest, options->no_mirroring), options->folds);
  const GPtrArray *structures = oz_model_get_structures(model);
  for (guint i = 0; labels != NULL && labels->len < structures->len && i < structures->len; i++)
    digest = oz_digest_add_number(digest, oz_structure_choice_has(labels, structures->pdata[i]));
  return digest;
}

gboolean oz_cohort_run_write_tables(const OzWorklist *worklist, const GPtrArray *results,
                                    GCancellable *cancellable, GError **error) {
  g_autoptr(OzSummary) summary = oz_summary_new(results);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(worklist->folder, error);
  /* A run that was replaced must not bring back the tables that the newer one has removed. */
  if (lock == NULL || g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  g_autoptr(OzWorklist) now = oz_worklist_reload((OzWorklist *)worklist, error);
  return now != NULL && oz_results_csv_write(now, results, summary, error);
}

/* For corrections that other programs have saved or deleted. A read-only folder stays as it is. */
static void update_reviews(const char *folder, const GPtrArray *results) {
  g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(OzReviewedCase));
  for (guint i = 0; i < results->len; i++) {
    const OzResult *result = results->pdata[i];
    const OzReviewedCase reviewed = {result->id, result->scan_id,
                                     result->files[OZ_FILE_MASK].content, result->has_correction};
    if (result->scan_id != 0)
      g_array_append_val(cases, reviewed);
  }
  oz_results_csv_update_reviews(folder, (OzReviewedCase *)cases->data, cases->len, NULL);
}

static void case_done_cb(const OzBatchReport *report, gpointer data) {
  const Collecting *collecting = data;
  g_ptr_array_add(collecting->outcome->results, oz_result_ref(report->result));
  collecting->outcome->n_refused[report->refusal]++;
  collecting->run->case_done(report, collecting->run->data);
}

gboolean oz_cohort_run(const OzCohortRun *run, OzCohortRunOutcome *outcome,
                       GCancellable *cancellable, GError **error) {
  const OzShard shard = run->mode == OZ_COHORT_RUN_SHARD ? run->shard : (OzShard){1, 1};
  g_autoptr(GPtrArray) cases =
      run->only != NULL ? g_ptr_array_ref(run->only) : oz_shard_select(shard, run->cohort);
  Collecting collecting = {run, outcome};
  const OzBatch batch = {.worklist = run->worklist,
                         .cases = cases,
                         .model = run->model,
                         .labels = run->labels,
                         .options = run->options,
                         .needs_masks = run->mode == OZ_COHORT_RUN_SHARD,
                         .seconds_left = run->seconds_left,
                         .case_done = case_done_cb,
                         .data = &collecting};
  outcome->results = g_ptr_array_new_with_free_func((GDestroyNotify)oz_result_unref);
  if (run->mode != OZ_COHORT_RUN_REFRESH &&
      !oz_shard_begin(shard, run->worklist, run->cohort, error))
    return FALSE;
  if (!oz_batch_run(&batch, cancellable, error))
    return FALSE;
  outcome->has_done_cases = TRUE;
  if (run->mode == OZ_COHORT_RUN_SHARD)
    return oz_shard_end(shard, run->worklist, run->cohort, &outcome->merged, error);
  if (run->mode == OZ_COHORT_RUN_RENEW)
    return oz_cohort_run_write_tables(run->worklist, outcome->results, cancellable, error);
  update_reviews(run->worklist->folder, outcome->results);
  return TRUE;
}

void oz_cohort_run_outcome_clear(OzCohortRunOutcome *self) {
  g_clear_pointer(&self->results, g_ptr_array_unref);
  oz_merged_results_clear(&self->merged);
}
