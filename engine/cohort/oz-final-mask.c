#include "engine/cohort/oz-final-mask.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-consensus.h"
#include "engine/volume/oz-resample.h"

OzFinalMask oz_final_mask_choose(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 const GPtrArray *masks, OzDigest scan_id, OzDigest scored) {
  const OzReview *review = oz_worklist_get_review(worklist, cohort_case->id, scan_id);
  const gboolean has_truth = cohort_case->files[OZ_FILE_TRUTH]->len > 0;
  const char *place = oz_review_get_accepted_place(review);
  OzFinalMask self = {.decision = oz_review_get_decision(review, scored), .review = review};
  if (self.decision == OZ_CASE_ACCEPTED && place == NULL) {
    self.kind = OZ_FINAL_SCORED;
  } else if (g_strcmp0(place, OZ_PLACE_OF_TRUTH) == 0 && has_truth) {
    self.kind = OZ_FINAL_TRUTH;
  } else if ((self.annotator_mask = oz_annotator_masks_find(masks, place)) != NULL) {
    self.kind = OZ_FINAL_ANNOTATOR;
  } else {
    /* What was accepted is gone, and no other mask inherits that. */
    if (self.decision == OZ_CASE_ACCEPTED)
      self.decision = OZ_CASE_UNREVIEWED;
    self.annotator_mask = oz_annotator_masks_find_sole(masks);
    self.kind = self.annotator_mask != NULL ? OZ_FINAL_ANNOTATOR
                : masks->len > 0            ? OZ_FINAL_UNDECIDED
                : scored != 0               ? OZ_FINAL_SCORED
                : has_truth                 ? OZ_FINAL_TRUTH
                                            : OZ_FINAL_NONE;
    if (self.kind == OZ_FINAL_UNDECIDED)
      self.annotator_mask = oz_annotator_masks_find(masks, OZ_RESULTS_CONSENSUS);
  }
  return self;
}

gboolean oz_final_mask_is_possible(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                   gboolean needs_review) {
  g_auto(OzCaseOutputs) outputs = {0};
  if (oz_worklist_get_entry(worklist, cohort_case->id) != NULL ||
      !oz_cohort_case_find_outputs(cohort_case, worklist, 0, &outputs, NULL))
    return TRUE;
  g_autoptr(GPtrArray) masks = oz_annotator_masks_list(cohort_case, worklist, &outputs, 0);
  if (needs_review)
    return oz_annotator_masks_have_correction(masks);
  return masks->len > 0 || outputs.digest != 0 || cohort_case->files[OZ_FILE_MASK]->len > 0 ||
         cohort_case->files[OZ_FILE_TRUTH]->len > 0;
}

/* A truth's bare numbers are not the cohort's where the two had to be paired by hand. */
static gboolean check_truth_names(const OzMask *truth, const OzWorklist *worklist, GError **error) {
  const OzCompareOptions *compare = &worklist->settings.compare;
  if (compare->mapping == NULL && compare->numberings[OZ_ROLE_TRUTH] == NULL)
    return TRUE;
  for (guint i = 0; i < truth->structures->len; i++) {
    g_autofree char *identity = oz_protocol_identify(truth->structures->pdata[i]);
    if (identity == NULL)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("Its truth is numbered otherwise than the masks, and its labels have no "
                       "names. Name them with --truth-labels"));
  }
  return TRUE;
}

static OzMask *open_on_own_grid(const OzFinalMask *self, const OzReviewCase *review_case,
                                const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                const OzImage *image, GCancellable *cancellable, GError **error) {
  if (self->annotator_mask != NULL)
    return oz_annotator_mask_open(self->annotator_mask, cohort_case, worklist, image, cancellable,
                                  error);
  if (self->kind == OZ_FINAL_UNDECIDED) {
    g_autoptr(OzRatings) ratings = oz_ratings_open(review_case->annotator_masks, cohort_case,
                                                   worklist, image, cancellable, error);
    return ratings != NULL
               ? oz_consensus_new(ratings, image, OZ_CONSENSUS_MAJORITY, cancellable, error)
               : NULL;
  }
  if (self->kind == OZ_FINAL_TRUTH) {
    g_autoptr(OzMask) truth =
        oz_cohort_case_open_mask(cohort_case, worklist, OZ_ROLE_TRUTH, image, cancellable, error);
    return truth != NULL && check_truth_names(truth, worklist, error) ? g_steal_pointer(&truth)
                                                                      : NULL;
  }
  if (review_case->model_path != NULL)
    return oz_io_open_mask(review_case->model_path, image, NULL, cancellable, error);
  return oz_cohort_case_check_mask_owner(cohort_case, review_case->scan_id, error)
             ? oz_cohort_case_open_mask(cohort_case, worklist, OZ_ROLE_MASK, image, cancellable,
                                        error)
             : NULL;
}

OzMask *oz_final_mask_open(const OzFinalMask *self, const OzReviewCase *review_case,
                           const OzCohortCase *cohort_case, const OzWorklist *worklist,
                           const OzImage *image, GCancellable *cancellable, GError **error) {
  g_assert(self->kind != OZ_FINAL_NONE);
  g_autoptr(OzMask) mask =
      open_on_own_grid(self, review_case, cohort_case, worklist, image, cancellable, error);
  if (mask == NULL)
    return NULL;
  const gboolean came_as_truth =
      self->kind == OZ_FINAL_TRUTH ||
      (self->annotator_mask != NULL && self->annotator_mask->found != NULL);
  oz_cohort_name_bare_labels(cohort_case, came_as_truth ? OZ_ROLE_TRUTH : OZ_ROLE_MASK, mask);
  return oz_resample_mask(mask, &image->grid, error);
}
