#include "engine/measure/oz-lesion-matching.h"

#include "engine/base/oz-statistics.h"

/* How far apart the edges of two lesions can lie after registration, in millimetres. */
#define REACH_MM 10.0
/* What a millimetre of difference in diameter costs, in millimetres of distance. */
#define SIZE_COST 0.25
/* So many pairs tell how the organ has moved with the breath. */
#define PAIRS_FOR_SHIFT 3

typedef struct {
  guint lesions[OZ_N_VISITS];
  double cost;
} Pair;

typedef struct {
  const OzLesionList *const *lists;
  OzAlignment alignment;
  OzMatchedLesion *all;
  guint count;
} Matching;

static guint place_of(const Matching *self, OzVisit visit, guint index) {
  return visit == OZ_VISIT_PRIOR ? self->lists[OZ_VISIT_CURRENT]->lesions->len + index : index;
}

static const OzListedLesion *get_lesion(const Matching *self, OzVisit visit, guint index) {
  return oz_lesion_list_get(self->lists[visit], index);
}

static gboolean is_rejected(const Matching *self, OzVisit visit, guint index) {
  return get_lesion(self, visit, index)->note->decision == OZ_LESION_REJECTED;
}

static gboolean is_free(const Matching *self, OzVisit visit, guint index) {
  return !self->all[place_of(self, visit, index)].is_by_hand && !is_rejected(self, visit, index);
}

static void join(Matching *self, guint a, guint b) {
  const guint kept = MIN(self->all[a].group, self->all[b].group);
  const guint dropped = MAX(self->all[a].group, self->all[b].group);
  for (guint i = 0; i < self->count; i++)
    if (self->all[i].group == dropped)
      self->all[i].group = kept;
}

gboolean oz_lesion_matching_allows(const OzTerm *a, const OzTerm *b) {
  return a == NULL || b == NULL || a == b || g_strcmp0(a->broader, b->key) == 0 ||
         g_strcmp0(b->broader, a->key) == 0;
}

/* By hand */

gboolean oz_lesion_matching_find(const OzLesionList *const lists[OZ_N_VISITS],
                                 const OzLesionPlace *place, OzVisit *visit, guint *index) {
  *visit = place->scan == OZ_OWN_SCAN ? OZ_VISIT_CURRENT : OZ_VISIT_PRIOR;
  if (*visit == OZ_VISIT_PRIOR && place->scan != oz_findings_identify_scan(lists[*visit]->image))
    return FALSE;
  const int found = oz_lesion_list_find(lists[*visit], place);
  *index = MAX(found, 0);
  return found >= 0;
}

static void follow_match(Matching *self, const OzLesionMatch *match) {
  const guint32 prior = oz_findings_identify_scan(self->lists[OZ_VISIT_PRIOR]->image);
  OzVisit visit, other_visit;
  guint index, other;
  if ((match->lesion.scan != prior && match->partner.scan != prior) ||
      !oz_lesion_matching_find(self->lists, &match->lesion, &visit, &index))
    return;
  if (!match->has_partner) {
    self->all[place_of(self, visit, index)].is_by_hand = TRUE;
  } else if (oz_lesion_matching_find(self->lists, &match->partner, &other_visit, &other) &&
             other_visit != visit && !is_rejected(self, visit, index) &&
             !is_rejected(self, other_visit, other)) {
    const guint a = place_of(self, visit, index), b = place_of(self, other_visit, other);
    self->all[a].is_by_hand = self->all[b].is_by_hand = TRUE;
    join(self, a, b);
  }
}

/* By place */

static OzVec3 find_offset(const Matching *self, const Pair *pair) {
  const OzVec3 then =
      get_lesion(self, OZ_VISIT_PRIOR, pair->lesions[OZ_VISIT_PRIOR])->lesion->centre;
  const OzVec3 now =
      get_lesion(self, OZ_VISIT_CURRENT, pair->lesions[OZ_VISIT_CURRENT])->lesion->centre;
  return oz_vec3_add(now, -1, oz_alignment_to_fixed(&self->alignment, then));
}

static int compare_costs(gconstpointer a, gconstpointer b) {
  return oz_order_doubles(&((const Pair *)a)->cost, &((const Pair *)b)->cost);
}

