#include "engine/segment/oz-device.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-gpu.h"

void oz_device_clear(OzDevice *device) {
  oz_model_runner_clear(&device->cpu);
}

static gboolean label_on_cpu(OzDevice *device, const OzFrameJob *job, GError **error) {
  if (device->cpu.backend == NULL) {
    const OzBackend *backend = oz_backend_load("cpu", error);
    if (backend == NULL || !oz_model_runner_open(&device->cpu, backend, job->model, error))
      return FALSE;
    device->info = device->cpu.device;
  }
  return oz_model_runner_label(&device->cpu, job, error);
}

static gboolean give_up_on_gpu(OzDevice *device, const GError *failure, GCancellable *cancellable,
                               GError **error) {
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (device->choice == OZ_DEVICE_CUDA)
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU cannot be used: %s"), failure->message);
  if (!g_error_matches(failure, OZ_ERROR, OZ_ERROR_NO_GPU))
    g_ptr_array_add(
        device->warnings,
        g_strdup_printf(_("The model ran on the CPU instead of the GPU: %s."), failure->message));
  device->choice = OZ_DEVICE_CPU;
  return TRUE;
}

guint16 *oz_device_label(OzDevice *device, OzFrameJob job, GError **error) {
  while (TRUE) {
    g_autoptr(GError) failure = NULL;
    g_autofree guint16 *labels = oz_try_alloc(oz_grid_count(job.grid), sizeof *labels, error);
    if ((job.labels = labels) == NULL)
      return NULL;
    if (device->choice == OZ_DEVICE_CPU)
      return label_on_cpu(device, &job, error) ? g_steal_pointer(&labels) : NULL;
    if (oz_gpu_label_frame(&job, &device->info, &failure))
      return g_steal_pointer(&labels);
    if (!give_up_on_gpu(device, failure, job.cancellable, error))
      return NULL;
  }
}
