/* The X server behind the tests' windows. GTK 4.18 deprecates all access to it, with no successor.
 */
#pragma once

#include <gdk/x11/gdkx.h>
#include <gtk/gtk.h>

G_GNUC_BEGIN_IGNORE_DEPRECATIONS

static inline Display *oz_x11_get_display(void) {
  return gdk_x11_display_get_xdisplay(gdk_display_get_default());
}

/* Of the window or popover that shows the widget. */
static inline Window oz_x11_get_window(gpointer widget) {
  return gdk_x11_surface_get_xid(gtk_native_get_surface(gtk_widget_get_native(widget)));
}

G_GNUC_END_IGNORE_DEPRECATIONS
