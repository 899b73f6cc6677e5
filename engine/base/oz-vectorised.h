/* The one choice of instruction set, and functions that are compiled for more than one. */
#pragma once

#include <glib.h>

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
