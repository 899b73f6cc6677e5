/* Window attention, from rotation to the weighted sum, one head of one window at a time so that it
 * stays in the first-level cache. Vectors run across queries: the softmax then needs no sums
 * within a vector, and keys and values are read as they lie. */
#include <math.h>

#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-simd.h"

/* With three vectors, a tile of sums fills 12 of AVX2's 16 registers. */
#define TILE_ROWS 4
#define TILE_VECTORS 3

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
  float *cosines, *sines;   /* [row in window][column in window][channel] */
} Work;

static size_t round_up(size_t n, size_t unit) {
  return (n + unit - 1) / unit * unit;
}

static size_t most_tokens(const OzAttention *attention) {
  return round_up((size_t)attention->window * attention->window, OZ_LANES);
}

size_t oz_cpu_attention_scratch_size(const OzNode *node) {
  size_t tokens = most_tokens(&node->attention);
  return tokens * (7 * (size_t)node->attention.head_width + tokens) * sizeof(float);
}

static Work divide_scratch(const OzAttention *attention, float *scratch) {
  size_t part = most_tokens(attention) * attention->head_width;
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
                .scores = scratch + 7 * part};
}

/* Spells the rotation out for each channel: x * cosine + (its pair's other x) * sine. */
static void expand_rotations(const OzNode *node, const Work *work) {
  size_t window = node->attention.window, half = work->width / 2;
  for (size_t token = 0; token < window * window; token++) {
    for (size_t c = 0; c < work->width; c++) {
      size_t pair = c / 2 * 2;
      size_t entry = c < half ? token / window * half + pair : token % window * half + pair - half;
      float cosine = node->weight ? node->weight[entry] : 1;
      float sine = node->weight ? node->weight[entry + 1] : 0;
      work->cosines[token * work->width + c] = cosine;
      work->sines[token * work->width + c] = c % 2 ? sine : -sine;
    }
  }
}

typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));

static void rotate(const float *in, const Work *work, size_t place, float scale, float *out) {
  const Quad *cosines = (const Quad *)(work->cosines + place * work->width);
  const Quad *sines = (const Quad *)(work->sines + place * work->width);
  for (size_t i = 0; i < work->width / 4; i++) {
    Quad x = ((const Quad *)in)[i];
    ((Quad *)out)[i] =
        scale * (x * cosines[i] + __builtin_shufflevector(x, x, 1, 0, 3, 2) * sines[i]);
  }
}

/* Both counts are multiples of 4. */
static void transpose(const float *in, size_t rows, size_t columns, float *out) {
  for (size_t r = 0; r < rows; r += 4) {
    for (size_t c = 0; c < columns; c += 4) {
      Quad x[4];
      for (size_t i = 0; i < 4; i++)
        x[i] = *(const Quad *)(in + (r + i) * columns + c);
      for (size_t i = 0; i < 4; i++)
        *(Quad *)(out + (c + i) * rows + r) = (Quad){x[0][i], x[1][i], x[2][i], x[3][i]};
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

static inline void multiply_strip(const Product *p, size_t column, const size_t vectors) {
  for (size_t row = 0; row < p->rows; row += TILE_ROWS) {
    OzSimd sums[TILE_ROWS][TILE_VECTORS] = {0};
    const float *a = p->a + row * p->row_step, *b = p->b + column;
    for (size_t k = 0; k < p->inner; k++, a += p->inner_step, b += p->columns)
      for (size_t r = 0; r < TILE_ROWS; r++)
        for (size_t v = 0; v < vectors; v++)
          sums[r][v] += a[r * p->row_step] * oz_simd_load(b + v * OZ_LANES);
    for (size_t r = 0; r < TILE_ROWS; r++)
      for (size_t v = 0; v < vectors; v++)
        oz_simd_store(p->out + (row + r) * p->columns + column + v * OZ_LANES, sums[r][v]);
  }
}

static void multiply(Product product) {
  for (size_t done = 0, total = product.columns / OZ_LANES; done < total;) {
    size_t left = total - done;
    if (left == 1) {
      multiply_strip(&product, done * OZ_LANES, 1);
      done += 1;
    } else if (left == 2 || left == 4) {
      multiply_strip(&product, done * OZ_LANES, 2);
      done += 2;
    } else {
      multiply_strip(&product, done * OZ_LANES, 3);
      done += 3;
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

/* Scores are in powers of two. The division by each query's total is left to the caller. */
static void exponentiate(const Work *work, OzSimd *totals) {
  size_t vectors = work->padded / OZ_LANES;
  OzSimd peaks[OZ_MAX_WINDOW * OZ_MAX_WINDOW / OZ_LANES];
  memcpy(peaks, work->scores, work->padded * sizeof(float));
  for (size_t key = 1; key < work->tokens; key++)
    for (size_t v = 0; v < vectors; v++)
      peaks[v] = oz_simd_max(peaks[v], oz_simd_load(work->scores + (key * vectors + v) * OZ_LANES));
  for (size_t v = 0; v < vectors; v++) {
    OzSimd total = {0};
    for (size_t key = 0; key < work->tokens; key++) {
      float *score = work->scores + key * work->padded + v * OZ_LANES;
      OzSimd weight = oz_simd_exp2(oz_simd_load(score) - peaks[v]);
      oz_simd_store(score, weight);
      total += weight;
    }
    totals[v] = total;
  }
}

static void attend(const OzCpuCall *call, Window window, int head, const Work *work) {
  const OzNode *node = call->node;
  const size_t channels = node->shape.channels, width = work->width, padded = work->padded;
  const size_t corner = (size_t)window.top * node->shape.size[2] + window.left;
  const float scale = (float)M_LOG2E / sqrtf((float)width);

  for (size_t row = 0, token = 0; row < (size_t)window.rows; row++) {
    const float *in = call->a + (corner + row * node->shape.size[2]) * 3 * channels + head * width;
    for (int column = 0; column < window.columns; column++, token++, in += 3 * channels) {
      size_t place = row * node->attention.window + column;
      rotate(in, work, place, scale, work->turned + token * width);
      rotate(in + channels, work, place, 1, work->keys + token * width);
      for (size_t c = 0; c < width; c += 4)
        *(Quad *)(work->values + token * width + c) = *(const Quad *)(in + 2 * channels + c);
    }
  }
  transpose(work->turned, padded, width, work->queries);

  OzSimd totals[OZ_MAX_WINDOW * OZ_MAX_WINDOW / OZ_LANES];
  multiply(
      (Product){work->keys, width, 1, work->tokens, width, work->queries, work->scores, padded});
  if (node->bias != NULL)
    add_position_bias(node, head, window, work);
  exponentiate(work, totals);
  multiply(
      (Product){work->values, 1, width, width, work->tokens, work->scores, work->results, padded});
  transpose(work->results, width, padded, work->turned);

  for (size_t row = 0, token = 0; row < (size_t)window.rows; row++) {
    float *out = call->out + (corner + row * node->shape.size[2]) * channels + head * width;
    for (int column = 0; column < window.columns; column++, token++, out += channels) {
      float share = 1 / totals[token / OZ_LANES][token % OZ_LANES];
      for (size_t c = 0; c < width; c += 4)
        *(Quad *)(out + c) = share * *(const Quad *)(work->turned + token * width + c);
    }
  }
}

OZ_VECTORISED(void, attend_all, (const OzCpuCall *call, float *scratch), (call, scratch)) {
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
        attend(call, window, head, &work);
    }
  }
}

void oz_cpu_attention(const OzCpuCall *call, void *scratch) {
  attend_all(call, scratch);
}
