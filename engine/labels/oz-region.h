/* The voxels of one label, as runs. A region is a small copy that never changes, so measuring and
 * meshing can go on while the label map is edited. */
#pragma once

#include <gio/gio.h>

#include "engine/labels/oz-row-runs.h"

typedef struct {
  guint16 label;
  OzGrid grid;
  GArray *runs; /* OzRowRun, tidy and never empty */
  size_t n_voxels;
  OzBox box;
} OzRegion;

/* Copies the tidy runs, of which there must be some. */
OzRegion *oz_region_new(guint16 label, const OzGrid *grid, const GArray *runs);

/* An OzRegion for each label in use, by rising number; none when `labels` is NULL. Reads every
 * voxel. Refuses a map that is mostly noise, as its runs would outgrow it. */
GPtrArray *oz_regions_find(const guint16 *labels, const OzGrid *grid, GCancellable *cancellable,
                           GError **error);

/* An OzRegion for each of its components, whose voxels meet at a face, an edge or a corner. */
GPtrArray *oz_region_split(const OzRegion *region);

/* Its voxel that is nearest to a place in patient space, as one of `grid` or beside that. */
void oz_region_find_nearest(const OzRegion *region, const double place[3], const OzGrid *grid,
                            int voxel[3]);

double oz_region_volume_ml(const OzRegion *region);
gboolean oz_region_equal(const OzRegion *a, const OzRegion *b);
OzRegion *oz_region_ref(OzRegion *region);
void oz_region_unref(OzRegion *region);

static inline const OzRowRun *oz_region_run(const OzRegion *region, guint index) {
  return &g_array_index(region->runs, OzRowRun, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzRegion, oz_region_unref)
