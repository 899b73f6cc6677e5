/* Writing a cohort's final masks and their scans as an nnU-Net v2 data set. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/cohort/oz-worklist.h"

#define OZ_TRAINING_SET_PROVENANCE "provenance.json"
#define OZ_TRAINING_SET_KEY "exported-names.csv" /* in the folder of results */

typedef struct {
  const OzWorklist *worklist;
  const OzCohort *cohort;
  const char *folder; /* which must be empty, or not there yet */
  gboolean takes_all; /* rather than the accepted and corrected cases */
  gboolean ignores_unreviewed;
  gboolean keeps_names; /* of the cases, which may be their patients' */
  OzProgress progress;
} OzTrainingSetExport;

/* Starts as zero. */
typedef struct {
  guint n_exported;  /* training cases, of which a cine gives one for each labelled frame */
  guint n_untouched; /* of those, with a model's mask as it made it */
  guint n_passed;    /* cases that have no mask, or were not asked for */
  guint n_failed;
  GPtrArray *notes; /* sentences that each start with a case's id, also on those that failed */
} OzTrainingSetOutcome;

/* Blocks. A case that cannot be read is left out, and is no failure of the export. After a failure,
 * which having nothing to export is, the folder is as it was. */
gboolean oz_training_set_export_run(const OzTrainingSetExport *self, OzTrainingSetOutcome *outcome,
                                    GCancellable *cancellable, GError **error);

/* Sentences on the counts. */
char *oz_training_set_outcome_describe(const OzTrainingSetOutcome *self);
void oz_training_set_outcome_clear(OzTrainingSetOutcome *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzTrainingSetOutcome, oz_training_set_outcome_clear)
