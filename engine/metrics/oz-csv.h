/* Cells of CSV that read the same in every locale, and stay text in a spreadsheet. */
#pragma once

#include <glib.h>

#define OZ_CSV_END_OF_ROW "\r\n"

/* Each appends a comma and a cell. NaN is an empty one. */
void oz_csv_add_text(GString *csv, const char *text);
void oz_csv_add_number(GString *csv, double value);

/* Takes `csv`, and returns the file's bytes. */
char *oz_csv_finish(GString *csv);
