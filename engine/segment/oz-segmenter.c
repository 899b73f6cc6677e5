#include "engine/segment/oz-segmenter.h"

#include <omp.h>

#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-file-stamp.h"
#include "engine/segment/oz-segmentation.h"
#include "engine/segment/trust/oz-assess.h"
#include "engine/segment/trust/oz-lesion-check.h"

/* The share of the first run in the time of an assessed one. */
#define FIRST_RUN_SHARE (1.0 / 3)

struct _OzSegmenter {
  GObject parent_instance;

  /* The mutex guards these, and the condition announces each change. */
  GMutex mutex;
  GCond changed;
  GQueue turns; /* an entry for each thread that wants its turn; the first has it */
  OzSegmenterTimeouts timeouts;
  gint64 idle_since; /* monotonic, or 0 when nothing is kept */
  GThread *idle_thread;
  gboolean is_ending;

  /* These belong to the thread whose turn it is. */
  OzModel *model;    /* with its weights, or NULL */
  OzFileStamp stamp; /* of its file, or zeros if a caller loaded it */
  OzDevices devices;
};

G_DEFINE_FINAL_TYPE(OzSegmenter, oz_segmenter, G_TYPE_OBJECT)

/* What is kept */

static void drop_model(OzSegmenter *self) {
  oz_model_runner_clear(&self->devices.cpu);
  g_clear_pointer(&self->model, oz_model_unref);
  self->stamp = (OzFileStamp){0};
}

static void drop_all(OzSegmenter *self) {
  drop_model(self);
  oz_devices_clear(&self->devices);
}

/* The last model goes before the next is read, so that both are never in memory. */
static gboolean ensure_model(OzSegmenter *self, const OzModel *wanted, GError **error) {
  if (wanted == self->model)
    return TRUE;
  if (oz_model_is_loaded(wanted)) {
    drop_model(self);
    self->model = oz_model_ref((OzModel *)wanted);
    return TRUE;
  }
  const OzFileStamp stamp = oz_file_stamp_take(wanted->card.path);
  if (self->model != NULL && g_str_equal(self->model->card.path, wanted->card.path) &&
      stamp.size > 0 && oz_file_stamp_equal(stamp, self->stamp))
    return TRUE;
  drop_model(self);
  self->model = oz_model_load_file(wanted->card.path, error);
  self->stamp = stamp;
  return self->model != NULL;
}

/* Turns */

static gpointer idle_worker(gpointer data) {
  OzSegmenter *self = data;
  g_mutex_lock(&self->mutex);
  while (!self->is_ending) {
    const gint64 deadline = self->idle_since + (gint64)(self->timeouts.idle * G_USEC_PER_SEC);
    if (self->idle_since == 0 || !g_queue_is_empty(&self->turns)) {
      g_cond_wait(&self->changed, &self->mutex);
    } else if (g_get_monotonic_time() < deadline) {
      g_cond_wait_until(&self->changed, &self->mutex, deadline);
    } else {
      /* Nobody can take a turn while the mutex is held. */
      drop_all(self);
      self->idle_since = 0;
    }
  }
  g_mutex_unlock(&self->mutex);
  return NULL;
}

static void cancelled_cb(GCancellable *cancellable, gpointer data) {
  OzSegmenter *self = data;
  g_mutex_lock(&self->mutex);
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->mutex);
}

/* A plain mutex could not be cancelled, and would let a batch of cases keep others out. */
static gboolean take_turn(OzSegmenter *self, GCancellable *cancellable, GError **error) {
  const gulong handler =
      cancellable != NULL ? g_cancellable_connect(cancellable, G_CALLBACK(cancelled_cb), self, NULL)
                          : 0;
  g_mutex_lock(&self->mutex);
  g_queue_push_tail(&self->turns, NULL);
  GList *own = self->turns.tail;
  while (self->turns.head != own && !g_cancellable_is_cancelled(cancellable))
    g_cond_wait(&self->changed, &self->mutex);
  const gboolean has_turn = !g_cancellable_set_error_if_cancelled(cancellable, error);
  if (!has_turn) {
    g_queue_delete_link(&self->turns, own);
    g_cond_broadcast(&self->changed);
  }
  g_mutex_unlock(&self->mutex);
  g_cancellable_disconnect(cancellable, handler);
  return has_turn;
}

static void end_turn(OzSegmenter *self) {
  g_mutex_lock(&self->mutex);
  if (self->idle_thread == NULL)
    self->idle_thread = g_thread_try_new("segmenter-idle", idle_worker, self, NULL);
  if (self->idle_thread == NULL)
    drop_all(self);
  self->idle_since = g_get_monotonic_time();
  g_queue_pop_head(&self->turns);
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->mutex);
}

static double get_stop_seconds(OzSegmenter *self) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->mutex);
  return self->timeouts.stop;
}

/* Requests */

