#include "engine/segment/oz-gpu.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-helper-process.h"
#include "engine/segment/oz-gpu-protocol.h"

/* Long enough for a driver to compile code for a GPU newer than ours. */
#define SILENCE_SECONDS 120
#define PAGE 4096
#define CHUNK ((size_t)64 * PAGE) /* stays in the processor's cache */

typedef struct {
  OzHelperProcess *process;
  OzSharedMemory *shared; /* for voxels and labels */
  GArray *devices;
} Helper;

static GMutex lock;
static Helper *running;

static void helper_free(Helper *helper) {
  g_clear_pointer(&helper->process, oz_helper_process_free);
  g_clear_pointer(&helper->shared, oz_shared_memory_free);
  g_array_unref(helper->devices);
  g_free(helper);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Helper, helper_free)

/* A library that aborts has usually just printed why. */
static gboolean fail_crashed(const Helper *helper, GError **error) {
  g_autofree char *printed = oz_helper_process_last_output(helper->process);
  if (*printed == '\0')
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU’s libraries crashed"));
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU’s libraries crashed: %s"), printed);
}

/* FALSE if none came, or if it reports a failure. */
static gboolean receive(const Helper *helper, OzGpuReply *reply, GCancellable *cancellable,
                        GError **error) {
  g_autoptr(GError) failure = NULL;
  oz_helper_process_receive(helper->process, reply, sizeof *reply, cancellable, &failure);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU stopped answering"));
  if (failure != NULL)
    return fail_crashed(helper, error);
  if (reply->kind != OZ_GPU_FAILED)
    return TRUE;
  g_autofree char *message = g_utf8_make_valid(reply->device.problem, -1);
  return oz_fail(error, reply->no_gpu ? OZ_ERROR_NO_GPU : OZ_ERROR_DEVICE, "%s", message);
}

static Helper *start_helper(GCancellable *cancellable, GError **error) {
  g_autoptr(Helper) helper = g_new0(Helper, 1);
  helper->devices = g_array_new(FALSE, FALSE, sizeof(OzDeviceInfo));
  if ((helper->shared = oz_shared_memory_new(error)) == NULL)
    return NULL;
  const OzHelperOptions options = {.program = "organza-gpu",
                                   .shared = helper->shared,
                                   .timeout_seconds = SILENCE_SECONDS,
                                   .keep_output = TRUE};
  if ((helper->process = oz_helper_process_start(&options, error)) == NULL)
    return NULL;
  for (OzGpuReply reply; receive(helper, &reply, cancellable, error);) {
    if (reply.kind == OZ_GPU_DONE)
      return g_steal_pointer(&helper);
    g_array_append_val(helper->devices, reply.device);
  }
  return NULL;
}

static gboolean ensure_running(GCancellable *cancellable, GError **error) {
  if (running != NULL && !oz_helper_process_is_idle(running->process))
    g_clear_pointer(&running, helper_free);
  if (running == NULL)
    running = start_helper(cancellable, error);
  return running != NULL;
}

GArray *oz_gpu_list_devices(GCancellable *cancellable, GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  return ensure_running(cancellable, error) ? g_array_copy(running->devices) : NULL;
}

void oz_gpu_release(void) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  g_clear_pointer(&running, helper_free);
}

/* Pages of background stay untouched in the label map, and so take no memory. The holes in the
 * shared memory would tell which they are, but sandboxed kernels refuse to seek them. */
static gboolean take_labels(OzSharedMemory *shared, size_t offset, char *labels, size_t size,
                            GError **error) {
  g_autofree char *chunk = g_malloc(CHUNK);
  for (size_t done = 0; done < size;) {
    const size_t length = MIN(CHUNK, size - done);
    if (!oz_shared_memory_read(shared, offset + done, chunk, length, error))
      return FALSE;
    for (size_t at = 0; at < length; at += PAGE) {
      const size_t part = MIN(PAGE, length - at);
      if (chunk[at] != 0 || memcmp(chunk + at, chunk + at + 1, part - 1) != 0)
        memcpy(labels + done + at, chunk + at, part);
    }
    done += length;
  }
  return TRUE;
}

static gboolean resize_shared(OzSharedMemory *shared, size_t size, GError **error) {
  if (oz_shared_memory_is_allowed(size))
    return oz_shared_memory_resize(shared, size, error);
  return oz_fail(error, OZ_ERROR_DEVICE,
                 _("The limit on file size (ulimit -f) is below the %.0f MB that are shared with "
                   "the GPU helper"),
                 ceil((double)size / 1e6));
}

static gboolean ask(const Helper *helper, const OzFrameJob *job, OzDeviceInfo *device,
                    GError **error) {
  size_t count = oz_grid_count(job->grid), size = count * oz_scalar_size(job->voxels.type);
  OzGpuRequest request = {.model_checksum = job->model->checksum,
                          .grid = *job->grid,
                          .voxels = job->voxels,
                          .field = job->field,
                          .patches = job->patches,
                          .labels_offset = (size / PAGE + 1) * PAGE};
  g_autofree char *path = g_canonicalize_filename(job->model->card.path, NULL);
  g_strlcpy(request.model_path, path, sizeof request.model_path);
  const size_t labels_size = count * sizeof *job->labels;
  if (!resize_shared(helper->shared, request.labels_offset + labels_size, error) ||
      !oz_shared_memory_write(helper->shared, 0, job->voxels.data, size, error))
    return FALSE;
  if (!oz_helper_process_send(helper->process, &request, sizeof request, NULL, NULL))
    return fail_crashed(helper, error);

  for (OzGpuReply reply; receive(helper, &reply, job->cancellable, error);) {
    if (reply.kind == OZ_GPU_PROGRESS) {
      oz_progress_report(job->progress, reply.fraction);
      continue;
    }
    *device = reply.device;
    return take_labels(helper->shared, request.labels_offset, (char *)job->labels, labels_size,
                       error) &&
           resize_shared(helper->shared, 0, error);
  }
  return FALSE;
}

gboolean oz_gpu_label_frame(const OzFrameJob *job, OzDeviceInfo *device, GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  if (ensure_running(job->cancellable, error) && ask(running, job, device, error))
    return TRUE;
  /* A GPU's state is not to be trusted after a failure, and this also cancels its work. */
  g_clear_pointer(&running, helper_free);
  return FALSE;
}
