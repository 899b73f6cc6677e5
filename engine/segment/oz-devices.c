#include "engine/segment/oz-devices.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <omp.h>

#include "engine/base/oz-error.h"
#include "engine/segment/oz-device-record.h"
#include "engine/segment/oz-job-work.h"

/* A time is recorded again when it differs by more than this factor. */
#define NOISE 1.25
/* A shorter job on the CPU says little of its speed. */
#define LEAST_TELLING_SECONDS 0.2

void oz_devices_clear(OzDevices *self) {
  oz_model_runner_clear(&self->cpu);
  g_clear_pointer(&self->gpu, oz_gpu_free);
  self->has_no_gpu = FALSE;
  self->forgone_seconds = 0;
}

/* A larger job than any that was measured gets the benefit of the doubt, and so is measured. */
static double estimate_on_gpu(OzDeviceTimes times, double work) {
  return times.gpu_seconds * fmin(work / times.gpu_work, 1);
}

/* Jobs that are each too short to pay for a cold start, as in a cohort, pay for it together. */
static gboolean is_gpu_quicker(OzDevices *self, const OzFrameJob *job, double n_jobs) {
  const OzDeviceTimes times = oz_device_record_get_times(job->model);
  if (times.gpu_work == 0)
    return TRUE;
  const double work = oz_job_work_count(job);
  const double rate = times.cpu_rate > 0 ? times.cpu_rate : OZ_USUAL_CPU_RATE;
  const double saving = work / rate / omp_get_max_threads() - estimate_on_gpu(times, work);
  double wait = self->gpu == NULL ? times.start_seconds : 0;
  if (self->gpu == NULL || !oz_gpu_holds(self->gpu, job->model))
    wait += times.load_seconds;
  if (saving > 0 && self->forgone_seconds + n_jobs * saving > wait)
    return TRUE;
  self->forgone_seconds += fmax(saving, 0);
  return FALSE;
}

/* Only where there is a GPU to compare with. */
static void record_cpu(const OzFrameJob *job, double seconds) {
  OzDeviceTimes times = oz_device_record_get_times(job->model);
  if (times.gpu_work == 0 || seconds < LEAST_TELLING_SECONDS)
    return;
  const double rate = oz_job_work_count(job) / seconds / omp_get_max_threads();
  if (rate < times.cpu_rate * NOISE && rate > times.cpu_rate / NOISE)
    return;
  times.cpu_rate = rate;
  oz_device_record_set_times(job->model, times);
}

static void record_gpu(OzDevices *self, const OzFrameJob *job, const OzGpuReport *report) {
  OzDeviceTimes times = oz_device_record_get_times(job->model);
  const double work = oz_job_work_count(job), seconds = report->run_seconds;
  const double expected = times.gpu_work > 0 ? estimate_on_gpu(times, work) : seconds;
  const gboolean replaces = work > NOISE * times.gpu_work || seconds < expected / NOISE;
  if (replaces) {
    times.gpu_work = work;
    times.gpu_seconds = seconds;
  }
  /* A model's first job also waits for the libraries to load their kernels. */
  if (report->load_seconds > 0)
    times.load_seconds = report->load_seconds + (replaces ? 0 : fmax(seconds - expected, 0));
  if (self->start_seconds > 0)
    times.start_seconds = self->start_seconds;
  if (replaces || report->load_seconds > 0)
    oz_device_record_set_times(job->model, times);
}

static gboolean label_on_cpu(OzDevices *self, const OzFrameJob *job, GError **error) {
  if (self->cpu.pipeline == NULL) {
    const OzBackend *backend = oz_backend_load("cpu", error);
    if (backend == NULL || !oz_model_runner_open(&self->cpu, backend, job->model, error))
      return FALSE;
  }
  self->last_used = self->cpu.device;
  g_autoptr(GTimer) timer = g_timer_new();
  if (!oz_model_runner_label(&self->cpu, job, error))
    return FALSE;
  record_cpu(job, g_timer_elapsed(timer, NULL));
  return TRUE;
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
  g_autoptr(GTimer) timer = g_timer_new();
  self->gpu = oz_gpu_start(&failure);
  if (self->gpu == NULL || !oz_gpu_wait_until_ready(self->gpu, cancellable, &failure))
    return fail_on_gpu(self, failure, error);
  self->start_seconds = g_timer_elapsed(timer, NULL);
  return TRUE;
}

GArray *oz_devices_list_gpus(OzDevices *self, GCancellable *cancellable, GError **error) {
  return ensure_gpu(self, cancellable, error) ? oz_gpu_list_devices(self->gpu) : NULL;
}

static gboolean label_on_gpu(OzDevices *self, const OzFrameJob *job, GError **error) {
  GError *failure = NULL;
  OzGpuReport report;
  if (!ensure_gpu(self, job->cancellable, error))
    return FALSE;
  if (!oz_gpu_label(self->gpu, job, self->stop_seconds, &report, &failure))
    return fail_on_gpu(self, failure, error);
  self->last_used = report.device;
  self->forgone_seconds = 0;
  if (*report.device.versions != '\0')
    record_gpu(self, job, &report);
  return TRUE;
}

guint16 *oz_devices_label(OzDevices *self, OzFrameJob job, double n_jobs, OzDeviceChoice *choice,
                          GPtrArray *warnings, GError **error) {
  while (TRUE) {
    g_autofree guint16 *labels = oz_try_alloc(oz_grid_count(job.grid), sizeof *labels, error);
    if ((job.labels = labels) == NULL)
      return NULL;
    if (*choice == OZ_DEVICE_CPU ||
        (*choice == OZ_DEVICE_AUTO && (self->has_no_gpu || !is_gpu_quicker(self, &job, n_jobs))))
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
