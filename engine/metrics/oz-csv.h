/* Cells of CSV that read the same in every locale, and stay text in a spreadsheet. */
#pragma once

#include "engine/volume/oz-mask.h"

#define OZ_CSV_END_OF_ROW "\r\n"

/* Each appends a comma and a cell. NaN is an empty one. */
void oz_csv_add_text(GString *csv, const char *text);
void oz_csv_add_number(GString *csv, double value);

/* The last columns of a row of scores, and their cells. */
#define OZ_CSV_FLAG_COLUMNS ",flags,truth_flags,mask_caveats,truth_caveats"
void oz_csv_add_flags(GString *csv, const gboolean is_cut_off[OZ_N_ROLES], OzFlag mask_flags,
                      const OzCaveat caveats[OZ_N_ROLES]);
/* The last two of those alone. */
void oz_csv_add_caveats(GString *csv, const OzCaveat caveats[OZ_N_ROLES]);

/* Takes `csv`, and returns the file's bytes. */
char *oz_csv_finish(GString *csv);
