/* From a pairing to the groups of labels that are scored. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-compare-private.h"
#include "engine/volume/oz-union.h"

#define MAX_NAMED 4 /* of the labels in one group */

static const OzStructure *structure_at(const OzPairing *pairing, OzRole role, guint i) {
  return pairing->structures[role]->pdata[i];
}

/* `heads` leads from each number in use to the lowest that it is merged with, and is else 0. */
static guint16 find_head(guint16 *heads, guint16 label) {
  while (heads[label] != label)
    label = heads[label] = heads[heads[label]];
  return label;
}

static void merge(guint16 *heads, guint16 first, guint16 second) {
  const guint16 a = find_head(heads, first), b = find_head(heads, second);
  heads[MAX(a, b)] = MIN(a, b);
}

/* Sets `targets` to one partner of each of the mask's labels, and merges that with its others. A
 * label without a partner keeps its own number where that is free. */
static void follow_mapping(const OzPairing *pairing, int *targets, guint16 *heads) {
  const GArray *mapping = pairing->mapping;
  for (guint i = 0; i < pairing->structures[OZ_ROLE_TRUTH]->len; i++) {
    const guint16 label = structure_at(pairing, OZ_ROLE_TRUTH, i)->number;
    heads[label] = label;
  }
  for (guint i = 0; i < mapping->len; i++) {
    const OzLabelPair pair = g_array_index(mapping, OzLabelPair, i);
    if (pair.to > 0 && heads[pair.to] == 0)
      heads[pair.to] = pair.to;
    if (pair.to > 0 && targets[pair.from] > 0)
      merge(heads, targets[pair.from], pair.to);
    targets[pair.from] = pair.to;
  }
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (targets[label] == OZ_NO_PARTNER && heads[label] == 0)
      targets[label] = heads[label] = label;
}

static guint16 add_number(GArray *numbers, guint16 number) {
  g_array_append_val(numbers, number);
  return numbers->len - 1;
}

gboolean oz_grouping_assign(const OzPairing *pairing, guint16 *slot_of[OZ_N_ROLES],
                            GArray *numbers) {
  g_autofree int *targets = g_new0(int, OZ_N_LABELS);
  g_autofree guint16 *heads = g_new0(guint16, OZ_N_LABELS);
  follow_mapping(pairing, targets, heads);

  guint16 *ours = slot_of[OZ_ROLE_MASK], *theirs = slot_of[OZ_ROLE_TRUTH];
  add_number(numbers, 0);
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (heads[label] != 0)
      theirs[label] =
          heads[label] == label ? add_number(numbers, label) : theirs[find_head(heads, label)];
  for (int label = 1; label < OZ_N_LABELS; label++)
    ours[label] = targets[label] == OZ_NO_PARTNER ? add_number(numbers, 0) : theirs[targets[label]];
  return numbers->len <= OZ_N_LABELS;
}

static void slot_clear(gpointer data) {
  OzGroup *group = &((OzSlot *)data)->public;
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_array_unref(group->labels[role]);
  g_free(group->name);
  g_free(group->plain_name);
}

static void start(OzGrouping *self) {
  self->slots = g_array_new(FALSE, FALSE, sizeof(OzSlot));
  g_array_set_clear_func(self->slots, slot_clear);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    self->slot_of[role] = g_new0(guint16, OZ_N_LABELS);
}

static OzSlot *add_slot(OzGrouping *self) {
  OzSlot slot = {0};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    slot.public.labels[role] = g_array_new(FALSE, FALSE, sizeof(guint16));
  g_array_append_val(self->slots, slot);
  return oz_grouping_slot(self, self->slots->len - 1);
}

static void list_labels(OzGrouping *self, const OzPairing *pairing) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    for (guint i = 0; i < pairing->structures[role]->len; i++) {
      const guint16 label = structure_at(pairing, role, i)->number;
      OzGroup *group = &oz_grouping_slot(self, self->slot_of[role][label])->public;
      g_array_append_val(group->labels[role], label);
    }
  }
}

/* The structures that speak for a group on one side: those drawn, or else those listed. */
static GPtrArray *list_structures(const OzGroup *group, const OzPairing *pairing, OzRole role) {
  GPtrArray *structures = g_ptr_array_new();
  for (int drawn_only = TRUE; drawn_only >= FALSE && structures->len == 0; drawn_only--) {
    for (guint i = 0; i < group->labels[role]->len; i++) {
      const guint16 label = g_array_index(group->labels[role], guint16, i);
      if (!drawn_only || pairing->counts[role][label] > 0)
        g_ptr_array_add(structures, (gpointer)oz_pairing_find_structure(pairing, role, label));
    }
  }
  return structures;
}

static gboolean has_name(const GPtrArray *structures) {
  for (guint i = 0; i < structures->len; i++)
    if (((const OzStructure *)structures->pdata[i])->name != NULL)
      return TRUE;
  return FALSE;
}

