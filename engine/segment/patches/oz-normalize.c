#include "engine/segment/patches/oz-normalize.h"

#include <float.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-components.h"

#define LEAST_DIVISOR 1e-8

static const OzIntensity unchanged = {-FLT_MAX, FLT_MAX, 0, 1};

static void read_finite(const OzVoxels *voxels, ptrdiff_t first, ptrdiff_t stride, int count,
                        float *values) {
  oz_voxels_read(voxels, first, stride, count, values);
  for (int i = 0; i < count; i++)
    values[i] = fabsf(values[i]) <= FLT_MAX ? values[i] : 0;
}

static ptrdiff_t index_of(const OzGrid *grid, int i, int j, int k) {
  return (ptrdiff_t)oz_grid_row_start(grid, j, k) + i;
}

static gboolean is_zero(const OzChannels *channels, ptrdiff_t index) {
  float value = 0;
  for (int i = 0; i < channels->count && value == 0; i++)
    read_finite(&channels->voxels[i], index, 1, 1, &value);
  return value == 0;
}

OzBox oz_intensity_find_subject(const OzGrid *grid, const OzChannels *channels) {
  const int *size = grid->size;
  OzBox subject = OZ_BOX_EMPTY;
#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < size[2]; k++) {
    OzBox in_slice = OZ_BOX_EMPTY;
    for (int j = 0; j < size[1]; j++) {
      int first = 0, last = size[0] - 1;
      while (first <= last && is_zero(channels, index_of(grid, first, j, k)))
        first++;
      while (last > first && is_zero(channels, index_of(grid, last, j, k)))
        last--;
      if (first <= last)
        oz_box_include(&in_slice, (int[]){first, j, k}, last - first + 1);
    }
#pragma omp critical
    oz_box_union(&subject, &in_slice);
  }
  return oz_box_is_empty(&subject) ? oz_box_of_grid(grid) : subject;
}

typedef struct {
  const OzGrid *grid;
  const OzChannels *channels;
  float *row;
} Zeros;

static void find_zeros_cb(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Zeros *zeros = data;
  memset(passes, TRUE, count);
  for (int channel = 0; channel < zeros->channels->count; channel++) {
    read_finite(&zeros->channels->voxels[channel],
                index_of(zeros->grid, first[0], first[1], first[2]), 1, count, zeros->row);
    for (int i = 0; i < count; i++)
      passes[i] &= zeros->row[i] == 0;
  }
}

static void mark_values(const Zeros *zeros, const OzBox *subject, guint8 *holes) {
  const int left = subject->first[0], width = subject->last[0] - left + 1;
  g_autofree guint8 *is_empty = g_new0(guint8, width);
  for (int k = subject->first[2]; k <= subject->last[2]; k++) {
    for (int j = subject->first[1]; j <= subject->last[1]; j++) {
      guint8 *row = holes + index_of(zeros->grid, left, j, k);
      find_zeros_cb(zeros, (int[]){left, j, k}, width, is_empty);
      for (int i = 0; i < width; i++)
        row[i] |= !is_empty[i];
    }
  }
}

gboolean oz_intensity_needs_holes(const OzPlans *plans) {
  for (int i = 0; i < plans->n_channels; i++)
    if (plans->channels[i].normalisation == OZ_NORMALISE_MASKED_Z_SCORE)
      return TRUE;
  return FALSE;
}

guint8 *oz_intensity_find_holes(const OzGrid *grid, const OzChannels *channels,
                                const OzBox *subject, GError **error) {
  guint8 *holes = oz_try_alloc(oz_grid_count(grid), 1, error);
  if (holes == NULL)
    return NULL;
  g_autofree float *row = g_new0(float, grid->size[0]);
  const Zeros zeros = {grid, channels, row};
  g_autoptr(GArray) runs = oz_row_runs_select(subject, find_zeros_cb, &zeros);
  oz_components_keep_enclosed(runs, subject, 3);
  oz_row_runs_mark(runs, grid, holes);
  if (channels->count > 1)
    mark_values(&zeros, subject, holes);
  return holes;
}

typedef struct {
  double count, sum, squares, min, max;
} Moments;

