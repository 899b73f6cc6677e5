/* The 3D view, the Measure page and the report in the real window. Needs an X server. */
#include "engine/measure/oz-measurement.h"
#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"
#include "ui/core/oz-state-scans.h"
#include "ui/edit/oz-edit.h"
#include "ui/measure/oz-measuring.h"
#include "ui/viewer/oz-view-3d.h"

#define SIDE 40

static void add_box(OzMask *mask, int frame, guint16 label, const int first[3], int side) {
  guint16 *labels = oz_mask_ensure_frame(mask, frame, NULL);
  for (int i = 0; i < side * side * side; i++)
    labels[((first[2] + i / side / side) * SIDE + first[1] + i / side % side) * SIDE + first[0] +
           i % side] = label;
}

/* In voxels of 2 mm, whose values are their columns. */
static OzMask *start(int n_frames, const char *const keys[]) {
  oz_test_window_start();
  /* Whatever the last test's window left in the settings. */
  g_object_set(oz_state_get_display(state), "layout", OZ_PANE_LAYOUT_FOUR, NULL);
  OzGrid grid = oz_test_grid(SIDE, SIDE, SIDE, 2, 2, 2);
  guint8 *values = g_malloc(oz_grid_count(&grid) * n_frames);
  for (size_t i = 0; i < oz_grid_count(&grid) * n_frames; i++)
    values[i] = i % SIDE;
  g_autoptr(OzImage) image = oz_image_new(&grid, n_frames, OZ_UINT8, values);
  oz_image_finish(image);
  oz_test_window_set_scan(oz_image_ref(image), "scan.nii");
  OzMask *mask = oz_mask_new_for_image(image);
  for (int i = 0; keys[i] != NULL; i++)
    oz_mask_set_structure(mask, oz_structure_new_for_term(i + 1, oz_term_find(keys[i])));
  return mask;
}

/* A liver on the patient's right with two tumors, and a spleen on the left. */
static void start_with_organs(void) {
  OzMask *mask = start(1, (const char *[]){"liver", "liver_tumor", "spleen", NULL});
  add_box(mask, 0, 1, (int[]){18, 10, 10}, 20);
  add_box(mask, 0, 2, (int[]){21, 14, 12}, 5);
  add_box(mask, 0, 2, (int[]){32, 20, 25}, 2);
  add_box(mask, 0, 3, (int[]){2, 15, 15}, 10);
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "mask.nii");
}

/* NULL until it has been drawn once. */
static GtkWidget *surfaces(void) {
  GtkWidget *title = oz_user_find(oz_user_find(window, "fourth_pane"), "title_label");
  return title != NULL ? gtk_widget_get_parent(title) : NULL;
}

static const OzPicture3d *picture(void) {
  return surfaces() != NULL ? oz_view_3d_get_final_picture(OZ_VIEW_3D(surfaces())) : NULL;
}

/* In the finished picture; NULL until there is one. */
static const OzCaptionAnchor *find_tag(guint16 label) {
  for (guint i = 0; picture() != NULL && i < picture()->anchors->len; i++)
    if (g_array_index(picture()->anchors, OzCaptionAnchor, i).label == label)
      return &g_array_index(picture()->anchors, OzCaptionAnchor, i);
  return NULL;
}

static gboolean has_letter(const char *id, const char *letter) {
  return picture() != NULL && g_str_equal(oz_user_read(surfaces(), id), letter);
}

static guint16 label_at_crosshair(void) {
  const OzStructure *structure = oz_mask_layer_structure_at(oz_state_get_layer(state, OZ_ROLE_MASK),
                                                            0, oz_state_get_crosshair_voxel(state));
  return structure != NULL ? structure->number : 0;
}

