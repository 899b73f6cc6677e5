/* The letters and figures over a picture. They have no say in its size, as they would otherwise
 * push a window with many panes off a small screen. */
#pragma once

#include <gtk/gtk.h>

/* Gives each child all of the widget, or more where it needs that. */
void oz_pane_labels_allocate(GtkWidget *widget, int width, int height);
