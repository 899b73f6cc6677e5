/* What GTK 4.8's widgets lack. */
#pragma once

#include <gtk/gtk.h>

/* That of its text. From GTK 4.10 on, this is gtk_widget_get_color(). */
GdkRGBA oz_widget_get_color(GtkWidget *widget);

void oz_widget_set_css_class(GtkWidget *widget, const char *name, gboolean has_class);
