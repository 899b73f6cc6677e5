/* Corrects masks in the real window, with a real pointer and keys. Needs an X server and xdotool.
 */
#include <math.h>

#include "engine/io/oz-io.h"
#include "engine/labels/oz-rasterize.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-feature-host.h"
#include "ui/edit/oz-edit.h"
#include "ui/viewer/oz-slice-view.h"

/* Places in this file are in patient space, where the scan has a voxel at each whole millimetre.
 * The panes start on the slices through its middle. */
enum { SIDE = 41, MIDDLE = SIDE / 2 };

typedef struct {
  double r, a, s;
} Place;

/* The ends of a stroke in each pane, which are the only white voxels there, apart from a block. The
 * first is the one that a radiologist sees on the left. */
static const struct {
  const char *pane;
  Place ends[2];
} strokes[] = {
    {"axial", {{29, 24, MIDDLE}, {22, 24, MIDDLE}}},
    {"coronal", {{17, MIDDLE, 15}, {11, MIDDLE, 15}}},
    {"sagittal", {{MIDDLE, 17, 25}, {MIDDLE, 12, 25}}},
};

static gboolean is_in_block(int r, int a, int s) {
  return r >= 26 && r < 32 && a >= 6 && a < 11 && s >= 19 && s < 23;
}

static void write_scan(int order) {
  const OzGrid grid = oz_test_grid(SIDE, SIDE, SIDE, 1, 1, 1);
  gint16 *values = g_new0(gint16, oz_grid_count(&grid));
  for (int i = 0; i < SIDE * SIDE * SIDE; i++)
    values[i] = is_in_block(i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE) ? 1000 : 0;
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(strokes); i++) {
    const Place end = strokes[i / 2].ends[i % 2];
    values[oz_grid_row_start(&grid, (int)end.a, (int)end.s) + (int)end.r] = 1000;
  }
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_INT16, values);
  oz_image_finish(image);
  g_autoptr(OzImage) stored = oz_test_reorder_image(image, order);
  g_assert_true(oz_io_save_image(stored, oz_test_path("scan.nii"), NULL, NULL));
}

static OzMaskLayer *mask(void) {
  return oz_state_get_layer(state, OZ_ROLE_MASK);
}

static gboolean has_title(const char *title) {
  return g_strcmp0(gtk_window_get_title(GTK_WINDOW(window)), title) == 0;
}

static void open_scan(int order) {
  write_scan(order);
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)oz_test_path("scan.nii")});
  OZ_WAIT_UNTIL(has_title("scan.nii"));
  oz_state_set_contrast(state, (OzContrast){.width = 1000, .level = 500});
  oz_user_wait_for_paint(window);
}

static void discard_and_quit(void) {
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void choose_tool(const char *key, const char *id) {
  oz_user_do("key %s", key);
  OZ_WAIT_UNTIL(g_str_equal(oz_toolbox_get_active(oz_state_get_toolbox(state))->id, id));
}

static GtkWidget *picture_of(const char *pane) {
  return oz_user_find(oz_user_find(window, pane), "slice_view");
}

static OzView view_of(const char *pane) {
  return oz_slice_view_get_view(OZ_SLICE_VIEW(picture_of(pane)));
}

static void find_on_screen(const char *pane, Place place, double screen[2]) {
  const OzView view = view_of(pane);
  const OzGrid patient = oz_test_grid(1, 1, 1, 1, 1, 1);
  double map[3][4], point[3];
  oz_grid_map(&patient, &view.grid, map);
  for (int i = 0; i < 3; i++)
    point[i] = map[i][0] * place.r + map[i][1] * place.a + map[i][2] * place.s + map[i][3];
  oz_view_grid_to_screen(&view, point, screen);
}

static void point_at(const char *pane, Place place) {
  double screen[2];
  oz_user_wait_for_paint(window);
  find_on_screen(pane, place, screen);
  oz_user_point_at(picture_of(pane), screen[0], screen[1]);
}

static void click_at(double r, double a) {
  point_at("axial", (Place){r, a, oz_state_get_crosshair_voxel(state)[2]});
  oz_user_do("click 1");
}

static gint64 count(guint16 label) {
  const OzLabelStats *extent = mask() != NULL ? oz_mask_layer_find_stats(mask(), 0, label) : NULL;
  return extent != NULL ? extent->count : 0;
}

/* Until the step has ended. */
static void expect(guint16 label, gint64 n_voxels) {
  OZ_WAIT_UNTIL(count(label) == n_voxels &&
                !oz_editor_is_drawing(oz_feature_host_get_editor(OZ_FEATURE_HOST(window))));
}

static void set_number(const char *id, double value) {
  OZ_WAIT_UNTIL(oz_user_find(window, id) != NULL);
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(oz_user_find(window, id)), value);
}

