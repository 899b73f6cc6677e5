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
    if (t_coverage(middle, freedom) < CONFIDENCE)
      low = middle;
    else
      high = middle;
  }
  return sqrt(freedom) * tan(low);
}

int oz_order_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int oz_order_floats(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Reorders `values` so that none before `rank` is larger than that one, and none after smaller. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank) {
  for (ptrdiff_t first = 0, last = count - 1; first < last;) {
    const double pivot = values[first + (last - first) / 2];
    ptrdiff_t up = first, down = last;
    while (up <= down) {
      while (values[up] < pivot)
        up++;
      while (values[down] > pivot)
        down--;
      if (up <= down) {
        double value = values[up];
        values[up++] = values[down];
        values[down--] = value;
      }
    }
    first = down < rank ? up : first;
    last = rank < up ? down : last;
  }
}

double oz_quantile(double *values, size_t count, double share) {
  const double position = share * (double)(count - 1);
  const size_t rank = (size_t)position;
  select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
  double next = values[MIN(rank + 1, count - 1)];
  for (size_t i = rank + 2; i < count; i++)
    next = MIN(next, values[i]);
  return values[rank] + (next - values[rank]) * (position - (double)rank);
}

OzSampleStats oz_sample_stats_of(const double *values, guint count, double highest) {
  OzSampleStats stats = {0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
  g_autofree double *sorted = g_new0(double, count + 1);
  double sum = 0, squares = 0;
  for (guint i = 0; i < count; i++)
    if (!isnan(values[i]))
      sum += sorted[stats.count++] = values[i];
  const guint n = stats.count;
  if (n == 0)
    return stats;
  qsort(sorted, n, sizeof *sorted, oz_order_doubles);
  stats.mean = sum / n;
  stats.min = sorted[0];
  stats.q1 = oz_quantile(sorted, n, 0.25);
  stats.median = oz_quantile(sorted, n, 0.5);
  stats.q3 = oz_quantile(sorted, n, 0.75);
  stats.max = sorted[n - 1];
  if (n == 1)
    return stats;
  for (guint i = 0; i < n; i++)
    squares += (sorted[i] - stats.mean) * (sorted[i] - stats.mean);
  stats.sd = sqrt(squares / (n - 1));
  const double margin = t_critical(n - 1) * stats.sd / sqrt(n);
  stats.ci_low = fmax(stats.mean - margin, 0);
  stats.ci_high = fmin(stats.mean + margin, highest);
  return stats;
}
