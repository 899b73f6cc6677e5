#include "engine/labels/oz-region.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-components.h"

/* A whole body of 2,000 slices of 1024 x 1024 in a hundred structures has about 8 million. */
#define MAX_RUNS (32 << 20)

static OzRegion *region_new(guint16 label, const OzGrid *grid) {
  OzRegion *region = g_atomic_rc_box_new0(OzRegion);
  region->label = label;
  region->grid = *grid;
  region->runs = oz_row_runs_new();
  region->box = OZ_BOX_EMPTY;
  return region;
}

OzRegion *oz_region_new(guint16 label, const OzGrid *grid, const GArray *runs) {
  OzRegion *region = region_new(label, grid);
  g_array_append_vals(region->runs, runs->data, runs->len);
  region->n_voxels = oz_row_runs_count(runs);
  region->box = oz_row_runs_find_box(runs);
  return region;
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

typedef struct {
  const OzGrid *grid;
  GPtrArray *regions;
  OzRegion **by_label;
  size_t n_runs;
} Search;

static void add_run_cb(guint16 label, OzRowRun run, gpointer data) {
  Search *search = data;
  OzRegion *region = search->by_label[label];
  if (region == NULL) {
    region = search->by_label[label] = region_new(label, search->grid);
    g_ptr_array_add(search->regions, region);
  }
  g_array_append_val(region->runs, run);
  region->n_voxels += run.length;
  oz_box_include(&region->box, (int[]){run.x, run.y, run.z}, run.length);
  search->n_runs++;
}

static int compare_labels(gconstpointer a, gconstpointer b) {
  return (*(OzRegion *const *)a)->label - (*(OzRegion *const *)b)->label;
}

GPtrArray *oz_regions_find(const guint16 *labels, const OzGrid *grid, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)oz_region_unref);
  g_autofree OzRegion **by_label = g_new0(OzRegion *, G_MAXUINT16 + 1);
  Search search = {grid, regions, by_label, 0};
  OzBox slice = oz_box_of_grid(grid);
  for (int z = 0; labels != NULL && z < grid->size[2]; z++) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    slice.first[2] = slice.last[2] = z;
    oz_row_runs_scan(labels, grid, &slice, add_run_cb, &search);
    if (search.n_runs > MAX_RUNS) {
      oz_fail(error, OZ_ERROR_UNSUPPORTED,
              _("The labels change too often from voxel to voxel to be structures."));
      return NULL;
    }
  }
  g_ptr_array_sort(regions, compare_labels);
  return g_steal_pointer(&regions);
}

GPtrArray *oz_region_split(const OzRegion *region) {
  g_autoptr(GArray) runs = g_array_copy(region->runs);
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_CORNERS);
  GPtrArray *regions = g_ptr_array_new_full(components->len, (GDestroyNotify)oz_region_unref);
  for (guint i = 0; i < components->len; i++) {
    const OzComponent *component = &g_array_index(components, OzComponent, i);
    OzRegion *own = region_new(region->label, &region->grid);
    g_array_append_vals(own->runs, component->runs, component->n_runs);
    own->n_voxels = component->n_voxels;
    own->box = component->box;
    g_ptr_array_add(regions, own);
  }
  return regions;
}
