/* The matrix product under Winograd's method and under every convolution of a patch. */
#pragma once

#include "engine/nn/oz-graph.h"

/* The rows of a product are taken in multiples of at most this many. */
#define OZ_GEMM_ROWS 4

/* out = a times weights, summed over taps.
 *
 * `a` holds blocks of [row][OZ_PANEL inputs], `block_step` apart, and each tap reads it `tap_step`
 * further on. `weights` holds panels of [tap][input][OZ_PANEL columns], `panel_step` apart. `out`
 * is [row][column], with rows `out_step` apart.
 *
 * `n_inputs` is a multiple of 8. With the rows rounded up to OZ_GEMM_ROWS, `a` needs finite values
 * and `out` needs room; it also needs room for the columns rounded up to OZ_PANEL. */
typedef struct {
  const float *a, *weights;
  float *out;
  size_t rows, n_inputs, n_columns, n_taps;
  size_t block_step, tap_step, panel_step, out_step;
} OzCpuProduct;

typedef void (*OzCpuGemmFunc)(const OzCpuProduct *product);

void oz_cpu_gemm_4(const OzCpuProduct *product);
void oz_cpu_gemm_8(const OzCpuProduct *product);
void oz_cpu_gemm_16(const OzCpuProduct *product);
