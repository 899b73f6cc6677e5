/* Convolutions of a patch, as products of a few rows of inputs with panels of weights.
 *
 * A kernel of 3 by 3 in the plane takes Winograd's method, and its taps along the depth are summed
 * between the transforms. The weights are transformed as they are needed, for a block of outputs at
 * a time, since keeping them so would take four times the model's memory. Any other kernel takes
 * rows of all the inputs that each output reads. */
#include "engine/nn/cpu/oz-cpu-gemm.h"
#include "engine/nn/cpu/oz-cpu-patch.h"
#include "engine/nn/cpu/oz-winograd-transforms.h"

#define PANEL ((size_t)OZ_PANEL)
#define BLOCK (2 * PANEL) /* outputs at a time */
#define ROWS ((size_t)48) /* at a time */
#define MAX_PLANES 16     /* among the rows of tiles */
#define LEAST_TILES 16    /* fewer do not repay transforming the weights */

static size_t count_parts(size_t count, size_t each) {
  return (count + each - 1) / each;
}

/* How Winograd's method divides a convolution. A chunk is `n_tiles` tiles in each of `n_planes`
 * planes. The extra PANEL in each step keeps the 36 points from competing for the same few lines of
 * the cache. */
typedef struct {
  size_t across, per_plane; /* tiles */
  size_t n_planes, n_tiles, n_taps;
  size_t block_step, input_step, weight_step, product_step;
} Tiling;

static gboolean find_tiling(const OzNode *node, OzTensorShape input, Tiling *t) {
  const int taps = node->conv.kernel[0];
  const OzConv plain = {{taps, 3, 3}, {1, 1, 1}, {1, 1, 1}, {taps / 2, 1, 1}, 1, FALSE};
  t->across = count_parts(input.size[2], OUT);
  t->per_plane = t->across * count_parts(input.size[1], OUT);
  t->n_planes = taps == 1 ? 1 : count_parts(input.size[0], count_parts(input.size[0], MAX_PLANES));
  t->n_tiles = MIN(ROWS / t->n_planes, t->per_plane);
  t->n_taps = taps;
  t->block_step = ((t->n_planes + taps - 1) * t->n_tiles + OZ_GEMM_ROWS) * PANEL;
  t->input_step = input.channels / PANEL * t->block_step + PANEL;
  t->weight_step = t->n_taps * input.channels * BLOCK + PANEL;
  t->product_step = ROWS * BLOCK + PANEL;
  return memcmp(&node->conv, &plain, sizeof plain) == 0 && taps % 2 == 1 &&
         input.channels % PANEL == 0 && t->per_plane * input.size[0] >= LEAST_TILES;
}

typedef struct {
  const OzCpuCall *call;
  Tiling tiling;
  float *weights, *inputs, *products, *zeros;
  size_t first_output, n_outputs;
  size_t first_plane, n_planes, first_tile, n_tiles;
} Chunk;

static void transform_weights(const Chunk *chunk) {
  const OzNode *node = chunk->call->node;
  const int inputs = chunk->call->a_shape.channels;
  for (size_t o = 0; o < chunk->n_outputs; o += OZ_LANES) {
    for (size_t tap = 0; tap < chunk->tiling.n_taps; tap++) {
      const float *from =
          node->weight + oz_panel_index(&node->conv, inputs, chunk->first_output + o, 9 * tap, 0);
      float *to =
          chunk->weights + (o / PANEL * chunk->tiling.n_taps + tap) * inputs * PANEL + o % PANEL;
      for (int i = 0; i < inputs; i++, from += PANEL, to += PANEL) {
        OzSimd taps[3][3];
        for (size_t k = 0; k < 9; k++)
          taps[k / 3][k % 3] = oz_simd_load(from + k * inputs * PANEL);
        transform_kernel(taps, to, chunk->tiling.weight_step);
      }
    }
  }
}

static void read_tile(const Chunk *chunk, int z, size_t tile, float *out) {
  const OzTensorShape shape = chunk->call->a_shape;
  const int top = (int)(tile / chunk->tiling.across) * OUT - 1;
  const int left = (int)(tile % chunk->tiling.across) * OUT - 1;
  const float *pixels[IN][IN];
  for (int i = 0, y = top; i < IN; i++, y++) {
    const gboolean has_row = z >= 0 && z < shape.size[0] && y >= 0 && y < shape.size[1];
    const ptrdiff_t row = ((ptrdiff_t)z * shape.size[1] + y) * shape.size[2];
    for (int j = 0, x = left; j < IN; j++, x++)
      pixels[i][j] = has_row && x >= 0 && x < shape.size[2]
                         ? chunk->call->a + (row + x) * shape.channels
                         : chunk->zeros;
  }
  for (size_t c = 0; c < (size_t)shape.channels; c += OZ_LANES)
    transform_pixels(pixels, c, out + c / PANEL * chunk->tiling.block_step + c % PANEL,
                     chunk->tiling.input_step);
}

