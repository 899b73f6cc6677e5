#include "ui/core/oz-widget.h"

GdkRGBA oz_widget_get_color(GtkWidget *widget) {
  GdkRGBA color;
#if GTK_CHECK_VERSION(4, 10, 0)
  gtk_widget_get_color(widget, &color);
#else
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &color);
#endif
  return color;
}

void oz_widget_set_css_class(GtkWidget *widget, const char *name, gboolean has_class) {
  if (has_class)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

void oz_widget_take_keys(GtkWidget *widget) {
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
  if (focus == NULL || (focus != widget && !GTK_IS_EDITABLE(focus) && !GTK_IS_TEXT_VIEW(focus) &&
                        gtk_widget_get_native(focus) == gtk_widget_get_native(widget)))
    gtk_widget_grab_focus(widget);
}
