#include "engine/cohort/oz-protocol.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"

static GPtrArray *structures_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
}

OzProtocol *oz_protocol_new(GPtrArray *structures) {
  OzProtocol *self = g_new0(OzProtocol, 1);
  self->structures = structures;
  self->former_names = structures_new();
  g_ptr_array_sort(structures, oz_order_structures);
  return self;
}

OzProtocol *oz_protocol_copy(const OzProtocol *self) {
  const GCopyFunc copy_structure = (GCopyFunc)(GCallback)oz_structure_copy;
  OzProtocol *copy = g_memdup2(self, sizeof *self);
  copy->structures = g_ptr_array_copy(self->structures, copy_structure, NULL);
  copy->former_names = g_ptr_array_copy(self->former_names, copy_structure, NULL);
  return copy;
}

void oz_protocol_free(OzProtocol *self) {
  g_ptr_array_unref(self->former_names);
  g_ptr_array_unref(self->structures);
  g_free(self);
}

/* Names */

char *oz_protocol_identify(const OzStructure *structure) {
  const OzTerm *term = oz_structure_term(structure);
  if (term != NULL && (!term->is_lesion || structure->name == NULL))
    return g_strdup(term->key);
  return structure->name != NULL ? oz_term_normalise(structure->name) : NULL;
}

gboolean oz_protocol_names_agree(const OzStructure *a, const OzStructure *b) {
  g_autofree char *first = oz_protocol_identify(a), *second = oz_protocol_identify(b);
  if (first == NULL || second == NULL || g_str_equal(first, second))
    return TRUE;
  const OzTerm *ours = oz_structure_term(a), *theirs = oz_structure_term(b);
  return ours != NULL && theirs != NULL &&
         (ours == theirs || g_strcmp0(ours->broader, theirs->key) == 0 ||
          g_strcmp0(theirs->broader, ours->key) == 0);
}

static const OzStructure *find_number(const OzProtocol *self, guint16 number) {
  const OzStructure wanted = {.number = number}, *key = &wanted;
  OzStructure *const *found = self->structures->len > 0
                                  ? bsearch(&key, self->structures->pdata, self->structures->len,
                                            sizeof(gpointer), oz_order_structures)
                                  : NULL;
  return found != NULL ? *found : NULL;
}

static gboolean has_identity(const OzStructure *structure, const char *identity) {
  g_autofree char *own = oz_protocol_identify(structure);
  return g_strcmp0(own, identity) == 0;
}

void oz_protocol_add_former_name(OzProtocol *self, guint16 number, const OzStructure *former) {
  g_autofree char *identity = oz_protocol_identify(former);
  if (identity == NULL || has_identity(find_number(self, number), identity))
    return;
  OzStructure *copy = oz_structure_copy(former);
  copy->number = number;
  g_ptr_array_add(self->former_names, copy);
}

const OzStructure *oz_protocol_find(const OzProtocol *self, const OzStructure *structure) {
  g_autofree char *identity = oz_protocol_identify(structure);
  const OzStructure *there = find_number(self, structure->number);
  if (identity == NULL || (there != NULL && has_identity(there, identity)))
    return there;
  for (guint i = 0; i < self->structures->len; i++)
    if (has_identity(self->structures->pdata[i], identity))
      return self->structures->pdata[i];
  for (guint i = 0; i < self->former_names->len; i++)
    if (has_identity(self->former_names->pdata[i], identity))
      return find_number(self, ((const OzStructure *)self->former_names->pdata[i])->number);
  return there != NULL && oz_protocol_names_agree(there, structure) ? there : NULL;
}

static guint16 find_free_number(const OzProtocol *self, guint16 wanted) {
  for (guint step = 0; step < G_MAXUINT16; step++) {
    const guint16 number = (wanted - 1 + step) % G_MAXUINT16 + 1;
    if (find_number(self, number) == NULL)
      return number;
  }
  return 0;
}

/* With no number left, it shares its own with the structure that has that. */
static const OzStructure *add(OzProtocol *self, const OzStructure *structure) {
  guint place = self->structures->len;
  const guint16 highest =
      place > 0 ? ((OzStructure *)self->structures->pdata[place - 1])->number : 0;
  const guint16 spare = self->first_spare != 0 ? self->first_spare : highest % G_MAXUINT16 + 1;
  const guint16 number = find_free_number(
      self, find_number(self, structure->number) == NULL ? structure->number : spare);
  if (number == 0)
    return find_number(self, structure->number);
  OzStructure *added = oz_structure_new(number);
  added->key = g_strdup(structure->key);
  added->name = g_strdup(structure->name);
  added->color = structure->color;
  added->is_file_name = structure->is_file_name;
  while (place > 0 && ((OzStructure *)self->structures->pdata[place - 1])->number > number)
    place--;
  g_ptr_array_insert(self->structures, (int)place, added);
  return added;
}

static void copy_name(OzStructure *to, const OzStructure *from) {
  g_free(to->key);
  g_free(to->name);
  to->key = g_strdup(from->key);
  to->name = g_strdup(from->name);
  to->color = from->color;
  to->is_file_name = from->is_file_name;
}

gboolean oz_protocol_validate(const OzProtocol *self, GError **error) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < self->structures->len; i++) {
    const OzStructure *structure = self->structures->pdata[i];
    if (i > 0 && structure->number == ((OzStructure *)self->structures->pdata[i - 1])->number)
      return oz_fail(error, OZ_ERROR_MISMATCH, _("Two structures have the number %d"),
                     structure->number);
    char *identity = oz_protocol_identify(structure);
    if (identity == NULL)
      return oz_fail(error, OZ_ERROR_MISMATCH, _("Number %d needs a name"), structure->number);
    if (!g_hash_table_add(names, identity))
      return oz_fail(error, OZ_ERROR_MISMATCH, _("“%s” is there twice"), structure->name);
  }
  return TRUE;
}

