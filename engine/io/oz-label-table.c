#include "engine/io/oz-label-table-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-reader.h"

#define MOST_BYTES ((size_t)8 << 20)

OzStructure *oz_label_table_add(GPtrArray *table, gint64 number, const char *name) {
  if (number < 1 || number > G_MAXUINT16)
    return NULL;
  OzStructure *structure = oz_structure_new(number);
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autoptr(GString) spaced = g_string_new(valid);
  g_string_replace(spaced, "\xc2\xa0", " ", 0); /* the no-break space of pasted text */
  const char *trimmed = g_strstrip(spaced->str);
  oz_structure_set_name(structure, *trimmed != '\0' ? trimmed : NULL);
  if (structure->key != NULL)
    structure->color = oz_structure_term(structure)->color;
  g_ptr_array_add(table, structure);
  return structure;
}

/* Sorts the table, and drops what it repeats. */
static GPtrArray *settle(GPtrArray *table, GError **error) {
  g_ptr_array_sort(table, oz_order_structures);
  g_autoptr(GPtrArray) distinct = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  const OzStructure *last = NULL;
  for (guint i = 0; i < table->len; last = table->pdata[i++]) {
    const OzStructure *structure = table->pdata[i];
    if (last == NULL || last->number != structure->number) {
      g_ptr_array_add(distinct, oz_structure_copy(structure));
    } else if (g_strcmp0(last->name, structure->name) != 0) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("Label %d is listed twice, under different names"),
              last->number);
      return NULL;
    }
  }
  if (distinct->len > 0)
    return g_steal_pointer(&distinct);
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          _("This is no label table: nothing in it gives a name to a number from 1 to 65535"));
  return NULL;
}

/* The three ways in which Notepad and spreadsheets save text. */
static const char *charset_of(const char *bytes, size_t size) {
  if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
    return "UTF-16";
  return g_utf8_validate_len(bytes, size, NULL) ? "UTF-8" : "WINDOWS-1252";
}

GPtrArray *oz_label_table_parse(const char *bytes, size_t size, GError **error) {
  if (size > MOST_BYTES) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This is too large for a label table"));
    return NULL;
  }
  gsize length;
  g_autofree char *converted =
      g_convert(bytes, (gssize)size, "UTF-8", charset_of(bytes, size), NULL, &length, NULL);
  if (size >= 4 && memcmp(bytes, "PK\3\4", 4) == 0) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("This is a workbook or a ZIP file. Save a spreadsheet as “CSV UTF-8”"));
    return NULL;
  }
  if (converted == NULL || strlen(converted) != length) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("This is no label table, or not in UTF-8. Save a spreadsheet as “CSV UTF-8”"));
    return NULL;
  }
  const char *text = g_utf8_get_char(converted) == 0xfeff ? g_utf8_next_char(converted) : converted;
  g_autoptr(GPtrArray) table = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  if (oz_label_table_is_json(text))
    return oz_label_table_read_json(table, text, error) ? settle(table, error) : NULL;
  return oz_label_table_read_rows(table, text, error) ? settle(table, error) : NULL;
}

GPtrArray *oz_label_table_load(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = oz_read_start(path, MOST_BYTES + 1, OZ_COMPRESSION_NONE, error);
  GPtrArray *table = bytes != NULL ? oz_label_table_parse(g_bytes_get_data(bytes, NULL),
                                                          g_bytes_get_size(bytes), error)
                                   : NULL;
  if (table == NULL)
    oz_error_name_file(error, path);
  return table;
}

GPtrArray *oz_label_table_select(const GPtrArray *table, const OzMask *mask) {
  GPtrArray *selection = g_ptr_array_new();
  for (guint i = 0; i < table->len; i++)
    if (oz_mask_find_structure(mask, ((const OzStructure *)table->pdata[i])->number) != NULL)
      g_ptr_array_add(selection, table->pdata[i]);
  return selection;
}

guint oz_label_table_apply(const GPtrArray *table, OzMask *mask) {
  g_autoptr(GPtrArray) selection = oz_label_table_select(table, mask);
  for (guint i = 0; i < selection->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(selection->pdata[i]));
  return selection->len;
}

