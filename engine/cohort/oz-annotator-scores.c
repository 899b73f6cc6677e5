#include "engine/cohort/oz-annotator-scores.h"

#include <math.h>

#include "engine/cohort/oz-annotator-agreement.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-final-mask.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/os/oz-file-stamp.h"

#define GROUP "Annotators"

typedef struct {
  const GPtrArray *masks;
  const OzAnnotatorMask *chosen; /* to be scored against the truth, or NULL */
  const OzCohortCase *cohort_case;
  const OzWorklist *worklist;
  GCancellable *cancellable;
} Scoring;

static OzDigest add_stamp(OzDigest digest, const char *path) {
  const OzFileStamp stamp = oz_file_stamp_take(path);
  return oz_digest_add_number(oz_digest_add_number(digest, stamp.size), stamp.modified);
}

static OzDigest add_truths(OzDigest digest, const OzCohortCase *cohort_case) {
  const GPtrArray *files = cohort_case->files[OZ_FILE_TRUTH];
  for (guint i = 0; i < files->len; i++)
    digest = add_stamp(digest, ((const OzCohortCaseFile *)files->pdata[i])->path);
  return digest;
}

static OzDigest digest_inputs(const Scoring *self, const OzResult *result) {
  g_autofree char *protocol =
      self->worklist->protocol != NULL ? oz_protocol_to_text(self->worklist->protocol) : NULL;
  g_autofree char *answers =
      oz_cohort_case_get_answers(self->cohort_case, self->worklist, OZ_FILE_TRUTH);
  OzDigest digest = oz_digest_add_number(result->settings, result->scan_id);
  digest = oz_digest_add_text(oz_digest_add_text(digest, protocol), answers);
  digest = oz_digest_add_text(digest, self->chosen != NULL ? self->chosen->place : NULL);
  digest = add_truths(digest, self->cohort_case);
  for (guint i = 0; i < self->masks->len; i++) {
    const OzAnnotatorMask *each = self->masks->pdata[i];
    digest = each->found != NULL ? add_truths(digest, each->found) : add_stamp(digest, each->path);
  }
  return digest;
}

static double find_dice(const Scoring *self, const OzImage *image) {
  g_autoptr(OzMask) mask = oz_annotator_mask_open(self->chosen, self->cohort_case, self->worklist,
                                                  image, self->cancellable, NULL);
  g_autoptr(OzMask) truth = oz_cohort_case_open_mask(self->cohort_case, self->worklist,
                                                     OZ_ROLE_TRUTH, image, self->cancellable, NULL);
  g_autoptr(OzComparison) comparison =
      mask != NULL && truth != NULL ? oz_compare(mask, truth, &self->worklist->settings.compare,
                                                 NULL, self->cancellable, NULL)
                                    : NULL;
  return comparison != NULL ? oz_metric_get(&oz_metrics[OZ_FIGURE_DICE], &comparison->mean) : NAN;
}

static double find_agreement(const Scoring *self, const OzImage *image) {
  g_autoptr(OzRatings) ratings = oz_ratings_open(self->masks, self->cohort_case, self->worklist,
                                                 image, self->cancellable, NULL);
  g_autoptr(OzAnnotatorAgreement) agreement =
      ratings != NULL ? oz_annotator_agreement_new(ratings, self->cancellable, NULL) : NULL;
  return agreement != NULL ? agreement->mean : NAN;
}

void oz_annotator_scores_update(OzResult *result, const GPtrArray *masks,
                                const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                OzImage *image, GCancellable *cancellable) {
  const OzFinalMask final = oz_final_mask_choose(cohort_case, worklist, masks, result->scan_id,
                                                 result->files[OZ_FILE_MASK].content);
  Scoring self = {masks, NULL, cohort_case, worklist, cancellable};
  if (masks->len > 0 && cohort_case->files[OZ_FILE_TRUTH]->len > 0)
    self.chosen =
        final.annotator_mask != NULL ? final.annotator_mask : masks->pdata[masks->len - 1];
  result->n_annotators = oz_annotator_masks_count(masks);
  result->is_undecided = final.kind == OZ_FINAL_UNDECIDED;
  result->corrected_dice = result->agreement = NAN;
  if (self.chosen == NULL && result->n_annotators < 2)
    return;
  g_autofree char *name = g_strconcat(cohort_case->id, ".annotators", NULL);
  g_autofree char *path = g_build_filename(worklist->folder, OZ_RESULTS_RECORDS, name, NULL);
  g_autoptr(GKeyFile) stored = oz_state_file_load(path, NULL);
  const OzDigest inputs = digest_inputs(&self, result);
  if (stored != NULL && g_key_file_get_uint64(stored, GROUP, "inputs", NULL) == inputs) {
    result->corrected_dice = g_key_file_get_double(stored, GROUP, "dice", NULL);
    result->agreement = g_key_file_get_double(stored, GROUP, "agreement", NULL);
    return;
  }
  g_autoptr(OzImage) scan =
      image != NULL ? oz_image_ref(image)
                    : oz_cohort_case_open_image(cohort_case, worklist, cancellable, NULL);
  if (scan == NULL)
    return;
  if (self.chosen != NULL)
    result->corrected_dice = find_dice(&self, scan);
  if (result->n_annotators > 1)
    result->agreement = find_agreement(&self, scan);
  g_autoptr(GKeyFile) keys = oz_state_file_new();
  g_key_file_set_uint64(keys, GROUP, "inputs", inputs);
  g_key_file_set_double(keys, GROUP, "dice", result->corrected_dice);
  g_key_file_set_double(keys, GROUP, "agreement", result->agreement);
  /* Someone who only looks makes no folder. */
  if (!g_cancellable_is_cancelled(cancellable) && oz_folder_holds_results(worklist->folder))
    oz_state_file_save(keys, path, NULL);
}
