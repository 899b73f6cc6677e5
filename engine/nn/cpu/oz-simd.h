/* Portable vectors of floats.
 *
 * Vectors have eight lanes, unless meson.build compiles a file once for each OZ_LANES. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "engine/base/oz-vectorised.h"

#ifndef OZ_LANES
#define OZ_LANES 8
#endif

typedef float OzSimd __attribute__((vector_size(4 * OZ_LANES)));
typedef int32_t OzIntSimd __attribute__((vector_size(4 * OZ_LANES)));
typedef uint32_t OzBitSimd __attribute__((vector_size(4 * OZ_LANES)));

static inline OzSimd oz_simd_load(const float *from) {
  OzSimd vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

static inline void oz_simd_store(float *to, OzSimd vector) {
  memcpy(to, &vector, sizeof vector);
}

/* These two give `b` where either is NaN. */
static inline OzSimd oz_simd_max(OzSimd a, OzSimd b) {
#if OZ_LANES == 16
  return _mm512_max_ps(a, b);
#elif OZ_LANES == 8 && defined(__AVX2__)
  return _mm256_max_ps(a, b);
#else
  OzIntSimd first = a > b;
  return (OzSimd)((first & (OzIntSimd)a) | (~first & (OzIntSimd)b));
#endif
}

static inline OzSimd oz_simd_min(OzSimd a, OzSimd b) {
#if OZ_LANES == 16
  return _mm512_min_ps(a, b);
#elif OZ_LANES == 8 && defined(__AVX2__)
  return _mm256_min_ps(a, b);
#else
  return -oz_simd_max(-a, -b);
#endif
}

/* Lists `f(lane, argument)` for each lane. */
#define OZ_FOUR_LANES(f, n, x) f(n, x), f((n) + 1, x), f((n) + 2, x), f((n) + 3, x)
#if OZ_LANES == 4
#define OZ_EACH_LANE(f, x) OZ_FOUR_LANES(f, 0, x)
#elif OZ_LANES == 8
#define OZ_EACH_LANE(f, x) OZ_FOUR_LANES(f, 0, x), OZ_FOUR_LANES(f, 4, x)
#else
#define OZ_EACH_LANE(f, x)                                                                         \
  OZ_FOUR_LANES(f, 0, x), OZ_FOUR_LANES(f, 4, x), OZ_FOUR_LANES(f, 8, x), OZ_FOUR_LANES(f, 12, x)
#endif

#define OZ_LANE_ACROSS(lane, span) ((lane) ^ (span))
#define OZ_LOWER_LANE(lane, span) ((lane) & (span) ? (lane) - (span) + OZ_LANES : (lane))
#define OZ_UPPER_LANE(lane, span) (OZ_LOWER_LANE(lane, span) + (span))

/* Exchanges each run of `span` lanes with its neighbour. */
#define OZ_SIMD_SWAP(x, span) __builtin_shufflevector(x, x, OZ_EACH_LANE(OZ_LANE_ACROSS, span))
/* The first, or the second, of each two runs of `span` lanes, from `a` and `b` in turn. */
#define OZ_SIMD_LOWER(a, b, span) __builtin_shufflevector(a, b, OZ_EACH_LANE(OZ_LOWER_LANE, span))
#define OZ_SIMD_UPPER(a, b, span) __builtin_shufflevector(a, b, OZ_EACH_LANE(OZ_UPPER_LANE, span))

/* Does `step(span)` for half the lanes, a quarter of them, and so on. */
#if OZ_LANES == 4
#define OZ_EACH_SPAN(step) step(2) step(1)
#elif OZ_LANES == 8
#define OZ_EACH_SPAN(step) step(4) step(2) step(1)
#else
#define OZ_EACH_SPAN(step) step(8) step(4) step(2) step(1)
#endif

static inline OzIntSimd oz_simd_lane_numbers(void) {
  return (OzIntSimd){OZ_EACH_LANE(OZ_LANE_ACROSS, 0)};
}

static inline __attribute__((always_inline)) void oz_simd_transpose(OzSimd rows[OZ_LANES]) {
#define EXCHANGE(span)                                                                             \
  for (int i = 0; i < OZ_LANES / 2; i++) {                                                         \
    OzSimd *pair = rows + (i + i / (span) * (span));                                               \
    const OzSimd a = pair[0], b = pair[span];                                                      \
    pair[0] = OZ_SIMD_LOWER(a, b, span);                                                           \
    pair[span] = OZ_SIMD_UPPER(a, b, span);                                                        \
  }
  OZ_EACH_SPAN(EXCHANGE)
#undef EXCHANGE
}

/* Lane i of the result is the sum of the lanes of `rows[i]`. It overwrites them. */
static inline __attribute__((always_inline)) OzSimd oz_simd_sum_each(OzSimd rows[OZ_LANES]) {
#define FOLD(span)                                                                                 \
  for (int i = 0; i < (span); i++)                                                                 \
    rows[i] = OZ_SIMD_LOWER(rows[i], rows[i + (span)], span) +                                     \
              OZ_SIMD_UPPER(rows[i], rows[i + (span)], span);
  OZ_EACH_SPAN(FOLD)
#undef FOLD
  return rows[0];
}

/* Two to the power of x, for x at most 80, within 3e-7 relative. Stops falling at 2^-80, which
 * keeps later products clear of slow subnormals. */
static inline OzSimd oz_simd_exp2(OzSimd x) {
  const float rounder = 0x1.8p23f;
  x = oz_simd_max(x, (OzSimd){0} - 80);
  OzSimd shifted = x + rounder;
  OzSimd f = x - (shifted - rounder);
  OzSimd p = f * 1.32764720e-3f + 9.67554133e-3f;
  p = p * f + 5.55071327e-2f;
  p = p * f + 2.40221197e-1f;
  p = p * f + 6.93146967e-1f;
  p = p * f + 1.00000007f;
  /* The low bits of `shifted` hold the whole part of x, which goes to the exponent. */
  return (OzSimd)((OzBitSimd)p + ((OzBitSimd)shifted << 23));
}
