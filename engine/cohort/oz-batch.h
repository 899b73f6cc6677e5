/* Bringing cases' masks and scores up to date. While the model runs on one case, the next is read
 * and the last is saved and scored, so at most three are in memory. */
#pragma once

#include "engine/cohort/oz-result.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/segment/oz-refusal.h"
#include "engine/segment/oz-segmenter.h"

/* How one case ended. All of it is lent for the call. */
typedef struct {
  guint index; /* among the batch's cases */
  OzResult *result;
  gboolean was_current;      /* nothing had to be done */
  const GError *error;       /* or NULL */
  const OzPairing *proposal; /* where the error is that of other numbers, else NULL */
  OzRefusal refusal;         /* where it is one that an OzSegmentOptions overrules */
  const char *mask_path;     /* of the model's mask, or NULL */
  const char *changed;       /* a file that was left alone in the place of the model's mask */
  double seconds_left;       /* NaN while unknown */
} OzBatchReport;

typedef struct {
  const OzWorklist *worklist;
  const GPtrArray *cases;
  /* The one that the worklist's settings name, or NULL only to score the masks that are there. */
  const OzModel *model;
  const GArray *labels;     /* as an OzSegmentRequest's */
  OzSegmentOptions options; /* whose progress is that of the whole batch */
  gboolean needs_masks;     /* a case without one fails */

  /* Is set atomically before each report of progress, to 0 while it is unknown. Can be NULL. */
  int *seconds_left;
  /* Is called on the thread that runs the batch. */
  void (*case_done)(const OzBatchReport *report, gpointer data);
  gpointer data;
} OzBatch;

/* A broken case is reported, and the others go on. Fails only when cancelled, or when the device
 * does. What was done by then is kept. */
gboolean oz_batch_run(const OzBatch *batch, GCancellable *cancellable, GError **error);

/* Such as "3 min left"; NULL for NaN, and for less than a second. */
char *oz_batch_describe_time_left(double seconds);
