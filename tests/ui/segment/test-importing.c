/* In the real window: importing nnU-Net's and TotalSegmentator's models, choosing their channels
 * and structures, and the groups in their long lists. */
#include "engine/segment/oz-model-install.h"
#include "engine/segment/oz-segmenter.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-services.h"
#include "ui/segment/oz-model-dialog.h"
#include "ui/segment/oz-model-picker.h"

#define HOST OZ_FEATURE_HOST(window)
#define ORDER_QUESTION "How Were Its Training Scans Stored?"
#define CHANNEL_QUESTION "Choose the Model’s Scans"

static const char *fixture(const char *name) {
  return g_test_get_filename(G_TEST_DIST, "engine/models/import/fixtures", name, NULL);
}

static OzModel *get_chosen(void) {
  return oz_model_picker_get_chosen(oz_model_picker_get(HOST));
}

static gboolean has_chosen(const char *id) {
  return get_chosen() != NULL && g_str_equal(oz_model_get_card(get_chosen())->id, id);
}

static void open_scan(const char *path) {
  oz_test_window_start();
  oz_feature_host_open(HOST, &(OzOpenRequest){.image = (char *)path});
  OZ_WAIT_UNTIL(oz_state_get_case(state) != NULL);
}

static GtkWidget *find_models(void) {
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  for (GList *each = windows; each != NULL; each = each->next)
    if (OZ_IS_MODEL_DIALOG(each->data))
      return each->data;
  return NULL;
}

static void close_models(void) {
  gtk_window_close(GTK_WINDOW(find_models()));
  oz_user_focus(window);
}

static GtkWidget *wait_for_dialog(const char *heading) {
  OZ_WAIT_UNTIL(oz_user_find_dialog(heading) != NULL);
  return oz_user_find_dialog(heading);
}

static gboolean can_press(GtkWidget *dialog, const char *button) {
  return gtk_widget_is_sensitive(oz_user_find_text(dialog, button));
}

/* These small scans are noise, and so a model may doubt them. */
static gboolean has_mask_after_doubts(void) {
  if (oz_user_find_dialog("This Model Does Not Suit the Scan") != NULL)
    oz_user_answer("This Model Does Not Suit the Scan", "Run Anyway");
  return oz_state_get_layer(state, OZ_ROLE_MASK) != NULL;
}

static const OzMask *wait_for_mask(void) {
  OZ_WAIT_UNTIL(has_mask_after_doubts());
  return oz_state_get_layer(state, OZ_ROLE_MASK)->mask;
}

/* Channels */

