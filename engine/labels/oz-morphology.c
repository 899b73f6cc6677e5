/* Smoothing, growing and shrinking all count the structure's voxels in a ball around each voxel.
 * Counting by runs needs no second volume, and is exact on any grid, sheared ones too. */
#include "engine/labels/oz-morphology.h"

#include <math.h>

#include "engine/labels/oz-rasterize.h"

/* The runs of the box's row r are those from starts[r] up to starts[r + 1]. */
typedef struct {
  OzBox box;
  GArray *runs;
  guint *starts;
} Structure;

/* The ball's voxels as one OzRowRun for each row, counted from its centre. */
static GArray *cut_ball(const OzGrid *grid, double radius, const int reach[3]) {
  GArray *chords = oz_row_runs_new();
  for (int k = -reach[2]; k <= reach[2]; k++) {
    for (int j = -reach[1]; j <= reach[1]; j++) {
      double range[2];
      if (!oz_ball_cut_row(grid, (double[3]){0}, radius, j, k, range))
        continue;
      const int first = (int)fmax(ceil(range[0]), -reach[0]);
      const int last = (int)fmin(floor(range[1]), reach[0]);
      if (first <= last)
        oz_row_runs_add(chords, (OzRowRun){first, j, k, last - first + 1});
    }
  }
  return chords;
}

static size_t row_in(const OzBox *box, int j, int k) {
  return (size_t)(k - box->first[2]) * (box->last[1] - box->first[1] + 1) + (j - box->first[1]);
}

static Structure find_structure(const OzMorphology *self) {
  const OzBox *box = &self->whole_box;
  const size_t n_rows = (size_t)oz_box_size(box, 1) * oz_box_size(box, 2);
  Structure structure = {*box, oz_row_runs_of_labels(self->labels, self->grid, box, &self->whole),
                         g_new0(guint, n_rows + 1)};
  for (guint i = 0; i < structure.runs->len; i++) {
    const OzRowRun *run = &g_array_index(structure.runs, OzRowRun, i);
    structure.starts[row_in(box, run->y, run->z) + 1]++;
  }
  for (size_t row = 0; row < n_rows; row++)
    structure.starts[row + 1] += structure.starts[row];
  return structure;
}

/* Along a row, the overlap of a chord with `length` voxels from `x` rises, stays and falls. `bends`
 * takes the second differences of that. */
static void add_overlap(int *bends, OzRowRun chord, int x, int length) {
  int *after = bends + x - chord.x + 1;
  after[-chord.length]++;
  after[0]--;
  after[length - chord.length]--;
  after[length]++;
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
  const OzRowRun *runs = (const OzRowRun *)structure->runs->data;
  gboolean near = FALSE;
  for (guint i = 0; i < chords->len; i++) {
    const OzRowRun chord = g_array_index(chords, OzRowRun, i);
    const int y = j + chord.y, z = k + chord.z;
    if (y < 0 || y >= grid->size[1] || z < 0 || z >= grid->size[2])
      continue;
    add_overlap(all, chord, 0, grid->size[0]);
    if (y < box->first[1] || y > box->last[1] || z < box->first[2] || z > box->last[2])
      continue;
    const guint *starts = structure->starts + row_in(box, y, z);
    for (guint n = starts[0]; n < starts[1]; n++)
      add_overlap(inside, chord, runs[n].x, runs[n].length);
    near |= starts[0] < starts[1];
  }
  return near;
}

/* What lies beyond the image has no vote, so a structure does not shrink from where it is cut. */
static gboolean belongs(OzMorphologyKind kind, gboolean belonged, int inside, int all) {
  if (kind == OZ_MORPHOLOGY_GROW)
    return inside > 0;
  if (kind == OZ_MORPHOLOGY_SHRINK)
    return inside == all;
  return 2 * inside == all ? belonged : 2 * inside > all;
}

static void edit_row(const OzMorphology *self, OzRowRun row, const int *inside, const int *all,
                     GArray *edit) {
  const size_t start = oz_grid_row_start(self->grid, row.y, row.z);
  for (int i = row.x; i < row.x + row.length; i++) {
    const gboolean belonged = oz_label_set_has(&self->whole, self->labels[start + i]);
    if (belongs(self->kind, belonged, inside[i], all[i]) == belonged)
      continue;
    OzRun run = {start + i, 1, belonged ? self->label : 0, belonged ? 0 : self->label};
    OzRun *last = edit->len > 0 ? &g_array_index(edit, OzRun, edit->len - 1) : NULL;
    if (i > 0 && last != NULL && last->start + last->length == run.start && last->to == run.to)
      last->length++;
    else
      g_array_append_val(edit, run);
  }
}

void oz_morphology_compute(const OzMorphology *self, GArray *edit, GCancellable *cancellable) {
  const OzGrid *grid = self->grid;
  OzBox box = self->box, reach = {0};
  oz_box_widen(&box, grid, self->mm);
  oz_box_widen(&reach, grid, self->mm);
  g_autoptr(GArray) chords = cut_ball(grid, self->mm, reach.last);
  const Structure structure = find_structure(self);

  const int margin = reach.last[0] + 2, width = grid->size[0] + 2 * margin;
  g_autofree int *inside = g_new(int, width), *all = g_new(int, width);
  for (int k = box.first[2]; k <= box.last[2]; k++) {
    for (int j = box.first[1]; j <= box.last[1] && !g_cancellable_is_cancelled(cancellable); j++) {
      memset(inside, 0, width * sizeof *inside);
      memset(all, 0, width * sizeof *all);
      if (!bend_row(grid, &structure, chords, j, k, inside + margin, all + margin))
        continue;
      sum_twice(inside, width);
      sum_twice(all, width);
      edit_row(self, (OzRowRun){box.first[0], j, k, oz_box_size(&box, 0)}, inside + margin,
               all + margin, edit);
    }
  }
  g_array_unref(structure.runs);
  g_free(structure.starts);
}
