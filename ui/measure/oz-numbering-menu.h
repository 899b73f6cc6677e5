/* Names a bare mask's labels as a public data set does, so that its tumors or heart are known. */
#pragma once

#include "oz-window-parts.h"

/* Gives the button a menu of the numberings that cover the labels which are measured. */
void oz_numbering_menu_attach(GtkMenuButton *button, OzWindow *window);

/* Whether any does. */
gboolean oz_numbering_menu_has_choices(const OzLayer *layer);
