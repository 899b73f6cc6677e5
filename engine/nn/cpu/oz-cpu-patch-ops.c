/* Instance norm and pooling of a patch. */
#include <math.h>

#include "engine/nn/cpu/oz-cpu-patch.h"
#include "engine/nn/cpu/oz-simd.h"

/* Positions whose channels stay in the first cache while each vector of them is summed. */
#define RUN 32

/* Sums are taken about the part's first position, which keeps their rounding small beside the
 * deviation however far the mean lies from zero. */
static void measure_part(const float *in, size_t count, size_t channels, float *restrict mean,
                         float *restrict squares) {
  memset(mean, 0, channels * sizeof *mean);
  memset(squares, 0, channels * sizeof *squares);
  for (size_t first = 0; first < count; first += RUN) {
    for (size_t c = 0; c < channels; c += OZ_LANES) {
      const OzSimd origin = oz_simd_load(in + c);
      OzSimd sum = {0}, sum_of_squares = {0};
      for (size_t p = first; p < MIN(first + RUN, count); p++) {
        const OzSimd value = oz_simd_load(in + p * channels + c) - origin;
        sum += value;
        sum_of_squares += value * value;
      }
      oz_simd_store(mean + c, oz_simd_load(mean + c) + sum);
      oz_simd_store(squares + c, oz_simd_load(squares + c) + sum_of_squares);
    }
  }
  for (size_t c = 0; c < channels; c++) {
    squares[c] -= mean[c] * mean[c] / (float)count;
    mean[c] = in[c] + mean[c] / (float)count;
  }
}

void OZ_FOR_LANES(oz_cpu_patch_norm)(const OzCpuCall *call, float *scratch) {
  const size_t channels = call->a_shape.channels, positions = oz_shape_positions(call->a_shape);
  const size_t each = MAX((positions - 1) / OZ_NORM_PARTS + 1, RUN);
  const size_t n_parts = (positions - 1) / each + 1;
  float *scale = scratch, *centre = scale + channels, *parts = centre + channels;

#pragma omp for schedule(dynamic)
  for (size_t part = 0; part < n_parts; part++)
    measure_part(call->a + part * each * channels, MIN(each, positions - part * each), channels,
                 parts + 2 * part * channels, parts + (2 * part + 1) * channels);

#pragma omp for
  for (size_t c = 0; c < channels; c++) {
    double sum = 0, squares = 0;
    for (size_t part = 0; part < n_parts; part++) {
      const double count = (double)MIN(each, positions - part * each);
      const double mean = parts[2 * part * channels + c];
      sum += count * mean;
      squares += count * mean * mean + parts[(2 * part + 1) * channels + c];
    }
    const double mean = sum / (double)positions,
                 variance = squares / (double)positions - mean * mean;
    centre[c] = (float)mean;
    scale[c] = (float)(call->node->weight[c] / sqrt(MAX(variance, 0) + OZ_NORM_EPSILON));
  }

  const float slope = call->node->activation == OZ_LEAKY_RELU ? OZ_LEAKY_SLOPE : 1;
  const float *a = call->a, *b = call->b, *bias = call->node->bias;
  float *out = call->out;
  /* Backwards, since the last parts are still in the cache. */
#pragma omp for schedule(dynamic)
  for (size_t turn = 0; turn < n_parts; turn++) {
    const size_t first = (n_parts - 1 - turn) * each, end = MIN(first + each, positions);
    for (size_t at = first * channels; at < end * channels;) {
      for (size_t c = 0; c < channels; c += OZ_LANES, at += OZ_LANES) {
        OzSimd value = oz_simd_load(a + at) - oz_simd_load(centre + c);
        value = value * oz_simd_load(scale + c) + oz_simd_load(bias + c);
        if (b != NULL)
          value += oz_simd_load(b + at);
        oz_simd_store(out + at, oz_simd_max(value, slope * value));
      }
    }
  }
}

void OZ_FOR_LANES(oz_cpu_patch_pool)(const OzCpuCall *call) {
  const int *size = call->node->shape.size, *in = call->a_shape.size, *block = call->node->block;
  const size_t channels = call->a_shape.channels;
  const float share = 1 / (float)(block[0] * block[1] * block[2]);
#pragma omp for schedule(guided)
  for (int row = 0; row < size[0] * size[1]; row++) {
    float *out = call->out + (size_t)row * size[2] * channels;
    memset(out, 0, size[2] * channels * sizeof *out);
    for (int i = 0; i < block[0] * block[1]; i++) {
      const size_t z = row / size[1] * block[0] + i / block[1];
      const size_t y = row % size[1] * block[1] + i % block[1];
      for (int x = 0; x < in[2]; x++) {
        const float *restrict from = call->a + ((z * in[1] + y) * in[2] + x) * channels;
        float *restrict to = out + x / block[2] * channels;
        for (size_t c = 0; c < channels; c++)
          to[c] += share * from[c];
      }
    }
  }
}
