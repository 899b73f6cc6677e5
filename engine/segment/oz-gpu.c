#include "engine/segment/oz-gpu.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-helper-process.h"
#include "engine/segment/oz-gpu-protocol.h"
#include "engine/segment/oz-pass-pipeline.h"

/* Long enough for a driver to compile code for a GPU newer than ours. */
#define SILENCE_SECONDS 120
#define PAGE 4096
/* What one thread copies at a time. */
#define CHUNK ((size_t)256 * PAGE)
/* New shared memory costs more than a GPU needs for a scan, so up to this much serves the next. */
#define MOST_KEPT ((size_t)1 << 30)

struct _OzGpu {
  OzHelperProcess *process;
  OzSharedMemory *shared;
  GBytes *mapping;                /* of all of that, or NULL while it is empty */
  size_t output_room, input_room; /* which follow the control's page in this order */
  gboolean is_clean;              /* the control and the output are zeros */
  gboolean has_model;
  guint32 model_checksum;
  GArray *devices;
  gboolean is_busy; /* a series of replies has not ended */
  gint64 heard_at;  /* monotonic */
  double patience;  /* the seconds from then until it is taken to hang */
};

void oz_gpu_free(OzGpu *self) {
  g_clear_pointer(&self->process, oz_helper_process_free);
  g_clear_pointer(&self->mapping, g_bytes_unref);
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

gboolean oz_gpu_holds(const OzGpu *self, const OzModel *model) {
  return self->has_model && self->model_checksum == model->checksum;
}

/* Shared memory */

static size_t whole_pages(size_t size) {
  return (size + PAGE - 1) / PAGE * PAGE;
}

static gboolean release_shared(OzGpu *self, GError **error) {
  g_clear_pointer(&self->mapping, g_bytes_unref);
  return oz_shared_memory_resize(self->shared, 0, error);
}

/* Says in the request where the output lies, and returns where the inputs can, or 0. */
static size_t reserve_shared(OzGpu *self, size_t input_size, size_t output_size,
                             OzGpuRequest *request, GError **error) {
  if (self->mapping == NULL || !self->is_clean || input_size > self->input_room ||
      output_size > self->output_room) {
    self->input_room = whole_pages(input_size);
    self->output_room = whole_pages(output_size);
    const size_t size = PAGE + self->output_room + self->input_room;
    if (!oz_shared_memory_is_allowed(size))
      return oz_fail(
          error, OZ_ERROR_DEVICE,
          _("The limit on file size (ulimit -f) is below the %.0f MB that are shared with "
            "the GPU helper"),
          ceil((double)size / 1e6));
    if (!release_shared(self, error) || !oz_shared_memory_resize(self->shared, size, error) ||
        (self->mapping = oz_shared_memory_map(self->shared, size, error)) == NULL)
      return 0;
  }
  self->is_clean = FALSE;
  request->output_offset = PAGE;
  request->size = g_bytes_get_size(self->mapping);
  return PAGE + self->output_room;
}

static char *shared_at(const OzGpu *self, size_t offset) {
  return (char *)g_bytes_get_data(self->mapping, NULL) + offset;
}

static void put_input(const OzGpu *self, size_t offset, const char *data, size_t size) {
  char *to = shared_at(self, offset);
#pragma omp parallel for schedule(dynamic) if (size > CHUNK)
  for (size_t at = 0; at < size; at += CHUNK)
    memcpy(to + at, data + at, MIN(CHUNK, size - at));
}

/* Leaves zeros behind. Where `to` holds zeros already, its pages of background stay untouched, and
 * so take no memory. */
static gboolean take_output(OzGpu *self, char *to, size_t size, gboolean holds_zeros,
                            GError **error) {
  char *from = shared_at(self, PAGE);
#pragma omp parallel for schedule(dynamic, CHUNK / PAGE) if (size > CHUNK)
  for (size_t at = 0; at < size; at += PAGE) {
    const size_t part = MIN(PAGE, size - at);
    if (!holds_zeros || from[at] != 0 || memcmp(from + at, from + at + 1, part - 1) != 0) {
      memcpy(to + at, from + at, part);
      memset(from + at, 0, part);
    }
  }
  self->is_clean = TRUE;
  return g_bytes_get_size(self->mapping) <= MOST_KEPT || release_shared(self, error);
}

/* Requests */

static OzGpuRequest start_request(int kind, const OzModel *model) {
  OzGpuRequest request = {
      .kind = kind, .is_promptable = model->is_promptable, .model_checksum = model->checksum};
  g_autofree char *path = g_canonicalize_filename(model->card.path, NULL);
  g_strlcpy(request.model_path, path, sizeof request.model_path);
  return request;
}

/* Sets `reply` to the last that came. */
static gboolean ask(OzGpu *self, const OzGpuRequest *request, OzProgress progress,
                    GCancellable *cancellable, OzGpuReply *reply, GError **error) {
  *reply = (OzGpuReply){0};
  expect_replies(self);
  self->has_model = TRUE;
  self->model_checksum = request->model_checksum;
  if (!oz_helper_process_send(self->process, request, sizeof *request, NULL, NULL))
    return fail_crashed(self, error);
  while (receive(self, reply, cancellable, error)) {
    if (reply->kind == OZ_GPU_DONE)
      return TRUE;
    oz_progress_report(progress, reply->fraction);
  }
  return FALSE;
}

gboolean oz_gpu_load(OzGpu *self, const OzModel *model, GError **error) {
  const OzGpuRequest request = start_request(OZ_GPU_LOAD, model);
  OzGpuReply reply;
  return ask(self, &request, (OzProgress){0}, NULL, &reply, error);
}

static size_t count_channel_bytes(const OzFrameJob *job, int channel) {
  return oz_grid_count(job->grid) * oz_scalar_size(job->channels.voxels[channel].type);
}

gboolean oz_gpu_label(OzGpu *self, const OzFrameJob *job, double stop_seconds, OzGpuReport *report,
                      GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  OzGpuRequest request = start_request(OZ_GPU_LABEL, job->model);
  request.grid = *job->grid;
  request.channels = job->channels;
  request.field = job->field;
  request.patches = job->patches;
  const size_t label_bytes = oz_grid_count(job->grid) * sizeof *job->labels;
  size_t input_bytes = 0;
  for (int i = 0; i < job->channels.count; i++)
    input_bytes += whole_pages(count_channel_bytes(job, i));
  size_t offset = reserve_shared(self, input_bytes, label_bytes, &request, error);
  if (offset == 0)
    return FALSE;
  for (int i = 0; i < job->channels.count; i++) {
    request.channel_offsets[i] = offset;
    put_input(self, offset, job->channels.voxels[i].data, count_channel_bytes(job, i));
    offset += whole_pages(count_channel_bytes(job, i));
  }

  OzGpuReply reply;
  if (ask(self, &request, job->progress, job->cancellable, &reply, error)) {
    const gboolean taken = take_output(self, (char *)job->labels, label_bytes, TRUE, error);
    *report =
        (OzGpuReport){reply.device, reply.load_seconds,
                      g_timer_elapsed(timer, NULL) - reply.load_seconds - reply.trial_seconds};
    return taken;
  }
  if (g_cancellable_is_cancelled(job->cancellable)) {
    const OzGpuControl stop = {.is_cancelled = TRUE};
    oz_shared_memory_write(self->shared, 0, &stop, sizeof stop, NULL);
    /* Until it advances it is loading, which can take long in silence. */
    if (reply.fraction > 0)
      self->patience = stop_seconds;
  }
  return FALSE;
}

gboolean oz_gpu_run_patch(OzGpu *self, const OzModel *model, const OzPatch *patch, float *room,
                          OzPatchOutput *output, OzDeviceInfo *device, GError **error) {
  const OzGraph *graph = oz_pass_pipeline_get_graph(model);
  const size_t input_bytes = oz_shape_count(graph->nodes[OZ_INPUT].shape) * sizeof(float);
  const size_t count = oz_shape_count(oz_graph_output_shape(graph));
  OzGpuRequest request = start_request(OZ_GPU_PATCH, model);
  request.channel_offsets[0] =
      reserve_shared(self, input_bytes, count * sizeof *room, &request, error);
  if (request.channel_offsets[0] == 0)
    return FALSE;
  put_input(self, request.channel_offsets[0], (const char *)patch->input, input_bytes);
  OzGpuReply reply;
  if (!ask(self, &request, (OzProgress){0}, patch->cancellable, &reply, error))
    return FALSE;
  *device = reply.device;
  *output =
      reply.is_half ? (OzPatchOutput){.halves = (OzHalf *)room} : (OzPatchOutput){.singles = room};
  oz_progress_report(patch->progress, 1);
  return take_output(self, (char *)room, count * (reply.is_half ? sizeof(OzHalf) : sizeof *room),
                     FALSE, error);
}
