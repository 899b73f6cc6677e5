#include "engine/measure/oz-display-structures.h"

OzMaskLayer *oz_display_structures_choose_layer(const OzCase *open_case) {
  OzMaskLayer *mask = oz_case_get_layer(open_case, OZ_ROLE_MASK);
  return mask != NULL ? mask : oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
}

static const OzStructure *find_namesake(const OzPairing *pairing, const OzGroup *group, OzRole role,
                                        const OzStructure *own) {
  if (pairing->numberings[role] != NULL)
    return oz_pairing_find_structure(pairing, role, own->number);
  OzRole other = role == OZ_ROLE_MASK ? OZ_ROLE_TRUTH : OZ_ROLE_MASK;
  /* Where several labels make one structure, none of them is the whole of it. */
  if (own->name != NULL || group->labels[role]->len != 1 || group->labels[other]->len != 1)
    return NULL;
  return oz_pairing_find_structure(pairing, other, g_array_index(group->labels[other], guint16, 0));
}

GPtrArray *oz_display_structures_list(const OzCase *open_case, const OzMaskLayer *layer) {
  const OzComparison *comparison = open_case->comparison;
  g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
  for (guint i = 0; comparison != NULL && i < comparison->scores->len; i++) {
    const OzGroup *group = g_array_index(comparison->scores, OzScore, i).group;
    const GArray *labels = group->labels[layer->role];
    for (guint j = 0; j < labels->len; j++)
      g_hash_table_insert(groups, GUINT_TO_POINTER(g_array_index(labels, guint16, j)),
                          (gpointer)group);
  }

  GPtrArray *structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  for (guint i = 0; i < layer->mask->structures->len; i++) {
    const OzStructure *own = layer->mask->structures->pdata[i];
    const OzGroup *group = g_hash_table_lookup(groups, GUINT_TO_POINTER(own->number));
    const OzStructure *namesake = comparison != NULL && group != NULL
                                      ? find_namesake(comparison->pairing, group, layer->role, own)
                                      : NULL;
    OzStructure *copy = oz_structure_copy(namesake != NULL ? namesake : own);
    copy->number = own->number;
    copy->color = group != NULL ? group->color : own->color;
    g_ptr_array_add(structures, copy);
  }
  return structures;
}
