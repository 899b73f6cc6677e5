/* A union-find over runs, in which a run's parent is an earlier run of its component, or itself. */
#include "engine/labels/oz-components.h"

static guint find_root(guint *parents, guint run) {
  while (parents[run] != run)
    run = parents[run] = parents[parents[run]];
  return run;
}

/* Rises in the order of storage, and has room for places just outside the grid. */
static gint64 place(int x, int y, int z) {
  return ((z + (gint64)1) << 42) + ((y + (gint64)1) << 21) + x + 1;
}

/* Joins each run to those in the row `dy` and `dz` away, which is an earlier one, that come within
 * `reach` columns of it. The run itself lies after them all, and so ends both searches. */
static void join_rows(const GArray *list, int dy, int dz, int reach, guint *parents) {
  const OzRowRun *runs = (const OzRowRun *)list->data;
  for (guint i = 0, first = 0; i < list->len; i++) {
    const gint64 from = place(runs[i].x - reach, runs[i].y + dy, runs[i].z + dz);
    const gint64 to = from + (runs[i].length - 1 + 2 * reach);
    while (place(runs[first].x + runs[first].length - 1, runs[first].y, runs[first].z) < from)
      first++;
    for (guint other = first; place(runs[other].x, runs[other].y, runs[other].z) <= to; other++) {
      const guint a = find_root(parents, i), b = find_root(parents, other);
      parents[MAX(a, b)] = MIN(a, b);
    }
  }
}

/* For each run, the number of its component. */
static guint *number_runs(const GArray *runs, OzConnectivity connectivity, guint *n_components) {
  guint *parents = g_new0(guint, runs->len);
  for (guint i = 0; i < runs->len; i++)
    parents[i] = i;
  const int reach = connectivity == OZ_CONNECT_CORNERS ? 1 : 0;
  join_rows(runs, -1, 0, reach, parents);
  for (int dy = -reach; dy <= reach; dy++)
    join_rows(runs, dy, -1, reach, parents);

  /* Parents come before their runs, so each has been replaced by its number already. */
  *n_components = 0;
  for (guint i = 0; i < runs->len; i++)
    parents[i] = parents[i] == i ? (*n_components)++ : parents[parents[i]];
  return parents;
}

static void group_runs(GArray *runs, const guint *numbers, GArray *components) {
  OzRowRun *grouped = (OzRowRun *)runs->data;
  g_autofree OzRowRun *in_order = g_memdup2(grouped, runs->len * sizeof *grouped);
  g_autofree guint *next = g_new0(guint, components->len);
  for (guint i = 0, start = 0; i < components->len; i++) {
    OzComponent *component = &g_array_index(components, OzComponent, i);
    component->runs = grouped + start;
    next[i] = start;
    start += component->n_runs;
  }
  for (guint i = 0; components->len > 1 && i < runs->len; i++)
    grouped[next[numbers[i]]++] = in_order[i];
}

GArray *oz_components_find(GArray *runs, OzConnectivity connectivity) {
  guint count;
  g_autofree guint *numbers = number_runs(runs, connectivity, &count);
  GArray *components = g_array_sized_new(FALSE, FALSE, sizeof(OzComponent), count);
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    const OzBox box = oz_row_run_box(run);
    if (numbers[i] == components->len)
      g_array_append_vals(components, &(OzComponent){.box = box}, 1);
    OzComponent *component = &g_array_index(components, OzComponent, numbers[i]);
    component->n_runs++;
    component->n_voxels += run->length;
    oz_box_union(&component->box, &box);
  }
  group_runs(runs, numbers, components);
  return components;
}

static gboolean reaches_side(const OzRowRun *run, const OzBox *box, int n_axes) {
  const OzBox own = oz_row_run_box(run);
  for (int axis = 0; axis < n_axes; axis++)
    if (own.first[axis] == box->first[axis] || own.last[axis] == box->last[axis])
      return TRUE;
  return FALSE;
}

void oz_components_keep_enclosed(GArray *runs, const OzBox *box, int n_axes) {
  OzRowRun *run = (OzRowRun *)runs->data;
  guint count, kept = 0;
  g_autofree guint *numbers = number_runs(runs, OZ_CONNECT_FACES, &count);
  g_autofree guint8 *is_outside = g_malloc0(count);
  for (guint i = 0; i < runs->len; i++)
    is_outside[numbers[i]] |= reaches_side(&run[i], box, n_axes);
  for (guint i = 0; i < runs->len; i++)
    if (!is_outside[numbers[i]])
      run[kept++] = run[i];
  g_array_set_size(runs, kept);
}
