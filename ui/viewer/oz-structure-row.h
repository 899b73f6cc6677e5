/* One line of the structure list. Signal: "shown-toggled", when the user clicks its check box. */
#pragma once

#include <gtk/gtk.h>

#include "engine/case/oz-structure-table.h"

#define OZ_TYPE_STRUCTURE_ROW (oz_structure_row_get_type())
G_DECLARE_FINAL_TYPE(OzStructureRow, oz_structure_row, OZ, STRUCTURE_ROW, GtkBox)

typedef struct {
  gboolean shown, selected, locked;
  gboolean compared;              /* whether there are columns for Dice and HD95 */
  gboolean estimated;             /* whether there is one for the expected Dice instead */
  gboolean is_heading, is_folded; /* a heading stands for all the rows of its group */
  gboolean is_partly_shown;
} OzRowState;

void oz_structure_row_set(OzStructureRow *self, const OzStructureTableRow *row, OzRowState state);

/* A dash stands for NaN. */
void oz_label_set_number(GtkLabel *label, double number, int decimals);
