/* Reading a scan and checking a mask in the real window. Needs an X server and xdotool. */
#include <math.h>

#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"

static const int in_cyst[3] = {53, 26, 22}, in_node[3] = {5, 5, 5};

static gboolean pane_says(OzPlane plane, const char *pattern) {
  return oz_user_sees(oz_test_window_pane(plane), pattern);
}

static gboolean is_shown(OzPlane plane) {
  return gtk_widget_get_mapped(oz_test_window_pane(plane));
}

static gboolean is_painted(const int voxel[3]) {
  oz_state_set_crosshair_voxel(state, voxel);
  return !is_grey(oz_test_window_pixel(oz_test_window_slice(OZ_PLANE_AXIAL), voxel));
}

/* Where a pane has a structure's colour, on average, as fractions of its size. */
static graphene_point_t find_colour(OzPlane plane) {
  GtkWidget *slice = GTK_WIDGET(oz_test_window_slice(plane));
  int width = gtk_widget_get_width(slice), height = gtk_widget_get_height(slice), count = 0;
  g_autofree guint32 *pixels = oz_user_pixels(slice, 0, 0, width, height);
  graphene_point_t sum = {0, 0};
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      guint32 pixel = pixels[y * width + x];
      if ((pixel & 0xff) < (pixel >> 8 & 0xff) + 60)
        continue;
      sum = (graphene_point_t){sum.x + (float)x / width, sum.y + (float)y / height};
      count++;
    }
  }
  g_assert_cmpint(count, >, 100);
  return (graphene_point_t){sum.x / count, sum.y / count};
}

/* The cyst is at the patient's right, front and top, which is the top left of all three panes. */
static void test_sides_in_every_axis_order(void) {
  static const char *const letters[OZ_N_PLANES][2] = {{"R", "A"}, {"R", "S"}, {"A", "S"}};
  g_autoptr(OzImage) image = oz_test_cyst_image(1);
  g_autoptr(OzMask) mask = oz_test_cyst_mask(1, 0);
  ((OzStructure *)mask->structures->pdata[0])->color = 0x0000ff;
  oz_test_window_start_with_mask();
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    oz_test_window_set_scan(oz_test_reorder_image(image, order), "scan.nii");
    /* The mask is stored in another order than its image. */
    OzMask *reordered = oz_test_reorder_mask(mask, order * 7 % OZ_TEST_AXIS_ORDERS);
    oz_test_window_set_mask(reordered, OZ_ROLE_MASK, "mask.nii");
    oz_state_go_to(state, OZ_ROLE_MASK, CYST);
    oz_user_wait_for_paint(window);
    for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
      graphene_point_t cyst = find_colour(plane);
      g_assert_cmpfloat(cyst.x, <, 0.45);
      g_assert_cmpfloat(cyst.y, <, 0.45);
      g_assert_cmpstr(oz_user_read(oz_test_window_pane(plane), "left_letter"), ==,
                      letters[plane][0]);
      g_assert_cmpstr(oz_user_read(oz_test_window_pane(plane), "top_letter"), ==,
                      letters[plane][1]);
    }
  }
  oz_test_window_close();
}

static void test_crosshair_and_panes(void) {
  oz_test_window_start_with_mask();
  oz_test_window_point_at(OZ_PLANE_AXIAL, (int[]){50, 30, 15});
  oz_user_do("click 1");
  OZ_WAIT_UNTIL(pane_says(OZ_PLANE_SAGITTAL, "Slice 10 of 60"));
  g_assert_true(pane_says(OZ_PLANE_SAGITTAL, "R 100.0 mm"));
  g_assert_true(pane_says(OZ_PLANE_CORONAL, "A 60.0 mm"));
  g_assert_cmpint(oz_state_get_selected(state, OZ_ROLE_MASK), ==, 0);

  /* Keys act on the pane under the pointer. */
  oz_test_window_point_at(OZ_PLANE_CORONAL, (int[]){45, 30, 22});
  oz_user_do("click 1 key Up key shift+Up");
  OZ_WAIT_UNTIL(pane_says(OZ_PLANE_AXIAL, "S 92.0 mm"));
  g_assert_true(pane_says(OZ_PLANE_CORONAL, "A 58.0 mm"));
  g_assert_cmpint(oz_state_get_selected(state, OZ_ROLE_MASK), ==, CYST);

  oz_test_window_point_at(OZ_PLANE_SAGITTAL, (int[]){45, 10, 10});
  oz_user_do("click --repeat 2 --delay 20 1");
  OZ_WAIT_UNTIL(!is_shown(OZ_PLANE_AXIAL));
  g_assert_true(is_shown(OZ_PLANE_SAGITTAL) && !is_shown(OZ_PLANE_CORONAL));
  oz_user_do("key ctrl+2 key plus");
  OZ_WAIT_UNTIL(pane_says(OZ_PLANE_CORONAL, "Zoom 120%"));
  oz_user_do("key ctrl+4 key f");
  OZ_WAIT_UNTIL(is_shown(OZ_PLANE_AXIAL) && !sees("Zoom *"));
  oz_test_window_close();
}

