/* Goes through the window's tools, pages, popovers and dialogs. Every control must have an
 * accessible name and work from the keyboard, and every window must fit on a small screen. */
#include "tests/support/oz-cases.h"
#include "tests/support/oz-controls.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-state-scans.h"

#define HOST OZ_FEATURE_HOST(window)
#define SCREEN_WIDTH 1366
#define SCREEN_HEIGHT 700 /* which leaves room for the desktop's own bars */

static int check(gpointer top) {
  int width, height;
  oz_user_wait_for_paint(top);
  gtk_widget_measure(top, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  gtk_widget_measure(top, GTK_ORIENTATION_VERTICAL,
                     MAX(width, gdk_surface_get_width(gtk_native_get_surface(top))), &height, NULL,
                     NULL, NULL);
  if (width > SCREEN_WIDTH || height > SCREEN_HEIGHT)
    g_test_fail_printf("%s needs %d x %d pixels", gtk_window_get_title(top), width, height);
  return oz_controls_check(top);
}

static gboolean is_enabled(const char *action) {
  return g_action_group_get_action_enabled(G_ACTION_GROUP(window), action);
}

static void activate(const char *action) {
  g_test_message("%s", action);
  OZ_WAIT_UNTIL(is_enabled(action));
  g_action_group_activate_action(G_ACTION_GROUP(window), action, NULL);
}

static GtkWindow *find_dialog(void) {
  GListModel *toplevels = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(toplevels); i++) {
    g_autoptr(GtkWindow) each = g_list_model_get_item(toplevels, i);
    if (gtk_widget_get_mapped(GTK_WIDGET(each)) && !OZ_IS_WINDOW(each))
      return each;
  }
  return NULL;
}

static void check_dialog(const char *action) {
  activate(action);
  OZ_WAIT_UNTIL(find_dialog() != NULL);
  g_assert_cmpint(check(find_dialog()), >, 0);
  /* The first would open GTK's inspector, which would then be found as a dialog. */
  oz_user_do("key ctrl+shift+d Escape");
  OZ_WAIT_UNTIL(find_dialog() == NULL);
  oz_user_focus(window);
}

static void check_dialogs(const char *actions) {
  g_auto(GStrv) each = g_strsplit(actions, " ", 0);
  for (char **action = each; *action != NULL; action++)
    check_dialog(*action);
}

static void start(void) {
  oz_test_window_start();
  gtk_window_set_default_size(GTK_WINDOW(window), SCREEN_WIDTH, SCREEN_HEIGHT);
}

static void start_with_truth(int n_frames) {
  start();
  oz_test_window_set_scan(oz_test_cyst_image(n_frames), "scan.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(n_frames, 0), OZ_ROLE_MASK, "mask.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(n_frames, 2), OZ_ROLE_TRUTH, "truth.nii");
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
  oz_state_go_to(state, OZ_ROLE_MASK, CYST);
}

static void test_start_page(void) {
  start();
  g_assert_cmpint(check(window), >, 10);
  check_dialogs("models open-pacs");
  oz_test_window_close();
}

static void test_tools(void) {
  start_with_truth(1);
  for (guint i = 0; i < window->tools->len; i++) {
    const char *tool = ((const OzTool *)window->tools->pdata[i])->id;
    g_test_message("%s", tool);
    oz_feature_host_choose_tool(HOST, tool);
    check(window);
  }
  oz_test_window_destroy();
}

static void test_pages_and_dialogs(void) {
  start_with_truth(3);
  activate("metrics");
  g_assert_cmpint(check(window), >, 100);
  activate("metrics");
  activate("add-key-image");
  activate("measurements");
  oz_feature_host_dismiss_toast(HOST);
  OZ_WAIT_UNTIL(!sees("*key image*"));
  OZ_WAIT_UNTIL(sees("1 Lesion*"));
  activate("accept-lesion");
  check(window);
  check_dialogs("name-lesion pair-structures add-structure change-structure merge-structure export "
                "export-video comment-report height-and-weight quit");
  activate("present");
  check(window);
  activate("present");
  oz_state_set_hide_identity(state, FALSE);
  oz_document_discard(oz_feature_host_get_document(HOST));
  oz_test_window_destroy();
}

