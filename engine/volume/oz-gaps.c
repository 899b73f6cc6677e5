#include "volume/oz-gaps.h"

#include <math.h>

#include "base/oz-error.h"

#define SAMPLES_A_SIDE 24
/* The air around a body can be as even as a blank slice, but the body grows out of it gradually. */
#define LEAST_SHARE_BESIDE_A_GAP 0.08

/* Slice s across an axis is `n_blocks` blocks of `length` voxels; block b starts at the index
 * (b * n_slices + s) * length. */
typedef struct {
  size_t n_blocks, n_slices, length;
} Slicing;

static Slicing slice_along(const OzGrid *grid, int axis) {
  Slicing slicing = {1, grid->size[axis], 1};
  for (int below = 0; below < axis; below++)
    slicing.length *= grid->size[below];
  for (int above = axis + 1; above < 3; above++)
    slicing.n_blocks *= grid->size[above];
  return slicing;
}

static size_t block_start(const Slicing *slicing, size_t block, size_t slice) {
  return (block * slicing->n_slices + slice) * slicing->length;
}

/* Of a lattice of at most `side` by `side` of a slice's voxels, the share unlike its first. */
static double varying_share(const OzGrid *grid, const OzVoxels *frame, int axis, int slice,
                            int side) {
  const ptrdiff_t strides[3] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
  const int along = axis == 0 ? 1 : 0, down = axis == 2 ? 1 : 2;
  const int column_step = (grid->size[along] - 1) / side + 1;
  const int row_step = (grid->size[down] - 1) / side + 1;
  const int n_columns = (grid->size[along] - 1) / column_step + 1;
  g_autofree float *values = g_new(float, n_columns);
  float first = 0;
  oz_voxels_read(frame, slice * strides[axis], 1, 1, &first);
  double count = 0, varying = 0;
  for (int row = 0; row < grid->size[down]; row += row_step, count += n_columns) {
    oz_voxels_read(frame, slice * strides[axis] + row * strides[down], column_step * strides[along],
                   n_columns, values);
    for (int i = 0; i < n_columns; i++)
      varying += values[i] != first && !(isnan(values[i]) && isnan(first));
  }
  return varying / count;
}

static OzGaps *find_along(const OzGrid *grid, const OzVoxels *frame, int axis) {
  const int n_slices = grid->size[axis];
  OzGaps *gaps = NULL;
  int last_varying = -1;
  double last_share = 0;
  for (int slice = 0; slice < n_slices; slice++) {
    const double share = varying_share(grid, frame, axis, slice, SAMPLES_A_SIDE);
    if (share == 0)
      continue;
    gboolean is_gap =
        last_varying < slice - 1 && fmin(share, last_share) >= LEAST_SHARE_BESIDE_A_GAP;
    for (int inside = last_varying + 1; is_gap && inside < slice; inside++)
      is_gap = varying_share(grid, frame, axis, inside, G_MAXINT) == 0;
    if (is_gap && gaps == NULL) {
      gaps = g_malloc0(sizeof *gaps + n_slices * sizeof *gaps->blank);
      gaps->axis = axis;
      gaps->n_slices = n_slices;
    }
    for (int inside = last_varying + 1; is_gap && inside < slice; inside++)
      gaps->blank[inside] = TRUE;
    last_varying = slice;
    last_share = share;
  }
  return gaps;
}

OzGaps *oz_gaps_find(const OzGrid *grid, const OzVoxels *frame) {
  OzGaps *gaps = NULL;
  for (int axis = 2; gaps == NULL && axis >= 0; axis--)
    gaps = find_along(grid, frame, axis);
  return gaps;
}

gboolean oz_gaps_lie_within(const OzGaps *gaps, int axis, int first, int last) {
  if (gaps == NULL || gaps->axis != axis)
    return FALSE;
  for (int slice = MAX(first, 0); slice <= MIN(last, gaps->n_slices - 1); slice++)
    if (gaps->blank[slice])
      return TRUE;
  return FALSE;
}

/* A tie goes to the patient's right, front or feet, so the order of storage cannot matter. */
static int nearest_with_data(const OzGaps *gaps, const OzGrid *grid, int slice) {
  const OzAxes axes = oz_grid_patient_axes(grid);
  int step = 1;
  for (int axis = 0; axis < 3; axis++)
    if (axes.grid_axis[axis] == gaps->axis && axes.stride[axis] < 0)
      step = -1;
  for (int away = 0;; away += step) {
    if (!gaps->blank[slice - away])
      return slice - away;
    if (!gaps->blank[slice + away])
      return slice + away;
  }
}

gpointer oz_gaps_fill(const OzGaps *gaps, const OzGrid *grid, const OzVoxels *frame,
                      GError **error) {
  const size_t width = oz_scalar_size(frame->type);
  char *filled = oz_try_alloc(oz_grid_count(grid), width, error);
  if (filled == NULL)
    return NULL;
  memcpy(filled, frame->data, oz_grid_count(grid) * width);
  const Slicing slicing = slice_along(grid, gaps->axis);
  for (int slice = 0; slice < gaps->n_slices; slice++) {
    const int source = nearest_with_data(gaps, grid, slice);
    for (size_t block = 0; source != slice && block < slicing.n_blocks; block++)
      memcpy(filled + block_start(&slicing, block, slice) * width,
             filled + block_start(&slicing, block, source) * width, slicing.length * width);
  }
  return filled;
}

void oz_gaps_clear_labels(const OzGaps *gaps, const OzGrid *grid, guint16 *labels) {
  const Slicing slicing = slice_along(grid, gaps->axis);
  for (int slice = 0; slice < gaps->n_slices; slice++)
    for (size_t block = 0; gaps->blank[slice] && block < slicing.n_blocks; block++)
      memset(labels + block_start(&slicing, block, slice), 0, slicing.length * sizeof *labels);
}
