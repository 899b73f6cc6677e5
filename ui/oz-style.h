/* A feature's own style sheet. */
#pragma once

#include <gtk/gtk.h>

static inline void oz_style_add(GdkDisplay *display, const char *resource) {
  g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
  gtk_css_provider_load_from_resource(style, resource);
  gtk_style_context_add_provider_for_display(display, GTK_STYLE_PROVIDER(style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}
