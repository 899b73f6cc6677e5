#include "engine/segment/patches/oz-spline.h"

#include <math.h>

/* A value's pull on the cubic spline falls by 3.7 times with each voxel, to 1e-7 here. */
#define CUBIC_REACH 12

static double cubic_b_spline(double x) {
  x = fabs(x);
  return x < 1 ? 2.0 / 3 - x * x * (1 - x / 2) : x < 2 ? (2 - x) * (2 - x) * (2 - x) / 6 : 0;
}

/* The cubic spline that is 1 at 0, and 0 at every other whole number. */
static double cardinal_spline(double x) {
  double sum = 0;
  for (int knot = (int)floor(x) - 1; knot <= (int)floor(x) + 2; knot++)
    sum += sqrt(3) * pow(sqrt(3) - 2, abs(knot)) * cubic_b_spline(x - knot);
  return sum;
}

/* The product is rounded before the sum, as in NumPy, since that decides ties between neighbours.
 */
static double place_of(int output, double scale) {
  volatile double scaled = scale * (output + 0.5);
  return scaled - 0.5;
}

OzFilter oz_spline_filter(int n_inputs, int n_outputs, int order) {
  if (n_inputs == n_outputs)
    order = 0;
  const int span = order == 0 ? 1 : order == 1 ? 2 : 2 * CUBIC_REACH;
  OzFilter filter = {.count = n_outputs, .taps = MIN(span, n_inputs)};
  filter.first = g_new(int, n_outputs);
  filter.weights = g_new0(float, (size_t)n_outputs *filter.taps);
  for (int i = 0; i < n_outputs; i++) {
    const double place = place_of(i, (double)n_inputs / n_outputs);
    const int low = order == 0 ? (int)floor(place + 0.5) : (int)floor(place) + 1 - span / 2;
    filter.first[i] = CLAMP(low, 0, n_inputs - filter.taps);
    for (int at = low; at < low + span; at++) {
      const double weight = order == 0   ? 1
                            : order == 1 ? 1 - fabs(place - at)
                                         : cardinal_spline(place - at);
      filter.weights[(size_t)i * filter.taps + CLAMP(at, 0, n_inputs - 1) - filter.first[i]] +=
          (float)weight;
    }
  }
  return filter;
}

void oz_filter_clear(OzFilter *filter) {
  g_clear_pointer(&filter->first, g_free);
  g_clear_pointer(&filter->weights, g_free);
}
