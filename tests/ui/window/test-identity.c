/* With Hide Identity on, no widget holds the patient's name, ID or path. Needs an X server and
 * xdotool. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "engine/labels/oz-runs.h"
#include "tests/support/oz-cases.h"
#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test-window.h"
#include "ui/edit/oz-edit.h"

#define SECRETS "zeller|quentin|90417"

static gboolean is_secret(const char *text) {
  return text != NULL && (g_regex_match_simple(SECRETS, text, G_REGEX_CASELESS, 0) ||
                          strstr(text, g_get_home_dir()) != NULL);
}

/* In any text property, tooltips included. Closed popovers count, since a click opens them. */
static char *find_secret_in(GtkWidget *widget) {
  if (!GTK_IS_POPOVER(widget) &&
      (!gtk_widget_get_visible(widget) || !gtk_widget_get_child_visible(widget)))
    return NULL;
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(widget), &count);
  for (guint i = 0; i < count; i++) {
    g_autofree char *text = NULL;
    if (specs[i]->value_type == G_TYPE_STRING && (specs[i]->flags & G_PARAM_READABLE))
      g_object_get(widget, specs[i]->name, &text, NULL);
    if (is_secret(text))
      return g_strdup_printf("%s.%s: %s", G_OBJECT_TYPE_NAME(widget), specs[i]->name, text);
  }
  char *found = NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find_secret_in(child);
  return found;
}

static char *find_secret(void) {
  oz_user_wait_for_paint(window);
  GListModel *toplevels = gtk_window_get_toplevels();
  char *found = NULL;
  for (guint i = 0; found == NULL && i < g_list_model_get_n_items(toplevels); i++) {
    g_autoptr(GtkWidget) each = g_list_model_get_item(toplevels, i);
    if (!GTK_IS_FILE_CHOOSER(each))
      found = find_secret_in(each);
  }
  return found;
}

static void assert_hidden(void) {
  g_autofree char *found = find_secret();
  g_assert_cmpstr(found, ==, NULL);
  g_assert_true(sees("*Identity Hidden"));
}

static void assert_shown(void) {
  g_autofree char *found = find_secret();
  g_assert_nonnull(found);
}

static void act(const char *name) {
  OZ_WAIT_UNTIL(g_action_group_get_action_enabled(G_ACTION_GROUP(window), name));
  g_action_group_activate_action(G_ACTION_GROUP(window), name, NULL);
}

/* Waits for a dialog that still says `cause`, checks it, and presses `button`. */
static void check_dialog(const char *heading, const char *cause, const char *button) {
  OZ_WAIT_UNTIL(oz_user_find_dialog(heading) != NULL);
  assert_hidden();
  g_assert_true(oz_user_sees(oz_user_find_dialog(heading), cause));
  oz_user_answer(heading, button);
}

static void change_one_voxel(void) {
  g_autoptr(GArray) edit = oz_runs_new();
  oz_runs_add(edit, 0, 1, 0, CYST);
  g_assert_true(
      oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Brush", 0, edit, NULL));
}

static void open_patient(void) {
  OzImage *image = oz_test_cyst_image(1);
  image->patient_name = g_strdup("Zeller, Quentin");
  image->patient_id = g_strdup("90417");
  image->series_description = g_strdup("Zeller venous");
  g_ptr_array_add(image->warnings, g_strdup("A file was set aside: “Quentin Z 004”"));
  oz_test_window_set_scan(image, "Zeller Q");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_MASK, "Zeller first.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 1), OZ_ROLE_MASK, "90417.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 2), OZ_ROLE_TRUTH, "Quentin.nii");
}

static void test_only_the_user_turns_it_off(void) {
  oz_test_window_start();
  open_patient();
  oz_feature_host_show_toast(OZ_FEATURE_HOST(window), "Saved “Zeller.nii”");
  assert_shown();
  oz_user_do("key F5");
  OZ_WAIT_UNTIL(oz_state_get_presenting(state));
  oz_user_do("key Escape Escape Escape");
  OZ_WAIT_UNTIL(!oz_state_get_presenting(state));
  oz_user_click(GTK_WIDGET(window->warning_button));
  OZ_WAIT_UNTIL(sees("Image: A file was set aside*"));
  assert_hidden();
  g_autoptr(GVariant) check =
      g_action_group_get_action_state(G_ACTION_GROUP(window), "identity-hidden");
  g_assert_true(g_variant_get_boolean(check));
  open_patient();
  assert_hidden();

  /* The next start page would list the scan. */
  gtk_window_close(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
  oz_test_window_start();
  assert_hidden();
  g_assert_cmpint(
      g_menu_model_get_n_items(G_MENU_MODEL(oz_window_get_child(window, "recent_menu"))), ==, 0);
  oz_user_do("key ctrl+shift+h");
  OZ_WAIT_UNTIL(sees("Zeller Q"));
  oz_test_window_close();
}

static void test_messages_and_questions(void) {
  oz_test_window_start();
  act("hide-identity");
  oz_cases_write_text("Zeller, Quentin: 2/a scan", "Not a scan");
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)oz_cases_path("Zeller, Quentin: 2/gone")});
  check_dialog("Could Not Open*", "*No such file*", "Close");

  open_patient();
  oz_cases_write_scan("Quentin Zeller.nii", 1, 1);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK,
                             oz_cases_path("Quentin Zeller.nii"));
  check_dialog("This Is Not a Mask", "Open as a Scan", "Cancel");
  oz_save_mask_as(OZ_FEATURE_HOST(window), oz_cases_path("Quentin Zeller"));
  OZ_WAIT_UNTIL(sees("Saved*"));
  assert_hidden();
  oz_cases_write_text("Zeller.png", "");
  oz_window_save_picture(window, oz_cases_path("Zeller"));
  check_dialog("Replace the File?", "*already exists*", "Cancel");

  /* A window that is destroyed leaves its journal, as a crash does. */
  change_one_voxel();
  gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
  oz_test_window_start();
  oz_feature_host_offer_recovery(OZ_FEATURE_HOST(window));
  check_dialog("Recover Unsaved Work?", "*last changed*", "Recover");
  check_dialog("Could Not Recover*", "*No such file*", "Discard");
  oz_test_window_close();
}

