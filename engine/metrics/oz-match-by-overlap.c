/* Proposing a pairing from where the labels lie, once their numbers are known to mean nothing. */
#include "engine/metrics/oz-match-private.h"

/* A label without a partner joins a structure that covers this share of it. */
#define INSIDE 0.75

static int compare_fit(gconstpointer a, gconstpointer b, gpointer pairing) {
  const double first = oz_match_dice(pairing, a), second = oz_match_dice(pairing, b);
  return (first < second) - (first > second);
}

static gboolean is_free(const OzMatch *self, const OzOverlap *overlap, OzRole role) {
  return oz_match_candidate(self, overlap, role)->slot == 0;
}

static void pair(OzMatch *self, const OzOverlap *overlap) {
  oz_match_pair(self, overlap->labels[OZ_ROLE_MASK], overlap->labels[OZ_ROLE_TRUTH]);
}

/* One to one, the best fit first. */
static void pair_by_place(OzMatch *self) {
  g_autoptr(GArray) overlaps = g_array_copy(self->pairing->overlaps);
  g_array_sort_with_data(overlaps, compare_fit, self->pairing);
  for (guint i = 0; i < overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(overlaps, OzOverlap, i);
    if (oz_match_dice(self->pairing, overlap) >= OZ_UNRELATED &&
        oz_match_may_pair(self, overlap->labels) && is_free(self, overlap, OZ_ROLE_MASK) &&
        is_free(self, overlap, OZ_ROLE_TRUTH))
      pair(self, overlap);
  }
}

/* Such as the tumors of a liver that the other side draws whole. */
static void merge_inner_labels(OzMatch *self, OzRole inner, OzRole outer) {
  for (guint i = 0; i < self->pairing->overlaps->len; i++) {
    const OzOverlap *overlap = oz_match_overlap(self, i);
    const guint16 label = overlap->labels[inner];
    if (label != 0 && is_free(self, overlap, inner) && !is_free(self, overlap, outer) &&
        overlap->count >= INSIDE * self->pairing->counts[inner][label])
      pair(self, overlap);
  }
}

void oz_pairing_propose(OzPairing *self) {
  g_auto(OzMatch) match = oz_match_by_name(self);
  pair_by_place(&match);
  merge_inner_labels(&match, OZ_ROLE_MASK, OZ_ROLE_TRUTH);
  merge_inner_labels(&match, OZ_ROLE_TRUTH, OZ_ROLE_MASK);
  oz_match_finish(&match);
}

static gboolean has_names(const OzPairing *pairing, OzRole role) {
  for (guint i = 0; i < pairing->structures[role]->len; i++)
    if (oz_structure_term(pairing->structures[role]->pdata[i]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean is_lesion(const OzMatch *self, const OzOverlap *overlap, OzRole role) {
  const OzTerm *term = oz_match_candidate(self, overlap, role)->term;
  return term != NULL && term->is_lesion;
}

/* Whether names pair all the labels that look alike, and there are some. A model that knows no
 * lesions can take one for any organ, which says nothing about the numbers. */
static gboolean names_agree_with_places(OzPairing *pairing) {
  g_auto(OzMatch) match = oz_match_by_name(pairing);
  gboolean any = FALSE;
  for (guint i = 0; i < pairing->overlaps->len; i++) {
    const OzOverlap *overlap = oz_match_overlap(&match, i);
    if (oz_match_dice(pairing, overlap) < OZ_ALIKE ||
        is_lesion(&match, overlap, OZ_ROLE_MASK) != is_lesion(&match, overlap, OZ_ROLE_TRUTH))
      continue;
    if (!oz_match_is_paired(&match, overlap))
      return FALSE;
    any = TRUE;
  }
  return any;
}

/* One aorta numbered 1 does not make a file TransUNet's. */
static gboolean draws_half(const OzPairing *pairing, OzRole role, const OzNumbering *numbering) {
  guint n_drawn = 0;
  for (guint label = 1; label <= oz_numbering_count(numbering); label++)
    n_drawn += pairing->counts[role][label] > 0;
  return 2 * n_drawn >= oz_numbering_count(numbering);
}

void oz_pairing_recognise(OzPairing *self) {
  if (has_names(self, OZ_ROLE_MASK) == has_names(self, OZ_ROLE_TRUTH))
    return;
  const OzRole bare = has_names(self, OZ_ROLE_MASK) ? OZ_ROLE_TRUTH : OZ_ROLE_MASK;
  const OzNumbering *found = NULL;
  for (size_t i = 0; found == NULL && i < OZ_N_NUMBERINGS; i++)
    if (draws_half(self, bare, &oz_numberings[i]) &&
        oz_pairing_set_numbering(self, bare, &oz_numberings[i], NULL) &&
        names_agree_with_places(self))
      found = &oz_numberings[i];
  oz_pairing_set_numbering(self, bare, found, NULL);
  oz_pairing_propose(self);
}
