/* This program links oz-single-file.c, as those in the single file do. */
#include <libintl.h>

#include "engine/os/oz-program.h"
#include "tests/support/oz-test.h"

static void test_libraries_are_led(void) {
  g_setenv("GIO_MODULE_DIR", "/theirs", TRUE);
  g_setenv("GTK_PATH", "/theirs", TRUE);
  g_setenv("GTK_PATHS", "/theirs", TRUE);
  g_autofree char *modules = oz_program_folder("lib/gio-modules", NULL);
  g_assert_cmpstr(g_getenv("GIO_MODULE_DIR"), ==, modules);
  g_assert_null(g_getenv("GTK_PATH"));
  g_assert_cmpstr(g_getenv("GTK_PATHS"), ==, "/theirs");

  g_autofree char *translations = oz_program_folder("share/locale", NULL);
  g_assert_cmpstr(bindtextdomain("library", "/usr/share/locale"), ==, translations);
  g_assert_cmpstr(bindtextdomain("library", "/theirs"), ==, "/theirs");
}

static void test_children_inherit_nothing(void) {
  g_setenv("GIO_MODULE_DIR", "/theirs", TRUE);
  g_unsetenv("FONTCONFIG_FILE");
  g_assert_nonnull(g_getenv("FONTCONFIG_FILE"));
  /* GLib's launchers start from a copy of the environment, as this does. */
  g_auto(GStrv) environment = g_get_environ();
  char *arguments[] = {"/bin/sh", "-c", "echo $GIO_MODULE_DIR $FONTCONFIG_FILE", NULL};
  g_autofree char *output = NULL;
  g_assert_true(g_spawn_sync(NULL, arguments, environment, G_SPAWN_DEFAULT, NULL, NULL, &output,
                             NULL, NULL, NULL));
  g_assert_cmpstr(output, ==, "/theirs\n");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/single-file/libraries-are-led", test_libraries_are_led);
  g_test_add_func("/single-file/children-inherit-nothing", test_children_inherit_nothing);
  return g_test_run();
}