static void add_candidates(const Matching *self, guint index, GArray *candidates) {
  const OzListedLesion *now = get_lesion(self, OZ_VISIT_CURRENT, index);
  for (guint i = 0; i < self->lists[OZ_VISIT_PRIOR]->lesions->len; i++) {
    const OzListedLesion *then = get_lesion(self, OZ_VISIT_PRIOR, i);
    Pair pair = {{index, i}, 0};
    const double distance = oz_vec3_length(find_offset(self, &pair));
    const double a = now->lesion->diameter_mm, b = then->lesion->diameter_mm;
    pair.cost = distance + SIZE_COST * fabs(a - b);
    if (distance <= (a + b) / 2 + REACH_MM && is_free(self, OZ_VISIT_PRIOR, i) &&
        oz_lesion_matching_allows(now->structure->term, then->structure->term))
      g_array_append_val(candidates, pair);
  }
}

/* The cheapest pairs first, with no lesion in two. `is_paired` is by the places of all. */
static GArray *choose_pairs(const Matching *self, gboolean *is_paired) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Pair));
  for (guint i = 0; i < self->lists[OZ_VISIT_CURRENT]->lesions->len; i++)
    if (is_free(self, OZ_VISIT_CURRENT, i))
      add_candidates(self, i, candidates);
  g_array_sort(candidates, compare_costs);
  memset(is_paired, 0, self->count * sizeof *is_paired);
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
  for (guint i = 0; i < candidates->len; i++) {
    const Pair *pair = &g_array_index(candidates, Pair, i);
    const guint a = pair->lesions[OZ_VISIT_CURRENT];
    const guint b = place_of(self, OZ_VISIT_PRIOR, pair->lesions[OZ_VISIT_PRIOR]);
    if (is_paired[a] || is_paired[b])
      continue;
    is_paired[a] = is_paired[b] = TRUE;
    g_array_append_vals(pairs, pair, 1);
  }
  return pairs;
}

static OzVec3 find_median_offset(const Matching *self, const GArray *pairs) {
  g_autofree double *values = g_new0(double, pairs->len);
  double median[3];
  for (int axis = 0; axis < 3; axis++) {
    for (guint i = 0; i < pairs->len; i++)
      values[i] = oz_vec3_get(find_offset(self, &g_array_index(pairs, Pair, i)), axis);
    median[axis] = oz_quantile(values, pairs->len, 0.5);
  }
  return (OzVec3){median[0], median[1], median[2]};
}

/* A lesion that is left over, and lies within one of the other scan, has merged into that or split
 * from it. */
static void join_remainder(Matching *self, OzVisit visit, const gboolean *is_paired) {
  const OzVisit other_visit = visit == OZ_VISIT_PRIOR ? OZ_VISIT_CURRENT : OZ_VISIT_PRIOR;
  for (guint i = 0; i < self->lists[visit]->lesions->len; i++) {
    const OzListedLesion *own = get_lesion(self, visit, i);
    if (is_paired[place_of(self, visit, i)] || !is_free(self, visit, i))
      continue;
    const OzVec3 there = visit == OZ_VISIT_PRIOR
                             ? oz_alignment_to_fixed(&self->alignment, own->lesion->point)
                             : oz_alignment_to_moving(&self->alignment, own->lesion->point);
    const int other = oz_lesion_list_find_at(self->lists[other_visit], there);
    if (other >= 0 && is_free(self, other_visit, other) &&
        oz_lesion_matching_allows(own->structure->term,
                                  get_lesion(self, other_visit, other)->structure->term))
      join(self, place_of(self, visit, i), place_of(self, other_visit, other));
  }
}

OzMatchedLesion *oz_lesion_matching_run(const OzLesionList *const lists[OZ_N_VISITS],
                                        const OzAlignment *alignment) {
  const guint count = lists[OZ_VISIT_CURRENT]->lesions->len + lists[OZ_VISIT_PRIOR]->lesions->len;
  Matching self = {lists, *alignment, g_new0(OzMatchedLesion, count + 1), count};
  for (guint i = 0; i < count; i++)
    self.all[i].group = i;
  const GArray *matches = lists[OZ_VISIT_CURRENT]->findings->matches;
  for (guint i = 0; i < matches->len; i++)
    follow_match(&self, &g_array_index(matches, OzLesionMatch, i));

  g_autofree gboolean *is_paired = g_new0(gboolean, count + 1);
  g_autoptr(GArray) first_pairs = choose_pairs(&self, is_paired);
  if (first_pairs->len >= PAIRS_FOR_SHIFT)
    oz_alignment_shift(&self.alignment, find_median_offset(&self, first_pairs));
  g_autoptr(GArray) pairs = choose_pairs(&self, is_paired);
  for (guint i = 0; i < pairs->len; i++) {
    const guint *lesions = g_array_index(pairs, Pair, i).lesions;
    join(&self, lesions[OZ_VISIT_CURRENT],
         place_of(&self, OZ_VISIT_PRIOR, lesions[OZ_VISIT_PRIOR]));
  }
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    join_remainder(&self, visit, is_paired);
  return self.all;
}
