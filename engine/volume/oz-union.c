#include "engine/volume/oz-union.h"

static void union_clear(gpointer data) {
  g_array_unref(((OzUnion *)data)->labels);
}

static gboolean is_lesion(const OzTerm *term) {
  return term != NULL && term->is_lesion;
}

static const OzTerm *organ_of(const OzTerm *term) {
  return is_lesion(term) ? oz_term_find(term->organ) : term;
}

static void add_union(GArray *unions, const OzTerm *organ, const GPtrArray *structures,
                      const OzTerm **terms, const OzTerm **organs) {
  gboolean has_organ = FALSE, has_lesion = FALSE, is_alone = TRUE;
  for (guint i = 0; i < structures->len; i++) {
    has_organ |= !is_lesion(terms[i]) && organs[i] == organ;
    is_alone &= is_lesion(terms[i]) || organs[i] == organ;
  }
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (guint i = 0; has_organ && i < structures->len; i++) {
    if (organs[i] == organ || (is_alone && organs[i] == NULL)) {
      g_array_append_val(labels, ((const OzStructure *)structures->pdata[i])->number);
      has_lesion |= is_lesion(terms[i]);
    }
  }
  if (has_lesion)
    g_array_append_vals(unions, &(OzUnion){organ, g_steal_pointer(&labels)}, 1);
}

GArray *oz_unions_find(const GPtrArray *structures) {
  g_autofree const OzTerm **terms = g_new(const OzTerm *, structures->len);
  g_autofree const OzTerm **organs = g_new(const OzTerm *, structures->len);
  for (guint i = 0; i < structures->len; i++) {
    terms[i] = oz_structure_term(structures->pdata[i]);
    organs[i] = organ_of(terms[i]);
  }
  GArray *unions = g_array_new(FALSE, FALSE, sizeof(OzUnion));
  g_array_set_clear_func(unions, union_clear);
  for (const OzTerm *organ = oz_terms; organ < oz_terms + oz_n_terms; organ++)
    if (organ->whole != NULL)
      add_union(unions, organ, structures, terms, organs);
  return unions;
}
