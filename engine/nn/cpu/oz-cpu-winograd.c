/* Convolutions of 3 by 3 by Winograd's F(4, 3), which takes a quarter of the multiplications. Tiles
 * of 6 by 6 inputs are transformed, multiplied as 36 small matrices, and transformed back to 4 by 4
 * outputs, a few tiles at a time so that all of it stays in the cache. */
#include "nn/cpu/oz-cpu-private.h"
#include "nn/cpu/oz-cpu-vector.h"

#define IN 6
#define OUT 4
#define POINTS 36
#define TILES 24 /* at a time; whole strips of either height in oz_cpu_multiply() */

/* The polynomials are evaluated at 0, ±A, ±B and infinity. These round several times less than the
 * usual 1 and 2. */
#define A 0.625f
#define B 1.5f

struct _OzCpuWinograd {
  size_t inputs, outputs, groups;
  size_t padded;              /* outputs, rounded up for oz_cpu_multiply() */
  size_t in_plane, out_plane; /* elements from one point's matrix to the next's */
  float *weights;             /* [point][input of the group][padded] */
};

gboolean oz_cpu_winograd_suits(const OzNode *node, OzShape input) {
  const OzConv plain = {{1, 3, 3}, {1, 1, 1}, {1, 1, 1}, {0, 1, 1}, node->conv.groups, FALSE};
  const int outputs = node->shape.channels;
  return memcmp(&node->conv, &plain, sizeof plain) == 0 && input.size[0] == 1 &&
         MIN(input.size[1], input.size[2]) >= 2 * OUT && node->activation <= OZ_RELU &&
         input.channels % OZ_LANES == 0 &&
         outputs % (plain.groups == 1 ? OZ_LANES : plain.groups * OZ_WIDEST_LANES) == 0;
}

static void transform_taps(const float *taps, size_t step, float *out, size_t out_step) {
  const float at_a = 1 / (2 * A * A * (A * A - B * B)), at_b = 1 / (2 * B * B * (B * B - A * A));
  const float x = taps[0], y = taps[step], z = taps[2 * step];
  out[0] = x * (1 / (A * A * B * B));
  out[out_step] = (x + A * y + A * A * z) * at_a;
  out[2 * out_step] = (x - A * y + A * A * z) * at_a;
  out[3 * out_step] = (x + B * y + B * B * z) * at_b;
  out[4 * out_step] = (x - B * y + B * B * z) * at_b;
  out[5 * out_step] = z;
}

OzCpuWinograd *oz_cpu_winograd_new(const OzNode *node, OzShape input) {
  OzCpuWinograd *self = g_new(OzCpuWinograd, 1);
  const size_t outputs = node->shape.channels, each = input.channels / node->conv.groups;
  const size_t padded = (outputs + OZ_WIDEST_LANES - 1) / OZ_WIDEST_LANES * OZ_WIDEST_LANES;
  /* The extra cache line keeps the 36 matrices from competing for the same few. */
  *self = (OzCpuWinograd){input.channels,
                          outputs,
                          node->conv.groups,
                          padded,
                          TILES * input.channels + OZ_WIDEST_LANES,
                          TILES * padded + OZ_WIDEST_LANES,
                          g_aligned_alloc0(POINTS * each * padded, sizeof(float), 64)};
  const size_t plane = each * padded;
  for (size_t i = 0; i < each; i++) {
    for (size_t o = 0; o < outputs; o++) {
      float half[IN][3];
      for (size_t column = 0; column < 3; column++)
        transform_taps(node->weight + (o * each + i) * 9 + column, 3, &half[0][column], 3);
      for (size_t row = 0; row < IN; row++)
        transform_taps(half[row], 1, self->weights + row * IN * plane + i * padded + o, plane);
    }
  }
  return self;
}

void oz_cpu_winograd_free(OzCpuWinograd *self) {
  g_aligned_free(self->weights);
  g_free(self);
}

size_t oz_cpu_winograd_scratch_size(const OzCpuWinograd *self) {
  return (POINTS * (self->in_plane + self->out_plane) + self->inputs) * sizeof(float);
}

static inline void forward(const OzVector d[IN], OzVector out[IN]) {
  const OzVector even_a = d[4] - B * B * d[2], odd_a = d[3] - B * B * d[1];
  const OzVector even_b = d[4] - A * A * d[2], odd_b = d[3] - A * A * d[1];
  out[0] = even_a - A * A * (d[2] - B * B * d[0]);
  out[1] = even_a + A * odd_a;
  out[2] = even_a - A * odd_a;
  out[3] = even_b + B * odd_b;
  out[4] = even_b - B * odd_b;
  out[5] = d[5] - B * B * d[3] - A * A * odd_a;
}

static inline void backward(const OzVector m[IN], OzVector out[OUT]) {
  const OzVector sum_a = m[1] + m[2], gap_a = m[1] - m[2], sum_b = m[3] + m[4], gap_b = m[3] - m[4];
  out[0] = m[0] + sum_a + sum_b;
  out[1] = A * gap_a + B * gap_b;
  out[2] = A * A * sum_a + B * B * sum_b;
  out[3] = m[5] + A * A * A * gap_a + B * B * B * gap_b;
}