static void test_surfaces(void) {
  start_with_organs();
  OZ_WAIT_UNTIL(find_tag(3) != NULL);
  g_assert_true(has_letter("left_letter", "R"));
  g_assert_cmpfloat(find_tag(1)->x, <, find_tag(3)->x);

  oz_user_point_at(surfaces(), find_tag(3)->x, find_tag(3)->y);
  oz_user_do("click 1");
  OZ_WAIT_UNTIL(label_at_crosshair() == 3);
  g_assert_cmpint(oz_state_get_selected(state, OZ_ROLE_MASK), ==, 3);
  OZ_WAIT_UNTIL(picture() != NULL && find_tag(1) == NULL);

  oz_user_do("key Escape Right Right Right Right Right Right Right Right Right Right Right Right");
  OZ_WAIT_UNTIL(has_letter("left_letter", "L") && find_tag(1) != NULL);
  g_assert_cmpfloat(find_tag(1)->x, >, find_tag(3)->x);
  oz_user_drag(1, 0, -100);
  OZ_WAIT_UNTIL(picture() != NULL && picture()->camera.tilt < -30);
  oz_user_do("key alt+Home");
  OZ_WAIT_UNTIL(has_letter("left_letter", "R") && has_letter("top_letter", "S"));

  oz_state_set_hidden(state, OZ_ROLE_MASK, 3, TRUE);
  OZ_WAIT_UNTIL(find_tag(1) != NULL && find_tag(3) == NULL);
  oz_state_set_all_hidden(state, TRUE);
  OZ_WAIT_UNTIL(sees("Every structure is hidden"));
  oz_test_window_close();
}

static GtkWidget *find_row(const char *list, const char *name) {
  GtkWidget *parent = oz_user_find(window, list);
  GtkWidget *label = parent != NULL ? oz_user_find_text(parent, name) : NULL;
  return label != NULL ? gtk_widget_get_parent(label) : NULL;
}

static gboolean row_has(const char *list, const char *name, const char *figure) {
  return find_row(list, name) != NULL && oz_user_sees(find_row(list, name), figure);
}

