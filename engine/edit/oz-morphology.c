/* Smoothing, growing and shrinking all count the structure's voxels in a ball around each voxel.
 * Counting by runs needs no second volume, and is exact on any grid, sheared ones too. */
#include <math.h>

#include "engine/edit/oz-operation-private.h"

typedef struct {
  int first, last;
} Interval;

/* The ball's voxels in one row, counted from its centre. */
typedef struct {
  int j, k;
  Interval x;
} Chord;

/* The structure as intervals. Those of the box's row r are from starts[r] up to starts[r + 1]. */
typedef struct {
  OzLabelSet labels;
  OzBox box;
  GArray *intervals;
  guint *starts;
} Structure;

static GArray *cut_ball(const OzGrid *grid, double radius) {
  GArray *chords = g_array_new(FALSE, FALSE, sizeof(Chord));
  OzBox reach = {0};
  oz_box_widen(&reach, grid, radius);
  for (int k = -reach.last[2]; k <= reach.last[2]; k++) {
    for (int j = -reach.last[1]; j <= reach.last[1]; j++) {
      double range[2];
      if (!oz_ball_cut_row(grid, (double[3]){0}, radius, j, k, range))
        continue;
      Chord chord = {
          j,
          k,
          {(int)fmax(ceil(range[0]), -reach.last[0]), (int)fmin(floor(range[1]), reach.last[0])}};
      if (chord.x.first <= chord.x.last)
        g_array_append_val(chords, chord);
    }
  }
  return chords;
}

static size_t row_in(const OzBox *box, int j, int k) {
  return (size_t)(k - box->first[2]) * (box->last[1] - box->first[1] + 1) + (j - box->first[1]);
}

/* An organ is smoothed and shrunk with its lesions, or it would draw back from each of them. */
static Structure find_structure(const OzPlanning *planning) {
  Structure structure = {.box = planning->operation->box,
                         .intervals = g_array_new(FALSE, FALSE, sizeof(Interval))};
  if (planning->operation->kind == OZ_OPERATION_GROW)
    oz_label_set_add(&structure.labels, planning->operation->label);
  else
    oz_planning_find_whole(planning, &structure.labels, &structure.box);
  const OzBox *box = &structure.box;
  structure.starts = g_new0(guint, row_in(box, box->last[1], box->last[2]) + 2);
  for (int k = box->first[2]; k <= box->last[2]; k++) {
    for (int j = box->first[1]; j <= box->last[1]; j++) {
      const guint16 *row = planning->labels + oz_grid_row_start(planning->grid, j, k);
      for (int i = box->first[0], end; i <= box->last[0]; i = end) {
        end = (int)oz_runs_find_end(row, i, box->last[0] + 1);
        if (oz_label_set_has(&structure.labels, row[i]))
          g_array_append_vals(structure.intervals, &(Interval){i, end - 1}, 1);
      }
      structure.starts[row_in(box, j, k) + 1] = structure.intervals->len;
    }
  }
  return structure;
}

/* Along a row, the overlap of a chord with an interval rises, stays and falls. `bends` takes the
 * second differences of that. */
static void add_overlap(int *bends, Interval chord, Interval interval) {
  bends[interval.first - chord.last]++;
  bends[interval.first - chord.first + 1]--;
  bends[interval.last - chord.last + 1]--;
  bends[interval.last - chord.first + 2]++;
}

static void sum_twice(int *values, int count) {
  for (int i = 0, slope = 0, sum = 0; i < count; i++) {
    slope += values[i];
    values[i] = sum += slope;
  }
}

/* Adds the bends of the count of the structure's voxels, and of all the image's. Returns whether
 * the structure comes near this row. */
static gboolean bend_row(const OzGrid *grid, const Structure *structure, const GArray *chords,
                         int j, int k, int *inside, int *all) {
  const OzBox *box = &structure->box;
  gboolean near = FALSE;
  for (guint i = 0; i < chords->len; i++) {
    const Chord *chord = &g_array_index(chords, Chord, i);
    const int y = j + chord->j, z = k + chord->k;
    if (y < 0 || y >= grid->size[1] || z < 0 || z >= grid->size[2])
      continue;
    add_overlap(all, chord->x, (Interval){0, grid->size[0] - 1});
    if (y < box->first[1] || y > box->last[1] || z < box->first[2] || z > box->last[2])
      continue;
    const guint *starts = structure->starts + row_in(box, y, z);
    for (guint n = starts[0]; n < starts[1]; n++)
      add_overlap(inside, chord->x, g_array_index(structure->intervals, Interval, n));
    near |= starts[0] < starts[1];
  }
  return near;
}

/* What lies beyond the image has no vote, so a structure does not shrink from where it is cut. */
static gboolean belongs(OzOperationKind kind, gboolean belonged, int inside, int all) {
  if (kind == OZ_OPERATION_GROW)
    return inside > 0;
  if (kind == OZ_OPERATION_SHRINK)
    return inside == all;
  return 2 * inside == all ? belonged : 2 * inside > all;
}

static void plan_row(const OzPlanning *planning, const Structure *structure, size_t start,
                     Interval range, const int *inside, const int *all, GArray *plan) {
  const guint16 label = planning->operation->label;
  for (int i = range.first; i <= range.last; i++) {
    const gboolean belonged = oz_label_set_has(&structure->labels, planning->labels[start + i]);
    if (belongs(planning->operation->kind, belonged, inside[i], all[i]) == belonged)
      continue;
    OzRun run = {start + i, 1, belonged ? label : 0, belonged ? 0 : label};
    OzRun *last = plan->len > 0 ? &g_array_index(plan, OzRun, plan->len - 1) : NULL;
    if (i > 0 && last != NULL && last->start + last->length == run.start && last->to == run.to)
      last->length++;
    else
      g_array_append_val(plan, run);
  }
}

void oz_morphology_plan(const OzPlanning *planning, GArray *plan) {
  const OzGrid *grid = planning->grid;
  g_autoptr(GArray) chords = cut_ball(grid, planning->operation->mm);
  Structure structure = find_structure(planning);
  OzBox box = planning->operation->box, reach = {0};
  oz_box_widen(&box, grid, planning->operation->mm);
  oz_box_widen(&reach, grid, planning->operation->mm);

  const int margin = reach.last[0] + 2, width = grid->size[0] + 2 * margin;
  g_autofree int *inside = g_new(int, width), *all = g_new(int, width);
  for (int k = box.first[2]; k <= box.last[2]; k++) {
    for (int j = box.first[1];
         j <= box.last[1] && !g_cancellable_is_cancelled(planning->cancellable); j++) {
      memset(inside, 0, width * sizeof *inside);
      memset(all, 0, width * sizeof *all);
      if (!bend_row(grid, &structure, chords, j, k, inside + margin, all + margin))
        continue;
      sum_twice(inside, width);
      sum_twice(all, width);
      plan_row(planning, &structure, oz_grid_row_start(grid, j, k),
               (Interval){box.first[0], box.last[0]}, inside + margin, all + margin, plan);
    }
  }
  g_array_unref(structure.intervals);
  g_free(structure.starts);
}
