/* Comparing a mask with its truth in the real window. Needs an X server and xdotool. */
#include "engine/io/oz-io.h"
#include "engine/labels/oz-runs.h"
#include "engine/render/oz-reslice.h"
#include "tests/support/oz-test-window.h"
#include "ui/compare/oz-error-strip.h"
#include "ui/core/oz-feature-host.h"
#include "ui/edit/oz-edit.h"

#define SIDE 24
#define SLICES 12

/* The case. Its slices are stored from the head down, against the order of the slider. */

static OzImage *get_image(void) {
  return oz_state_get_case(state)->image;
}

static size_t index_of(int x, int y, int z) {
  return ((size_t)z * SIDE + y) * SIDE + x;
}

static void fill(OzMask *mask, guint16 label, int x, int y, int z, int side, int n_slices) {
  for (int i = 0; i < side * side * n_slices; i++)
    oz_mask_ensure_frame(
        mask, 0, NULL)[index_of(x + i % side, y + i / side % side, z + i / side / side)] = label;
  if (oz_mask_find_structure(mask, label) == NULL)
    oz_mask_set_structure(mask, oz_structure_new(label));
}

static void name(OzMask *mask, guint16 label, const char *key) {
  oz_mask_set_structure(mask, oz_structure_new_for_term(label, oz_term_find(key)));
}

static void add_layer(OzMask *mask, OzRole role) {
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(get_image(), mask, role, NULL);
  layer->unsaved = FALSE;
  oz_state_add_layer(state, layer);
}

/* As LiTS has it: no names, a liver of 10 x 10 x 8, and two tumors of 2 x 2 x 2 in it. */
static void add_truth(void) {
  g_autoptr(OzMask) truth = oz_mask_new_for_image(get_image());
  fill(truth, 1, 2, 2, 2, 10, 8);
  fill(truth, 2, 3, 3, 3, 2, 2);
  fill(truth, 2, 8, 8, 7, 2, 2);
  add_layer(truth, OZ_ROLE_TRUTH);
}

/* It misses the second tumor, and has 25 voxels of liver too many in slice 1 and 9 in slice 10. */
static void add_liver_mask(void) {
  g_autoptr(OzMask) mask = oz_mask_new_for_image(get_image());
  fill(mask, 1, 2, 2, 2, 10, 8);
  fill(mask, 2, 3, 3, 3, 2, 2);
  fill(mask, 1, 15, 15, 1, 5, 1);
  fill(mask, 1, 15, 15, 10, 3, 1);
  name(mask, 1, "liver");
  name(mask, 2, "liver_tumor");
  add_layer(mask, OZ_ROLE_MASK);
}

static void add_abdomen_mask(void) {
  g_autoptr(OzMask) mask = oz_mask_new_for_image(get_image());
  fill(mask, 6, 2, 2, 2, 10, 8);
  fill(mask, 1, 15, 15, 2, 4, 4);
  name(mask, 6, "liver");
  name(mask, 1, "spleen");
  add_layer(mask, OZ_ROLE_MASK);
}

/* Steps */

static void start(void) {
  oz_test_window_start();
  const OzGrid grid = oz_test_grid(SIDE, SIDE, SLICES, 1, 1, -2);
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  oz_image_finish(image);
  g_autofree char *path = oz_test_scratch_file("scan.nii");
  g_assert_true(oz_io_save_image(image, path, NULL, NULL));
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){.image = path});
  OZ_WAIT_UNTIL(oz_state_get_case(state) != NULL);
  add_truth();
}

static GtkWidget *find_dialog(void) {
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWidget) candidate = g_list_model_get_item(windows, i);
    if (oz_user_find(candidate, "truth_numbering") != NULL)
      return candidate;
  }
  return NULL;
}

static void wait_for_mean(const char *dice) {
  OZ_WAIT_UNTIL(g_str_equal(oz_user_read(window, "mean_dice"), dice));
}

/* A cell of the table of metrics, by its row's name and its place in the row. */
static const char *read_cell(const char *row, int column) {
  GtkWidget *label = oz_user_find_text(oz_user_find(window, "score_table"), row);
  if (label == NULL)
    return "";
  GtkWidget *cell = gtk_widget_get_parent(label);
  for (int i = 0; i < column; i++)
    cell = gtk_widget_get_next_sibling(cell);
  return gtk_inscription_get_text(GTK_INSCRIPTION(gtk_widget_get_first_child(cell)));
}

