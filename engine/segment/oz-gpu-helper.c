/* The process in which the GPU's back end runs. */
#include <glib/gi18n-lib.h>
#include <gmodule.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-helper-child.h"
#include "engine/os/oz-library-names.h"
#include "engine/os/oz-program.h"
#include "engine/segment/oz-device-record.h"
#include "engine/segment/oz-gpu-protocol.h"
#include "engine/segment/oz-pass-pipeline.h"
#include "engine/segment/oz-self-check.h"

#define MAX_DEVICES 16
#define HALF_EXPONENT 0x7c00

typedef struct {
  const OzBackend *backend;
  OzDeviceInfo device; /* the first usable one, or zeros */
  char *libraries;
  OzModel *model;
  OzModelRunner runner;
  GBytes *mapping; /* kept, since a new one faults on every page */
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

/* `suffix` ends the module's name. */
static const OzBackend *load_backend(const char *suffix, GError **error) {
  const char *chosen = g_getenv("ORGANZA_GPU_BACKEND");
  if (chosen != NULL) {
    g_autoptr(GString) path = g_string_new(chosen);
    if (g_str_has_suffix(chosen, OZ_MODULE_SUFFIX))
      g_string_insert(path, (gssize)(path->len - strlen(OZ_MODULE_SUFFIX)), suffix);
    return oz_backend_load_file(path->str, error);
  }
  /* Asked first, so that most machines never wait for the large libraries to load. */
  if (g_module_open(OZ_NVIDIA_DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL) == NULL) {
    oz_fail(error, OZ_ERROR_NO_GPU, _("No NVIDIA driver is installed"));
    return NULL;
  }
  g_autofree char *name = g_strconcat("cuda", suffix, NULL);
  return oz_backend_load(name, error);
}

static gboolean introduce(Session *session, GError **error) {
  OzDeviceInfo devices[MAX_DEVICES];
  session->backend = load_backend("", error);
  int count =
      session->backend != NULL ? session->backend->list_devices(devices, MAX_DEVICES, error) : -1;
  for (int i = 0; i < count; i++)
    send_reply((OzGpuReply){.kind = OZ_GPU_DEVICE, .device = devices[i]});
  for (int i = count - 1; i >= 0; i--)
    if (*devices[i].problem == '\0')
      session->device = devices[i];
  if (count <= 0 ||
      (session->device.needs_single && (session->backend = load_backend("-single", error)) == NULL))
    return FALSE;
  session->libraries = oz_program_describe_libraries();
  return TRUE;
}

static void drop_model(Session *session) {
  oz_model_runner_clear(&session->runner);
  g_clear_pointer(&session->model, oz_model_unref);
}

/* The batch's size follows the free memory, and decides which kernels the libraries take. */
static gboolean ensure_trial(const Session *session, GError **error) {
  const OzModelRunner *runner = &session->runner;
  const OzModel *model = session->model;
  const gboolean has_batches = model->plans == NULL && !model->is_promptable;
  const gboolean remembers = *session->device.versions != '\0';
  g_autofree char *setup = g_strdup_printf(
      "%s\n%s\n%zu parameters, batches of %d\n%s", runner->device.name, session->device.versions,
      model->card.n_parameters, has_batches ? runner->backend->get_batch_size(runner->slices) : 1,
      session->libraries);
  if (runner->backend->computes_nothing || (remembers && oz_device_record_has_trial(model, setup)))
    return TRUE;
  if (!oz_self_check(runner, model, (OzProgress){still_here_cb, NULL}, error))
    return FALSE;
  if (remembers)
    oz_device_record_add_trial(model, setup);
  return TRUE;
}

static gboolean ensure_model(Session *session, const OzGpuRequest *request, OzGpuReply *reply,
                             GError **error) {
  if (session->model != NULL && session->model->checksum == request->model_checksum)
    return TRUE;
  g_autoptr(GTimer) timer = g_timer_new();
  drop_model(session);
  session->model = request->is_promptable ? oz_model_load_promptable(request->model_path, error)
                                          : oz_model_load_file(request->model_path, error);
  if (session->model == NULL)
    return FALSE;
  if (session->model->checksum != request->model_checksum)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The model’s file has changed since it was loaded"));
  if (!oz_model_runner_open(&session->runner, session->backend, session->model, error))
    return FALSE;
  reply->load_seconds = g_timer_elapsed(timer, NULL);
  if (!ensure_trial(session, error))
    return FALSE;
  reply->trial_seconds = g_timer_elapsed(timer, NULL) - reply->load_seconds;
  return TRUE;
}

static char *map_shared(Session *session, size_t size, GError **error) {
  if (session->mapping != NULL && g_bytes_get_size(session->mapping) != size)
    g_clear_pointer(&session->mapping, g_bytes_unref);
  if (session->mapping == NULL)
    session->mapping = oz_shared_memory_map(oz_helper_child_shared_memory(), size, error);
  return session->mapping != NULL ? (char *)g_bytes_get_data(session->mapping, NULL) : NULL;
}

static gboolean is_finite(OzPatchOutput output, size_t count) {
  int n_invalid = 0;
  if (output.singles != NULL) {
#pragma omp simd reduction(| : n_invalid)
    for (size_t i = 0; i < count; i++)
      n_invalid |= !isfinite(output.singles[i]);
  } else {
#pragma omp simd reduction(| : n_invalid)
    for (size_t i = 0; i < count; i++)
      n_invalid |= (output.halves[i].bits & HALF_EXPONENT) == HALF_EXPONENT;
  }
  return n_invalid == 0;
}

static gboolean run_patch(const Session *session, const OzGpuRequest *request, char *shared,
                          OzGpuReply *reply, GError **error) {
  const OzPatch patch = {.input = (const float *)(shared + request->channel_offsets[0])};
  const size_t count =
      oz_shape_count(oz_graph_output_shape(oz_pass_pipeline_get_graph(session->model)));
  OzPatchOutput output;
  if (!session->backend->run_patch(session->runner.patches, &patch, &output, error))
    return FALSE;
  if (!is_finite(output, count))
    return oz_fail(error, OZ_ERROR_DEVICE,
                   _("The model’s values are too large for half precision"));
  reply->is_half = output.singles == NULL;
  if (reply->is_half)
    memcpy(shared + request->output_offset, output.halves, count * sizeof *output.halves);
  else
    memcpy(shared + request->output_offset, output.singles, count * sizeof *output.singles);
  return TRUE;
}

static gboolean label(const Session *session, const OzGpuRequest *request, char *shared,
                      GCancellable *cancellable, GError **error) {
  Watch watch = {(OzGpuControl *)shared, cancellable};
  OzFrameJob job = {.model = session->model,
                    .grid = &request->grid,
                    .channels = request->channels,
                    .field = request->field,
                    .patches = request->patches,
                    .labels = (guint16 *)(shared + request->output_offset),
                    .progress = {progress_cb, &watch},
                    .cancellable = cancellable};
  for (int i = 0; i < job.channels.count; i++)
    job.channels.voxels[i].data = shared + request->channel_offsets[i];
  return oz_model_runner_label(&session->runner, &job, error);
}

/* Loading a model is not cancelled, since the next request is likely to want it. */
static gboolean serve(Session *session, const OzGpuRequest *request, OzGpuReply *reply,
                      GError **error) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) failure = NULL;
  *reply = (OzGpuReply){.kind = OZ_GPU_DONE};
  if (!ensure_model(session, request, reply, error))
    return FALSE;
  reply->device = session->device;
  g_strlcpy(reply->device.name, session->runner.device.name, sizeof reply->device.name);
  if (request->kind == OZ_GPU_LOAD)
    return TRUE;
  char *shared = map_shared(session, request->size, error);
  if (shared == NULL)
    return FALSE;
  if (request->kind == OZ_GPU_PATCH)
    return run_patch(session, request, shared, reply, error);
  if (!label(session, request, shared, cancellable, &failure) &&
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
  OzGpuReply reply;
  for (OzGpuRequest request; error == NULL && oz_helper_child_receive(&request, sizeof request) &&
                             serve(&session, &request, &reply, &error);)
    send_reply(reply);
  if (error != NULL)
    send_failure(error);
  drop_model(&session);
  g_clear_pointer(&session.mapping, g_bytes_unref);
  g_free(session.libraries);
  return error != NULL;
}
