/* Compares a mask's organs with what oz-organ-facts.h knows, as docs/reference/trust.md says. */
#pragma once

#include "engine/volume/oz-mask.h"

/* Flags the estimates of what is missing or implausible. */
void oz_plausibility_flag(OzAssessment *assessment, const OzMask *mask);

/* Flags all that the mask has found, for a cause that concerns the whole scan. */
void oz_plausibility_flag_all(OzAssessment *assessment, const OzMask *mask, OzFlagReason reason);

/* How near the organs that have a place in the trunk come to their usual volumes in the first
 * frame, from 0 to
 * 1. NaN for a mask that lists none. */
double oz_plausibility_rate_volumes(const OzMask *mask);
