/* The list of a meeting's bookmarks, where they get their captions and their order. */
#include "ui/files/oz-reviews.h"

#include <glib/gi18n.h>

#define KEY "oz-playlist-dialog"
#define LONGEST_CAPTION 80

typedef struct {
  OzFeatureHost *host;
  OzAlert *alert;
  GtkListBox *list;
  gboolean has_changed;
} Dialog;

static GPtrArray *get_bookmarks(const Dialog *self) {
  return oz_meeting_get_playlist(self->host)->bookmarks;
}

static GtkListBoxRow *get_row(gpointer child) {
  return GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(child, GTK_TYPE_LIST_BOX_ROW));
}

/* Its bookmark's place in the playlist. */
static guint get_place(const Dialog *self, GtkListBoxRow *row) {
  guint place = 0;
  g_ptr_array_find(get_bookmarks(self), g_object_get_data(G_OBJECT(row), "bookmark"), &place);
  return place;
}

static int compare_rows_cb(GtkListBoxRow *a, GtkListBoxRow *b, gpointer self) {
  return (int)get_place(self, a) - (int)get_place(self, b);
}

static void caption_changed_cb(Dialog *self, GtkEditable *entry) {
  OzBookmark *bookmark = get_bookmarks(self)->pdata[get_place(self, get_row(entry))];
  oz_findings_set_text(&bookmark->caption, gtk_editable_get_text(entry));
  self->has_changed = TRUE;
}

static void move(Dialog *self, GtkWidget *button, int step) {
  GPtrArray *bookmarks = get_bookmarks(self);
  const int place = (int)get_place(self, get_row(button));
  const int wanted = CLAMP(place + step, 0, (int)bookmarks->len - 1);
  g_ptr_array_insert(bookmarks, wanted, g_ptr_array_steal_index(bookmarks, place));
  gtk_list_box_invalidate_sort(self->list);
  self->has_changed = TRUE;
}

static void up_cb(Dialog *self, GtkWidget *button) {
  move(self, button, -1);
}

static void down_cb(Dialog *self, GtkWidget *button) {
  move(self, button, 1);
}

static void remove_cb(Dialog *self, GtkWidget *button) {
  const guint place = get_place(self, get_row(button));
  gtk_list_box_remove(self->list, GTK_WIDGET(get_row(button)));
  g_ptr_array_remove_index(get_bookmarks(self), place);
  self->has_changed = TRUE;
}

static void show_cb(Dialog *self, GtkWidget *button) {
  OzFeatureHost *host = self->host;
  const guint place = get_place(self, get_row(button));
  oz_playlist_dialog_dismiss(host);
  oz_meeting_go_to(host, place);
}

static void add_button(Dialog *self, GtkWidget *box, const char *icon, const char *name,
                       GCallback clicked) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                   "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_swapped(button, "clicked", clicked, self);
  gtk_box_append(GTK_BOX(box), button);
}

