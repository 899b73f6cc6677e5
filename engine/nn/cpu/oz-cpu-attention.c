/* Window attention, from rotation to the weighted sum, one head of one window at a time so that it
 * stays in the first-level cache. Vectors run across queries: the softmax then needs no sums
 * within a vector, and keys and values are read as they lie. */
#include <math.h>

#include "engine/nn/cpu/oz-cpu-forms.h"
#include "engine/nn/cpu/oz-simd.h"

/* A tile of sums fills 12 of AVX2's 16 registers, or 16 of AVX-512's 32. */
#define TILE_ROWS 4
#define TILE_VECTORS (OZ_LANES == 16 ? 4 : 3)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
  int top, left, rows, columns;
} Window;

typedef struct {
  size_t width;             /* of a head */
  size_t tokens;            /* in this window */
  size_t padded;            /* tokens, rounded up to whole vectors */
  float *turned;            /* [token][channel]: queries, rotated */
  float *keys, *values;     /* [token][channel] */
  float *queries, *results; /* [channel][query] */
  float *scores;            /* [key][query] */
  float *shares;            /* [query]: one over the total of its weights */
  float *cosines, *sines;   /* [row in window][column in window][channel] */
} Work;

static size_t round_up(size_t n, size_t unit) {
  return (n + unit - 1) / unit * unit;
}

static Work divide_scratch(const OzAttention *attention, float *scratch) {
  const size_t tokens = oz_cpu_attention_tokens(attention), part = tokens * attention->head_width;
  /* Padding takes part in the arithmetic, so it must not be subnormal or NaN. */
  memset(scratch, 0, 3 * part * sizeof *scratch);
  return (Work){.width = attention->head_width,
                .turned = scratch,
                .keys = scratch + part,
                .values = scratch + 2 * part,
                .queries = scratch + 3 * part,
                .results = scratch + 4 * part,
                .cosines = scratch + 5 * part,
                .sines = scratch + 6 * part,
                .shares = scratch + 7 * part,
                .scores = scratch + 7 * part + tokens};
}

/* Spells the rotation out for each channel: x * cosine + (its pair's other x) * sine. */
static void expand_rotations(const OzNode *node, const Work *work) {
  const size_t window = node->attention.window, half = work->width / 2;
  float *cosines = work->cosines, *sines = work->sines;
  for (size_t row = 0; row < window; row++) {
    for (size_t column = 0; column < window; column++) {
      for (size_t c = 0; c < work->width; c += 2, cosines += 2, sines += 2) {
        const size_t entry = c < half ? row * half + c : column * half + c - half;
        cosines[0] = cosines[1] = node->weight ? node->weight[entry] : 1;
        sines[1] = node->weight ? node->weight[entry + 1] : 0;
        sines[0] = -sines[1];
      }
    }
  }
}

ALWAYS_INLINE OzSimd rotate(OzSimd x, OzSimd cosines, OzSimd sines) {
  return x * cosines + OZ_SIMD_SWAP(x, 1) * sines;
}

/* Both counts are whole vectors. */
static void transpose(const float *in, size_t rows, size_t columns, float *out) {
  for (size_t r = 0; r < rows; r += OZ_LANES) {
    for (size_t c = 0; c < columns; c += OZ_LANES) {
      OzSimd x[OZ_LANES];
#pragma GCC unroll 16
      for (size_t i = 0; i < OZ_LANES; i++)
        x[i] = oz_simd_load(in + (r + i) * columns + c);
      oz_simd_transpose(x);
#pragma GCC unroll 16
      for (size_t i = 0; i < OZ_LANES; i++)
        oz_simd_store(out + (c + i) * rows + r, x[i]);
    }
  }
}

typedef struct {
  const float *a; /* element (row, k) is at row * row_step + k * inner_step */
  size_t row_step, inner_step, rows, inner;
  const float *b; /* [k][column] */
  float *out;     /* [row][column] */
  size_t columns;
} Product;

ALWAYS_INLINE void multiply_strip(const Product *p, size_t column, const size_t vectors) {
  for (size_t row = 0; row < p->rows; row += TILE_ROWS) {
    OzSimd sums[TILE_ROWS][TILE_VECTORS] = {0};
    const float *a = p->a + row * p->row_step, *b = p->b + column;
    size_t left = p->inner;
    do {
      for (size_t r = 0; r < TILE_ROWS; r++)
        for (size_t v = 0; v < vectors; v++)
          sums[r][v] += a[r * p->row_step] * oz_simd_load(b + v * OZ_LANES);
      a += p->inner_step;
      b += p->columns;
    } while (--left > 0);
    for (size_t r = 0; r < TILE_ROWS; r++)
      for (size_t v = 0; v < vectors; v++)
        oz_simd_store(p->out + (row + r) * p->columns + column + v * OZ_LANES, sums[r][v]);
  }
}

ALWAYS_INLINE void multiply(Product product) {
  for (size_t done = 0, total = product.columns / OZ_LANES; done < total;) {
    const size_t left = total - done;
    if (left == 1) {
      multiply_strip(&product, done * OZ_LANES, 1);
      done += 1;
    } else if (left < TILE_VECTORS || left == TILE_VECTORS + 1) {
      multiply_strip(&product, done * OZ_LANES, 2);
      done += 2;
    } else {
      multiply_strip(&product, done * OZ_LANES, TILE_VECTORS);
      done += TILE_VECTORS;
    }
  }
}

