/* Between a scan's slices and the network's planes. */
#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-simd.h"

static size_t padded_width(const OzSampling *sampling) {
  return ((size_t)sampling->axes.size[0] + OZ_LANES - 1) / OZ_LANES * OZ_LANES;
}

size_t oz_cpu_volume_scratch_size(const OzSampling *sampling, OzTensorShape scores) {
  size_t resampling = (size_t)(sampling->rows.taps + 2 * OZ_LANES) * padded_width(sampling);
  size_t labelling = oz_shape_count(scores) + oz_shape_positions(scores) + scores.size[2];
  return MAX(resampling, labelling) * sizeof(float);
}

static void read_row(const OzSampling *sampling, int y, int z, float *restrict row) {
  const OzAxes *axes = &sampling->axes;
  const float low = sampling->window[0], scale = 1 / (sampling->window[1] - low);
  ptrdiff_t first = oz_axes_index(axes, 0, y, z);
  /* The compiler finds the forward case by itself. */
  if (axes->stride[0] == -1)
    oz_voxels_read(&sampling->voxels, first, -1, axes->size[0], row);
  else
    oz_voxels_read(&sampling->voxels, first, axes->stride[0], axes->size[0], row);
  for (int x = 0; x < axes->size[0]; x++) {
    float value = (row[x] - low) * scale;
    value = value > 0 ? value : 0;
    row[x] = value < 1 ? value : 1;
  }
}

static void add_scaled(float *restrict sum, float weight, const float *restrict values,
                       size_t count) {
  for (size_t i = 0; i < count; i++)
    sum[i] += weight * values[i];
}

/* Takes a vector's worth of rows at a time, each in a lane, of which `n_rows` are wanted. `turned`
 * has as much room as `rows`. */
static void filter_columns(const OzFilter *columns, const float *rows, size_t width, int n_rows,
                           float *turned, float *out) {
  OzSimd block[OZ_LANES];
  for (size_t x = 0; x < width; x += OZ_LANES) {
    for (size_t r = 0; r < OZ_LANES; r++)
      block[r] = oz_simd_load(rows + r * width + x);
    oz_simd_transpose(block);
    for (size_t i = 0; i < OZ_LANES; i++)
      oz_simd_store(turned + (x + i) * OZ_LANES, block[i]);
  }
  const size_t count = columns->count, taps = columns->taps;
  for (size_t x = 0; x < count; x += OZ_LANES) {
    OzSimd sums[OZ_LANES] = {0};
    for (size_t t = 0; t < taps; t++) {
      for (size_t i = 0; i < OZ_LANES; i++) {
        const size_t column = MIN(x + i, count - 1);
        sums[i] += columns->weights[column * taps + t] *
                   oz_simd_load(turned + (columns->first[column] + t) * OZ_LANES);
      }
    }
    oz_simd_transpose(sums);
    memcpy(block, sums, sizeof block);
    for (int r = 0; r < n_rows; r++) {
      if (x + OZ_LANES <= count)
        oz_simd_store(out + r * count + x, block[r]);
      else
        memcpy(out + r * count + x, &block[r], (count - x) * sizeof *out);
    }
  }
}

OZ_VECTORISED(void, resample, (const OzSampling *sampling, int slice, float *out, float *scratch),
              (sampling, slice, out, scratch)) {
  const OzFilter *rows = &sampling->rows, *columns = &sampling->columns;
  const size_t width = padded_width(sampling);
  float *blends = scratch, *turned = blends + OZ_LANES * width;
  const OzCpuRing recent = {turned + OZ_LANES * width, width, rows->taps};
  for (int top = 0, unread = 0; top < rows->count; top += OZ_LANES) {
    const int n_rows = MIN(OZ_LANES, rows->count - top);
    memset(blends, 0, OZ_LANES * width * sizeof *blends);
    for (int y = top; y < top + n_rows; y++) {
      for (int t = 0; t < rows->taps; t++) {
        const int source = rows->first[y] + t;
        const float weight = rows->weights[y * rows->taps + t];
        if (source >= unread) {
          read_row(sampling, source, slice, oz_cpu_ring_part(&recent, source));
          unread = source + 1;
        }
        add_scaled(blends + (y - top) * width, weight, oz_cpu_ring_part(&recent, source),
                   sampling->axes.size[0]);
      }
    }
    filter_columns(columns, blends, width, n_rows, turned, out + (size_t)top * columns->count);
  }
}

void oz_cpu_resample(const OzSampling *sampling, int slice, float *out, void *scratch) {
  resample(sampling, slice, out, scratch);
}

OZ_VECTORISED(void, gather,
              (const OzFilter *filter, const OzCpuRing *slices, int plane, int channels,
               float *out),
              (filter, slices, plane, channels, out)) {
  enum { RUN = 512 };
  for (size_t start = 0; start < slices->part_size; start += RUN) {
    size_t count = MIN(RUN, slices->part_size - start);
    for (int c = 0, n = plane * channels; c < channels; c++, n++) {
      float sum[RUN] = {0};
      for (int t = 0; t < filter->taps; t++)
        add_scaled(sum, filter->weights[(size_t)n * filter->taps + t],
                   oz_cpu_ring_part(slices, filter->first[n] + t) + start, count);
#pragma GCC unroll 8
      for (size_t i = 0; i < count; i++)
        out[(start + i) * channels + c] = sum[i];
    }
  }
}

