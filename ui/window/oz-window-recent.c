/* The scans that were opened last, in the Open menu and on the start page. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "engine/os/oz-path.h"

#define RECENT_KEY "recent-files"
#define MOST_RECENT 8
#define RECENT_ON_START_PAGE 4

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  GSettings *settings; /* the window's */
  GMenu *menu;
  GtkListBox *list;
  GtkWidget *group;
} RecentScans;

static void add_recent_item(RecentScans *self, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GString) label = g_string_new(name);
  g_string_replace(label, "_", "__", 0);
  g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
  g_menu_item_set_action_and_target(item, "win.open-recent", "^ay", path);
  g_menu_append_item(self->menu, item);
}

static GtkWidget *line_new(const char *text, const char *css_class) {
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                      PANGO_ELLIPSIZE_MIDDLE, "css-classes", (const char *[]){css_class, NULL},
                      NULL);
}

/* An AdwActionRow's labels wrap, and GTK 4.8 warns when such a label that may be ellipsized is
 * narrower than an ellipsis, as a folder named "1" is. */
static void add_recent_row(RecentScans *self, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *place = g_filename_display_name(folder);
  GtkBox *lines =
      g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 3,
                   "margin-start", 10, "margin-end", 10, "margin-top", 6, "margin-bottom", 6, NULL);
  gtk_box_append(lines, line_new(name, "title"));
  gtk_box_append(lines, line_new(place, "subtitle"));
  GtkWidget *row =
      g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", lines, "action-target",
                   g_variant_new_bytestring(path), "action-name", "win.open-recent", NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, place, -1);
  gtk_list_box_append(self->list, row);
}

static GStrv read_recent(RecentScans *self) {
  GStrv paths = NULL;
  g_settings_get(self->settings, RECENT_KEY, "^aay", &paths);
  return paths;
}

static void show_recent(RecentScans *self) {
  g_auto(GStrv) paths =
      oz_state_get_hide_identity(self->state) ? g_new0(char *, 1) : read_recent(self);
  g_menu_remove_all(self->menu);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0)) != NULL;)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
  for (int i = 0; paths[i] != NULL; i++) {
    add_recent_item(self, paths[i]);
    if (i < RECENT_ON_START_PAGE)
      add_recent_row(self, paths[i]);
  }
  if (paths[0] != NULL)
    g_menu_append(self->menu, _("_Forget Recent Scans"), "win.forget-recent");
  gtk_widget_set_visible(self->group, paths[0] != NULL);
}

static void remember_scan(RecentScans *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  /* A retrieved scan has no name to know it by, and does not stay. */
  if (open_case == NULL || open_case->path == NULL || oz_path_is_in_cache(open_case->path))
    return;
  /* The desktop's privacy setting for file history. */
  gboolean allowed;
  g_object_get(gtk_widget_get_settings(GTK_WIDGET(self->host)), "gtk-recent-files-enabled",
               &allowed, NULL);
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
  oz_feature_host_open(((RecentScans *)self)->host,
                       &(OzOpenRequest){.image = (char *)g_variant_get_bytestring(path)});
}

static void forget_recent_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  g_settings_reset(((RecentScans *)self)->settings, RECENT_KEY);
}

static void closing_cb(RecentScans *self) {
  g_signal_handlers_disconnect_by_data(self->settings, self);
  g_signal_handlers_disconnect_by_data(self->host, self);
}

void oz_window_init_recent(OzWindow *window) {
  RecentScans *self = g_new(RecentScans, 1);
  *self = (RecentScans){OZ_FEATURE_HOST(window),
                        window->state,
                        window->settings,
                        oz_window_get_child(window, "recent_menu"),
                        oz_window_get_child(window, "recent_list"),
                        oz_window_get_child(window, "recent_group")};
  oz_window_keep_part(window, self);
  static const GActionEntry actions[] = {
      {.name = "open-recent", .activate = open_recent_cb, .parameter_type = "ay"},
      {.name = "forget-recent", .activate = forget_recent_cb},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(window), actions, G_N_ELEMENTS(actions), self);
  g_signal_connect_swapped(self->settings, "changed::" RECENT_KEY, G_CALLBACK(show_recent), self);
  g_signal_connect_swapped(window, "closing", G_CALLBACK(closing_cb), self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(remember_scan), self);
  oz_state_connect(self->state, "notify::hide-identity", G_CALLBACK(show_recent), self);
  show_recent(self);
}
