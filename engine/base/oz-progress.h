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
