#include "engine/segment/trust/oz-calibration.h"

#define DOUBTFUL_BELOW 0.68

void oz_calibration_apply(OzAssessment *assessment, const OzMask *mask) {
  for (guint i = 0; i < assessment->estimates->len; i++) {
    OzEstimate *estimate = &g_array_index(assessment->estimates, OzEstimate, i);
    estimate->expected_dice = round(1e3 * pow(estimate->agreement, 3)) / 1e3;
    if (estimate->expected_dice < DOUBTFUL_BELOW) {
      estimate->flags |= OZ_FLAG_DOUBTFUL;
      estimate->reason = OZ_REASON_UNSTABLE;
    }
  }
  for (guint i = 0; i < assessment->lesions->len; i++) {
    OzLesionEstimate *lesion = &g_array_index(assessment->lesions, OzLesionEstimate, i);
    lesion->confidence = round(1e3 * lesion->agreement) / 1e3;
  }
}
