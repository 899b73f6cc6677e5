/* Oblique planes, slabs and the panes' small conveniences, in the real window. */
#include "tests/support/oz-test-window.h"

static const int in_cyst[3] = {47, 30, 22};

static const OzView *view_of(OzPlane plane) {
  return oz_state_get_view(state, plane);
}

static gboolean is_resliced(OzPlane plane) {
  return oz_view_get_grid_axis(view_of(plane), OZ_VIEW_THROUGH) < 0;
}

static gboolean is_shown(OzPlane plane) {
  return gtk_widget_get_mapped(oz_test_window_pane(plane));
}

static void point_beside_crosshair(OzPlane plane, double dx, double dy) {
  double at[2];
  oz_user_wait_for_paint(window);
  const OzView view = oz_slice_view_get_view(oz_test_window_slice(plane));
  oz_view_point_to_screen(&view, oz_state_get_crosshair(state), at);
  oz_user_point_at(GTK_WIDGET(oz_test_window_slice(plane)), at[0] + dx, at[1] + dy);
}

static const guint16 *get_labels(void) {
  return oz_state_get_layer(state, OZ_ROLE_MASK)->on_image->labels[0];
}

static gint64 count_cyst(void) {
  return oz_mask_layer_find_stats(oz_state_get_layer(state, OZ_ROLE_MASK), 0, CYST)->count;
}

static void test_rotating(void) {
  oz_test_window_start_with_mask();
  g_object_set(oz_state_get_display(state), "show-crosshair", TRUE, NULL);
  const OzVec3 before = oz_state_get_crosshair(state);
  const OzView axial = oz_slice_view_get_view(oz_test_window_slice(OZ_PLANE_AXIAL));
  const double handle = 0.38 * MIN(axial.size[0], axial.size[1]);
  point_beside_crosshair(OZ_PLANE_AXIAL, handle, 0);
  oz_user_drag(1, 0, (int)(handle * tan(G_PI / 6)));
  OZ_WAIT_UNTIL(fabs(fabs(oz_view_get_normal(view_of(OZ_PLANE_CORONAL)).x) - 0.5) < 0.03);
  g_assert_true(!is_resliced(OZ_PLANE_AXIAL) && is_resliced(OZ_PLANE_SAGITTAL));
  g_assert_cmpfloat(oz_vec3_distance(before, oz_state_get_crosshair(state)), ==, 0);
  OZ_WAIT_UNTIL(sees("Oblique coronal") && sees("Resliced every 2 mm"));
  GtkWidget *coronal = oz_test_window_pane(OZ_PLANE_CORONAL);
  g_assert_cmpstr(oz_user_read(coronal, "left_letter"), ==, "RA");

  /* That plane now reaches the cyst at the patient's right front, on the screen's left. */
  oz_state_set_crosshair_voxel(state, in_cyst);
  oz_user_wait_for_paint(window);
  OzSliceView *slice = oz_test_window_slice(OZ_PLANE_CORONAL);
  const OzView view = oz_slice_view_get_view(slice);
  double at[2];
  oz_view_voxel_to_screen(&view, in_cyst, at);
  g_assert_cmpfloat(at[0], <, view.size[0] / 2.0);
  g_assert_false(is_grey(oz_user_pixel(GTK_WIDGET(slice), (int)at[0] + 3, (int)at[1] + 3)));
  g_assert_true(
      is_grey(oz_user_pixel(GTK_WIDGET(slice), view.size[0] - (int)at[0], (int)at[1] + 3)));

  /* Every slice can be reached, also where the crosshair meets a side of the scan. */
  const int slice_before = view_of(OZ_PLANE_CORONAL)->slice;
  point_beside_crosshair(OZ_PLANE_CORONAL, 20, 20);
  oz_user_do("key Prior key Prior key Prior");
  OZ_WAIT_UNTIL(view_of(OZ_PLANE_CORONAL)->slice == slice_before + 30);

  oz_user_do("key ctrl+Right");
  OZ_WAIT_UNTIL(is_resliced(OZ_PLANE_AXIAL));
  oz_user_do("key shift+r");
  OZ_WAIT_UNTIL(sees("Coronal") && sees("Thickness 4 mm") && !is_resliced(OZ_PLANE_AXIAL));
  oz_user_do("key shift+a");
  OZ_WAIT_UNTIL(sees("*already lies along*"));
  oz_user_do("key shift+v");
  OZ_WAIT_UNTIL(sees("*need a mask with*"));
  oz_test_window_close();
}

/* All that has changed lies in the voxels that the coronal pane's plane cuts. */
static void assert_drawn_in_plane(const guint16 *before) {
  const OzView *view = view_of(OZ_PLANE_CORONAL);
  for (size_t i = 0; i < oz_grid_count(&view->grid); i++) {
    OzBox box;
    oz_grid_index_to_voxel(&view->grid, i, box.first);
    oz_grid_index_to_voxel(&view->grid, i, box.last);
    g_assert_true(get_labels()[i] == before[i] || oz_view_crosses_box(view, &box));
  }
}

