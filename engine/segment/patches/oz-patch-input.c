/* Each slice is resampled within its plane, and then the stack across them. A cubic spline
 * overshoots, and nnU-Net clips it to the range of its input: of each slice when those are thick,
 * and otherwise of the whole. */
#include "engine/segment/patches/oz-patch-input.h"

#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cpu/oz-simd.h"
#include "engine/segment/patches/oz-spline.h"

typedef struct {
  float low, high;
} Range;

static const Range unlimited = {-INFINITY, INFINITY};

typedef struct {
  const OzFrameJob *job;
  const OzAxes *scan;
  int channel;
  const guint8 *holes;     /* or NULL, if the channel's normalisation takes none */
  int across, down, along; /* the axes of slices, their rows, and the rows' values */
  gboolean is_thick;
  OzFilter filters[3];
} Resampling;

/* Output `n` of a filter over rows that are `step` apart. */
OZ_VECTORISED(void, mix_rows,
              (const OzFilter *filter, int n, const float *rows, size_t step, size_t length,
               float *restrict out),
              (filter, n, rows, step, length, out)) {
  memset(out, 0, length * sizeof *out);
  for (int tap = 0; tap < filter->taps; tap++) {
    const float weight = filter->weights[(size_t)n * filter->taps + tap];
    const float *restrict row = rows + (filter->first[n] + tap) * step;
    for (size_t i = 0; i < length; i++)
      out[i] += weight * row[i];
  }
}

OZ_VECTORISED(void, filter_row, (const OzFilter *filter, const float *row, float *out),
              (filter, row, out)) {
  for (int n = 0; n < filter->count; n++) {
    const float *weights = filter->weights + (size_t)n * filter->taps, *in = row + filter->first[n];
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (int tap = 0; tap < filter->taps; tap++)
      sum += weights[tap] * in[tap];
    out[n] = sum;
  }
}

static void clip(float *values, size_t count, Range range) {
  for (size_t i = 0; i < count; i++)
    values[i] = CLAMP(values[i], range.low, range.high);
}

/* Returns the range of its input. `scratch` has room for the slice and one more row. */
static Range resample_slice(const Resampling *r, int slice, float *scratch, float *out) {
  const OzAxes *scan = r->scan;
  const size_t width = scan->size[r->along], count = width * scan->size[r->down];
  for (int row = 0; row < scan->size[r->down]; row++)
    oz_intensity_read(&r->job->patches.intensities[r->channel],
                      &r->job->channels.voxels[r->channel], r->holes,
                      scan->origin + slice * scan->stride[r->across] + row * scan->stride[r->down],
                      scan->stride[r->along], (int)width, scratch + row * width);
  float low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (size_t i = 0; i < count; i++) {
    low = MIN(low, scratch[i]);
    high = MAX(high, scratch[i]);
  }
  const OzFilter *rows = &r->filters[r->down], *columns = &r->filters[r->along];
  for (int row = 0; row < rows->count; row++) {
    mix_rows(rows, row, scratch, width, width, scratch + count);
    filter_row(columns, scratch + count, out + (size_t)row * columns->count);
  }
  if (r->is_thick)
    clip(out, (size_t)rows->count * columns->count, (Range){low, high});
  return (Range){low, high};
}

static gboolean resample(const Resampling *r, OzPatchInput *source, GError **error) {
  const int n_slices = r->scan->size[r->across], n_planes = source->size[r->across];
  const size_t area = source->stride[r->across], width = source->stride[r->down];
  g_autofree float *stack = oz_try_alloc(n_slices * area, sizeof *stack, error);
  if (stack == NULL)
    return FALSE;
  float low = INFINITY, high = -INFINITY;
#pragma omp parallel reduction(min : low) reduction(max : high)
  {
    g_autofree float *scratch =
        g_new0(float, ((size_t)r->scan->size[r->down] + 1) * r->scan->size[r->along]);
#pragma omp for schedule(dynamic)
    for (int slice = 0; slice < n_slices; slice++) {
      if (g_cancellable_is_cancelled(r->job->cancellable))
        continue;
      const Range range = resample_slice(r, slice, scratch, stack + slice * area);
      low = MIN(low, range.low);
      high = MAX(high, range.high);
    }
  }
  if (g_cancellable_set_error_if_cancelled(r->job->cancellable, error) ||
      (source->values[r->channel] = oz_try_alloc(n_planes * area, sizeof(float), error)) == NULL)
    return FALSE;
#pragma omp parallel for schedule(guided)
  for (int row = 0; row < source->size[r->down]; row++) {
    for (int plane = 0; plane < n_planes; plane++) {
      float *out = source->values[r->channel] + plane * area + row * width;
      mix_rows(&r->filters[r->across], plane, stack + row * width, area, width, out);
      clip(out, width, r->is_thick ? unlimited : (Range){low, high});
    }
  }
  return TRUE;
}

