/* Which outlines belong together: those that overlap, seen along the axis, and of the others those
 * that lie near one another. */
#include <math.h>

#include "engine/edit/oz-key-outlines.h"

/* Millimetres across which two outlines of a lesion always belong together, and the same in their
 * diameters and in slices. */
#define LESION_GAP 25
#define LESION_GAP_IN_DIAMETERS 2
#define LESION_GAP_IN_SLICES 5
/* A gap that is so many times the one beside it lies between two lesions. */
#define UNEVEN 2.5
#define LEAST_DRAWN 9 /* voxels */

enum { BEFORE, AFTER };

typedef struct {
  guint ends[2];
} Link;

typedef struct {
  const OzKeyOutline *const *outlines; /* by slice */
  guint count;
  double spacing; /* between slices */
  OzOutlineRules rules;
  GArray *links;
  int (*gaps)[2]; /* for each outline, the slices to its partner on either side, or 0 */
} Pairing;

static int compare_slices(gconstpointer first, gconstpointer second) {
  return (*(OzKeyOutline *const *)first)->slice - (*(OzKeyOutline *const *)second)->slice;
}

static size_t count_shared(const OzKeyOutline *a, const OzKeyOutline *b) {
  for (int axis = 0; axis < 3; axis++)
    if (axis != a->axis &&
        (a->box.last[axis] < b->box.first[axis] || b->box.last[axis] < a->box.first[axis]))
      return 0;
  g_autoptr(GArray) rest = oz_row_runs_subtract(a->runs, b->runs);
  return oz_row_runs_count(a->runs) - oz_row_runs_count(rest);
}

/* Specks and small lesions are flat too, and some lie above one another by chance. */
static gboolean look_drawn(const OzKeyOutline *a, const OzKeyOutline *b) {
  const size_t smaller = MIN(oz_row_runs_count(a->runs), oz_row_runs_count(b->runs));
  return smaller >= LEAST_DRAWN && 2 * count_shared(a, b) >= smaller;
}

static double find_offset(const OzKeyOutline *a, const OzKeyOutline *b) {
  return hypot(hypot(a->centre[0] - b->centre[0], a->centre[1] - b->centre[1]),
               a->centre[2] - b->centre[2]);
}

static double find_gap(const Pairing *self, const OzKeyOutline *a, const OzKeyOutline *b) {
  return ABS(a->slice - b->slice) * self->spacing;
}

/* A vessel can run slantwise. What is allowed for that is bounded, or all far slices were near. */
static gboolean are_near(const Pairing *self, const OzKeyOutline *a, const OzKeyOutline *b) {
  const double gap = find_gap(self, a, b), diameters = a->diameter + b->diameter;
  const double reach = self->rules.is_lesion || a->is_touch_up || b->is_touch_up
                           ? 0.75 * diameters + MIN(gap, 5)
                           : diameters + MIN(2 * gap, 20);
  return !self->rules.is_guess && find_offset(a, b) <= reach;
}

static void add_link(Pairing *self, guint one, guint other) {
  const Link link = {{MIN(one, other), MAX(one, other)}};
  const int gap = self->outlines[link.ends[1]]->slice - self->outlines[link.ends[0]]->slice;
  g_array_append_val(self->links, link);
  for (int end = 0; end < 2; end++) {
    int *least = &self->gaps[link.ends[end]][end == 0 ? AFTER : BEFORE];
    *least = *least == 0 ? gap : MIN(*least, gap);
  }
}

/* With those of the first slice in that direction that has any. An organ does not skip a slice in
 * which it is drawn near by, whereas lesions can lie side by side. */
static void link_overlapping(Pairing *self, guint from, int step) {
  const OzKeyOutline *outline = self->outlines[from];
  int last_slice = -1;
  for (int i = (int)from + step; i >= 0 && i < (int)self->count; i += step) {
    const OzKeyOutline *other = self->outlines[i];
    if (other->slice == outline->slice)
      continue;
    if (last_slice >= 0 && other->slice != last_slice)
      return;
    const gboolean overlaps = count_shared(outline, other) > 0;
    if (overlaps)
      add_link(self, from, i);
    if (overlaps || (self->rules.is_anatomy && are_near(self, outline, other)))
      last_slice = other->slice;
  }
}

