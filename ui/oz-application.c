#include "config.h"

#include "oz-application.h"

#include "resources/oz-resources.h"

static const struct {
  const char *action;
  const char *keys[3];
} shortcuts[] = {
    {"win.open", {"<Control>o"}},         {"win.load-mask", {"<Control>m"}},
    {"win.load-truth", {"<Control>t"}},   {"win.save", {"<Control>s"}},
    {"win.segment", {"<Control>Return"}}, {"window.close", {"<Control>q", "<Control>w"}},
};

static void startup_cb(GtkApplication *application) {
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(), ADW_COLOR_SCHEME_FORCE_DARK);
  gtk_window_set_default_icon_name(OZ_APPLICATION_ID);
  for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++)
    gtk_application_set_accels_for_action(application, shortcuts[i].action, shortcuts[i].keys);
}

GtkApplication *oz_application_new(void) {
  oz_register_resource();
  g_set_application_name("Organza");
  AdwApplication *application = adw_application_new(OZ_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
  g_signal_connect(application, "startup", G_CALLBACK(startup_cb), NULL);
  return GTK_APPLICATION(application);
}
