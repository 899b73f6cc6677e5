#include "app/cli/oz-cli-json.h"

#include <math.h>

#include "app/cli/oz-cli-output.h"
#include "engine/labels/oz-cut-off.h"

/* Rises when a member goes or changes its meaning, not when one is added. */
#define FORMAT_VERSION 1

static void write_quoted(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) quoted = g_string_new("\"");
  for (const char *next = valid; *next != '\0'; next = g_utf8_next_char(next)) {
    gunichar c = g_utf8_get_char(next);
    if (c == '"' || c == '\\')
      g_string_append_printf(quoted, "\\%c", *next);
    else if (oz_cli_is_control(c))
      g_string_append_printf(quoted, "\\u%04x", c);
    else
      g_string_append_unichar(quoted, c);
  }
  oz_cli_write(g_string_append_c(quoted, '"')->str);
}

static void start_line(const OzCliJson *json) {
  oz_cli_write("\n");
  for (int level = 0; level < json->depth; level++)
    oz_cli_write("  ");
}

static void start_value(OzCliJson *json, const char *name, gboolean same_line) {
  if (json->has_values)
    oz_cli_write(same_line ? ", " : ",");
  if (!same_line)
    start_line(json);
  if (name != NULL) {
    write_quoted(name);
    oz_cli_write(": ");
  }
  json->has_values = TRUE;
  json->on_one_line = same_line;
}

OzCliJson oz_cli_json_start(void) {
  OzCliJson json = {.depth = 1};
  oz_cli_write("{");
  oz_cli_json_number(&json, "format_version", FORMAT_VERSION);
  return json;
}

void oz_cli_json_open(OzCliJson *json, const char *name, char bracket) {
  start_value(json, name, FALSE);
  oz_cli_write((char[]){bracket, '\0'});
  *json = (OzCliJson){.depth = json->depth + 1, .on_one_line = TRUE};
}

void oz_cli_json_close(OzCliJson *json, char bracket) {
  json->depth--;
  if (!json->on_one_line)
    start_line(json);
  oz_cli_write((char[]){bracket, json->depth == 0 ? '\n' : '\0', '\0'});
  *json = (OzCliJson){.depth = json->depth, .has_values = TRUE};
}

void oz_cli_json_string(OzCliJson *json, const char *name, const char *value) {
  start_value(json, name, FALSE);
  if (value != NULL)
    write_quoted(value);
  else
    oz_cli_write("null");
}

void oz_cli_json_number(OzCliJson *json, const char *name, double value) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  /* The short form where it loses nothing. Adding zero drops the sign of -0. */
  if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value + 0.0), NULL) != value)
    g_ascii_dtostr(text, sizeof text, value);
  start_value(json, name, name == NULL);
  oz_cli_write(isfinite(value) ? text : "null");
}

void oz_cli_json_strings(OzCliJson *json, const char *name, const GPtrArray *values) {
  oz_cli_json_open(json, name, '[');
  for (guint i = 0; i < values->len; i++)
    oz_cli_json_string(json, NULL, values->pdata[i]);
  oz_cli_json_close(json, ']');
}

void oz_cli_json_labels(OzCliJson *json, const char *name, const GArray *labels) {
  oz_cli_json_open(json, name, '[');
  for (guint i = 0; i < labels->len; i++)
    oz_cli_json_number(json, NULL, g_array_index(labels, guint16, i));
  oz_cli_json_close(json, ']');
}

void oz_cli_json_flags(OzCliJson *json, const char *name, gboolean is_cut_off, OzFlag flags) {
  g_autoptr(GPtrArray) keys = oz_flags_list_keys(flags);
  if (is_cut_off)
    g_ptr_array_insert(keys, 0, (gpointer)OZ_CUT_OFF_KEY);
  oz_cli_json_strings(json, name, keys);
}

void oz_cli_json_caveats(OzCliJson *json, const char *name, OzCaveat kinds) {
  g_autoptr(GPtrArray) keys = oz_caveats_list_keys(kinds);
  oz_cli_json_strings(json, name, keys);
}