static void link_nearest(Pairing *self, guint from) {
  const OzKeyOutline *outline = self->outlines[from], *best = NULL;
  guint place = 0;
  for (guint i = from + 1; i < self->count; i++) {
    const OzKeyOutline *other = self->outlines[i];
    if (best != NULL && other->slice != best->slice)
      break;
    if (other->slice != outline->slice && self->gaps[i][BEFORE] == 0 &&
        are_near(self, outline, other) &&
        (best == NULL || find_offset(outline, other) < find_offset(outline, best))) {
      best = other;
      place = i;
    }
  }
  if (best != NULL)
    add_link(self, from, place);
}

static gboolean are_related(const Pairing *self, const Link *link) {
  const OzKeyOutline *a = self->outlines[link->ends[0]], *b = self->outlines[link->ends[1]];
  const gboolean is_close =
      b->slice - a->slice <= LESION_GAP_IN_SLICES ||
      find_gap(self, a, b) <=
          MAX(LESION_GAP, LESION_GAP_IN_DIAMETERS * MAX(a->diameter, b->diameter));
  if ((a->is_end && b->is_end) || (self->rules.is_guess && !look_drawn(a, b)))
    return FALSE;
  if (!self->rules.is_anatomy && a->is_touch_up && b->is_touch_up && a->component != b->component)
    return FALSE;
  if (self->rules.is_guess || a->is_touch_up || b->is_touch_up)
    return is_close;
  if (self->rules.is_anatomy || is_close)
    return TRUE;
  const int gap = b->slice - a->slice;
  const int before = self->gaps[link->ends[0]][BEFORE], after = self->gaps[link->ends[1]][AFTER];
  const gboolean is_uneven[2] = {before > 0 && gap > UNEVEN * before,
                                 after > 0 && gap > UNEVEN * after};
  if (self->rules.is_lesion)
    return !is_uneven[BEFORE] && !is_uneven[AFTER];
  return !is_uneven[BEFORE] || !is_uneven[AFTER];
}

/* A branch that ends within a gap of its organ tapers there. */
static void add_tapers(const Pairing *self, GArray *pairs, guint first_pair) {
  const guint n_pairs = pairs->len;
  for (guint i = 0; i < self->count; i++) {
    const OzKeyOutline *outline = self->outlines[i];
    for (int end = 0; end < 2 && !outline->is_touch_up; end++) {
      for (guint n = first_pair; self->gaps[i][end == 0 ? AFTER : BEFORE] == 0 && n < n_pairs;
           n++) {
        OzOutlinePair pair = g_array_index(pairs, OzOutlinePair, n);
        if (pair.slices[end] != outline->slice)
          continue;
        pair.ends[end] = outline;
        pair.ends[!end] = NULL;
        g_array_append_val(pairs, pair);
        break;
      }
    }
  }
}

gboolean oz_outline_pairs_find(GPtrArray *outlines, const OzGrid *grid, OzOutlineRules rules,
                               GArray *pairs) {
  if (outlines->len == 0)
    return FALSE;
  g_ptr_array_sort(outlines, compare_slices);
  const int axis = ((const OzKeyOutline *)outlines->pdata[0])->axis;
  g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
  g_autofree int(*gaps)[2] = g_malloc0_n(outlines->len, sizeof *gaps);
  Pairing self = {(const OzKeyOutline *const *)outlines->pdata,
                  outlines->len,
                  oz_grid_spacing(grid, axis),
                  rules,
                  links,
                  gaps};
  for (guint i = 0; i < self.count; i++) {
    link_overlapping(&self, i, 1);
    link_overlapping(&self, i, -1);
  }
  for (guint i = 0; i < self.count; i++)
    if (gaps[i][AFTER] == 0)
      link_nearest(&self, i);

  const guint first_pair = pairs->len;
  gboolean found = FALSE;
  for (guint i = 0; i < links->len; i++) {
    const Link *link = &g_array_index(links, Link, i);
    const OzKeyOutline *a = self.outlines[link->ends[0]], *b = self.outlines[link->ends[1]];
    if (b->slice == a->slice + 1 || !are_related(&self, link))
      continue;
    found = TRUE;
    /* What the user has erased between two outlines since must not come back. */
    if (a->is_new || b->is_new || a->component != b->component)
      g_array_append_vals(pairs, &(OzOutlinePair){axis, {a->slice, b->slice}, {a, b}}, 1);
  }
  if (rules.is_anatomy && !rules.is_guess)
    add_tapers(&self, pairs, first_pair);
  return found;
}
