/* Checked reading of JSON that came from a file. A member that is absent or of another type is an
 * OZ_ERROR_CORRUPT that names it. Returned strings, arrays and objects belong to their parent. */
#pragma once

#include <json-glib/json-glib.h>

/* `length` is in bytes. The text must hold one object. */
JsonObject *oz_json_parse(const char *text, size_t length, GError **error);

gboolean oz_json_int(JsonObject *object, const char *name, int min, int max, int *value,
                     GError **error);
gboolean oz_json_double(JsonObject *object, const char *name, double min, double max, double *value,
                        GError **error);
gboolean oz_json_boolean(JsonObject *object, const char *name, gboolean *value, GError **error);
/* The same, but FALSE when absent. */
gboolean oz_json_flag(JsonObject *object, const char *name, gboolean *value, GError **error);
const char *oz_json_string(JsonObject *object, const char *name, GError **error);
JsonObject *oz_json_object(JsonObject *object, const char *name, GError **error);

/* The text of an element or member, or NULL if `node` is NULL or holds anything but valid UTF-8. */
const char *oz_json_node_text(JsonNode *node);

/* An array whose elements are all objects. */
JsonArray *oz_json_objects(JsonObject *object, const char *name, GError **error);

/* Reads an array of at most `capacity` finite numbers. Returns their count, or -1. */
int oz_json_numbers(JsonObject *object, const char *name, double *values, int capacity,
                    GError **error);

/* Reads an array of `fewest` to `most` whole numbers from `min` to `max`. Returns their count, or
 * 0. */
int oz_json_ints(JsonObject *object, const char *name, int min, int max, int *values, int fewest,
                 int most, GError **error);
