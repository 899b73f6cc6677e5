#include "engine/segment/oz-postprocess.h"

#include <math.h>

#include "engine/labels/oz-components.h"

#define NEAR_MM 12.0
#define LARGE_SHARE 0.05
/* A dropped component is reported from this size, or from that share of what stays and a small
 * size. */
#define REPORTED_ML 50.0
#define REPORTED_SHARE 0.2
#define LEAST_REPORTED_ML 2.0

/* A component of a whole, or of a label that belongs to none. */
typedef struct {
  OzComponent voxels;
  guint16 label;
  gboolean meets_gap;
} Component;

typedef struct {
  const OzCleanUp *clean_up;
  GArray **runs; /* OzRowRun for each label, or NULL. A whole's label has the runs of all of it. */
} Scan;

static void scan_clear(Scan *scan) {
  for (int label = 1; label <= G_MAXUINT16; label++)
    g_clear_pointer(&scan->runs[label], g_array_unref);
  g_free(scan->runs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static void add_run_cb(guint16 label, OzRowRun run, gpointer data) {
  const Scan *scan = data;
  const guint16 whole = scan->clean_up[label].whole;
  GArray **runs = &scan->runs[whole != 0 ? whole : label];
  if (*runs == NULL)
    *runs = oz_row_runs_new();
  oz_row_runs_add(*runs, run);
}

static int compare_first_runs(gconstpointer a, gconstpointer b) {
  return oz_row_run_compare(((const Component *)a)->voxels.runs,
                            ((const Component *)b)->voxels.runs);
}

static gboolean meets_gap(const OzBox *box, const OzGaps *gaps) {
  return gaps != NULL && oz_gaps_lie_within(gaps, gaps->axis, box->first[gaps->axis] - 1,
                                            box->last[gaps->axis] + 1);
}

/* Of all labels, in the order of storage. */
static GArray *find_components(const Scan *scan, const OzGaps *gaps) {
  GArray *components = g_array_new(FALSE, FALSE, sizeof(Component));
  for (int label = 1; label <= G_MAXUINT16; label++) {
    if (scan->runs[label] == NULL)
      continue;
    g_autoptr(GArray) found = oz_components_find(scan->runs[label], OZ_CONNECT_FACES);
    for (guint i = 0; i < found->len; i++) {
      const OzComponent *voxels = &g_array_index(found, OzComponent, i);
      const Component component = {*voxels, label, meets_gap(&voxels->box, gaps)};
      g_array_append_val(components, component);
    }
  }
  g_array_sort(components, compare_first_runs);
  return components;
}

/* Of their bounding boxes. The margin keeps a gap of exactly `mm` from depending on a header's
 * rounding. */
static gboolean lie_within(const Component *a, const Component *b, const OzGrid *grid, double mm) {
  for (int axis = 0; axis < 3; axis++) {
    int between = MAX(a->voxels.box.first[axis] - b->voxels.box.last[axis],
                      b->voxels.box.first[axis] - a->voxels.box.last[axis]) -
                  1;
    if (between * oz_grid_spacing(grid, axis) > mm + 0.01)
      return FALSE;
  }
  return TRUE;
}

static gboolean could_belong(const Component *component, const Component *largest,
                             const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++)
    if (MAX(component->voxels.box.first[axis], largest->voxels.box.first[axis]) == 0 ||
        MIN(component->voxels.box.last[axis], largest->voxels.box.last[axis]) ==
            grid->size[axis] - 1)
      return TRUE;
  return (component->meets_gap && largest->meets_gap) ||
         (lie_within(component, largest, grid, NEAR_MM) &&
          (double)component->voxels.n_voxels >= LARGE_SHARE * (double)largest->voxels.n_voxels);
}

/* By label. Components that tie count as one, so that the order of storage cannot matter. */
static Component *find_largest(const GArray *components) {
  Component *largest = g_new0(Component, G_MAXUINT16 + 1);
  for (guint i = 0; i < components->len; i++) {
    const Component *component = &g_array_index(components, Component, i);
    Component *best = &largest[component->label];
    if (component->voxels.n_voxels > best->voxels.n_voxels)
      *best = *component;
    best->meets_gap |= component->voxels.n_voxels == best->voxels.n_voxels && component->meets_gap;
    if (component->voxels.n_voxels == best->voxels.n_voxels)
      oz_box_union(&best->voxels.box, &component->voxels.box);
  }
  return largest;
}

static gboolean is_too_small(const Component *whole, const OzGrid *grid, double min_ml) {
  for (int axis = 0; axis < 3; axis++)
    if (whole->voxels.box.first[axis] == 0 || whole->voxels.box.last[axis] == grid->size[axis] - 1)
      return FALSE;
  return !whole->meets_gap && (double)whole->voxels.n_voxels * oz_grid_voxel_ml(grid) < min_ml;
}

static gboolean stays(const Component *component, const Component *largest, const OzGrid *grid,
                      const OzCleanUp *clean_up) {
  const OzCleanUp rule = clean_up[component->label];
  const Component *whole = &largest[component->label], *neighbour = &largest[rule.beside];
  if (rule.beside != 0 && (neighbour->voxels.n_voxels == 0 ||
                           is_too_small(neighbour, grid, clean_up[rule.beside].min_ml) ||
                           !lie_within(component, neighbour, grid, OZ_BESIDE_MM)))
    return FALSE;
  return rule.whole == 0 ||
         (could_belong(component, whole, grid) && !is_too_small(whole, grid, rule.min_ml));
}

static void note_dropped(GArray *dropped, const Component *component, const Component *largest,
                         const OzGrid *grid) {
  const OzDroppedComponent entry = {component->label,
                                    (double)component->voxels.n_voxels * oz_grid_voxel_ml(grid)};
  if (entry.ml >= REPORTED_ML ||
      (entry.ml >= LEAST_REPORTED_ML &&
       (double)component->voxels.n_voxels >= REPORTED_SHARE * (double)largest->voxels.n_voxels))
    g_array_append_val(dropped, entry);
}

static void erase(guint16 *labels, const OzGrid *grid, const OzComponent *voxels) {
  for (const OzRowRun *run = voxels->runs; run < voxels->runs + voxels->n_runs; run++)
    memset(labels + oz_row_run_start(run, grid), 0, run->length * sizeof *labels);
}

OzBox oz_postprocess_remove_strays(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                                   const OzCleanUp *clean_up, GArray *dropped) {
  const OzBox all = oz_box_of_grid(grid);
  g_auto(Scan) scan = {clean_up, g_new0(GArray *, G_MAXUINT16 + 1)};
  oz_row_runs_scan(labels, grid, &all, add_run_cb, &scan);
  g_autoptr(GArray) components = find_components(&scan, gaps);
  g_autofree Component *largest = find_largest(components);
  OzBox of_wholes = OZ_BOX_EMPTY, of_others = OZ_BOX_EMPTY;
  for (guint i = 0; i < components->len; i++) {
    const Component *component = &g_array_index(components, Component, i);
    if (stays(component, largest, grid, clean_up)) {
      oz_box_union(clean_up[component->label].whole != 0 ? &of_wholes : &of_others,
                   &component->voxels.box);
      continue;
    }
    erase(labels, grid, &component->voxels);
    if (dropped != NULL)
      note_dropped(dropped, component, &largest[component->label], grid);
  }
  return !oz_box_is_empty(&of_wholes) ? of_wholes : of_others;
}
