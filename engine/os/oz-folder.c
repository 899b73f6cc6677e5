#include "engine/os/oz-folder.h"

#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-errno.h"

gboolean oz_folder_make(const char *folder, OzFolderAccess access, GError **error) {
  if (g_mkdir_with_parents(folder, access == OZ_FOLDER_PRIVATE ? 0700 : 0777) == 0)
    return TRUE;
  oz_fail_errno(error, errno);
  oz_error_name_file(error, folder);
  return FALSE;
}

gboolean oz_folder_make_for(const char *path, OzFolderAccess access, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  return oz_folder_make(folder, access, error);
}

void oz_folder_remove(const char *folder) {
  g_autoptr(GDir) entries =
      g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(folder, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    oz_folder_remove(path);
  }
  (void)g_remove(folder);
}

gboolean oz_folder_has_match(const char *folder, const char *pattern) {
  g_auto(GStrv) parts = g_strsplit(pattern, "/", 2);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    if (name[0] == '.' || !g_pattern_match_simple(parts[0], valid))
      continue;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (parts[1] == NULL || oz_folder_has_match(path, parts[1]))
      return TRUE;
  }
  return FALSE;
}
