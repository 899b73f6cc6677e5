/* Which of the truth's labels each of the mask's is scored against. docs/metrics.md has the rules.
 */
#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "metrics/oz-compare-private.h"

/* Dice below which two labels are unrelated, and from which they look like one structure. */
#define UNRELATED 0.1
#define ALIKE 0.5

/* Renumbering fits far better when it multiplies the sum of Dice by this. */
#define FAR_BETTER 2

/* So many labels do not share both number and place by chance. */
#define NO_COINCIDENCE 3

typedef struct {
  char *identity;   /* from oz_names_identify() */
  gboolean known;   /* as anatomy */
  gboolean used;    /* listed or drawn */
  gboolean by_name; /* paired so */
  size_t count;
  double dice; /* with its partner */
} Label;

typedef struct {
  const OzMask *mask, *truth;
  const GArray *overlaps;
  Label *ours, *theirs; /* the mask's and the truth's, OZ_N_LABELS each */
  int *targets;
  GPtrArray *identities; /* owns those of the labels */
  GPtrArray *warnings;
} Pairing;

int *oz_pairing_from_mapping(const GArray *mapping) {
  int *targets = g_new(int, OZ_N_LABELS);
  for (int label = 0; label < OZ_N_LABELS; label++)
    targets[label] = label;
  for (guint i = 0; mapping != NULL && i < mapping->len; i++) {
    OzLabelPair pair = g_array_index(mapping, OzLabelPair, i);
    if (pair.from != 0)
      targets[pair.from] = pair.to;
  }
  return targets;
}

static const OzOverlap *overlap_at(const Pairing *self, guint i) {
  return &g_array_index(self->overlaps, OzOverlap, i);
}

static double dice_of(const Pairing *self, const OzOverlap *overlap) {
  if (overlap->mask == 0 || overlap->truth == 0)
    return 0;
  size_t total = self->ours[overlap->mask].count + self->theirs[overlap->truth].count;
  return 2.0 * (double)overlap->count / (double)total;
}

static void read_names(Pairing *self, const OzMask *mask, Label *labels) {
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    Label *label = &labels[structure->number];
    label->used = TRUE;
    label->identity = oz_names_identify(structure, &label->known);
    g_ptr_array_add(self->identities, label->identity);
  }
}

static void count_labels(Pairing *self) {
  for (guint i = 0; i < self->overlaps->len; i++) {
    const OzOverlap *overlap = overlap_at(self, i);
    Label *ours = &self->ours[overlap->mask], *theirs = &self->theirs[overlap->truth];
    ours->count += overlap->count;
    theirs->count += overlap->count;
    ours->used = theirs->used = TRUE;
  }
}

/* Notes how well each label fits the partner that it has now. */
static void measure_fit(Pairing *self) {
  for (int label = 0; label < OZ_N_LABELS; label++)
    if (self->ours[label].used || self->theirs[label].used)
      self->ours[label].dice = self->theirs[label].dice = 0;
  for (guint i = 0; i < self->overlaps->len; i++) {
    const OzOverlap *overlap = overlap_at(self, i);
    if (self->targets[overlap->mask] == overlap->truth)
      self->ours[overlap->mask].dice = self->theirs[overlap->truth].dice = dice_of(self, overlap);
  }
}

static char *quote(const OzMask *mask, int label) {
  const OzStructure *structure = oz_mask_find_structure(mask, label);
  if (structure == NULL || structure->name == NULL)
    return g_strdup_printf(_("label %d"), label);
  g_autofree char *name = oz_structure_display_name(structure);
  return g_strdup_printf(_("“%s” (%d)"), name, label);
}

static void warn_of_pair(Pairing *self, int from, int to, const char *remark) {
  g_autofree char *ours = quote(self->mask, from), *theirs = quote(self->truth, to);
  g_ptr_array_add(self->warnings, g_strdup_printf(_("The mask’s %s and the truth’s %s: %s."), ours,
                                                  theirs, remark));
}

/* A name that the truth gives to several labels identifies none of them. */
static void pair_by_name(Pairing *self) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  for (int to = 1; to < OZ_N_LABELS; to++) {
    char *identity = self->theirs[to].identity;
    if (identity != NULL)
      g_hash_table_insert(numbers, identity,
                          GINT_TO_POINTER(g_hash_table_contains(numbers, identity) ? 0 : to));
  }
  for (int from = 1; from < OZ_N_LABELS; from++) {
    const char *identity = self->ours[from].identity;
    int to = identity != NULL ? GPOINTER_TO_INT(g_hash_table_lookup(numbers, identity)) : 0;
    if (to != 0) {
      self->targets[from] = to;
      self->ours[from].by_name = self->theirs[to].by_name = TRUE;
    }
  }
}

static gboolean names_differ(const Label *a, const Label *b) {
  return a->identity != NULL && b->identity != NULL && !g_str_equal(a->identity, b->identity);
}

/* Whether the names leave it open that these are one structure. */
static gboolean may_pair(const Label *a, const Label *b) {
  return !a->by_name && !b->by_name && !(a->known && b->known && names_differ(a, b));
}

/* Whether most numbers that both masks draw are in the same place. */
static gboolean share_numbering(const Pairing *self) {
  int votes = 0;
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (self->ours[label].count > 0 && self->theirs[label].count > 0)
      votes += self->targets[label] == label && self->ours[label].dice >= UNRELATED ? 1 : -1;
  return votes > 0;
}

