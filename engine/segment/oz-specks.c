#include "engine/segment/oz-specks.h"

#include <math.h>

#include "engine/labels/oz-region.h"

static gboolean is_speck(const OzRegion *component, const OzGaps *gaps, double speck_ml) {
  const OzGrid *grid = &component->grid;
  const double mm3 = 1000 * oz_region_volume_ml(component);
  if (mm3 >= 1000 * speck_ml)
    return FALSE;
  const double radius = cbrt(1000 * speck_ml * 3 / (4 * G_PI));
  for (int axis = 0; axis < 3; axis++) {
    const int first = component->box.first[axis], last = component->box.last[axis];
    const gboolean is_cut = first == 0 || last == grid->size[axis] - 1 ||
                            oz_gaps_lie_within(gaps, axis, first - 1, last + 1);
    const double mean_area = mm3 / ((last - first + 1) * oz_grid_spacing(grid, axis));
    if (is_cut && mean_area >= G_PI * radius * radius)
      return FALSE;
  }
  return TRUE;
}

static void relabel(guint16 *labels, const OzRegion *component, guint16 label) {
  for (guint i = 0; i < component->runs->len; i++) {
    const OzRowRun *run = oz_region_run(component, i);
    guint16 *voxels = labels + oz_row_run_start(run, &component->grid);
    for (int n = 0; n < run->length; n++)
      voxels[n] = label;
  }
}

static gboolean has_rule(OzCleanUp rule) {
  return rule.speck_ml > 0 || rule.needs_core;
}

static gboolean any_has_rule(const OzCleanUp *clean_up) {
  for (int label = 1; label <= G_MAXUINT16; label++)
    if (has_rule(clean_up[label]))
      return TRUE;
  return FALSE;
}

static gboolean has_core(const guint16 *labels, const OzRegion *component) {
  for (guint i = 0; i < component->runs->len; i++) {
    const OzRowRun *run = oz_region_run(component, i);
    for (int n = 0; n < run->length; n++)
      if (labels[oz_row_run_start(run, &component->grid) + n] == OZ_CORE_LABEL)
        return TRUE;
  }
  return FALSE;
}

/* With its cores, or NULL if it has no voxel. */
static OzRegion *gather(const GPtrArray *regions, guint16 label, OzCleanUp rule) {
  OzRegion *all = NULL;
  for (guint i = 0; i < regions->len; i++) {
    const OzRegion *region = regions->pdata[i];
    if (region->label != label && !(rule.needs_core && region->label == OZ_CORE_LABEL))
      continue;
    g_autoptr(OzRegion) before = all;
    g_autoptr(GArray) runs =
        before != NULL ? oz_row_runs_unite(before->runs, region->runs) : g_array_ref(region->runs);
    all = oz_region_new(label, &region->grid, runs);
  }
  return all;
}

gboolean oz_specks_remove(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                          const OzCleanUp *clean_up, GError **error) {
  if (!any_has_rule(clean_up))
    return TRUE;
  g_autoptr(GPtrArray) regions = oz_regions_find(labels, grid, NULL, error);
  if (regions == NULL)
    return FALSE;
  for (int label = 1; label <= G_MAXUINT16; label++) {
    const OzCleanUp rule = clean_up[label];
    g_autoptr(OzRegion) region = has_rule(rule) ? gather(regions, label, rule) : NULL;
    g_autoptr(GPtrArray) components = region != NULL ? oz_region_split(region) : NULL;
    const guint16 organ = rule.whole != label ? rule.whole : 0;
    for (guint k = 0; components != NULL && k < components->len; k++) {
      const OzRegion *component = components->pdata[k];
      const gboolean stays = !is_speck(component, gaps, rule.speck_ml) &&
                             (!rule.needs_core || has_core(labels, component));
      relabel(labels, component, stays ? label : organ);
    }
  }
  return TRUE;
}
