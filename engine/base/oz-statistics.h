/* The statistics of a sample. */
#pragma once

#include <glib.h>

/* What a sample is too small for is NaN. */
typedef struct {
  guint count;
  double mean, sd;                 /* with count - 1 */
  double ci_low, ci_high;          /* of the mean, at 95%, by Student's t */
  double min, q1, median, q3, max; /* interpolated linearly */
} OzSampleStats;

/* Of those values that are not NaN. The interval is cut to what a value can be: 0 to `highest`. */
OzSampleStats oz_sample_stats_of(const double *values, guint count, double highest);
