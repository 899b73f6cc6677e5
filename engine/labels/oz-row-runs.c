#include "engine/labels/oz-row-runs.h"

#include "engine/labels/oz-runs.h"

static int compare_rows(const OzRowRun *a, const OzRowRun *b) {
  return a->z != b->z ? a->z - b->z : a->y - b->y;
}

int oz_row_run_compare(gconstpointer first, gconstpointer second) {
  const OzRowRun *a = first, *b = second;
  const int order = compare_rows(a, b);
  return order != 0 ? order : a->x - b->x;
}

void oz_row_runs_scan(const guint16 *labels, const OzGrid *grid, const OzBox *box,
                      OzRowRunFunc func, gpointer data) {
  const int first = box->first[0], width = oz_box_size(box, 0);
  for (int z = box->first[2]; width > 0 && z <= box->last[2]; z++) {
    for (int y = box->first[1]; y <= box->last[1]; y++) {
      const guint16 *row = labels + oz_grid_row_start(grid, y, z) + first;
      if (row[0] == 0 && memcmp(row, row + 1, (width - 1) * sizeof *row) == 0)
        continue;
      for (int x = 0, end; x < width; x = end) {
        end = (int)oz_runs_find_end(row, x, width);
        if (row[x] != 0)
          func(row[x], (OzRowRun){first + x, y, z, end - x}, data);
      }
    }
  }
}

void oz_row_run_include_cb(guint16 label, OzRowRun run, gpointer box) {
  oz_box_include(box, (int[]){run.x, run.y, run.z}, run.length);
}

GArray *oz_row_runs_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(OzRowRun));
}

typedef struct {
  const OzLabelSet *set;
  GArray *runs;
} Selection;

static void select_cb(guint16 label, OzRowRun run, gpointer data) {
  const Selection *selection = data;
  if (oz_label_set_has(selection->set, label))
    oz_row_runs_add(selection->runs, run);
}

GArray *oz_row_runs_of_labels(const guint16 *labels, const OzGrid *grid, const OzBox *box,
                              const OzLabelSet *set) {
  Selection selection = {set, oz_row_runs_new()};
  oz_row_runs_scan(labels, grid, box, select_cb, &selection);
  return selection.runs;
}

GArray *oz_row_runs_of_label(const guint16 *labels, const OzGrid *grid, const OzBox *box,
                             guint16 label) {
  OzLabelSet set = {0};
  oz_label_set_add(&set, label);
  return oz_row_runs_of_labels(labels, grid, box, &set);
}

/* The first place from `start` that holds the value, or `count`. */
static int find_byte(const guint8 *bytes, int start, int count, guint8 value) {
  const guint8 *found = memchr(bytes + start, value, count - start);
  return found != NULL ? (int)(found - bytes) : count;
}

GArray *oz_row_runs_select(const OzBox *box, OzRowTest test, gconstpointer data) {
  GArray *runs = oz_row_runs_new();
  const int first = box->first[0], width = oz_box_size(box, 0);
  g_autofree guint8 *passes = g_malloc(width);
  for (int z = box->first[2]; width > 0 && z <= box->last[2]; z++) {
    for (int y = box->first[1]; y <= box->last[1]; y++) {
      test(data, (int[]){first, y, z}, width, passes);
      for (int x = find_byte(passes, 0, width, 1); x < width;) {
        const int end = find_byte(passes, x, width, 0);
        oz_row_runs_add(runs, (OzRowRun){first + x, y, z, end - x});
        x = find_byte(passes, end, width, 1);
      }
    }
  }
  return runs;
}

static gboolean continues(const OzRowRun *run, const OzRowRun *before) {
  return run->x == before->x + before->length && compare_rows(run, before) == 0;
}

void oz_row_runs_add(GArray *runs, OzRowRun run) {
  OzRowRun *last = runs->len > 0 ? &g_array_index(runs, OzRowRun, runs->len - 1) : NULL;
  if (last != NULL && continues(&run, last))
    last->length += run.length;
  else
    g_array_append_val(runs, run);
}

