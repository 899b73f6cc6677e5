#include "engine/labels/oz-label-stats.h"

#include <math.h>

#include "engine/labels/oz-cut-off.h"

#define N_LABELS (G_MAXUINT16 + 1)

/* Voxels of one label along the grid's first axis. */
typedef struct {
  int first[3];
  int length;
} Row;

typedef struct {
  OzLabelStats extent;
  double distance; /* squared, in millimetres, from the centre of mass to the extent's centre */
} Tally;

typedef void (*RowFunc)(Tally *tally, const Row *row, const double spacing[3]);

static void get_spacing(const OzGrid *grid, double spacing[3]) {
  for (int axis = 0; axis < 3; axis++)
    spacing[axis] = oz_grid_spacing(grid, axis);
}

static void add_mass(OzLabelStats *extent, const Row *row, int sign) {
  const gint64 count = (gint64)sign * row->length;
  extent->count += count;
  for (int axis = 0; axis < 3; axis++)
    extent->sum[axis] += count * row->first[axis];
  extent->sum[0] += count * (row->length - 1) / 2;
}

static void add_row(OzLabelStats *extent, const Row *row) {
  if (!extent->in_image)
    extent->box = OZ_BOX_EMPTY;
  oz_box_include(&extent->box, row->first, row->length);
  extent->in_image = TRUE;
  add_mass(extent, row, 1);
}

static void tally_row(Tally *tally, const Row *row, const double spacing[3]) {
  add_row(&tally->extent, row);
  tally->distance = INFINITY;
}

static double centre_of_mass(const OzLabelStats *extent, int axis) {
  return (double)extent->sum[axis] / (double)extent->count;
}

static void keep_nearest(Tally *tally, const Row *row, const double spacing[3]) {
  int middle = (int)lround(centre_of_mass(&tally->extent, 0));
  int voxel[3] = {CLAMP(middle, row->first[0], row->first[0] + row->length - 1), row->first[1],
                  row->first[2]};
  double distance = 0;
  for (int axis = 0; axis < 3; axis++)
    distance += pow((voxel[axis] - centre_of_mass(&tally->extent, axis)) * spacing[axis], 2);
  if (distance < tally->distance) {
    tally->distance = distance;
    memcpy(tally->extent.centre, voxel, sizeof voxel);
  }
}

static void for_each_row(const OzMask *mask, int frame, RowFunc visit, Tally *tallies) {
  const int *size = mask->grid.size;
  double spacing[3];
  get_spacing(&mask->grid, spacing);
  const guint16 *labels = mask->labels[frame];
  for (int k = 0; k < size[2]; k++) {
    for (int j = 0; j < size[1]; j++, labels += size[0]) {
      if (labels[0] == 0 && memcmp(labels, labels + 1, (size[0] - 1) * sizeof *labels) == 0)
        continue;
      for (int i = 0, end; i < size[0]; i = end) {
        end = (int)oz_runs_find_end(labels, i, size[0]);
        if (labels[i] != 0)
          visit(&tallies[labels[i]], &(Row){{i, j, k}, end - i}, spacing);
      }
    }
  }
}

GArray *oz_label_stats_measure(const OzMask *mask, const OzMask *on_image, int frame) {
  GArray *extents = g_array_new(FALSE, FALSE, sizeof(OzLabelStats));
  if (mask->labels[frame] == NULL)
    return extents;

  g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
  g_autofree guint8 *cut_off = oz_cut_off_find(mask, frame);
  g_autofree Tally *tallies = g_new0(Tally, N_LABELS);
  for_each_row(on_image, frame, tally_row, tallies);
  for_each_row(on_image, frame, keep_nearest, tallies);
  for (int label = 1; label < N_LABELS; label++) {
    if (counts[label] == 0)
      continue;
    OzLabelStats extent = tallies[label].extent;
    extent.label = label;
    extent.is_cut_off = cut_off[label];
    extent.volume_ml = (double)counts[label] * oz_grid_voxel_ml(&mask->grid);
    g_array_append_val(extents, extent);
  }
  return extents;
}

