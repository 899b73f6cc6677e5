/* How well further runs of a model repeat its mask. */
#pragma once

#include "engine/volume/oz-mask.h"

/* `runs` are OzMask with the sizes, frames and structures of `mask`, which are compared voxel for
 * voxel. Of the estimates and lesions it fills in the agreement and what identifies them. */
OzAssessment *oz_agreement_measure(const OzMask *mask, const GPtrArray *runs, GError **error);
