/* What is remembered from one start to the next. */
#include "config.h"

#include "ui/window/oz-window-private.h"

#include "engine/os/oz-program.h"

#define HIDE_IDENTITY_KEY "hide-identity"

static GSettings *settings_new(void) {
  g_autofree char *folder = oz_program_folder("data", OZ_BACKEND_DIR);
  g_autoptr(GError) error = NULL;
  GSettingsSchemaSource *source =
      g_settings_schema_source_new_from_directory(folder, NULL, TRUE, &error);
  g_assert_no_error(error);
  g_autoptr(GSettingsSchema) schema =
      g_settings_schema_source_lookup(source, OZ_APPLICATION_ID, FALSE);
  g_settings_schema_source_unref(source);
  return g_settings_new_full(schema, NULL, NULL);
}

/* The window's state. It is read at the start and written at the end, so that two windows do not
 * change each other's. */

static void copy_state(OzWindow *self, GSettings *settings, GSettingsBindFlags direction) {
  OzDisplaySettings *display = oz_state_get_display(self->state);
  const struct {
    const char *key;
    gpointer object;
    const char *property;
  } kept[] = {
      {"width", self, "default-width"},
      {"height", self, "default-height"},
      {"maximized", self, "maximized"},
      {"side-bar", self->side_bar, "visible"},
      {"layout", display, "layout"},
      {"style", display, "style"},
      {"truth-style", display, "truth-style"},
      {"opacity", display, "opacity"},
      {"show-crosshair", display, "show-crosshair"},
      {"show-names", display, "show-names"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
    g_settings_bind(settings, kept[i].key, kept[i].object, kept[i].property,
                    direction | G_SETTINGS_BIND_NO_SENSITIVITY);
    g_settings_unbind(kept[i].object, kept[i].property);
  }
}

void oz_window_restore_settings(OzWindow *self) {
  self->settings = settings_new();
  copy_state(self, self->settings, G_SETTINGS_BIND_GET);
  /* It is written at once, so that it holds for a window that starts meanwhile, or after a crash.
   */
  g_settings_bind(self->settings, HIDE_IDENTITY_KEY, self->state, "hide-identity",
                  G_SETTINGS_BIND_GET | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET |
                      G_SETTINGS_BIND_NO_SENSITIVITY);
  oz_window_init_recent(self);
}

void oz_window_store_settings(OzWindow *self) {
  oz_window_restore_layout(self);
  g_settings_delay(self->settings);
  copy_state(self, self->settings, G_SETTINGS_BIND_SET);
  g_settings_apply(self->settings);
}
