/* Pairing by number what names leave open, and noticing when the numbers are not shared. */
#include <glib/gi18n-lib.h>

#include "engine/metrics/oz-match-private.h"

/* Renumbering fits far better when it multiplies the sum of Dice by this. */
#define FAR_BETTER 2

/* So many labels do not fall in each other's places by chance. */
#define NO_COINCIDENCE 3

/* A label has moved when it fits another this many times better than its partner. */
#define MOVED 4

static char *quote(const OzPairing *pairing, OzRole role, guint16 label) {
  const OzStructure *structure = oz_pairing_find_structure(pairing, role, label);
  if (structure->name == NULL)
    return g_strdup_printf(_("label %d"), label);
  g_autofree char *name = oz_structure_display_name(structure);
  return g_strdup_printf(_("“%s” (%d)"), name, label);
}

static void warn(const OzPairing *pairing, const guint16 labels[OZ_N_ROLES], const char *remark,
                 GPtrArray *warnings) {
  g_autofree char *ours = quote(pairing, OZ_ROLE_MASK, labels[OZ_ROLE_MASK]);
  g_autofree char *theirs = quote(pairing, OZ_ROLE_TRUTH, labels[OZ_ROLE_TRUTH]);
  g_ptr_array_add(
      warnings, g_strdup_printf(_("The mask’s %s and the truth’s %s: %s."), ours, theirs, remark));
}

static int count_sides_drawing(const OzPairing *pairing, guint16 label) {
  return (pairing->counts[OZ_ROLE_MASK][label] > 0) + (pairing->counts[OZ_ROLE_TRUTH][label] > 0);
}

/* Marks each number that is in the same place on both sides. Returns whether most of those are that
 * both draw. */
static gboolean find_shared_numbers(const OzMatch *self, guint8 *in_place) {
  int votes = 0;
  for (guint i = 0; i < self->pairing->overlaps->len; i++) {
    const OzOverlap *overlap = oz_match_overlap(self, i);
    const guint16 label = overlap->labels[OZ_ROLE_MASK];
    if (label == overlap->labels[OZ_ROLE_TRUTH])
      in_place[label] = oz_match_dice(self->pairing, overlap) >= OZ_UNRELATED &&
                        (oz_match_is_paired(self, overlap) ||
                         !oz_match_candidate(self, overlap, OZ_ROLE_MASK)->by_name);
  }
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (count_sides_drawing(self->pairing, label) == OZ_N_ROLES)
      votes += in_place[label] ? 1 : -1;
  return votes > 0;
}

/* The labels that no name paired keep their numbers, unless those mean something else. */
static void pair_by_number(OzMatch *self, GPtrArray *warnings) {
  const OzPairing *pairing = self->pairing;
  g_autofree guint8 *in_place = g_new0(guint8, OZ_N_LABELS);
  const gboolean shared = find_shared_numbers(self, in_place);
  for (guint i = 0; i < pairing->structures[OZ_ROLE_MASK]->len; i++) {
    const guint16 label = ((OzStructure *)pairing->structures[OZ_ROLE_MASK]->pdata[i])->number;
    const guint16 both[] = {label, label};
    if (!oz_match_may_pair(self, both) ||
        oz_pairing_find_structure(pairing, OZ_ROLE_TRUTH, label) == NULL)
      continue;
    if (!oz_match_names_differ(self, both)) {
      oz_match_pair(self, label, label);
    } else if (shared || in_place[label]) {
      oz_match_pair(self, label, label);
      if (count_sides_drawing(pairing, label) > 0)
        warn(pairing, both, _("scored as one structure, by their number"), warnings);
    } else if (count_sides_drawing(pairing, label) == OZ_N_ROLES) {
      warn(pairing, both, _("scored as two structures, by their names"), warnings);
    }
  }
}

static void measure_fit(OzMatch *self) {
  for (guint i = 0; i < self->pairing->overlaps->len; i++) {
    const OzOverlap *overlap = oz_match_overlap(self, i);
    for (OzRole role = 0; oz_match_is_paired(self, overlap) && role < OZ_N_ROLES; role++) {
      OzCandidate *candidate = oz_match_candidate(self, overlap, role);
      candidate->dice = MAX(candidate->dice, oz_match_dice(self->pairing, overlap));
    }
  }
}

