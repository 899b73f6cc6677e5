#include "engine/segment/oz-pass-device.h"

#include <glib/gi18n-lib.h>
#include <omp.h>

#include "engine/base/oz-error.h"
#include "engine/segment/oz-gpu.h"
#include "engine/segment/oz-job-work.h"
#include "engine/segment/oz-pass-pipeline.h"
#include "engine/segment/oz-segmenter.h"

/* About what a helper needs to start. */
#define WORTH_WAITING_SECONDS 3
#define POLL_MICROSECONDS (50 * G_TIME_SPAN_MILLISECOND)

struct _OzPatchRunner {
  OzModel *model;
  OzModelRunner cpu;
  float *output; /* room for the GPU's, or NULL */
  OzDeviceInfo last_used;
};

/* The mutex guards all of it, and is held through a pass on the GPU. A thread watches the helper in
 * every state but ABSENT, and alone uses it while it is STARTING. */
static struct {
  GMutex mutex;
  GCond changed;
  enum { ABSENT, STARTING, READY, FAILED } state;
  OzGpu *gpu;
  gint64 ends_at; /* monotonic */
} helper;

static void give_up(const GError *failure) {
  if (!g_error_matches(failure, OZ_ERROR, OZ_ERROR_NO_GPU))
    g_message(_("The model ran on the CPU instead of the GPU: %s."), failure->message);
  g_clear_pointer(&helper.gpu, oz_gpu_free);
  helper.state = FAILED;
}

static gpointer helper_worker(gpointer data) {
  g_autoptr(GError) failure = NULL;
  const gboolean is_ready = oz_gpu_wait_until_ready(helper.gpu, NULL, &failure) &&
                            oz_gpu_load(helper.gpu, data, &failure);
  oz_model_unref(data);
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&helper.mutex);
  helper.state = READY;
  if (!is_ready)
    give_up(failure);
  g_cond_broadcast(&helper.changed);
  while (g_get_monotonic_time() < helper.ends_at)
    g_cond_wait_until(&helper.changed, &helper.mutex, helper.ends_at);
  g_clear_pointer(&helper.gpu, oz_gpu_free);
  helper.state = ABSENT;
  g_cond_broadcast(&helper.changed);
  return NULL;
}

static void keep_helper(OzModel *model) {
  helper.ends_at =
      g_get_monotonic_time() + (gint64)(OZ_SEGMENTER_DEFAULT_TIMEOUTS.idle * G_USEC_PER_SEC);
  if (helper.state != ABSENT || (helper.gpu = oz_gpu_start(NULL)) == NULL)
    return;
  GThread *thread = g_thread_try_new("pass-device", helper_worker, oz_model_ref(model), NULL);
  if (thread == NULL) {
    oz_model_unref(model);
    g_clear_pointer(&helper.gpu, oz_gpu_free);
    return;
  }
  g_thread_unref(thread);
  helper.state = STARTING;
}

void oz_pass_device_wait(OzPatchRunner *runner, GCancellable *cancellable) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&helper.mutex);
  keep_helper(runner->model);
  while (helper.state == STARTING && !g_cancellable_is_cancelled(cancellable))
    g_cond_wait_until(&helper.changed, &helper.mutex, g_get_monotonic_time() + POLL_MICROSECONDS);
}

void oz_pass_device_unload(void) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&helper.mutex);
  helper.ends_at = 0;
  g_cond_broadcast(&helper.changed);
  while (helper.state != ABSENT && helper.ends_at == 0)
    g_cond_wait(&helper.changed, &helper.mutex);
}

/* FALSE if the CPU must run it, or if it was cancelled. */
static gboolean run_on_gpu(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&helper.mutex);
  keep_helper(runner->model);
  if (helper.state != READY)
    return FALSE;
  const OzTensorShape shape = oz_graph_output_shape(oz_pass_pipeline_get_graph(runner->model));
  g_autoptr(GError) failure = NULL;
  if (runner->output == NULL)
    runner->output = oz_try_alloc(oz_shape_count(shape), sizeof(float), &failure);
  if (runner->output != NULL && oz_gpu_wait_until_ready(helper.gpu, patch->cancellable, &failure) &&
      oz_gpu_run_patch(helper.gpu, runner->model, patch, runner->output, output, &runner->last_used,
                       &failure))
    return TRUE;
  if (!g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    give_up(failure);
  return FALSE;
}

static gboolean run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                          GError **error) {
  const double work = oz_job_work_of_graph(oz_pass_pipeline_get_graph(runner->model));
  if (work / OZ_USUAL_CPU_RATE / omp_get_max_threads() > WORTH_WAITING_SECONDS)
    oz_pass_device_wait(runner, patch->cancellable);
  if (run_on_gpu(runner, patch, output))
    return TRUE;
  runner->last_used = runner->cpu.device;
  return runner->cpu.backend->run_patch(runner->cpu.patches, patch, output, error);
}

static void close_patches(OzPatchRunner *runner) {
  oz_model_runner_clear(&runner->cpu);
  oz_model_unref(runner->model);
  g_free(runner->output);
  g_free(runner);
}

const OzBackend oz_pass_device = {.run_patch = run_patch, .close_patches = close_patches};

OzPatchRunner *oz_pass_device_open(OzModel *model, GError **error) {
  const OzBackend *backend = oz_backend_load("cpu", error);
  OzPatchRunner runner = {0};
  if (backend == NULL || !oz_model_runner_open(&runner.cpu, backend, model, error))
    return NULL;
  runner.model = oz_model_ref(model);
  return g_memdup2(&runner, sizeof runner);
}

const char *oz_pass_device_get_name(const OzPatchRunner *runner) {
  return runner->last_used.name;
}