/* The network's axes, not the file's, set the order of the sums, so that storage changes nothing.
 */
gboolean oz_patch_input_choose_filters(const OzPlans *plans, const OzSlidingWindow *layout,
                                       int order[3], OzFilter filters[3]) {
  const int thick = oz_sliding_window_thick_axis(plans->image.thick_slices, layout->scan.spacing,
                                                 layout->spacing);
  order[0] = thick;
  for (int axis = 0; axis < 3; axis++) {
    if (thick < 0 && plans->patient_axis[axis] == 2)
      order[0] = axis;
    filters[axis] = oz_spline_filter(layout->scan.size[axis], layout->size[axis],
                                     axis == thick ? plans->image.thick_order : plans->image.order);
  }
  const int one = (order[0] + 1) % 3, other = (order[0] + 2) % 3;
  order[2] = plans->patient_axis[one] < plans->patient_axis[other] ? one : other;
  order[1] = one + other - order[2];
  return thick >= 0;
}

gboolean oz_patch_input_init(OzPatchInput *source, const OzFrameJob *job, const OzBox *subject,
                             const OzSlidingWindow *layout, GError **error) {
  const OzPlans *plans = job->model->plans;
  const OzAxes *scan = &layout->scan;
  g_autofree guint8 *holes = NULL;
  if (oz_intensity_needs_holes(plans) &&
      (holes = oz_intensity_find_holes(job->grid, &job->channels, subject, error)) == NULL)
    return FALSE;

  Resampling r = {.job = job, .scan = scan};
  int order[3];
  r.is_thick = oz_patch_input_choose_filters(plans, layout, order, r.filters);
  r.across = order[0];
  r.down = order[1];
  r.along = order[2];
  memcpy(source->size, layout->size, sizeof source->size);
  source->stride[r.along] = 1;
  source->stride[r.down] = source->size[r.along];
  source->stride[r.across] = (size_t)source->size[r.along] * source->size[r.down];
  source->n_channels = job->channels.count;
  gboolean done = TRUE;
  for (; done && r.channel < source->n_channels; r.channel++) {
    r.holes =
        plans->channels[r.channel].normalisation == OZ_NORMALISE_MASKED_Z_SCORE ? holes : NULL;
    done = resample(&r, source, error);
  }
  for (int axis = 0; axis < 3; axis++)
    oz_filter_clear(&r.filters[axis]);
  return done;
}

void oz_patch_input_clear(OzPatchInput *source) {
  for (int i = 0; i < source->n_channels; i++)
    g_clear_pointer(&source->values[i], g_free);
}

void oz_patch_input_cut(const OzPatchInput *source, const int start[3], const int patch[3],
                        guint mirror, float *out) {
  const int *size = source->size;
  const size_t *stride = source->stride, n_channels = source->n_channels;
#pragma omp parallel for schedule(guided) if (patch[0] * patch[1] * patch[2] > OZ_LEAST_SHARED)
  for (int row = 0; row < patch[0] * patch[1]; row++) {
    const int k = row / patch[1], j = row % patch[1];
    const int z = start[0] + (mirror & 1 ? patch[0] - 1 - k : k);
    const int y = start[1] + (mirror & 2 ? patch[1] - 1 - j : j);
    const gboolean has_row = z >= 0 && z < size[0] && y >= 0 && y < size[1];
    for (size_t channel = 0; channel < n_channels; channel++) {
      const float *values = source->values[channel];
      for (int i = 0; i < patch[2]; i++) {
        const int x = start[2] + (mirror & 4 ? patch[2] - 1 - i : i);
        out[((size_t)row * patch[2] + i) * n_channels + channel] =
            has_row && x >= 0 && x < size[2] ? values[z * stride[0] + y * stride[1] + x * stride[2]]
                                             : 0;
      }
    }
  }
}
