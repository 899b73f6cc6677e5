/* The mean and deviation of an image's values, in sums that can be joined without losing the
 * deviation to rounding. */
#pragma once

#include <math.h>

typedef struct {
  double count, mean, squares; /* `squares` sums the squared distances from the mean */
} OzValueSums;

static inline void oz_value_sums_join(OzValueSums *sums, const OzValueSums *other) {
  if (other->count == 0)
    return;
  double count = sums->count + other->count, gap = other->mean - sums->mean;
  sums->squares += other->squares + gap * gap * sums->count * other->count / count;
  sums->mean += gap * other->count / count;
  sums->count = count;
}

/* A value that is not finite does not count. */
static inline void oz_value_sums_add(OzValueSums *sums, double value) {
  oz_value_sums_join(sums, &(OzValueSums){isfinite(value) ? 1 : 0, value, 0});
}

/* Both are NaN for too few values. The deviation is the sample's. */
static inline double oz_value_sums_get_mean(const OzValueSums *sums) {
  return sums->count > 0 ? sums->mean : NAN;
}

static inline double oz_value_sums_get_deviation(const OzValueSums *sums) {
  return sums->count > 1 ? sqrt(sums->squares / (sums->count - 1)) : NAN;
}
