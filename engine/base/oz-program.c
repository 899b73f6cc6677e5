#include "config.h"

#include "base/oz-program.h"

#include <libintl.h>
#include <locale.h>

/* The tests lie this many names below the build folder. */
#define DEEPEST_PROGRAM 3

void oz_program_init(void) {
  g_autofree char *translations = oz_program_folder("po", OZ_LOCALE_DIR);
  setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, translations);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

char *oz_program_folder(const char *in_build, const char *installed) {
  g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
  for (int level = 0; path != NULL && level < DEEPEST_PROGRAM; level++) {
    g_autofree char *child = g_steal_pointer(&path);
    path = g_path_get_dirname(child);
    g_autofree char *marker = g_build_filename(path, "organza-uninstalled", NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
      return g_build_filename(path, in_build, NULL);
  }
  return g_strdup(installed);
}
