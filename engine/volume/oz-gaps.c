#include "engine/volume/oz-gaps.h"

#include <math.h>

#include "engine/base/oz-error.h"

#define SAMPLES_A_SIDE 24
/* The air around a body can be as even as a blank slice, but the body grows out of it gradually. */
#define LEAST_SHARE_BESIDE_A_GAP 0.08
/* A mask or a drawing has even slices anywhere, and fewer values than this beside them. */
#define LEAST_VALUES_BESIDE_A_GAP 8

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

typedef struct {
  int n_values; /* distinct ones, as far as there is room for them */
  float values[LEAST_VALUES_BESIDE_A_GAP];
  size_t count, n_unlike_first;
} Sample;

static void sample_add(Sample *sample, float value) {
  value = isnan(value) ? INFINITY : value;
  int known = 0;
  while (known < sample->n_values && sample->values[known] != value)
    known++;
  if (known == sample->n_values && known < LEAST_VALUES_BESIDE_A_GAP)
    sample->values[sample->n_values++] = value;
  sample->count++;
  sample->n_unlike_first += known > 0;
}

/* A lattice of at most `side` by `side` of a slice's voxels. */
static Sample sample_rows(const OzGrid *grid, const OzVoxels *frame, int axis, int slice, int side,
                          gboolean only_middle) {
  const ptrdiff_t strides[3] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
  const int along = axis == 0 ? 1 : 0, down = axis == 2 ? 1 : 2;
  const int column_step = (grid->size[along] - 1) / side + 1;
  const int row_step = (grid->size[down] - 1) / side + 1;
  const int n_columns = (grid->size[along] - 1) / column_step + 1;
  g_autofree float *values = g_new0(float, n_columns);
  Sample sample = {0};
  const int middle = grid->size[down] / 2 / row_step * row_step;
  const int end = only_middle ? middle + 1 : grid->size[down];
  for (int row = only_middle ? middle : 0; row < end; row += row_step) {
    oz_voxels_read(frame, slice * strides[axis] + row * strides[down], column_step * strides[along],
                   n_columns, values);
    for (int i = 0; i < n_columns; i++)
      sample_add(&sample, values[i]);
  }
  return sample;
}

static Sample sample_slice(const OzGrid *grid, const OzVoxels *frame, int axis, int slice,
                           int side) {
  return sample_rows(grid, frame, axis, slice, side, FALSE);
}

static gboolean shows_tissue(const OzGrid *grid, const OzVoxels *frame, int axis, int slice) {
  const Sample sample = sample_slice(grid, frame, axis, slice, SAMPLES_A_SIDE);
  return sample.n_values == LEAST_VALUES_BESIDE_A_GAP &&
         (double)sample.n_unlike_first >= LEAST_SHARE_BESIDE_A_GAP * (double)sample.count;
}

/* Most slices are not, and the middle row of their lattice shows that at once. */
static gboolean looks_even(const OzGrid *grid, const OzVoxels *frame, int axis, int slice) {
  return sample_rows(grid, frame, axis, slice, SAMPLES_A_SIDE, TRUE).n_values == 1 &&
         sample_slice(grid, frame, axis, slice, SAMPLES_A_SIDE).n_values == 1;
}

static OzGaps *find_along(const OzGrid *grid, const OzVoxels *frame, int axis) {
  const int n_slices = grid->size[axis];
  OzGaps *gaps = NULL;
  int before = -1; /* the last slice that was not even */
  for (int slice = 0; slice < n_slices; slice++) {
    if (looks_even(grid, frame, axis, slice))
      continue;
    gboolean is_gap = before >= 0 && before < slice - 1 &&
                      shows_tissue(grid, frame, axis, before) &&
                      shows_tissue(grid, frame, axis, slice);
    for (int inside = before + 1; is_gap && inside < slice; inside++)
      is_gap = sample_slice(grid, frame, axis, inside, G_MAXINT).n_values == 1;
    if (is_gap && gaps == NULL) {
      gaps = g_malloc0(sizeof *gaps + n_slices * sizeof *gaps->blank);
      gaps->axis = axis;
      gaps->n_slices = n_slices;
    }
    for (int inside = before + 1; is_gap && inside < slice; inside++)
      gaps->blank[inside] = TRUE;
    before = slice;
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