void oz_cpu_gather(const OzSampling *sampling, const OzCpuRing *slices, int plane, int channels,
                   float *out) {
  gather(&sampling->neighbours, slices, plane, channels, out);
}

static int best_class(const float *scores, int classes) {
  /* Most of a plane is background, which takes no chain of comparisons to see. */
  typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));
  if (classes >= 4) {
    __auto_type wins = *(const Quad *)(scores + classes - 4) > scores[0];
    for (int c = 1; c + 4 < classes; c += 4)
      wins |= *(const Quad *)(scores + c) > scores[0];
    if ((wins[0] | wins[1] | wins[2] | wins[3]) == 0)
      return 0;
  }
  int best = 0;
  float best_score = scores[0];
  for (int c = 1; c < classes; c++) {
    if (scores[c] > best_score) {
      best_score = scores[c];
      best = c;
    }
  }
  return best;
}

/* `corners` are the scores at the top left, top right, bottom left and bottom right. */
static int best_class_between(const float *const corners[4], float tx, float ty, int classes) {
  int best = 0;
  float best_score = -G_MAXFLOAT;
  for (int c = 0; c < classes; c++) {
    float top = corners[0][c] + tx * (corners[1][c] - corners[0][c]);
    float bottom = corners[2][c] + tx * (corners[3][c] - corners[2][c]);
    float score = top + ty * (bottom - top);
    if (score > best_score) {
      best_score = score;
      best = c;
    }
  }
  return best;
}

/* A class that wins at all four corners of a cell wins everywhere in it. Sets `cells` to that class
 * or to -1, for the cells below a row of scores, and returns whether any is not background. */
static gboolean judge_cells(const int *winners, OzTensorShape shape, int top, int *restrict cells) {
  const int width = shape.size[2];
  const int *above = winners + (size_t)top * width;
  const int *below = top + 1 < shape.size[1] ? above + width : above;
  int any = cells[width - 1] = above[width - 1] == below[width - 1] ? above[width - 1] : -1;
  for (int x = 0; x < width - 1; x++) {
    const int differences =
        (above[x] ^ above[x + 1]) | (above[x] ^ below[x]) | (above[x] ^ below[x + 1]);
    any |= cells[x] = above[x] | -(differences != 0);
  }
  return any != 0;
}

static void label_row(const OzSampling *sampling, const float *scores, const int *cells,
                      OzTensorShape shape, float at_y, guint16 *row) {
  const size_t width = shape.size[2], top = (size_t)at_y,
               bottom = MIN(top + 1, (size_t)shape.size[1] - 1);
  for (int x = 0; x < sampling->axes.size[0]; x++) {
    const float at_x = sampling->score_x[x];
    int best = at_x >= 0 ? cells[(int)at_x] : 0;
    if (best < 0) {
      const size_t left = (size_t)at_x, right = MIN(left + 1, width - 1), n = shape.channels;
      const float *corners[4] = {
          scores + (top * width + left) * n, scores + (top * width + right) * n,
          scores + (bottom * width + left) * n, scores + (bottom * width + right) * n};
      best = best_class_between(corners, at_x - (float)left, at_y - (float)top, shape.channels);
    }
    /* Pages of background stay untouched, and so take no memory. */
    if (best != 0)
      row[x * sampling->axes.stride[0]] = sampling->class_labels[best];
  }
}

void oz_cpu_label(const OzSampling *sampling, const OzCpuRing *scores, OzTensorShape shape,
                  int slice, guint16 *labels, void *scratch) {
  int plane = slice / sampling->plane_step, beyond = slice % sampling->plane_step;
  const float *here = oz_cpu_ring_part(scores, plane);
  float *blend = scratch;
  if (beyond != 0) {
    const float *next = oz_cpu_ring_part(scores, plane + 1);
    float t = (float)beyond / (float)sampling->plane_step;
    for (size_t i = 0; i < scores->part_size; i++)
      blend[i] = here[i] + t * (next[i] - here[i]);
    here = blend;
  }

  int *winners = (int *)(blend + scores->part_size);
  for (size_t p = 0; p < oz_shape_positions(shape); p++)
    winners[p] = best_class(here + p * shape.channels, shape.channels);

  int *cells = winners + oz_shape_positions(shape);
  gboolean has_labels = FALSE;
  for (int y = 0, top = -1; y < sampling->axes.size[1]; y++) {
    const float at_y = sampling->score_y[y];
    if (at_y >= 0 && (int)at_y != top) {
      top = (int)at_y;
      has_labels = judge_cells(winners, shape, top, cells);
    }
    if (at_y >= 0 && has_labels)
      label_row(sampling, here, cells, shape, at_y,
                labels + oz_axes_index(&sampling->axes, 0, y, slice));
  }
}
