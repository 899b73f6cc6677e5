/* What the window's program does before it needs a display. */
#include "config.h"

#include <sys/wait.h>

#include "tests/support/oz-test.h"

static void check_run(const char *arguments, int status, const char *out, const char *err) {
  g_autofree char *program = g_shell_quote(g_test_get_filename(G_TEST_BUILT, "organza", NULL));
  g_autofree char *command =
      g_strdup_printf("env -u DISPLAY -u WAYLAND_DISPLAY LC_ALL=C %s %s", program, arguments);
  g_autofree char *printed = NULL, *complained = NULL;
  int wait_status;
  g_assert_true(g_spawn_command_line_sync(command, &printed, &complained, &wait_status, NULL));
  g_assert_true(WIFEXITED(wait_status));
  g_assert_cmpint(WEXITSTATUS(wait_status), ==, status);
  g_assert_true(g_pattern_match_simple(out, printed));
  g_assert_true(g_pattern_match_simple(err, complained));
}

static void test_version_and_help(void) {
  check_run("--version", 0, "organza " OZ_VERSION "\n", "");
  check_run("--help", 0, "*[IMAGE]*--truth*", "");
}

static void test_wrong_usage(void) {
  check_run("--colour", 2, "", "*--colour*");
  check_run("a.nii --mask", 2, "", "*--mask*");
  check_run("a.nii b.nii", 2, "", "*one image*");
  check_run("--each a.nii b.nii --mask c.nii", 2, "", "*only images*");
  check_run("--truth b.nii", 2, "", "*need an image*");
  check_run("--demo a.nii", 2, "", "*--demo*");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/arguments/version-and-help", test_version_and_help);
  g_test_add_func("/arguments/wrong-usage", test_wrong_usage);
  return g_test_run();
}