static void test_measurements(void) {
  start_with_organs();
  oz_user_do("key ctrl+l");
  OZ_WAIT_UNTIL(row_has("measure_list", "Whole liver", "64.0"));
  g_assert_true(row_has("measure_list", "Spleen", "6.50"));
  g_assert_true(row_has("lesion_list", "Liver tumor · 1", "1.00"));
  g_assert_true(row_has("lesion_list", "Liver tumor · 1", "12.8"));

  oz_user_wait_for_paint(window);
  oz_user_click(find_row("lesion_list", "Liver tumor · 2"));
  OZ_WAIT_UNTIL(label_at_crosshair() == 2);
  g_assert_cmpint(oz_state_get_crosshair_voxel(state)[2], ==, 25);

  oz_state_select(state, OZ_ROLE_MASK, 3);
  g_action_group_activate_action(G_ACTION_GROUP(window), "list-lesions", NULL);
  OZ_WAIT_UNTIL(row_has("lesion_list", "Spleen · 1", "8.00"));

  g_autofree char *path = oz_test_scratch_file("report.pdf");
  oz_measuring_save_report(OZ_FEATURE_HOST(window), path, FALSE);
  oz_test_window_close();
  OZ_WAIT_UNTIL(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void test_following_edits(void) {
  start_with_organs();
  oz_user_do("key ctrl+l");
  OZ_WAIT_UNTIL(row_has("measure_list", "Spleen", "8.00") && find_tag(3) != NULL);
  OzEditor *editor = oz_feature_host_get_editor(OZ_FEATURE_HOST(window));
  g_assert_true(oz_editor_remove_structure(editor, 3, 2, NULL));
  OZ_WAIT_UNTIL(row_has("lesion_list", "Liver tumor · 1", "8.00"));
  OZ_WAIT_UNTIL(find_tag(1) != NULL && find_tag(3) == NULL);
  oz_user_do("key ctrl+z");
  OZ_WAIT_UNTIL(row_has("measure_list", "Spleen", "8.00") && find_tag(3) != NULL);
  oz_test_window_close();
}

static void test_cine(void) {
  OzMask *mask = start(4, (const char *[]){NULL});
  oz_mask_set_structure(mask, oz_structure_new(1));
  add_box(mask, 0, 1, (int[]){10, 10, 10}, 20);
  add_box(mask, 3, 1, (int[]){15, 15, 15}, 10);
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "mask.nii");
  oz_user_do("key ctrl+l");
  OZ_WAIT_UNTIL(row_has("measure_list", "Label 1", "64.0"));
  g_assert_false(sees("Ejection fraction"));
  gtk_menu_button_popup(GTK_MENU_BUTTON(oz_user_find(window, "naming_button")));
  OZ_WAIT_UNTIL(sees("As in M&Ms (1: Left ventricle)"));
  gtk_widget_activate(gtk_widget_get_parent(oz_user_find_text(window, "As in M&Ms*")));
  OZ_WAIT_UNTIL(sees("87.5 %") && sees("Only 2 of the 4 frames*"));

  GtkWidget *plot = oz_user_find(window, "plot_view");
  oz_user_wait_for_paint(plot);
  oz_user_point_at(plot, gtk_widget_get_width(plot) - 10, 50);
  oz_user_do("click 1");
  OZ_WAIT_UNTIL(oz_state_get_frame(state) == 3 &&
                row_has("measure_list", "Left ventricle", "8.00"));
  oz_state_set_frame(state, 1);
  OZ_WAIT_UNTIL(find_row("measure_list", "Left ventricle") == NULL &&
                oz_user_sees(surfaces(), "Nothing is labelled here"));
  g_action_group_activate_action(G_ACTION_GROUP(window), "undo", NULL);
  OZ_WAIT_UNTIL(!sees("Ejection fraction"));
  oz_test_window_close();
}

static const OzFindings *findings(void) {
  return oz_state_get_case(state)->findings;
}

static const OzMeasurement *drawn(guint index) {
  return &g_array_index(findings()->measurements, OzMeasurement, index);
}

static char *read_report(void) {
  g_autofree char *path = oz_test_scratch_file("report.pdf");
  char *text = NULL;
  oz_measuring_save_report(OZ_FEATURE_HOST(window), path, FALSE);
  OZ_WAIT_UNTIL(g_file_test(path, G_FILE_TEST_EXISTS));
  g_assert_true(g_spawn_sync(NULL, (char *[]){"pdftotext", "-layout", path, "-", NULL}, NULL,
                             G_SPAWN_SEARCH_PATH, NULL, NULL, &text, NULL, NULL, NULL));
  return text;
}

#define assert_has(text, pattern) g_assert_true(g_regex_match_simple(pattern, text, 0, 0))

static void drag_in_axial(double x, double y, int dx, int dy) {
  GtkWidget *slice = GTK_WIDGET(oz_test_window_slice(OZ_PLANE_AXIAL));
  const OzFindings *before = findings();
  oz_user_wait_for_paint(slice);
  oz_user_point_at(slice, gtk_widget_get_width(slice) / 2.0 + x,
                   gtk_widget_get_height(slice) / 2.0 + y);
  oz_user_drag(1, dx, dy);
  OZ_WAIT_UNTIL(findings() != before);
}

/* Without a mask. The scan's values rise towards the patient's right, which is the screen's left.
 */
static void test_drawing(void) {
  oz_mask_unref(start(1, (const char *[]){NULL}));
  oz_user_do("key alt+4");
  OZ_WAIT_UNTIL(sees("Caliper"));
  const OzPlanes turned = oz_planes_rotate(oz_state_get_planes(state),
                                           oz_state_get_view(state, OZ_PLANE_SAGITTAL), 0.4);
  oz_state_set_planes(state, &turned);
  drag_in_axial(-90, -20, 60, 40);
  const OzImage *image = oz_state_get_case(state)->image;
  const double column = oz_measurement_get_centre(drawn(0)).x / 2;
  g_assert_cmpfloat(column, >, SIDE / 2.0);
  g_assert_cmpfloat_with_epsilon(oz_measurement_compute(drawn(0), image).mean, column, 1e-6);

  /* By its outline it moves whole, and by the end of an axis it grows. */
  const double area = oz_measurement_compute(drawn(0), image).area_mm2;
  drag_in_axial(-60 + 21, 14, 100, 0);
  g_assert_cmpfloat(oz_measurement_compute(drawn(0), image).mean, <, SIDE / 2.0);
  drag_in_axial(70, 0, 30, 0);
  g_assert_cmpfloat_with_epsilon(oz_measurement_compute(drawn(0), image).area_mm2 / area, 1.5,
                                 0.05);
  oz_user_do("key ctrl+z");
  OZ_WAIT_UNTIL(fabs(oz_measurement_compute(drawn(0), image).area_mm2 - area) < 1e-6);

  /* Its row brings its plane back. */
  const OzPlanes own = oz_planes_of_grid(image);
  oz_state_set_planes(state, &own);
  oz_user_do("key ctrl+l");
  OZ_WAIT_UNTIL(find_row("drawn_list", "Ellipse 1") != NULL);
  oz_user_wait_for_paint(window);
  oz_user_click(find_row("drawn_list", "Ellipse 1"));
  OZ_WAIT_UNTIL(oz_measurement_is_in_slice(drawn(0), oz_state_get_view(state, OZ_PLANE_AXIAL)));

  OzFindings *more = oz_findings_copy(findings());
  oz_findings_set_text(&more->comment, "<b>Stable</b>\nSecond line");
  oz_findings_set_text(&more->reader, "A. Reader");
  oz_editor_set_findings(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Comment", more);
  g_action_group_activate_action(G_ACTION_GROUP(window), "add-key-image", NULL);
  g_autofree char *text = read_report();
  assert_has(text, "Read by +A. Reader");
  assert_has(text, "<b>Stable</b>\n *Second line");
  assert_has(text, "Ellipse 1 +Ellipse +Oblique axial +Mean 1");
  assert_has(text, "(?s)Key images.*Mean 1.*Oblique axial · window");
  oz_test_window_destroy();
}

/* The prior has the larger tumor, smaller, and one that has gone. */
static void open_prior(void) {
  OzImage *image = oz_state_get_case(state)->image;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  oz_mask_set_structure(mask, oz_structure_new_for_term(7, oz_term_find("liver_tumor")));
  add_box(mask, 0, 7, (int[]){21, 14, 12}, 4);
  add_box(mask, 0, 7, (int[]){3, 3, 35}, 3);
  OzCase *prior = oz_case_new(image, NULL);
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(image, mask, OZ_ROLE_MASK, NULL);
  oz_case_add_layer(prior, layer);
  const OzAlignment alignment = oz_alignment_by_position();
  oz_state_set_prior(state, oz_document_new(prior, NULL), (OzContrast){40, 20}, &alignment);
}

static gboolean is_enabled(const char *action) {
  return g_action_group_get_action_enabled(G_ACTION_GROUP(window), action);
}

static void test_follow_up(void) {
  start_with_organs();
  open_prior();
  oz_user_do("key 8");
  OZ_WAIT_UNTIL(label_at_crosshair() == 2 && sees("Matched: 1 · New: 1 · Vanished: 1*"));
  g_assert_true(oz_findings_is_empty(findings()));
  g_assert_true(is_enabled("accept-lesion") && is_enabled("reject-lesion"));
  oz_user_do("key shift+t 8 9");
  OZ_WAIT_UNTIL(sees("Matched: 1 · New: 0 · Vanished: 1*"));
  g_assert_true(sees("RECIST 1.1 sum of 1 target: 12.8 mm, from 10.0 mm (+2.8 mm, +28.1 %)"));
  g_autofree char *text = read_report();
  assert_has(text, "Liver tumor · 1 +10.0 +12.8 +\\+28.1 % +0.51 +1.00 +Target");
  assert_has(text, "Liver tumor · 2 \\(prior\\) .* Vanished");
  assert_has(text, "Lesion 1 .* Accepted\n+ *Lesion 2 .* Rejected");

  g_action_group_activate_action(G_ACTION_GROUP(window), "erase-rejected", NULL);
  OZ_WAIT_UNTIL(sees("1 Lesion") && label_at_crosshair() == 1);
  oz_user_do("key ctrl+z ctrl+z");
  OZ_WAIT_UNTIL(sees("Matched: 1 · New: 1 · Vanished: 1*"));
  oz_user_wait_for_paint(window);
  oz_user_click(find_row("change_list", "*(prior)"));
  OZ_WAIT_UNTIL(sees("*(prior) · Vanished"));
  /* A lesion of the prior can only be rejected. */
  g_assert_false(is_enabled("accept-lesion"));
  g_assert_true(is_enabled("reject-lesion"));
  oz_user_do("key 9");
  OZ_WAIT_UNTIL(sees("Matched: 1 · New: 1 · Vanished: 0*"));
  oz_state_swap_scans(state);
  OZ_WAIT_UNTIL(sees("These are the prior’s figures*") && !sees("RECIST*"));
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/measuring/surfaces", test_surfaces);
  g_test_add_func("/measuring/measurements", test_measurements);
  g_test_add_func("/measuring/following-edits", test_following_edits);
  g_test_add_func("/measuring/cine", test_cine);
  g_test_add_func("/measuring/drawing", test_drawing);
  g_test_add_func("/measuring/follow-up", test_follow_up);
  return oz_test_window_run_tests();
}