/* A script that renumbers a mask often keeps its header, and with it the old names. */
static gboolean names_are_stale(const OzMatch *self) {
  const OzPairing *pairing = self->pairing;
  double by_name = 0, by_number = 0;
  int contradictions = 0;
  for (guint i = 0; i < pairing->overlaps->len; i++) {
    const OzOverlap *overlap = oz_match_overlap(self, i);
    const double dice = oz_match_dice(pairing, overlap);
    const gboolean paired = oz_match_is_paired(self, overlap);
    const gboolean same_number = overlap->labels[OZ_ROLE_MASK] == overlap->labels[OZ_ROLE_TRUTH];
    by_name += paired ? dice : 0;
    by_number += same_number ? dice : 0;
    contradictions += same_number && !paired && dice >= OZ_ALIKE;
  }
  return contradictions >= NO_COINCIDENCE && by_number >= FAR_BETTER * by_name &&
         pairing->numberings[OZ_ROLE_MASK] == NULL && pairing->numberings[OZ_ROLE_TRUTH] == NULL;
}

/* The Dice of two labels that fit one another far better than their partners, or else 0. */
static double measure_move(const OzMatch *self, const OzOverlap *overlap) {
  const double dice = oz_match_dice(self->pairing, overlap);
  const double own = MAX(oz_match_candidate(self, overlap, OZ_ROLE_MASK)->dice,
                         oz_match_candidate(self, overlap, OZ_ROLE_TRUTH)->dice);
  return dice >= OZ_RELATED && dice > MOVED * own ? dice : 0;
}

static gboolean renumbering_fits(const OzMatch *self) {
  double now = 0, gain = 0;
  int n_clear = 0;
  for (guint i = 0; i < self->pairing->overlaps->len; i++) {
    const OzOverlap *overlap = oz_match_overlap(self, i);
    if (!oz_match_may_pair(self, overlap->labels))
      continue;
    now += oz_match_is_paired(self, overlap) ? oz_match_dice(self->pairing, overlap) : 0;
    gain += measure_move(self, overlap);
    n_clear += measure_move(self, overlap) >= OZ_ALIKE;
  }
  return n_clear >= NO_COINCIDENCE || (n_clear > 0 && now + gain >= FAR_BETTER * now);
}

static void warn_of_moves(const OzMatch *self, GPtrArray *warnings) {
  for (guint i = 0; i < self->pairing->overlaps->len; i++)
    if (measure_move(self, oz_match_overlap(self, i)) >= OZ_ALIKE)
      warn(self->pairing, oz_match_overlap(self, i)->labels,
           _("in the same place, but scored as two structures"), warnings);
}

/* Whether labels that both sides draw are paired by their numbers alone, and nothing fits. */
static gboolean numbers_fit_nothing(const OzMatch *self) {
  gboolean any = FALSE;
  for (int label = 1; label < OZ_N_LABELS; label++) {
    const OzCandidate *ours = &self->sides[OZ_ROLE_MASK][label];
    if (ours->dice >= OZ_UNRELATED)
      return FALSE;
    any |= ours->slot != 0 && !ours->by_name &&
           count_sides_drawing(self->pairing, label) == OZ_N_ROLES;
  }
  return any;
}

gboolean oz_pairing_find(OzPairing *self, GPtrArray *warnings) {
  g_auto(OzMatch) match = oz_match_by_name(self);
  pair_by_number(&match, warnings);
  oz_match_finish(&match);
  measure_fit(&match);
  if (names_are_stale(&match)) {
    g_autoptr(GArray) unchanged = oz_mapping_new();
    oz_pairing_set_mapping(self, unchanged);
    g_ptr_array_add(
        warnings,
        g_strdup(_("The structures were paired by number, because one file’s names do not fit its "
                   "labels. It was probably renumbered with its old header.")));
    return TRUE;
  }
  if (renumbering_fits(&match))
    return FALSE;
  warn_of_moves(&match, warnings);
  if (numbers_fit_nothing(&match))
    g_ptr_array_add(warnings,
                    g_strdup(_("No label of the mask lies on the truth’s of the same number. Check "
                               "that the numbers mean the same structures in both.")));
  return TRUE;
}
