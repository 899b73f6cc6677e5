/* Portable vectors of floats.
 *
 * Vectors have eight lanes, unless meson.build compiles a file once for each OZ_LANES. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

#include "engine/base/oz-vectorised.h"

#ifndef OZ_LANES
#define OZ_LANES 8
#endif

typedef float OzSimd __attribute__((vector_size(4 * OZ_LANES)));
typedef int32_t OzIntSimd __attribute__((vector_size(4 * OZ_LANES)));

static inline OzSimd oz_simd_load(const float *from) {
  OzSimd vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

static inline void oz_simd_store(float *to, OzSimd vector) {
  memcpy(to, &vector, sizeof vector);
}

static inline OzSimd oz_simd_max(OzSimd a, OzSimd b) {
  OzIntSimd first = a > b;
  return (OzSimd)((first & (OzIntSimd)a) | (~first & (OzIntSimd)b));
}

#if OZ_LANES == 8
static inline float oz_simd_sum(OzSimd v) {
  v += __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
  v += __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5);
  return v[0] + v[1];
}
#endif

/* Two to the power of x, for x at most 0, within 3e-7 relative. Stops falling at 2^-80, which keeps
 * later products clear of slow subnormals. */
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
  typedef uint32_t Bits __attribute__((vector_size(4 * OZ_LANES)));
  return (OzSimd)((Bits)p + ((Bits)shifted << 23));
}
