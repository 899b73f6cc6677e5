/* Winograd's F(4, 3) in the plane, on a vector of channels. A tile of 6 by 6 inputs and a kernel of
 * 3 by 3 each become 36 points, `step` elements apart, whose products give 4 by 4 outputs. */
#pragma once

#include "engine/nn/cpu/oz-simd.h"

#define IN 6
#define OUT 4
#define POINTS 36

/* The polynomials are evaluated at 0, ±A, ±B and infinity. These round several times less than the
 * usual 1 and 2. */
#define A 0.625f
#define B 1.5f

static inline void spread(const OzSimd taps[3], OzSimd out[IN]) {
  const float at_a = 1 / (2 * A * A * (A * A - B * B)), at_b = 1 / (2 * B * B * (B * B - A * A));
  const OzSimd x = taps[0], y = taps[1], z = taps[2];
  out[0] = x * (1 / (A * A * B * B));
  out[1] = (x + A * y + A * A * z) * at_a;
  out[2] = (x - A * y + A * A * z) * at_a;
  out[3] = (x + B * y + B * B * z) * at_b;
  out[4] = (x - B * y + B * B * z) * at_b;
  out[5] = z;
}

static inline void forward(const OzSimd d[IN], OzSimd out[IN]) {
  const OzSimd even_a = d[4] - B * B * d[2], odd_a = d[3] - B * B * d[1];
  const OzSimd even_b = d[4] - A * A * d[2], odd_b = d[3] - A * A * d[1];
  out[0] = even_a - A * A * (d[2] - B * B * d[0]);
  out[1] = even_a + A * odd_a;
  out[2] = even_a - A * odd_a;
  out[3] = even_b + B * odd_b;
  out[4] = even_b - B * odd_b;
  out[5] = d[5] - B * B * d[3] - A * A * odd_a;
}

static inline void backward(const OzSimd m[IN], OzSimd out[OUT]) {
  const OzSimd sum_a = m[1] + m[2], gap_a = m[1] - m[2], sum_b = m[3] + m[4], gap_b = m[3] - m[4];
  out[0] = m[0] + sum_a + sum_b;
  out[1] = A * gap_a + B * gap_b;
  out[2] = A * A * sum_a + B * B * sum_b;
  out[3] = m[5] + A * A * A * gap_a + B * B * B * gap_b;
}

static inline void transform_kernel(OzSimd taps[3][3], float *restrict points, size_t step) {
  OzSimd rows[3][IN], result[IN];
  for (size_t i = 0; i < 3; i++)
    spread(taps[i], rows[i]);
  for (size_t j = 0; j < IN; j++) {
    spread((OzSimd[]){rows[0][j], rows[1][j], rows[2][j]}, result);
    for (size_t i = 0; i < IN; i++)
      oz_simd_store(points + (i * IN + j) * step, result[i]);
  }
}

/* Of the channels `offset` elements after each pixel. */
static inline void transform_pixels(const float *pixels[IN][IN], size_t offset,
                                    float *restrict points, size_t step) {
  OzSimd rows[IN][IN], line[IN], result[IN];
  for (size_t i = 0; i < IN; i++) {
    for (size_t j = 0; j < IN; j++)
      line[j] = oz_simd_load(pixels[i][j] + offset);
    forward(line, rows[i]);
  }
  for (size_t j = 0; j < IN; j++) {
    for (size_t i = 0; i < IN; i++)
      line[i] = rows[i][j];
    forward(line, result);
    for (size_t i = 0; i < IN; i++)
      oz_simd_store(points + (i * IN + j) * step, result[i]);
  }
}

static inline void transform_products(const float *points, size_t step, OzSimd out[OUT][OUT]) {
  OzSimd half[IN][OUT], line[IN];
  for (size_t j = 0; j < IN; j++) {
    for (size_t i = 0; i < IN; i++)
      line[i] = oz_simd_load(points + (i * IN + j) * step);
    backward(line, half[j]);
  }
  for (size_t i = 0; i < OUT; i++) {
    for (size_t j = 0; j < IN; j++)
      line[j] = half[j][i];
    backward(line, out[i]);
  }
}