/* Tests */

/* The picture shows where to press: the view's own sums only say which pixel to look at. */
static void draw_between_white_voxels(const char *pane, const Place ends[2]) {
  double screen[2][2];
  point_at(pane, ends[0]);
  oz_user_do("keydown ctrl click --repeat 3 --delay 1 4 keyup ctrl");
  OZ_WAIT_UNTIL(view_of(pane).zoom > 1.7);
  OzView before = view_of(pane);
  oz_user_drag(GDK_BUTTON_MIDDLE, -23, 17);
  OZ_WAIT_UNTIL(oz_view_copy_zoom_and_pan(&before, (OzView[]){view_of(pane)}));
  oz_user_point_at(picture_of(pane), 5, 40);
  for (int i = 0; i < 2; i++) {
    find_on_screen(pane, ends[i], screen[i]);
    g_assert_cmphex(oz_user_pixel(picture_of(pane), (int)screen[i][0], (int)screen[i][1]) & 0xff, >,
                    0xc0);
  }
  g_assert_cmpfloat(screen[0][0], <, screen[1][0]);
  point_at(pane, ends[0]);
  oz_user_drag(GDK_BUTTON_PRIMARY, (int)lround(screen[1][0] - screen[0][0]), 0);
}

static gboolean is_on_a_stroke(const double p[3]) {
  for (size_t i = 0; i < G_N_ELEMENTS(strokes); i++) {
    const Place high = strokes[i].ends[0], low = strokes[i].ends[1];
    if (p[0] >= low.r && p[0] <= high.r && p[1] >= low.a && p[1] <= high.a && p[2] == low.s)
      return TRUE;
  }
  return FALSE;
}

