/* Where a promptable model's passes run. They start on the CPU while the GPU helper loads the
 * model, and move to the GPU once that is ready, or back if it fails. A pass that would take the
 * CPU longer than a helper needs to start waits for it. One helper serves the whole process, and
 * ends after two minutes without a pass. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/nn/oz-backend.h"

/* It has only `run_patch` and `close_patches`, for the runners below. */
extern const OzBackend oz_pass_device;

OzPatchRunner *oz_pass_device_open(OzModel *model, GError **error);

/* Starts the helper if need be, and waits until it is ready, has failed, or the wait is cancelled.
 */
void oz_pass_device_wait(OzPatchRunner *runner, GCancellable *cancellable);

/* What ran the last pass. */
const char *oz_pass_device_get_name(const OzPatchRunner *runner);

/* Ends the helper, and forgets a failure. */
void oz_pass_device_unload(void);
