#include <glib/gi18n-lib.h>
#include <math.h>
#include <stdlib.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-compare-private.h"

static const OzStructure *find_structure(const GPtrArray *structures, guint16 label) {
  const OzStructure *wanted = &(OzStructure){.number = label};
  OzStructure **found = structures->len > 0 ? bsearch(&wanted, structures->pdata, structures->len,
                                                      sizeof(gpointer), oz_order_structures)
                                            : NULL;
  return found != NULL ? *found : NULL;
}

static void add_side(OzPairing *self, OzRole role, const GPtrArray *listed) {
  GPtrArray *own = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  g_autofree guint8 *seen = g_new0(guint8, OZ_N_LABELS);
  for (guint i = 0; i < listed->len; i++) {
    const OzStructure *structure = listed->pdata[i];
    g_ptr_array_add(own, oz_structure_copy(structure));
    seen[structure->number] = TRUE;
  }
  self->counts[role] = g_new0(size_t, OZ_N_LABELS);
  for (guint i = 0; i < self->overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(self->overlaps, OzOverlap, i);
    const guint16 label = overlap->labels[role];
    self->counts[role][label] += overlap->count;
    if (label != 0 && !seen[label])
      g_ptr_array_add(own, oz_structure_new(label));
    seen[label] = TRUE;
  }
  g_ptr_array_sort(own, oz_order_structures);
  self->own[role] = own;
  self->structures[role] = g_ptr_array_ref(own);
}

OzPairing *oz_pairing_new(const GPtrArray *mask_structures, const GPtrArray *truth_structures,
                          GArray *overlaps) {
  OzPairing *self = g_new0(OzPairing, 1);
  self->overlaps = g_array_ref(overlaps);
  self->mapping = oz_mapping_new();
  add_side(self, OZ_ROLE_MASK, mask_structures);
  add_side(self, OZ_ROLE_TRUTH, truth_structures);
  return self;
}

OzPairing *oz_pairing_copy(const OzPairing *self) {
  OzPairing *copy =
      oz_pairing_new(self->own[OZ_ROLE_MASK], self->own[OZ_ROLE_TRUTH], self->overlaps);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    oz_pairing_set_numbering(copy, role, self->numberings[role], NULL);
  g_array_append_vals(copy->mapping, self->mapping->data, self->mapping->len);
  return copy;
}

void oz_pairing_free(OzPairing *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_free(self->counts[role]);
    g_ptr_array_unref(self->own[role]);
    g_ptr_array_unref(self->structures[role]);
  }
  g_array_unref(self->overlaps);
  g_array_unref(self->mapping);
  g_free(self);
}

gboolean oz_pairing_set_numbering(OzPairing *self, OzRole role, const OzNumbering *numbering,
                                  GError **error) {
  for (guint i = 0; numbering != NULL && i < self->own[role]->len; i++) {
    const guint16 label = ((const OzStructure *)self->own[role]->pdata[i])->number;
    if (label > oz_numbering_count(numbering) && self->counts[role][label] > 0)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     role == OZ_ROLE_MASK
                         ? _("The mask has a label %d, which the %s numbering lacks")
                         : _("The truth has a label %d, which the %s numbering lacks"),
                     label, numbering->title);
  }
  g_ptr_array_unref(self->structures[role]);
  self->structures[role] = numbering != NULL ? oz_numbering_list_structures(numbering)
                                             : g_ptr_array_ref(self->own[role]);
  self->numberings[role] = numbering;
  return TRUE;
}

void oz_pairing_set_mapping(OzPairing *self, const GArray *mapping) {
  GArray *complete = oz_mapping_new();
  g_autofree guint8 *mentioned = g_new0(guint8, OZ_N_LABELS);
  for (guint i = 0; i < mapping->len; i++) {
    const OzLabelPair pair = g_array_index(mapping, OzLabelPair, i);
    g_array_append_val(complete, pair);
    mentioned[pair.from] = TRUE;
  }
  for (guint i = 0; i < self->structures[OZ_ROLE_MASK]->len; i++) {
    const guint16 label = ((const OzStructure *)self->structures[OZ_ROLE_MASK]->pdata[i])->number;
    if (!mentioned[label])
      oz_mapping_add(complete, label, label);
  }
  g_array_unref(self->mapping);
  self->mapping = complete;
}

