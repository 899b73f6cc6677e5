/* The tools that change nothing but the view. Each adds itself, with the window's overlay controls
 * as its options. */
#pragma once

#include "ui/core/oz-feature-host.h"

/* The crosshair's, and that for window and level. */
void oz_navigation_attach(OzFeatureHost *host, GtkWidget *options);
