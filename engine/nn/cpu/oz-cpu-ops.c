/* The operations whose cost is that of moving their operands. */
#include <math.h>

#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-simd.h"

static void activate(OzActivation activation, const float *in, size_t count, float *out) {
  switch (activation) {
  case OZ_IDENTITY:
    memmove(out, in, count * sizeof *out);
    break;
  case OZ_RELU:
    for (size_t i = 0; i < count; i++)
      out[i] = in[i] > 0 ? in[i] : 0;
    break;
  case OZ_LEAKY_RELU:
    for (size_t i = 0; i < count; i++)
      out[i] = in[i] > 0 ? in[i] : OZ_LEAKY_SLOPE * in[i];
    break;
  case OZ_GELU:
    for (size_t i = 0; i < count; i++)
      out[i] = 0.5f * in[i] * (1 + erff(in[i] * (float)M_SQRT1_2));
    break;
  case OZ_SIGMOID:
    for (size_t i = 0; i < count; i++)
      out[i] = 1 / (1 + expf(-in[i]));
    break;
  }
}

static void add(const OzCpuCall *call, const float *b) {
  size_t count = oz_shape_count(call->a_shape);
  for (size_t i = 0; i < count; i++)
    call->out[i] = call->a[i] + b[i];
  if (call->node->activation != OZ_IDENTITY)
    activate(call->node->activation, call->out, count, call->out);
}

static void gate(const OzCpuCall *call) {
  size_t channels = call->a_shape.channels;
  gboolean per_channel =
      oz_shape_count(call->b_shape) == channels && oz_shape_positions(call->b_shape) == 1;
  for (size_t p = 0; p < oz_shape_positions(call->a_shape); p++) {
    const float *restrict in = call->a + p * channels, *restrict gates = call->b;
    float *restrict out = call->out + p * channels;
    if (per_channel)
      for (size_t c = 0; c < channels; c++)
        out[c] = in[c] * gates[c];
    else
      for (size_t c = 0; c < channels; c++)
        out[c] = in[c] * gates[p];
  }
}

static float mean_of(const float *values, size_t count) {
  OzSimd sums = {0};
  size_t i = 0;
  for (; i + OZ_LANES <= count; i += OZ_LANES)
    sums += oz_simd_load(values + i);
  float sum = oz_simd_sum(sums);
  for (; i < count; i++)
    sum += values[i];
  return sum * (1 / (float)count);
}

static float variance_of(const float *values, size_t count, float mean) {
  OzSimd sums = {0};
  size_t i = 0;
  for (; i + OZ_LANES <= count; i += OZ_LANES) {
    OzSimd deviation = oz_simd_load(values + i) - mean;
    sums += deviation * deviation;
  }
  float sum = oz_simd_sum(sums);
  for (; i < count; i++)
    sum += (values[i] - mean) * (values[i] - mean);
  return sum * (1 / (float)count);
}

/* Each step is taken for several positions at a time, since one position alone is a long chain of
 * results that wait for each other. */
static void layer_norm(const OzCpuCall *call) {
  enum { GROUP = 16 };
  size_t channels = call->a_shape.channels, positions = oz_shape_positions(call->a_shape);
  const float *restrict weight = call->node->weight, *restrict bias = call->node->bias;
  for (size_t first = 0; first < positions; first += GROUP) {
    size_t count = MIN(GROUP, positions - first);
    const float *restrict in = call->a + first * channels;
    float *restrict out = call->out + first * channels;
    float mean[GROUP], scale[GROUP] = {0};
    for (size_t p = 0; p < count; p++)
      mean[p] = mean_of(in + p * channels, channels);
    for (size_t p = 0; p < count; p++)
      scale[p] = variance_of(in + p * channels, channels, mean[p]);
    for (size_t p = 0; p < GROUP; p++)
      scale[p] = 1 / sqrtf(scale[p] + OZ_NORM_EPSILON);
    for (size_t p = 0; p < count; p++, in += channels, out += channels)
      for (size_t c = 0; c < channels; c++)
        out[c] = (in[c] - mean[p]) * scale[p] * weight[c] + bias[c];
  }
}

static void block_mean(const OzCpuCall *call) {
  OzTensorShape shape = call->node->shape;
  size_t factor = call->node->factor, channels = shape.channels, width = shape.size[2];
  float share = 1 / (float)(factor * factor);
  const float *restrict in = call->a;
  memset(call->out, 0, oz_shape_count(shape) * sizeof(float));
  for (size_t row = 0; row < (size_t)shape.size[0] * shape.size[1] * factor; row++) {
    float *restrict out = call->out + row / factor * width * channels;
    for (size_t column = 0; column < width; column++, out += channels)
      for (size_t i = 0; i < factor; i++, in += channels)
        for (size_t c = 0; c < channels; c++)
          out[c] += share * in[c];
  }
}