static void test_window_and_level(void) {
  static const char *const presets[] = {"W/L 400 / 40", "W/L 150 / 90", "W/L 1500 / -600",
                                        "W/L 2500 / 480", "W/L 80 / 40"};
  oz_test_window_start_with_mask();
  for (int i = 4; i >= 0; i--) {
    oz_user_do("key %d", i + 1);
    OZ_WAIT_UNTIL(sees(presets[i]));
  }
  /* Digits typed in a field are no presets. */
  gtk_menu_button_popup(oz_window_get_child(window, "contrast_button"));
  OZ_WAIT_UNTIL(oz_user_find(window, "width_entry") != NULL);
  gtk_widget_grab_focus(GTK_WIDGET(oz_window_get_child(window, "width_entry")));
  oz_user_do("key ctrl+a 3 2 1 Tab ctrl+a minus 4 5 Return");
  OZ_WAIT_UNTIL(sees("W/L 321 / -45"));
  gtk_menu_button_popdown(oz_window_get_child(window, "contrast_button"));
  g_assert_cmphex(oz_test_window_pixel(oz_test_window_slice(OZ_PLANE_AXIAL), (int[]){30, 10, 15}),
                  ==, 0xa3a3a3 /* 128 + 45 * 255 / 321 */);
  oz_test_window_close();
}

static gboolean is_ruler_at(const int voxel[3]) {
  double at[2];
  oz_user_wait_for_paint(window);
  OzView view = oz_slice_view_get_view(oz_test_window_slice(OZ_PLANE_CORONAL));
  oz_view_voxel_to_screen(&view, voxel, at);
  g_autofree guint32 *pixels = oz_user_pixels(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_CORONAL)),
                                              (int)at[0] - 2, (int)at[1], 5, 1);
  gboolean found = FALSE;
  for (int i = 0; i < 5; i++)
    found |= !is_grey(pixels[i] & 0xffffff);
  return found;
}

static void test_ruler(void) {
  const int from[3] = {15, 20, 5}, half_way[3] = {30, 20, 15}, to[3] = {45, 20, 25};
  oz_test_window_start_with_mask();
  oz_user_do("key ctrl+2 key m");
  OZ_WAIT_UNTIL(!is_shown(OZ_PLANE_AXIAL));
  oz_test_window_point_at(OZ_PLANE_CORONAL, from);
  oz_user_do("mousedown 1");
  oz_test_window_point_at(OZ_PLANE_CORONAL, to);
  oz_user_do("mouseup 1");
  /* 60 mm across and 80 mm up, to within a pixel. */
  OZ_WAIT_UNTIL(sees("Ruler: * mm"));
  const char *text = gtk_label_get_text(GTK_LABEL(oz_user_find_text(window, "Ruler: * mm")));
  g_assert_cmpfloat_with_epsilon(g_ascii_strtod(text + strlen("Ruler: "), NULL), 100, 0.4);
  g_assert_true(is_ruler_at(half_way));

  oz_user_do("key Up");
  OZ_WAIT_UNTIL(!is_ruler_at(half_way));
  oz_user_do("key Down");
  OZ_WAIT_UNTIL(is_ruler_at(half_way));
  oz_user_do("key Delete");
  OZ_WAIT_UNTIL(!sees("Ruler: *"));
  g_assert_false(is_ruler_at(half_way));
  oz_test_window_close();
}

static void test_hiding(void) {
  oz_test_window_start_with_mask();
  g_assert_true(is_painted(in_cyst));
  oz_user_do("key h");
  OZ_WAIT_UNTIL(!is_painted(in_cyst));
  oz_user_do("key h");
  OZ_WAIT_UNTIL(is_painted(in_cyst));
  oz_user_do("key o");
  OZ_WAIT_UNTIL(!is_painted(in_cyst));
  oz_user_do("key o j i");
  OZ_WAIT_UNTIL(oz_state_get_alone(state));
  g_assert_true(is_painted(in_cyst));
  g_assert_false(is_painted(in_node));

  /* Showing one alone follows the selection, and ends with it. */
  oz_user_do("key j");
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_MASK) == NODE);
  g_assert_true(pane_says(OZ_PLANE_AXIAL, "Slice 6 of 30"));
  g_assert_false(is_painted(in_cyst));
  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(is_painted(in_cyst));
  oz_test_window_close();
}

