/* Work on the GPU. NVIDIA's libraries can abort or hang, so they run in a helper process, which is
 * kept between runs with its last model loaded. Calls from several threads take turns. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/slices/oz-slice-inference.h"

/* OzDeviceInfo for each GPU. A machine without any gives OZ_ERROR_NO_GPU. */
GArray *oz_gpu_list_devices(GCancellable *cancellable, GError **error);

/* As oz_slice_inference_frame(), and names the `device`. After a failure, the labels are undefined.
 */
gboolean oz_gpu_label_frame(const OzFrameJob *job, OzDeviceInfo *device, GError **error);

/* Ends the helper, and so frees the GPU's memory. The next call starts another. */
void oz_gpu_release(void);
