#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-batch-private.h"

typedef struct {
  const OzBatch *batch;
  guint n_reported;
  guint n_started; /* of the cases that needed work */
  guint place;     /* of the one that the model is given */
  gint64 start;    /* of the first of those */

  GThread *finisher;
  OzBatchCase *finishing;
  int has_finished; /* atomic */
} Run;

static gpointer read_worker(gpointer data) {
  oz_batch_case_read(data);
  return NULL;
}

static gpointer finish_worker(gpointer data) {
  Run *run = data;
  oz_batch_case_finish(run->finishing);
  g_atomic_int_set(&run->has_finished, TRUE);
  return NULL;
}

/* With so many of the started cases done, and so many of all still to do. */
static double estimate(const Run *run, double done, double to_do) {
  const double seconds = (double)(g_get_monotonic_time() - run->start) / G_USEC_PER_SEC;
  return done >= 0.5 ? seconds / done * to_do : NAN;
}

static gboolean ends_batch(const GError *error) {
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
         g_error_matches(error, OZ_ERROR, OZ_ERROR_DEVICE) ||
         g_error_matches(error, OZ_ERROR, OZ_ERROR_NO_GPU);
}

/* Waits for the case that is being finished, if any. `fraction` is how far the next one is. */
static void report(Run *run, double fraction) {
  if (run->finisher == NULL)
    return;
  g_thread_join(g_steal_pointer(&run->finisher));
  OzBatchCase *done = g_steal_pointer(&run->finishing);
  const guint n_after = run->batch->cases->len - run->n_reported - 1;
  const OzBatchReport report = {
      .index = run->n_reported++,
      .result = done->result,
      .was_current = !done->needs_scores && done->error == NULL,
      .error = done->error,
      .proposal = done->proposal,
      .refusal = done->refusal,
      .mask_path = done->outputs.digest != 0 ? done->outputs.path : NULL,
      .changed = done->batch->model != NULL ? done->outputs.changed : NULL,
      .seconds_left = estimate(run, run->n_started - 1 + fraction, MAX(n_after - fraction, 0)),
  };
  if (!ends_batch(done->error))
    run->batch->case_done(&report, run->batch->data);
  oz_batch_case_free(done);
}

static void progress_cb(double fraction, gpointer data) {
  Run *run = data;
  const double count = run->batch->cases->len, done = run->place + fraction;
  if (g_atomic_int_get(&run->has_finished))
    report(run, fraction);
  const double left = estimate(run, run->n_started - 1 + fraction, count - done);
  if (run->batch->seconds_left != NULL)
    g_atomic_int_set(run->batch->seconds_left, isnan(left) ? 0 : (int)MIN(round(left), 1e9));
  oz_progress_report(run->batch->options.progress, done / count);
}

gboolean oz_batch_run(const OzBatch *batch, GCancellable *cancellable, GError **error) {
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  const OzBatchCase blank = {.batch = batch,
                             .segmenter = segmenter,
                             .settings = oz_cohort_settings_digest(&batch->worklist->settings),
                             .cancellable = cancellable};
  Run run = {.batch = batch, .start = g_get_monotonic_time()};
  OzBatchCase *current = NULL;
  g_autoptr(GError) failure = NULL;
  for (guint next = 0; next <= batch->cases->len && failure == NULL; next++) {
    OzBatchCase *reading = NULL;
    GThread *reader = NULL;
    if (next < batch->cases->len) {
      reading = g_memdup2(&blank, sizeof blank);
      reading->cohort_case = batch->cases->pdata[next];
      reader = g_thread_new("read", read_worker, reading);
    }
    if (current != NULL) {
      run.place = next - 1;
      run.n_started += current->needs_model || current->needs_scores;
      if (run.n_started == 0)
        run.start = g_get_monotonic_time();
      oz_batch_case_segment(current, (OzProgress){progress_cb, &run});
      report(&run, 1);
      if (ends_batch(current->error))
        failure = g_error_copy(current->error);
      progress_cb(1, &run);
      run.finishing = current;
      g_atomic_int_set(&run.has_finished, FALSE);
      run.finisher = g_thread_new("finish", finish_worker, &run);
    }
    if (reader != NULL)
      g_thread_join(reader);
    current = reading;
    if (failure == NULL)
      g_cancellable_set_error_if_cancelled(cancellable, &failure);
  }
  report(&run, 1);
  g_clear_pointer(&current, oz_batch_case_free);
  if (failure == NULL)
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

char *oz_batch_describe_time_left(double seconds) {
  if (!(seconds >= 1))
    return NULL;
  if (seconds < 90)
    return g_strdup_printf(_("%.0f s left"), seconds);
  return seconds < 90 * 60 ? g_strdup_printf(_("%.0f min left"), seconds / 60)
                           : g_strdup_printf(_("%.1f h left"), seconds / 3600);
}
