/* Convolutions of 3 by 3 by Winograd's F(4, 3), which takes a quarter of the multiplications. Tiles
 * of 6 by 6 inputs are transformed, multiplied as 36 small matrices, and transformed back to 4 by 4
 * outputs, a few tiles at a time so that all of it stays in the cache. */
#include "engine/nn/cpu/oz-cpu-gemm.h"
#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-winograd-transforms.h"

#define PANEL ((size_t)OZ_PANEL)
#define TILES 24 /* at a time; whole strips of any height in the matrix product */
#define BLOCK_STEP (TILES * PANEL)

struct _OzCpuWinograd {
  OzCpuGemmFunc gemm;
  size_t inputs, outputs, groups;
  size_t padded;              /* outputs, rounded up to whole panels */
  size_t in_plane, out_plane; /* elements from one point's matrix to the next's */
  float *weights;             /* [point][panel][input of the group][PANEL] */
};

gboolean oz_cpu_winograd_supports(const OzNode *node, OzTensorShape input) {
  const OzConv plain = {{1, 3, 3}, {1, 1, 1}, {1, 1, 1}, {0, 1, 1}, node->conv.groups, FALSE};
  const int multiple = plain.groups == 1 ? OZ_LANES : plain.groups * OZ_PANEL;
  return memcmp(&node->conv, &plain, sizeof plain) == 0 && input.size[0] == 1 &&
         MIN(input.size[1], input.size[2]) >= 2 * OUT && node->activation <= OZ_RELU &&
         input.channels % multiple == 0 && node->shape.channels % multiple == 0;
}

static size_t count_panels(size_t channels) {
  return (channels + PANEL - 1) / PANEL;
}

OzCpuWinograd *oz_cpu_winograd_new(const OzNode *node, OzTensorShape input) {
  OzCpuWinograd *self = g_new(OzCpuWinograd, 1);
  const size_t outputs = node->shape.channels, each = input.channels / node->conv.groups;
  const size_t padded = count_panels(outputs) * PANEL;
  const int lanes = oz_simd_choose_lanes();
  /* The extra cache line keeps the 36 matrices from competing for the same few. */
  *self = (OzCpuWinograd){OZ_WITH_LANES(oz_cpu_gemm, lanes),
                          input.channels,
                          outputs,
                          node->conv.groups,
                          padded,
                          count_panels(input.channels) * BLOCK_STEP + PANEL,
                          TILES * padded + PANEL,
                          g_aligned_alloc0(POINTS * each * padded, sizeof(float), 64)};
  const size_t plane = each * padded;
  for (size_t i = 0; i < each; i++) {
    for (size_t o = 0; o < outputs; o += OZ_LANES) {
      OzSimd taps[3][3];
      for (size_t lane = 0; lane < OZ_LANES; lane++)
        for (size_t tap = 0; tap < 9; tap++)
          taps[tap / 3][tap % 3][lane] = node->weight[((o + lane) * each + i) * 9 + tap];
      transform_kernel(taps, self->weights + (o / PANEL * each + i) * PANEL + o % PANEL, plane);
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
  for (size_t c = 0; c < self->inputs; c += OZ_LANES)
    transform_pixels(pixels, c, out + c / PANEL * BLOCK_STEP + c % PANEL, self->in_plane);
}

static void write_tile(const OzCpuWinograd *self, const OzCpuCall *call, Tile tile,
                       const float *products) {
  const size_t width = call->a_shape.size[2], outputs = self->outputs, plane = self->out_plane;
  const size_t rows = call->a_shape.size[1] - tile.top, columns = width - tile.left;
  const OzSimd floor = (OzSimd){0} - (call->node->activation == OZ_RELU ? 0 : G_MAXFLOAT);
  const float *residual = call->b;
  float *out = call->out;
  for (size_t c = 0; c < outputs; c += OZ_LANES) {
    OzSimd result[OUT][OUT];
    transform_products(products + c, plane, result);
    const OzSimd bias = oz_simd_load(call->node->bias + c);
    for (size_t i = 0; i < OUT && i < rows; i++) {
      size_t at = ((tile.top + i) * width + tile.left) * outputs + c;
      for (size_t j = 0; j < OUT; j++, at += outputs) {
        if (j >= columns)
          break;
        const OzSimd value = oz_simd_max(result[i][j] + bias, floor);
        oz_simd_store(out + at, residual != NULL ? value + oz_simd_load(residual + at) : value);
      }
    }
  }
}

OZ_VECTORISED(void, convolve, (const OzCpuWinograd *self, const OzCpuCall *call, float *scratch),
              (self, call, scratch)) {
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
                transformed + i * PANEL);
    for (size_t point = 0; point < POINTS; point++)
      for (size_t group = 0; group < self->groups; group++)
        self->gemm(&(OzCpuProduct){
            .a = transformed + point * self->in_plane + group * each * TILES,
            .weights = self->weights + (point * self->padded + group * columns) * each,
            .out = products + point * self->out_plane + group * columns,
            .rows = count,
            .n_inputs = each,
            .n_columns = columns,
            .n_taps = 1,
            .block_step = BLOCK_STEP,
            .panel_step = each * PANEL,
            .out_step = self->padded,
        });
    for (int i = 0, n = first; i < count; i++, n++)
      write_tile(self, call, (Tile){n / across * OUT, n % across * OUT},
                 products + i * self->padded);
  }
}

void oz_cpu_winograd_run(const OzCpuWinograd *self, const OzCpuCall *call, void *scratch) {
  convolve(self, call, scratch);
}