static void test_drawing(void) {
  oz_test_window_start_with_mask();
  const gint64 first = count_cyst();
  g_autofree guint16 *before =
      g_memdup2(get_labels(), oz_grid_count(&view_of(0)->grid) * sizeof *before);
  oz_state_select(state, OZ_ROLE_MASK, CYST);
  point_beside_crosshair(OZ_PLANE_AXIAL, 10, 10);
  oz_user_do("key ctrl+Left key ctrl+Left key ctrl+Left key ctrl+Left key b");
  OZ_WAIT_UNTIL(sees("Disc") && is_resliced(OZ_PLANE_CORONAL));
  point_beside_crosshair(OZ_PLANE_CORONAL, -20, 0);
  oz_user_drag(1, 40, 0);
  OZ_WAIT_UNTIL(count_cyst() > first && !oz_toolbox_is_pressed(oz_state_get_toolbox(state)));
  g_assert_cmpuint(
      get_labels()[oz_grid_index(&view_of(0)->grid, oz_state_get_crosshair_voxel(state))], ==,
      CYST);

  const gint64 brushed = count_cyst();
  oz_user_do("key p");
  const int corners[][2] = {{20, -30}, {70, -30}, {70, -80}};
  for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
    point_beside_crosshair(OZ_PLANE_CORONAL, corners[i][0], corners[i][1]);
    oz_user_do("click 1");
  }
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(count_cyst() > brushed);
  assert_drawn_in_plane(before);

  /* These would have to go through all slices, or along the grid. */
  const gint64 drawn = count_cyst();
  oz_user_do("key g click 1");
  OZ_WAIT_UNTIL(sees("This tool cannot keep to a resliced plane*"));
  oz_user_do("key z");
  oz_user_drag(1, -30, 30);
  OZ_WAIT_UNTIL(sees("The box follows the scan’s own planes*"));
  g_assert_false(sees("Box: *"));
  g_assert_cmpint(count_cyst(), ==, drawn);
  oz_test_window_destroy();
}

static void test_slab_and_menu(void) {
  const int below_cyst[3] = {47, 30, 18};
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  oz_state_set_crosshair_voxel(state, (int[]){10, 10, below_cyst[2]});
  OzSliceView *axial = oz_test_window_slice(OZ_PLANE_AXIAL);
  point_beside_crosshair(OZ_PLANE_AXIAL, -20, -20);
  const guint32 dark = oz_test_window_pixel(axial, below_cyst);
  oz_user_do("key shift+x");
  OZ_WAIT_UNTIL(sees("Maximum of 20 mm"));
  g_assert_cmphex(oz_test_window_pixel(axial, below_cyst), >, dark);
  oz_user_do("key ctrl+Down");
  OZ_WAIT_UNTIL(sees("Maximum of 10 mm"));
  g_assert_cmphex(oz_test_window_pixel(axial, below_cyst), ==, dark);

  /* The second button zooms when it is dragged, and else opens the menu. */
  oz_user_drag(3, 0, -30);
  OZ_WAIT_UNTIL(view_of(OZ_PLANE_AXIAL)->zoom > 1);
  g_assert_false(sees("Thick Slab"));
  oz_user_do("click 3");
  OZ_WAIT_UNTIL(sees("Thick Slab"));
  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(!sees("Thick Slab"));
  oz_test_window_close();
}

static void test_keys_follow_pointer(void) {
  oz_test_window_start_with_mask();
  point_beside_crosshair(OZ_PLANE_AXIAL, 10, 10);
  OZ_WAIT_UNTIL(oz_state_get_pointer(state) != NULL);
  gtk_widget_grab_focus(oz_user_find(window, "opacity_scale"));
  const int before = view_of(OZ_PLANE_SAGITTAL)->slice;
  point_beside_crosshair(OZ_PLANE_SAGITTAL, 10, 10);
  oz_user_do("key Up");
  OZ_WAIT_UNTIL(view_of(OZ_PLANE_SAGITTAL)->slice == before + 1);
  oz_test_window_close();
}

/* The layout that it puts aside returns with the next scan. */
static void test_short_axis_stack(void) {
  const OzGrid grid = oz_test_grid(40, 40, 8, 1.5, 1.5, 10);
  OzImage *stack = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  stack->series_description = g_strdup("cine SAX");
  oz_image_finish(stack);
  oz_test_window_start();
  oz_test_window_set_scan(stack, "heart.nii");
  OZ_WAIT_UNTIL(sees("Short axis") && !is_shown(OZ_PLANE_CORONAL));
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  OZ_WAIT_UNTIL(sees("Axial") && is_shown(OZ_PLANE_CORONAL));
  oz_test_window_close();
}

/* The white of a name's letters and the dark of its plate would both show on the cyst. */
static void test_name_spares_lesion(void) {
  oz_test_window_start_with_mask();
  g_object_set(oz_state_get_display(state), "show-crosshair", FALSE, "layout", OZ_PLANE_AXIAL,
               NULL);
  oz_state_go_to(state, OZ_ROLE_MASK, CYST);
  oz_user_wait_for_paint(window);
  OzSliceView *slice = oz_test_window_slice(OZ_PLANE_AXIAL);
  const OzView view = oz_slice_view_get_view(slice);
  double from[2], to[2];
  oz_view_voxel_to_screen(&view, (int[]){53, 33, 22}, from);
  oz_view_voxel_to_screen(&view, (int[]){42, 26, 22}, to);
  const int width = (int)(to[0] - from[0]), height = (int)(to[1] - from[1]);
  g_autofree guint32 *pixels =
      oz_user_pixels(GTK_WIDGET(slice), (int)from[0], (int)from[1], width, height);
  for (int i = 1; i < width * height; i++)
    g_assert_cmphex(pixels[i], ==, pixels[0]);
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/panes/rotating", test_rotating);
  g_test_add_func("/panes/drawing", test_drawing);
  g_test_add_func("/panes/slab-and-menu", test_slab_and_menu);
  g_test_add_func("/panes/keys-follow-pointer", test_keys_follow_pointer);
  g_test_add_func("/panes/short-axis-stack", test_short_axis_stack);
  g_test_add_func("/panes/name-spares-lesion", test_name_spares_lesion);
  return oz_test_window_run_tests();
}