void oz_row_runs_tidy(GArray *runs) {
  g_array_sort(runs, oz_row_run_compare);
  OzRowRun *run = (OzRowRun *)runs->data;
  guint kept = 0;
  for (guint i = 0; i < runs->len; i++) {
    if (kept > 0 && continues(&run[i], &run[kept - 1]))
      run[kept - 1].length += run[i].length;
    else
      run[kept++] = run[i];
  }
  g_array_set_size(runs, kept);
}

size_t oz_row_runs_count(const GArray *runs) {
  size_t count = 0;
  for (guint i = 0; i < runs->len; i++)
    count += g_array_index(runs, OzRowRun, i).length;
  return count;
}

static gboolean ends_before(const OzRowRun *run, const OzRowRun *other) {
  const int order = compare_rows(run, other);
  return order < 0 || (order == 0 && run->x + run->length <= other->x);
}

static void add_between(GArray *runs, const OzRowRun *row, int start, int end) {
  if (start < end)
    oz_row_runs_add(runs, (OzRowRun){start, row->y, row->z, end - start});
}

GArray *oz_row_runs_subtract(const GArray *runs, const GArray *cuts) {
  GArray *rest = oz_row_runs_new();
  const OzRowRun *cut = (const OzRowRun *)cuts->data;
  for (guint i = 0, first = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    while (first < cuts->len && ends_before(&cut[first], run))
      first++;
    int x = run->x;
    for (guint j = first; j < cuts->len && !ends_before(run, &cut[j]); j++) {
      add_between(rest, run, x, cut[j].x);
      x = cut[j].x + cut[j].length;
    }
    add_between(rest, run, x, run->x + run->length);
  }
  return rest;
}

GArray *oz_row_runs_unite(const GArray *runs, const GArray *others) {
  g_autoptr(GArray) more = oz_row_runs_subtract(others, runs);
  GArray *both = oz_row_runs_new();
  const OzRowRun *old = (const OzRowRun *)runs->data, *added = (const OzRowRun *)more->data;
  for (guint i = 0, j = 0; i < runs->len || j < more->len;) {
    const gboolean is_old =
        j == more->len || (i < runs->len && oz_row_run_compare(&old[i], &added[j]) < 0);
    oz_row_runs_add(both, is_old ? old[i++] : added[j++]);
  }
  return both;
}

OzBox oz_row_runs_find_box(const GArray *runs) {
  OzBox box = OZ_BOX_EMPTY;
  for (guint i = 0; i < runs->len; i++)
    oz_row_run_include_cb(0, g_array_index(runs, OzRowRun, i), &box);
  return box;
}

static int compare_voxel_with_run(const void *key, const void *element) {
  const int *voxel = key;
  const OzRowRun *run = element;
  if (voxel[2] != run->z || voxel[1] != run->y)
    return voxel[2] != run->z ? voxel[2] - run->z : voxel[1] - run->y;
  return (voxel[0] >= run->x + run->length) - (voxel[0] < run->x);
}

gboolean oz_row_runs_contain(const GArray *runs, const int voxel[3]) {
  return runs->len > 0 &&
         bsearch(voxel, runs->data, runs->len, sizeof(OzRowRun), compare_voxel_with_run) != NULL;
}

OzVec3 oz_row_runs_find_centre(const OzRowRun *runs, guint n_runs, const OzGrid *grid) {
  double sums[3] = {0}, count = 0;
  for (const OzRowRun *run = runs; run < runs + n_runs; run++) {
    const double length = run->length;
    sums[0] += length * (run->x + (length - 1) / 2);
    sums[1] += length * run->y;
    sums[2] += length * run->z;
    count += length;
  }
  return oz_vec3_of_coordinates(grid,
                                (double[]){sums[0] / count, sums[1] / count, sums[2] / count});
}

void oz_row_runs_mark(const GArray *runs, const OzGrid *grid, guint8 *marks) {
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    memset(marks + oz_row_run_start(run, grid), 1, run->length);
  }
}

void oz_row_runs_to_edit(const OzRowRun *runs, guint n_runs, const OzGrid *grid, guint16 from,
                         guint16 to, GArray *edit) {
  for (guint i = 0; i < n_runs; i++)
    oz_runs_add(edit, oz_row_run_start(&runs[i], grid), runs[i].length, from, to);
}
