/* One JSON object on standard output, written as it goes. json-glib 1.6 cannot do this for us: it
 * writes 1e20 as 1e+20.0, and leaves some control characters raw. */
#pragma once

#include <glib.h>

typedef struct {
  int depth;
  gboolean has_values; /* the innermost object or array */
  gboolean on_one_line;
} OzJsonWriter;

/* Opens the outermost object, and gives it the format's version. */
OzJsonWriter oz_json_write_start(void);

/* `bracket` is one of "{[" or "}]". Here and below, `name` is NULL inside an array. */
void oz_json_write_open(OzJsonWriter *json, const char *name, char bracket);
void oz_json_write_close(OzJsonWriter *json, char bracket);

/* NULL, and numbers that are not finite, become null. */
void oz_json_write_string(OzJsonWriter *json, const char *name, const char *value);
void oz_json_write_number(OzJsonWriter *json, const char *name, double value);
void oz_json_write_strings(OzJsonWriter *json, const char *name, const GPtrArray *values);
