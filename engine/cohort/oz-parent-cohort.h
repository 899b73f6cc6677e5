/* Finding the cohort of a case that was opened without it: after a crash, or by its files. */
#pragma once

#include "engine/cohort/oz-review-case.h"

typedef struct {
  OzWorklist *worklist;
  OzCohort *cohort;
  const OzCohortCase *cohort_case;
  OzReviewCase *review_case; /* without a case */
} OzParentCohort;

/* Blocks. `folder` is one of results or of cases. NULL unless `scan` is one of its cases'. */
OzParentCohort *oz_parent_cohort_find(const char *folder, const char *scan,
                                      GCancellable *cancellable);

/* The same for a recovered case, which it also applies. `folder` is what the journal names: "" for
 * no cohort, and NULL where it does not say, so that the places of the files have to tell. If the
 * cohort is gone, its masks need new names, and `notes` gets a sentence. */
OzParentCohort *oz_parent_cohort_recover(const char *folder, OzCase *open_case, GPtrArray *notes,
                                         GCancellable *cancellable);

/* Makes the case save its masks as the cohort's correction. */
void oz_parent_cohort_apply(const OzParentCohort *self, OzCase *open_case);

void oz_parent_cohort_free(OzParentCohort *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzParentCohort, oz_parent_cohort_free)
