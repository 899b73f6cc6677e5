/* What the readers and writers of label tables share. */
#pragma once

#include "engine/io/oz-label-table.h"

/* A spreadsheet runs a cell that starts with one of these. */
#define OZ_FORMULA_STARTS "=+-@"

/* Adds a structure to a table that is not sorted yet, and returns it. Without a colour of its own,
 * it keeps that of the anatomy that it names. NULL for a number that no structure can have. */
OzStructure *oz_label_table_add(GPtrArray *table, gint64 number, const char *name);

/* `text` is UTF-8. */
gboolean oz_label_table_read_rows(GPtrArray *table, const char *text, GError **error);

/* Each appends a table in one format. */
void oz_label_table_print_itk_snap(const GPtrArray *table, GString *text);
void oz_label_table_print_ctbl(const GPtrArray *table, GString *text);
void oz_label_table_print_csv(const GPtrArray *table, GString *text);
void oz_label_table_print_json(const GPtrArray *table, GString *text);

/* With one of those. The error does not name the file. */
gboolean oz_label_table_write(const GPtrArray *table,
                              void (*print)(const GPtrArray *table, GString *text),
                              const char *path, GError **error);

/* oz-label-table-json.c */

gboolean oz_label_table_is_json(const char *text);
gboolean oz_label_table_read_json(GPtrArray *table, const char *text, GError **error);

/* "#rrggbb" or "#rgb", with or without an opacity after it, or "rrggbb" with or without "0x".
 * `color` can be NULL. */
gboolean oz_label_table_parse_color(const char *text, guint32 *color);