static OzMask *run_in_turn(OzSegmenter *self, OzSegmentRequest request, OzSegmentReport *report,
                           GCancellable *cancellable, GError **error) {
  const gint64 start = g_get_monotonic_time();
  if (!ensure_model(self, request.model, error))
    return NULL;
  request.model = self->model;
  self->devices.stop_seconds = get_stop_seconds(self);
  OzProgressPart part = {request.options.progress, 0, request.options.assess ? FIRST_RUN_SHARE : 1};
  request.options.progress = oz_progress_of_part(&part);
  g_autoptr(OzMask) mask = oz_segmentation_run(&request, &self->devices, cancellable, error);
  if (mask == NULL)
    return NULL;
  oz_mask_add_caveats(
      mask, &(OzCaveats){.kinds = oz_lesion_check(mask, request.channels[0], request.model)});
  if (!request.options.force && !oz_lesion_check_accept(mask, error))
    return NULL;
  if (report != NULL) {
    g_strlcpy(report->device, self->devices.last_used.name, sizeof report->device);
    report->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  }
  part = (OzProgressPart){part.whole, FIRST_RUN_SHARE, 1 - FIRST_RUN_SHARE};
  if (request.options.assess &&
      (mask->assessment = oz_assess(&request, mask, &self->devices, cancellable, error)) == NULL)
    return NULL;
  const char *warning = oz_assessment_find_warning(mask->assessment, OZ_REASON_STROKE_VOLUMES);
  if (warning != NULL)
    g_ptr_array_add(mask->warnings, g_strdup(warning));
  return g_steal_pointer(&mask);
}

static void end_run(OzSegmenter *self) {
  oz_model_runner_trim(&self->devices.cpu);
  /* This ends the threads that OpenMP keeps for the calling one, and frees their memory. */
  omp_pause_resource_all(omp_pause_soft);
  end_turn(self);
}

OzMask *oz_segmenter_run(OzSegmenter *self, const OzSegmentRequest *request,
                         OzSegmentReport *report, GCancellable *cancellable, GError **error) {
  g_return_val_if_fail(request->model != NULL && request->channels[0] != NULL, NULL);
  if (!oz_segmentation_check(request, error) || !take_turn(self, cancellable, error))
    return NULL;
  OzMask *mask = run_in_turn(self, *request, report, cancellable, error);
  end_run(self);
  return mask;
}

OzAssessment *oz_segmenter_assess(OzSegmenter *self, const OzSegmentRequest *request,
                                  const OzMask *mask, GCancellable *cancellable, GError **error) {
  if (!take_turn(self, cancellable, error))
    return NULL;
  OzAssessment *assessment = NULL;
  if (ensure_model(self, request->model, error)) {
    OzSegmentRequest loaded = *request;
    loaded.model = self->model;
    assessment = oz_assess(&loaded, mask, &self->devices, cancellable, error);
  }
  end_run(self);
  return assessment;
}

GArray *oz_segmenter_list_gpus(OzSegmenter *self, GCancellable *cancellable, GError **error) {
  if (!take_turn(self, cancellable, error))
    return NULL;
  self->devices.stop_seconds = get_stop_seconds(self);
  GArray *gpus = oz_devices_list_gpus(&self->devices, cancellable, error);
  end_turn(self);
  return gpus;
}

void oz_segmenter_unload(OzSegmenter *self) {
  take_turn(self, NULL, NULL);
  drop_all(self);
  end_turn(self);
}

void oz_segmenter_set_timeouts(OzSegmenter *self, OzSegmenterTimeouts timeouts) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->mutex);
  self->timeouts = timeouts;
  g_cond_broadcast(&self->changed);
}

/* The object */

static void oz_segmenter_finalize(GObject *object) {
  OzSegmenter *self = OZ_SEGMENTER(object);
  g_mutex_lock(&self->mutex);
  self->is_ending = TRUE;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->mutex);
  if (self->idle_thread != NULL)
    g_thread_join(self->idle_thread);
  drop_all(self);
  g_mutex_clear(&self->mutex);
  g_cond_clear(&self->changed);
  G_OBJECT_CLASS(oz_segmenter_parent_class)->finalize(object);
}

static void oz_segmenter_class_init(OzSegmenterClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = oz_segmenter_finalize;
}

static void oz_segmenter_init(OzSegmenter *self) {
  g_mutex_init(&self->mutex);
  g_cond_init(&self->changed);
  self->timeouts = OZ_SEGMENTER_DEFAULT_TIMEOUTS;
}

OzSegmenter *oz_segmenter_get(void) {
  static GMutex mutex;
  static GWeakRef shared;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  OzSegmenter *self = g_weak_ref_get(&shared);
  if (self == NULL) {
    self = g_object_new(OZ_TYPE_SEGMENTER, NULL);
    g_weak_ref_set(&shared, self);
  }
  return self;
}
