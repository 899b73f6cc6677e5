/* The bookmarks of a meeting, in their order. docs/development/stored-formats.md has the file's
 * format. */
#pragma once

#include "engine/review/oz-review-format.h"

#define OZ_MOST_BOOKMARKS 1000

/* A place in a saved review. */
typedef struct {
  char *review;     /* its path */
  char *caption;    /* or NULL */
  JsonObject *view; /* as the review's own, which NULL stands for */
} OzBookmark;

typedef struct {
  char *path;
  GPtrArray *bookmarks; /* OzBookmark */
} OzPlaylist;

OzPlaylist *oz_playlist_new(const char *path);
OzPlaylist *oz_playlist_read(const char *path, GError **error);
void oz_playlist_free(OzPlaylist *self);

/* At the end. Takes `view`. */
OzBookmark *oz_playlist_add(OzPlaylist *self, const char *review, JsonObject *view);

/* The file's text, for oz_review_format_write(). */
char *oz_playlist_print(const OzPlaylist *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPlaylist, oz_playlist_free)
