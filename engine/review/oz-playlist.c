#include "engine/review/oz-playlist.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/case/oz-findings.h"

#define FORMAT "organza-playlist"
#define VERSION 1

static void bookmark_free(gpointer data) {
  OzBookmark *bookmark = data;
  g_free(bookmark->review);
  g_free(bookmark->caption);
  g_clear_pointer(&bookmark->view, json_object_unref);
  g_free(bookmark);
}

OzPlaylist *oz_playlist_new(const char *path) {
  OzPlaylist *self = g_new(OzPlaylist, 1);
  *self = (OzPlaylist){g_canonicalize_filename(path, NULL),
                       g_ptr_array_new_with_free_func(bookmark_free)};
  return self;
}

void oz_playlist_free(OzPlaylist *self) {
  g_ptr_array_unref(self->bookmarks);
  g_free(self->path);
  g_free(self);
}

OzBookmark *oz_playlist_add(OzPlaylist *self, const char *review, JsonObject *view) {
  OzBookmark *bookmark = g_new(OzBookmark, 1);
  *bookmark = (OzBookmark){g_strdup(review), NULL, view};
  g_ptr_array_add(self->bookmarks, bookmark);
  return bookmark;
}

static gboolean read_bookmark(OzPlaylist *self, JsonObject *entry) {
  g_autofree char *review = oz_review_format_get_path(entry, "review", self->path);
  JsonObject *view = oz_json_object(entry, "view", NULL);
  if (review == NULL)
    return FALSE;
  OzBookmark *bookmark = oz_playlist_add(self, review, view != NULL ? json_object_ref(view) : NULL);
  oz_findings_set_text(&bookmark->caption, oz_json_string(entry, "caption", NULL));
  return TRUE;
}

OzPlaylist *oz_playlist_read(const char *path, GError **error) {
  g_autoptr(JsonObject) object = oz_review_format_read(path, FORMAT, VERSION, error);
  if (object == NULL)
    return NULL;
  g_autoptr(OzPlaylist) self = oz_playlist_new(path);
  JsonArray *entries = oz_json_objects(object, "bookmarks", NULL);
  gboolean valid = entries != NULL && json_array_get_length(entries) <= OZ_MOST_BOOKMARKS;
  for (guint i = 0; valid && i < json_array_get_length(entries); i++)
    valid = read_bookmark(self, json_array_get_object_element(entries, i));
  if (valid)
    return g_steal_pointer(&self);
  oz_fail(error, OZ_ERROR_CORRUPT, _("The entry “%s” is missing or invalid"), "bookmarks");
  oz_error_name_file(error, path);
  return NULL;
}

char *oz_playlist_print(const OzPlaylist *self) {
  g_autoptr(JsonObject) object = oz_review_format_new(FORMAT, VERSION);
  JsonArray *entries = json_array_new();
  json_object_set_array_member(object, "bookmarks", entries);
  for (guint i = 0; i < self->bookmarks->len; i++) {
    const OzBookmark *bookmark = self->bookmarks->pdata[i];
    JsonObject *entry = json_object_new();
    oz_review_format_set_path(entry, "review", bookmark->review, self->path);
    if (bookmark->caption != NULL)
      json_object_set_string_member(entry, "caption", bookmark->caption);
    if (bookmark->view != NULL)
      json_object_set_object_member(entry, "view", json_object_ref(bookmark->view));
    json_array_add_object_element(entries, entry);
  }
  return oz_review_format_print(object);
}
