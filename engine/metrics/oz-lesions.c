/* Lesions found, missed and false. A lesion is a component whose voxels meet at a face, an edge or
 * a corner. */
#include <math.h>

#include "engine/labels/oz-components.h"
#include "engine/labels/oz-cut-off.h"
#include "engine/labels/oz-region.h"
#include "engine/metrics/oz-compare-private.h"

/* The tidy runs of a slot's labels together. */
static GArray *join_runs(const GPtrArray *regions, const guint16 *slot_of, guint slot) {
  GArray *runs = oz_row_runs_new();
  for (guint i = 0; i < regions->len; i++) {
    const OzRegion *region = regions->pdata[i];
    if (slot_of[region->label] == slot)
      g_array_append_vals(runs, region->runs->data, region->runs->len);
  }
  oz_row_runs_tidy(runs);
  return runs;
}

/* The share of a component that another label map gives to the same slot. */
static double measure_cover(const OzComponent *component, const OzGrid *grid, const guint16 *labels,
                            const guint16 *slot_of, guint slot) {
  size_t covered = 0;
  for (guint i = 0; i < component->n_runs; i++) {
    const OzRowRun *run = &component->runs[i];
    const guint16 *row = labels + oz_grid_row_start(grid, run->y, run->z);
    for (int x = run->x; x < run->x + run->length; x++)
      covered += slot_of[row[x]] == slot;
  }
  return (double)covered / (double)component->n_voxels;
}

/* Of the middles of its runs, the nearest to the middle of its box. */
static void find_centre(const OzComponent *component, const OzGrid *grid, double centre[3]) {
  double nearest = INFINITY;
  for (guint i = 0; i < component->n_runs; i++) {
    const OzRowRun *run = &component->runs[i];
    const double voxel[3] = {run->x + floor(run->length / 2.0), run->y, run->z};
    double distance = 0;
    for (int axis = 0; axis < 3; axis++)
      distance += pow(2 * voxel[axis] - component->box.first[axis] - component->box.last[axis], 2);
    if (distance < nearest)
      oz_grid_to_patient(grid, voxel, centre);
    nearest = MIN(nearest, distance);
  }
}

static void score_components(const OzLabelMaps *maps, const OzGrouping *grouping, guint slot,
                             OzRole role, const GPtrArray *regions, GArray *lesions) {
  const OzRole other = role == OZ_ROLE_MASK ? OZ_ROLE_TRUTH : OZ_ROLE_MASK;
  g_autoptr(GArray) runs = join_runs(regions, grouping->slot_of[role], slot);
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_CORNERS);
  for (guint i = 0; i < components->len; i++) {
    const OzComponent *component = &g_array_index(components, OzComponent, i);
    OzLesionScore lesion = {
        .group = &oz_grouping_slot(grouping, slot)->public,
        .frame = maps->frame,
        .outcome = OZ_LESION_FALSE,
        .volume_ml = component->n_voxels * oz_grid_voxel_ml(maps->grid),
        .covered = measure_cover(component, maps->grid, maps->labels[other],
                                 grouping->slot_of[other], slot),
    };
    if (role == OZ_ROLE_TRUTH)
      lesion.outcome = lesion.covered >= OZ_LESION_COVER ? OZ_LESION_FOUND : OZ_LESION_MISSED;
    else if (lesion.covered > 0)
      continue;
    find_centre(component, maps->grid, lesion.centre);
    const GArray *labels = lesion.group->labels[role];
    for (guint n = 0; n < labels->len; n++)
      lesion.is_cut_off |= oz_cut_off_test(maps->masks[role], maps->frame,
                                           g_array_index(labels, guint16, n), &component->box);
    g_array_append_val(lesions, lesion);
  }
}

static int compare_lesions(gconstpointer first, gconstpointer second) {
  const OzLesionScore *a = first, *b = second;
  if (a->frame != b->frame)
    return a->frame - b->frame;
  return (a->volume_ml < b->volume_ml) - (a->volume_ml > b->volume_ml);
}

gboolean oz_lesions_score(const OzLabelMaps *maps, const OzGrouping *grouping, GArray *lesions,
                          GCancellable *cancellable, GError **error) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autoptr(GPtrArray) regions =
        oz_regions_find(maps->labels[role], maps->grid, cancellable, error);
    if (regions == NULL)
      return FALSE;
    for (guint slot = 1; slot < grouping->slots->len; slot++)
      if (oz_grouping_slot(grouping, slot)->public.is_lesion)
        score_components(maps, grouping, slot, role, regions, lesions);
  }
  g_array_sort(lesions, compare_lesions);
  return TRUE;
}

int oz_comparison_count_lesions(const OzComparison *self, const OzScore *score,
                                OzLesionOutcome outcome) {
  int count = 0;
  for (guint i = 0; self->lesions != NULL && i < self->lesions->len; i++) {
    const OzLesionScore *lesion = &g_array_index(self->lesions, OzLesionScore, i);
    count += lesion->outcome == outcome &&
             (score == NULL || (lesion->group == score->group && lesion->frame == score->frame));
  }
  return count;
}