static void test_damaged_slices(void) {
  g_autofree char *series = oz_scanner_series((double[]){0, 2, 4, 6}, 4);
  g_autofree char *damaged = g_build_filename(series, "Zeller Quentin 5", NULL);
  OzScan scan = oz_scan_axial(5, 8);
  g_assert_cmpint(g_rename(oz_scanner_write(series, &scan), damaged), ==, 0);
  g_assert_cmpint(truncate(damaged, 250), ==, 0);
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){.image = series});
  OZ_WAIT_UNTIL(oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->opening == NULL);
  assert_shown();
  act("hide-identity");
  assert_hidden();
  OZ_WAIT_UNTIL(sees("*set aside*"));
  oz_test_window_close();
}

static void test_structures_named_after_files(void) {
  oz_cases_write_scan("scan.nii", 1, 1);
  oz_cases_write_bar("masks/Zeller lesion.nii", 4);
  oz_cases_write_bar("masks/spleen.nii", 0);
  oz_test_window_start();
  oz_feature_host_open(
      OZ_FEATURE_HOST(window),
      &(OzOpenRequest){.image = (char *)oz_cases_path("scan.nii"),
                       .layers = {(char *)oz_cases_path("masks"), (char *)oz_cases_path("masks")}});
  OZ_WAIT_UNTIL(sees("Zeller lesion") && oz_state_get_comparison(state) != NULL);
  oz_user_do("key j b ctrl+d ctrl+l ctrl+shift+h");
  OZ_WAIT_UNTIL(oz_state_get_hide_identity(state));
  assert_hidden();
  act("pair-structures");
  assert_hidden();
  act("change-structure");
  check_dialog("Change the Structure", "Name", "Change");
  act("merge-structure");
  check_dialog("Merge the Structure", "*becomes part of*", "Cancel");
  act("hide-identity");
  OZ_WAIT_UNTIL(sees("Zeller lesion"));
  gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_cohort(void) {
  oz_cases_write_scan("Zeller/images/Quentin A.nii", 1, 1);
  oz_cases_write_bar("Zeller/labels/Quentin A.nii", 12);
  oz_cases_write_bar("Zeller/predictions/Quentin A.nii", 8);
  oz_cases_write_scan("Zeller/images/Quentin B.nii", 2, 1);
  oz_cases_write_text("Zeller/labels/Quentin B.nii", "Damaged");
  oz_cases_write_bar("Zeller/predictions/Quentin B.nii", 8);
  oz_cases_write_bar("Zeller/labels/90417.nii", 4);
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)oz_cases_path("Zeller")});
  OZ_WAIT_UNTIL(sees("*Scored 1 of 2*"));
  act("next-case");
  OZ_WAIT_UNTIL(sees("1 of 2"));
  gtk_editable_set_text(GTK_EDITABLE(oz_user_find(window, "comment_entry")), "Ask Mr Zeller");
  act("hide-identity");
  assert_hidden();
  g_assert_cmpstr(oz_user_read(window, "case_label"), ==, "Case 1");
  act("flag-case");
  act("cohort");
  assert_hidden();
  act("next-case");
  check_dialog("Could Not Load the Ground Truth", "Close", "Close");
  act("cohort");
  act("hide-identity");
  assert_shown();
  act("previous-case");
  OZ_WAIT_UNTIL(sees("1 of 2"));
  g_assert_cmpstr(gtk_editable_get_text(GTK_EDITABLE(oz_user_find(window, "comment_entry"))), ==,
                  "Ask Mr Zeller");
  oz_test_window_close();
}

static GtkFileChooser *find_chooser(void) {
  GListModel *toplevels = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(toplevels); i++) {
    g_autoptr(GtkWidget) each = g_list_model_get_item(toplevels, i);
    if (GTK_IS_FILE_CHOOSER(each))
      return GTK_FILE_CHOOSER(each);
  }
  g_assert_not_reached();
}

/* Runs last, since a chooser that is closed while it reads its folder leaves a modal error. */
static void test_chooser(void) {
  oz_test_window_start();
  open_patient();
  act("hide-identity");
  act("save-as");
  /* GtkFileDialog shows such a chooser too, and nothing else can say what is in it. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  g_autofree char *name = gtk_file_chooser_get_current_name(find_chooser());
  g_assert_cmpstr(name, ==, "untitled.nii");
  g_autoptr(GFile) folder = NULL;
  OZ_WAIT_UNTIL((folder = gtk_file_chooser_get_current_folder(find_chooser())) != NULL);
  G_GNUC_END_IGNORE_DEPRECATIONS
  g_assert_cmpstr(g_file_peek_path(folder), ==, g_get_home_dir());
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/identity/only-the-user-turns-it-off", test_only_the_user_turns_it_off);
  g_test_add_func("/identity/messages-and-questions", test_messages_and_questions);
  g_test_add_func("/identity/damaged-slices", test_damaged_slices);
  g_test_add_func("/identity/structures-named-after-files", test_structures_named_after_files);
  g_test_add_func("/identity/cohort", test_cohort);
  g_test_add_func("/identity/chooser", test_chooser);
  return oz_test_window_run_tests();
}
