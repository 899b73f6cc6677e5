/* Label tables in JSON. The labels are the whole file, or its "labels" entry, in these forms:
 *
 *   {"liver": 1}                                     nnU-Net
 *   {"1": "liver"}                                   its first version, and TotalSegmentator
 *   {"1": {"name": "liver", "color": "FF0000"}}
 *   [{"id": 1, "name": "liver", "color": [255, 0, 0]}]
 *   ["background", "liver"]
 */
#include "engine/io/oz-label-table-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"

#define BLANKS " \t\r\n"

/* A table of rows can have a title such as "[Labels]". */
gboolean oz_label_table_is_json(const char *text) {
  text += strspn(text, BLANKS);
  if (*text != '[')
    return *text == '{';
  text += 1 + strspn(text + 1, BLANKS);
  return *text == '{' || *text == '"';
}

static gboolean parse_number(const char *text, gint64 *number) {
  return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, number, NULL);
}

static gboolean number_in(JsonNode *node, gint64 *number) {
  if (JSON_NODE_HOLDS_ARRAY(node) && json_array_get_length(json_node_get_array(node)) == 1)
    node = json_array_get_element(json_node_get_array(node), 0);
  GType type = json_node_get_value_type(node);
  if (type == G_TYPE_STRING)
    return parse_number(json_node_get_string(node), number);
  double value = type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double(node) : -1;
  *number = value >= 0 && value < 1e15 ? (gint64)value : -1;
  return *number >= 0 && (double)*number == value;
}

static void read_color(JsonObject *entry, guint32 *color) {
  const char *member = json_object_has_member(entry, "colour") ? "colour" : "color";
  const char *text = oz_json_string(entry, member, NULL);
  double levels[4];
  if (text != NULL) {
    oz_label_table_parse_color(text, color);
  } else if (oz_json_numbers(entry, member, levels, 4, NULL) >= 3) {
    const double scale = MAX(MAX(levels[0], levels[1]), levels[2]) <= 1 ? 255 : 1;
    *color = 0;
    for (int i = 0; i < 3; i++)
      *color = *color << 8 | (guint32)(CLAMP(scale * levels[i], 0, 255) + 0.5);
  }
}

/* `key` is the entry's number or name, or NULL. */
static gboolean read_entry(GPtrArray *table, const char *key, JsonObject *entry) {
  static const char *const members[] = {"label", "value", "id", "number", "index"};
  gint64 number = -1;
  gboolean has_number = key != NULL && parse_number(key, &number);
  const char *name = oz_json_string(entry, "name", NULL);
  if (name == NULL)
    name = key != NULL && !has_number ? key : oz_json_string(entry, "label", NULL);
  for (size_t i = 0; !has_number && i < G_N_ELEMENTS(members); i++)
    has_number = json_object_has_member(entry, members[i]) &&
                 number_in(json_object_get_member(entry, members[i]), &number);
  if (!has_number)
    return FALSE;
  OzStructure *structure = oz_label_table_add(table, number, name != NULL ? name : "");
  if (structure != NULL)
    read_color(entry, &structure->color);
  return TRUE;
}

/* nnU-Net's region of several labels names none of them. */
static gboolean read_object(GPtrArray *table, JsonObject *labels, GError **error) {
  g_autoptr(GList) keys = json_object_get_members(labels);
  for (GList *key = keys; key != NULL; key = key->next) {
    JsonNode *value = json_object_get_member(labels, key->data);
    gint64 number;
    if (oz_json_node_text(value) != NULL && parse_number(key->data, &number)) {
      oz_label_table_add(table, number, oz_json_node_text(value));
    } else if (number_in(value, &number)) {
      oz_label_table_add(table, number, key->data);
    } else if (!JSON_NODE_HOLDS_ARRAY(value) &&
               !(JSON_NODE_HOLDS_OBJECT(value) &&
                 read_entry(table, key->data, json_node_get_object(value)))) {
      g_autofree char *name = g_utf8_make_valid(key->data, -1);
      if (parse_number(name, &number))
        return oz_fail(error, OZ_ERROR_CORRUPT, _("The label “%s” has no name"), name);
      return oz_fail(error, OZ_ERROR_CORRUPT, _("The label “%s” has no number"), name);
    }
  }
  return TRUE;
}

/* Bare names could count from 0 or from 1, unless the first is the background. */
static gboolean read_array(GPtrArray *table, JsonArray *labels, GError **error) {
  const guint count = json_array_get_length(labels);
  const char *first = count > 0 ? oz_json_node_text(json_array_get_element(labels, 0)) : NULL;
  const gboolean counts_from_zero = first != NULL && g_ascii_strcasecmp(first, "background") == 0;
  for (guint i = 0; i < count; i++) {
    JsonNode *entry = json_array_get_element(labels, i);
    if (counts_from_zero && oz_json_node_text(entry) != NULL)
      oz_label_table_add(table, i, oz_json_node_text(entry));
    else if (!JSON_NODE_HOLDS_OBJECT(entry) ||
             !read_entry(table, NULL, json_node_get_object(entry)))
      return oz_fail(error, OZ_ERROR_CORRUPT, _("Entry %u of the list has no label’s number"),
                     i + 1);
  }
  return TRUE;
}

gboolean oz_label_table_read_json(GPtrArray *table, const char *text, GError **error) {
  g_autofree char *wrapped =
      text[strspn(text, BLANKS)] == '[' ? g_strconcat("{\"labels\":", text, "}", NULL) : NULL;
  text = wrapped != NULL ? wrapped : text;
  g_autoptr(JsonObject) root = oz_json_parse(text, strlen(text), error);
  if (root == NULL)
    return FALSE;
  JsonNode *labels = json_object_get_member(root, "labels");
  if (labels == NULL) {
    if (read_object(table, root, error))
      return TRUE;
    g_prefix_error(error, "%s. ",
                   _("It has no “labels” entry, so all its entries were read as labels"));
    return FALSE;
  }
  if (JSON_NODE_HOLDS_ARRAY(labels))
    return read_array(table, json_node_get_array(labels), error);
  JsonObject *object = oz_json_object(root, "labels", error);
  return object != NULL && read_object(table, object, error);
}