static void write_tile(const Chunk *chunk, size_t z, size_t tile, const float *products) {
  const OzTensorShape shape = chunk->call->node->shape;
  const size_t top = tile / chunk->tiling.across * OUT, left = tile % chunk->tiling.across * OUT;
  const size_t rows = shape.size[1] - top, columns = shape.size[2] - left;
  const size_t start = ((z * shape.size[1] + top) * shape.size[2] + left) * shape.channels;
  const float *residual = chunk->call->b;
  float *out = chunk->call->out;
  for (size_t o = 0; o < chunk->n_outputs; o += OZ_LANES) {
    OzSimd result[OUT][OUT];
    transform_products(products + o, chunk->tiling.product_step, result);
    const OzSimd bias = oz_simd_load(chunk->call->node->bias + chunk->first_output + o);
    for (size_t i = 0; i < OUT; i++) {
      for (size_t j = 0; j < OUT; j++) {
        if (i >= rows || j >= columns)
          continue;
        const size_t at =
            start + (i * shape.size[2] + j) * shape.channels + chunk->first_output + o;
        const OzSimd value = result[i][j] + bias;
        oz_simd_store(out + at, residual != NULL ? value + oz_simd_load(residual + at) : value);
      }
    }
  }
}

/* Asks memory for one point's share of what the chunk will write and the next will read. Their rows
 * are too short and far apart for the processor to foresee, unless they have many channels. */
static void read_ahead(const Chunk *chunk, size_t point) {
  const OzCpuCall *call = chunk->call;
  const Tiling *t = &chunk->tiling;
  const size_t depth = call->a_shape.size[0], height = call->a_shape.size[1];
  const size_t width = call->a_shape.size[2], positions = depth * height * width;
  const size_t inputs = call->a_shape.channels, outputs = call->node->shape.channels;
  const size_t top = chunk->first_tile / t->across * OUT,
               left = chunk->first_tile % t->across * OUT;
  const size_t corner = (chunk->first_plane * height + top) * width + left, run = t->n_tiles * OUT;
  const size_t next = corner + run + 1 - width - t->n_taps / 2 * height * width;
  for (size_t row = point; row < (chunk->n_planes + t->n_taps - 1) * IN; row += POINTS) {
    const size_t first = next + (row / IN * height + row % IN) * width;
    for (size_t i = 0; first < positions && i < MIN(run, positions - first) * inputs; i += PANEL)
      __builtin_prefetch(call->a + first * inputs + i, 0, 2);
  }
  for (size_t row = point; row < chunk->n_planes * OUT; row += POINTS) {
    const size_t first = corner + (row / OUT * height + row % OUT) * width;
    for (size_t at = first; at < MIN(first + run, positions); at++)
      for (size_t o = 0; o < chunk->n_outputs; o += PANEL)
        __builtin_prefetch(call->out + at * outputs + chunk->first_output + o, 1, 2);
  }
}

static void convolve_chunk(const Chunk *chunk) {
  const Tiling *t = &chunk->tiling;
  const size_t inputs = chunk->call->a_shape.channels, n_tiles = chunk->n_tiles;
  for (size_t plane = 0; plane < chunk->n_planes + t->n_taps - 1; plane++)
    for (size_t i = 0; i < n_tiles; i++)
      read_tile(chunk, (int)(chunk->first_plane + plane) - (int)(t->n_taps / 2),
                chunk->first_tile + i, chunk->inputs + (plane * n_tiles + i) * PANEL);
  for (size_t point = 0; point < POINTS; point++) {
    if (inputs <= BLOCK)
      read_ahead(chunk, point);
    OZ_FOR_LANES(oz_cpu_gemm)
    (&(OzCpuProduct){.a = chunk->inputs + point * t->input_step,
                     .weights = chunk->weights + point * t->weight_step,
                     .out = chunk->products + point * t->product_step,
                     .rows = chunk->n_planes * n_tiles,
                     .n_taps = t->n_taps,
                     .tap_step = n_tiles * PANEL,
                     .n_inputs = inputs,
                     .block_step = t->block_step,
                     .n_columns = chunk->n_outputs,
                     .out_step = BLOCK,
                     .panel_step = t->n_taps * inputs * PANEL});
  }
  for (size_t plane = 0; plane < chunk->n_planes; plane++)
    for (size_t i = 0; i < n_tiles; i++)
      write_tile(chunk, chunk->first_plane + plane, chunk->first_tile + i,
                 chunk->products + (plane * n_tiles + i) * BLOCK);
}

