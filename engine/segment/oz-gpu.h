/* Work on the GPU. NVIDIA's libraries can abort or hang, so they run in a helper process, which
 * keeps its last model loaded. One thread at a time uses it.
 *
 * A cancelled call returns at once, and the helper stays usable. After any other failure, free it.
 */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-frame-job.h"

typedef struct _OzGpu OzGpu;

/* Does not wait for the helper. */
OzGpu *oz_gpu_start(GError **error);

/* Ends the helper, and so frees the GPU's memory. */
void oz_gpu_free(OzGpu *self);

/* Call this before each of the functions below. It waits until the helper has started, or has
 * stopped a cancelled job. A machine without a GPU gives OZ_ERROR_NO_GPU. */
gboolean oz_gpu_wait_until_ready(OzGpu *self, GCancellable *cancellable, GError **error);

/* An OzDeviceInfo for each GPU. */
GArray *oz_gpu_list_devices(const OzGpu *self);

/* As oz_model_runner_label(), and names the `device`. After a failure, the labels are undefined. If
 * the job is cancelled while it advances, the helper may be silent for `stop_seconds` at most. */
gboolean oz_gpu_label(OzGpu *self, const OzFrameJob *job, double stop_seconds, OzDeviceInfo *device,
                      GError **error);
