#include "case/oz-survey.h"

#include <math.h>

#define N_LABELS (G_MAXUINT16 + 1)

typedef struct {
  double count, sum[3];
  double distance; /* squared, in millimetres, from the centre of mass to `centre` */
  int centre[3];
} Tally;

/* Voxels of one label along the grid's first axis. */
typedef struct {
  int first[3];
  int length;
} Run;

typedef void (*RunFunc)(Tally *tally, const Run *run, const double spacing[3]);

static void add_mass(Tally *tally, const Run *run, const double spacing[3]) {
  tally->count += run->length;
  tally->sum[0] += run->length * (run->first[0] + (run->length - 1) / 2.0);
  tally->sum[1] += (double)run->length * run->first[1];
  tally->sum[2] += (double)run->length * run->first[2];
  tally->distance = INFINITY;
}

static void keep_nearest(Tally *tally, const Run *run, const double spacing[3]) {
  int middle = (int)lround(tally->sum[0] / tally->count);
  int voxel[3] = {CLAMP(middle, run->first[0], run->first[0] + run->length - 1), run->first[1],
                  run->first[2]};
  double distance = 0;
  for (int axis = 0; axis < 3; axis++)
    distance += pow((voxel[axis] - tally->sum[axis] / tally->count) * spacing[axis], 2);
  if (distance < tally->distance) {
    tally->distance = distance;
    memcpy(tally->centre, voxel, sizeof voxel);
  }
}

static void for_each_run(const OzMask *mask, int frame, RunFunc visit, Tally *tallies) {
  const int *size = mask->grid.size;
  const double spacing[3] = {oz_grid_spacing(&mask->grid, 0), oz_grid_spacing(&mask->grid, 1),
                             oz_grid_spacing(&mask->grid, 2)};
  const guint16 *row = mask->labels[frame];
  for (int k = 0; k < size[2]; k++) {
    for (int j = 0; j < size[1]; j++, row += size[0]) {
      if (row[0] == 0 && memcmp(row, row + 1, (size[0] - 1) * sizeof *row) == 0)
        continue;
      for (int i = 0, end; i < size[0]; i = end) {
        end = i + 1;
        while (end < size[0] && row[end] == row[i])
          end++;
        if (row[i] != 0)
          visit(&tallies[row[i]], &(Run){{i, j, k}, end - i}, spacing);
      }
    }
  }
}

GArray *oz_survey_extents(const OzMask *mask, const OzMask *on_image, int frame) {
  GArray *extents = g_array_new(FALSE, FALSE, sizeof(OzExtent));
  if (mask->labels[frame] == NULL)
    return extents;

  g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
  g_autofree Tally *tallies = g_new0(Tally, N_LABELS);
  for_each_run(on_image, frame, add_mass, tallies);
  for_each_run(on_image, frame, keep_nearest, tallies);
  for (int label = 1; label < N_LABELS; label++) {
    if (counts[label] == 0)
      continue;
    OzExtent extent = {.label = label,
                       .volume_ml = (double)counts[label] * oz_grid_voxel_ml(&mask->grid),
                       .in_image = tallies[label].count > 0};
    memcpy(extent.centre, tallies[label].centre, sizeof extent.centre);
    g_array_append_val(extents, extent);
  }
  return extents;
}

int oz_survey_richest_slice(const guint16 *labels, const OzAxes *axes) {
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
