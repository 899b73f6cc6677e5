/* What the files of reviews and of playlists have in common: versioned JSON, in which paths are
 * relative to the file, so that a folder can be moved or copied whole. */
#pragma once

#include "engine/base/oz-json.h"

#define OZ_REVIEW_SUFFIX ".organza"
#define OZ_PLAYLIST_SUFFIX ".organza-playlist"

/* Whatever the case of its letters. FALSE for NULL. */
gboolean oz_review_format_has_suffix(const char *path, const char *suffix);

/* `format` is the name by which a file says what it is. Errors name the file. */
JsonObject *oz_review_format_new(const char *format, int version);
JsonObject *oz_review_format_read(const char *path, const char *format, int newest_version,
                                  GError **error);
char *oz_review_format_print(JsonObject *object);
gboolean oz_review_format_write(const char *text, const char *path, GError **error);

/* `holder` is the path of the file that the object is in. Getting gives an absolute path, or NULL
 * for a member that is absent or holds none. */
void oz_review_format_set_path(JsonObject *object, const char *name, const char *path,
                               const char *holder);
char *oz_review_format_get_path(JsonObject *object, const char *name, const char *holder);

/* Where `path` would be if it had moved along with a file that has gone from `from` to `to`. */
char *oz_review_format_follow_move(const char *path, const char *from, const char *to);
