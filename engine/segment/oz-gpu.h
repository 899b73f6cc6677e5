/* Work on the GPU. NVIDIA's libraries can abort or hang, so they run in a helper process, which
 * keeps its last model loaded, and the memory that it shares. One thread at a time uses it.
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

/* Whether the helper has run this model last, and so need not load it. */
gboolean oz_gpu_holds(const OzGpu *self, const OzModel *model);

/* Loads the model and takes its trial, which the functions below would otherwise do first. */
gboolean oz_gpu_load(OzGpu *self, const OzModel *model, GError **error);

typedef struct {
  OzDeviceInfo device;
  double load_seconds; /* 0 if the helper held the model */
  double run_seconds;  /* without that, and without a trial */
} OzGpuReport;

/* As oz_model_runner_label(). After a failure, the labels are undefined. If the job is cancelled
 * while it advances, the helper may be silent for `stop_seconds` at most. */
gboolean oz_gpu_label(OzGpu *self, const OzFrameJob *job, double stop_seconds, OzGpuReport *report,
                      GError **error);

/* One pass of a promptable model. Its output is put in `room`, which holds it in single precision.
 */
gboolean oz_gpu_run_patch(OzGpu *self, const OzModel *model, const OzPatch *patch, float *room,
                          OzPatchOutput *output, OzDeviceInfo *device, GError **error);
