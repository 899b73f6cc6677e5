/* Colours in widgets. */
#pragma once

#include <gtk/gtk.h>

/* Puts a structure's colour beside its name. `color` is 0xRRGGBB, and `text` is plain. */
void oz_label_set_with_dot(GtkLabel *label, guint32 color, const char *text);

/* That of its text. From GTK 4.10 on, this is gtk_widget_get_color(). */
GdkRGBA oz_widget_get_color(GtkWidget *widget);
