#include "engine/cohort/oz-shared-folder.h"

#include "engine/os/oz-folder.h"
#include "engine/os/oz-permissions.h"

void oz_shared_folder_share(const char *path) {
  oz_permissions_follow_folder(path);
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
