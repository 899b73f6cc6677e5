/* Slow work off the main thread, and at a lower priority. A job keeps the application running until
 * its worker has returned, even when it was cancelled, so the process never exits from under the
 * engine. */
#pragma once

#include <gio/gio.h>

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

/* Calls `release` on a worker, since giving a large volume back to the system takes a while. */
void oz_job_discard(gpointer data, GDestroyNotify release);
