/* Matrix products of 16-bit integers, of which x86-64 does twice as many as of floats. Bfloat16
 * would be no quicker, and its 8 bits are too few for Winograd's method. On ARM64 they keep
 * the layers away from oneDNN, which as Debian 12 builds it has no kernels for NEON.
 *
 * Inputs are rounded as they come, to whole multiples of a unit that suits their largest. Each
 * column of weights has a unit of its own, such that no sum can overflow.
 *
 * Patches do not use them: the long sums of nnU-Net leave too few bits to agree with its masks. */
#pragma once

#include "engine/nn/oz-graph.h"

/* A product can read so many rows past its last. */
#define OZ_INTEGER_ROWS 8

/* out = activation(a times weights + bias) + residual.
 *
 * A row of `a` is a run of `n_inputs`, an even number, at each of the offsets in `taps`. `weights`
 * holds rounded panels. `out` and `residual` are [row][column], with rows `out_step` apart. */
typedef struct {
  const gint16 *a;
  float unit;
  const size_t *taps;
  const float *weights;
  const float *bias; /* in whole panels, or NULL for no bias, activation or residual */
  OzActivation activation;
  const float *residual; /* or NULL */
  float *out;
  size_t rows, n_inputs, n_columns, n_taps;
  size_t row_step, panel_step, out_step;
} OzIntegerProduct;

/* `length` is the even number of terms in each sum of the product that is to follow. */
typedef struct {
  float (*find_unit)(const float *values, size_t count, size_t length);
  void (*round_inputs)(const float *values, size_t count, float unit, gint16 *out);
  /* From [input][OZ_PANEL columns]. `out` can be `panel`. */
  void (*round_panel)(const float *panel, size_t length, float *out);
  void (*multiply)(const OzIntegerProduct *product);
} OzCpuIntegers;

/* The room that a rounded panel takes, in floats: pairs of inputs, and then the columns' units. */
static inline size_t oz_rounded_panel_size(size_t length) {
  return (length / 2 + 1) * OZ_PANEL;
}

/* NULL where the processor gains nothing by them, or oz_exact_is_requested(). */
const OzCpuIntegers *oz_cpu_choose_integers(void);

/* For NEON, for AVX2, and for AVX-512 with VNNI. */
extern const OzCpuIntegers oz_cpu_integers_4, oz_cpu_integers_8, oz_cpu_integers_16;
