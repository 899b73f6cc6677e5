/* The window's playlist: adding bookmarks to it, and stepping through them. */
#include "ui/files/oz-reviews.h"

#include <glib/gi18n.h>

#include "engine/os/oz-path.h"

#define KEY "oz-meeting"

typedef struct {
  OzFeatureHost *host;
  OzPlaylist *playlist;       /* or NULL */
  const OzBookmark *bookmark; /* the one last gone to; it may since have been removed */
} Meeting;

static Meeting *get_meeting(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), KEY);
}

OzPlaylist *oz_meeting_get_playlist(OzFeatureHost *host) {
  return get_meeting(host)->playlist;
}

static int count_bookmarks(const Meeting *self) {
  return self->playlist != NULL ? (int)self->playlist->bookmarks->len : 0;
}

/* That of the bookmark last gone to, or -1. */
static int find_place(const Meeting *self) {
  guint place;
  return self->playlist != NULL &&
                 g_ptr_array_find(self->playlist->bookmarks, self->bookmark, &place)
             ? (int)place
             : -1;
}

static gboolean shows_review(const Meeting *self, const OzBookmark *bookmark) {
  const char *path = oz_review_save_get_path(self->host);
  return path != NULL &&
         (g_str_equal(path, bookmark->review) || oz_path_is_same_file(path, bookmark->review));
}

gboolean oz_meeting_is_at_bookmark(OzFeatureHost *host) {
  const Meeting *self = get_meeting(host);
  return find_place(self) >= 0 && shows_review(self, self->bookmark);
}

char *oz_meeting_describe(OzFeatureHost *host) {
  const Meeting *self = get_meeting(host);
  if (!oz_meeting_is_at_bookmark(host))
    return NULL;
  g_autofree char *place =
      g_strdup_printf(_("Bookmark %d of %d"), find_place(self) + 1, count_bookmarks(self));
  return g_strjoin("  ·  ", place, self->bookmark->caption, NULL);
}

/* Stepping */

static void read_ahead(Meeting *self) {
  const char *next = NULL;
  for (int place = find_place(self) + 1; next == NULL && place < count_bookmarks(self); place++) {
    const OzBookmark *bookmark = self->playlist->bookmarks->pdata[place];
    if (!shows_review(self, bookmark))
      next = bookmark->review;
  }
  oz_review_open_read_ahead(self->host, next);
}

static void show_bookmark(OzFeatureHost *host, gpointer unused) {
  Meeting *self = get_meeting(host);
  if (oz_meeting_is_at_bookmark(host)) {
    if (oz_feature_host_get_folder_page(host) != NULL)
      oz_feature_host_show_folder_page(host, NULL, NULL);
    oz_view_place_apply(oz_feature_host_get_state(host), self->bookmark->view);
  }
  read_ahead(self);
  oz_feature_host_update(host);
}

void oz_meeting_go_to(OzFeatureHost *host, guint place) {
  Meeting *self = get_meeting(host);
  self->bookmark = self->playlist->bookmarks->pdata[place];
  if (shows_review(self, self->bookmark)) {
    oz_review_open_cancel(host);
    show_bookmark(host, NULL);
  } else {
    oz_review_open(host, self->bookmark->review, show_bookmark);
  }
}

static gboolean has_next_cb(gpointer self) {
  return find_place(self) + 1 < count_bookmarks(self);
}

static gboolean has_previous_cb(gpointer self) {
  return find_place(self) > 0;
}

static void next_cb(gpointer self) {
  oz_meeting_go_to(((Meeting *)self)->host, find_place(self) + 1);
}

static void previous_cb(gpointer self) {
  oz_meeting_go_to(((Meeting *)self)->host, find_place(self) - 1);
}

/* A presenter's remote control sends these two keys. */
static gboolean key_pressed_cb(Meeting *self, guint key, guint code, GdkModifierType modifiers) {
  if (count_bookmarks(self) == 0 || (key != GDK_KEY_Page_Down && key != GDK_KEY_Page_Up) ||
      (modifiers & gtk_accelerator_get_default_mod_mask()) != 0 ||
      !oz_state_get_presenting(oz_feature_host_get_state(self->host)))
    return FALSE;
  gtk_widget_activate_action(
      GTK_WIDGET(self->host),
      key == GDK_KEY_Page_Down ? "win.next-bookmark" : "win.previous-bookmark", NULL);
  return TRUE;
}

/* The file */

/* Each change is written by a worker of its own, and the latest must win. */
typedef struct {
  char *text;
  guint64 number;
} Writing;

static void writing_free(gpointer data) {
  g_free(((Writing *)data)->text);
  g_free(data);
}

static gboolean write_playlist(gpointer data, const char *path, GError **error) {
  static GMutex lock;
  static guint64 last_number;
  static guint last_path;
  const Writing *writing = data;
  gboolean is_written = TRUE;
  g_mutex_lock(&lock);
  if (writing->number > last_number || g_str_hash(path) != last_path) {
    last_number = writing->number;
    last_path = g_str_hash(path);
    is_written = oz_review_format_write(writing->text, path, error);
  }
  g_mutex_unlock(&lock);
  return is_written;
}

