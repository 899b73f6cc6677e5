/* The statistics of a sample. */
#pragma once

#include <glib.h>

/* Rising order, for qsort() and g_array_sort(). No value may be NaN. */
int oz_order_doubles(const void *a, const void *b);
int oz_order_floats(const void *a, const void *b);

/* The value that a `share` from 0 to 1 of the others lies below, interpolated linearly as NumPy
 * does. There must be at least one value, and no NaN. They are reordered, unless they are sorted.
 */
double oz_quantile(double *values, size_t count, double share);

/* What a sample is too small for is NaN. */
typedef struct {
  guint count;
  double mean, sd;                 /* with count - 1 */
  double ci_low, ci_high;          /* of the mean, at 95%, by Student's t */
  double min, q1, median, q3, max; /* interpolated linearly */
} OzSampleStats;

/* Of those values that are not NaN. The interval is cut to what a value can be: 0 to `highest`. */
OzSampleStats oz_sample_stats_of(const double *values, guint count, double highest);
