/* The operations whose cost is that of moving their operands. */
#include <math.h>

#include "engine/nn/cpu/oz-cpu-forms.h"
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

/* These two take a vector's worth of positions, since one position alone is a long chain of results
 * that wait for each other. Only `count` of them exist. */
static inline OzSimd means_of(const float *in, size_t count, size_t channels) {
  OzSimd sums[OZ_LANES] = {0};
  size_t c = 0;
  for (; c + OZ_LANES <= channels; c += OZ_LANES)
    for (size_t p = 0; p < OZ_LANES; p++)
      sums[p] += oz_simd_load(in + MIN(p, count - 1) * channels + c);
  OzSimd sum = oz_simd_sum_each(sums);
  for (; c < channels; c++)
    for (size_t p = 0; p < count; p++)
      sum[p] += in[p * channels + c];
  return sum * (1 / (float)channels);
}

static inline OzSimd variances_of(const float *in, size_t count, size_t channels,
                                  const float *means) {
  OzSimd sums[OZ_LANES] = {0};
  size_t c = 0;
  for (; c + OZ_LANES <= channels; c += OZ_LANES) {
    for (size_t p = 0; p < OZ_LANES; p++) {
      const OzSimd deviation = oz_simd_load(in + MIN(p, count - 1) * channels + c) - means[p];
      sums[p] += deviation * deviation;
    }
  }
  OzSimd sum = oz_simd_sum_each(sums);
  for (; c < channels; c++)
    for (size_t p = 0; p < count; p++)
      sum[p] += (in[p * channels + c] - means[p]) * (in[p * channels + c] - means[p]);
  return sum * (1 / (float)channels);
}

static inline __attribute__((always_inline)) void
normalise(const OzNode *node, const float *restrict in, size_t count, float *restrict out) {
  const size_t channels = node->shape.channels;
  float means[OZ_LANES], scales[OZ_LANES];
  oz_simd_store(means, means_of(in, count, channels));
  oz_simd_store(scales, variances_of(in, count, channels, means) + OZ_NORM_EPSILON);
#pragma omp simd
  for (size_t p = 0; p < OZ_LANES; p++)
    scales[p] = 1 / sqrtf(scales[p]);
  size_t c = 0;
  for (; c + OZ_LANES <= channels; c += OZ_LANES) {
    const OzSimd weight = oz_simd_load(node->weight + c), bias = oz_simd_load(node->bias + c);
    for (size_t p = 0, at = c; p < count; p++, at += channels)
      oz_simd_store(out + at, (oz_simd_load(in + at) - means[p]) * scales[p] * weight + bias);
  }
  for (; c < channels; c++)
    for (size_t p = 0, at = c; p < count; p++, at += channels)
      out[at] = (in[at] - means[p]) * scales[p] * node->weight[c] + node->bias[c];
}

__attribute__((flatten)) static void layer_norm(const OzCpuCall *call) {
  const size_t channels = call->a_shape.channels, positions = oz_shape_positions(call->a_shape);
  size_t p = 0;
  for (; p + OZ_LANES <= positions; p += OZ_LANES)
    normalise(call->node, call->a + p * channels, OZ_LANES, call->out + p * channels);
  if (p < positions)
    normalise(call->node, call->a + p * channels, positions - p, call->out + p * channels);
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
  const size_t channels = call->a_shape.channels, positions = oz_shape_positions(call->a_shape);
  for (size_t first = 0; first < positions; first += OZ_LANES) {
    const size_t count = MIN(OZ_LANES, positions - first);
    const float *in = call->a + first * channels;
    OzSimd peaks[OZ_LANES];
    size_t c = 0;
    for (size_t p = 0; p < OZ_LANES; p++)
      peaks[p] = (OzSimd){0} - INFINITY;
    for (; c + OZ_LANES <= channels; c += OZ_LANES)
      for (size_t p = 0; p < OZ_LANES; p++)
        peaks[p] = oz_simd_max(peaks[p], oz_simd_load(in + MIN(p, count - 1) * channels + c));
    oz_simd_transpose(peaks);
    for (size_t lane = 1; lane < OZ_LANES; lane++)
      peaks[0] = oz_simd_max(peaks[0], peaks[lane]);
    const OzSimd means = means_of(in, count, channels);
    for (size_t p = 0; p < count; p++) {
      float peak = peaks[0][p];
      for (size_t rest = c; rest < channels; rest++)
        peak = MAX(peak, in[p * channels + rest]);
      call->out[2 * (first + p)] = means[p];
      call->out[2 * (first + p) + 1] = peak;
    }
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

void OZ_FOR_LANES(oz_cpu_compute)(const OzCpuCall *call) {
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
