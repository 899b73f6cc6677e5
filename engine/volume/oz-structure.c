#include "engine/volume/oz-structure.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"

/* For numbers from 1 on, and then round again. Chosen like the colours of oz-term-table.c. */
static const guint32 palette[] = {
    0xeb6200, 0xc4ffc4, 0x62629d, 0xff9dff, 0xc4c476, 0x007662, 0x8989ff, 0xc4274e,
    0x7627ff, 0xd8ff00, 0xd80000, 0xff9d00, 0x89ffff, 0x629d4e, 0xb176b1, 0x3bc49d,
};

OzStructure *oz_structure_new(guint16 number) {
  OzStructure *structure = g_new0(OzStructure, 1);
  structure->number = number;
  structure->color = palette[(number - 1U) % G_N_ELEMENTS(palette)];
  return structure;
}

OzStructure *oz_structure_new_for_term(guint16 number, const OzTerm *term) {
  OzStructure *structure = oz_structure_new(number);
  structure->key = g_strdup(term->key);
  structure->name = g_strdup(term->name);
  structure->color = term->color;
  return structure;
}

OzStructure *oz_structure_copy(const OzStructure *structure) {
  OzStructure *copy = g_memdup2(structure, sizeof *structure);
  copy->key = g_strdup(structure->key);
  copy->name = g_strdup(structure->name);
  return copy;
}

void oz_structure_free(OzStructure *structure) {
  g_free(structure->key);
  g_free(structure->name);
  g_free(structure);
}

int oz_order_structures(const void *a, const void *b) {
  return (*(OzStructure *const *)a)->number - (*(OzStructure *const *)b)->number;
}

void oz_structure_set_name(OzStructure *structure, const char *name) {
  const OzTerm *term = oz_term_find(name);
  char *copy = g_strdup(name);
  g_free(structure->key);
  g_free(structure->name);
  structure->key = term != NULL ? g_strdup(term->key) : NULL;
  structure->name = copy;
  structure->is_file_name = FALSE;
}

char *oz_structure_display_name(const OzStructure *structure) {
  if (structure->name == NULL)
    return g_strdup_printf(_("Label %d"), structure->number);
  for (size_t i = 0; i < oz_n_terms; i++)
    if (g_str_equal(structure->name, oz_terms[i].name))
      return g_strdup(_(structure->name));
  return g_strdup(structure->name);
}

char *oz_structure_plain_name(const OzStructure *structure) {
  return structure->name != NULL ? g_strdup(structure->name)
                                 : g_strdup_printf("Label %d", structure->number);
}

const OzTerm *oz_structure_term(const OzStructure *structure) {
  const OzTerm *term = oz_term_find(structure->key);
  return term != NULL ? term : oz_term_find(structure->name);
}

gboolean oz_structure_is_ignore(const OzStructure *structure) {
  return structure->name != NULL && g_ascii_strcasecmp(structure->name, "ignore") == 0;
}

gboolean oz_structure_is_lesion(const OzStructure *structure) {
  const OzTerm *term = oz_structure_term(structure);
  if (term != NULL)
    return term->is_lesion;
  return oz_term_mentions_lesion(structure->key) || oz_term_mentions_lesion(structure->name);
}

static gboolean optional_text(JsonObject *object, const char *name, char **text, GError **error) {
  if (!json_object_has_member(object, name))
    return TRUE;
  *text = g_strdup(oz_json_string(object, name, error));
  return *text != NULL;
}

OzStructure *oz_structure_from_json(JsonObject *object, GError **error) {
  int number;
  if (!oz_json_int(object, "number", 1, G_MAXUINT16, &number, error))
    return NULL;
  g_autoptr(OzStructure) structure = oz_structure_new(number);
  g_autofree char *color = NULL;
  if (!optional_text(object, "key", &structure->key, error) ||
      !optional_text(object, "name", &structure->name, error) ||
      !optional_text(object, "color", &color, error))
    return NULL;
  if (color != NULL) {
    guint64 value = 0;
    if (strlen(color) != 7 || color[0] != '#' ||
        !g_ascii_string_to_unsigned(color + 1, 16, 0, 0xffffff, &value, NULL)) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("Label %d has an invalid colour"), number);
      return NULL;
    }
    structure->color = value;
  }
  return g_steal_pointer(&structure);
}

JsonObject *oz_structure_to_json(const OzStructure *structure) {
  JsonObject *object = json_object_new();
  g_autofree char *color = g_strdup_printf("#%06x", structure->color);
  json_object_set_int_member(object, "number", structure->number);
  if (structure->key != NULL)
    json_object_set_string_member(object, "key", structure->key);
  if (structure->name != NULL)
    json_object_set_string_member(object, "name", structure->name);
  json_object_set_string_member(object, "color", color);
  return object;
}
