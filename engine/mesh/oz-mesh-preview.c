#include "engine/mesh/oz-mesh-preview.h"

/* A surface gets a point for each run within these, since the next preview may follow at once. */
#define FEWEST_POINTS 15000
#define MOST_POINTS 80000

static void entry_clear(gpointer data) {
  OzStructureMesh *entry = data;
  oz_region_unref(entry->region);
  oz_mesh_unref(entry->mesh);
}

/* NULL when no voxel is left. */
static OzRegion *edit_region(const OzRegion *before, guint16 label, const OzGrid *grid,
                             const GArray *edit) {
  g_autoptr(GArray) gained = oz_row_runs_new(), lost = oz_row_runs_new();
  for (guint i = 0; i < edit->len; i++) {
    const OzRun *run = &g_array_index(edit, OzRun, i);
    if (run->to != label && run->from != label)
      continue;
    int voxel[3];
    oz_grid_index_to_voxel(grid, run->start, voxel);
    oz_row_runs_add(run->to == label ? gained : lost,
                    (OzRowRun){voxel[0], voxel[1], voxel[2], (int)run->length});
  }
  g_autoptr(GArray) kept =
      before != NULL ? oz_row_runs_subtract(before->runs, lost) : oz_row_runs_new();
  g_autoptr(GArray) runs = oz_row_runs_unite(kept, gained);
  return runs->len > 0 ? oz_region_new(label, grid, runs) : NULL;
}

GArray *oz_mesh_preview_new(const GArray *meshes, const OzGrid *grid, const GArray *edit,
                            GCancellable *cancellable, GError **error) {
  OzLabelSet changed = {0};
  for (guint i = 0; i < edit->len; i++) {
    oz_label_set_add(&changed, g_array_index(edit, OzRun, i).from);
    oz_label_set_add(&changed, g_array_index(edit, OzRun, i).to);
  }
  g_autoptr(GArray) result = g_array_new(FALSE, FALSE, sizeof(OzStructureMesh));
  g_array_set_clear_func(result, entry_clear);
  const OzStructureMesh *old = (const OzStructureMesh *)meshes->data;
  for (guint label = 1, next = 0; label <= G_MAXUINT16; label++) {
    OzStructureMesh entry = {0};
    if (next < meshes->len && old[next].region->label == label)
      entry = old[next++];
    if (oz_label_set_has(&changed, label)) {
      if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return NULL;
      entry.region = edit_region(entry.region, label, grid, edit);
      if (entry.region != NULL)
        entry.mesh =
            oz_mesh_new(entry.region, CLAMP(entry.region->runs->len, FEWEST_POINTS, MOST_POINTS),
                        OZ_FINISH_POLISHED);
    } else if (entry.region != NULL) {
      oz_region_ref(entry.region);
      oz_mesh_ref(entry.mesh);
    }
    if (entry.region != NULL)
      g_array_append_val(result, entry);
  }
  return g_steal_pointer(&result);
}
