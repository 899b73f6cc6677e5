#include "engine/register/oz-pyramid-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

#define AIR_HU (-1000)
#define HISTOGRAM_BINS 4096

/* Makes each voxel stand for `factor` along one axis. Those left over at the end are dropped. */
static void coarsen_grid(OzGrid *grid, int axis, int factor) {
  for (int row = 0; row < 3; row++) {
    grid->affine[row][3] += grid->affine[row][axis] * (factor - 1) / 2;
    grid->affine[row][axis] *= factor;
  }
  grid->size[axis] /= factor;
}

/* A CT scanner fills the corners with a value far below air. The edge of that circle stays with the
 * scanner when the patient moves, so everything below air is taken as air. */
static float find_floor(const OzImage *image) {
  const gboolean may_be_ct = image->modality == NULL || g_str_equal(image->modality, "CT");
  return may_be_ct && image->min < AIR_HU && image->max > AIR_HU ? AIR_HU : (float)image->min;
}

static void add_row(const float *restrict row, int count, float low, float high, float padding,
                    float *restrict sums) {
  for (int i = 0; i < count; i++) {
    const float value = row[i] > low ? row[i] : low, real = row[i] == padding ? low : value;
    sums[i] += real < high ? real : high;
  }
}

/* The means of blocks of voxels. This is the only pass over the whole scan. */
static gboolean read_blocks(const OzImage *image, int frame, OzPyramidLevel *level,
                            GCancellable *cancellable, GError **error) {
  const OzGrid *from = &image->grid;
  int factors[3];
  level->grid = *from;
  for (int axis = 0; axis < 3; axis++) {
    const int most = from->size[axis] / OZ_PYRAMID_LEAST_SIZE;
    factors[axis] = (int)CLAMP(round(level->spacing / oz_grid_spacing(from, axis)), 1, most);
    coarsen_grid(&level->grid, axis, factors[axis]);
  }
  if ((level->values = oz_try_alloc(oz_grid_count(&level->grid), sizeof(float), error)) == NULL)
    return FALSE;

  const OzVoxels voxels = oz_image_frame(image, frame);
  const int *size = level->grid.size, width = from->size[0];
  const float low = find_floor(image), high = (float)image->max, padding = (float)image->padding;
  const float share = 1 / ((float)factors[0] * (float)factors[1] * (float)factors[2]);
#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < size[2]; k++) {
    g_autofree float *row = g_new(float, 2 * (size_t)width);
    float *sums = row + width;
    for (int j = 0; j < size[1] && !g_cancellable_is_cancelled(cancellable); j++) {
      memset(sums, 0, width * sizeof *sums);
      for (int z = k * factors[2]; z < (k + 1) * factors[2]; z++)
        for (int y = j * factors[1]; y < (j + 1) * factors[1]; y++) {
          oz_voxels_read(&voxels, (ptrdiff_t)oz_grid_row_start(from, y, z), 1, width, row);
          add_row(row, width, low, high, padding, sums);
        }
      float *means = level->values + oz_grid_row_start(&level->grid, j, k);
      for (int i = 0; i < size[0]; i++)
        for (int x = i * factors[0]; x < (i + 1) * factors[0]; x++)
          means[i] += sums[x] * share;
    }
  }
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

/* Smooths along one axis with the weights 1 2 1, or halves it with 1 3 3 1. */
static gboolean filter_axis(OzPyramidLevel *level, int axis, gboolean halves, GError **error) {
  const int before = level->grid.size[axis];
  if (halves)
    coarsen_grid(&level->grid, axis, 2);
  const int *size = level->grid.size, after = size[axis];
  float *result = oz_try_alloc(oz_grid_count(&level->grid), sizeof *result, error);
  if (result == NULL)
    return FALSE;
  const size_t stride = axis == 0 ? 1 : axis == 1 ? (size_t)size[0] : (size_t)size[0] * size[1];
  const size_t n_lines = oz_grid_count(&level->grid) / (stride * after);
  const float outer = halves ? 0.125F : 0.25F, inner = 0.5F - outer;
  for (size_t line = 0; line < n_lines; line++)
    for (int to = 0; to < after; to++) {
      const int first = halves ? 2 * to : to, second = halves ? first + 1 : first;
      const float *start = level->values + line * before * stride;
      const float *a = start + MAX(first - 1, 0) * stride, *b = start + first * stride;
      const float *c = start + second * stride, *d = start + MIN(second + 1, before - 1) * stride;
      float *restrict target = result + (line * after + to) * stride;
      for (size_t i = 0; i < stride; i++)
        target[i] = outer * (a[i] + d[i]) + inner * (b[i] + c[i]);
    }
  g_free(level->values);
  level->values = result;
  return TRUE;
}

/* Gives each range of values room by the square root of how common it is. Soft tissue in CT then
 * keeps its contrast, and neither the background nor a few hot voxels take most of the bins. */
static gboolean spread_values(OzPyramidLevel *level, GError **error) {
  const size_t count = oz_grid_count(&level->grid);
  float *values = level->values, low = values[0], high = values[0];
#pragma omp simd reduction(min : low) reduction(max : high)
  for (size_t i = 0; i < count; i++) {
    low = MIN(low, values[i]);
    high = MAX(high, values[i]);
  }
  const float scale = (HISTOGRAM_BINS - 1) / (high - low);
  if (!isfinite(scale) || scale <= 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A blank scan cannot be registered"));

  g_autofree guint *counts = g_new0(guint, HISTOGRAM_BINS);
  for (size_t i = 0; i < count; i += 3)
    counts[(int)((values[i] - low) * scale)]++;
  g_autofree float *edges = g_new0(float, HISTOGRAM_BINS + 1);
  for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
    edges[bin + 1] = edges[bin] + sqrtf((float)counts[bin]);
  const float share = 1 / edges[HISTOGRAM_BINS];
  for (size_t i = 0; i < count; i++) {
    const float at = (values[i] - low) * scale;
    const int bin = (int)at;
    values[i] = share * (edges[bin] + (at - (float)bin) * (edges[bin + 1] - edges[bin]));
  }
  return TRUE;
}

static gboolean is_finer(const OzPyramidLevel *level, int axis, double ratio) {
  return oz_grid_spacing(&level->grid, axis) < ratio * level->spacing;
}

OzPyramid *oz_pyramid_new(const OzImage *image, int frame, double spacing, int n_levels,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(OzPyramid) self = g_new0(OzPyramid, 1);
  self->n_levels = n_levels;
  OzPyramidLevel *level = self->levels;
  level->spacing = spacing;
  if (!read_blocks(image, frame, level, cancellable, error))
    return NULL;
  for (int axis = 0; axis < 3; axis++)
    if (is_finer(level, axis, 1.5) && !filter_axis(level, axis, FALSE, error))
      return NULL;
  if (!spread_values(level, error))
    return NULL;

  for (level++; level < self->levels + n_levels; level++) {
    *level = level[-1];
    level->spacing *= 2;
    level->values = g_memdup2(level->values, oz_grid_count(&level->grid) * sizeof(float));
    for (int axis = 2; axis >= 0; axis--)
      if (is_finer(level, axis, 0.75) && level->grid.size[axis] >= 2 * OZ_PYRAMID_LEAST_SIZE &&
          !filter_axis(level, axis, TRUE, error))
        return NULL;
  }
  return g_steal_pointer(&self);
}

void oz_pyramid_free(OzPyramid *self) {
  for (int i = 0; i < self->n_levels; i++)
    g_free(self->levels[i].values);
  g_free(self);
}
