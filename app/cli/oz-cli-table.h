/* Aligned columns on standard output. */
#pragma once

#include <glib.h>

typedef struct OzCliTable OzCliTable;

/* `alignments` has an 'l' or an 'r' for each column, and outlives the table. */
OzCliTable *oz_cli_table_new(const char *alignments);
void oz_cli_table_free(OzCliTable *table);

/* Both add the next cell, row by row. NaN is shown as a dash. */
void oz_cli_table_add(OzCliTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void oz_cli_table_add_number(OzCliTable *table, double value, int decimals);

void oz_cli_table_print(const OzCliTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCliTable, oz_cli_table_free)
