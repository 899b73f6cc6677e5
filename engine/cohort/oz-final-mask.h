/* The mask that stands for a case in the end, which is what is checked and exported. */
#pragma once

#include "engine/cohort/oz-review-case.h"

typedef enum {
  OZ_FINAL_NONE,
  OZ_FINAL_UNDECIDED, /* annotators' masks, or a consensus, of which none is accepted */
  OZ_FINAL_SCORED,    /* the model's, or the folder's own mask */
  OZ_FINAL_TRUTH,
  OZ_FINAL_ANNOTATOR, /* or a consensus */
} OzFinalKind;

typedef struct {
  OzFinalKind kind;
  const OzAnnotatorMask *annotator_mask; /* of that kind; when undecided, any consensus */
  OzReviewDecision decision;
  const OzReview *review;
} OzFinalMask;

/* `masks` holds OzAnnotatorMask, and `scored` is the digest of the scored mask or 0. It borrows
 * from the masks and the worklist. */
OzFinalMask oz_final_mask_choose(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 const GPtrArray *masks, OzDigest scan_id, OzDigest scored);

static inline OzFinalMask oz_final_mask_of(const OzReviewCase *review_case,
                                           const OzCohortCase *cohort_case,
                                           const OzWorklist *worklist) {
  return oz_final_mask_choose(cohort_case, worklist, review_case->annotator_masks,
                              review_case->scan_id, review_case->mask);
}

/* On the image's grid, and not shared. An undecided case gives its consensus, or else the majority
 * of its annotators. Blocks. */
OzMask *oz_final_mask_open(const OzFinalMask *self, const OzReviewCase *review_case,
                           const OzCohortCase *cohort_case, const OzWorklist *worklist,
                           const OzImage *image, GCancellable *cancellable, GError **error);

/* Whether a case can have one, told without reading its scan. */
gboolean oz_final_mask_is_possible(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                   gboolean needs_review);
