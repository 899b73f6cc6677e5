#include "engine/os/oz-path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/os/oz-file.h"

G_STATIC_ASSERT(OZ_PATH_SIZE >= PATH_MAX);

char *oz_path_resolve(const char *path) {
  return realpath(path, NULL);
}

gboolean oz_path_is_taken(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 || errno != ENOENT;
}

gboolean oz_path_is_same_file(const char *a, const char *b) {
  OzFileInfo first, second;
  return oz_file_query(a, &first) && oz_file_query(b, &second) && first.device == second.device &&
         first.number == second.number;
}

gboolean oz_path_is_writable(const char *path) {
  struct stat status;
  return access(path, W_OK) == 0 && stat(path, &status) == 0 &&
         (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0;
}

gboolean oz_path_is_in_cache(const char *path) {
  g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "organza", "pacs/", NULL);
  return g_str_has_prefix(path, cache);
}