/* Of the values less `origin`. Slices are joined in order, so that threads change nothing. */
static Moments find_moments(const OzGrid *grid, OzVoxels voxels, const OzBox *box,
                            const guint8 *holes, double origin) {
  const Moments none = {.min = INFINITY, .max = -INFINITY};
  const int width = box->last[0] - box->first[0] + 1;
  g_autofree Moments *slices = g_new0(Moments, grid->size[2]);
#pragma omp parallel for schedule(dynamic)
  for (int k = box->first[2]; k <= box->last[2]; k++) {
    g_autofree float *row = g_new0(float, width);
    Moments m = none;
    for (int j = box->first[1]; j <= box->last[1]; j++) {
      const ptrdiff_t start = index_of(grid, box->first[0], j, k);
      read_finite(&voxels, start, 1, width, row);
      for (int i = 0; i < width; i++) {
        const double value = row[i] - origin;
        if (holes == NULL || row[i] != 0 || holes[start + i])
          m = (Moments){m.count + 1, m.sum + value, m.squares + value * value, MIN(m.min, value),
                        MAX(m.max, value)};
      }
    }
    slices[k] = m;
  }
  Moments all = none;
  for (const Moments *m = slices + box->first[2]; m <= slices + box->last[2]; m++)
    all = (Moments){all.count + m->count, all.sum + m->sum, all.squares + m->squares,
                    MIN(all.min, m->min), MAX(all.max, m->max)};
  return all;
}

static OzIntensity measure_range(const OzGrid *grid, OzVoxels voxels, const OzBox *box) {
  const Moments moments = find_moments(grid, voxels, box, NULL, 0);
  return (OzIntensity){-FLT_MAX, FLT_MAX, (float)moments.min,
                       (float)MAX(moments.max - moments.min, LEAST_DIVISOR)};
}

static OzIntensity measure_z_score(const OzGrid *grid, OzVoxels voxels, const OzBox *box,
                                   const guint8 *holes) {
  const Moments plain = find_moments(grid, voxels, box, holes, 0);
  if (plain.count == 0)
    return unchanged;
  const double mean = plain.sum / plain.count;
  const double variance = find_moments(grid, voxels, box, holes, mean).squares / plain.count;
  return (OzIntensity){-FLT_MAX, FLT_MAX, (float)mean, (float)MAX(sqrt(variance), LEAST_DIVISOR)};
}

static gboolean needs_subject(const OzPlans *plans) {
  for (int i = 0; i < plans->n_channels; i++)
    if (plans->channels[i].normalisation != OZ_NORMALISE_NONE &&
        plans->channels[i].normalisation != OZ_NORMALISE_FIXED)
      return TRUE;
  return FALSE;
}

gboolean oz_intensity_measure(const OzGrid *grid, const OzChannels *channels, const OzPlans *plans,
                              OzIntensity *intensities, GError **error) {
  const OzBox box = needs_subject(plans) ? oz_intensity_find_subject(grid, channels) : OZ_BOX_EMPTY;
  g_autofree guint8 *holes = NULL;
  if (oz_intensity_needs_holes(plans) &&
      (holes = oz_intensity_find_holes(grid, channels, &box, error)) == NULL)
    return FALSE;
  for (int i = 0; i < channels->count; i++) {
    const OzChannelPlan *plan = &plans->channels[i];
    switch (plan->normalisation) {
    case OZ_NORMALISE_NONE:
      intensities[i] = unchanged;
      break;
    case OZ_NORMALISE_FIXED:
      intensities[i] = (OzIntensity){(float)plan->window[0], (float)plan->window[1],
                                     (float)plan->mean, (float)MAX(plan->deviation, LEAST_DIVISOR)};
      break;
    case OZ_NORMALISE_Z_SCORE:
      intensities[i] = measure_z_score(grid, channels->voxels[i], &box, NULL);
      break;
    case OZ_NORMALISE_MASKED_Z_SCORE:
      intensities[i] = measure_z_score(grid, channels->voxels[i], &box, holes);
      break;
    case OZ_NORMALISE_RANGE:
      intensities[i] = measure_range(grid, channels->voxels[i], &box);
      break;
    }
  }
  return TRUE;
}

void oz_intensity_read(const OzIntensity *intensity, const OzVoxels *voxels, const guint8 *holes,
                       ptrdiff_t first, ptrdiff_t stride, int count, float *values) {
  const OzIntensity scale = *intensity;
  read_finite(voxels, first, stride, count, values);
  for (int i = 0; i < count; i++)
    if (holes == NULL || values[i] != 0 || holes[first + i * stride])
      values[i] = (CLAMP(values[i], scale.low, scale.high) - scale.offset) / scale.divisor;
}
