#include "engine/base/oz-json.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

#define MAX_NESTING 32

/* The parser recurses once for each level and has no limit of its own, and leaks when there is
 * anything beside one object. Returns the line of such a fault, or 0. */
static int find_misshapen_line(const char *text, size_t length) {
  int depth = 0, line = 1;
  gboolean quoted = FALSE, begun = FALSE;
  for (size_t i = 0; i < length; i++) {
    if (depth == 0 && !g_ascii_isspace(text[i]) && (begun || text[i] != '{'))
      return line;
    line += text[i] == '\n';
    begun |= text[i] == '{';
    if (text[i] == '"')
      quoted = !quoted;
    else if (quoted)
      i += text[i] == '\\';
    else
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    if (depth > MAX_NESTING)
      return line;
  }
  return 0;
}

/* The parser tells the line only in its message, as "<data>:3:14: …". */
static int line_of(const GError *fault) {
  const char *colon = fault != NULL ? strchr(fault->message, ':') : NULL;
  const gint64 line = colon != NULL ? g_ascii_strtoll(colon + 1, NULL, 10) : 1;
  return (int)CLAMP(line, 1, G_MAXINT);
}

/* The parser puts a key without quotes on the line of what comes before it, and a text that is not
 * closed on some later one. `reported` is its line. */
static int correct_line(const char *text, size_t length, int reported) {
  guint64 in_object = 0; /* a bit for each level, the innermost lowest */
  gboolean quoted = FALSE, awaits_key = FALSE;
  int line = 1;
  for (size_t i = 0; i < length && (line <= reported || awaits_key); i++) {
    const char c = text[i];
    if ((quoted && c == '\n') || (awaits_key && !g_ascii_isspace(c) && !strchr("\"'}", c)))
      return line;
    line += c == '\n';
    if (c == '"')
      quoted = !quoted;
    else if (quoted)
      i += c == '\\';
    else if (c == '{' || c == '[')
      in_object = in_object << 1 | (c == '{');
    else if (c == '}' || c == ']')
      in_object >>= 1;
    if (!g_ascii_isspace(c))
      awaits_key = !quoted && (c == '{' || (c == ',' && (in_object & 1)));
  }
  return reported;
}

JsonObject *oz_json_parse(const char *text, size_t length, GError **error) {
  g_autoptr(JsonParser) parser = json_parser_new_immutable();
  g_autoptr(GError) fault = NULL;
  const int line = find_misshapen_line(text, length);
  if (line > 0 || !json_parser_load_from_data(parser, text, (gssize)length, &fault) ||
      json_parser_get_root(parser) == NULL ||
      !JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser))) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("It is not valid JSON at line %d"),
            correct_line(text, length, line > 0 ? line : line_of(fault)));
    return NULL;
  }
  return json_node_dup_object(json_parser_get_root(parser));
}

static gboolean fail_member(const char *name, GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The entry “%s” is missing or invalid"), name);
}

static JsonNode *typed_member(JsonObject *object, const char *name, GType type, GError **error) {
  JsonNode *node = json_object_get_member(object, name);
  if (node != NULL && json_node_get_value_type(node) == type)
    return node;
  fail_member(name, error);
  return NULL;
}

/* NaN unless the node holds a number. */
static double number_of(JsonNode *node) {
  GType type = node != NULL ? json_node_get_value_type(node) : G_TYPE_INVALID;
  return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double(node) : NAN;
}

gboolean oz_json_double(JsonObject *object, const char *name, double min, double max, double *value,
                        GError **error) {
  *value = number_of(json_object_get_member(object, name));
  return (*value >= min && *value <= max) || fail_member(name, error);
}

gboolean oz_json_int(JsonObject *object, const char *name, int min, int max, int *value,
                     GError **error) {
  double number;
  if (!oz_json_double(object, name, min, max, &number, error))
    return FALSE;
  *value = (int)number;
  return *value == number || fail_member(name, error);
}

gboolean oz_json_boolean(JsonObject *object, const char *name, gboolean *value, GError **error) {
  JsonNode *node = typed_member(object, name, G_TYPE_BOOLEAN, error);
  *value = node != NULL && json_node_get_boolean(node);
  return node != NULL;
}

const char *oz_json_string(JsonObject *object, const char *name, GError **error) {
  JsonNode *node = typed_member(object, name, G_TYPE_STRING, error);
  if (node == NULL)
    return NULL;
  /* Escapes can spell what is not UTF-8. */
  if (g_utf8_validate(json_node_get_string(node), -1, NULL))
    return json_node_get_string(node);
  fail_member(name, error);
  return NULL;
}

JsonObject *oz_json_object(JsonObject *object, const char *name, GError **error) {
  JsonNode *node = typed_member(object, name, JSON_TYPE_OBJECT, error);
  return node != NULL ? json_node_get_object(node) : NULL;
}

const char *oz_json_node_text(JsonNode *node) {
  const gboolean is_text = node != NULL && json_node_get_value_type(node) == G_TYPE_STRING &&
                           g_utf8_validate(json_node_get_string(node), -1, NULL);
  return is_text ? json_node_get_string(node) : NULL;
}

JsonArray *oz_json_objects(JsonObject *object, const char *name, GError **error) {
  JsonNode *node = typed_member(object, name, JSON_TYPE_ARRAY, error);
  if (node == NULL)
    return NULL;
  JsonArray *array = json_node_get_array(node);
  for (guint i = 0; i < json_array_get_length(array); i++) {
    if (!JSON_NODE_HOLDS_OBJECT(json_array_get_element(array, i))) {
      fail_member(name, error);
      return NULL;
    }
  }
  return array;
}

int oz_json_numbers(JsonObject *object, const char *name, double *values, int capacity,
                    GError **error) {
  JsonNode *node = typed_member(object, name, JSON_TYPE_ARRAY, error);
  if (node == NULL)
    return -1;
  JsonArray *array = json_node_get_array(node);
  int count = (int)json_array_get_length(array);
  gboolean valid = count <= capacity;
  for (int i = 0; valid && i < count; i++) {
    values[i] = number_of(json_array_get_element(array, i));
    valid = isfinite(values[i]);
  }
  return valid || fail_member(name, error) ? count : -1;
}

gboolean oz_json_flag(JsonObject *object, const char *name, gboolean *value, GError **error) {
  *value = FALSE;
  return !json_object_has_member(object, name) || oz_json_boolean(object, name, value, error);
}

int oz_json_ints(JsonObject *object, const char *name, int min, int max, int *values, int fewest,
                 int most, GError **error) {
  g_autofree double *numbers = g_new0(double, most);
  const int count = oz_json_numbers(object, name, numbers, most, NULL);
  gboolean valid = count >= fewest;
  for (int i = 0; valid && i < count; i++) {
    values[i] = (int)CLAMP(numbers[i], min, max);
    valid = values[i] == numbers[i];
  }
  return valid ? count : fail_member(name, error);
}
