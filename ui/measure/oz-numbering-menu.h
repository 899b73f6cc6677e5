/* Names a bare mask's labels as a public data set does, so that its tumors or heart are known. */
#pragma once

#include "ui/core/oz-feature-host.h"

/* Gives the button a menu of the numberings that cover the labels which are measured. */
void oz_numbering_menu_attach(GtkMenuButton *button, OzFeatureHost *host);

/* Whether any does. */
gboolean oz_numbering_menu_has_choices(const OzMaskLayer *layer);
