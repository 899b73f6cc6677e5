/* Whether a scan can show the lesions that a model has found in it, judged by the organ that the
 * model has found around them. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-mask.h"

/* The domain of the error of a run that withholds its lesions. */
#define OZ_LESION_CHECK_ERROR (oz_lesion_check_error_quark())
GQuark oz_lesion_check_error_quark(void);

/* The caveats that say why it cannot, or 0, as also for a mask without lesions. */
OzCaveat oz_lesion_check(const OzMask *mask, const OzImage *image, const OzModel *model);

/* FALSE, with an OZ_LESION_CHECK_ERROR that says why, for a mask that has one of those caveats. */
gboolean oz_lesion_check_accept(const OzMask *mask, GError **error);

/* A copy of a model's mask in which each organ has taken in its lesions, which are not listed. */
OzMask *oz_lesion_check_leave_out(const OzMask *mask, GError **error);