enum { LABEL = 1, DICE, HD95, HD };

static double top_of(const char *row) {
  GtkWidget *table = oz_user_find(window, "score_table");
  oz_user_wait_for_paint(table);
  return oz_user_find_on_surface(oz_user_find_text(table, row), 0, 0).y;
}

/* Tests */

static void test_table(void) {
  start();
  add_liver_mask();
  wait_for_mean("0.820");
  oz_user_do("key ctrl+d");
  OZ_WAIT_UNTIL(g_str_equal(read_cell("*Whole liver", DICE), "0.9792")); /* 1600 / 1634 */
  g_assert_cmpstr(read_cell("*Liver tumor", DICE), ==, "0.6667");
  g_assert_cmpstr(read_cell("Mean", DICE), ==, "0.8203");

  g_assert_cmpfloat(top_of("*Liver"), <, top_of("*Liver tumor"));
  oz_user_click(oz_user_find_text(oz_user_find(window, "score_table"), "Dice"));
  OZ_WAIT_UNTIL(top_of("*Liver tumor") < top_of("*Liver"));
  g_assert_cmpfloat(top_of("Mean"), <, top_of("*Liver tumor"));
  oz_user_click(oz_user_find_text(oz_user_find(window, "score_table"), "*Liver tumor"));
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_MASK) == 2);

  gtk_widget_activate_action(oz_user_find(window, "sort_button"), "panel.sort", "(ib)", 0, TRUE);
  OZ_WAIT_UNTIL(top_of("*Whole liver") < top_of("*Liver"));

  oz_user_click(oz_user_find_text(window, "Lesions: 1 found, 1 missed, 0 false"));
  OZ_WAIT_UNTIL(oz_user_sees(window, "Missed: Liver tumor, 0.02 ml"));
  oz_user_click(oz_user_find_text(window, "Missed: *"));
  OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[0] == 9);
  g_assert_cmpint(oz_state_get_crosshair_voxel(state)[2], ==, 7);
  oz_test_window_destroy();
}

static void test_worst_slices(void) {
  start();
  add_liver_mask();
  gtk_widget_activate_action(GTK_WIDGET(window), "win.axial", NULL);
  OZ_WAIT_UNTIL(oz_user_find_type(GTK_WIDGET(window), "OzErrorStrip") != NULL);
  const int order[] = {1, 10, 7, 8, 1};
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
    oz_user_do("key n");
    OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[2] == order[i]);
  }
  g_assert_cmpint(oz_state_get_crosshair_voxel(state)[0], ==, 17);
  oz_user_do("key n");
  OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[2] == 10);
  oz_user_do("key shift+n");
  OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[2] == 1);

  /* The longest bar is that of the second slice from the head. */
  GtkWidget *strip = oz_user_find_type(GTK_WIDGET(window), "OzErrorStrip");
  oz_user_wait_for_paint(strip);
  const int right = gtk_widget_get_width(strip) - 1, step = gtk_widget_get_height(strip) / 11;
  const guint32 extra = oz_reslice_error_color(OZ_ERROR_CLASS_EXTRA);
  g_assert_cmphex(oz_user_pixel(strip, right, step + 4), ==, extra);
  g_assert_cmphex(oz_user_pixel(strip, right, 10 * step), !=, extra);
  g_assert_cmphex(oz_user_pixel(strip, 2, 10 * step), ==, extra);
  oz_user_point_at(strip, 5, 7 * step);
  oz_user_do("click 1");
  OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[2] == 7);

  oz_state_set_hidden(state, OZ_ROLE_MASK, 1, TRUE);
  OZ_WAIT_UNTIL(oz_user_pixel(strip, right, 8 * step) ==
                oz_reslice_error_color(OZ_ERROR_CLASS_MISSED));
  oz_test_window_destroy();
}

