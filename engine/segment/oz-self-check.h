/* Whether a device can be trusted with a model. */
#pragma once

#include "models/oz-model.h"
#include "nn/oz-backend.h"

/* Takes a small pattern from voxels to labels on `runner` and on the CPU. Fails if the inputs,
 * scores or labels differ by more than half precision explains. */
gboolean oz_self_check(const OzBackend *backend, OzRunner *runner, const OzModel *model,
                       GError **error);