static void test_stroke(gconstpointer order) {
  open_scan(GPOINTER_TO_INT(order));
  choose_tool("b", "brush");
  set_number("diameter_entry", 0.5);
  for (size_t i = 0, n_voxels = 0; i < G_N_ELEMENTS(strokes); i++) {
    draw_between_white_voxels(strokes[i].pane, strokes[i].ends);
    expect(1, (gint64)(n_voxels += 8 - i));
  }
  g_assert_true(has_title("• scan.nii"));
  oz_save_mask_as(OZ_FEATURE_HOST(window), oz_test_path("mask.nii"));
  OZ_WAIT_UNTIL(has_title("scan.nii"));

  g_autoptr(OzMask) saved = oz_io_load_mask(oz_test_path("mask.nii"), NULL, NULL);
  for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
    const int voxel[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
    double place[3];
    oz_grid_to_patient(&saved->grid, (double[]){voxel[0], voxel[1], voxel[2]}, place);
    g_assert_cmpint(saved->labels[0][i], ==, is_on_a_stroke(place));
  }
  gtk_window_close(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

static void apply_preview(const char *status) {
  OZ_WAIT_UNTIL(oz_user_sees(window, status));
  oz_user_do("key Return");
}

static void test_outlines_and_fills(void) {
  open_scan(0);
  choose_tool("p", "polygon");
  click_at(4.5, 24.5);
  click_at(14.5, 24.5);
  click_at(2, 2);
  oz_user_do("key BackSpace");
  click_at(14.5, 34.5);
  click_at(4.5, 34.5);
  click_at(4.5, 24.5);
  expect(1, 100);

  choose_tool("l", "lasso");
  point_at("axial", (Place){7.5, 27.5, MIDDLE});
  oz_user_do("keydown shift mousedown 1");
  point_at("axial", (Place){11.5, 27.5, MIDDLE});
  point_at("axial", (Place){11.5, 31.5, MIDDLE});
  point_at("axial", (Place){7.5, 31.5, MIDDLE});
  oz_user_do("mouseup 1 keyup shift");
  expect(1, 100 - 16);

  choose_tool("g", "fill");
  click_at(9, 29);
  expect(1, 100);
  oz_user_do("key ctrl+z");
  expect(1, 100 - 16);
  oz_user_do("key ctrl+shift+z");
  expect(1, 100);

  choose_tool("y", "region");
  click_at(28, 8);
  OZ_WAIT_UNTIL(oz_user_sees(window, "+0.03 ml"));
  oz_user_click(oz_user_find(window, "all_slices"));
  g_assert_cmpint(count(1), ==, 100);
  apply_preview("+0.12 ml");
  expect(1, 100 + 120);

  oz_user_do("key shift+u");
  expect(1, 120);
  oz_user_do("key ctrl+z");
  choose_tool("u", "island");
  click_at(28, 8);
  expect(1, 100);

  choose_tool("s", "reshape");
  oz_user_click(oz_user_find(window, "grow"));
  set_number("amount_entry", 1);
  apply_preview("+0.24 ml");
  expect(1, 100 + 200 + 40);
  discard_and_quit();
}

static void test_structures_and_interpolation(void) {
  open_scan(0);
  choose_tool("b", "brush");
  OZ_WAIT_UNTIL(oz_user_find(window, "diameter_entry") != NULL);
  gtk_widget_grab_focus(oz_user_find(window, "diameter_entry"));
  oz_user_do("key 2 period 4 bracketright");
  click_at(10, 30);
  expect(1, 9);
  oz_user_do("key Up Up Up Up");
  OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[2] == MIDDLE + 4);
  click_at(14, 30);
  expect(1, 18);
  choose_tool("c", "interpolate");
  OZ_WAIT_UNTIL(oz_user_sees(window, "Axial slices 22–24"));
  oz_user_do("key shift+c");
  OZ_WAIT_UNTIL(oz_state_get_crosshair_voxel(state)[2] == MIDDLE + 2);
  oz_user_do("key Up Up");
  apply_preview("+0.03 ml");
  expect(1, 45);

  oz_user_do("key shift+l Insert");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Add a Structure") != NULL);
  oz_user_focus(oz_user_find_dialog("Add a Structure"));
  oz_user_do("type --delay 1 'A <b> & c'");
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find(window, "structure_list"), "A <b> & c"));
  oz_user_focus(window);
  click_at(15, 30);
  expect(2, 3);
  choose_tool("e", "eraser");
  click_at(15, 30);
  expect(2, 0);
  g_assert_cmpint(count(1), ==, 45);
  discard_and_quit();
}

static void start_with_a_dab(void) {
  open_scan(0);
  choose_tool("b", "brush");
  set_number("diameter_entry", 3);
  click_at(10, 30);
  expect(1, 9);
}

static void test_neighbour(void) {
  start_with_a_dab();
  g_autoptr(OzStructure) vein = oz_structure_new_for_term(2, oz_term_find("portal vein"));
  g_assert_true(
      oz_editor_add_structure(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), vein, NULL));
  oz_state_select(state, OZ_ROLE_MASK, 2);
  click_at(12, 30);
  expect(2, 6);
  click_at(11, 30); /* a stroke that starts on the neighbour takes it */
  expect(2, 12);
  oz_user_do("key ctrl+z");
  expect(2, 6);

  oz_state_select(state, OZ_ROLE_MASK, 1);
  choose_tool("e", "eraser");
  click_at(12, 30);
  expect(1, 6);
  choose_tool("s", "reshape");
  oz_user_click(oz_user_find(window, "grow"));
  OZ_WAIT_UNTIL(oz_user_sees(window, "Axial slices 18–24"));
  g_assert_false(oz_user_sees(window, "*loses*"));
  gtk_drop_down_set_selected(GTK_DROP_DOWN(oz_user_find(window, "over")), OZ_PAINT_OVER_EVERYTHING);
  OZ_WAIT_UNTIL(oz_user_sees(window, "Portal* loses 0.01 ml"));
  g_assert_cmpint(count(2), ==, 6);
  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(!oz_user_sees(window, "*loses*"));
  click_at(11, 30); /* with the eraser, which has not followed that setting */
  expect(1, 3);
  g_assert_cmpint(count(2), ==, 6);
  discard_and_quit();
}