/* By name */

/* Best first: the name as written, then the anatomy that it stands for. NULL where it has none. */
static const char *identity_of(const OzStructure *structure, gboolean exact) {
  const OzTerm *term = exact ? NULL : oz_structure_term(structure);
  return term != NULL ? term->key : structure->name;
}

/* For each of the mask's structures, its entry in the table or NULL. No entry serves two. */
static const OzStructure **match_names(const GPtrArray *table, const OzMask *mask) {
  const OzStructure **matches = g_new0(const OzStructure *, mask->structures->len);
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  for (int exact = TRUE; exact >= FALSE; exact--) {
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = table->len; i-- > 0;) {
      const char *identity = identity_of(table->pdata[i], exact);
      if (identity != NULL && !g_hash_table_contains(taken, table->pdata[i]))
        g_hash_table_insert(entries, (char *)identity, table->pdata[i]);
    }
    for (guint i = 0; i < mask->structures->len; i++) {
      const char *identity = identity_of(mask->structures->pdata[i], exact);
      gpointer entry = identity != NULL ? g_hash_table_lookup(entries, identity) : NULL;
      if (matches[i] == NULL && entry != NULL && g_hash_table_add(taken, entry))
        matches[i] = entry;
    }
  }
  return matches;
}

gboolean oz_label_table_numbers_otherwise(const GPtrArray *table, const OzMask *mask) {
  g_autofree const OzStructure **matches = match_names(table, mask);
  for (guint i = 0; i < mask->structures->len; i++)
    if (matches[i] != NULL &&
        matches[i]->number != ((const OzStructure *)mask->structures->pdata[i])->number)
      return TRUE;
  return FALSE;
}

/* The new number for each old one. Only a table that fills every number has to share its own. */
static guint16 *choose_numbers(const GPtrArray *table, const OzMask *mask,
                               const OzStructure *const *matches) {
  enum { FREE, LISTED, TAKEN };
  guint16 *numbers = g_new0(guint16, G_MAXUINT16 + 1);
  g_autofree guint8 *uses = g_new0(guint8, G_MAXUINT16 + 1);
  for (guint i = 0; i < table->len; i++)
    uses[((const OzStructure *)table->pdata[i])->number] = LISTED;
  for (guint i = 0; i < mask->structures->len; i++) {
    const guint16 old = ((const OzStructure *)mask->structures->pdata[i])->number;
    if (matches[i] != NULL || uses[old] == FREE)
      uses[numbers[old] = matches[i] != NULL ? matches[i]->number : old] = TAKEN;
  }
  for (guint i = 0, spare = 0; i < mask->structures->len; i++) {
    const guint16 old = ((const OzStructure *)mask->structures->pdata[i])->number;
    for (; numbers[old] == 0; spare++) {
      const guint16 number = spare % G_MAXUINT16 + 1;
      if (uses[number] <= (spare < G_MAXUINT16 ? FREE : LISTED))
        uses[numbers[old] = number] = TAKEN;
    }
  }
  return numbers;
}

guint oz_label_table_renumber(const GPtrArray *table, OzMask *mask) {
  g_autofree const OzStructure **matches = match_names(table, mask);
  g_autofree guint16 *numbers = choose_numbers(table, mask, matches);
  const size_t count = oz_grid_count(&mask->grid);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint16 *labels = mask->labels[frame];
    for (size_t i = 0; labels != NULL && i < count; i++)
      if (labels[i] != 0)
        labels[i] = numbers[labels[i]];
  }
  guint matched = 0;
  for (guint i = 0; i < mask->structures->len; i++) {
    OzStructure *structure = mask->structures->pdata[i];
    structure->number = numbers[structure->number];
    if (matches[i] != NULL) {
      oz_structure_free(structure);
      mask->structures->pdata[i] = oz_structure_copy(matches[i]);
      matched++;
    }
  }
  g_ptr_array_sort(mask->structures, oz_order_structures);
  return matched;
}
