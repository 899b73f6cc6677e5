/* Pairing by name. */
#include "engine/metrics/oz-match-private.h"

static guint16 label_at(const OzMatch *self, OzRole role, guint i) {
  return ((const OzStructure *)self->pairing->structures[role]->pdata[i])->number;
}

static void identify(const OzStructure *structure, OzCandidate *candidate) {
  candidate->term = oz_structure_term(structure);
  if (candidate->term != NULL)
    candidate->identity = g_strdup(candidate->term->key);
  if (candidate->identity == NULL && structure->name != NULL)
    candidate->identity = oz_term_normalise(structure->name);
  if (candidate->identity == NULL && structure->key != NULL)
    candidate->identity = oz_term_normalise(structure->key);
}

/* The labels that no name has paired yet, as arrays of guint16, by their identity or by that of the
 * term that includes them. */
static GHashTable *index_names(const OzMatch *self, OzRole role, gboolean broadly) {
  GHashTable *index =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  for (guint i = 0; i < self->pairing->structures[role]->len; i++) {
    const guint16 label = label_at(self, role, i);
    const OzCandidate *candidate = &self->sides[role][label];
    const char *broader = candidate->term != NULL ? candidate->term->broader : NULL;
    const char *name = broadly ? broader : candidate->identity;
    if (name == NULL || candidate->by_name)
      continue;
    if (!g_hash_table_contains(index, name))
      g_hash_table_insert(index, (gpointer)name, g_array_new(FALSE, FALSE, sizeof(guint16)));
    g_array_append_val(g_hash_table_lookup(index, name), label);
  }
  return index;
}

/* The labels that share a name are one structure, unless both sides have several of them. */
static void pair_names(OzMatch *self, gboolean mask_broadly, gboolean truth_broadly) {
  g_autoptr(GHashTable) ours = index_names(self, OZ_ROLE_MASK, mask_broadly);
  g_autoptr(GHashTable) theirs = index_names(self, OZ_ROLE_TRUTH, truth_broadly);
  GHashTableIter iter;
  gpointer name, value;
  g_hash_table_iter_init(&iter, ours);
  while (g_hash_table_iter_next(&iter, &name, &value)) {
    const GArray *sources = value, *targets = g_hash_table_lookup(theirs, name);
    if (targets == NULL || (sources->len > 1 && targets->len > 1))
      continue;
    for (guint i = 0; i < MAX(sources->len, targets->len); i++) {
      const guint16 from = g_array_index(sources, guint16, i % sources->len);
      const guint16 to = g_array_index(targets, guint16, i % targets->len);
      oz_match_pair(self, from, to);
      self->sides[OZ_ROLE_MASK][from].by_name = self->sides[OZ_ROLE_TRUTH][to].by_name = TRUE;
    }
  }
}

OzMatch oz_match_by_name(OzPairing *pairing) {
  OzMatch self = {pairing, {g_new0(OzCandidate, OZ_N_LABELS), g_new0(OzCandidate, OZ_N_LABELS)}};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    for (guint i = 0; i < pairing->structures[role]->len; i++)
      identify(pairing->structures[role]->pdata[i], &self.sides[role][label_at(&self, role, i)]);
  g_array_set_size(pairing->mapping, 0);
  pair_names(&self, FALSE, FALSE);
  /* Such as a left and a right kidney with "Kidneys". */
  pair_names(&self, TRUE, FALSE);
  pair_names(&self, FALSE, TRUE);
  return self;
}

void oz_match_clear(OzMatch *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    for (guint i = 0; i < self->pairing->structures[role]->len; i++)
      g_free(self->sides[role][label_at(self, role, i)].identity);
    g_free(self->sides[role]);
  }
}

void oz_match_pair(OzMatch *self, guint16 from, guint16 to) {
  OzCandidate *ours = &self->sides[OZ_ROLE_MASK][from], *theirs = &self->sides[OZ_ROLE_TRUTH][to];
  ours->slot = theirs->slot = ours->slot != 0 ? ours->slot : theirs->slot != 0 ? theirs->slot : to;
  oz_mapping_add(self->pairing->mapping, from, to);
}

void oz_match_finish(OzMatch *self) {
  for (guint i = 0; i < self->pairing->structures[OZ_ROLE_MASK]->len; i++) {
    const guint16 label = label_at(self, OZ_ROLE_MASK, i);
    if (self->sides[OZ_ROLE_MASK][label].slot == 0)
      oz_mapping_add(self->pairing->mapping, label, OZ_NO_PARTNER);
  }
  oz_mapping_sort(self->pairing->mapping);
}

gboolean oz_match_is_paired(const OzMatch *self, const OzOverlap *overlap) {
  const int slot = oz_match_candidate(self, overlap, OZ_ROLE_MASK)->slot;
  return slot != 0 && slot == oz_match_candidate(self, overlap, OZ_ROLE_TRUTH)->slot;
}

gboolean oz_match_names_differ(const OzMatch *self, const guint16 labels[OZ_N_ROLES]) {
  const char *a = self->sides[OZ_ROLE_MASK][labels[OZ_ROLE_MASK]].identity;
  const char *b = self->sides[OZ_ROLE_TRUTH][labels[OZ_ROLE_TRUTH]].identity;
  return a != NULL && b != NULL && !g_str_equal(a, b);
}

gboolean oz_match_may_pair(const OzMatch *self, const guint16 labels[OZ_N_ROLES]) {
  const OzCandidate *a = &self->sides[OZ_ROLE_MASK][labels[OZ_ROLE_MASK]];
  const OzCandidate *b = &self->sides[OZ_ROLE_TRUTH][labels[OZ_ROLE_TRUTH]];
  return labels[OZ_ROLE_MASK] != 0 && labels[OZ_ROLE_TRUTH] != 0 && !a->by_name && !b->by_name &&
         (a->term == NULL || b->term == NULL || a->term == b->term);
}

double oz_match_dice(const OzPairing *pairing, const OzOverlap *overlap) {
  const guint16 from = overlap->labels[OZ_ROLE_MASK], to = overlap->labels[OZ_ROLE_TRUTH];
  if (from == 0 || to == 0)
    return 0;
  return 2.0 * overlap->count /
         (double)(pairing->counts[OZ_ROLE_MASK][from] + pairing->counts[OZ_ROLE_TRUTH][to]);
}