static void test_several_scans(void) {
  g_autoptr(OzImage) image = oz_test_cyst_image(1);
  const OzAlignment alignment = oz_alignment_by_position();
  const OzSecondScanRequest request = {oz_cases_path("second.nii"), NULL, &alignment};
  g_assert_true(oz_io_save_image(image, request.path, NULL, NULL));
  start_with_truth(1);
  oz_test_window_set_mask(oz_test_cyst_mask(1, 4), OZ_ROLE_MASK, "other.nii");
  oz_feature_host_open_prior(HOST, &request);
  oz_feature_host_fuse(HOST, &request);
  OZ_WAIT_UNTIL(oz_state_has_prior(state) && oz_state_get_fusion(state) != NULL);
  check(window);

  /* The most pictures that there can be in a row. */
  g_object_set(oz_state_get_display(state), "layout", OZ_PANE_LAYOUT_FOUR, "truth-style",
               OZ_TRUTH_BESIDE, NULL);
  check(window);
  oz_state_set_presenting(state, TRUE);
  check(window);
  oz_state_set_presenting(state, FALSE);
  oz_state_set_hide_identity(state, FALSE);
  oz_test_window_destroy();
}

static void test_cohort(void) {
  for (int i = 0; i < 2; i++) {
    g_autofree char *scan = g_strdup_printf("in/images/%d.nii", i);
    g_autofree char *truth = g_strdup_printf("in/labels/%d.nii", i);
    g_autofree char *mask = g_strdup_printf("in/predictions/%d.nii", i);
    oz_cases_write_scan(scan, i, 1);
    oz_cases_write_bar(truth, 12);
    oz_cases_write_bar(mask, 8 + i);
  }
  /* So that the check of the masks has something to list. */
  oz_cases_write_text("in/predictions/1.nii", "Not a mask");
  start();
  oz_feature_host_open(HOST, &(OzOpenRequest){.image = (char *)oz_cases_path("in")});
  OZ_WAIT_UNTIL(sees("*Scored 1 of 2*"));
  check(window);
  check_dialogs("set-annotator edit-protocol check-cohort");
  activate("next-case");
  OZ_WAIT_UNTIL(oz_feature_host_shows_case(HOST));
  check(window);
  oz_test_window_close();
}

/* The panes' own keys, such as Space and the arrows, must leave the focused control its due. */
static void test_keys_reach_the_focus(void) {
  start_with_truth(1);
  /* A pointer that rests on a pane must not take the keys back. */
  oz_user_point_at(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_CORONAL)), 100, 100);
  OZ_WAIT_UNTIL(gtk_widget_has_focus(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_CORONAL))));
  GtkWidget *all = oz_user_find(window, "all_check");
  for (int n_tabs = 0; gtk_window_get_focus(GTK_WINDOW(window)) != all; n_tabs++) {
    const GtkWidget *before = gtk_window_get_focus(GTK_WINDOW(window));
    g_assert_cmpint(n_tabs, <, 30);
    oz_user_do("key Tab");
    OZ_WAIT_UNTIL(gtk_window_get_focus(GTK_WINDOW(window)) != before);
  }
  oz_user_do("key space");
  OZ_WAIT_UNTIL(!gtk_check_button_get_active(GTK_CHECK_BUTTON(all)));
  const char *const keys[] = {"space", "Tab", "Tab", "End", "Return"};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    oz_user_do("key %s", keys[i]);
    oz_user_wait_for_paint(window);
  }
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_MASK) == NODE);
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_controls_init();
  oz_test_init(&argc, &argv);
  g_test_add_func("/controls/start-page", test_start_page);
  g_test_add_func("/controls/tools", test_tools);
  g_test_add_func("/controls/pages-and-dialogs", test_pages_and_dialogs);
  g_test_add_func("/controls/several-scans", test_several_scans);
  g_test_add_func("/controls/cohort", test_cohort);
  g_test_add_func("/controls/keys-reach-the-focus", test_keys_reach_the_focus);
  return oz_test_window_run_tests();
}