static gboolean is_bluer_than_red(guint32 pixel) {
  return (pixel & 0xff) > pixel >> 16;
}

static void test_truth_styles(void) {
  const int missed[3] = {37, 30, 22};
  oz_test_window_start_with_mask();
  oz_test_window_set_mask(oz_test_cyst_mask(1, 5), OZ_ROLE_TRUTH, "truth.nii");
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
  g_assert_false(is_painted(missed));

  oz_user_do("key t");
  OzSliceView *beside =
      oz_pane_get_slice_view(OZ_PANE(oz_test_window_pane(OZ_PLANE_AXIAL)), OZ_ROLE_TRUTH);
  OZ_WAIT_UNTIL(oz_user_sees(beside, "Ground truth"));
  g_assert_false(is_grey(oz_test_window_pixel(beside, missed)));
  g_assert_true(is_grey(oz_test_window_pixel(beside, in_cyst)));
  g_assert_true(is_painted(in_cyst) && !is_painted(missed));

  oz_user_do("key t");
  OZ_WAIT_UNTIL(sees("Missed"));
  g_assert_true(
      is_bluer_than_red(oz_test_window_pixel(oz_test_window_slice(OZ_PLANE_AXIAL), missed)));
  g_assert_false(
      is_bluer_than_red(oz_test_window_pixel(oz_test_window_slice(OZ_PLANE_AXIAL), in_cyst)));
  oz_test_window_close();
}

static const char *cyst_dice(void) {
  GtkWidget *name = oz_user_find_text(window->structure_list, "Cyst");
  return name != NULL ? oz_user_read(gtk_widget_get_parent(name), "dice") : "";
}

static void test_several_masks(void) {
  oz_test_window_start_with_mask();
  oz_state_set_hidden(state, OZ_ROLE_MASK, NODE, TRUE);
  oz_test_window_set_mask(oz_test_cyst_mask(1, 8), OZ_ROLE_MASK, "second.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_TRUTH, "truth.nii");
  OZ_WAIT_UNTIL(g_str_equal(cyst_dice(), "0.500"));
  g_assert_true(sees("2. second.nii"));
  g_assert_false(is_painted(in_cyst));

  oz_user_do("key period");
  OZ_WAIT_UNTIL(g_str_equal(cyst_dice(), "1.000"));
  g_assert_true(is_painted(in_cyst));
  g_assert_false(is_painted(in_node));

  /* One mask against the other. */
  gtk_drop_down_set_selected(oz_window_get_child(window, "mask_choice"), 1);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.use-as-truth", NULL);
  OZ_WAIT_UNTIL(sees("A copy of *"));
  oz_user_do("key comma");
  OZ_WAIT_UNTIL(sees("1. first.nii") && g_str_equal(cyst_dice(), "0.500"));

  oz_test_window_set_scan(oz_test_cyst_image(1), "next.nii");
  g_assert_cmpstr(oz_user_read(window, "mask_name"), ==, "None");
  g_assert_cmpstr(oz_user_read(window, "truth_name"), ==, "None");
  g_assert_false(is_painted(in_cyst));
  oz_test_window_close();
}

static void test_cine(void) {
  oz_test_window_start_with_mask();
  oz_test_window_set_scan(oz_test_cyst_image(20), "cine.nii");
  oz_test_window_point_at(OZ_PLANE_AXIAL, (int[]){30, 10, 15});
  oz_user_do("key Left");
  OZ_WAIT_UNTIL(sees("Frame 20 of 20") && sees("Value 19 *"));
  oz_user_do("key space");
  OZ_WAIT_UNTIL(sees("Frame 3 of 20"));
  g_assert_true(pane_says(OZ_PLANE_AXIAL, "Slice 16 of 30"));
  oz_user_do("key Right");
  OZ_WAIT_UNTIL(!oz_player_get_playing(oz_viewer_get_player(window->viewer)));
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/reading/sides-in-every-axis-order", test_sides_in_every_axis_order);
  g_test_add_func("/reading/crosshair-and-panes", test_crosshair_and_panes);
  g_test_add_func("/reading/window-and-level", test_window_and_level);
  g_test_add_func("/reading/ruler", test_ruler);
  g_test_add_func("/reading/hiding", test_hiding);
  g_test_add_func("/reading/truth-styles", test_truth_styles);
  g_test_add_func("/reading/several-masks", test_several_masks);
  g_test_add_func("/reading/cine", test_cine);
  return oz_test_window_run_tests();
}
