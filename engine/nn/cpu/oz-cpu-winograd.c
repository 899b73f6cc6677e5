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
  const OzCpuIntegers *integers; /* or NULL for single precision */
  void (*read_tiles)(const OzCpuCall *call, const OzCpuTiles *tiles, const float *zeros);
  void (*write_tiles)(const OzCpuCall *call, const OzCpuTiles *tiles);
  size_t inputs, outputs, groups;
  size_t padded;              /* outputs, rounded up to whole panels */
  size_t in_plane, out_plane; /* elements from one point's matrix to the next's */
  size_t panel_step;
  float *weights; /* [point][panel], each of the inputs of its group */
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

/* Into [point][input of the group][PANEL]. */
OZ_VECTORISED(void, transform_panel, (const OzNode *node, size_t each, size_t first, float *out),
              (node, each, first, out)) {
  for (size_t o = first; o < MIN(first + PANEL, (size_t)node->shape.channels); o += OZ_LANES) {
    for (size_t i = 0; i < each; i++) {
      OzSimd taps[3][3];
      for (size_t lane = 0; lane < OZ_LANES; lane++)
        for (size_t tap = 0; tap < 9; tap++)
          taps[tap / 3][tap % 3][lane] = node->weight[((o + lane) * each + i) * 9 + tap];
      transform_kernel(taps, out + i * PANEL + o % PANEL, each * PANEL);
    }
  }
}

static const float *find_weights(const OzCpuWinograd *self, size_t point, size_t output) {
  return self->weights + (point * self->padded + output) / PANEL * self->panel_step;
}

static void transform_weights(OzCpuWinograd *self, const OzNode *node) {
  const size_t each = self->inputs / self->groups;
  self->panel_step = self->integers != NULL ? oz_rounded_panel_size(each) : each * PANEL;
  self->weights =
      g_aligned_alloc(POINTS * self->padded / PANEL * self->panel_step, sizeof(float), 64);
  g_autofree float *points = g_new0(float, POINTS *each *PANEL);
  for (size_t first = 0; first < self->outputs; first += PANEL) {
    transform_panel(node, each, first, points);
    for (size_t point = 0; point < POINTS; point++) {
      float *panel = (float *)find_weights(self, point, first);
      if (self->integers != NULL)
        self->integers->round_panel(points + point * each * PANEL, each, panel);
      else
        memcpy(panel, points + point * each * PANEL, each * PANEL * sizeof *panel);
    }
  }
}

OzCpuWinograd *oz_cpu_winograd_new(const OzNode *node, OzTensorShape input,
                                   const OzCpuIntegers *integers) {
  OzCpuWinograd *self = g_new(OzCpuWinograd, 1);
  const size_t outputs = node->shape.channels, padded = count_panels(outputs) * PANEL;
  const int lanes = oz_simd_choose_lanes();
  const int in_lanes = oz_cpu_lanes_dividing(input.channels, lanes);
  const int out_lanes = oz_cpu_lanes_dividing(outputs, lanes);
  /* The extra cache line keeps the 36 matrices from competing for the same few. */
  *self = (OzCpuWinograd){.gemm = OZ_WITH_LANES(oz_cpu_gemm, lanes),
                          .integers = integers,
                          .read_tiles = OZ_WITH_LANES(oz_cpu_read_tiles, in_lanes),
                          .write_tiles = OZ_WITH_LANES(oz_cpu_write_tiles, out_lanes),
                          .inputs = input.channels,
                          .outputs = outputs,
                          .groups = node->conv.groups,
                          .padded = padded,
                          .in_plane = count_panels(input.channels) * BLOCK_STEP + PANEL,
                          .out_plane = TILES * padded + PANEL};
  transform_weights(self, node);
  return self;
}

void oz_cpu_winograd_free(OzCpuWinograd *self) {
  g_aligned_free(self->weights);
  g_free(self);
}

size_t oz_cpu_winograd_scratch_size(const OzCpuWinograd *self) {
  return (POINTS * (self->in_plane + self->out_plane) + self->in_plane + self->inputs) *
         sizeof(float);
}

static void multiply_floats(const OzCpuWinograd *self, size_t point, size_t count, const float *in,
                            float *out) {
  const size_t each = self->inputs / self->groups, columns = self->outputs / self->groups;
  for (size_t group = 0; group < self->groups; group++)
    self->gemm(&(OzCpuProduct){
        .a = in + group * each * TILES,
        .weights = find_weights(self, point, group * columns),
        .out = out + group * columns,
        .rows = count,
        .n_inputs = each,
        .n_columns = columns,
        .n_taps = 1,
        .block_step = BLOCK_STEP,
        .panel_step = self->panel_step,
        .out_step = self->padded,
    });
}

/* Each point has a unit of its own, since those of fine detail are far smaller than the others. */
static void multiply_integers(const OzCpuWinograd *self, size_t point, size_t count,
                              const float *in, gint16 *rounded, float *out) {
  const size_t each = self->inputs / self->groups, columns = self->outputs / self->groups;
  const float unit = self->integers->find_unit(in, count * self->inputs, each);
  self->integers->round_inputs(in, count * self->inputs, unit, rounded);
  for (size_t group = 0; group < self->groups; group++)
    self->integers->multiply(&(OzIntegerProduct){
        .a = rounded + group * each,
        .unit = unit,
        .taps = &(size_t){0},
        .weights = find_weights(self, point, group * columns),
        .out = out + group * columns,
        .rows = count,
        .n_inputs = each,
        .n_columns = self->padded / self->groups,
        .n_taps = 1,
        .row_step = self->inputs,
        .panel_step = self->panel_step,
        .out_step = self->padded,
    });
}

void oz_cpu_winograd_run(const OzCpuWinograd *self, const OzCpuCall *call, void *scratch) {
  const int across = (call->a_shape.size[2] + OUT - 1) / OUT;
  const int n_tiles = (call->a_shape.size[1] + OUT - 1) / OUT * across;
  float *products = scratch, *rounded = products + POINTS * self->out_plane;
  float *transformed = rounded + self->in_plane, *zeros = transformed + POINTS * self->in_plane;
  /* Rows of floats past the last tile are multiplied too, so they must not be subnormal or NaN. */
  const gboolean in_floats = self->integers == NULL;
  const size_t n_cleared =
      self->inputs + (in_floats && n_tiles < TILES ? POINTS * self->in_plane : 0);
  memset(zeros + self->inputs - n_cleared, 0, n_cleared * sizeof *zeros);

  for (int first = 0; first < n_tiles; first += TILES) {
    const int count = MIN(TILES, n_tiles - first);
    self->read_tiles(call,
                     &(OzCpuTiles){first, count, transformed, self->in_plane,
                                   in_floats ? PANEL : self->inputs,
                                   in_floats ? BLOCK_STEP : PANEL},
                     zeros);
    for (size_t point = 0; point < POINTS; point++) {
      const float *in = transformed + point * self->in_plane;
      float *out = products + point * self->out_plane;
      if (in_floats)
        multiply_floats(self, point, count, in, out);
      else
        multiply_integers(self, point, count, in, (gint16 *)rounded, out);
    }
    self->write_tiles(call,
                      &(OzCpuTiles){first, count, products, self->out_plane, self->padded, PANEL});
  }
}
