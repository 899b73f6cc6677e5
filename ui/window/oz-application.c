#include "config.h"

#include "ui/window/oz-application.h"

#include "resources/oz-resources.h"

static void startup_cb(GtkApplication *application) {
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
