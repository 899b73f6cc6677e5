/* A cohort's case, opened to be looked at and corrected. It borrows from the cohort. */
#pragma once

#include "engine/case/oz-case.h"
#include "engine/cohort/oz-annotator-masks.h"

typedef struct {
  OzCase *open_case; /* with its truth and masks; a correction is the one on view */
  OzDigest mask;     /* of the mask that is scored, or 0 */
  OzDigest scan_id;  /* as oz_cohort_case_get_scan_id() gives it */
  gboolean has_correction;
  char *model_path;             /* of the mask that is scored, if a model's counts; else NULL */
  GPtrArray *annotator_masks;   /* OzAnnotatorMask */
  GHashTable *bases;            /* with the case: the OzDigest of each of those, by its path */
  GError *problems[OZ_N_ROLES]; /* why a mask or the truth is not there; can be a question */

  /* Private. */
  GHashTable *stamps;
  GPtrArray *kept_paths;
  const OzCohortCase *cohort_case;
  char *folder, *cohort_folder;
} OzReviewCase;

/* Blocks. Fails only for the scan. */
OzReviewCase *oz_review_case_new(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 GCancellable *cancellable, GError **error);
/* For a case that is open already. Blocks, but opens nothing. */
OzReviewCase *oz_review_case_new_without_case(const OzCohortCase *cohort_case,
                                              const OzWorklist *worklist, GCancellable *cancellable,
                                              GError **error);
OzReviewCase *oz_review_case_ref(OzReviewCase *self);
/* Drops a reference. */
void oz_review_case_free(OzReviewCase *self);

/* Makes that case save its masks as this user's correction. It can be called again, as when the
 * user's name has changed. */
void oz_review_case_direct_corrections(const OzReviewCase *self, const OzWorklist *worklist,
                                       OzCase *open_case);

/* Whether one of its files has since been written, or has come or gone. Quick. */
gboolean oz_review_case_is_stale(const OzReviewCase *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReviewCase, oz_review_case_free)