/* Counts the structures of `these` that `those` lacks under the same number and name. */
static guint count_changed(const GPtrArray *these, const GPtrArray *those, guint16 *last) {
  guint count = 0;
  for (guint i = 0; i < these->len; i++) {
    const OzStructure *structure = these->pdata[i];
    const OzStructure *same = find_structure(those, structure->number);
    if (same == NULL || g_strcmp0(same->name, structure->name) != 0) {
      *last = structure->number;
      count++;
    }
  }
  return count;
}

GArray *oz_pairing_carry_over(const OzPairing *self, const GPtrArray *structures,
                              const OzNumbering **numbering) {
  const GPtrArray *former = self->own[OZ_ROLE_MASK];
  guint16 gone = 0, come = 0;
  if (count_changed(former, structures, &gone) > 1 || count_changed(structures, former, &come) > 1)
    return NULL;
  if (gone == 0 && come == 0) {
    *numbering = self->numberings[OZ_ROLE_MASK];
    return g_array_copy(self->mapping);
  }
  const gboolean is_same = gone != 0 && come != 0 &&
                           (gone == come || g_strcmp0(find_structure(former, gone)->name,
                                                      find_structure(structures, come)->name) == 0);
  GArray *mapping = oz_mapping_new();
  for (guint i = 0; i < self->mapping->len; i++) {
    const OzLabelPair pair = g_array_index(self->mapping, OzLabelPair, i);
    if (is_same && pair.from == gone)
      oz_mapping_add(mapping, come, pair.to);
    else if (pair.from != come && find_structure(structures, pair.from) != NULL)
      g_array_append_val(mapping, pair);
  }
  if (come != 0 && !is_same)
    oz_mapping_add(mapping, come, OZ_NO_PARTNER);
  return mapping;
}

char *oz_pairing_to_string(const OzPairing *self) {
  g_autofree guint *n_pairs = g_new0(guint, OZ_N_LABELS);
  g_autofree guint8 *is_target = g_new0(guint8, OZ_N_LABELS);
  for (guint i = 0; i < self->mapping->len; i++) {
    const OzLabelPair pair = g_array_index(self->mapping, OzLabelPair, i);
    n_pairs[pair.from]++;
    is_target[MAX(pair.to, 0)] = TRUE;
  }
  g_autoptr(GArray) changes = oz_mapping_new();
  for (guint i = 0; i < self->mapping->len; i++) {
    const OzLabelPair pair = g_array_index(self->mapping, OzLabelPair, i);
    const gboolean stays_alone = pair.to == OZ_NO_PARTNER && !is_target[pair.from] &&
                                 find_structure(self->structures[OZ_ROLE_TRUTH], pair.from) == NULL;
    if (!stays_alone && (pair.to != pair.from || n_pairs[pair.from] > 1))
      g_array_append_val(changes, pair);
  }
  return oz_mapping_to_string(changes);
}

const OzStructure *oz_pairing_find_structure(const OzPairing *self, OzRole role, guint16 label) {
  return find_structure(self->structures[role], label);
}

double *oz_pairing_measure(const OzPairing *self) {
  g_autofree guint16 *ours = g_new0(guint16, OZ_N_LABELS), *theirs = g_new0(guint16, OZ_N_LABELS);
  guint16 *slot_of[OZ_N_ROLES] = {ours, theirs};
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint16));
  const gboolean assigned = oz_grouping_assign(self, slot_of, numbers);
  g_autofree OzConfusionCounts *by_slot = g_new0(OzConfusionCounts, numbers->len);
  oz_confusion_counts_add(by_slot, slot_of, self->overlaps);

  double *dice = g_new(double, OZ_N_LABELS);
  for (int label = 0; label < OZ_N_LABELS; label++) {
    const OzConfusionCounts *counts = &by_slot[ours[label]];
    const size_t total = counts->in[OZ_ROLE_MASK] + counts->in[OZ_ROLE_TRUTH];
    dice[label] = assigned && ours[label] != 0 && total > 0 ? 2.0 * counts->in_both / total : NAN;
  }
  return dice;
}
