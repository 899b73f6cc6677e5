/* The state's table of structures, each with a box that shows or hides it. A click selects one and
 * goes to it, and then the list emits "row-activated". A search narrows the list, and emits
 * "search-ended" when it is done with the keys. */
#pragma once

#include "ui/core/oz-state.h"

/* Longer lists of structures offer a search. */
#define OZ_STRUCTURES_AT_A_GLANCE 15

#define OZ_TYPE_STRUCTURE_LIST (oz_structure_list_get_type())
G_DECLARE_FINAL_TYPE(OzStructureList, oz_structure_list, OZ, STRUCTURE_LIST, GtkBox)

/* `menu` holds the commands for the selected structure. */
void oz_structure_list_bind(OzStructureList *self, OzState *state, GMenuModel *menu);

/* Gives the search the focus. */
void oz_structure_list_search(OzStructureList *self);
