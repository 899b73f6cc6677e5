#include "engine/segment/oz-devices.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

void oz_devices_clear(OzDevices *self) {
  oz_model_runner_clear(&self->cpu);
  g_clear_pointer(&self->gpu, oz_gpu_free);
  self->has_no_gpu = FALSE;
}

static gboolean label_on_cpu(OzDevices *self, const OzFrameJob *job, GError **error) {
  if (self->cpu.pipeline == NULL) {
    const OzBackend *backend = oz_backend_load("cpu", error);
    if (backend == NULL || !oz_model_runner_open(&self->cpu, backend, job->model, error))
      return FALSE;
  }
  self->last_used = self->cpu.device;
  return oz_model_runner_label(&self->cpu, job, error);
}

/* A GPU's state is not to be trusted after a failure, so its helper ends. Returns FALSE. */
static gboolean fail_on_gpu(OzDevices *self, GError *failure, GError **error) {
  if (!g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_clear_pointer(&self->gpu, oz_gpu_free);
  self->has_no_gpu = g_error_matches(failure, OZ_ERROR, OZ_ERROR_NO_GPU);
  g_propagate_error(error, failure);
  return FALSE;
}

/* A helper that has ended meanwhile, or hangs in a cancelled job, is replaced without a word. */
static gboolean ensure_gpu(OzDevices *self, GCancellable *cancellable, GError **error) {
  if (self->gpu != NULL && !oz_gpu_wait_until_ready(self->gpu, cancellable, NULL)) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    g_clear_pointer(&self->gpu, oz_gpu_free);
  }
  if (self->gpu != NULL)
    return TRUE;
  GError *failure = NULL;
  self->gpu = oz_gpu_start(&failure);
  return (self->gpu != NULL && oz_gpu_wait_until_ready(self->gpu, cancellable, &failure)) ||
         fail_on_gpu(self, failure, error);
}

GArray *oz_devices_list_gpus(OzDevices *self, GCancellable *cancellable, GError **error) {
  return ensure_gpu(self, cancellable, error) ? oz_gpu_list_devices(self->gpu) : NULL;
}

static gboolean label_on_gpu(OzDevices *self, const OzFrameJob *job, GError **error) {
  GError *failure = NULL;
  return ensure_gpu(self, job->cancellable, error) &&
         (oz_gpu_label(self->gpu, job, self->stop_seconds, &self->last_used, &failure) ||
          fail_on_gpu(self, failure, error));
}

guint16 *oz_devices_label(OzDevices *self, OzFrameJob job, OzDeviceChoice *choice,
                          GPtrArray *warnings, GError **error) {
  while (TRUE) {
    g_autofree guint16 *labels = oz_try_alloc(oz_grid_count(job.grid), sizeof *labels, error);
    if ((job.labels = labels) == NULL)
      return NULL;
    if (*choice == OZ_DEVICE_CPU || (*choice == OZ_DEVICE_AUTO && self->has_no_gpu))
      return label_on_cpu(self, &job, error) ? g_steal_pointer(&labels) : NULL;
    g_autoptr(GError) failure = NULL;
    if (label_on_gpu(self, &job, &failure))
      return g_steal_pointer(&labels);
    if (g_cancellable_set_error_if_cancelled(job.cancellable, error))
      return NULL;
    if (*choice == OZ_DEVICE_CUDA) {
      oz_fail(error, OZ_ERROR_DEVICE, _("The GPU cannot be used: %s"), failure->message);
      return NULL;
    }
    if (!self->has_no_gpu)
      g_ptr_array_add(
          warnings,
          g_strdup_printf(_("The model ran on the CPU instead of the GPU: %s."), failure->message));
    *choice = OZ_DEVICE_CPU;
  }
}
