/* The table of structures, which also decides their colours and which of them are drawn.
 *
 * Signals: "palettes-changed"; "row-activated", with a const OzTableRow *. */
#pragma once

#include <gtk/gtk.h>

#include "case/oz-table.h"

#define OZ_TYPE_STRUCTURE_LIST (oz_structure_list_get_type())
G_DECLARE_FINAL_TYPE(OzStructureList, oz_structure_list, OZ, STRUCTURE_LIST, GtkBox)

/* Reads the case afresh. What the user hid stays hidden. */
void oz_structure_list_refresh(OzStructureList *self, const OzCase *open_case, int frame);

/* For when the labels have come to mean other things. Takes effect at the next refresh. */
void oz_structure_list_forget_hidden(OzStructureList *self);

/* The colours of the current layer in a role, for an OzOverlay. Belongs to the list. */
GBytes *oz_structure_list_get_palette(OzStructureList *self, OzRole role);
