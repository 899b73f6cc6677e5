/* The scans, reviews, playlists and cohorts that were opened last, in the Open menu and on the
 * start page. A cohort's entry is its place, as ui/cohort/oz-cohort-view.h describes that. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "engine/os/oz-path.h"
#include "ui/cohort/oz-cohort-view.h"
#include "ui/core/oz-state-scans.h"
#include "ui/files/oz-reviews.h"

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
  char *last; /* the entry for what is on view, or NULL */
} RecentScans;

/* The file or the folder of an entry. */
static char *get_path(const char *entry) {
  const char *end = g_strrstr(entry, OZ_COHORT_PLACE_SEPARATOR);
  return end != NULL ? g_strndup(entry, end - entry) : g_strdup(entry);
}

static void add_recent_item(RecentScans *self, const char *entry) {
  g_autofree char *path = get_path(entry);
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GString) label = g_string_new(name);
  g_string_replace(label, "_", "__", 0);
  g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
  g_menu_item_set_action_and_target(item, "win.open-recent", "^ay", entry);
  g_menu_append_item(self->menu, item);
}

static GtkWidget *line_new(const char *text, const char *css_class) {
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                      PANGO_ELLIPSIZE_MIDDLE, "css-classes", (const char *[]){css_class, NULL},
                      NULL);
}

/* An AdwActionRow's labels wrap, and GTK 4.8 warns when such a label that may be ellipsized is
 * narrower than an ellipsis, as a folder named "1" is. */
static void add_recent_row(RecentScans *self, const char *entry) {
  g_autofree char *path = get_path(entry);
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
                   g_variant_new_bytestring(entry), "action-name", "win.open-recent", NULL);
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

static const char *get_scan_path(RecentScans *self) {
  const OzCase *open_case = oz_state_get_case(oz_state_get_scan(self->state, OZ_SCAN_CURRENT));
  return open_case != NULL ? open_case->path : NULL;
}

/* What would bring back that which is on view, or NULL. */
static char *find_entry(RecentScans *self) {
  const OzCase *open_case = oz_state_get_case(oz_state_get_scan(self->state, OZ_SCAN_CURRENT));
  const char *review = oz_review_save_get_path(self->host), *scan = get_scan_path(self);
  if (oz_feature_host_get_folder_page(self->host) != NULL)
    return oz_cohort_view_get_place(self->host);
  if (oz_meeting_is_at_bookmark(self->host))
    return g_strdup(oz_meeting_get_playlist(self->host)->path);
  if (review != NULL)
    return g_strdup(review);
  if (open_case != NULL && oz_case_get_cohort_folder(open_case) != NULL)
    return oz_cohort_view_get_place(self->host);
  /* A retrieved scan has no name to know it by, and does not stay. */
  return scan != NULL && !oz_path_is_in_cache(scan) ? g_strdup(scan) : NULL;
}

static void remember(RecentScans *self) {
  g_autofree char *last = self->last;
  self->last = find_entry(self);
  if (self->last == NULL || g_strcmp0(self->last, last) == 0)
    return;
  /* The desktop's privacy setting for file history. */
  gboolean allowed;
  g_object_get(gtk_widget_get_settings(GTK_WIDGET(self->host)), "gtk-recent-files-enabled",
               &allowed, NULL);
  if (!allowed)
    return;
  g_auto(GStrv) former = read_recent(self);
  g_autofree char *path = get_path(self->last);
  /* A review takes the place of its bare scan, which would open without the work. */
  const char *scan = oz_review_save_get_path(self->host) != NULL ? get_scan_path(self) : NULL;
  const char *entries[MOST_RECENT + 1] = {self->last};
  for (int i = 0, count = 1; former[i] != NULL && count < MOST_RECENT; i++) {
    g_autofree char *other = get_path(former[i]);
    if (!g_str_equal(other, path) && g_strcmp0(other, scan) != 0)
      entries[count++] = former[i];
  }
  g_settings_set(self->settings, RECENT_KEY, "^aay", entries);
}

static void open_recent_cb(GSimpleAction *action, GVariant *target, gpointer data) {
  RecentScans *self = data;
  const char *entry = g_variant_get_bytestring(target);
  if (strstr(entry, OZ_COHORT_PLACE_SEPARATOR) != NULL)
    oz_cohort_view_open_place(self->host, entry);
  else
    oz_feature_host_open(self->host, &(OzOpenRequest){.image = (char *)entry});
}

static void forget_recent_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  g_settings_reset(((RecentScans *)self)->settings, RECENT_KEY);
}

static void closing_cb(RecentScans *self) {
  g_signal_handlers_disconnect_by_data(self->settings, self);
  g_signal_handlers_disconnect_by_data(self->host, self);
  g_clear_pointer(&self->last, g_free);
}

void oz_window_init_recent(OzWindow *window) {
  RecentScans *self = g_new(RecentScans, 1);
  *self = (RecentScans){OZ_FEATURE_HOST(window),
                        window->state,
                        window->settings,
                        oz_window_get_child(window, "recent_menu"),
                        oz_window_get_child(window, "recent_list"),
                        oz_window_get_child(window, "recent_group"),
                        NULL};
  oz_window_keep_part(window, self);
  static const GActionEntry actions[] = {
      {.name = "open-recent", .activate = open_recent_cb, .parameter_type = "ay"},
      {.name = "forget-recent", .activate = forget_recent_cb},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(window), actions, G_N_ELEMENTS(actions), self);
  g_signal_connect_swapped(self->settings, "changed::" RECENT_KEY, G_CALLBACK(show_recent), self);
  g_signal_connect_swapped(window, "closing", G_CALLBACK(closing_cb), self);
  g_signal_connect_swapped(window, "updated", G_CALLBACK(remember), self);
  oz_state_connect(self->state, "notify::hide-identity", G_CALLBACK(show_recent), self);
  show_recent(self);
}
