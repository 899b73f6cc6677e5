#include "config.h"

#include "ui/window/oz-application.h"

#include "resources/oz-resources.h"

#ifdef GDK_WINDOWING_X11
#include <gdk/x11/gdkx.h>
#endif

/* When a window moves, GTK 4.8 can also move a popup that it has just destroyed. It would end the
 * program for the X server's answer to that, so the trap stays for good. */
static void survive_x_errors(GdkDisplay *display) {
#ifdef GDK_WINDOWING_X11
  /* GTK 4.18 deprecates all of X11, with no successor. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  if (GDK_IS_X11_DISPLAY(display))
    gdk_x11_display_error_trap_push(display);
  G_GNUC_END_IGNORE_DEPRECATIONS
#endif
}

static GThread *main_thread;
static void (*gtk_dispose_icon)(GObject *icon);

static void dispose_icon(GObject *icon) {
  if (g_thread_self() == main_thread)
    gtk_dispose_icon(icon);
  else /* Not at once, or this thread might again be the last to let go. */
    g_timeout_add_once(1000, g_object_unref, g_object_ref(icon));
}

/* GTK loads icons on threads. An icon that such a thread frees stays in GTK's cache until it is
 * half gone, and a widget that looks it up at that moment crashes. */
static void free_icons_on_main_thread(void) {
  GObjectClass *class = g_type_class_ref(GTK_TYPE_ICON_PAINTABLE);
  main_thread = g_thread_self();
  gtk_dispose_icon = class->dispose;
  class->dispose = dispose_icon;
}

static gboolean refuse_debugging_cb(GtkWindow *window) {
  g_signal_stop_emission_by_name(window, "enable-debugging");
  return FALSE;
}

/* Ctrl+Shift+D is a command here. In a dialog, or while that command is unavailable, it would open
 * GTK's inspector. */
static void toplevels_changed_cb(GListModel *toplevels, guint first, guint n_removed,
                                 guint n_added) {
  for (guint i = first; i < first + n_added; i++) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(toplevels, i);
    g_signal_connect(window, "enable-debugging", G_CALLBACK(refuse_debugging_cb), NULL);
  }
}

static void startup_cb(GtkApplication *application) {
  g_signal_connect(gtk_window_get_toplevels(), "items-changed", G_CALLBACK(toplevels_changed_cb),
                   NULL);
  survive_x_errors(gdk_display_get_default());
  free_icons_on_main_thread();
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(), ADW_COLOR_SCHEME_FORCE_DARK);
  gtk_window_set_default_icon_name(OZ_APPLICATION_ID);
}

GtkApplication *oz_application_new(void) {
  /* Before GTK starts: it lists the icons once, on a thread, and misses any that come later. */
  oz_register_resource();
  g_set_application_name("Organza");
  AdwApplication *application = adw_application_new(OZ_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
  g_signal_connect(application, "startup", G_CALLBACK(startup_cb), NULL);
  return GTK_APPLICATION(application);
}