static void test_return_wherever_the_focus_is(void) {
  static const char *const controls[] = {"grow", "shrink", "amount_entry", "over", "structure"};
  start_with_a_dab();
  for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
    choose_tool("s", "reshape");
    set_number("amount_entry", 1);
    oz_user_click(oz_user_find(window, "grow"));
    OZ_WAIT_UNTIL(oz_user_sees(window, "+0.03 ml"));
    g_assert_true(gtk_widget_grab_focus(oz_user_find(window, controls[i])));
    oz_user_do("key Return");
    expect(1, 9 + 18 + 12);
    oz_user_do("key ctrl+z");
    expect(1, 9);
  }
  discard_and_quit();
}

static void test_unfinished_edits(void) {
  start_with_a_dab();
  oz_save_mask_as(OZ_FEATURE_HOST(window), oz_test_path("unfinished.nii"));
  OZ_WAIT_UNTIL(has_title("scan.nii"));
  choose_tool("y", "region");
  click_at(28, 8);
  OZ_WAIT_UNTIL(oz_user_sees(window, "+0.03 ml"));
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Apply the Preview?", "Cancel");
  oz_user_focus(window);
  oz_user_do("key ctrl+s");
  oz_user_answer("Apply the Preview?", "Apply");
  expect(1, 9 + 30);
  OZ_WAIT_UNTIL(has_title("scan.nii"));

  oz_user_focus(window);
  choose_tool("p", "polygon");
  click_at(4.5, 4.5);
  click_at(14.5, 4.5);
  click_at(14.5, 14.5);
  click_at(4.5, 14.5);
  choose_tool("v", "navigate");
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Apply the Polygon?", "Apply");
  oz_user_answer("Save the Mask?", "Save");
  OZ_WAIT_UNTIL(window == NULL);
  g_autoptr(OzMask) saved = oz_io_load_mask(oz_test_path("unfinished.nii"), NULL, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(saved, 0);
  g_assert_cmpint(counts[1], ==, 9 + 30 + 100);
}

static void expect_marks(gboolean ruler, gboolean box, gint64 n_voxels) {
  OZ_WAIT_UNTIL(oz_user_sees(window, "Ruler: *") == ruler && oz_user_sees(window, "Box: *") == box);
  expect(1, n_voxels);
}

static void test_undo_in_order(void) {
  start_with_a_dab();
  choose_tool("m", "ruler");
  point_at("axial", (Place){30, 30, MIDDLE});
  oz_user_drag(GDK_BUTTON_PRIMARY, 60, 0);
  choose_tool("z", "box");
  oz_user_drag(GDK_BUTTON_PRIMARY, 60, 60);
  choose_tool("b", "brush");
  click_at(10, 10);
  expect_marks(TRUE, TRUE, 18);
  for (int left = 3; left >= 0; left--) {
    oz_user_do("key ctrl+z");
    expect_marks(left >= 2, left >= 3, left >= 1 ? 9 : 0);
  }
  for (int done = 1; done <= 4; done++) {
    oz_user_do("key ctrl+y");
    expect_marks(done >= 2, done >= 3, done >= 4 ? 18 : 9);
  }
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard");
  oz_user_answer("Save the Review?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void write_truth(void) {
  g_autoptr(OzMask) truth = oz_mask_new_for_image(oz_state_get_case(state)->image);
  guint16 *labels = oz_mask_ensure_frame(truth, 0, NULL);
  for (int i = 0; i < SIDE * SIDE * SIDE; i++)
    labels[i] = is_in_block(i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE);
  g_assert_true(oz_io_save_mask(truth, oz_test_path("truth.nii"), NULL, NULL));
}

static void test_truth_and_dice(void) {
  open_scan(0);
  write_truth();
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, oz_test_path("truth.nii"));
  OZ_WAIT_UNTIL(oz_state_get_layer(state, OZ_ROLE_TRUTH) != NULL);
  choose_tool("e", "eraser");
  set_number("diameter_entry", 3);
  click_at(28, 8);
  oz_user_answer("The Ground Truth Is Read-Only", "Edit a Copy");
  GtkWidget *list = oz_user_find(window, "structure_list");
  OZ_WAIT_UNTIL(oz_user_sees(list, "1.000"));

  /* With the button still down: 2 x 111 / (111 + 120). */
  oz_user_focus(window);
  point_at("axial", (Place){28, 8, MIDDLE});
  oz_user_do("mousedown 1");
  OZ_WAIT_UNTIL(count(1) == 111);
  g_assert_cmpfloat_with_epsilon(oz_state_get_comparison(state)->mean.dice, 222.0 / 231, 1e-12);
  OZ_WAIT_UNTIL(oz_user_sees(list, "0.961"));
  oz_user_do("mouseup 1");
  g_assert_cmpint(oz_mask_layer_find_stats(oz_state_get_layer(state, OZ_ROLE_TRUTH), 0, 1)->count,
                  ==, 120);
  OZ_WAIT_UNTIL(g_array_index(oz_state_get_comparison(state)->scores, OzScore, 0).hd_mm > 0);
  discard_and_quit();
}

static guint count_journals(void) {
  g_autofree char *folder = oz_journal_get_folder();
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  guint n_files = 0;
  while (entries != NULL && g_dir_read_name(entries) != NULL)
    n_files++;
  return n_files;
}

static void test_recovery(void) {
  open_scan(0);
  choose_tool("b", "brush");
  set_number("diameter_entry", 3);
  click_at(10, 30);
  expect(1, 9);
  oz_save_mask_as(OZ_FEATURE_HOST(window), oz_test_path("first.nii"));
  OZ_WAIT_UNTIL(has_title("scan.nii"));
  g_assert_cmpint(count_journals(), ==, 0);
  click_at(10, 10);
  expect(1, 18);
  oz_user_do("key ctrl+n");
  expect(1, 0);
  click_at(30, 30);
  expect(1, 9);

  /* A window that is destroyed has asked nothing, and leaves what a crash leaves. */
  oz_test_window_destroy();
  g_assert_true(g_file_set_contents(oz_test_path("first.nii"), "changed", -1, NULL));
  oz_test_window_start();
  oz_feature_host_offer_recovery(OZ_FEATURE_HOST(window));
  oz_user_answer("Recover Unsaved Work?", "Recover");
  oz_user_answer("Check the Recovered Work", "Close");
  g_assert_true(has_title("• scan.nii"));
  expect(1, 9);
  OzState *recovered = state;
  g_assert_nonnull(oz_mask_layer_structure_at(oz_state_get_layer(recovered, OZ_ROLE_MASK), 0,
                                              oz_state_get_crosshair_voxel(recovered)));

  /* Closing asks about each mask, and about the file that has changed. */
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard");
  expect(1, 18);
  oz_user_answer("Save the Mask?", "Save");
  g_assert_cmpint(count_journals(), ==, 1);
  oz_user_answer("Replace the File?", "Replace");
  OZ_WAIT_UNTIL(window == NULL);
  g_assert_cmpint(count_journals(), ==, 0);
  g_autoptr(OzMask) saved = oz_io_load_mask(oz_test_path("first.nii"), NULL, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(saved, 0);
  g_assert_cmpint(counts[1], ==, 18);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_data_func("/edit/window/stroke-mirrored", GINT_TO_POINTER(7), test_stroke);
  g_test_add_data_func("/edit/window/stroke-turned", GINT_TO_POINTER(34), test_stroke);
  g_test_add_func("/edit/window/outlines-and-fills", test_outlines_and_fills);
  g_test_add_func("/edit/window/structures-and-interpolation", test_structures_and_interpolation);
  g_test_add_func("/edit/window/neighbour", test_neighbour);
  g_test_add_func("/edit/window/return", test_return_wherever_the_focus_is);
  g_test_add_func("/edit/window/unfinished-edits", test_unfinished_edits);
  g_test_add_func("/edit/window/undo-in-order", test_undo_in_order);
  g_test_add_func("/edit/window/truth-and-dice", test_truth_and_dice);
  g_test_add_func("/edit/window/recovery", test_recovery);
  return oz_test_window_run_tests();
}
