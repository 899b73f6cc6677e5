/* Compares a device with the CPU on a trial scan, from its voxels to its labels. */
#pragma once

#include "engine/segment/oz-model-runner.h"

gboolean oz_slice_self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzModel *model, OzProgress progress, GError **error);
