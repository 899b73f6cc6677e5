/* One JSON object on standard output, written as it goes. json-glib 1.6 cannot do this for us: it
 * writes 1e20 as 1e+20.0, and leaves some control characters raw. */
#pragma once

#include "engine/volume/oz-assessment.h"
#include "engine/volume/oz-caveats.h"

typedef struct {
  int depth;
  gboolean has_values; /* the innermost object or array */
  gboolean on_one_line;
} OzCliJson;

/* Opens the outermost object, and gives it the format's version. */
OzCliJson oz_cli_json_start(void);

/* `bracket` is one of "{[" or "}]". Here and below, `name` is NULL inside an array. */
void oz_cli_json_open(OzCliJson *json, const char *name, char bracket);
void oz_cli_json_close(OzCliJson *json, char bracket);

/* NULL, and numbers that are not finite, become null. */
void oz_cli_json_string(OzCliJson *json, const char *name, const char *value);
void oz_cli_json_number(OzCliJson *json, const char *name, double value);
void oz_cli_json_strings(OzCliJson *json, const char *name, const GPtrArray *values);

/* Arrays of guint16 labels, of a structure's flags, and of the keys of a mask's caveats. */
void oz_cli_json_labels(OzCliJson *json, const char *name, const GArray *labels);
void oz_cli_json_flags(OzCliJson *json, const char *name, gboolean is_cut_off, OzFlag flags);
void oz_cli_json_caveats(OzCliJson *json, const char *name, OzCaveat kinds);
