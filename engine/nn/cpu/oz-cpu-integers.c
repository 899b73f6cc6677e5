/* Compiled once for each width of vectors, for x86-64 and ARM64. */
#include "engine/nn/cpu/oz-cpu-integers.h"

#include <math.h>

#include "engine/nn/cpu/oz-simd.h"

#define PANEL ((size_t)OZ_PANEL)
#define LANES ((size_t)OZ_LANES)
/* A strip's sums stay in registers. */
#define HEIGHT ((size_t)(OZ_LANES == 16 ? 8 : 4))
#define MOST_VECTORS (OZ_LANES == 8 ? 2 : 3)
/* Smaller values count as this, which keeps products of units clear of subnormals. */
#define LEAST_PEAK 1e-12f

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Sums are integers in the type of floats until to_floats(). GCC copies and spills them at every
 * step if their type changes, as it would with intrinsics. */
#if OZ_LANES == 16
ALWAYS_INLINE OzSimd add_pairs(OzSimd sums, OzIntSimd a, OzIntSimd b) {
  __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
  return sums;
}

ALWAYS_INLINE OzIntSimd nearest(OzSimd x) {
  return (OzIntSimd)_mm512_cvtps_epi32(x);
}

ALWAYS_INLINE OzIntSimd larger(OzIntSimd a, OzIntSimd b) {
  return (OzIntSimd)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE OzIntSimd narrow(OzIntSimd first, OzIntSimd second) {
  return (OzIntSimd)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                             _mm512_packs_epi32((__m512i)first, (__m512i)second));
}

ALWAYS_INLINE OzSimd load_part(const float *from, size_t count) {
  return _mm512_maskz_loadu_ps((1u << count) - 1, from);
}

