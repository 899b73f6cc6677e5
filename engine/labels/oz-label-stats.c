#include "engine/labels/oz-label-stats.h"

#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/labels/oz-row-runs.h"

#define N_LABELS (G_MAXUINT16 + 1)

/* The search for a structure's voxel that is nearest to its centre of mass. */
typedef struct {
  OzLabelStats stats;
  double distance; /* squared, in millimetres, from the centre of mass to `stats.centre` */
} Centring;

typedef struct {
  Centring *by_label;
  double spacing[3];
} Scan;

static void get_spacing(const OzGrid *grid, double spacing[3]) {
  for (int axis = 0; axis < 3; axis++)
    spacing[axis] = oz_grid_spacing(grid, axis);
}

static void add_mass(OzLabelStats *stats, OzRowRun run, int sign) {
  const gint64 count = (gint64)sign * run.length;
  stats->count += count;
  stats->sum[0] += count * run.x + count * (run.length - 1) / 2;
  stats->sum[1] += count * run.y;
  stats->sum[2] += count * run.z;
}

static void add_run(OzLabelStats *stats, OzRowRun run) {
  if (!stats->in_image)
    stats->box = OZ_BOX_EMPTY;
  oz_box_include(&stats->box, (int[]){run.x, run.y, run.z}, run.length);
  stats->in_image = TRUE;
  add_mass(stats, run, 1);
}

static double centre_of_mass(const OzLabelStats *stats, int axis) {
  return (double)stats->sum[axis] / (double)stats->count;
}

static void keep_nearest(Centring *centring, OzRowRun run, const double spacing[3]) {
  const int middle = (int)lround(centre_of_mass(&centring->stats, 0));
  const int voxel[3] = {CLAMP(middle, run.x, run.x + run.length - 1), run.y, run.z};
  double distance = 0;
  for (int axis = 0; axis < 3; axis++)
    distance += pow((voxel[axis] - centre_of_mass(&centring->stats, axis)) * spacing[axis], 2);
  if (distance < centring->distance) {
    centring->distance = distance;
    memcpy(centring->stats.centre, voxel, sizeof voxel);
  }
}

static void add_run_cb(guint16 label, OzRowRun run, gpointer data) {
  Centring *centring = &((Scan *)data)->by_label[label];
  add_run(&centring->stats, run);
  centring->distance = INFINITY;
}

static void keep_nearest_cb(guint16 label, OzRowRun run, gpointer data) {
  Scan *scan = data;
  keep_nearest(&scan->by_label[label], run, scan->spacing);
}

GArray *oz_label_stats_measure(const OzMask *mask, const OzMask *on_image, int frame) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(OzLabelStats));
  if (mask->labels[frame] == NULL)
    return all;

  g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
  g_autofree guint8 *cut_off = oz_cut_off_find(mask, frame);
  g_autofree Centring *by_label = g_new0(Centring, N_LABELS);
  const OzBox whole = oz_box_of_grid(&on_image->grid);
  Scan scan = {.by_label = by_label};
  get_spacing(&on_image->grid, scan.spacing);
  oz_row_runs_scan(on_image->labels[frame], &on_image->grid, &whole, add_run_cb, &scan);
  oz_row_runs_scan(on_image->labels[frame], &on_image->grid, &whole, keep_nearest_cb, &scan);
  for (int label = 1; label < N_LABELS; label++) {
    if (counts[label] == 0)
      continue;
    OzLabelStats stats = by_label[label].stats;
    stats.label = label;
    stats.is_cut_off = cut_off[label];
    stats.volume_ml = (double)counts[label] * oz_grid_voxel_ml(&mask->grid);
    g_array_append_val(all, stats);
  }
  return all;
}

/* Where the label's statistics are, or belong. */
static guint place_of(const GArray *all, guint16 label) {
  guint low = 0, high = all->len;
  while (low < high) {
    const guint middle = (low + high) / 2;
    if (g_array_index(all, OzLabelStats, middle).label < label)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

OzLabelStats *oz_label_stats_find(GArray *all, guint16 label) {
  const guint place = place_of(all, label);
  OzLabelStats *stats = place < all->len ? &g_array_index(all, OzLabelStats, place) : NULL;
  return stats != NULL && stats->label == label ? stats : NULL;
}

static OzLabelStats *ensure_stats(GArray *all, guint16 label) {
  OzLabelStats *stats = oz_label_stats_find(all, label);
  if (stats != NULL)
    return stats;
  const guint place = place_of(all, label);
  g_array_insert_vals(all, place, &(OzLabelStats){.label = label}, 1);
  return &g_array_index(all, OzLabelStats, place);
}

/* Moves the centre into slice `k`, unless the structure is not there. */
static gboolean centre_in_slice(OzLabelStats *stats, const OzGrid *grid, const guint16 *labels,
                                int k) {
  if (k < stats->box.first[2] || k > stats->box.last[2])
    return FALSE;
  double spacing[3];
  get_spacing(grid, spacing);
  OzBox slice = stats->box;
  slice.first[2] = slice.last[2] = k;
  g_autoptr(GArray) runs = oz_row_runs_of_label(labels, grid, &slice, stats->label);
  Centring centring = {*stats, INFINITY};
  for (guint i = 0; i < runs->len; i++)
    keep_nearest(&centring, g_array_index(runs, OzRowRun, i), spacing);
  *stats = centring.stats;
  return runs->len > 0;
}

/* Looks beyond one slice only when the old centre has been erased. */
static void follow_centre(OzLabelStats *stats, const OzGrid *grid, const guint16 *labels) {
  const int middle = (int)lround(centre_of_mass(stats, 2)), *old = stats->centre;
  if (centre_in_slice(stats, grid, labels, middle) ||
      labels[oz_grid_index(grid, old)] == stats->label)
    return;
  for (int step = 1; step < grid->size[2]; step++)
    if (centre_in_slice(stats, grid, labels, middle - step) ||
        centre_in_slice(stats, grid, labels, middle + step))
      return;
}

void oz_label_stats_follow_edit(GArray *all, const OzMask *on_image, int frame,
                                const GArray *runs) {
  g_autofree guint8 *touched = g_new0(guint8, N_LABELS);
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    int first[3];
    oz_grid_index_to_voxel(&on_image->grid, run->start, first);
    const OzRowRun row = {first[0], first[1], first[2], (int)run->length};
    if (run->from != 0)
      add_mass(oz_label_stats_find(all, run->from), row, -1);
    if (run->to != 0)
      add_run(ensure_stats(all, run->to), row);
    touched[run->from] = touched[run->to] = TRUE;
  }
  const double voxel_ml = oz_grid_voxel_ml(&on_image->grid);
  for (guint i = all->len; i > 0; i--) {
    OzLabelStats *stats = &g_array_index(all, OzLabelStats, i - 1);
    stats->volume_ml = (double)stats->count * voxel_ml;
    if (stats->count == 0) {
      g_array_remove_index(all, i - 1);
      continue;
    }
    if (touched[stats->label])
      follow_centre(stats, &on_image->grid, on_image->labels[frame]);
    /* Without runs, the mask has just come from a grid of its own. */
    if (touched[stats->label] || runs->len == 0)
      stats->is_cut_off = oz_cut_off_test(on_image, frame, stats->label, &stats->box);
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
