#include "engine/segment/trust/oz-calibration.h"

#include "engine/volume/oz-union.h"

/* A model repeats some of its errors in every run, and more of them in lesions. */
#define ORGAN_POWER 3
#define LESION_POWER 4
#define DOUBTFUL_BELOW 0.68
/* The log odds that a lesion is real: at an agreement of a half, and for each unit more. */
#define EVEN_ODDS 0.35
#define ODDS_SLOPE 5.2

static double round_share(double share) {
  return round(1e3 * share) / 1e3;
}

static gboolean is_found(const OzMask *mask, const OzEstimate *estimate, const guint64 *counts) {
  if (!estimate->is_union)
    return counts[estimate->label] > 0;
  g_autoptr(GArray) unions = oz_unions_find(mask->structures);
  for (guint i = 0; i < unions->len; i++) {
    const GArray *labels = g_array_index(unions, OzUnion, i).labels;
    for (guint k = 0; g_array_index(labels, guint16, 0) == estimate->label && k < labels->len; k++)
      if (counts[g_array_index(labels, guint16, k)] > 0)
        return TRUE;
  }
  return FALSE;
}

static void apply_to_frame(OzAssessment *assessment, const OzMask *mask, int frame) {
  g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
  for (guint i = 0; i < assessment->estimates->len; i++) {
    OzEstimate *estimate = &g_array_index(assessment->estimates, OzEstimate, i);
    /* What the mask lacks has probably been overlooked only if every other run has it. */
    if (estimate->frame != frame || (!is_found(mask, estimate, counts) && estimate->agreement != 0))
      continue;
    const gboolean is_lesion =
        !estimate->is_union &&
        oz_structure_is_lesion(oz_mask_find_structure(mask, estimate->label));
    estimate->expected_dice =
        round_share(pow(estimate->agreement, is_lesion ? LESION_POWER : ORGAN_POWER));
    if (estimate->expected_dice < DOUBTFUL_BELOW) {
      estimate->flags |= OZ_FLAG_DOUBTFUL;
      estimate->reason = OZ_REASON_UNSTABLE;
    }
  }
}

void oz_calibration_apply(OzAssessment *assessment, const OzMask *mask) {
  for (int frame = 0; frame < mask->n_frames; frame++)
    apply_to_frame(assessment, mask, frame);
  for (guint i = 0; i < assessment->lesions->len; i++) {
    OzLesionEstimate *lesion = &g_array_index(assessment->lesions, OzLesionEstimate, i);
    lesion->confidence =
        round_share(1 / (1 + exp(-EVEN_ODDS - ODDS_SLOPE * (lesion->agreement - 0.5))));
  }
}