/* The labels that no name paired keep their numbers, unless those mean something else. */
static void pair_by_number(Pairing *self) {
  const gboolean shared = share_numbering(self);
  for (int label = 1; label < OZ_N_LABELS; label++) {
    const Label *a = &self->ours[label], *b = &self->theirs[label];
    if (a->by_name || !a->used || !b->used)
      continue;
    if (!may_pair(a, b)) {
      self->targets[label] = OZ_UNPAIRED;
    } else if (names_differ(a, b) && (shared || a->dice >= UNRELATED)) {
      if (a->count > 0 || b->count > 0)
        warn_of_pair(self, label, label, _("scored as one structure, by their number"));
    } else if (names_differ(a, b)) {
      self->targets[label] = OZ_UNPAIRED;
      if (a->count > 0 && b->count > 0)
        warn_of_pair(self, label, label, _("scored as two structures, by their names"));
    }
  }
}

/* A script that renumbers a mask often keeps its header, and with it the old names. */
static gboolean names_are_stale(const Pairing *self) {
  double by_name = 0, by_number = 0;
  int contradictions = 0;
  for (guint i = 0; i < self->overlaps->len; i++) {
    const OzOverlap *overlap = overlap_at(self, i);
    const double dice = dice_of(self, overlap);
    const gboolean paired = self->targets[overlap->mask] == overlap->truth;
    by_name += paired ? dice : 0;
    by_number += overlap->mask == overlap->truth ? dice : 0;
    contradictions += overlap->mask == overlap->truth && !paired && dice >= ALIKE;
  }
  return contradictions >= NO_COINCIDENCE && by_number >= FAR_BETTER * by_name;
}

/* Lists, as OzLabelPair, the labels that look like one another and not like their own partners.
 * Returns whether pairing them would fit far better than the numbers do. */
static gboolean find_moves(const Pairing *self, GArray *moves) {
  double now = 0, gain = 0;
  for (guint i = 0; i < self->overlaps->len; i++) {
    const OzOverlap *overlap = overlap_at(self, i);
    const Label *a = &self->ours[overlap->mask], *b = &self->theirs[overlap->truth];
    const double dice = dice_of(self, overlap);
    gboolean moved =
        moves->len > 0 && g_array_index(moves, OzLabelPair, moves->len - 1).from == overlap->mask;
    if (!may_pair(a, b) || moved)
      continue;
    if (self->targets[overlap->mask] == overlap->truth) {
      now += dice;
    } else if (dice >= ALIKE && a->dice < UNRELATED && b->dice < UNRELATED) {
      OzLabelPair move = {overlap->mask, overlap->truth};
      g_array_append_val(moves, move);
      gain += dice;
    }
  }
  return moves->len > 0 && now + gain >= FAR_BETTER * now;
}

/* The numbers are evidently not shared, so a label that fits nothing moves to one that is free. */
static GArray *propose(Pairing *self, const GArray *moves) {
  for (int label = 1; label < OZ_N_LABELS; label++) {
    const Label *a = &self->ours[label];
    if (!a->by_name && a->dice < UNRELATED && self->theirs[label].used)
      self->targets[label] = OZ_UNPAIRED;
  }
  for (guint i = 0; i < moves->len; i++) {
    OzLabelPair move = g_array_index(moves, OzLabelPair, i);
    self->targets[move.from] = move.to;
  }

  GArray *mapping = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  int spare = 1;
  for (int from = 1; from < OZ_N_LABELS; from++) {
    if (self->ours[from].count == 0 || self->targets[from] == from)
      continue;
    OzLabelPair pair = {from, MAX(self->targets[from], 0)};
    for (; pair.to == 0 && spare < OZ_N_LABELS; spare++)
      if (!self->ours[spare].used && !self->theirs[spare].used)
        pair.to = spare;
    g_array_append_val(mapping, pair);
  }
  return mapping;
}

int *oz_pairing_find(const OzMask *mask, const OzMask *truth, const GArray *overlaps,
                     GPtrArray *warnings, GArray **proposal, GError **error) {
  g_autofree Label *ours = g_new0(Label, OZ_N_LABELS), *theirs = g_new0(Label, OZ_N_LABELS);
  g_autofree int *targets = oz_pairing_from_mapping(NULL);
  g_autoptr(GPtrArray) identities = g_ptr_array_new_with_free_func(g_free);
  Pairing self = {mask, truth, overlaps, ours, theirs, targets, identities, warnings};
  read_names(&self, mask, ours);
  read_names(&self, truth, theirs);
  count_labels(&self);
  pair_by_name(&self);
  measure_fit(&self);
  pair_by_number(&self);
  if (names_are_stale(&self)) {
    g_ptr_array_add(
        warnings,
        g_strdup(_("The structures were paired by number, because one file’s names do not fit its "
                   "labels. It was probably renumbered with its old header.")));
    return oz_pairing_from_mapping(NULL);
  }

  g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  if (find_moves(&self, moves)) {
    if (proposal != NULL)
      *proposal = propose(&self, moves);
    oz_fail(error, OZ_ERROR_AMBIGUOUS,
            _("The mask and the truth seem to number their structures differently"));
    return NULL;
  }
  for (guint i = 0; i < moves->len; i++) {
    OzLabelPair move = g_array_index(moves, OzLabelPair, i);
    warn_of_pair(&self, move.from, move.to, _("in the same place, but scored as two structures"));
  }
  return g_steal_pointer(&targets);
}
