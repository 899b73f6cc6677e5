/* What a path leads to. */
#pragma once

#include <glib.h>

/* Bytes that hold any path that can be opened, with its terminator. */
#define OZ_PATH_SIZE 4096

/* The absolute path with no symbolic link in it, or NULL if there is no such file. */
char *oz_path_resolve(const char *path);

/* FALSE only if the name is known to be free. A symbolic link to nothing takes its name too. */
gboolean oz_path_is_taken(const char *path);

/* Whether both exist and are one file, whatever links lead to it. */
gboolean oz_path_is_same_file(const char *a, const char *b);

/* Whether it lies among the retrieved studies, which is no place to suggest for a user's work. */
gboolean oz_path_is_in_cache(const char *path);

/* Whether we may write there. What its owner has made read-only is so for root too. */
gboolean oz_path_is_writable(const char *path);