/* Where the label's extent is, or belongs. */
static guint place_of(const GArray *extents, guint16 label) {
  guint low = 0, high = extents->len;
  while (low < high) {
    const guint middle = (low + high) / 2;
    if (g_array_index(extents, OzLabelStats, middle).label < label)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

OzLabelStats *oz_label_stats_find(GArray *extents, guint16 label) {
  const guint place = place_of(extents, label);
  OzLabelStats *extent = place < extents->len ? &g_array_index(extents, OzLabelStats, place) : NULL;
  return extent != NULL && extent->label == label ? extent : NULL;
}

static OzLabelStats *ensure_extent(GArray *extents, guint16 label) {
  OzLabelStats *extent = oz_label_stats_find(extents, label);
  if (extent != NULL)
    return extent;
  const guint place = place_of(extents, label);
  g_array_insert_vals(extents, place, &(OzLabelStats){.label = label}, 1);
  return &g_array_index(extents, OzLabelStats, place);
}

/* Moves the centre into slice `k`, unless the structure is not there. */
static gboolean centre_in_slice(OzLabelStats *extent, const OzGrid *grid, const guint16 *labels,
                                int k) {
  if (k < extent->box.first[2] || k > extent->box.last[2])
    return FALSE;
  double spacing[3];
  get_spacing(grid, spacing);
  Tally tally = {*extent, INFINITY};
  for (int j = extent->box.first[1]; j <= extent->box.last[1]; j++) {
    const guint16 *row = labels + ((size_t)k * grid->size[1] + j) * grid->size[0];
    for (int i = extent->box.first[0], end; i <= extent->box.last[0]; i = end) {
      end = (int)oz_runs_find_end(row, i, extent->box.last[0] + 1);
      if (row[i] == extent->label)
        keep_nearest(&tally, &(Row){{i, j, k}, end - i}, spacing);
    }
  }
  *extent = tally.extent;
  return isfinite(tally.distance);
}

/* Looks beyond one slice only when the old centre has been erased. */
static void follow_centre(OzLabelStats *extent, const OzGrid *grid, const guint16 *labels) {
  const int middle = (int)lround(centre_of_mass(extent, 2)), *old = extent->centre;
  if (centre_in_slice(extent, grid, labels, middle) ||
      labels[((size_t)old[2] * grid->size[1] + old[1]) * grid->size[0] + old[0]] == extent->label)
    return;
  for (int step = 1; step < grid->size[2]; step++)
    if (centre_in_slice(extent, grid, labels, middle - step) ||
        centre_in_slice(extent, grid, labels, middle + step))
      return;
}

void oz_label_stats_follow(GArray *extents, const OzMask *on_image, int frame, const GArray *runs) {
  const int *size = on_image->grid.size;
  g_autofree guint8 *touched = g_new0(guint8, N_LABELS);
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    const size_t line = run->start / size[0];
    const Row row = {{(int)(run->start % size[0]), (int)(line % size[1]), (int)(line / size[1])},
                     (int)run->length};
    if (run->from != 0)
      add_mass(oz_label_stats_find(extents, run->from), &row, -1);
    if (run->to != 0)
      add_row(ensure_extent(extents, run->to), &row);
    touched[run->from] = touched[run->to] = TRUE;
  }
  const double voxel_ml = oz_grid_voxel_ml(&on_image->grid);
  for (guint i = extents->len; i > 0; i--) {
    OzLabelStats *extent = &g_array_index(extents, OzLabelStats, i - 1);
    extent->volume_ml = (double)extent->count * voxel_ml;
    if (extent->count == 0) {
      g_array_remove_index(extents, i - 1);
      continue;
    }
    if (touched[extent->label])
      follow_centre(extent, &on_image->grid, on_image->labels[frame]);
    /* Without runs, the mask has just come from a grid of its own. */
    if (touched[extent->label] || runs->len == 0)
      extent->is_cut_off = oz_cut_off_test(on_image, frame, extent->label, &extent->box);
  }
}

int oz_label_stats_richest_slice(const guint16 *labels, const OzAxes *axes) {
  g_autofree guint *areas = g_new0(guint, N_LABELS);
  int best = axes->size[2] / 2;
  double best_score = 0;
  for (int z = 0; z < axes->size[2]; z++) {
    for (int y = 0; y < axes->size[1]; y++)
      for (int x = 0; x < axes->size[0]; x++)
        areas[labels[oz_axes_index(axes, x, y, z)]]++;
    /* With logarithms, one more organ outweighs more of the same one. */
    double score = 0;
    for (int label = 1; label < N_LABELS; label++)
      score += areas[label] > 0 ? log1p(areas[label]) : 0;
    if (score > best_score) {
      best_score = score;
      best = z;
    }
    memset(areas, 0, N_LABELS * sizeof *areas);
  }
  return best;
}
