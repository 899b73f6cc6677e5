#include "engine/cohort/oz-shared-folder.h"

#include <glib/gstdio.h>

#include "engine/os/oz-folder.h"

#define OWNER_ONLY_DELETES 01000 /* as in /tmp, which is nobody's team folder */
#define GROUP_WRITES 020
#define ALL_WRITE 002

void oz_shared_folder_share(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  GStatBuf above, own;
  if (g_stat(folder, &above) != 0 || g_stat(path, &own) != 0 || above.st_mode & OWNER_ONLY_DELETES)
    return;
  const unsigned shared = (above.st_mode & GROUP_WRITES && own.st_gid == above.st_gid ? 070 : 0) |
                          (above.st_mode & ALL_WRITE ? 007 : 0);
  const unsigned wanted =
      above.st_mode & shared & (g_file_test(path, G_FILE_TEST_IS_DIR) ? 077 : 066);
  if ((own.st_mode & wanted) != wanted)
    g_chmod(path, (int)((own.st_mode & 07777) | wanted));
}

gboolean oz_shared_folder_make(const char *folder, GError **error) {
  if (g_file_test(folder, G_FILE_TEST_IS_DIR))
    return TRUE;
  g_autofree char *above = g_path_get_dirname(folder);
  /* A failure further up is told below, under the name that was asked for. */
  if (!g_str_equal(above, folder))
    oz_shared_folder_make(above, NULL);
  if (!oz_folder_make(folder, OZ_FOLDER_ORDINARY, error))
    return FALSE;
  oz_shared_folder_share(folder);
  return TRUE;
}

gboolean oz_shared_folder_make_for(const char *path, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  return oz_shared_folder_make(folder, error);
}
