/* What GTK 4.8's widgets lack. */
#pragma once

#include <gtk/gtk.h>

/* That of its text. From GTK 4.10 on, this is gtk_widget_get_color(). */
GdkRGBA oz_widget_get_color(GtkWidget *widget);

void oz_widget_set_css_class(GtkWidget *widget, const char *name, gboolean has_class);

/* For a pane that the pointer moves in: takes the focus from a list or a slider, which would keep
 * the arrow keys. Text that is being typed keeps it, and so does an open menu. */
void oz_widget_take_keys(GtkWidget *widget);