static void test_other_numbering(void) {
  start();
  add_abdomen_mask();
  OZ_WAIT_UNTIL(oz_user_sees(find_dialog(), "1?Liver + 2?Liver tumor"));
  oz_user_press(oz_user_find(find_dialog(), "cancel_pairing_button"));
  OZ_WAIT_UNTIL(find_dialog() == NULL);
  g_assert_null(oz_state_get_comparison(state));

  oz_user_press(oz_user_find(window, "compare_banner_button"));
  OZ_WAIT_UNTIL(oz_user_sees(find_dialog(), "1.00"));
  oz_user_press(oz_user_find(find_dialog(), "apply_button"));
  wait_for_mean("0.500");
  oz_user_click(oz_user_find_text(window, "Leave out 1 structure that the truth never labels"));
  wait_for_mean("1.000");

  /* Take the tumors out of the liver's partners. */
  oz_user_press(oz_user_find(window, "pair_button"));
  OZ_WAIT_UNTIL(oz_user_sees(find_dialog(), "1?Liver + 2?Liver tumor"));
  oz_user_focus(find_dialog());
  oz_user_click(oz_user_find_text(find_dialog(), "1?Liver + 2?Liver tumor"));
  OZ_WAIT_UNTIL(oz_user_sees(find_dialog(), "2?Liver tumor (covers 2% of it)"));
  oz_user_click(oz_user_find_text(find_dialog(), "2?Liver tumor (covers*"));
  OZ_WAIT_UNTIL(oz_user_sees(find_dialog(), "1 structure of the truth has no partner: 2*"));
  g_assert_true(oz_user_sees(find_dialog(), "0.99"));
  oz_user_press(oz_user_find(find_dialog(), "apply_button"));
  wait_for_mean("0.495"); /* (1568 / 1584 + 0) / 2*/

  /* The pairing follows a structure to another number. */
  g_autoptr(OzStructure) renumbered = oz_structure_new_for_term(9, oz_term_find("liver"));
  g_assert_true(oz_editor_change_structure(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), 6,
                                           renumbered, NULL));
  g_assert_null(oz_state_get_comparison(state));
  wait_for_mean("0.495");

  /* Each mask keeps its own pairing. */
  OzMaskLayer *abdomen = oz_state_get_layer(state, OZ_ROLE_MASK);
  add_liver_mask();
  wait_for_mean("0.820");
  oz_state_select_layer(state, abdomen);
  wait_for_mean("0.495");
  g_assert_null(find_dialog());

  /* Once the mask has a file, a review can keep the pairing that was made by hand. */
  for (guint i = 0; i < oz_state_get_case(state)->layers->len; i++)
    oz_mask_layer_mark_saved(oz_state_get_case(state)->layers->pdata[i], oz_test_path("mask.nii"));
  gtk_window_close(GTK_WINDOW(window));
  g_assert_nonnull(window);
  oz_user_answer("Save the Review?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_question_goes_with_its_mask(void) {
  start();
  add_abdomen_mask();
  OZ_WAIT_UNTIL(find_dialog() != NULL);
  gtk_drop_down_set_selected(GTK_DROP_DOWN(oz_user_find(find_dialog(), "mask_numbering")), 3);
  g_assert_true(oz_user_sees(find_dialog(), "The mask has a label 6, which the ACDC * lacks"));
  oz_user_press(oz_user_find(find_dialog(), "number_button"));
  OZ_WAIT_UNTIL(oz_user_sees(find_dialog(), "0.00"));
  add_liver_mask();
  g_assert_null(find_dialog());
  wait_for_mean("0.820");
  g_assert_null(oz_user_find(window, "compare_banner"));
  oz_test_window_destroy();
}

static void test_following_a_stroke(void) {
  start();
  add_liver_mask();
  wait_for_mean("0.820");
  oz_user_press(oz_user_find(window, "metrics_button"));
  OZ_WAIT_UNTIL(g_str_equal(read_cell("*Liver tumor", DICE), "0.6667"));

  g_autoptr(GArray) edit = oz_runs_new();
  for (int i = 0; i < 4; i++)
    oz_runs_add(edit, index_of(8, 8 + i % 2, 7 + i / 2), 2, 1, 2);
  g_assert_true(
      oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Brush", 0, edit, NULL));

  /* The main loop has not run since. */
  g_assert_cmpstr(read_cell("*Liver tumor", DICE), ==, "1.0000");
  g_assert_cmpstr(read_cell("*Liver tumor", HD), !=, "0.00");
  OZ_WAIT_UNTIL(g_str_equal(read_cell("*Liver tumor", HD), "0.00"));
  g_assert_true(oz_user_sees(window, "Lesions: 2 found, 0 missed, 0 false"));
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);

  g_test_add_func("/compare/table", test_table);
  g_test_add_func("/compare/worst-slices", test_worst_slices);
  g_test_add_func("/compare/other-numbering", test_other_numbering);
  g_test_add_func("/compare/question-goes-with-its-mask", test_question_goes_with_its_mask);
  g_test_add_func("/compare/following-a-stroke", test_following_a_stroke);
  return oz_test_window_run_tests();
}
