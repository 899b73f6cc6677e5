/* The operations on a slice that are compiled for vectors of 4 floats and, on x86-64, of 8 (AVX2)
 * and 16 (AVX-512). */
#pragma once

#include "engine/nn/cpu/oz-cpu-patch.h"

/* Some of a plane's tiles for Winograd's method, counted along its rows, and where their 36 points
 * lie. Within a point, each panel of channels lies `block_step` after the one before. */
typedef struct {
  int first, count;
  float *points;
  size_t point_step, tile_step, block_step;
} OzCpuTiles;

/* `compute` does every operation but convolution and attention. For the others, the width of a head
 * or the channels must be whole vectors. `zeros` has a value for each channel. */
#define OZ_DECLARE_SLICE_OPS(lanes)                                                                \
  void oz_cpu_compute_##lanes(const OzCpuCall *call);                                              \
  void oz_cpu_attention_##lanes(const OzCpuCall *call, float *scratch);                            \
  void oz_cpu_read_tiles_##lanes(const OzCpuCall *call, const OzCpuTiles *tiles,                   \
                                 const float *zeros);                                              \
  void oz_cpu_write_tiles_##lanes(const OzCpuCall *call, const OzCpuTiles *tiles);

OZ_DECLARE_SLICE_OPS(4)
OZ_DECLARE_SLICE_OPS(8)
OZ_DECLARE_SLICE_OPS(16)

/* The widest vectors, of at most `lanes`, that divide `count`, which is a multiple of 4. */
static inline int oz_cpu_lanes_dividing(size_t count, int lanes) {
  while (count % lanes != 0)
    lanes /= 2;
  return lanes;
}

/* A window's tokens, rounded up to whole vectors of any width. */
static inline size_t oz_cpu_attention_tokens(const OzAttention *attention) {
  return ((size_t)attention->window * attention->window + OZ_PANEL - 1) / OZ_PANEL * OZ_PANEL;
}

static inline size_t oz_cpu_attention_scratch_size(const OzAttention *attention) {
  const size_t tokens = oz_cpu_attention_tokens(attention);
  return tokens * (7 * (size_t)attention->head_width + tokens + 1) * sizeof(float);
}
