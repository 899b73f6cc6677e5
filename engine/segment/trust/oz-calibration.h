/* From the agreement between runs to what users are told. tests/bench/trust.py fits its constants.
 */
#pragma once

#include "engine/volume/oz-mask.h"

/* Fills in the expected Dice, the flag for doubt and the lesions' confidence. */
void oz_calibration_apply(OzAssessment *assessment, const OzMask *mask);
