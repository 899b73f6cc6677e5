/* Linear layers and convolutions in the plane, as products of integers. The input is rounded into a
 * copy with its padding around it, where each tap of a row of outputs is a matrix as it lies. */
#include "engine/nn/cpu/oz-cpu-private.h"

#define PANEL ((size_t)OZ_PANEL)
/* A linear layer rounds so many positions at a time, which stay in the first cache. */
#define CHUNK ((size_t)64)

struct _OzCpuDirect {
  const OzCpuIntegers *integers;
  OzIntegerProduct product; /* what all of its products share */
  gboolean is_linear;
  size_t width, height; /* of the padded input */
  size_t *taps;
  float *weights, *bias;
};

gboolean oz_cpu_direct_supports(const OzNode *node, OzTensorShape input) {
  const OzConv *conv = &node->conv;
  return !conv->transposed && oz_conv_is_flat(conv, input) &&
         (conv->groups == 1 || node->shape.channels % (conv->groups * OZ_PANEL) == 0);
}

/* A tap of the product covers `joined` columns of the kernel. */
static void round_weights(OzCpuDirect *self, const OzNode *node, size_t each, size_t joined) {
  const size_t outputs = node->shape.channels, n_panels = (outputs + PANEL - 1) / PANEL;
  const size_t area = (size_t)node->conv.kernel[1] * node->conv.kernel[2];
  const size_t run = self->product.n_inputs, length = self->product.n_taps * run;
  self->product.panel_step = oz_rounded_panel_size(length);
  self->weights = g_aligned_alloc(n_panels * self->product.panel_step, sizeof(float), 64);
  self->bias = g_new0(float, n_panels *PANEL);
  memcpy(self->bias, node->bias, outputs * sizeof(float));
  for (size_t first = 0; first < outputs; first += PANEL) {
    g_autofree float *panel = g_new0(float, length *PANEL);
    for (size_t k = 0; k < area; k++) {
      float *to = panel + (k / joined * run + k % joined * each) * PANEL;
      for (size_t i = 0; i < each; i++, to += PANEL)
        for (size_t o = 0; o < MIN(PANEL, outputs - first); o++)
          to[o] = node->weight[((first + o) * each + i) * area + k];
    }
    self->integers->round_panel(panel, length,
                                self->weights + first / PANEL * self->product.panel_step);
  }
}

OzCpuDirect *oz_cpu_direct_new(const OzNode *node, OzTensorShape input,
                               const OzCpuIntegers *integers) {
  const OzConv *conv = &node->conv, pointwise = oz_conv_pointwise();
  const size_t channels = input.channels, each = channels / conv->groups;
  const size_t columns = conv->kernel[2];
  const size_t joined = conv->groups == 1 && conv->dilation[2] == 1 ? columns : 1;
  OzCpuDirect *self = g_new(OzCpuDirect, 1);
  *self = (OzCpuDirect){.integers = integers,
                        .product = {.activation = node->activation,
                                    .n_inputs = (joined * each + 1) / 2 * 2,
                                    .n_columns = node->shape.channels / conv->groups,
                                    .n_taps = conv->kernel[1] * columns / joined,
                                    .row_step = conv->stride[2] * channels,
                                    .out_step = node->shape.channels},
                        .is_linear = memcmp(conv, &pointwise, sizeof pointwise) == 0,
                        .width = input.size[2] + 2 * (size_t)conv->padding[2],
                        .height = input.size[1] + 2 * (size_t)conv->padding[1]};
  self->product.taps = self->taps = g_new(size_t, self->product.n_taps);
  for (size_t tap = 0, k = 0; tap < self->product.n_taps; tap++, k += joined)
    self->taps[tap] =
        (k / columns * conv->dilation[1] * self->width + k % columns * conv->dilation[2]) *
        channels;
  round_weights(self, node, each, joined);
  return self;
}

void oz_cpu_direct_free(OzCpuDirect *self) {
  g_aligned_free(self->weights);
  g_free(self->bias);
  g_free(self->taps);
  g_free(self);
}

size_t oz_cpu_direct_scratch_size(const OzCpuDirect *self, OzTensorShape input) {
  const size_t positions = self->is_linear ? CHUNK : self->width * self->height;
  return (positions * input.channels + OZ_INTEGER_ROWS * self->product.row_step) * sizeof(gint16);
}

/* For the outputs from position `first` on. */
static void multiply(const OzCpuDirect *self, const OzCpuCall *call, const gint16 *a, float unit,
                     size_t first, size_t count) {
  OzIntegerProduct p = self->product;
  p.unit = unit;
  p.rows = count;
  for (size_t column = 0; column < p.out_step; column += p.n_columns) {
    p.a = a;
    p.weights = self->weights + column / PANEL * p.panel_step;
    p.bias = self->bias + column;
    p.residual = call->b != NULL ? call->b + first * p.out_step + column : NULL;
    p.out = call->out + first * p.out_step + column;
    self->integers->multiply(&p);
    a += call->a_shape.channels / call->node->conv.groups;
  }
}

static void run_linear(const OzCpuDirect *self, const OzCpuCall *call, gint16 *rounded) {
  const size_t positions = oz_shape_positions(call->a_shape), channels = call->a_shape.channels;
  for (size_t first = 0; first < positions; first += CHUNK) {
    const size_t count = MIN(CHUNK, positions - first);
    const float *in = call->a + first * channels;
    const float unit = self->integers->find_unit(in, count * channels, self->product.n_inputs);
    self->integers->round_inputs(in, count * channels, unit, rounded);
    multiply(self, call, rounded, unit, first, count);
  }
}

static void run_convolution(const OzCpuDirect *self, const OzCpuCall *call, gint16 *rounded) {
  const OzConv *conv = &call->node->conv;
  const size_t channels = call->a_shape.channels, line = self->width * channels;
  const size_t inner = call->a_shape.size[2] * channels, margin = conv->padding[2] * channels;
  const float unit = self->integers->find_unit(call->a, oz_shape_count(call->a_shape),
                                               self->product.n_taps * self->product.n_inputs);
  gint16 *row = rounded;
  for (int y = -conv->padding[1]; y < call->a_shape.size[1] + conv->padding[1]; y++, row += line) {
    if (y < 0 || y >= call->a_shape.size[1]) {
      memset(row, 0, line * sizeof *row);
      continue;
    }
    memset(row, 0, margin * sizeof *row);
    self->integers->round_inputs(call->a + y * inner, inner, unit, row + margin);
    memset(row + margin + inner, 0, margin * sizeof *row);
  }
  const size_t rows = call->node->shape.size[1], columns = call->node->shape.size[2];
  for (size_t y = 0; y < rows; y++)
    multiply(self, call, rounded + y * conv->stride[1] * line, unit, y * columns, columns);
}

void oz_cpu_direct_run(const OzCpuDirect *self, const OzCpuCall *call, void *scratch) {
  if (self->is_linear)
    run_linear(self, call, scratch);
  else
    run_convolution(self, call, scratch);
}
