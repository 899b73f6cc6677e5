/* The window takes up every setting that a release has stored. Needs an X server. */
#include "tests/support/oz-test-window.h"

/* Puts the file where GSettings' key file back end looks for it. */
static void install_settings(void) {
  g_autofree char *released =
      g_test_build_filename(G_TEST_DIST, "releases/0e90d49/settings.ini", NULL);
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "glib-2.0/settings", NULL);
  g_autofree char *path = g_build_filename(folder, "keyfile", NULL), *text = NULL;
  g_assert_true(g_file_get_contents(released, &text, NULL, NULL));
  g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void test_every_key(void) {
  oz_test_window_create();
  int width, height;
  gtk_window_get_default_size(GTK_WINDOW(window), &width, &height);
  g_assert_cmpint(width, ==, 1111);
  g_assert_cmpint(height, ==, 666);
  g_assert_true(gtk_window_is_maximized(GTK_WINDOW(window)));
  g_assert_false(gtk_widget_get_visible(window->side_bar));

  const OzDisplaySettings *display = oz_state_get_display(state);
  g_assert_cmpint(display->layout, ==, OZ_PANE_LAYOUT_3D);
  g_assert_cmpint(display->style, ==, OZ_STYLE_BOTH);
  g_assert_cmpint(display->truth_style, ==, OZ_TRUTH_BESIDE);
  g_assert_cmpfloat(display->opacity, ==, 0.75);
  g_assert_false(display->show_crosshair);
  g_assert_true(display->show_names);

  gtk_window_present(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(sees("first.nii.gz") && sees("second scan.nii"));
  oz_test_window_close();
}

int main(int argc, char **argv) {
  g_setenv("GSETTINGS_BACKEND", "keyfile", TRUE);
  oz_test_init(&argc, &argv);
  install_settings();
  g_test_add_func("/settings/every-key", test_every_key);
  return oz_test_window_run_tests();
}