static void global_pool(const OzCpuCall *call) {
  size_t channels = call->a_shape.channels, positions = oz_shape_positions(call->a_shape);
  float *restrict out = call->out;
  memcpy(out, call->a, channels * sizeof *out);
  for (size_t p = 1; p < positions; p++) {
    const float *restrict in = call->a + p * channels;
    if (call->node->op == OZ_OP_GLOBAL_MAX)
      for (size_t c = 0; c < channels; c++)
        out[c] = MAX(out[c], in[c]);
    else
      for (size_t c = 0; c < channels; c++)
        out[c] += in[c];
  }
  if (call->node->op == OZ_OP_GLOBAL_MEAN)
    for (size_t c = 0; c < channels; c++)
      out[c] /= (float)positions;
}

static void mean_and_max(const OzCpuCall *call) {
  size_t channels = call->a_shape.channels;
  for (size_t p = 0; p < oz_shape_positions(call->a_shape); p++) {
    const float *in = call->a + p * channels;
    float peak = in[0];
#pragma omp simd reduction(max : peak)
    for (size_t c = 0; c < channels; c++)
      peak = MAX(peak, in[c]);
    call->out[2 * p] = mean_of(in, channels);
    call->out[2 * p + 1] = peak;
  }
}

static void concat(const OzCpuCall *call) {
  size_t first = call->a_shape.channels, second = call->b_shape.channels;
  for (size_t p = 0; p < oz_shape_positions(call->a_shape); p++) {
    float *out = call->out + p * (first + second);
    memcpy(out, call->a + p * first, first * sizeof *out);
    memcpy(out + first, call->b + p * second, second * sizeof *out);
  }
}

/* Either way, each row of a block is one run of elements in both tensors. */
static void rearrange(const OzCpuCall *call) {
  gboolean to_space = call->node->op == OZ_OP_DEPTH_TO_SPACE;
  OzTensorShape deep = to_space ? call->a_shape : call->node->shape;
  size_t factor = call->node->factor, width = deep.size[2], run = deep.channels / factor;
  size_t in_deep = 0;
  for (size_t row = 0; row < (size_t)deep.size[0] * deep.size[1]; row++) {
    for (size_t column = 0; column < width; column++) {
      for (size_t i = 0; i < factor; i++, in_deep += run) {
        size_t in_wide = ((row * factor + i) * width + column) * run;
        memcpy(call->out + (to_space ? in_wide : in_deep), call->a + (to_space ? in_deep : in_wide),
               run * sizeof(float));
      }
    }
  }
}

static void mirror(const OzCpuCall *call) {
  const size_t rows = call->a_shape.size[1], columns = call->a_shape.size[2];
  const size_t channels = call->a_shape.channels;
  float *restrict out = call->out;
  for (size_t row = 0; row < rows; row++) {
    for (size_t column = 0; column < columns; column++) {
      size_t y = call->node->mirror & OZ_MIRROR_ROWS ? rows - 1 - row : row;
      size_t x = call->node->mirror & OZ_MIRROR_COLUMNS ? columns - 1 - column : column;
      for (size_t c = 0; c < channels; c++)
        *out++ = call->a[(y * columns + x) * channels + c];
    }
  }
}

OZ_VECTORISED(void, compute, (const OzCpuCall *call), (call)) {
  switch (call->node->op) {
  case OZ_OP_ACTIVATE:
    activate(call->node->activation, call->a, oz_shape_count(call->a_shape), call->out);
    break;
  case OZ_OP_ADD:
    add(call, call->b);
    break;
  case OZ_OP_ADD_CONSTANT:
    add(call, call->node->weight);
    break;
  case OZ_OP_MIRROR:
    mirror(call);
    break;
  case OZ_OP_MUL:
    gate(call);
    break;
  case OZ_OP_LAYER_NORM:
    layer_norm(call);
    break;
  case OZ_OP_AVG_POOL_2D:
    block_mean(call);
    break;
  case OZ_OP_GLOBAL_MEAN:
  case OZ_OP_GLOBAL_MAX:
    global_pool(call);
    break;
  case OZ_OP_MEAN_AND_MAX:
    mean_and_max(call);
    break;
  case OZ_OP_CONCAT:
    concat(call);
    break;
  case OZ_OP_DEPTH_TO_SPACE:
  case OZ_OP_SPACE_TO_DEPTH:
    rearrange(call);
    break;
  case OZ_OP_INPUT:
  case OZ_OP_CONV:
  case OZ_OP_ATTENTION:
  case OZ_OP_INSTANCE_NORM:
  case OZ_OP_POOL:
    g_assert_not_reached();
  }
}

void oz_cpu_compute(const OzCpuCall *call) {
  compute(call);
}
