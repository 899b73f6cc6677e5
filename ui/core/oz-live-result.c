#include "ui/core/oz-live-result.h"

#include "ui/core/oz-job.h"

struct _OzLiveResult {
  const OzLiveResultKind *kind;
  gpointer owner;
  OzJob *job;
  guint pause;
};

typedef struct {
  const OzLiveResultKind *kind;
  gpointer task;
  OzSnapshot *snapshots[OZ_N_ROLES];
} Request;

static void request_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Request *request = data;
  request->kind->work(request->task, request->snapshots, cancellable, error);
  /* Each can hold a whole label map, which takes time to free. */
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_clear_object(&request->snapshots[role]);
}

static void request_done_cb(gpointer owner, gpointer data, const GError *error) {
  Request *request = data;
  request->kind->done(owner, request->task, error);
}

static void request_free(gpointer data) {
  Request *request = data;
  request->kind->free_task(request->task);
  g_free(request);
}

OzLiveResult *oz_live_result_new(const OzLiveResultKind *kind, gpointer owner) {
  OzLiveResult *self = g_new(OzLiveResult, 1);
  *self = (OzLiveResult){.kind = kind, .owner = owner};
  return self;
}

void oz_live_result_free(OzLiveResult *self) {
  oz_live_result_cancel(self);
  g_free(self);
}

void oz_live_result_cancel(OzLiveResult *self) {
  oz_job_cancel(&self->job);
  g_clear_handle_id(&self->pause, g_source_remove);
}

void oz_live_result_refresh(OzLiveResult *self) {
  static const OzJobKind job_kind = {request_worker, request_done_cb, request_free};
  oz_live_result_cancel(self);
  OzMaskLayer *layers[OZ_N_ROLES] = {NULL};
  Request request = {.kind = self->kind, .task = self->kind->prepare(self->owner, layers)};
  if (request.task != NULL) {
    for (OzRole role = 0; role < OZ_N_ROLES; role++)
      if (layers[role] != NULL)
        request.snapshots[role] = oz_mask_layer_snapshot(layers[role]);
    oz_job_start(&self->job, &job_kind, self->owner, g_memdup2(&request, sizeof request));
  }
  if (self->kind->refreshed != NULL)
    self->kind->refreshed(self->owner);
}

static void paused_cb(gpointer data) {
  OzLiveResult *self = data;
  self->pause = 0;
  oz_live_result_refresh(self);
}

void oz_live_result_refresh_after(OzLiveResult *self, guint pause_ms) {
  oz_live_result_cancel(self);
  self->pause = g_timeout_add_once(pause_ms, paused_cb, self);
}

gboolean oz_live_result_is_busy(const OzLiveResult *self) {
  return self->job != NULL || self->pause != 0;
}
