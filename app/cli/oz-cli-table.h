/* Aligned columns on standard output. */
#pragma once

#include <glib.h>

typedef struct OzTable OzTable;

/* `alignments` has an 'l' or an 'r' for each column, and outlives the table. */
OzTable *oz_table_new(const char *alignments);
void oz_table_free(OzTable *table);

/* Both add the next cell, row by row. NaN is shown as a dash. */
void oz_table_add(OzTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void oz_table_add_number(OzTable *table, double value, int decimals);

void oz_table_print(const OzTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzTable, oz_table_free)
