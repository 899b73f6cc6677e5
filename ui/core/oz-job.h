/* Slow work off the main thread, and at a lower priority. A job keeps the application running until
 * its worker has returned, even when it was cancelled, so the process never exits from under the
 * engine. */
#pragma once

#include <gio/gio.h>

#include "engine/base/oz-progress.h"

typedef struct {
  /* On a worker thread. Reads its inputs from `data`, and leaves its results there. */
  void (*work)(gpointer data, GCancellable *cancellable, GError **error);
  /* On the main thread, and never after a cancellation. `error` is NULL on success. */
  void (*done)(gpointer owner, gpointer data, const GError *error);
  GDestroyNotify free_data;
} OzJobKind;

typedef struct _OzJob OzJob;

/* Cancels the job in `*slot` and takes its place, until it is done. Takes `data`. The owner must
 * cancel its jobs before it goes. */
void oz_job_start(OzJob **slot, const OzJobKind *kind, gpointer owner, gpointer data);

/* Empties the slot at once; the result, should there still be one, is dropped. */
void oz_job_cancel(OzJob **slot);

/* Cancels the job in `*to`, and gives its place to that in `*from`. */
void oz_job_move(OzJob **from, OzJob **to);

gboolean oz_job_is(const OzJob *job, const OzJobKind *kind);
gpointer oz_job_get_data(const OzJob *job);

/* For a work function to hand to the engine. It reports to the job that called the function. */
OzProgress oz_job_get_own_progress(void);
/* The last that was reported, or 0. */
double oz_job_get_fraction(const OzJob *job);

/* What it does, such as "Opening…". `title` is translated, and must stay. */
void oz_job_set_title(OzJob *job, const char *title);
const char *oz_job_get_title(const OzJob *job);

/* Calls `show` on the main thread after each interval, so not before quick work is over, and a last
 * time as soon as the job has left its slot, done or cancelled. A job has one watcher. */
void oz_job_watch(OzJob *job, guint interval_ms, void (*show)(gpointer watcher), gpointer watcher);

/* Calls `release` on a worker, since giving a large volume back to the system takes a while. */
void oz_job_discard(gpointer data, GDestroyNotify release);