static void convolve_tiles(const OzCpuCall *call, Tiling t, float *scratch) {
  const size_t depth = call->a_shape.size[0], outputs = call->node->shape.channels;
  Chunk chunk = {.call = call, .tiling = t, .weights = scratch};
  chunk.products = chunk.weights + POINTS * t.weight_step;
  chunk.inputs = chunk.products + POINTS * t.product_step;
  chunk.zeros = chunk.inputs + POINTS * t.input_step;
  memset(chunk.inputs, 0, (POINTS * t.input_step + call->a_shape.channels) * sizeof(float));

  const size_t in_plane = count_parts(t.per_plane, t.n_tiles);
  const size_t n_chunks = in_plane * count_parts(depth, t.n_planes);
#pragma omp for schedule(guided)
  for (size_t n = 0; n < count_parts(outputs, BLOCK) * n_chunks; n++) {
    if (chunk.n_outputs == 0 || chunk.first_output != n / n_chunks * BLOCK) {
      chunk.first_output = n / n_chunks * BLOCK;
      chunk.n_outputs = MIN(BLOCK, outputs - chunk.first_output);
      transform_weights(&chunk);
    }
    chunk.first_plane = n % n_chunks / in_plane * t.n_planes;
    chunk.n_planes = MIN(t.n_planes, depth - chunk.first_plane);
    chunk.first_tile = n % in_plane * t.n_tiles;
    chunk.n_tiles = MIN(t.n_tiles, t.per_plane - chunk.first_tile);
    convolve_chunk(&chunk);
  }
}

/* Of the other way's rows of inputs. */
#define ROW_BLOCK_STEP ((ROWS + 1) * PANEL)

static void find_place(const int size[3], size_t position, int place[3]) {
  place[0] = (int)(position / size[2] / size[1]);
  place[1] = (int)(position / size[2] % size[1]);
  place[2] = (int)(position % size[2]);
}

static void advance(const int size[3], int place[3]) {
  for (int axis = 2; axis >= 0 && ++place[axis] == size[axis]; axis--)
    place[axis] = 0;
}

/* All that the output at `place` reads, tap by tap. */
static void gather_row(const OzCpuCall *call, const OzConv *conv, const int place[3],
                       float *restrict row) {
  const int *size = call->a_shape.size;
  const size_t channels = call->a_shape.channels;
  int low[3];
  for (int axis = 0; axis < 3; axis++)
    low[axis] = place[axis] * conv->stride[axis] - conv->padding[axis];
  size_t k = 0;
  for (int z = low[0]; z < low[0] + conv->kernel[0]; z++) {
    for (int y = low[1]; y < low[1] + conv->kernel[1]; y++) {
      const gboolean has_row = z >= 0 && z < size[0] && y >= 0 && y < size[1];
      for (int x = low[2]; x < low[2] + conv->kernel[2]; x++) {
        const gboolean exists = has_row && x >= 0 && x < size[2];
        const size_t at = (((size_t)z * size[1] + y) * size[2] + x) * channels;
        if (channels % PANEL == 0)
          for (size_t c = 0; c < channels; c += OZ_LANES, k += OZ_LANES)
            oz_simd_store(row + k / PANEL * ROW_BLOCK_STEP + k % PANEL,
                          exists ? oz_simd_load(call->a + at + c) : (OzSimd){0});
        else
          for (size_t c = 0; c < channels; c++, k++)
            row[k / PANEL * ROW_BLOCK_STEP + k % PANEL] = exists ? call->a[at + c] : 0;
      }
    }
  }
}

/* The same for most of a network's first layer, where finding the taps would take far longer than
 * multiplying them. FALSE if the output is not of that kind. */
static gboolean gather_scan_row(const OzCpuCall *call, const OzConv *conv, const int place[3],
                                float *restrict row) {
  const int *size = call->a_shape.size;
  if (call->a_shape.channels != 1 || conv->kernel[0] > 3 || conv->kernel[1] != 3 ||
      conv->kernel[2] != 3)
    return FALSE;
  size_t corner = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int low = place[axis] * conv->stride[axis] - conv->padding[axis];
    if (low < 0 || low + conv->kernel[axis] > size[axis])
      return FALSE;
    corner = corner * size[axis] + low;
  }
  const float *plane = call->a + corner;
  for (size_t z = 0; z < 3 && z < (size_t)conv->kernel[0]; z++, plane += (size_t)size[1] * size[2])
    for (size_t y = 0; y < 3; y++)
      for (size_t x = 0, k = 9 * z + 3 * y; x < 3; x++, k++)
        row[k / PANEL * ROW_BLOCK_STEP + k % PANEL] = plane[y * size[2] + x];
  return TRUE;
}

