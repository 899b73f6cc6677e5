#include "config.h"

#include "engine/os/oz-program.h"

#include <libintl.h>
#include <link.h>
#include <locale.h>
#include <unistd.h>

#include "engine/os/oz-file-stamp.h"

/* The tests lie this many names below the build folder. */
#define DEEPEST_PROGRAM 5

void oz_program_init(void) {
  g_autofree char *translations = oz_program_folder("po", OZ_LOCALE_DIR);
  setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, translations);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

char *oz_program_get_path(GError **error) {
  return g_file_read_link("/proc/self/exe", error);
}

static int describe_library_cb(struct dl_phdr_info *info, size_t size, void *text) {
  const char *path = *info->dlpi_name != '\0' ? info->dlpi_name : "/proc/self/exe";
  const OzFileStamp stamp = oz_file_stamp_take(path);
  g_string_append_printf(text, "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", path, stamp.size,
                         stamp.modified);
  return 0;
}

char *oz_program_describe_libraries(void) {
  GString *text = g_string_new(NULL);
  dl_iterate_phdr(describe_library_cb, text);
  return g_string_free(text, FALSE);
}

gboolean oz_program_has_terminal(void) {
  return isatty(STDERR_FILENO);
}

static char *find_build_folder(const char *program) {
  g_autofree char *path = g_strdup(program);
  for (int level = 0; level < DEEPEST_PROGRAM; level++) {
    g_autofree char *child = g_steal_pointer(&path);
    path = g_path_get_dirname(child);
    g_autofree char *marker = g_build_filename(path, "organza-uninstalled", NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
  return NULL;
}

/* An installation can be moved as a whole. A program that was copied out of one stays with the
 * prefix that it was built for. */
static char *find_prefix(const char *program) {
  const char *const places[] = {"/" OZ_BIN_DIR, "/" OZ_BACKEND_DIR};
  g_autofree char *folder = g_path_get_dirname(program);
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    if (!g_str_has_suffix(folder, places[i]))
      continue;
    g_autofree char *prefix = g_strndup(folder, strlen(folder) - strlen(places[i]) + 1);
    g_autofree char *backends = g_canonicalize_filename(OZ_BACKEND_DIR, prefix);
    if (g_file_test(backends, G_FILE_TEST_IS_DIR))
      return g_steal_pointer(&prefix);
  }
  return g_strdup(OZ_PREFIX);
}

char *oz_program_folder(const char *in_build, const char *installed) {
  g_autofree char *program = oz_program_get_path(NULL);
  if (program == NULL)
    return g_canonicalize_filename(installed, OZ_PREFIX);
  g_autofree char *build = find_build_folder(program);
  if (build != NULL)
    return g_build_filename(build, in_build, NULL);
  g_autofree char *prefix = find_prefix(program);
  return g_canonicalize_filename(installed, prefix);
}
