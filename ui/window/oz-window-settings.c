/* What is remembered from one start to the next: the window's state, and recent scans. */
#include "config.h"

#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "engine/os/oz-program.h"

#define RECENT_KEY "recent-files"
#define HIDE_IDENTITY_KEY "hide-identity"
#define MOST_RECENT 8
#define RECENT_ON_START_PAGE 4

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

/* Recent scans */

static void add_recent_item(OzWindow *self, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GString) label = g_string_new(name);
  g_string_replace(label, "_", "__", 0);
  g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
  g_menu_item_set_action_and_target(item, "win.open-recent", "^ay", path);
  g_menu_append_item(self->recent_menu, item);
}

static void add_recent_row(OzWindow *self, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *place = g_filename_display_name(folder);
  g_autofree char *title = g_markup_escape_text(name, -1),
                  *subtitle = g_markup_escape_text(place, -1);
  gtk_list_box_append(self->recent_list,
                      g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                   "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE,
                                   "action-target", g_variant_new_bytestring(path), "action-name",
                                   "win.open-recent", NULL));
}

static GStrv read_recent(OzWindow *self) {
  GStrv paths = NULL;
  g_settings_get(self->settings, RECENT_KEY, "^aay", &paths);
  return paths;
}

static void show_recent(OzWindow *self) {
  g_auto(GStrv) paths =
      oz_state_get_hide_identity(self->state) ? g_new0(char *, 1) : read_recent(self);
  g_menu_remove_all(self->recent_menu);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->recent_list, 0)) != NULL;)
    gtk_list_box_remove(self->recent_list, GTK_WIDGET(row));
  for (int i = 0; paths[i] != NULL; i++) {
    add_recent_item(self, paths[i]);
    if (i < RECENT_ON_START_PAGE)
      add_recent_row(self, paths[i]);
  }
  if (paths[0] != NULL)
    g_menu_append(self->recent_menu, _("_Forget Recent Scans"), "win.forget-recent");
  gtk_widget_set_visible(self->recent_group, paths[0] != NULL);
}

static void remember_scan(OzWindow *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  if (open_case == NULL || open_case->path == NULL)
    return;
  /* The desktop's privacy setting for file history. */
  gboolean allowed;
  g_object_get(gtk_widget_get_settings(GTK_WIDGET(self)), "gtk-recent-files-enabled", &allowed,
               NULL);
  if (!allowed)
    return;
  g_auto(GStrv) former = read_recent(self);
  const char *paths[MOST_RECENT + 1] = {open_case->path};
  for (int i = 0, count = 1; former[i] != NULL && count < MOST_RECENT; i++)
    if (!g_str_equal(former[i], open_case->path))
      paths[count++] = former[i];
  g_settings_set(self->settings, RECENT_KEY, "^aay", paths);
}

static void open_recent_cb(GSimpleAction *action, GVariant *path, gpointer self) {
  oz_feature_host_open(OZ_FEATURE_HOST(self),
                       &(OzRequest){.image = (char *)g_variant_get_bytestring(path)});
}

static void forget_recent_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  g_settings_reset(OZ_WINDOW(self)->settings, RECENT_KEY);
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
  static const GActionEntry actions[] = {
      {.name = "open-recent", .activate = open_recent_cb, .parameter_type = "ay"},
      {.name = "forget-recent", .activate = forget_recent_cb},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  self->settings = settings_new();
  copy_state(self, self->settings, G_SETTINGS_BIND_GET);
  /* It is written at once, so that it holds for a window that starts meanwhile, or after a crash.
   */
  g_settings_bind(self->settings, HIDE_IDENTITY_KEY, self->state, "hide-identity",
                  G_SETTINGS_BIND_GET | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET |
                      G_SETTINGS_BIND_NO_SENSITIVITY);
  g_signal_connect_object(self->settings, "changed::" RECENT_KEY, G_CALLBACK(show_recent), self,
                          G_CONNECT_SWAPPED);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(remember_scan), self);
  oz_state_connect(self->state, "notify::hide-identity", G_CALLBACK(show_recent), self);
  show_recent(self);
}

void oz_window_store_settings(OzWindow *self) {
  g_settings_delay(self->settings);
  copy_state(self, self->settings, G_SETTINGS_BIND_SET);
  g_settings_apply(self->settings);
}