typedef struct {
  int top, left;
} Tile;

static void read_tile(const OzCpuWinograd *self, const OzCpuCall *call, Tile tile,
                      const float *zeros, float *restrict out) {
  const int height = call->a_shape.size[1], width = call->a_shape.size[2];
  const float *pixels[IN][IN];
  for (int i = 0, y = tile.top - 1; i < IN; i++, y++)
    for (int j = 0, x = tile.left - 1; j < IN; j++, x++)
      pixels[i][j] = y >= 0 && y < height && x >= 0 && x < width
                         ? call->a + ((size_t)y * width + x) * self->inputs
                         : zeros;
  const size_t plane = self->in_plane;
  for (size_t c = 0; c < self->inputs; c += OZ_LANES) {
    OzVector rows[IN][IN], line[IN], result[IN];
    for (size_t i = 0; i < IN; i++) {
      for (size_t j = 0; j < IN; j++)
        line[j] = oz_vector_load(pixels[i][j] + c);
      forward(line, rows[i]);
    }
    for (size_t j = 0; j < IN; j++) {
      for (size_t i = 0; i < IN; i++)
        line[i] = rows[i][j];
      forward(line, result);
      for (size_t i = 0; i < IN; i++)
        oz_vector_store(out + (i * IN + j) * plane + c, result[i]);
    }
  }
}

static void write_tile(const OzCpuWinograd *self, const OzCpuCall *call, Tile tile,
                       const float *products) {
  const size_t width = call->a_shape.size[2], outputs = self->outputs, plane = self->out_plane;
  const size_t rows = MIN(OUT, call->a_shape.size[1] - tile.top), columns = width - tile.left;
  const OzVector floor = (OzVector){0} - (call->node->activation == OZ_RELU ? 0 : G_MAXFLOAT);
  const float *residual = call->b;
  float *out = call->out;
  for (size_t c = 0; c < outputs; c += OZ_LANES) {
    OzVector half[IN][OUT], line[IN], result[OUT];
    for (size_t j = 0; j < IN; j++) {
      for (size_t i = 0; i < IN; i++)
        line[i] = oz_vector_load(products + (i * IN + j) * plane + c);
      backward(line, half[j]);
    }
    const OzVector bias = oz_vector_load(call->node->bias + c);
    for (size_t i = 0; i < rows; i++) {
      for (size_t j = 0; j < IN; j++)
        line[j] = half[j][i];
      backward(line, result);
      size_t at = ((tile.top + i) * width + tile.left) * outputs + c;
      for (size_t j = 0; j < OUT; j++, at += outputs) {
        if (j >= columns)
          break;
        const OzVector value = oz_vector_max(result[j] + bias, floor);
        oz_vector_store(out + at, residual != NULL ? value + oz_vector_load(residual + at) : value);
      }
    }
  }
}

OZ_VECTORISED static void convolve(const OzCpuWinograd *self, const OzCpuCall *call,
                                   float *scratch) {
  const int across = (call->a_shape.size[2] + OUT - 1) / OUT;
  const int n_tiles = (call->a_shape.size[1] + OUT - 1) / OUT * across;
  const size_t each = self->inputs / self->groups, columns = self->outputs / self->groups;
  float *products = scratch, *transformed = products + POINTS * self->out_plane;
  float *zeros = transformed + POINTS * self->in_plane;
  /* Rows past the last tile take part in the arithmetic, so they must not be subnormal or NaN. */
  const size_t n_cleared = self->inputs + (n_tiles < TILES ? POINTS * self->in_plane : 0);
  memset(zeros + self->inputs - n_cleared, 0, n_cleared * sizeof *zeros);

  for (int first = 0; first < n_tiles; first += TILES) {
    const int count = MIN(TILES, n_tiles - first);
    for (int i = 0, n = first; i < count; i++, n++)
      read_tile(self, call, (Tile){n / across * OUT, n % across * OUT}, zeros,
                transformed + i * self->inputs);
    for (size_t point = 0; point < POINTS; point++)
      for (size_t group = 0; group < self->groups; group++)
        oz_cpu_multiply(&(OzCpuProduct){
            .a = transformed + point * self->in_plane + group * each,
            .b = self->weights + point * each * self->padded + group * columns,
            .out = products + point * self->out_plane + group * columns,
            .rows = count,
            .inner = each,
            .columns = columns,
            .a_step = self->inputs,
            .step = self->padded,
        });
    for (int i = 0, n = first; i < count; i++, n++)
      write_tile(self, call, (Tile){n / across * OUT, n % across * OUT},
                 products + i * self->padded);
  }
}

void oz_cpu_winograd_run(const OzCpuWinograd *self, const OzCpuCall *call, void *scratch) {
  convolve(self, call, scratch);
}
