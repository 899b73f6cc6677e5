/* The operations that a team of threads does together on one patch. Every thread of an OpenMP team
 * calls them, and they end in a barrier. How the work is divided does not change the result. */
#pragma once

#include "engine/nn/oz-graph.h"

/* One node's operands. */
typedef struct {
  const OzNode *node;
  OzTensorShape a_shape, b_shape;
  const float *a, *b;
  float *out;
} OzCpuCall;

/* An instance norm's statistics are gathered in at most so many parts. */
#define OZ_NORM_PARTS 256

/* For each channel: a mean and a sum of squared deviations from each part, a scale and a mean. */
static inline size_t oz_cpu_norm_scratch_count(OzTensorShape shape) {
  return (size_t)(2 * OZ_NORM_PARTS + 2) * shape.channels;
}

/* Each exists for vectors of 4 floats and, on x86-64, of 8 (AVX2) and 16 (AVX-512). A convolution's
 * scratch is the calling thread's own; a norm's is the team's. */
#define OZ_DECLARE_PATCH_OPS(lanes)                                                                \
  size_t oz_cpu_patch_conv_scratch_count_##lanes(const OzNode *node, OzTensorShape input);         \
  void oz_cpu_patch_conv_##lanes(const OzCpuCall *call, float *scratch);                           \
  void oz_cpu_patch_norm_##lanes(const OzCpuCall *call, float *scratch);                           \
  void oz_cpu_patch_pool_##lanes(const OzCpuCall *call);

OZ_DECLARE_PATCH_OPS(4)
OZ_DECLARE_PATCH_OPS(8)
OZ_DECLARE_PATCH_OPS(16)