static void add_position_bias(const OzNode *node, int head, Window window, const Work *work) {
  ptrdiff_t side = node->attention.window, span = 2 * side - 1;
  const float *centre = node->bias + (head * span + side - 1) * span + side - 1;
  for (int key = 0; key < window.rows * window.columns; key++) {
    const float *bias = centre - key / window.columns * span - key % window.columns;
    float *score = work->scores + key * work->padded;
    for (int row = 0; row < window.rows; row++)
      for (int column = 0; column < window.columns; column++)
        *score++ += (float)M_LOG2E * bias[row * span + column];
  }
}

ALWAYS_INLINE void exponentiate_strip(const Work *work, size_t first, const size_t vectors) {
  const size_t step = work->padded;
  float *start = work->scores + first, *end = start + work->tokens * step;
  OzSimd peaks[4], totals[4] = {0};
  for (size_t v = 0; v < vectors; v++)
    peaks[v] = oz_simd_load(start + v * OZ_LANES);
  for (const float *score = start; score < end; score += step)
    for (size_t v = 0; v < vectors; v++)
      peaks[v] = oz_simd_max(peaks[v], oz_simd_load(score + v * OZ_LANES));
  for (float *score = start; score < end; score += step) {
    for (size_t v = 0; v < vectors; v++) {
      const OzSimd weight = oz_simd_exp2(oz_simd_load(score + v * OZ_LANES) - peaks[v]);
      oz_simd_store(score + v * OZ_LANES, weight);
      totals[v] += weight;
    }
  }
  for (size_t v = 0; v < vectors; v++)
    oz_simd_store(work->shares + first + v * OZ_LANES, 1 / totals[v]);
}

/* Scores are in powers of two. The division by each query's total is left to the caller. */
static void exponentiate(const Work *work) {
  size_t first = 0;
  for (const size_t strip = (size_t)4 * OZ_LANES; first + strip <= work->padded; first += strip)
    exponentiate_strip(work, first, 4);
  for (; first < work->padded; first += OZ_LANES)
    exponentiate_strip(work, first, 1);
}

static void attend(const OzCpuCall *call, Window window, int head, const Work work) {
  const OzNode *node = call->node;
  const size_t channels = node->shape.channels, width = work.width, padded = work.padded;
  const size_t line = node->shape.size[2], corner = window.top * line + window.left;
  const float scale = (float)M_LOG2E / sqrtf((float)width);

  for (size_t c = 0; c < width; c += OZ_LANES) {
    for (size_t row = 0, at = c; row < (size_t)window.rows; row++) {
      const float *in = call->a + (corner + row * line) * 3 * channels + head * width + c;
      size_t place = row * node->attention.window * width + c;
      for (int i = 0; i < window.columns; i++, at += width, place += width, in += 3 * channels) {
        const OzSimd cosines = oz_simd_load(work.cosines + place);
        const OzSimd sines = oz_simd_load(work.sines + place);
        oz_simd_store(work.turned + at, scale * rotate(oz_simd_load(in), cosines, sines));
        oz_simd_store(work.keys + at, rotate(oz_simd_load(in + channels), cosines, sines));
        oz_simd_store(work.values + at, oz_simd_load(in + 2 * channels));
      }
    }
  }
  transpose(work.turned, padded, width, work.queries);

  multiply((Product){work.keys, width, 1, work.tokens, width, work.queries, work.scores, padded});
  if (node->bias != NULL)
    add_position_bias(node, head, window, &work);
  exponentiate(&work);
  multiply((Product){work.values, 1, width, width, work.tokens, work.scores, work.results, padded});
  transpose(work.results, width, padded, work.turned);

  for (size_t c = 0; c < width; c += OZ_LANES) {
    for (size_t row = 0, token = 0; row < (size_t)window.rows; row++) {
      float *out = call->out + (corner + row * line) * channels + head * width + c;
      for (int i = 0; i < window.columns; i++, token++, out += channels)
        oz_simd_store(out, work.shares[token] * oz_simd_load(work.turned + token * width + c));
    }
  }
}

void OZ_FOR_LANES(oz_cpu_attention)(const OzCpuCall *call, float *scratch) {
  const OzAttention *attention = &call->node->attention;
  const OzTensorShape shape = call->node->shape;
  const int side = attention->window, start = attention->shift ? attention->shift - side : 0;
  Work work = divide_scratch(attention, scratch);
  expand_rotations(call->node, &work);
  for (int top = start; top < shape.size[1]; top += side) {
    for (int left = start; left < shape.size[2]; left += side) {
      Window window = {.top = MAX(top, 0), .left = MAX(left, 0)};
      window.rows = MIN(top + side, shape.size[1]) - window.top;
      window.columns = MIN(left + side, shape.size[2]) - window.left;
      work.tokens = (size_t)window.rows * window.columns;
      work.padded = round_up(work.tokens, OZ_LANES);
      for (int head = 0; head < shape.channels / attention->head_width; head++)
        attend(call, window, head, work);
    }
  }
}