/* While identity is hidden, reviews are numbered in the order in which they first come. */
static char *name_review(const Dialog *self, const OzBookmark *bookmark, GHashTable *numbers) {
  if (!g_hash_table_contains(numbers, bookmark->review))
    g_hash_table_insert(numbers, bookmark->review,
                        GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
  g_autofree char *name =
      oz_state_get_hide_identity(oz_feature_host_get_state(self->host))
          ? g_strdup_printf(_("Review %u"),
                            GPOINTER_TO_UINT(g_hash_table_lookup(numbers, bookmark->review)))
          : g_filename_display_basename(bookmark->review);
  /* Translators: a review's name. */
  return g_file_test(bookmark->review, G_FILE_TEST_EXISTS)
             ? g_steal_pointer(&name)
             : g_strdup_printf(_("%s (missing)"), name);
}

static void add_row(Dialog *self, OzBookmark *bookmark, GHashTable *numbers) {
  g_autofree char *name = name_review(self, bookmark, numbers);
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "spacing", 2, "margin-start", 8, "margin-end", 4,
                                "margin-top", 4, "margin-bottom", 4, NULL);
  GtkWidget *texts = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 1, NULL);
  GtkWidget *entry =
      g_object_new(GTK_TYPE_ENTRY, "text", bookmark->caption != NULL ? bookmark->caption : "",
                   "placeholder-text", _("Caption for the audience"), "max-length", LONGEST_CAPTION,
                   "width-chars", 26, "hexpand", TRUE, NULL);
  gtk_widget_add_css_class(label, "caption");
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Caption for the audience"), -1);
  g_signal_connect_swapped(entry, "changed", G_CALLBACK(caption_changed_cb), self);
  gtk_box_append(GTK_BOX(texts), label);
  gtk_box_append(GTK_BOX(texts), entry);
  gtk_box_append(GTK_BOX(box), texts);
  add_button(self, box, "media-playback-start-symbolic", _("Go There"), G_CALLBACK(show_cb));
  add_button(self, box, "go-up-symbolic", _("Move Up"), G_CALLBACK(up_cb));
  add_button(self, box, "go-down-symbolic", _("Move Down"), G_CALLBACK(down_cb));
  add_button(self, box, "list-remove-symbolic", _("Remove"), G_CALLBACK(remove_cb));
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE,
                                "focusable", FALSE, NULL);
  g_object_set_data(G_OBJECT(row), "bookmark", bookmark);
  gtk_list_box_append(self->list, row);
}

/* The rows go first, since they point into the playlist. */
void oz_playlist_dialog_dismiss(OzFeatureHost *host) {
  g_autofree Dialog *self = g_object_steal_data(G_OBJECT(host), KEY);
  if (self == NULL)
    return;
  gtk_list_box_set_sort_func(self->list, NULL, NULL, NULL);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0)) != NULL;)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
  g_object_unref(self->list);
  g_signal_handlers_disconnect_by_data(self->alert, host);
  if (oz_alert_is_open(self->alert))
    oz_alert_dismiss(self->alert);
  g_object_unref(self->alert);
  if (self->has_changed)
    oz_meeting_changed(host);
}

static void response_cb(OzFeatureHost *host, const char *response) {
  oz_playlist_dialog_dismiss(host);
  if (g_str_equal(response, "leave"))
    oz_meeting_close(host);
  oz_feature_host_update(host);
}

void oz_playlist_dialog_present(OzFeatureHost *host) {
  oz_playlist_dialog_dismiss(host);
  Dialog *self = g_new0(Dialog, 1);
  self->host = host;
  self->alert = g_object_ref(
      oz_alert_new(GTK_WINDOW(host), oz_feature_host_get_state(host), _("Playlist"),
                   _("Ctrl+Shift+L adds what is on view. In a presentation, Page Down and Page Up "
                     "go from bookmark to bookmark.")));
  self->list = g_object_ref_sink(g_object_new(GTK_TYPE_LIST_BOX, "selection-mode",
                                              GTK_SELECTION_NONE, "valign", GTK_ALIGN_START, NULL));
  gtk_widget_add_css_class(GTK_WIDGET(self->list), "boxed-list");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Bookmarks"), -1);
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < get_bookmarks(self)->len; i++)
    add_row(self, get_bookmarks(self)->pdata[i], numbers);
  gtk_list_box_set_sort_func(self->list, compare_rows_cb, self, NULL);
  oz_alert_set_extra_child(self->alert,
                           g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->list,
                                        "hscrollbar-policy", GTK_POLICY_NEVER, "max-content-height",
                                        380, "propagate-natural-height", TRUE, NULL));
  oz_alert_add_response(self->alert, "leave", _("_Close the Playlist"));
  oz_alert_add_response(self->alert, "done", _("_Done"));
  oz_alert_set_close_response(self->alert, "done");
  g_signal_connect_swapped(self->alert, "response", G_CALLBACK(response_cb), host);
  g_object_set_data(G_OBJECT(host), KEY, self);
  oz_alert_present(self->alert);
}
