#include "engine/segment/oz-structure-choice.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/volume/oz-term-group.h"

static gboolean is_within(const OzTerm *term, const OzTerm *wanted) {
  while (term != NULL && term != wanted)
    term = oz_term_find(term->broader);
  return term != NULL;
}

static gboolean is_meant(const OzStructure *structure, const char *wording) {
  guint64 number;
  if (g_ascii_string_to_unsigned(wording, 10, 1, G_MAXUINT16, &number, NULL))
    return structure->number == number;
  const OzTerm *term = oz_structure_term(structure);
  const OzTermGroup *group = oz_term_get_group(structure->key);
  if (group != NULL && g_ascii_strcasecmp(group->key, wording) == 0)
    return TRUE;
  g_autofree char *name = oz_structure_plain_name(structure);
  g_autofree char *words = oz_term_normalise(name), *wanted = oz_term_normalise(wording);
  return g_ascii_strcasecmp(name, wording) == 0 ||
         (words != NULL && g_strcmp0(words, wanted) == 0) ||
         is_within(term, oz_term_find(oz_term_untranslate(wording)));
}

GArray *oz_structure_choice_parse(const OzModel *model, const char *text, GError **error) {
  const GPtrArray *structures = oz_model_get_structures(model);
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  g_auto(GStrv) wordings = g_strsplit(*text != '\0' ? text : " ", ",", -1);
  for (char **wording = wordings; *wording != NULL; wording++) {
    gboolean is_known = FALSE;
    g_strstrip(*wording);
    for (guint i = 0; i < structures->len; i++) {
      const OzStructure *structure = structures->pdata[i];
      if (!is_meant(structure, *wording))
        continue;
      is_known = TRUE;
      if (!oz_structure_choice_has(labels, structure))
        g_array_append_val(labels, structure->number);
    }
    if (!is_known) {
      oz_fail(error, OZ_ERROR_MISMATCH, _("The model has no structure “%s”"), *wording);
      return NULL;
    }
  }
  return g_steal_pointer(&labels);
}

gboolean oz_structure_choice_has(const GArray *labels, const OzStructure *structure) {
  for (guint i = 0; labels != NULL && i < labels->len; i++)
    if (g_array_index(labels, guint16, i) == structure->number)
      return TRUE;
  return labels == NULL;
}

void oz_structure_choice_clear_others(const GArray *labels, OzMask *mask) {
  if (labels == NULL)
    return;
  g_autofree guint8 *stays = g_new0(guint8, G_MAXUINT16 + 1);
  stays[0] = TRUE;
  for (guint i = 0; i < labels->len; i++)
    stays[g_array_index(labels, guint16, i)] = TRUE;
  const size_t count = oz_grid_count(&mask->grid);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint16 *map = mask->labels[frame];
    for (size_t i = 0; map != NULL && i < count; i++)
      if (!stays[map[i]])
        map[i] = 0;
  }
}
