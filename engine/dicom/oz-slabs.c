#include "engine/dicom/oz-slabs.h"

#include <math.h>

/* No step is wider than this; and one that nothing confirms is no wider than the second. */
#define WIDEST_STEP_MM 20
#define WIDEST_LONE_STEP_MM 12
/* How far a position may be off through its rounding to a tenth of a millimetre. */
#define ROUNDING_MM 0.05

/* Interval i lies between slabs i and i + 1. */
typedef struct {
  OzSlab *slabs;
  int count;
  double slice_mm;
  double least;
  double *steps; /* the source's step within each interval; 0 until that is known */
} Intervals;

/* 0 beyond the ends. */
static double width_of(const Intervals *intervals, int i) {
  if (i < 0 || i >= intervals->count)
    return 0;
  return fabs(intervals->slabs[i + 1].depth - intervals->slabs[i].depth);
}

static gboolean is_near(double a, double b) {
  return a < 1.2 * b && b < 1.2 * a;
}

static gboolean is_multiple(const Intervals *intervals, double width, double step) {
  double times = round(width / step);
  return fabs(width - times * step) <= 0.1 * step + times * ROUNDING_MM / intervals->slice_mm;
}

/* What the file says */

static int rank_of(const OzReferences *references, const OzSlab *slab) {
  return GPOINTER_TO_INT(g_hash_table_lookup(references->listed, slab->source_uid));
}

/* A list in the order of the slices counts those between two planes. A list in another order gives
 * ranks that turn about, or steps that are too small. */
static void find_listed_steps(Intervals *intervals, const OzReferences *references) {
  const OzSlab *slabs = intervals->slabs;
  int direction =
      rank_of(references, &slabs[intervals->count]) > rank_of(references, slabs) ? 1 : -1;
  g_autofree int *strides = g_new0(int, intervals->count + 1);
  double least_single = INFINITY, least_divided = INFINITY;
  for (int i = 0; i < intervals->count; i++) {
    int rank = rank_of(references, &slabs[i]), next = rank_of(references, &slabs[i + 1]);
    strides[i] = (next - rank) * direction;
    if (rank == 0 || next == 0 || strides[i] < 1)
      return;
    if (strides[i] == 1)
      least_single = MIN(least_single, width_of(intervals, i));
    else
      least_divided = MIN(least_divided, width_of(intervals, i) / strides[i]);
  }
  if (least_divided < 0.8 * MIN(least_single, 1))
    return;
  for (int i = 0; i < intervals->count; i++) {
    double step = width_of(intervals, i) / strides[i];
    if (step * intervals->slice_mm <= WIDEST_STEP_MM)
      intervals->steps[i] = step;
  }
}

static double stated_step(const OzSlab *slab) {
  return slab->pitch > 0 ? slab->pitch : slab->thickness;
}

/* Writers copy the spacing of an uneven series' first slice. The series is then too short for it.
 */
static gboolean may_keep_pitch(const Intervals *intervals, const OzReferences *references) {
  const OzSlab *slabs = intervals->slabs;
  double extent = fabs(slabs[intervals->count].depth - slabs->depth);
  return slabs->pitch > 0 && (!oz_references_list_series(references) ||
                              round(extent / slabs->pitch) < g_hash_table_size(references->listed));
}

/* Slices that overlap are thicker than their step, so one thickness for all planes vouches only for
 * the narrowest intervals. */
static void find_stated_steps(Intervals *intervals, const OzReferences *references) {
  const OzSlab *slabs = intervals->slabs;
  gboolean varies = FALSE, is_regular = may_keep_pitch(intervals, references);
  for (int i = 0; i < intervals->count; i++) {
    varies |= !is_near(stated_step(&slabs[i + 1]), stated_step(slabs)) && stated_step(slabs) > 0;
    is_regular = is_regular && width_of(intervals, i) > 0.5 * slabs->pitch &&
                 is_multiple(intervals, width_of(intervals, i), slabs->pitch);
  }
  for (int i = 0; i < intervals->count; i++) {
    double width = width_of(intervals, i);
    double stated = MAX(stated_step(&slabs[i]), stated_step(&slabs[i + 1]));
    if (intervals->steps[i] > 0)
      continue;
    if (is_regular && !varies)
      intervals->steps[i] = width / round(width / slabs->pitch);
    else if (width < 1.1 * stated && (varies || is_near(width, intervals->least)))
      intervals->steps[i] = width;
  }
}