static OzImage *copy_channel(const char *from, const char *to) {
  OzImage *image = oz_io_load_image(
      g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures", from, NULL), NULL, NULL);
  g_assert_true(oz_io_save_image(image, oz_test_path(to), NULL, NULL));
  return image;
}

static const char *read_choice(GtkDropDown *choice) {
  return gtk_string_object_get_string(gtk_drop_down_get_selected_item(choice));
}

static void choose(GtkDropDown *choice, const char *pattern) {
  GtkStringList *items = GTK_STRING_LIST(gtk_drop_down_get_model(choice));
  guint place = 0;
  while (!g_pattern_match_simple(pattern, gtk_string_list_get_string(items, place)))
    place++;
  gtk_drop_down_set_selected(choice, place);
}

static GtkDropDown *find_channel(GtkWidget *dialog, const char *title) {
  return GTK_DROP_DOWN(gtk_widget_get_next_sibling(oz_user_find_text(dialog, title)));
}

static void import_exported(void) {
  oz_feature_host_add_model(HOST, fixture("exported.zip"));
  GtkWidget *dialog = wait_for_dialog(ORDER_QUESTION);
  /* No order is assumed, because a wrong one swaps left and right. */
  g_assert_false(can_press(dialog, "Use This Order"));
  choose(GTK_DROP_DOWN(oz_user_find_type(dialog, "GtkDropDown")), "RAS*");
  oz_user_answer(ORDER_QUESTION, "Use This Order");
  OZ_WAIT_UNTIL(has_chosen("Dataset900_Synthetic-3d_fullres"));
  close_models();
}

/* The open scan is the model's second channel. */
static void test_channels(void) {
  g_autoptr(OzImage) t2 = copy_channel("two-channels.nii.gz", "first.nii");
  g_autoptr(OzImage) ct = copy_channel("two-channels-second.nii.gz", "ct.nii");
  open_scan(oz_test_path("ct.nii"));
  import_exported();
  g_assert_null(oz_user_find(window, "chooser"));

  oz_user_press(oz_user_find(window, "segment_button"));
  GtkWidget *dialog = wait_for_dialog(CHANNEL_QUESTION);
  g_assert_cmpstr(read_choice(find_channel(dialog, "CT")), ==, "This scan  ·  ct.nii");
  g_assert_cmpstr(read_choice(find_channel(dialog, "T2")), ==, "Choose…");
  g_assert_false(can_press(dialog, "Segment"));
  choose(find_channel(dialog, "T2"), "This scan*");
  g_assert_false(can_press(dialog, "Segment"));
  choose(find_channel(dialog, "T2"), "first.nii");
  oz_user_answer(CHANNEL_QUESTION, "Segment");
  const OzMask *mask = wait_for_mask();

  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  const OzSegmentRequest request = {
      .model = get_chosen(), .channels = {t2, ct}, .options.force = TRUE};
  g_autoptr(OzMask) expected = oz_segmenter_run(segmenter, &request, NULL, NULL, NULL);
  g_assert_false(oz_mask_frame_is_empty(expected, 0));
  g_assert_cmpmem(mask->labels[0], oz_grid_count(&mask->grid) * sizeof(guint16),
                  expected->labels[0], oz_grid_count(&expected->grid) * sizeof(guint16));
  oz_test_window_destroy();
}

/* Structures */

static GtkCheckButton *find_check(GtkWidget *chooser, const char *name) {
  OZ_WAIT_UNTIL(oz_user_sees(chooser, name));
  return GTK_CHECK_BUTTON(gtk_widget_get_parent(oz_user_find_text(chooser, name)));
}

static void test_structures(void) {
  open_scan(fixture("ct.nii.gz"));
  const guint n_models = oz_feature_host_get_models(HOST)->models->len;
  oz_feature_host_add_model(HOST, fixture("totalsegmentator.zip"));
  OZ_WAIT_UNTIL(oz_feature_host_get_models(HOST)->models->len >= n_models + 3 &&
                has_chosen("total") && sees("Finds 117 structures*"));
  close_models();

  GtkWidget *chooser = oz_user_find(window, "chooser");
  GtkMenuButton *button = GTK_MENU_BUTTON(oz_user_find(chooser, "button"));
  gtk_menu_button_popup(button);
  gtk_check_button_set_active(find_check(chooser, "Ribs"), TRUE);
  g_assert_true(sees("Only 24 structures") && sees("Finds 24 structures*"));
  gtk_check_button_set_active(find_check(chooser, "Left rib 1"), FALSE);
  g_assert_true(sees("Only 23 structures"));
  g_assert_true(gtk_check_button_get_inconsistent(find_check(chooser, "Ribs")));
  oz_user_press(gtk_widget_get_parent(oz_user_find_text(chooser, "Clear the Choice")));
  g_assert_true(sees("All structures") && sees("Finds 117 structures*"));

  gtk_menu_button_popup(button);
  gtk_editable_set_text(GTK_EDITABLE(oz_user_find(chooser, "search")), "liv");
  OZ_WAIT_UNTIL(!oz_user_sees(chooser, "Spleen"));
  gtk_check_button_set_active(find_check(chooser, "Liver"), TRUE);
  gtk_menu_button_popdown(button);
  oz_user_press(oz_user_find(window, "segment_button"));
  const GPtrArray *structures = wait_for_mask()->structures;
  g_assert_cmpuint(structures->len, ==, 1);
  g_assert_cmpstr(((const OzStructure *)structures->pdata[0])->key, ==, "liver");
  oz_test_window_destroy();
}

/* Promptable models */

static void test_promptable(void) {
  oz_test_window_start();
  oz_feature_host_add_model(HOST, fixture("interactive.zip"));
  OZ_WAIT_UNTIL(oz_user_sees(find_models(), "nnInteractive  ·  In your folder of models"));
  g_assert_true(oz_user_sees(find_models(), "*non-commercial*"));
  g_assert_false(has_chosen("nnInteractive"));
  oz_user_press(oz_user_find(find_models(), "remove_button"));
  oz_user_answer("Remove the Model?", "Remove");
  OZ_WAIT_UNTIL(!oz_user_sees(find_models(), "nnInteractive*"));
  g_assert_cmpint(oz_model_install_find_id("nnInteractive"), ==, OZ_MODEL_LOCATION_NONE);
  OZ_WAIT_UNTIL(oz_user_sees(find_models(), "*  ·  *"));
  oz_test_window_close();
}

/* Groups */

enum { FIRST_RIB = 3, N_RIBS = 24, LAST_RIB = FIRST_RIB + N_RIBS - 1 };

static GtkWidget *find_row(const char *name) {
  GtkWidget *label = oz_user_find_text(window->structure_list, name);
  return label != NULL ? gtk_widget_get_parent(label) : NULL;
}

/* Each rib has one voxel, of 0.016 ml. */
static void start_with_ribs(void) {
  OzMask *mask = oz_test_cyst_mask(1, 0);
  for (int i = 0; i < N_RIBS; i++) {
    g_autofree char *key = g_strdup_printf("%s_rib_%d", i < 12 ? "left" : "right", i % 12 + 1);
    oz_mask_set_structure(mask, oz_structure_new_for_term(FIRST_RIB + i, oz_term_find(key)));
    mask->labels[0][oz_grid_index(&mask->grid, (int[]){20 + i, 2, 15})] = FIRST_RIB + i;
  }
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "ribs.nii");
  OZ_WAIT_UNTIL(find_row("Ribs (24)") != NULL);
  oz_user_wait_for_paint(window);
}

