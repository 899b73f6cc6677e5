/* What must hold however quick the user is, and however busy the machine. Needs an X server and
 * xdotool. */
#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"
#include "tests/support/oz-x11.h"
#include "ui/edit/oz-edit.h"

/* Each takes the place of one that is still appearing. */
static void test_quick_toasts(void) {
  oz_test_window_start_with_mask();
  g_assert_true(adw_get_enable_animations(GTK_WIDGET(window)));
  for (int i = 0; i < 60; i++) {
    g_autofree char *text = g_strdup_printf("<b>Note %d", i);
    oz_feature_host_show_toast(OZ_FEATURE_HOST(window), text);
    oz_user_wait_for_paint(window);
    OZ_WAIT_UNTIL(sees(text));
  }
  g_assert_false(sees("<b>Note 58"));
  GtkWidget *close = gtk_widget_get_next_sibling(oz_user_find(window, "toast_label"));
  oz_user_click(close);
  OZ_WAIT_UNTIL(!sees("<b>Note*"));
  oz_feature_host_show_toast(OZ_FEATURE_HOST(window), "The window closes under this one");
  oz_test_window_close();
}

static void test_leaving_an_empty_number(void) {
  oz_test_window_start_with_mask();
  oz_user_do("key Insert");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Add a Structure") != NULL);
  GtkWidget *dialog = oz_user_find_dialog("Add a Structure");
  oz_user_focus(dialog);
  oz_user_do("key Tab BackSpace");
  OZ_WAIT_UNTIL(!gtk_widget_is_sensitive(oz_user_find_button(dialog, "Add")));
  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Add a Structure") == NULL);
  g_assert_cmpuint(oz_state_get_table(state)->len, ==, 2);
  oz_test_window_close();
}

/* The comparison still has its score. */
static void test_deleting_what_the_truth_lacks(void) {
  oz_test_window_start_with_mask();
  OzMask *mask = oz_test_cyst_mask(1, 0);
  mask->labels[0][0] = 3;
  oz_mask_set_structure(mask, oz_structure_new(3));
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "second.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_TRUTH, "truth.nii");
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
  g_autoptr(GArray) before = oz_structure_table_new(oz_state_get_case(state), 0);
  g_assert_cmpuint(before->len, ==, 3);
  oz_state_select(state, OZ_ROLE_MASK, 3);
  g_assert_true(
      oz_editor_remove_structure(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), 3, 0, NULL));
  g_assert_cmpuint(oz_state_get_table(state)->len, ==, 2);
  gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

/* Returns how many icons the code and templates at this path name. */
static int check_icons(GtkIconTheme *theme, const char *path) {
  int count = 0;
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    count += check_icons(theme, child);
  }
  if (!g_str_has_suffix(path, ".c") && !g_str_has_suffix(path, ".ui"))
    return count;
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_autoptr(GRegex) icons = g_regex_new("[\\w-]+-symbolic|(?<=icon-name\">)[^<]+", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(icons, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL), count++) {
    g_autofree char *icon = g_match_info_fetch(match, 0);
    if (!gtk_icon_theme_has_icon(theme, icon))
      g_error("%s names the icon %s, which is missing", path, icon);
  }
  return count;
}

/* Runs before there is any window, since the theme misses icons that are registered later. */
static void test_icons(void) {
  GtkIconTheme *theme = gtk_icon_theme_get_for_display(gdk_display_get_default());
  g_assert_cmpint(check_icons(theme, g_test_get_filename(G_TEST_DIST, "..", "ui", NULL)), >, 9);
  g_assert_cmpint(check_icons(theme, g_test_get_filename(G_TEST_DIST, "..", "resources", NULL)), >,
                  9);
}

static gpointer unref_worker(gpointer object) {
  g_object_unref(object);
  return NULL;
}

static void note_thread(gpointer thread) {
  *(GThread **)thread = g_thread_self();
}

/* As the thread that loads an icon can be. GTK itself keeps no icon of this size. */
static void test_worker_holds_an_icon_last(void) {
  GtkIconPaintable *icon =
      gtk_icon_theme_lookup_icon(gtk_icon_theme_get_for_display(gdk_display_get_default()),
                                 "window-close-symbolic", NULL, 500, 1, GTK_TEXT_DIR_LTR, 0);
  GThread *freed_by = NULL;
  g_object_set_data_full(G_OBJECT(icon), "freed-by", &freed_by, note_thread);
  g_thread_join(g_thread_new("load", unref_worker, icon));
  OZ_WAIT_UNTIL(freed_by != NULL);
  g_assert_true(freed_by == g_thread_self());
}

/* As GTK 4.8 does with a popup, when their window moves at the wrong moment. */
static void test_moving_a_destroyed_popup(void) {
  oz_test_window_start_with_mask();
  Display *display = oz_x11_get_display();
  const Window popup =
      XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
  XDestroyWindow(display, popup);
  XMoveWindow(display, popup, 1, 1);
  gdk_display_sync(gdk_display_get_default());
  OZ_WAIT_UNTIL(sees("Cyst"));
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/robustness/icons", test_icons);
  g_test_add_func("/robustness/worker-holds-an-icon-last", test_worker_holds_an_icon_last);
  g_test_add_func("/robustness/quick-toasts", test_quick_toasts);
  g_test_add_func("/robustness/leaving-an-empty-number", test_leaving_an_empty_number);
  g_test_add_func("/robustness/deleting-what-the-truth-lacks", test_deleting_what_the_truth_lacks);
  g_test_add_func("/robustness/moving-a-destroyed-popup", test_moving_a_destroyed_popup);
  return oz_test_window_run_tests();
}
