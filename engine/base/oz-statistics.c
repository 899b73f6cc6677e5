#include "engine/base/oz-statistics.h"

#include <math.h>
#include <stdlib.h>

#define CONFIDENCE 0.95

/* The chance that |t| is below sqrt(freedom) tan(angle): Abramowitz and Stegun, 26.7.3 and 4. */
static double t_coverage(double angle, guint freedom) {
  const double cosine = cos(angle);
  const gboolean is_odd = freedom % 2 == 1;
  double sum = 0, term = is_odd ? cosine : 1;
  for (guint power = is_odd; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  return is_odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

static double t_critical(guint freedom) {
  double low = 0, high = G_PI_2;
  for (int step = 0; step < 56; step++) {
    const double middle = (low + high) / 2;
    *(t_coverage(middle, freedom) < CONFIDENCE ? &low : &high) = middle;
  }
  return sqrt(freedom) * tan(low);
}

static int compare_values(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, guint count, double share) {
  const double place = share * (count - 1);
  const guint below = (guint)place, above = MIN(below + 1, count - 1);
  return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

OzSampleStats oz_sample_stats_of(const double *values, guint count, double highest) {
  OzSampleStats spread = {0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
  g_autofree double *sorted = g_new0(double, count + 1);
  double sum = 0, squares = 0;
  for (guint i = 0; i < count; i++)
    if (!isnan(values[i]))
      sum += sorted[spread.count++] = values[i];
  const guint n = spread.count;
  if (n == 0)
    return spread;
  qsort(sorted, n, sizeof *sorted, compare_values);
  spread.mean = sum / n;
  spread.min = sorted[0];
  spread.q1 = quantile(sorted, n, 0.25);
  spread.median = quantile(sorted, n, 0.5);
  spread.q3 = quantile(sorted, n, 0.75);
  spread.max = sorted[n - 1];
  if (n == 1)
    return spread;
  for (guint i = 0; i < n; i++)
    squares += (sorted[i] - spread.mean) * (sorted[i] - spread.mean);
  spread.sd = sqrt(squares / (n - 1));
  const double reach = t_critical(n - 1) * spread.sd / sqrt(n);
  spread.ci_low = fmax(spread.mean - reach, 0);
  spread.ci_high = fmin(spread.mean + reach, highest);
  return spread;
}
