/* Compiled once for each width of vectors. The sums of a strip of the result stay in registers. */
#include "engine/nn/cpu/oz-cpu-gemm.h"

#include "engine/nn/cpu/oz-simd.h"

#define PANEL ((size_t)OZ_PANEL)
#define MOST_VECTORS 3

/* Before AVX-512, x86-64 has 16 vector registers. It and other processors have 32. */
#if defined(__x86_64__) && OZ_LANES < 16
#define SUMS 12
#define LEAST_HEIGHT ((size_t)OZ_GEMM_ROWS / 2)
#else
#define SUMS 24
#define LEAST_HEIGHT ((size_t)OZ_GEMM_ROWS)
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Adds `count` inputs of one block, and moves `weights` on past them. */
ALWAYS_INLINE void add_inputs(OzSimd sums[][MOST_VECTORS], const float *a, const float **weights,
                              const size_t count, const size_t height, const size_t vectors) {
#pragma GCC unroll 2
  for (size_t k = 0; k < count; k++) {
    OzSimd w[MOST_VECTORS];
    for (size_t v = 0; v < vectors; weights[v++] += PANEL)
      w[v] = oz_simd_load(weights[v]);
    for (size_t r = 0; r < height; r++)
      for (size_t v = 0; v < vectors; v++)
        sums[r][v] += a[r * PANEL + k] * w[v];
  }
}

ALWAYS_INLINE void multiply_strip(const OzCpuProduct *p, size_t row, size_t column,
                                  const size_t height, const size_t vectors) {
  OzSimd sums[SUMS / 2][MOST_VECTORS] = {0};
  const float *weights[MOST_VECTORS];
  for (size_t v = 0, c = column; v < vectors; v++, c += OZ_LANES)
    weights[v] = p->weights + c / PANEL * p->panel_step + c % PANEL;
  for (size_t tap = 0; tap < p->n_taps; tap++) {
    const float *a = p->a + tap * p->tap_step + row * PANEL;
    for (size_t block = 0; block < p->n_inputs / PANEL; block++, a += p->block_step)
      add_inputs(sums, a, weights, PANEL, height, vectors);
    if (p->n_inputs % PANEL != 0)
      add_inputs(sums, a, weights, PANEL / 2, height, vectors);
  }
  const size_t out_step = p->out_step;
  float *out = p->out + row * out_step + column;
  for (size_t r = 0; r < height; r++)
    for (size_t v = 0; v < vectors; v++)
      oz_simd_store(out + r * out_step + v * OZ_LANES, sums[r][v]);
}

ALWAYS_INLINE void multiply_columns(const OzCpuProduct *p, size_t column, const size_t vectors) {
  const size_t height = SUMS / MAX(vectors, 2);
  for (size_t row = 0; row < p->rows; row += height) {
    if (p->rows - row > 2 * LEAST_HEIGHT)
      multiply_strip(p, row, column, height, vectors);
    else if (p->rows - row > LEAST_HEIGHT)
      multiply_strip(p, row, column, 2 * LEAST_HEIGHT, vectors);
    else
      multiply_strip(p, row, column, LEAST_HEIGHT, vectors);
  }
}

void OZ_FOR_LANES(oz_cpu_gemm)(const OzCpuProduct *product) {
  const size_t total = (product->n_columns - 1) / OZ_LANES + 1;
  for (size_t done = 0, vectors; done < total; done += vectors) {
    /* A single vector makes the worst use of its loads, so four are taken as two and two. */
    vectors = total - done == 4 ? 2 : MIN(total - done, MOST_VECTORS);
    if (vectors == 1)
      multiply_columns(product, done * OZ_LANES, 1);
    else if (vectors == 2)
      multiply_columns(product, done * OZ_LANES, 2);
    else
      multiply_columns(product, done * OZ_LANES, MOST_VECTORS);
  }
}
