#include "config.h"

#include "engine/segment/oz-gpu.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-program.h"
#include "engine/segment/oz-gpu-protocol.h"

/* Long enough for a driver to compile code for a GPU newer than ours. */
#define SILENCE_SECONDS 120
#define PAGE 4096
#define CHUNK ((size_t)64 * PAGE) /* stays in the processor's cache */

typedef struct {
  GSubprocess *process;
  GSocket *socket;
  int shared, log; /* files in memory: voxels and labels, and whatever the libraries print */
  GArray *devices;
} Helper;

static GMutex lock;
static Helper *running;

static gboolean fail_from_errno(GError **error) {
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU helper cannot be reached: %s"),
                 g_strerror(errno));
}

static void helper_free(Helper *helper) {
  if (helper->process != NULL)
    g_subprocess_force_exit(helper->process);
  g_clear_object(&helper->process);
  g_clear_object(&helper->socket);
  g_array_unref(helper->devices);
  close(helper->shared);
  close(helper->log);
  g_free(helper);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Helper, helper_free)

/* A library that aborts has usually just printed why. */
static gboolean fail_crashed(const Helper *helper, GError **error) {
  char tail[400] = {0};
  off_t size = lseek(helper->log, 0, SEEK_END);
  ssize_t length = pread(helper->log, tail, sizeof tail - 1, MAX(size - (off_t)sizeof tail + 1, 0));
  g_autofree char *printed = g_utf8_make_valid(tail, MAX(length, 0));
  if (*g_strstrip(printed) == '\0')
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU’s libraries crashed"));
  return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU’s libraries crashed: %s"),
                 g_strdelimit(printed, "\n", ' '));
}

/* FALSE if none came, or if it reports a failure. */
static gboolean receive(const Helper *helper, OzGpuReply *reply, GCancellable *cancellable,
                        GError **error) {
  g_autoptr(GError) failure = NULL;
  gssize size =
      g_socket_receive(helper->socket, (char *)reply, sizeof *reply, cancellable, &failure);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return oz_fail(error, OZ_ERROR_DEVICE, _("The GPU stopped answering"));
  if (size != sizeof *reply)
    return fail_crashed(helper, error);
  if (reply->kind != OZ_GPU_FAILED)
    return TRUE;
  g_autofree char *message = g_utf8_make_valid(reply->device.problem, -1);
  return oz_fail(error, reply->no_gpu ? OZ_ERROR_NO_GPU : OZ_ERROR_DEVICE, "%s", message);
}

static gboolean spawn(Helper *helper, GError **error) {
  int ends[2];
  if (helper->shared < 0 || helper->log < 0 ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return fail_from_errno(error);
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  g_subprocess_launcher_take_stdout_fd(launcher, dup(helper->log));
  g_subprocess_launcher_take_fd(launcher, dup(helper->shared), OZ_GPU_SHARED_FD);
  if ((helper->socket = g_socket_new_from_fd(ends[0], error)) == NULL)
    return FALSE;
  g_socket_set_timeout(helper->socket, SILENCE_SECONDS);
  g_autofree char *folder = oz_program_folder("", OZ_BACKEND_DIR);
  g_autofree char *path = g_build_filename(folder, "organza-gpu", NULL);
  helper->process = g_subprocess_launcher_spawn(launcher, error, path, NULL);
  return helper->process != NULL;
}

static Helper *start_helper(GCancellable *cancellable, GError **error) {
  g_autoptr(Helper) helper = g_new0(Helper, 1);
  helper->shared = memfd_create("organza-voxels", MFD_CLOEXEC);
  helper->log = memfd_create("organza-gpu-log", MFD_CLOEXEC);
  helper->devices = g_array_new(FALSE, FALSE, sizeof(OzDeviceInfo));
  if (!spawn(helper, error))
    return NULL;
  for (OzGpuReply reply; receive(helper, &reply, cancellable, error);) {
    if (reply.kind == OZ_GPU_DONE)
      return g_steal_pointer(&helper);
    g_array_append_val(helper->devices, reply.device);
  }
  return NULL;
}

/* An idle helper says nothing, so anything to read means that it has gone. */
static gboolean ensure_running(GCancellable *cancellable, GError **error) {
  if (running != NULL && g_socket_condition_check(running->socket, G_IO_IN | G_IO_HUP) != 0)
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

/* Writing is quicker than filling a mapping, which faults on every page. */
static gboolean put_voxels(int file, const char *voxels, size_t size, GError **error) {
  for (size_t done = 0; done < size;) {
    ssize_t written = pwrite(file, voxels + done, size - done, (off_t)done);
    if (written < 0)
      return fail_from_errno(error);
    done += written;
  }
  return TRUE;
}

/* Pages of background stay untouched in the label map, and so take no memory. The file's holes
 * would tell which they are, but sandboxed kernels refuse to seek them in shared memory. */
static gboolean take_labels(int file, off_t offset, char *labels, size_t size, GError **error) {
  g_autofree char *chunk = g_malloc(CHUNK);
  for (size_t done = 0; done < size;) {
    const ssize_t length = pread(file, chunk, MIN(CHUNK, size - done), offset + (off_t)done);
    if (length <= 0)
      return fail_from_errno(error);
    for (ssize_t at = 0; at < length; at += PAGE) {
      const size_t part = MIN(PAGE, length - at);
      if (chunk[at] != 0 || memcmp(chunk + at, chunk + at + 1, part - 1) != 0)
        memcpy(labels + done + at, chunk + at, part);
    }
    done += length;
  }
  return TRUE;
}

static gboolean resize_shared(int file, size_t size, GError **error) {
  /* By default a limit on file size kills the process, where it could fail the call. */
  signal(SIGXFSZ, SIG_IGN);
  if (ftruncate(file, (off_t)size) == 0)
    return TRUE;
  if (errno != EFBIG)
    return fail_from_errno(error);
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
      !put_voxels(helper->shared, job->voxels.data, size, error))
    return FALSE;
  if (g_socket_send(helper->socket, (const char *)&request, sizeof request, NULL, NULL) < 0)
    return fail_crashed(helper, error);

  for (OzGpuReply reply; receive(helper, &reply, job->cancellable, error);) {
    if (reply.kind == OZ_GPU_PROGRESS) {
      oz_progress_report(job->progress, reply.fraction);
      continue;
    }
    *device = reply.device;
    return take_labels(helper->shared, (off_t)request.labels_offset, (char *)job->labels,
                       labels_size, error) &&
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