static void test_groups(void) {
  start_with_ribs();
  g_assert_true(oz_user_sees(find_row("Ribs (24)"), "0.38*"));
  g_assert_true(find_row("Cyst") != NULL && find_row("* rib *") == NULL);

  oz_user_click(oz_user_find(find_row("Ribs (24)"), "check"));
  OZ_WAIT_UNTIL(oz_state_is_hidden(state, OZ_ROLE_MASK, FIRST_RIB));
  g_assert_true(oz_state_is_hidden(state, OZ_ROLE_MASK, LAST_RIB));
  g_assert_false(oz_state_is_hidden(state, OZ_ROLE_MASK, CYST));
  oz_state_set_hidden(state, OZ_ROLE_MASK, FIRST_RIB, FALSE);
  OZ_WAIT_UNTIL(gtk_check_button_get_inconsistent(
      GTK_CHECK_BUTTON(oz_user_find(find_row("Ribs (24)"), "check"))));

  /* A selected member is in sight, and a click on the heading folds its group again. */
  oz_state_select(state, OZ_ROLE_MASK, FIRST_RIB);
  OZ_WAIT_UNTIL(find_row("Left rib 1") != NULL);
  oz_user_wait_for_paint(window);
  oz_user_click(find_row("Ribs (24)"));
  OZ_WAIT_UNTIL(find_row("* rib *") == NULL);

  oz_user_do("key ctrl+f type 'right 12'");
  OZ_WAIT_UNTIL(find_row("Right rib 12") != NULL && find_row("Ribs*") == NULL);
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/importing/channels", test_channels);
  g_test_add_func("/importing/structures", test_structures);
  g_test_add_func("/importing/promptable", test_promptable);
  g_test_add_func("/importing/groups", test_groups);
  return oz_test_window_run_tests();
}
