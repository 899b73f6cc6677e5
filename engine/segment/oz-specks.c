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

static gboolean has_speck_rule(const OzCleanUp *clean_up) {
  for (int label = 1; label <= G_MAXUINT16; label++)
    if (clean_up[label].speck_ml > 0)
      return TRUE;
  return FALSE;
}

gboolean oz_specks_remove(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                          const OzCleanUp *clean_up, GError **error) {
  if (!has_speck_rule(clean_up))
    return TRUE;
  g_autoptr(GPtrArray) regions = oz_regions_find(labels, grid, NULL, error);
  if (regions == NULL)
    return FALSE;
  for (guint i = 0; i < regions->len; i++) {
    const OzRegion *region = regions->pdata[i];
    const OzCleanUp rule = clean_up[region->label];
    if (rule.speck_ml == 0)
      continue;
    g_autoptr(GPtrArray) components = oz_region_split(region);
    for (guint k = 0; k < components->len; k++)
      if (is_speck(components->pdata[k], gaps, rule.speck_ml))
        relabel(labels, components->pdata[k], rule.whole != region->label ? rule.whole : 0);
  }
  return TRUE;
}
