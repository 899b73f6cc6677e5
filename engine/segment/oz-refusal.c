#include "engine/segment/oz-refusal.h"

#include "engine/base/oz-error.h"
#include "engine/segment/trust/oz-lesion-check.h"

OzRefusal oz_refusal_classify(const GError *error, const OzModel *model, const OzImage *image,
                              const OzSegmentOptions *options) {
  if (g_error_matches(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS))
    return OZ_REFUSAL_UNORIENTED;
  if (g_error_matches(error, OZ_ERROR, OZ_ERROR_MISMATCH) && !options->force &&
      !oz_model_check_input(model, image, NULL))
    return OZ_REFUSAL_UNSUITED;
  if (g_error_matches(error, OZ_LESION_CHECK_ERROR, 0))
    return OZ_REFUSAL_UNSUITED;
  return OZ_REFUSAL_NONE;
}

void oz_refusal_overrule(OzRefusal refusal, OzSegmentOptions *options) {
  options->force |= refusal == OZ_REFUSAL_UNSUITED;
  options->assume_orientation |= refusal == OZ_REFUSAL_UNORIENTED;
}
