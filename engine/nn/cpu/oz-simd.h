/* Portable vectors of floats, and the one choice of instruction set.
 *
 * Vectors have eight lanes, unless meson.build compiles a file once for each OZ_LANES. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* The floats in this processor's widest vectors: 16 with AVX-512, 8 with AVX2 and FMA, and else 4.
 * ORGANZA_LANES lets tests and benchmarks try what a narrower processor would run. */
static inline int oz_simd_choose_lanes(void) {
#ifdef __x86_64__
  const char *limit = g_getenv("ORGANZA_LANES");
  const gint64 most = limit != NULL ? g_ascii_strtoll(limit, NULL, 10) : G_MAXINT;
  if (most >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return most >= 16 && __builtin_cpu_supports("avx512f") ? 16 : 8;
#endif
  return 4;
}

/* The name of a function in the form that is being compiled, and that form for so many lanes. */
#define OZ_FOR_LANES(name) G_PASTE(name##_, OZ_LANES)
#ifdef __x86_64__
#define OZ_WITH_LANES(name, lanes) ((lanes) == 16 ? name##_16 : (lanes) == 8 ? name##_8 : name##_4)
#define OZ_AVX2 __attribute__((target("avx2,fma")))
#else
#define OZ_WITH_LANES(name, lanes) ((void)(lanes), name##_4)
#define OZ_AVX2
#endif

/* Starts the definition of a static function that is compiled a second time for AVX2. What it calls
 * gains the same only by being inlined.
 *
 *   OZ_VECTORISED(void, halve, (float *values, int count), (values, count)) { … } */
// NOLINTBEGIN(bugprone-macro-parentheses): these are lists of parameters and arguments.
#define OZ_VECTORISED(type, name, parameters, arguments)                                           \
  static inline __attribute__((always_inline)) type name##_body parameters;                        \
  OZ_AVX2 __attribute__((flatten)) static type name##_avx2 parameters {                            \
    return name##_body arguments;                                                                  \
  }                                                                                                \
  __attribute__((flatten, noinline)) static type name##_plain parameters {                         \
    return name##_body arguments;                                                                  \
  }                                                                                                \
  static type name parameters {                                                                    \
    static int lanes;                                                                              \
    if (g_atomic_int_get(&lanes) == 0)                                                             \
      g_atomic_int_set(&lanes, oz_simd_choose_lanes());                                            \
    return g_atomic_int_get(&lanes) >= 8 ? name##_avx2 arguments : name##_plain arguments;         \
  }                                                                                                \
  static inline type name##_body parameters
// NOLINTEND(bugprone-macro-parentheses)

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
