/* What the readers of label tables share. */
#pragma once

#include "engine/io/oz-label-table.h"

/* A spreadsheet runs a cell that starts with one of these. */
#define OZ_FORMULA_STARTS "=+-@"

/* Adds a structure to a table that is not sorted yet, and returns it. Without a colour of its own,
 * it keeps that of the anatomy that it names. NULL for a number that no structure can have. */
OzStructure *oz_label_table_add(GPtrArray *table, gint64 number, const char *name);

/* Both take UTF-8. */
gboolean oz_label_table_read_rows(GPtrArray *table, const char *text, GError **error);
gboolean oz_label_table_read_json(GPtrArray *table, const char *text, GError **error);
