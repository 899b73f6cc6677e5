/* Whether a device can be trusted with a model. */
#pragma once

#include "engine/segment/oz-runner.h"

/* Takes a pattern through `runner` and the CPU: from voxels to labels, or as one patch through the
 * last fold. Fails if they differ by more than half precision explains. */
gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                       GError **error);
