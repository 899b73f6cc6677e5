#include "engine/io/oz-caret-table.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

typedef struct {
  GPtrArray *structures;
  OzStructure *open; /* of the Label element being read; belongs to `structures` */
  GString *name;
} Table;

static const char *attribute(const char **names, const char **values, const char *name) {
  for (int i = 0; names[i] != NULL; i++)
    if (g_str_equal(names[i], name))
      return values[i];
  return "";
}

/* Leaves *color alone unless all three channels are given, from 0 to 1. */
static void read_color(const char **names, const char **values, guint32 *color) {
  const char *const channels[] = {"Red", "Green", "Blue"};
  guint32 result = 0;
  for (int i = 0; i < 3; i++) {
    const char *text = attribute(names, values, channels[i]);
    char *end;
    double level = g_ascii_strtod(text, &end);
    if (end == text || !(level >= 0 && level <= 1))
      return;
    result = result << 8 | (guint32)lround(level * 255);
  }
  *color = result;
}

static void start_cb(GMarkupParseContext *context, const char *element, const char **names,
                     const char **values, gpointer data, GError **error) {
  Table *table = data;
  guint64 number;
  if (!g_str_equal(element, "Label") ||
      !g_ascii_string_to_unsigned(attribute(names, values, "Key"), 10, 1, G_MAXUINT16, &number,
                                  NULL))
    return;
  table->open = oz_structure_new(number);
  read_color(names, values, &table->open->color);
  g_ptr_array_add(table->structures, table->open);
  g_string_truncate(table->name, 0);
}

static void text_cb(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                    GError **error) {
  Table *table = data;
  if (table->open != NULL)
    g_string_append_len(table->name, text, (gssize)length);
}

static void end_cb(GMarkupParseContext *context, const char *element, gpointer data,
                   GError **error) {
  Table *table = data;
  OzStructure *structure = g_steal_pointer(&table->open);
  if (structure == NULL)
    return;
  g_autofree char *name = g_strstrip(g_utf8_make_valid(table->name->str, -1));
  if (*name != '\0')
    oz_structure_set_name(structure, name);
}

GPtrArray *oz_caret_table_parse(const char *text, size_t length, GError **error) {
  static const GMarkupParser parser = {
      .start_element = start_cb, .end_element = end_cb, .text = text_cb};
  g_autoptr(GPtrArray) structures =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  g_autoptr(GString) name = g_string_new(NULL);
  Table table = {.structures = structures, .name = name};
  g_autoptr(GMarkupParseContext) context =
      g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &table, NULL);
  if (g_markup_parse_context_parse(context, text, (gssize)length, NULL) &&
      g_markup_parse_context_end_parse(context, NULL))
    return g_steal_pointer(&structures);
  oz_fail(error, OZ_ERROR_CORRUPT, _("Its label table is not valid XML"));
  return NULL;
}