/* `starts` has each row's first element in the result. */
static void write_rows(const OzCpuCall *call, const OzCpuProduct *p, const size_t *starts,
                       size_t offset, size_t first_output) {
  const float *residual = call->b, *bias = call->node->bias + first_output;
  float *out = call->out;
  for (size_t r = 0; r < p->rows; r++) {
    for (size_t o = 0; o < p->n_columns; o += OZ_LANES) {
      const size_t at = starts[r] + offset + first_output + o;
      const OzSimd value = oz_simd_load(p->out + r * BLOCK + o) + oz_simd_load(bias + o);
      oz_simd_store(out + at, residual != NULL ? value + oz_simd_load(residual + at) : value);
    }
  }
}

/* A transposed convolution is one of 1 by 1 for each place in the block that a voxel becomes. */
static void convolve_rows(const OzCpuCall *call, float *scratch) {
  const OzNode *node = call->node;
  const OzConv single = oz_conv_pointwise();
  const OzConv *conv = node->conv.transposed ? &single : &node->conv;
  const int *block = node->conv.transposed ? node->conv.kernel : single.kernel;
  const OzTensorShape walked = node->conv.transposed ? call->a_shape : node->shape,
                      out = node->shape;
  const int inputs = call->a_shape.channels;
  const size_t positions = oz_shape_positions(walked), n_chunks = count_parts(positions, ROWS);
  /* Where there are few chunks, each block of outputs is a task of its own. */
  const size_t each = n_chunks < 64 ? BLOCK : (size_t)out.channels;
  float *rows = scratch + ROWS * BLOCK;
  OzCpuProduct p = {.a = rows,
                    .out = scratch,
                    .n_taps = 1,
                    .n_inputs = oz_panel_length(conv, inputs),
                    .out_step = BLOCK,
                    .block_step = ROW_BLOCK_STEP,
                    .panel_step = oz_panel_length(&node->conv, inputs) * PANEL};
  memset(rows, 0, p.n_inputs / PANEL * ROW_BLOCK_STEP * sizeof *rows);
  size_t starts[ROWS] = {0}, gathered = n_chunks;
  const size_t n_groups = count_parts(out.channels, each);

#pragma omp for schedule(guided)
  for (size_t n = 0; n < n_chunks * n_groups; n++) {
    if (gathered != n / n_groups) {
      gathered = n / n_groups;
      p.rows = MIN(ROWS, positions - gathered * ROWS);
      int at[3];
      find_place(walked.size, gathered * ROWS, at);
      for (size_t r = 0; r < p.rows; r++, advance(walked.size, at)) {
        if (!gather_scan_row(call, conv, at, rows + r * PANEL))
          gather_row(call, conv, at, rows + r * PANEL);
        starts[r] =
            (((size_t)at[0] * block[0] * out.size[1] + (size_t)at[1] * block[1]) * out.size[2] +
             (size_t)at[2] * block[2]) *
            out.channels;
      }
    }
    const size_t first = n % n_groups * each, end = MIN(first + each, (size_t)out.channels);
    int at[3] = {0};
    for (int tap = 0; tap < block[0] * block[1] * block[2]; tap++, advance(block, at)) {
      const size_t offset =
          (((size_t)at[0] * out.size[1] + at[1]) * out.size[2] + at[2]) * out.channels;
      for (size_t o = first; o < end; o += BLOCK) {
        p.weights = node->weight + oz_panel_index(&node->conv, inputs, o, tap, 0);
        p.n_columns = MIN(BLOCK, end - o);
        OZ_FOR_LANES(oz_cpu_gemm)(&p);
        write_rows(call, &p, starts, offset, o);
      }
    }
  }
}

size_t OZ_FOR_LANES(oz_cpu_patch_conv_scratch_count)(const OzNode *node, OzTensorShape input) {
  Tiling t;
  if (find_tiling(node, input, &t))
    return POINTS * (t.weight_step + t.product_step + t.input_step) + input.channels;
  return ROWS * BLOCK + oz_panel_length(&node->conv, input.channels) / PANEL * ROW_BLOCK_STEP;
}

void OZ_FOR_LANES(oz_cpu_patch_conv)(const OzCpuCall *call, float *scratch) {
  Tiling tiling;
  if (find_tiling(call->node, call->a_shape, &tiling))
    convolve_tiles(call, tiling, scratch);
  else
    convolve_rows(call, scratch);
}
