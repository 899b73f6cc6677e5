/* Products of small matrices, with twelve vectors of sums kept in registers. */
#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-simd.h"

#define SUMS 12

#define DEFINE_MULTIPLY(name, lanes)                                                               \
  static inline void name##_strip(const OzCpuProduct *p, size_t column, const size_t vectors) {    \
    typedef float Vector __attribute__((vector_size(4 * (lanes)), aligned(4), may_alias));         \
    const size_t height = SUMS / MAX(vectors, 2), step = p->step, a_step = p->a_step;              \
    for (size_t row = 0; row < p->rows; row += height) {                                           \
      Vector sums[SUMS / 2][3] = {0};                                                              \
      const float *a = p->a + row * a_step, *b = p->b + column;                                    \
      for (size_t k = 0; k < p->inner; k++, b += step)                                             \
        for (size_t r = 0; r < height; r++)                                                        \
          for (size_t v = 0; v < vectors; v++)                                                     \
            sums[r][v] += a[r * a_step + k] * ((const Vector *)b)[v];                              \
      float *out = p->out + row * step + column;                                                   \
      for (size_t r = 0; r < height; r++)                                                          \
        for (size_t v = 0; v < vectors; v++)                                                       \
          ((Vector *)(out + r * step))[v] = sums[r][v];                                            \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  static void name(const OzCpuProduct *p) {                                                        \
    for (size_t done = 0, total = (p->columns - 1) / (lanes) + 1; done < total;) {                 \
      const size_t left = total - done, vectors = left == 4 ? 2 : MIN(left, 3);                    \
      if (vectors == 1)                                                                            \
        name##_strip(p, done *(lanes), 1);                                                         \
      else if (vectors == 2)                                                                       \
        name##_strip(p, done *(lanes), 2);                                                         \
      else                                                                                         \
        name##_strip(p, done *(lanes), 3);                                                         \
      done += vectors;                                                                             \
    }                                                                                              \
  }

OZ_VECTORISED static void multiply(const OzCpuProduct *p);
DEFINE_MULTIPLY(multiply, OZ_LANES)
#ifdef __x86_64__
__attribute__((flatten, target("avx512f"))) static void multiply_wide(const OzCpuProduct *p);
DEFINE_MULTIPLY(multiply_wide, OZ_WIDEST_LANES)
#endif

void oz_cpu_multiply(const OzCpuProduct *product) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    multiply_wide(product);
    return;
  }
#endif
  multiply(product);
}
