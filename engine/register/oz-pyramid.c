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

typedef struct {
  float low, high, padding;
} Range;

/* Padding and NaN become the lowest value. */
static void add_any_row(const OzVoxels *voxels, size_t first, int count, Range range,
                        float *restrict row, float *restrict sums) {
  oz_voxels_read(voxels, (ptrdiff_t)first, 1, count, row);
  for (int i = 0; i < count; i++) {
    const float value = row[i] > range.low ? row[i] : range.low;
    const float real = row[i] == range.padding ? range.low : value;
    sums[i] += real < range.high ? real : range.high;
  }
}

/* Most large scans have 16 bits, and such a row is added several times as fast as it is stored.
 * Flipping the top bit makes unsigned values signed. */
static void add_short_row(const guint16 *restrict row, int count, guint16 flip, gint16 low,
                          gint16 padding, float *restrict sums) {
#pragma omp simd
  for (int i = 0; i < count; i++) {
    /* A condition here would keep the compiler from using vectors. */
    const gint16 value = (gint16)(row[i] ^ flip), is_padding = (gint16)(0 - (value == padding));
    const gint16 real = (gint16)((value & ~is_padding) | (low & is_padding));
    const gint16 is_low = (gint16)(0 - (real < low));
    sums[i] += (float)(gint16)((real & ~is_low) | (low & is_low));
  }
}

static gint16 as_short(const OzVoxels *voxels, float value) {
  const double stored = (value - voxels->intercept) / voxels->slope;
  const double shifted = round(stored) + (voxels->type == OZ_UINT16 ? G_MININT16 : 0);
  return (gint16)(fabs(shifted) <= G_MAXINT16 ? shifted : G_MININT16);
}

static float *allocate(const OzGrid *grid, GError **error) {
  return oz_try_alloc(oz_grid_count(grid), sizeof(float), error);
}

/* The means of blocks of voxels, in any rising scale. This is the only pass over the whole scan. */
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
  if ((level->values = allocate(&level->grid, error)) == NULL)
    return FALSE;

  const OzVoxels voxels = oz_image_frame(image, frame);
  const int *size = level->grid.size, width = from->size[0];
  const Range range = {find_floor(image), (float)image->max, (float)image->padding};
  const gboolean is_short = oz_scalar_size(voxels.type) == 2 && voxels.slope > 0;
  const guint16 flip = voxels.type == OZ_UINT16 ? 0x8000 : 0;
  const gint16 low = as_short(&voxels, range.low), padding = as_short(&voxels, range.padding);
  const float share = 1 / ((float)factors[0] * (float)factors[1] * (float)factors[2]);
#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < size[2]; k++) {
    g_autofree float *row = g_new(float, 2 * (size_t)width);
    float *sums = row + width;
    for (int j = 0; j < size[1] && !g_cancellable_is_cancelled(cancellable); j++) {
      memset(sums, 0, width * sizeof *sums);
      for (int z = k * factors[2]; z < (k + 1) * factors[2]; z++)
        for (int y = j * factors[1]; y < (j + 1) * factors[1]; y++) {
          const size_t first = oz_grid_row_start(from, y, z);
          if (is_short)
            add_short_row((const guint16 *)voxels.data + first, width, flip, low, padding, sums);
          else
            add_any_row(&voxels, first, width, range, row, sums);
        }
      float *means = level->values + oz_grid_row_start(&level->grid, j, k);
      for (int x = 0; x < factors[0]; x++)
        for (int i = 0; i < size[0]; i++)
          means[i] += sums[i * factors[0] + x] * share;
    }
  }
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

/* Along one axis, smooths with the weights 1 2 1 or halves with 1 3 3 1. The grid is the result's.
 */
static void filter_axis(const float *values, int before, const OzGrid *grid, int axis,
                        float *result) {
  const int *size = grid->size, after = size[axis], halves = after < before;
  const size_t stride = axis == 0 ? 1 : axis == 1 ? (size_t)size[0] : (size_t)size[0] * size[1];
  const size_t n_lines = oz_grid_count(grid) / (stride * after);
  const float outer = halves ? 0.125F : 0.25F, inner = 0.5F - outer;
  for (size_t line = 0; line < n_lines; line++) {
    const float *start = values + line * before * stride;
    for (int to = 0; to < after; to++) {
      const int first = to << halves, second = first + halves;
      const float *a = start + MAX(first - 1, 0) * stride, *b = start + first * stride;
      const float *c = start + second * stride, *d = start + MIN(second + 1, before - 1) * stride;
      /* The inside of a row is one run, which is far quicker than its voxels one by one. */
      const gboolean is_run = stride == 1 && !halves && to == 1;
      const size_t count = is_run ? (size_t)after - 2 : stride;
      float *restrict target = result + (line * after + to) * stride;
      for (size_t i = 0; i < count; i++)
        target[i] = outer * (a[i] + d[i]) + inner * (b[i] + c[i]);
      to = is_run ? after - 2 : to;
    }
  }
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
  for (size_t i = 0; i < count; i += 7)
    counts[(int)((values[i] - low) * scale)]++;
  g_autofree float *edges = g_new0(float, HISTOGRAM_BINS + 1);
  for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
    edges[bin + 1] = edges[bin] + sqrtf((float)counts[bin]);
  const float share = 1 / edges[HISTOGRAM_BINS];
#pragma omp parallel for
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

static gboolean smooth(OzPyramidLevel *level, GError **error) {
  g_autofree float *spare = allocate(&level->grid, error);
  for (int axis = 0; axis < 3 && spare != NULL; axis++) {
    if (!is_finer(level, axis, 1.5))
      continue;
    float *values = level->values;
    filter_axis(values, level->grid.size[axis], &level->grid, axis, spare);
    level->values = spare;
    spare = values;
  }
  return spare != NULL;
}

static gboolean halve(const OzPyramidLevel *finer, OzPyramidLevel *level, GError **error) {
  *level = (OzPyramidLevel){.grid = finer->grid, .spacing = 2 * finer->spacing};
  for (int axis = 2; axis >= 0; axis--) {
    const int before = level->grid.size[axis];
    if (!is_finer(level, axis, 0.75) || before < 2 * OZ_PYRAMID_LEAST_SIZE)
      continue;
    coarsen_grid(&level->grid, axis, 2);
    g_autofree float *values = level->values;
    if ((level->values = allocate(&level->grid, error)) == NULL)
      return FALSE;
    filter_axis(values != NULL ? values : finer->values, before, &level->grid, axis, level->values);
  }
  if (level->values == NULL)
    level->values = g_memdup2(finer->values, oz_grid_count(&level->grid) * sizeof(float));
  return TRUE;
}

OzPyramid *oz_pyramid_new(const OzImage *image, int frame, double spacing, int n_levels,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(OzPyramid) self = g_new0(OzPyramid, 1);
  self->n_levels = n_levels;
  OzPyramidLevel *levels = self->levels;
  levels->spacing = spacing;
  if (!read_blocks(image, frame, levels, cancellable, error) || !smooth(levels, error) ||
      !spread_values(levels, error))
    return NULL;
  for (int i = 1; i < n_levels; i++)
    if (!halve(&levels[i - 1], &levels[i], error))
      return NULL;
  return g_steal_pointer(&self);
}

void oz_pyramid_free(OzPyramid *self) {
  for (int i = 0; i < self->n_levels; i++)
    g_free(self->levels[i].values);
  g_free(self);
}
