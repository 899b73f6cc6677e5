/* What the commands on a folder of results share. */
#pragma once

#include "app/cli/oz-cli.h"
#include "engine/cohort/oz-worklist.h"

/* Starts as zero. */
typedef struct {
  OzWorklist *worklist;
  OzCohort *cohort;
} OzCliCohort;

/* `folder` is one of results, or of cases. Warns of the files that belong to no case. */
gboolean oz_cli_cohort_open(OzCliCohort *self, const char *folder, GCancellable *cancellable,
                            GError **error);
void oz_cli_cohort_clear(OzCliCohort *self);

/* An OzProgressFunc, whose data is the task's translated name. */
void oz_cli_cohort_progress_cb(double fraction, gpointer task);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCliCohort, oz_cli_cohort_clear)