/* What the positions say */

/* Equal intervals in a row are steps, but for two between narrow ones: that is a structure on a
 * single slice, with a gap on either side. */
static void find_repeated_steps(Intervals *intervals) {
  for (int start = 0, end = 0; start < intervals->count; start = end) {
    double width = width_of(intervals, start);
    end = start + 1;
    while (is_near(width_of(intervals, end), width))
      end++;
    double before = width_of(intervals, start - 1), after = width_of(intervals, end);
    gboolean is_enclosed = MIN(before, after) > 0 && MAX(before, after) < width / 1.9;
    if (end - start < (is_enclosed ? 3 : 2) || width * intervals->slice_mm > WIDEST_STEP_MM)
      continue;
    for (int i = start; i < end; i++)
      if (intervals->steps[i] == 0 && intervals->slabs[i].continues)
        intervals->steps[i] = width_of(intervals, i);
  }
}

static void find_narrowest_steps(Intervals *intervals, gboolean is_foreign) {
  for (int i = 0; i < intervals->count; i++) {
    const OzSlab *slab = &intervals->slabs[i];
    double width = width_of(intervals, i), stated = stated_step(slab);
    gboolean is_likely = slab->continues && (intervals->count > 1 || is_foreign) &&
                         width * intervals->slice_mm <= WIDEST_LONE_STEP_MM &&
                         (stated == 0 || width < 1.9 * stated);
    if (intervals->steps[i] == 0 && is_near(width, intervals->least) && (is_likely || width < 1.5))
      intervals->steps[i] = width;
  }
}

/* Whether an interval can have lost a slice, given the steps on its two sides. */
static gboolean is_gap(const Intervals *intervals, int i, double before, double after) {
  double width = width_of(intervals, i);
  if (width < 0.95 * (before + after))
    return FALSE;
  return width * intervals->slice_mm > WIDEST_LONE_STEP_MM || !intervals->slabs[i].continues ||
         !is_near(before, after) || is_multiple(intervals, width, (before + after) / 2);
}

/* Each slab reaches halfway to the next source slice, whether that was drawn on or not. `otherwise`
 * is the step when none is known. */
static void set_reaches(const Intervals *intervals, double otherwise) {
  OzSlab *slabs = intervals->slabs;
  int count = intervals->count;
  g_autofree double *next = g_new0(double, count + 1);
  for (int i = count - 1; i >= 0; i--)
    next[i] = intervals->steps[i] > 0 ? intervals->steps[i] : next[i + 1];
  double half = slabs[count].depth < slabs->depth ? -0.5 : 0.5;
  double known = next[0] > 0 ? next[0] : otherwise, last = known;
  slabs->from = slabs->depth - half * known;
  for (int i = 0; i < count; i++) {
    double before = known, after = next[i] > 0 ? next[i] : known;
    if (intervals->steps[i] > 0)
      before = known = after;
    else if (next[0] > 0 ? !is_gap(intervals, i, before, after) : width_of(intervals, i) < before)
      before = after = width_of(intervals, i);
    slabs[i].to = slabs[i].depth + half * before;
    slabs[i + 1].from = slabs[i + 1].depth - half * after;
    last = after;
  }
  slabs[count].to = slabs[count].depth + half * last;
}

gboolean oz_slabs_measure(OzSlab *slabs, int count, const OzReferences *references, double slice_mm,
                          gboolean is_foreign) {
  g_autofree double *steps = g_new0(double, count);
  Intervals intervals = {slabs, count - 1, slice_mm, INFINITY, steps};
  for (int i = 0; i < intervals.count; i++)
    intervals.least = MIN(intervals.least, width_of(&intervals, i));
  if (oz_references_list_series(references))
    find_listed_steps(&intervals, references);
  find_stated_steps(&intervals, references);
  find_repeated_steps(&intervals);
  find_narrowest_steps(&intervals, is_foreign);

  double stated = MIN(stated_step(slabs), 2 * WIDEST_STEP_MM / slice_mm);
  gboolean is_known = stated > 0;
  for (int i = 0; i < intervals.count; i++)
    is_known |= steps[i] > 0;
  set_reaches(&intervals, stated > 0 ? stated : 1);
  return is_known;
}
