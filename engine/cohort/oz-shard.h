/* Spreading a cohort over runs, which can share a folder of results or each have their own. A run
 * of the whole cohort is shard 1 of 1. */
#pragma once

#include "engine/cohort/oz-summary.h"
#include "engine/cohort/oz-worklist.h"

#define OZ_MOST_SHARDS 1000000

typedef struct {
  guint number, count; /* from 1 */
} OzShard;

/* Its cases, without references. */
GPtrArray *oz_shard_select(OzShard shard, const OzCohort *cohort);

/* Stores the settings, unless the folder is new to us and has a file that a table would replace. */
OzWorklist *oz_shard_claim_folder(const OzWorklist *worklist, const OzCohortSettings *settings,
                                  GError **error);

/* Before its cases are run: marks it as unfinished, and removes the tables, and the marks of runs
 * with other settings or cases. */
gboolean oz_shard_begin(OzShard shard, const OzWorklist *worklist, const OzCohort *cohort,
                        GError **error);

/* What a folder's finished shards hold. */
typedef struct {
  GPtrArray *results; /* OzResult, in the cohort's order */
  OzSummary *summary; /* of those */
  guint n_finished, n_shards;
} OzMergedResults;

void oz_merged_results_clear(OzMergedResults *self);

/* Marks it as finished, and writes the tables of all that are; the summary only once none is
 * missing. */
gboolean oz_shard_end(OzShard shard, const OzWorklist *worklist, const OzCohort *cohort,
                      OzMergedResults *merged, GError **error);

/* Checks that these folders hold every shard of one run, copies what is not in `target` yet, and
 * writes the tables there. A corrected mask in `target` stays. */
gboolean oz_shards_merge(const char *const *folders, const char *target, OzMergedResults *merged,
                         GCancellable *cancellable, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzMergedResults, oz_merged_results_clear)
