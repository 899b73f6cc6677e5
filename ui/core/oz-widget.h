/* What GTK 4.8's widgets lack. */
#pragma once

#include <gtk/gtk.h>

/* That of its text. From GTK 4.10 on, this is gtk_widget_get_color(). */
GdkRGBA oz_widget_get_color(GtkWidget *widget);

void oz_widget_set_css_class(GtkWidget *widget, const char *name, gboolean has_class);

/* For a tooltip that is set at each update. GTK asks the display for the pointer's place whenever
 * one is set, even to the same text, and waits for the answer. */
static inline void oz_widget_set_tooltip(GtkWidget *widget, const char *text) {
  if (g_strcmp0(gtk_widget_get_tooltip_text(widget), text) != 0)
    gtk_widget_set_tooltip_text(widget, text);
}

/* For a pane that the pointer moves in: takes the focus from a list or a slider, which would keep
 * the arrow keys. Text that is being typed keeps it, and so does an open menu. */
void oz_widget_take_keys(GtkWidget *widget);