static gboolean are_lesions(const GPtrArray *structures) {
  for (guint i = 0; i < structures->len; i++)
    if (!oz_structure_is_lesion(structures->pdata[i]))
      return FALSE;
  return structures->len > 0;
}

static char *join_names(const GPtrArray *structures, char *(*name_of)(const OzStructure *)) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < MIN(structures->len, MAX_NAMED + 1); i++) {
    g_autofree char *name = i < MAX_NAMED ? name_of(structures->pdata[i]) : g_strdup("…");
    g_string_append_printf(text, "%s%s", i > 0 ? " + " : "", name);
  }
  return g_string_free(text, FALSE);
}

/* It has the truth's name and the mask's colour, where they have them. Several labels are named
 * one by one, so that a merge is never hidden. */
static void describe(OzSlot *slot, const OzPairing *pairing) {
  OzGroup *group = &slot->public;
  g_autoptr(GPtrArray) ours = list_structures(group, pairing, OZ_ROLE_MASK);
  g_autoptr(GPtrArray) theirs = list_structures(group, pairing, OZ_ROLE_TRUTH);
  if (ours->len == 0 && theirs->len == 0)
    return;
  const OzStructure *first = ours->len > 0 ? ours->pdata[0] : theirs->pdata[0];
  slot->numbers[OZ_ROLE_MASK] = ours->len > 0 ? first->number : 0;
  group->color = first->color;
  group->is_lesion = are_lesions(ours) || are_lesions(theirs);

  const gboolean by_mask =
      has_name(ours) ? !has_name(theirs) || ours->len > theirs->len : theirs->len == 0;
  group->name = join_names(by_mask ? ours : theirs, oz_structure_display_name);
  group->plain_name = join_names(by_mask ? ours : theirs, oz_structure_plain_name);
}

gboolean oz_grouping_init(OzGrouping *self, const OzPairing *pairing, GError **error) {
  start(self);
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint16));
  if (!oz_grouping_assign(pairing, self->slot_of, numbers))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("They have more than %d different structures"),
                   G_MAXUINT16);
  for (guint i = 0; i < numbers->len; i++)
    add_slot(self)->numbers[OZ_ROLE_TRUTH] = g_array_index(numbers, guint16, i);
  list_labels(self, pairing);
  for (guint i = 1; i < numbers->len; i++)
    describe(oz_grouping_slot(self, i), pairing);
  return TRUE;
}

/* Marks the slots of each union's parts with its organ. */
static void mark_parts(const OzGrouping *parts, const OzPairing *pairing, OzRole role,
                       const OzTerm **organs) {
  g_autoptr(GArray) unions = oz_unions_find(pairing->structures[role]);
  for (guint i = 0; i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    for (guint n = 0; n < whole->labels->len; n++)
      organs[parts->slot_of[role][g_array_index(whole->labels, guint16, n)]] = whole->organ;
  }
}

void oz_grouping_init_unions(OzGrouping *self, const OzGrouping *parts, const OzPairing *pairing) {
  g_autofree const OzTerm **organs = g_new0(const OzTerm *, parts->slots->len);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    mark_parts(parts, pairing, role, organs);
  organs[0] = NULL;

  start(self);
  add_slot(self);
  for (const OzTerm *organ = oz_terms; organ < oz_terms + oz_n_terms; organ++) {
    guint n_parts = 0;
    for (guint slot = 1; organ->whole != NULL && slot < parts->slots->len; slot++)
      n_parts += organs[slot] == organ;
    /* A mapping can have merged its parts already. */
    if (n_parts < 2)
      continue;
    OzGroup *group = &add_slot(self)->public;
    group->name = g_strdup(_(organ->whole));
    group->plain_name = g_strdup(organ->whole);
    group->color = organ->color;
    group->is_union = TRUE;
    for (OzRole role = 0; role < OZ_N_ROLES; role++)
      for (int label = 1; label < OZ_N_LABELS; label++)
        if (organs[parts->slot_of[role][label]] == organ)
          self->slot_of[role][label] = self->slots->len - 1;
  }
  list_labels(self, pairing);
}

void oz_grouping_clear(OzGrouping *self) {
  g_clear_pointer(&self->slots, g_array_unref);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_clear_pointer(&self->slot_of[role], g_free);
}

void oz_confusion_counts_add(OzConfusionCounts *by_slot, guint16 *const slot_of[OZ_N_ROLES],
                             const GArray *overlaps) {
  for (guint i = 0; i < overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(overlaps, OzOverlap, i);
    OzConfusionCounts *ours = &by_slot[slot_of[OZ_ROLE_MASK][overlap->labels[OZ_ROLE_MASK]]];
    OzConfusionCounts *theirs = &by_slot[slot_of[OZ_ROLE_TRUTH][overlap->labels[OZ_ROLE_TRUTH]]];
    ours->drawn = theirs->drawn = TRUE;
    ours->in[OZ_ROLE_MASK] += overlap->count;
    theirs->in[OZ_ROLE_TRUTH] += overlap->count;
    ours->in_both += ours == theirs ? overlap->count : 0;
  }
}
