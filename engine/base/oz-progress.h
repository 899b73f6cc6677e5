/* How slow work tells its caller how far it has come. */
#pragma once

#include <glib.h>

/* The fraction rises from 0 to 1. */
typedef void (*OzProgressFunc)(double fraction, gpointer data);

/* The function is called on the thread that was given the work. A zeroed one is told nothing. */
typedef struct {
  OzProgressFunc func;
  gpointer data;
} OzProgress;

static inline void oz_progress_report(OzProgress progress, double fraction) {
  if (progress.func != NULL)
    progress.func(fraction, progress.data);
}

/* A share of the whole, which begins at `start`. */
typedef struct {
  OzProgress whole;
  double start, share;
} OzProgressPart;

static inline void oz_progress_part_cb(double fraction, gpointer data) {
  const OzProgressPart *part = (const OzProgressPart *)data;
  oz_progress_report(part->whole, part->start + fraction * part->share);
}

/* For one step of the work. `part` must outlive it. */
static inline OzProgress oz_progress_of_part(OzProgressPart *part) {
  const OzProgress progress = {oz_progress_part_cb, part};
  return progress;
}