void oz_meeting_changed(OzFeatureHost *host) {
  static guint64 n_changes;
  Meeting *self = get_meeting(host);
  Writing *writing = g_new(Writing, 1);
  *writing = (Writing){oz_playlist_print(self->playlist), ++n_changes};
  oz_feature_host_save_file(host, self->playlist->path, _("Could Not Save the Playlist"),
                            write_playlist, writing, writing_free);
  if (find_place(self) < 0)
    self->bookmark = NULL;
  read_ahead(self);
  oz_feature_host_update(host);
}

void oz_meeting_close(OzFeatureHost *host) {
  Meeting *self = get_meeting(host);
  oz_playlist_dialog_dismiss(host);
  g_clear_pointer(&self->playlist, oz_playlist_free);
  self->bookmark = NULL;
  oz_review_open_read_ahead(host, NULL);
}

typedef struct {
  char *path;
  OzPlaylist *playlist;
} Reading;

static void reading_free(gpointer data) {
  Reading *reading = data;
  g_free(reading->path);
  g_clear_pointer(&reading->playlist, oz_playlist_free);
  g_free(reading);
}

static void read_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Reading *reading = data;
  reading->playlist = oz_playlist_read(reading->path, error);
}

static void read_cb(gpointer host, gpointer data, const GError *error) {
  if (error != NULL) {
    oz_feature_host_show_error(host, _("Could Not Open the Playlist"), error->message);
  } else {
    oz_meeting_close(host);
    get_meeting(host)->playlist = g_steal_pointer(&((Reading *)data)->playlist);
    if (count_bookmarks(get_meeting(host)) > 0)
      oz_meeting_go_to(host, 0);
    else
      oz_playlist_dialog_present(host);
  }
  oz_feature_host_update(host);
}

void oz_meeting_open(OzFeatureHost *host, const char *path) {
  static const OzJobKind kind = {read_worker, read_cb, reading_free};
  Reading *reading = g_new(Reading, 1);
  *reading = (Reading){g_strdup(path), NULL};
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->opening, _("Opening…"),
                                 &kind, host, reading);
}

/* Adding a bookmark */

static void add_bookmark(Meeting *self) {
  OzFeatureHost *host = self->host;
  self->bookmark = oz_playlist_add(self->playlist, oz_review_save_get_path(host),
                                   oz_view_place_take(oz_feature_host_get_state(host)));
  oz_meeting_changed(host);
}

static void start_playlist(gpointer data, const char *path) {
  Meeting *self = data;
  oz_meeting_close(self->host);
  self->playlist = oz_playlist_new(path);
  add_bookmark(self);
}

static void path_chosen_cb(gpointer self, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_feature_host_complete_target(((Meeting *)self)->host, path, OZ_PLAYLIST_SUFFIX,
                                    start_playlist, self);
}

static void review_saved_cb(OzFeatureHost *host, gpointer unused) {
  Meeting *self = get_meeting(host);
  if (self->playlist != NULL) {
    add_bookmark(self);
    return;
  }
  /* Translators: the name of a playlist's file. */
  g_autofree char *name = g_strconcat(_("meeting"), OZ_PLAYLIST_SUFFIX, NULL);
  OzFileChooser *chooser = oz_feature_host_new_chooser(
      host, _("Start a Playlist"), OZ_CHOOSE_TARGET, name, path_chosen_cb, self);
  oz_file_chooser_add_filter(chooser, _("Playlists"), &OZ_PLAYLIST_SUFFIX[1]);
  oz_file_chooser_present(chooser);
}

/* The bookmark must find in the review all that is on view now. */
static void add_cb(gpointer self) {
  oz_review_save_all(((Meeting *)self)->host, review_saved_cb);
}

static gboolean can_edit_cb(gpointer data) {
  const Meeting *self = data;
  return self->playlist != NULL && !oz_state_get_presenting(oz_feature_host_get_state(self->host));
}

static gboolean can_add_cb(gpointer data) {
  const Meeting *self = data;
  return count_bookmarks(self) < OZ_MOST_BOOKMARKS &&
         oz_feature_host_get_jobs(self->host)->saving == NULL &&
         !oz_state_get_presenting(oz_feature_host_get_state(self->host));
}

static void edit_cb(gpointer self) {
  oz_playlist_dialog_present(((Meeting *)self)->host);
}

void oz_meeting_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"add-bookmark", N_("_Bookmark for a Meeting"), "<Control><Shift>l", OZ_MENU_MAIN,
       .run = add_cb, can_add_cb, .needs_finished_edits = TRUE},
      {"playlist", N_("Play_list…"), "<Shift>F5", OZ_MENU_MAIN, .needs_no_case = TRUE, edit_cb,
       can_edit_cb, .needs_finished_edits = TRUE},
      {"next-bookmark", N_("Next Bookmark"), "<Alt>Page_Down", .needs_no_case = TRUE, next_cb,
       has_next_cb, .needs_finished_edits = TRUE},
      {"previous-bookmark", N_("Previous Bookmark"), "<Alt>Page_Up", .needs_no_case = TRUE,
       previous_cb, has_previous_cb, .needs_finished_edits = TRUE},
  };
  Meeting *self = g_new0(Meeting, 1);
  self->host = host;
  g_object_set_data_full(G_OBJECT(host), KEY, self, g_free);
  oz_feature_host_add_commands(host, _("Meetings"), commands, G_N_ELEMENTS(commands), self);
  GtkEventController *keys = gtk_event_controller_key_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(key_pressed_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(host), keys);
  g_signal_connect(host, "closing", G_CALLBACK(oz_meeting_close), NULL);
}