/* Masks */

void oz_protocol_relabel(OzMask *mask, const guint16 *map) {
  const size_t count = oz_grid_count(&mask->grid);
  for (int frame = 0; frame < mask->n_frames; frame++)
    for (size_t i = 0; mask->labels[frame] != NULL && i < count; i++)
      mask->labels[frame][i] = map[mask->labels[frame][i]];
}

/* Sets the number that each of the mask's structures is to have, where the protocol has it. */
static void map_known(OzProtocol *self, const OzMask *mask, guint16 *map) {
  g_autofree OzLabelSet *moved_to = g_new0(OzLabelSet, 1);
  for (int has_name = TRUE; has_name >= FALSE; has_name--) {
    for (guint i = 0; i < mask->structures->len; i++) {
      const OzStructure *own = mask->structures->pdata[i];
      OzStructure *entry =
          has_identity(own, NULL) != has_name ? (OzStructure *)oz_protocol_find(self, own) : NULL;
      /* A bare number is not the structure that this mask has under another. */
      if (entry == NULL || (!has_name && oz_label_set_has(moved_to, entry->number)))
        continue;
      if (has_name && has_identity(entry, NULL))
        copy_name(entry, own);
      map[own->number] = entry->number;
      oz_label_set_add(moved_to, entry->number);
    }
  }
}

void oz_protocol_absorb(OzProtocol *self, OzMask *mask) {
  g_autofree guint16 *map = g_new0(guint16, G_MAXUINT16 + 1);
  map_known(self, mask, map);
  for (int may_move = FALSE; may_move <= TRUE; may_move++) {
    for (guint i = 0; i < mask->structures->len; i++) {
      const OzStructure *own = mask->structures->pdata[i];
      if (map[own->number] == 0 && (may_move || find_number(self, own->number) == NULL))
        map[own->number] = add(self, own)->number;
    }
  }
  g_autoptr(GPtrArray) former = g_steal_pointer(&mask->structures);
  mask->structures = structures_new();
  gboolean moves = FALSE;
  for (guint i = 0; i < former->len; i++) {
    OzStructure *own = oz_structure_copy(former->pdata[i]);
    moves |= map[own->number] != own->number;
    own->number = map[own->number];
    copy_name(own, find_number(self, own->number));
    oz_mask_set_structure(mask, own);
  }
  if (!moves)
    return;
  oz_protocol_relabel(mask, map);
  /* A model's estimates go by its own numbers. */
  g_clear_pointer(&mask->assessment, oz_assessment_unref);
}

void oz_protocol_give_structures(const OzProtocol *self, OzMask *mask) {
  for (guint i = 0; i < self->structures->len; i++) {
    const OzStructure *entry = self->structures->pdata[i];
    if (oz_mask_find_structure(mask, entry->number) == NULL)
      oz_mask_set_structure(mask, oz_structure_copy(entry));
  }
}

void oz_protocol_apply(const OzProtocol *self, OzMask *mask) {
  g_autoptr(OzProtocol) whole = oz_protocol_copy(self);
  oz_protocol_absorb(whole, mask);
  oz_protocol_give_structures(whole, mask);
}

/* As text */

char *oz_protocol_to_text(const OzProtocol *self) {
  JsonArray *entries = json_array_new();
  for (guint i = 0; i < self->structures->len; i++) {
    const OzStructure *structure = self->structures->pdata[i];
    JsonObject *entry = oz_structure_to_json(structure);
    json_object_set_boolean_member(entry, "required",
                                   oz_label_set_has(&self->required, structure->number));
    json_array_add_object_element(entries, entry);
  }
  g_autoptr(JsonObject) root = json_object_new();
  json_object_set_array_member(root, "structures", entries);
  JsonArray *former_names = json_array_new();
  for (guint i = 0; i < self->former_names->len; i++)
    json_array_add_object_element(former_names, oz_structure_to_json(self->former_names->pdata[i]));
  json_object_set_array_member(root, "former_names", former_names);
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
  return json_to_string(node, FALSE);
}

OzProtocol *oz_protocol_parse(const char *text, GError **error) {
  g_autoptr(JsonObject) root = oz_json_parse(text, strlen(text), error);
  JsonArray *entries = root != NULL ? oz_json_objects(root, "structures", error) : NULL;
  if (entries == NULL)
    return NULL;
  g_autoptr(OzProtocol) self = oz_protocol_new(structures_new());
  for (guint i = 0; i < json_array_get_length(entries); i++) {
    JsonObject *entry = json_array_get_object_element(entries, i);
    OzStructure *structure = oz_structure_from_json(entry, error);
    gboolean is_required;
    if (structure == NULL)
      return NULL;
    g_ptr_array_add(self->structures, structure);
    if (!oz_json_flag(entry, "required", &is_required, error))
      return NULL;
    if (is_required)
      oz_label_set_add(&self->required, structure->number);
  }
  g_ptr_array_sort(self->structures, oz_order_structures);
  JsonArray *former_names = oz_json_objects(root, "former_names", NULL);
  for (guint i = 0; former_names != NULL && i < json_array_get_length(former_names); i++) {
    OzStructure *former =
        oz_structure_from_json(json_array_get_object_element(former_names, i), error);
    if (former == NULL)
      return NULL;
    g_ptr_array_add(self->former_names, former);
  }
  return g_steal_pointer(&self);
}
