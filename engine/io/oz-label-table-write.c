#include "engine/io/oz-label-table-private.h"

#include "engine/io/oz-writer.h"

#define CHANNELS(color) (color) >> 16, (color) >> 8 & 0xff, (color)&0xff

/* On one line, and never empty. */
static GString *name_of(const OzStructure *structure) {
  GString *name = g_string_new(structure->name);
  if (name->len == 0)
    g_string_printf(name, "Label %d", structure->number);
  for (char *c = name->str; *c != '\0'; c++)
    *c = g_ascii_iscntrl(*c) ? ' ' : *c;
  return name;
}

void oz_label_table_print_itk_snap(const GPtrArray *table, GString *text) {
  g_string_append(text, "# ITK-SnAP Label Description File\n"
                        "# IDX   -R-  -G-  -B-  -A--  VIS MSH  LABEL\n"
                        "    0     0    0    0     0    0   0  \"Clear Label\"\n");
  for (guint i = 0; i < table->len; i++) {
    const OzStructure *structure = table->pdata[i];
    g_autoptr(GString) name = name_of(structure);
    g_string_append_printf(text, "%5d   %3u  %3u  %3u     1    1   1  \"%s\"\n", structure->number,
                           CHANNELS(structure->color), g_strdelimit(name->str, "\"", '\''));
  }
}

void oz_label_table_print_ctbl(const GPtrArray *table, GString *text) {
  g_string_append(text, "# Color table file\n0 Background 0 0 0 0\n");
  for (guint i = 0; i < table->len; i++) {
    const OzStructure *structure = table->pdata[i];
    g_autoptr(GString) name = name_of(structure);
    g_string_append_printf(text, "%d %s %u %u %u 255\n", structure->number,
                           g_strdelimit(name->str, " ", '_'), CHANNELS(structure->color));
  }
}

void oz_label_table_print_csv(const GPtrArray *table, GString *text) {
  g_string_append(text, "LabelValue,Name,Color_R,Color_G,Color_B,Color_A\n");
  for (guint i = 0; i < table->len; i++) {
    const OzStructure *structure = table->pdata[i];
    g_autoptr(GString) name = name_of(structure);
    if (strchr(OZ_FORMULA_STARTS, name->str[0]) != NULL)
      g_string_prepend_c(name, '\'');
    const char *quote = strpbrk(name->str, ",;\"") != NULL ? "\"" : "";
    g_string_replace(name, "\"", "\"\"", 0);
    g_string_append_printf(text, "%d,%s%s%s,%u,%u,%u,255\n", structure->number, quote, name->str,
                           quote, CHANNELS(structure->color));
  }
}

void oz_label_table_print_json(const GPtrArray *table, GString *text) {
  JsonObject *labels = json_object_new();
  json_object_set_int_member(labels, "background", 0);
  for (guint i = 0; i < table->len; i++) {
    const OzStructure *structure = table->pdata[i];
    g_autoptr(GString) name = name_of(structure);
    while (json_object_has_member(labels, name->str))
      g_string_append_printf(name, " %d", structure->number);
    json_object_set_int_member(labels, name->str, structure->number);
  }
  g_autoptr(JsonObject) root = json_object_new();
  json_object_set_object_member(root, "labels", labels);
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
  g_autofree char *json = json_to_string(node, TRUE);
  g_string_append_printf(text, "%s\n", json);
}

gboolean oz_label_table_write(const GPtrArray *table,
                              void (*print)(const GPtrArray *table, GString *text),
                              const char *path, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  print(table, text);
  g_autoptr(OzWriter) writer = oz_writer_new(path, NULL, error);
  return writer != NULL && oz_writer_write(writer, text->str, text->len, error) &&
         oz_writer_commit(writer, error);
}
