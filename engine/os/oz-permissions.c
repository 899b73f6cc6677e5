#include "engine/os/oz-permissions.h"

#include <sys/stat.h>

gboolean oz_permissions_make_private(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && chmod(path, S_ISDIR(status.st_mode) ? 0700 : 0600) == 0;
}

void oz_permissions_follow_folder(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  struct stat above, own;
  /* A sticky folder, such as /tmp, is nobody's team folder. */
  if (stat(folder, &above) != 0 || stat(path, &own) != 0 || above.st_mode & S_ISVTX)
    return;
  const mode_t shared = (above.st_mode & S_IWGRP && own.st_gid == above.st_gid ? S_IRWXG : 0) |
                        (above.st_mode & S_IWOTH ? S_IRWXO : 0);
  const mode_t wanted = above.st_mode & shared & (S_ISDIR(own.st_mode) ? 077 : 066);
  if ((own.st_mode & wanted) != wanted)
    chmod(path, (own.st_mode & 07777) | wanted);
}
