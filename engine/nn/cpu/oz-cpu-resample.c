/* Between a scan's slices and the network's planes. */
#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-simd.h"

size_t oz_cpu_volume_scratch_size(const OzSampling *sampling, OzTensorShape scores) {
  size_t resampling = (size_t)(sampling->rows.taps + 1) * sampling->axes.size[0];
  size_t labelling = oz_shape_count(scores) + oz_shape_positions(scores);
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

OZ_VECTORISED(void, resample, (const OzSampling *sampling, int slice, float *out, float *scratch),
              (sampling, slice, out, scratch)) {
  const OzFilter *rows = &sampling->rows, *columns = &sampling->columns;
  const size_t width = sampling->axes.size[0];
  const OzCpuRing recent = {scratch + width, width, rows->taps};
  float *blend = scratch;
  for (int y = 0, unread = 0; y < rows->count; y++) {
    memset(blend, 0, width * sizeof *blend);
    for (int t = 0; t < rows->taps; t++) {
      int source = rows->first[y] + t;
      if (source >= unread) {
        read_row(sampling, source, slice, oz_cpu_ring_part(&recent, source));
        unread = source + 1;
      }
      add_scaled(blend, rows->weights[y * rows->taps + t], oz_cpu_ring_part(&recent, source),
                 width);
    }
    const float *weight = columns->weights;
    for (int x = 0; x < columns->count; x++) {
      float sum = 0;
      for (int t = 0; t < columns->taps; t++)
        sum += *weight++ * blend[columns->first[x] + t];
      *out++ = sum;
    }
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

static void label_row(const OzSampling *sampling, const float *scores, const int *winners,
                      OzTensorShape shape, float at_y, guint16 *row) {
  const int width = shape.size[2], top = (int)at_y, bottom = MIN(top + 1, shape.size[1] - 1);
  for (int x = 0; x < sampling->axes.size[0]; x++) {
    float at_x = sampling->score_x[x];
    if (at_x < 0)
      continue;
    int left = (int)at_x, right = MIN(left + 1, width - 1);
    const int cell[4] = {top * width + left, top * width + right, bottom * width + left,
                         bottom * width + right};
    /* A class that wins at all four corners wins everywhere between them. */
    int best = winners[cell[0]];
    if (best != winners[cell[1]] || best != winners[cell[2]] || best != winners[cell[3]]) {
      const float *corners[4];
      for (int i = 0; i < 4; i++)
        corners[i] = scores + (size_t)cell[i] * shape.channels;
      best = best_class_between(corners, at_x - (float)left, at_y - (float)top, shape.channels);
    }
    /* Pages of background stay untouched, and so take no memory. */
    if (best != 0)
      row[x * sampling->axes.stride[0]] = sampling->class_labels[best];
  }
}

static gboolean all_background(const int *winners, int count) {
  int any = 0;
  for (int i = 0; i < count; i++)
    any |= winners[i];
  return any == 0;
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

  for (int y = 0; y < sampling->axes.size[1]; y++) {
    float at_y = sampling->score_y[y];
    int top = (int)at_y, n_rows = MIN(2, shape.size[1] - top);
    if (at_y >= 0 && !all_background(winners + (size_t)top * shape.size[2], n_rows * shape.size[2]))
      label_row(sampling, here, winners, shape, at_y,
                labels + oz_axes_index(&sampling->axes, 0, y, slice));
  }
}
