/* Lesions found, missed and false. A lesion is a piece whose voxels meet at a face, an edge or a
 * corner. */
#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/labels/oz-region.h"
#include "engine/metrics/oz-compare-private.h"

static int compare_runs(gconstpointer first, gconstpointer second) {
  const OzRowRun *a = first, *b = second;
  return a->z != b->z ? a->z - b->z : a->y != b->y ? a->y - b->y : a->x - b->x;
}

/* Puts the runs of several labels in order, and joins those that continue one another. */
static void tidy_runs(GArray *list) {
  g_array_sort(list, compare_runs);
  OzRowRun *runs = &g_array_index(list, OzRowRun, 0), *last = runs;
  for (const OzRowRun *run = runs + 1; run < runs + list->len; run++) {
    if (run->z == last->z && run->y == last->y && run->x == last->x + last->length)
      last->length += run->length;
    else
      *++last = *run;
  }
  g_array_set_size(list, last + 1 - runs);
}

/* The pieces of a slot's labels together, each an OzRegion. */
static GPtrArray *find_pieces(const GPtrArray *regions, const guint16 *slot_of, guint slot) {
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(OzRowRun));
  OzRegion whole = {.runs = runs};
  for (guint i = 0; i < regions->len; i++) {
    const OzRegion *region = regions->pdata[i];
    if (slot_of[region->label] != slot)
      continue;
    g_array_append_vals(runs, region->runs->data, region->runs->len);
    whole.grid = region->grid;
  }
  if (runs->len == 0)
    return g_ptr_array_new();
  tidy_runs(runs);
  return oz_region_split(&whole);
}

/* The share of a piece that another label map gives to the same slot. */
static double measure_cover(const OzRegion *piece, const guint16 *labels, const guint16 *slot_of,
                            guint slot) {
  const int *size = piece->grid.size;
  size_t covered = 0;
  for (guint i = 0; i < piece->runs->len; i++) {
    const OzRowRun *run = oz_region_run(piece, i);
    const guint16 *row = labels + ((size_t)run->z * size[1] + run->y) * size[0];
    for (int x = run->x; x < run->x + run->length; x++)
      covered += slot_of[row[x]] == slot;
  }
  return (double)covered / (double)piece->n_voxels;
}

/* Of the middles of its runs, the nearest to the middle of its box. */
static void find_centre(const OzRegion *piece, double centre[3]) {
  double nearest = INFINITY;
  for (guint i = 0; i < piece->runs->len; i++) {
    const OzRowRun *run = oz_region_run(piece, i);
    const double voxel[3] = {run->x + floor(run->length / 2.0), run->y, run->z};
    double distance = 0;
    for (int axis = 0; axis < 3; axis++)
      distance += pow(2 * voxel[axis] - piece->box.first[axis] - piece->box.last[axis], 2);
    if (distance < nearest)
      oz_grid_to_patient(&piece->grid, voxel, centre);
    nearest = MIN(nearest, distance);
  }
}

static void score_pieces(const OzLabelMaps *maps, const OzGrouping *grouping, guint slot,
                         OzRole role, const GPtrArray *regions, GArray *lesions) {
  const OzRole other = role == OZ_ROLE_MASK ? OZ_ROLE_TRUTH : OZ_ROLE_MASK;
  g_autoptr(GPtrArray) pieces = find_pieces(regions, grouping->slot_of[role], slot);
  for (guint i = 0; i < pieces->len; i++) {
    const OzRegion *piece = pieces->pdata[i];
    OzLesionScore lesion = {
        .group = &oz_grouping_slot(grouping, slot)->public,
        .frame = maps->frame,
        .outcome = OZ_LESION_FALSE,
        .volume_ml = piece->n_voxels * oz_grid_voxel_ml(maps->grid),
        .covered = measure_cover(piece, maps->labels[other], grouping->slot_of[other], slot),
    };
    if (role == OZ_ROLE_TRUTH)
      lesion.outcome = lesion.covered >= OZ_LESION_COVER ? OZ_LESION_FOUND : OZ_LESION_MISSED;
    else if (lesion.covered > 0)
      continue;
    find_centre(piece, lesion.centre);
    const GArray *labels = lesion.group->labels[role];
    for (guint n = 0; n < labels->len; n++)
      lesion.is_cut_off |= oz_cut_off_test(maps->masks[role], maps->frame,
                                           g_array_index(labels, guint16, n), &piece->box);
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
        score_pieces(maps, grouping, slot, role, regions, lesions);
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
