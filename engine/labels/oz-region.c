#include "engine/labels/oz-region.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-runs.h"

/* A whole body of 2,000 slices of 1024 x 1024 in a hundred structures has about 8 million. */
#define MAX_RUNS (32 << 20)

static OzRegion *region_new(guint16 label, const OzGrid *grid) {
  OzRegion *region = g_atomic_rc_box_new0(OzRegion);
  region->label = label;
  region->grid = *grid;
  region->runs = g_array_new(FALSE, FALSE, sizeof(OzRowRun));
  region->box = OZ_BOX_EMPTY;
  return region;
}

static void region_add(OzRegion *region, OzRowRun run) {
  g_array_append_val(region->runs, run);
  region->n_voxels += run.length;
  oz_box_include(&region->box, (int[]){run.x, run.y, run.z}, run.length);
}

OzRegion *oz_region_ref(OzRegion *region) {
  return g_atomic_rc_box_acquire(region);
}

static void region_clear(gpointer data) {
  g_array_unref(((OzRegion *)data)->runs);
}

void oz_region_unref(OzRegion *region) {
  g_atomic_rc_box_release_full(region, region_clear);
}

double oz_region_volume_ml(const OzRegion *region) {
  return (double)region->n_voxels * oz_grid_voxel_ml(&region->grid);
}

gboolean oz_region_equal(const OzRegion *a, const OzRegion *b) {
  return a->label == b->label && a->runs->len == b->runs->len &&
         oz_grid_equal(&a->grid, &b->grid) &&
         memcmp(a->runs->data, b->runs->data, a->runs->len * sizeof(OzRowRun)) == 0;
}

static void find_voxel(const OzGrid *grid, const double place[3], int voxel[3]) {
  const OzGrid point = {{1, 1, 1}, {{1, 0, 0, place[0]}, {0, 1, 0, place[1]}, {0, 0, 1, place[2]}}};
  double map[3][4];
  oz_grid_map(&point, grid, map);
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] = (int)CLAMP(round(map[axis][3]), -1, grid->size[axis]);
}

void oz_region_find_nearest(const OzRegion *region, const double place[3], const OzGrid *grid,
                            int voxel[3]) {
  double nearest[3] = {0}, least = INFINITY;
  int own[3];
  find_voxel(&region->grid, place, own);
  for (guint i = 0; i < region->runs->len; i++) {
    const OzRowRun *run = oz_region_run(region, i);
    double centre[3], squared = 0;
    oz_grid_to_patient(&region->grid,
                       (double[]){CLAMP(own[0], run->x, run->x + run->length - 1), run->y, run->z},
                       centre);
    for (int axis = 0; axis < 3; axis++)
      squared += (centre[axis] - place[axis]) * (centre[axis] - place[axis]);
    if (squared < least) {
      least = squared;
      memcpy(nearest, centre, sizeof centre);
    }
  }
  find_voxel(grid, nearest, voxel);
}

/* Finding */

/* Returns the number of runs added. */
static size_t scan_slice(const guint16 *slice, const OzGrid *grid, int z, OzRegion **by_label,
                         GPtrArray *regions) {
  const int width = grid->size[0];
  size_t n_runs = 0;
  for (int y = 0; y < grid->size[1]; y++) {
    const guint16 *row = slice + (size_t)y * width;
    if (row[0] == 0 && memcmp(row, row + 1, (width - 1) * sizeof *row) == 0)
      continue;
    for (int x = 0, end; x < width; x = end) {
      guint16 label = row[x];
      end = (int)oz_runs_find_end(row, x, width);
      if (label == 0)
        continue;
      if (by_label[label] == NULL) {
        by_label[label] = region_new(label, grid);
        g_ptr_array_add(regions, by_label[label]);
      }
      region_add(by_label[label], (OzRowRun){x, y, z, end - x});
      n_runs++;
    }
  }
  return n_runs;
}

static int compare_labels(gconstpointer a, gconstpointer b) {
  return (*(OzRegion *const *)a)->label - (*(OzRegion *const *)b)->label;
}

GPtrArray *oz_regions_find(const guint16 *labels, const OzGrid *grid, GCancellable *cancellable,
                           GError **error) {
  const int *size = grid->size;
  if (MAX(size[0], MAX(size[1], size[2])) > G_MAXUINT16) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The mask is more than %d voxels long."), G_MAXUINT16);
    return NULL;
  }
  g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)oz_region_unref);
  g_autofree OzRegion **by_label = g_new0(OzRegion *, G_MAXUINT16 + 1);
  size_t n_runs = 0;
  for (int z = 0; labels != NULL && z < size[2]; z++) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    n_runs += scan_slice(labels + (size_t)z * size[0] * size[1], grid, z, by_label, regions);
    if (n_runs > MAX_RUNS) {
      oz_fail(error, OZ_ERROR_UNSUPPORTED,
              _("The labels change too often from voxel to voxel to be structures."));
      return NULL;
    }
  }
  g_ptr_array_sort(regions, compare_labels);
  return g_steal_pointer(&regions);
}

/* Splitting */

static guint find_root(guint *parents, guint run) {
  while (parents[run] != run)
    run = parents[run] = parents[parents[run]];
  return run;
}

/* Rises in the order of storage, and has room for places just outside the grid. */
static gint64 place(int x, int y, int z) {
  return ((z + (gint64)1) << 40) + ((y + (gint64)1) << 20) + x + 1;
}

/* Joins each run to those that touch it in the row `dy` and `dz` away, which is an earlier one. */
static void join_rows(const OzRegion *region, int dy, int dz, guint *parents) {
  const OzRowRun *runs = oz_region_run(region, 0);
  for (guint i = 0, first = 0; i < region->runs->len; i++) {
    const OzRowRun *run = &runs[i];
    gint64 from = place(run->x - 1, run->y + dy, run->z + dz), to = from + run->length + 1;
    while (place(runs[first].x + runs[first].length - 1, runs[first].y, runs[first].z) < from)
      first++;
    for (guint other = first; place(runs[other].x, runs[other].y, runs[other].z) <= to; other++) {
      guint a = find_root(parents, i), b = find_root(parents, other);
      parents[MAX(a, b)] = MIN(a, b);
    }
  }
}

GPtrArray *oz_region_split(const OzRegion *region) {
  const guint n_runs = region->runs->len;
  g_autofree guint *parents = g_new0(guint, n_runs);
  for (guint i = 0; i < n_runs; i++)
    parents[i] = i;
  join_rows(region, -1, 0, parents);
  for (int dy = -1; dy <= 1; dy++)
    join_rows(region, dy, -1, parents);

  /* Parents come before their runs, so each can be replaced by the number of its part. */
  GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)oz_region_unref);
  for (guint i = 0; i < n_runs; i++) {
    gboolean is_root = parents[i] == i;
    parents[i] = is_root ? parts->len : parents[parents[i]];
    if (is_root)
      g_ptr_array_add(parts, region_new(region->label, &region->grid));
    region_add(parts->pdata[parents[i]], *oz_region_run(region, i));
  }
  return parts;
}
