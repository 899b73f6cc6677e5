/* The process in which the GPU's back end runs. */
#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-helper-child.h"
#include "engine/os/oz-library-names.h"
#include "engine/segment/oz-gpu-protocol.h"
#include "engine/segment/oz-self-check.h"

#define MAX_DEVICES 16

typedef struct {
  const OzBackend *backend;
  OzModel *model;
  OzModelRunner runner;
} Session;

/* Passes the parent's cancellation on to a job. */
typedef struct {
  OzGpuControl *control;
  GCancellable *cancellable;
} Watch;

static void send_reply(OzGpuReply reply) {
  oz_helper_child_send(&reply, sizeof reply);
}

static void send_failure(const GError *error) {
  OzGpuReply reply = {.kind = OZ_GPU_FAILED,
                      .no_gpu = g_error_matches(error, OZ_ERROR, OZ_ERROR_NO_GPU)};
  g_strlcpy(reply.device.problem, error->message, sizeof reply.device.problem);
  send_reply(reply);
}

static void progress_cb(double fraction, gpointer data) {
  const Watch *watch = data;
  if (g_atomic_int_get(&watch->control->is_cancelled))
    g_cancellable_cancel(watch->cancellable);
  else
    send_reply((OzGpuReply){.kind = OZ_GPU_PROGRESS, .fraction = fraction});
}

static void still_here_cb(double fraction, gpointer data) {
  send_reply((OzGpuReply){.kind = OZ_GPU_PROGRESS});
}

static const OzBackend *load_backend(GError **error) {
  const char *chosen = g_getenv("ORGANZA_GPU_BACKEND");
  if (chosen != NULL)
    return oz_backend_load_file(chosen, error);
  /* Asked first, so that most machines never wait for the large libraries to load. */
  if (g_module_open(OZ_NVIDIA_DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL) == NULL) {
    oz_fail(error, OZ_ERROR_NO_GPU, _("No NVIDIA driver is installed"));
    return NULL;
  }
  return oz_backend_load("cuda", error);
}

static gboolean introduce(Session *session, GError **error) {
  OzDeviceInfo devices[MAX_DEVICES];
  session->backend = load_backend(error);
  int count =
      session->backend != NULL ? session->backend->list_devices(devices, MAX_DEVICES, error) : -1;
  for (int i = 0; i < count; i++)
    send_reply((OzGpuReply){.kind = OZ_GPU_DEVICE, .device = devices[i]});
  return count > 0;
}

static void drop_model(Session *session) {
  oz_model_runner_clear(&session->runner);
  g_clear_pointer(&session->model, oz_model_unref);
}

static gboolean ensure_model(Session *session, const OzGpuRequest *request, GError **error) {
  if (session->model != NULL && session->model->checksum == request->model_checksum)
    return TRUE;
  drop_model(session);
  if ((session->model = oz_model_load_file(request->model_path, error)) == NULL)
    return FALSE;
  if (session->model->checksum != request->model_checksum)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The model’s file has changed since it was loaded"));
  return oz_model_runner_open(&session->runner, session->backend, session->model, error) &&
         oz_self_check(&session->runner, session->model, (OzProgress){still_here_cb, NULL}, error);
}

static gboolean label(Session *session, const OzGpuRequest *request, GCancellable *cancellable,
                      GError **error) {
  g_autoptr(GBytes) mapping =
      oz_shared_memory_map(oz_helper_child_shared_memory(), request->size, error);
  if (mapping == NULL)
    return FALSE;
  char *shared = (char *)g_bytes_get_data(mapping, NULL);
  Watch watch = {(OzGpuControl *)shared, cancellable};
  OzFrameJob job = {.model = session->model,
                    .grid = &request->grid,
                    .channels = request->channels,
                    .field = request->field,
                    .patches = request->patches,
                    .labels = (guint16 *)(shared + request->labels_offset),
                    .progress = {progress_cb, &watch},
                    .cancellable = cancellable};
  for (int i = 0; i < job.channels.count; i++)
    job.channels.voxels[i].data = shared + request->channel_offsets[i];
  return oz_model_runner_label(&session->runner, &job, error);
}

/* Loading a model is not cancelled, since the next request is likely to want it. */
static gboolean serve(Session *session, const OzGpuRequest *request, GError **error) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) failure = NULL;
  if (!ensure_model(session, request, error))
    return FALSE;
  if (!label(session, request, cancellable, &failure) &&
      !g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  /* The parent has not waited, so it cannot free the scan's memory. */
  return !g_cancellable_is_cancelled(cancellable) ||
         oz_shared_memory_resize(oz_helper_child_shared_memory(), 0, error);
}

int oz_gpu_helper_main(void) {
  oz_helper_child_init();
  oz_helper_child_watch_parent();

  Session session = {0};
  g_autoptr(GError) error = NULL;
  if (introduce(&session, &error))
    send_reply((OzGpuReply){.kind = OZ_GPU_DONE});
  for (OzGpuRequest request; error == NULL && oz_helper_child_receive(&request, sizeof request) &&
                             serve(&session, &request, &error);)
    send_reply((OzGpuReply){.kind = OZ_GPU_DONE, .device = session.runner.device});
  if (error != NULL)
    send_failure(error);
  drop_model(&session);
  return error != NULL;
}
