#include "ui/core/oz-job.h"

#include "engine/os/oz-thread.h"

struct _OzJob {
  const OzJobKind *kind;
  OzJob **slot;
  gpointer owner, data;
  GCancellable *cancellable;
  GError *error;

  const char *title;
  int millionths; /* atomic */
  void (*show)(gpointer watcher);
  gpointer watcher;
  guint timer;
};

static GPrivate own_job; /* of a worker thread */

static void leave_slot(OzJob *job) {
  *job->slot = NULL;
  g_clear_handle_id(&job->timer, g_source_remove);
  if (job->show != NULL)
    job->show(job->watcher);
}

static void job_worker(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  OzJob *job = data;
  oz_thread_lower_priority();
  g_private_set(&own_job, job);
  job->kind->work(job->data, cancellable, &job->error);
  g_private_set(&own_job, NULL);
  g_task_return_boolean(task, TRUE);
}

static void job_finished_cb(GObject *source, GAsyncResult *result, gpointer data) {
  g_autofree OzJob *job = data;
  if (!g_cancellable_is_cancelled(job->cancellable)) {
    leave_slot(job);
    job->kind->done(job->owner, job->data, job->error);
  }
  job->kind->free_data(job->data);
  g_object_unref(job->cancellable);
  g_clear_error(&job->error);
  g_application_release(g_application_get_default());
}

void oz_job_start(OzJob **slot, const OzJobKind *kind, gpointer owner, gpointer data) {
  oz_job_cancel(slot);
  OzJob *job = *slot = g_new(OzJob, 1);
  *job = (OzJob){kind, slot, owner, data, .cancellable = g_cancellable_new()};
  g_application_hold(g_application_get_default());
  g_autoptr(GTask) task = g_task_new(NULL, job->cancellable, job_finished_cb, job);
  g_task_set_task_data(task, job, NULL);
  g_task_run_in_thread(task, job_worker);
}

void oz_job_cancel(OzJob **slot) {
  if (*slot == NULL)
    return;
  g_cancellable_cancel((*slot)->cancellable);
  leave_slot(*slot);
}

void oz_job_move(OzJob **from, OzJob **to) {
  oz_job_cancel(to);
  *to = g_steal_pointer(from);
  (*to)->slot = to;
}

gboolean oz_job_is(const OzJob *job, const OzJobKind *kind) {
  return job->kind == kind;
}

gpointer oz_job_get_data(const OzJob *job) {
  return job->data;
}

static void progress_cb(double fraction, gpointer job) {
  g_atomic_int_set(&((OzJob *)job)->millionths, (int)(1e6 * fraction));
}

OzProgress oz_job_get_own_progress(void) {
  OzJob *job = g_private_get(&own_job);
  g_return_val_if_fail(job != NULL, (OzProgress){0});
  return (OzProgress){progress_cb, job};
}

double oz_job_get_fraction(const OzJob *job) {
  return g_atomic_int_get(&job->millionths) / 1e6;
}

void oz_job_set_title(OzJob *job, const char *title) {
  job->title = title;
}

const char *oz_job_get_title(const OzJob *job) {
  return job->title;
}

static gboolean tick_cb(gpointer data) {
  OzJob *job = data;
  job->show(job->watcher);
  return G_SOURCE_CONTINUE;
}

void oz_job_watch(OzJob *job, guint interval_ms, void (*show)(gpointer watcher), gpointer watcher) {
  job->show = show;
  job->watcher = watcher;
  if (job->timer == 0)
    job->timer = g_timeout_add(interval_ms, tick_cb, job);
}

typedef struct {
  gpointer data;
  GDestroyNotify release;
  OzJob *job; /* its own slot, so that nothing cancels it */
} Discarding;

static void discard_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Discarding *discarding = data;
  discarding->release(discarding->data);
}

static void discarded_cb(gpointer owner, gpointer data, const GError *error) {}

void oz_job_discard(gpointer data, GDestroyNotify release) {
  static const OzJobKind kind = {discard_worker, discarded_cb, g_free};
  Discarding *discarding = g_new(Discarding, 1);
  *discarding = (Discarding){data, release, NULL};
  oz_job_start(&discarding->job, &kind, NULL, discarding);
}