ALWAYS_INLINE void store_part(float *to, OzSimd values, size_t count) {
  _mm512_mask_storeu_ps(to, (1u << count) - 1, values);
}
#elif OZ_LANES == 8
ALWAYS_INLINE OzSimd add_pairs(OzSimd sums, OzIntSimd a, OzIntSimd b) {
  __asm__("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16((__m256i)a, (__m256i)b)));
  return sums;
}

ALWAYS_INLINE OzIntSimd nearest(OzSimd x) {
  return (OzIntSimd)_mm256_cvtps_epi32(x);
}

ALWAYS_INLINE OzIntSimd larger(OzIntSimd a, OzIntSimd b) {
  return (OzIntSimd)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE OzIntSimd narrow(OzIntSimd first, OzIntSimd second) {
  return (OzIntSimd)_mm256_permute4x64_epi64(_mm256_packs_epi32((__m256i)first, (__m256i)second),
                                             _MM_SHUFFLE(3, 1, 2, 0));
}

ALWAYS_INLINE OzSimd load_part(const float *from, size_t count) {
  return _mm256_maskload_ps(from, (__m256i)(oz_simd_lane_numbers() < (int)count));
}

ALWAYS_INLINE void store_part(float *to, OzSimd values, size_t count) {
  if (count == LANES)
    oz_simd_store(to, values);
  else
    _mm256_maskstore_ps(to, (__m256i)(oz_simd_lane_numbers() < (int)count), values);
}
#else
/* NEON multiplies no pairs. The weights are parted instead, which all rows of a strip share. */
ALWAYS_INLINE OzSimd add_pairs(OzSimd sums, OzIntSimd a, OzIntSimd b) {
  __asm__("smlal %0.4s, %1.4h, %3.h[0]\n\t"
          "smlal %0.4s, %2.4h, %3.h[1]"
          : "+&w"(sums)
          : "w"(vmovn_s32(b)), "w"(vshrn_n_s32(b, 16)), "x"(a));
  return sums;
}

ALWAYS_INLINE OzIntSimd nearest(OzSimd x) {
  return vcvtnq_s32_f32(x);
}

ALWAYS_INLINE OzIntSimd larger(OzIntSimd a, OzIntSimd b) {
  return vmaxq_s32(a, b);
}

ALWAYS_INLINE OzIntSimd narrow(OzIntSimd first, OzIntSimd second) {
  return (OzIntSimd)vqmovn_high_s32(vqmovn_s32(first), second);
}

ALWAYS_INLINE OzSimd load_part(const float *from, size_t count) {
  if (count == LANES)
    return oz_simd_load(from);
  return (OzSimd){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0};
}

ALWAYS_INLINE void store_part(float *to, OzSimd values, size_t count) {
  if (count == LANES)
    oz_simd_store(to, values);
  else
    memcpy(to, &values, count * sizeof *to);
}
#endif

ALWAYS_INLINE OzSimd to_floats(OzSimd sums) {
#ifdef __aarch64__
  __asm__("scvtf %0.4s, %0.4s" : "+w"(sums));
#else
  __asm__("vcvtdq2ps %0, %0" : "+v"(sums));
#endif
  return sums;
}

/* Rounding */

/* The largest rounded input. Longer sums leave fewer bits for each factor. */
static float range_of(size_t length) {
  return floorf(MIN(0x1p18f / sqrtf((float)length), (float)G_MAXINT16));
}

ALWAYS_INLINE OzIntSimd magnitude(OzSimd x) {
  return (OzIntSimd)x & G_MAXINT32;
}

/* Magnitudes are compared as integers, so that a NaN wins and reaches the result. */
static float find_unit(const float *values, size_t count, size_t length) {
  OzIntSimd peaks[2] = {(OzIntSimd)((OzSimd){0} + LEAST_PEAK)};
  size_t i = 0;
#pragma GCC unroll 2
  for (; i + 2 * LANES <= count; i += 2 * LANES)
    for (size_t v = 0; v < 2; v++)
      peaks[v] = larger(peaks[v], magnitude(oz_simd_load(values + i + v * LANES)));
  for (; i < count; i += LANES)
    peaks[0] = larger(peaks[0], magnitude(load_part(values + i, MIN(count - i, LANES))));
  OzIntSimd peak = larger(peaks[0], peaks[1]);
#define FOLD(span) peak = larger(peak, OZ_SIMD_SWAP(peak, span));
  OZ_EACH_SPAN(FOLD)
  return ((OzSimd)peak)[0] / range_of(length);
}

static void round_inputs(const float *values, size_t count, float unit, gint16 *out) {
  const float scale = 1 / unit;
  size_t i = 0;
#pragma GCC unroll 2
  for (; i + 2 * LANES <= count; i += 2 * LANES) {
    const OzIntSimd both = narrow(nearest(scale * oz_simd_load(values + i)),
                                  nearest(scale * oz_simd_load(values + i + LANES)));
    memcpy(out + i, &both, sizeof both);
  }
  for (; i < count; i += LANES) {
    const size_t left = MIN(count - i, LANES);
    const OzIntSimd some = narrow(nearest(scale * load_part(values + i, left)), (OzIntSimd){0});
    memcpy(out + i, &some, left * sizeof *out);
  }
}

static void round_panel(const float *panel, size_t length, float *out) {
  /* Rounding can add half a unit to each weight. */
  const float most_total = 0x1.fcp30f / range_of(length) - (float)length / 2;
  for (size_t c = 0; c < PANEL; c += LANES) {
    OzSimd peak = (OzSimd){0} + LEAST_PEAK, total = {0};
    for (size_t k = 0; k < length; k += 2) {
      const OzSimd even = (OzSimd)magnitude(oz_simd_load(panel + k * PANEL + c));
      const OzSimd odd = (OzSimd)magnitude(oz_simd_load(panel + (k + 1) * PANEL + c));
      peak = oz_simd_max(peak, oz_simd_max(even, odd));
      total += even + odd;
    }
    const OzSimd unit = oz_simd_max(peak / G_MAXINT16, total / most_total), scale = 1 / unit;
    for (size_t k = 0; k < length; k += 2) {
      const OzBitSimd even = (OzBitSimd)nearest(scale * oz_simd_load(panel + k * PANEL + c));
      const OzBitSimd odd = (OzBitSimd)nearest(scale * oz_simd_load(panel + (k + 1) * PANEL + c));
      oz_simd_store(out + k / 2 * PANEL + c, (OzSimd)((even & 0xffff) | odd << 16));
    }
    oz_simd_store(out + length / 2 * PANEL + c, unit);
  }
}

/* The product */

/* Within 2e-4. It is ReLU less |x| times the normal distribution's tail, whose fourth root is close
 * to a polynomial. */
ALWAYS_INLINE OzSimd gelu(OzSimd x) {
  const OzSimd t = oz_simd_min((OzSimd)magnitude(x), (OzSimd){0} + 4.5f);
  OzSimd root = t * -1.1789838e-3f + 2.0096686e-2f;
  root = root * t - 6.898107e-2f;
  root = root * t - 1.5844832e-1f;
  root = root * t + 8.3949608e-1f;
  root *= root;
  return oz_simd_max((OzSimd){0}, x) - t * root * root;
}

ALWAYS_INLINE OzSimd activate(OzSimd x, OzActivation activation) {
  switch (activation) {
  case OZ_IDENTITY:
    break;
  case OZ_RELU:
    return oz_simd_max((OzSimd){0}, x);
  case OZ_LEAKY_RELU:
    return oz_simd_max(OZ_LEAKY_SLOPE * x, x);
  case OZ_GELU:
    return gelu(x);
  case OZ_SIGMOID:
    return 1 / (1 + oz_simd_exp2(oz_simd_min(x * -(float)M_LOG2E, (OzSimd){0} + 80)));
  }
  return x;
}

/* Some columns of a product. */
typedef struct {
  size_t first;
  const float *weights[MOST_VECTORS];
  OzSimd units[MOST_VECTORS], bias[MOST_VECTORS];
} Columns;

ALWAYS_INLINE void write_strip(const OzIntegerProduct *p, const Columns *columns, size_t row,
                               OzSimd sums[][MOST_VECTORS], const size_t vectors,
                               const OzActivation activation, const gboolean has_residual) {
  const size_t step = p->out_step, start = row * step + columns->first;
  const float *residual = p->residual;
  float *out = p->out;
#pragma GCC unroll 8
  for (size_t r = 0; r < HEIGHT; r++) {
#pragma GCC unroll 3
    for (size_t v = 0; v < vectors; v++) {
      const size_t at = start + r * step + v * LANES;
      const OzSimd value = activate(sums[r][v] * columns->units[v] + columns->bias[v], activation);
      oz_simd_store(out + at, has_residual ? value + oz_simd_load(residual + at) : value);
    }
  }
}

/* The same for a strip that the result does not fill, or a rare kind. */
static void write_any_strip(const OzIntegerProduct *product, const Columns *columns, size_t row,
                            OzSimd sums[][MOST_VECTORS], size_t vectors) {
  const OzIntegerProduct p = *product;
  for (size_t v = 0, column = columns->first; v < vectors; v++, column += LANES) {
    const size_t count = MIN(LANES, p.n_columns - column);
    for (size_t r = 0; r < MIN(HEIGHT, p.rows - row); r++) {
      const size_t at = (row + r) * p.out_step + column;
      OzSimd value = activate(sums[r][v] * columns->units[v] + columns->bias[v], p.activation);
      if (p.residual != NULL)
        value += load_part(p.residual + at, count);
      store_part(p.out + at, value, count);
    }
  }
}

ALWAYS_INLINE void multiply_strip(const OzIntegerProduct *p, const Columns *columns, size_t row,
                                  const size_t vectors) {
  OzSimd sums[HEIGHT][MOST_VECTORS] = {0};
  const size_t row_step = p->row_step;
  size_t tap = 0, at = 0;
  do {
    const gint16 *a = p->a + row * row_step + p->taps[tap], *end = a + p->n_inputs;
    do {
      OzIntSimd w[MOST_VECTORS];
#pragma GCC unroll 3
      for (size_t v = 0; v < vectors; v++) {
        w[v] = (OzIntSimd)oz_simd_load(columns->weights[v] + at);
        /* With few rows, AVX-512 would wait for the weights of the next columns. */
        if (OZ_LANES == 16 && vectors > 1)
          __builtin_prefetch(columns->weights[0] + (p->panel_step + at) * vectors + v * PANEL, 0,
                             2);
      }
#pragma GCC unroll 8
      for (size_t r = 0; r < HEIGHT; r++) {
        gint32 pair;
        memcpy(&pair, a + r * row_step, sizeof pair);
#pragma GCC unroll 3
        for (size_t v = 0; v < vectors; v++)
          sums[r][v] = add_pairs(sums[r][v], (OzIntSimd){0} + pair, w[v]);
      }
      at += PANEL;
    } while ((a += 2) < end);
  } while (++tap < p->n_taps);

#pragma GCC unroll 8
  for (size_t r = 0; r < HEIGHT; r++)
#pragma GCC unroll 3
    for (size_t v = 0; v < vectors; v++)
      sums[r][v] = to_floats(sums[r][v]);

  const gboolean is_full =
      row + HEIGHT <= p->rows && columns->first + vectors * LANES <= p->n_columns;
  const gboolean adds = p->residual != NULL;
  if (is_full && p->activation == OZ_IDENTITY && !adds) {
    write_strip(p, columns, row, sums, vectors, OZ_IDENTITY, FALSE);
  } else if (is_full && p->activation == OZ_IDENTITY) {
    write_strip(p, columns, row, sums, vectors, OZ_IDENTITY, TRUE);
  } else if (is_full && p->activation == OZ_RELU && !adds) {
    write_strip(p, columns, row, sums, vectors, OZ_RELU, FALSE);
  } else if (is_full && p->activation == OZ_GELU && !adds) {
    write_strip(p, columns, row, sums, vectors, OZ_GELU, FALSE);
  } else {
    OzSimd copy[HEIGHT][MOST_VECTORS];
#pragma GCC unroll 8
    for (size_t r = 0; r < HEIGHT; r++)
#pragma GCC unroll 3
      for (size_t v = 0; v < vectors; v++)
        copy[r][v] = sums[r][v];
    write_any_strip(p, columns, row, copy, vectors);
  }
}

ALWAYS_INLINE void multiply_columns(const OzIntegerProduct *p, size_t first, const size_t vectors) {
  Columns columns;
  columns.first = first;
  for (size_t v = 0, c = first; v < vectors; v++, c += LANES) {
    columns.weights[v] = p->weights + c / PANEL * p->panel_step + c % PANEL;
    columns.units[v] =
        p->unit * oz_simd_load(columns.weights[v] + p->n_taps * p->n_inputs / 2 * PANEL);
    columns.bias[v] = p->bias != NULL ? oz_simd_load(p->bias + c) : (OzSimd){0};
  }
  for (size_t row = 0; row < p->rows; row += HEIGHT)
    multiply_strip(p, &columns, row, vectors);
}

static void multiply(const OzIntegerProduct *product) {
  const size_t total = (product->n_columns - 1) / LANES + 1;
  for (size_t done = 0, vectors; done < total; done += vectors) {
    /* A single vector makes the worst use of its loads, so four are taken as two and two. */
    vectors = total - done == 4 ? 2 : MIN(total - done, MOST_VECTORS);
    if (vectors == 1)
      multiply_columns(product, done * LANES, 1);
    else if (vectors < MOST_VECTORS)
      multiply_columns(product, done * LANES, 2);
    else
      multiply_columns(product, done * LANES, MOST_VECTORS);
  }
}

const OzCpuIntegers OZ_FOR_LANES(oz_cpu_integers) = {find_unit, round_inputs, round_panel,
                                                     multiply};
