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

struct _OzGpu {
  OzHelperProcess *process;
  OzSharedMemory *shared;
  GArray *devices;
  gboolean is_busy; /* a series of replies has not ended */
  gint64 heard_at;  /* monotonic */
  double patience;  /* the seconds from then until it is taken to hang */
};

void oz_gpu_free(OzGpu *self) {
  g_clear_pointer(&self->process, oz_helper_process_free);
  g_clear_pointer(&self->shared, oz_shared_memory_free);
  g_array_unref(self->devices);
  g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzGpu, oz_gpu_free)

/* A library that aborts has usually just printed why. */
static gboolean fail_crashed(const OzGpu *self, GError **error) {
  g_autofree char *printed = oz_helper_process_last_output(self->process);
  if (*printed == '\0')
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU’s libraries crashed"));
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU’s libraries crashed: %s"), printed);
}

static void expect_replies(OzGpu *self) {
  self->is_busy = TRUE;
  self->heard_at = g_get_monotonic_time();
  self->patience = SILENCE_SECONDS;
}

/* FALSE if none came, or if it reports a failure. */
static gboolean receive(OzGpu *self, OzGpuReply *reply, GCancellable *cancellable, GError **error) {
  const double silence = (double)(g_get_monotonic_time() - self->heard_at) / G_USEC_PER_SEC;
  g_autoptr(GError) failure = NULL;
  oz_helper_process_wait(self->process, self->patience - silence, cancellable, &failure);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (failure != NULL)
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU stopped answering"));
  if (!oz_helper_process_receive(self->process, reply, sizeof *reply, NULL, NULL))
    return fail_crashed(self, error);
  self->heard_at = g_get_monotonic_time();
  self->is_busy = reply->kind == OZ_GPU_DEVICE || reply->kind == OZ_GPU_PROGRESS;
  if (reply->kind != OZ_GPU_FAILED)
    return TRUE;
  g_autofree char *message = g_utf8_make_valid(reply->device.problem, -1);
  return oz_fail(error, reply->no_gpu ? OZ_ERROR_NO_GPU : OZ_ERROR_DEVICE, "%s", message);
}

OzGpu *oz_gpu_start(GError **error) {
  g_autoptr(OzGpu) self = g_new0(OzGpu, 1);
  self->devices = g_array_new(FALSE, FALSE, sizeof(OzDeviceInfo));
  if ((self->shared = oz_shared_memory_new(error)) == NULL)
    return NULL;
  const OzHelperOptions options = {.program = "organza-gpu",
                                   .shared = self->shared,
                                   .timeout_seconds = SILENCE_SECONDS,
                                   .keep_output = TRUE};
  if ((self->process = oz_helper_process_start(&options, error)) == NULL)
    return NULL;
  expect_replies(self);
  return g_steal_pointer(&self);
}

gboolean oz_gpu_wait_until_ready(OzGpu *self, GCancellable *cancellable, GError **error) {
  for (OzGpuReply reply = {0}; self->is_busy;) {
    if (!receive(self, &reply, cancellable, error))
      return FALSE;
    if (reply.kind == OZ_GPU_DEVICE)
      g_array_append_val(self->devices, reply.device);
  }
  return oz_helper_process_is_idle(self->process) || fail_crashed(self, error);
}

GArray *oz_gpu_list_devices(const OzGpu *self) {
  return g_array_copy(self->devices);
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

static size_t count_channel_bytes(const OzFrameJob *job, int channel) {
  return oz_grid_count(job->grid) * oz_scalar_size(job->channels.voxels[channel].type);
}

static OzGpuRequest make_request(const OzFrameJob *job) {
  OzGpuRequest request = {.model_checksum = job->model->checksum,
                          .grid = *job->grid,
                          .channels = job->channels,
                          .field = job->field,
                          .patches = job->patches};
  g_autofree char *path = g_canonicalize_filename(job->model->card.path, NULL);
  g_strlcpy(request.model_path, path, sizeof request.model_path);
  size_t offset = PAGE;
  for (int i = 0; i < job->channels.count; i++) {
    request.channel_offsets[i] = offset;
    offset += (count_channel_bytes(job, i) / PAGE + 1) * PAGE;
  }
  request.labels_offset = offset;
  request.size = offset + oz_grid_count(job->grid) * sizeof *job->labels;
  return request;
}

static gboolean send_request(OzGpu *self, const OzFrameJob *job, const OzGpuRequest *request,
                             GError **error) {
  /* A cancelled job may have left its mark and some labels. */
  if (!resize_shared(self->shared, 0, error) || !resize_shared(self->shared, request->size, error))
    return FALSE;
  for (int i = 0; i < job->channels.count; i++)
    if (!oz_shared_memory_write(self->shared, request->channel_offsets[i],
                                job->channels.voxels[i].data, count_channel_bytes(job, i), error))
      return FALSE;
  expect_replies(self);
  return oz_helper_process_send(self->process, request, sizeof *request, NULL, NULL) ||
         fail_crashed(self, error);
}

gboolean oz_gpu_label(OzGpu *self, const OzFrameJob *job, double stop_seconds, OzDeviceInfo *device,
                      GError **error) {
  const OzGpuRequest request = make_request(job);
  if (!send_request(self, job, &request, error))
    return FALSE;
  gboolean has_advanced = FALSE;
  for (OzGpuReply reply = {0}; receive(self, &reply, job->cancellable, error);) {
    if (reply.kind == OZ_GPU_DONE) {
      *device = reply.device;
      return take_labels(self->shared, request.labels_offset, (char *)job->labels,
                         request.size - request.labels_offset, error) &&
             resize_shared(self->shared, 0, error);
    }
    has_advanced |= reply.fraction > 0;
    oz_progress_report(job->progress, reply.fraction);
  }
  if (g_cancellable_is_cancelled(job->cancellable)) {
    const OzGpuControl stop = {.is_cancelled = TRUE};
    oz_shared_memory_write(self->shared, 0, &stop, sizeof stop, NULL);
    /* Until then it is loading, which can take long in silence. */
    if (has_advanced)
      self->patience = stop_seconds;
  }
  return FALSE;
}
