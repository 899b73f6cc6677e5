/* Keeping the open case to its cohort's numbering. */
#include <glib/gi18n.h>

#include "engine/cohort/oz-cohort-numbering.h"
#include "ui/cohort/oz-cohort-view-private.h"

static const OzCohortCase *get_case(const OzCohortView *self) {
  return self->current != NULL ? g_hash_table_lookup(self->cases, self->current) : NULL;
}

static void list_structures(const OzCohortView *self) {
  OzCase *open_case = oz_feature_host_get_case(self->host);
  oz_case_set_cohort_structures(open_case,
                                oz_cohort_list_structures(get_case(self), self->worklist));
}

static void check_layer(OzCohortView *self, OzMaskLayer *layer) {
  for (guint i = layer->warnings->len; i-- > 0;)
    if (g_hash_table_contains(self->contradictions, layer->warnings->pdata[i]))
      g_ptr_array_remove_index(layer->warnings, i);
  char *sentence =
      oz_cohort_check_numbering(get_case(self), self->worklist, OZ_ROLE_MASK, layer->mask);
  if (sentence == NULL)
    return;
  g_ptr_array_add(layer->warnings, g_strdup(sentence));
  g_hash_table_add(self->contradictions, sentence);
}

void oz_cohort_view_check_numbering(OzCohortView *self) {
  if (get_case(self) == NULL)
    return;
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzMaskLayer *layer = open_case->layers->pdata[i];
    /* A mask that was only loaded for a look adds nothing to the cohort's structures. */
    if (layer->role == OZ_ROLE_MASK && layer->path != NULL &&
        (oz_case_get_correction_path(open_case, layer) != NULL ||
         oz_case_is_correction(open_case, layer)))
      check_layer(self, layer);
  }
  list_structures(self);
}

guint16 oz_cohort_view_suggest_number(OzFeatureHost *host, guint16 otherwise) {
  const OzCohortView *self = oz_cohort_view_of(host);
  if (get_case(self) == NULL)
    return otherwise;
  return oz_cohort_suggest_number(get_case(self), self->worklist,
                                  oz_feature_host_get_layer(host, OZ_ROLE_MASK)->mask);
}

void oz_cohort_view_number_structure(OzFeatureHost *host, guint16 own, OzStructure *structure) {
  const OzCohortView *self = oz_cohort_view_of(host);
  if (get_case(self) == NULL)
    return;
  const guint16 asked = structure->number;
  g_autoptr(GError) error = NULL;
  if (!oz_cohort_number_structure(get_case(self), self->worklist,
                                  oz_feature_host_get_layer(host, OZ_ROLE_MASK)->mask, own,
                                  structure, &error)) {
    oz_feature_host_show_error(host, _("Could Not Save the Cohort’s Numbering"), error->message);
    return;
  }
  list_structures(self);
  if (structure->number == asked)
    return;
  g_autofree char *name = oz_structure_display_name(structure);
  g_autofree char *text =
      g_strdup_printf(_("“%s” is number %d in this cohort"), name, structure->number);
  oz_feature_host_show_toast(host, text);
}
