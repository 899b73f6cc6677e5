/* Going through a cohort from start to end, for `evaluate` and the window alike: the old tables go,
 * a batch brings each case up to date, and the new tables are written. */
#pragma once

#include "engine/cohort/oz-batch.h"
#include "engine/cohort/oz-shard.h"

typedef enum {
  /* The scores in the tables stay, and only the corrections and reviews in cases.csv are renewed.
   */
  OZ_COHORT_RUN_REFRESH,
  /* The tables are written anew. A case can be without a mask. */
  OZ_COHORT_RUN_RENEW,
  /* The same for one shard, in which a case without a mask fails. It is marked as finished, and the
   * tables hold all the shards that are. */
  OZ_COHORT_RUN_SHARD,
} OzCohortRunMode;

typedef struct {
  OzCohortRunMode mode;
  OzShard shard; /* only for OZ_COHORT_RUN_SHARD */
  /* Its settings must be stored, as by oz_shard_claim_folder(), unless the run only refreshes. */
  const OzWorklist *worklist;
  const OzCohort *cohort;
  GPtrArray *only; /* the OzCohortCase that a refresh is limited to, or NULL */

  /* These are as an OzBatch's. */
  const OzModel *model;
  const GArray *labels;
  OzSegmentOptions options;
  int *seconds_left;
  void (*case_done)(const OzBatchReport *report, gpointer data);
  gpointer data;
} OzCohortRun;

/* Starts as zero. It is filled as far as the run came. */
typedef struct {
  GPtrArray *results; /* OzResult of the run's own cases, in their order */
  guint n_refused[OZ_N_REFUSALS];
  gboolean has_done_cases; /* all of them, so that an error is one of writing the tables */
  OzMergedResults merged;  /* only for OZ_COHORT_RUN_SHARD */
} OzCohortRunOutcome;

/* What the settings hold for the masks of a model that runs for these labels (or NULL) and with
 * these options; 0 if its file cannot be read. */
OzDigest oz_cohort_run_identify_model(const OzModel *model, const GArray *labels,
                                      const OzSegmentOptions *options, GError **error);

/* Blocks. A broken case is reported, and is no failure of the run. */
gboolean oz_cohort_run(const OzCohortRun *run, OzCohortRunOutcome *outcome,
                       GCancellable *cancellable, GError **error);

/* Writes the tables of a whole cohort, with what others have marked meanwhile. `results` holds an
 * OzResult for each case. */
gboolean oz_cohort_run_write_tables(const OzWorklist *worklist, const GPtrArray *results,
                                    GCancellable *cancellable, GError **error);

void oz_cohort_run_outcome_clear(OzCohortRunOutcome *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCohortRunOutcome, oz_cohort_run_outcome_clear)
