/* A prior, a fused image, further masks and the study's series in the real window. */
#include <glib/gstdio.h>

#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-state-scans.h"

#define HOST OZ_FEATURE_HOST(window)
/* Every axis of this order runs otherwise than the scan's. */
#define OTHER_ORDER 37

static const int in_cyst[3] = {48, 30, 22}, mirrored[3] = {11, 30, 22};
/* Where the second scan's file places the patient, from where the first does. */
static const OzVec3 moved = {40, -25, 150};

static void activate(const char *action) {
  g_assert_true(g_action_group_get_action_enabled(G_ACTION_GROUP(window), action));
  g_action_group_activate_action(G_ACTION_GROUP(window), action, NULL);
}

static OzState *get_prior(void) {
  return oz_state_get_scan(state, OZ_SCAN_PRIOR);
}

static OzSliceView *other_slice(OzPlane plane) {
  return oz_pane_get_slice_view(oz_viewer_get_other_pane(window->viewer, plane), OZ_ROLE_MASK);
}

static void move_image(OzImage *image) {
  oz_vec3_into_grid(&image->grid, 3, oz_vec3_add(oz_vec3_of_grid(&image->grid, 3), 1, moved));
}

/* The cyst's scan, elsewhere and stored in another order. */
static const char *write_second_scan(void) {
  g_autoptr(OzImage) plain = oz_test_cyst_image(1);
  g_autoptr(OzImage) image = oz_test_reorder_image(plain, OTHER_ORDER);
  const char *path = oz_test_path("second.nii");
  move_image(image);
  g_assert_true(oz_io_save_image(image, path, NULL, NULL));
  return path;
}

static OzAlignment true_alignment(void) {
  OzAlignment alignment = oz_alignment_by_position();
  oz_alignment_shift(&alignment, oz_vec3_scale(-1, moved));
  alignment.is_nudged = FALSE;
  return alignment;
}

static void start_with_prior(void) {
  const OzAlignment alignment = true_alignment();
  oz_test_window_start_with_mask();
  oz_feature_host_open_prior(HOST, &(OzSecondScanRequest){write_second_scan(), NULL, &alignment});
  OZ_WAIT_UNTIL(oz_state_has_prior(state));
  oz_state_set_contrast(get_prior(), (OzContrast){200, 100});
  oz_state_set_crosshair_voxel(state, in_cyst);
  oz_user_wait_for_paint(window);
}

/* In `slice`, as far from its middle as the voxel is in the current scan's pane. */
static guint32 pixel_at_same_place(OzSliceView *slice, OzPlane plane, const int voxel[3]) {
  oz_user_wait_for_paint(window);
  const OzView view = oz_slice_view_get_view(oz_test_window_slice(plane));
  const OzView shown = oz_slice_view_get_view(slice);
  double at[2];
  oz_view_voxel_to_screen(&view, voxel, at);
  return oz_user_pixel(GTK_WIDGET(slice), (int)(at[0] + (shown.size[0] - view.size[0]) / 2.0),
                       (int)(at[1] + (shown.size[1] - view.size[1]) / 2.0));
}

static void test_prior_keeps_left_and_right(void) {
  start_with_prior();
  for (OzPlane plane = OZ_PLANE_AXIAL; plane <= OZ_PLANE_CORONAL; plane++) {
    const OzView view = oz_slice_view_get_view(oz_test_window_slice(plane));
    double at[2];
    oz_view_voxel_to_screen(&view, in_cyst, at);
    g_assert_cmpfloat(at[0], <, view.size[0] / 2.0);
    g_assert_cmpstr(oz_user_read(other_slice(plane), "left_letter"), ==, "R");
    g_assert_cmphex(pixel_at_same_place(other_slice(plane), plane, in_cyst), ==, 0xffffff);
    g_assert_cmphex(pixel_at_same_place(other_slice(plane), plane, mirrored), ==, 0);
  }
  oz_test_window_close();
}

static void assert_crosshairs_meet(void) {
  const OzVec3 current = oz_state_get_crosshair(oz_state_get_scan(state, OZ_SCAN_CURRENT));
  g_assert_cmpfloat(
      oz_vec3_distance(oz_vec3_add(current, 1, moved), oz_state_get_crosshair(get_prior())), <,
      1e-3);
}

static void close_without_nudge(void) {
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Review?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_either_scan_leads(void) {
  start_with_prior();
  assert_crosshairs_meet();
  const int slice = oz_state_get_view(state, OZ_PLANE_AXIAL)->slice;
  oz_user_point_at(GTK_WIDGET(other_slice(OZ_PLANE_AXIAL)), 100, 100);
  oz_user_do("click 4");
  OZ_WAIT_UNTIL(oz_state_get_view(state, OZ_PLANE_AXIAL)->slice == slice + 1);
  assert_crosshairs_meet();
  oz_user_do("keydown ctrl click 4 keyup ctrl");
  OZ_WAIT_UNTIL(oz_state_get_view(state, OZ_PLANE_AXIAL)->zoom > 1.1);
  const OzView own = oz_slice_view_get_view(oz_test_window_slice(OZ_PLANE_AXIAL));
  const OzView other = oz_slice_view_get_view(other_slice(OZ_PLANE_AXIAL));
  g_assert_cmpfloat_with_epsilon(oz_view_pixels_per_mm(&own), oz_view_pixels_per_mm(&other), 1e-3);

  /* A preset goes to the scan under the pointer, and to both while they have one window. */
  oz_user_point_at(GTK_WIDGET(other_slice(OZ_PLANE_AXIAL)), own.size[0] / 2.0, own.size[1] / 2.0);
  OZ_WAIT_UNTIL(oz_state_get_pointer(get_prior()) != NULL);
  activate("lung");
  g_assert_cmpfloat(oz_state_get_contrast(state).width, ==, 400);
  activate("soft-tissue");
  activate("liver");
  g_assert_cmpfloat(oz_state_get_contrast(state).width, ==, 150);
  g_assert_cmpfloat(oz_state_get_contrast(get_prior()).width, ==, 150);

  /* Unlinked, the user finds the same place in both, and links them there. */
  activate("link-scans");
  g_assert_true(sees("Not linked"));
  oz_state_step_crosshair(get_prior(), OZ_PLANE_AXIAL, OZ_VIEW_THROUGH, -20);
  g_assert_cmpint(oz_state_get_view(state, OZ_PLANE_AXIAL)->slice, ==, slice + 1);
  activate("match-crosshairs");
  oz_state_set_slice(state, OZ_PLANE_AXIAL, slice + 2);
  g_assert_cmpint(oz_state_get_view(get_prior(), OZ_PLANE_AXIAL)->slice, ==, slice + 2 - 20);
  g_assert_false(sees("Beyond this scan"));
  oz_state_set_slice(state, OZ_PLANE_AXIAL, 0);
  g_assert_true(sees("Beyond this scan"));
  close_without_nudge();
}

static void test_prior_follows_rotated_planes(void) {
  start_with_prior();
  const OzPlanes planes = oz_planes_rotate(oz_state_get_planes(state),
                                           oz_state_get_view(state, OZ_PLANE_AXIAL), G_PI / 6);
  oz_state_set_planes(state, &planes);
  const OzVec3 own = oz_view_get_normal(oz_state_get_view(state, OZ_PLANE_CORONAL));
  const OzVec3 other = oz_view_get_normal(oz_state_get_view(get_prior(), OZ_PLANE_CORONAL));
  g_assert_cmpfloat(oz_vec3_distance(own, other), <, 1e-6);
  g_assert_cmphex(pixel_at_same_place(other_slice(OZ_PLANE_CORONAL), OZ_PLANE_CORONAL, in_cyst), ==,
                  0xffffff);
  oz_test_window_close();
}

static void test_presentation_fits(void) {
  start_with_prior();
  g_object_set(oz_state_get_display(state), "layout", OZ_PLANE_AXIAL, NULL);
  oz_state_set_presenting(state, TRUE);
  oz_user_wait_for_paint(window);
  int width;
  gtk_widget_measure(GTK_WIDGET(window), GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  g_assert_cmpint(width, <=, 1366);
  g_assert_false(sees("*second.nii*") || sees("Work Here"));
  oz_state_set_presenting(state, FALSE);
  oz_test_window_close();
}

static void assert_nothing_is_cut(GtkWidget *widget) {
  if (GTK_IS_LABEL(widget) && gtk_widget_get_mapped(widget))
    g_assert_false(pango_layout_is_ellipsized(gtk_label_get_layout(GTK_LABEL(widget))));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    assert_nothing_is_cut(child);
}

static void test_corners_are_whole(void) {
  start_with_prior();
  gtk_window_set_default_size(GTK_WINDOW(window), 1100, 700);
  g_object_set(oz_state_get_display(state), "layout", OZ_PANE_LAYOUT_FOUR, NULL);
  OZ_WAIT_UNTIL(gtk_widget_get_width(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_AXIAL))) < 250);
  oz_user_wait_for_paint(window);
  assert_nothing_is_cut(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_AXIAL)));
  assert_nothing_is_cut(GTK_WIDGET(other_slice(OZ_PLANE_CORONAL)));
  oz_test_window_close();
}

static void paint_on_prior(void) {
  oz_feature_host_choose_tool(HOST, "brush");
  oz_user_click(GTK_WIDGET(other_slice(OZ_PLANE_AXIAL)));
  OZ_WAIT_UNTIL(get_prior() == state);
  g_assert_null(oz_state_get_layer(state, OZ_ROLE_MASK));
  oz_user_wait_for_paint(window);
  oz_user_click(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_AXIAL)));
  OZ_WAIT_UNTIL(oz_state_case_is_unsaved(state) &&
                !oz_toolbox_is_pressed(oz_state_get_toolbox(state)));
}

static void test_work_on_the_prior_is_guarded(void) {
  start_with_prior();
  const OzMaskLayer *own = oz_state_get_layer(state, OZ_ROLE_MASK);
  paint_on_prior();
  assert_crosshairs_meet();
  activate("swap-scans");
  g_assert_true(oz_state_get_layer(state, OZ_ROLE_MASK) == own);
  g_assert_false(oz_state_case_is_unsaved(state));

  activate("close-prior");
  oz_user_answer("Save the Mask?", "*Cancel");
  g_assert_true(oz_state_case_is_unsaved(get_prior()));
  activate("swap-scans");
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "*Cancel");
  g_assert_true(get_prior() == state);

  activate("close-prior");
  oz_user_answer("Save the Mask?", "*Discard");
  OZ_WAIT_UNTIL(!oz_state_has_prior(state));
  g_assert_true(oz_state_get_layer(state, OZ_ROLE_MASK) == own);
  oz_test_window_close();
}

static guint count_journals(void) {
  g_autofree char *folder = oz_journal_get_folder();
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  guint count = 0;
  while (entries != NULL && g_dir_read_name(entries) != NULL)
    count++;
  return count;
}

static void crash_and_recover(void) {
  oz_test_window_destroy();
  oz_test_window_start();
  oz_feature_host_offer_recovery(HOST);
  oz_user_answer("Recover Unsaved Work?", "Recover");
  OZ_WAIT_UNTIL(sees("Recovered, and not saved yet"));
}

static void test_all_scans_come_back_after_a_crash(void) {
  const OzAlignment alignment = true_alignment();
  g_autoptr(OzImage) image = oz_test_cyst_image(1);
  const char *second = write_second_scan();
  g_assert_true(oz_io_save_image(image, oz_test_path("scan.nii"), NULL, NULL));
  oz_test_window_start();
  oz_test_window_set_scan(g_steal_pointer(&image), "scan.nii");
  oz_feature_host_open_prior(HOST, &(OzSecondScanRequest){second, NULL, &alignment});
  oz_feature_host_fuse(HOST, &(OzSecondScanRequest){second, NULL, &alignment});
  OZ_WAIT_UNTIL(oz_state_has_prior(state) && oz_state_get_fusion(state) != NULL);
  g_assert_cmpuint(count_journals(), ==, 0);
  paint_on_prior();

  /* The second time, the journals are those that the first recovery wrote. */
  for (int i = 0; i < 2; i++) {
    crash_and_recover();
    g_assert_false(oz_state_case_is_unsaved(state));
    g_assert_true(oz_state_case_is_unsaved(get_prior()));
    g_assert_cmpstr(oz_state_get_case(get_prior())->path, ==, second);
    assert_crosshairs_meet();
    g_assert_cmpmem(&oz_state_get_fusion(state)->alignment, sizeof alignment.transform, &alignment,
                    sizeof alignment.transform);
  }
  activate("close-prior");
  oz_user_answer("Save the Mask?", "*Discard");
  OZ_WAIT_UNTIL(!oz_state_has_prior(state));
  g_assert_cmpuint(count_journals(), ==, 0);

  /* A prior without work of its own comes back too, as it was last aligned. */
  oz_feature_host_choose_tool(HOST, "brush");
  oz_user_click(GTK_WIDGET(oz_test_window_slice(OZ_PLANE_AXIAL)));
  OZ_WAIT_UNTIL(count_journals() == 1);
  const OzAlignment as_scanned = oz_alignment_by_position();
  oz_feature_host_open_prior(HOST, &(OzSecondScanRequest){second, NULL, &as_scanned});
  OZ_WAIT_UNTIL(oz_state_has_prior(state));
  oz_state_set_prior_alignment(state, &alignment);
  crash_and_recover();
  g_assert_true(oz_state_case_is_unsaved(state) && oz_state_has_prior(state));
  assert_crosshairs_meet();
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "*Discard");
  OZ_WAIT_UNTIL(window == NULL);
  g_assert_cmpuint(count_journals(), ==, 0);
}

static gboolean is_hot(guint32 pixel) {
  return pixel >> 16 > (pixel & 0xff) + 40;
}

static void test_fusion_keeps_left_and_right(void) {
  const OzAlignment alignment = true_alignment();
  oz_test_window_start();
  g_object_set(oz_state_get_display(state), "layout", OZ_PANE_LAYOUT_FOUR, NULL);
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  oz_feature_host_fuse(HOST, &(OzSecondScanRequest){write_second_scan(), NULL, &alignment});
  OZ_WAIT_UNTIL(oz_state_get_fusion(state) != NULL);
  oz_fusion_set_range(oz_state_get_fusion(state), 0, 500);
  oz_state_fusion_changed(state);
  oz_state_set_crosshair_voxel(state, in_cyst);
  for (OzPlane plane = OZ_PLANE_AXIAL; plane <= OZ_PLANE_CORONAL; plane++) {
    g_assert_true(is_hot(oz_test_window_pixel(oz_test_window_slice(plane), in_cyst)));
    g_assert_true(is_grey(oz_test_window_pixel(oz_test_window_slice(plane), mirrored)));
  }
  oz_test_window_point_at(OZ_PLANE_AXIAL, (int[]){46, 28, 22});
  OZ_WAIT_UNTIL(sees("*Fused 200*"));

  /* To the screen's right is to the patient's left. */
  OzSliceView *axial = oz_test_window_slice(OZ_PLANE_AXIAL);
  const int beside[3] = {37, 28, 22};
  g_assert_true(is_grey(oz_test_window_pixel(axial, beside)));
  for (int i = 0; i < 10; i++)
    activate("nudge-right");
  g_assert_true(is_hot(oz_test_window_pixel(axial, beside)));
  activate("show-fusion");
  g_assert_true(is_grey(oz_test_window_pixel(axial, beside)));
  close_without_nudge();
}

/* Smooth blobs in no pattern, which only one placing fits. */
static OzImage *make_blobs(void) {
  enum { SIDE = 40, BLOBS = 30 };
  const OzGrid grid = oz_test_grid(SIDE, SIDE, SIDE, 4, 4, 4);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  float *values = g_new0(float, oz_grid_count(&grid));
  for (int blob = 0; blob < BLOBS; blob++) {
    double at[3];
    for (int axis = 0; axis < 3; axis++)
      at[axis] = g_rand_double_range(random, 6, SIDE - 6);
    const OzVec3 centre = oz_vec3_of_coordinates(&grid, at);
    const double radius = g_rand_double_range(random, 8, 24), value = 100 + 20 * blob;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
      const int voxel[3] = {i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)};
      const double beyond = oz_vec3_distance(oz_vec3_of_voxel(&grid, voxel), centre) - radius;
      values[i] += (float)(value * CLAMP(0.5 - beyond / 8, 0, 1));
    }
  }
  OzImage *image = oz_image_new(&grid, 1, OZ_FLOAT32, values);
  oz_image_finish(image);
  return image;
}

static OzImage *make_noise(void) {
  const OzGrid grid = oz_test_grid(40, 40, 40, 4, 4, 4);
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  guint8 *values = g_malloc(oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    values[i] = (guint8)g_rand_int(random);
  OzImage *image = oz_image_new(&grid, 1, OZ_UINT8, values);
  oz_image_finish(image);
  return image;
}

static void open_moved_as_prior(OzImage *taken) {
  g_autoptr(OzImage) image = taken;
  const char *path = oz_test_path("moved.nii");
  move_image(image);
  g_assert_true(oz_io_save_image(image, path, NULL, NULL));
  oz_feature_host_open_prior(HOST, &(OzSecondScanRequest){.path = path});
}

static void test_registers_by_itself(void) {
  oz_test_window_start();
  oz_test_window_set_scan(make_blobs(), "scan.nii");
  open_moved_as_prior(make_blobs());
  OZ_WAIT_UNTIL(sees("Registered, rigid"));
  const OzVec3 expected = oz_vec3_add(oz_state_get_crosshair(state), 1, moved);
  g_assert_cmpfloat(oz_vec3_distance(oz_state_get_crosshair(get_prior()), expected), <, 1.5);

  /* A fused file that lies where it should, as far as its voxels tell, stays there. */
  g_autoptr(OzImage) near = make_blobs();
  near->grid.affine[0][3] += 2;
  g_assert_true(oz_io_save_image(near, oz_test_path("near.nii"), NULL, NULL));
  oz_feature_host_fuse(HOST, &(OzSecondScanRequest){.path = oz_test_path("near.nii")});
  OZ_WAIT_UNTIL(oz_state_get_fusion(state) != NULL && !sees("Registering…"));
  g_assert_cmpint(oz_state_get_fusion(state)->alignment.method, ==, OZ_ALIGNED_BY_POSITION);

  open_moved_as_prior(make_noise());
  OZ_WAIT_UNTIL(sees("Poor fit"));
  g_assert_cmpint(oz_state_get_prior_alignment(state)->method, ==, OZ_ALIGNED_BY_POSITION);
  oz_test_window_close();
}

static const char *write_series(const char *name, int number, const char *description,
                                const char *patient) {
  const char *folder = oz_test_path(name);
  g_mkdir_with_parents(folder, 0700);
  for (int i = 0; i < 4; i++) {
    OzScan scan = oz_scan_axial(i + 1, 2 * i);
    scan.series = number;
    scan.description = description;
    scan.patient_name = patient;
    oz_scanner_write(folder, &scan);
  }
  return folder;
}

static void test_series_and_other_patients(void) {
  const char *arterial = write_series("study/arterial", 2, "Arterial", "Doe^Jane");
  write_series("study/venous", 3, "Venous", "Doe^Jane");
  const char *stranger = write_series("study/late", 4, "Late", "Roe^Ann");
  oz_test_window_start();
  oz_feature_host_open(HOST, &(OzOpenRequest){.image = (char *)arterial});
  OZ_WAIT_UNTIL(oz_user_find_type(window, "OzSeriesStrip") != NULL);
  GtkWidget *strip = oz_user_find_type(window, "OzSeriesStrip");
  g_assert_true(oz_user_sees(strip, "Arterial") && oz_user_sees(strip, "Venous"));
  g_assert_false(oz_user_sees(strip, "Late"));
  gtk_widget_activate_action(strip, "series.beside", "u", 1);
  OZ_WAIT_UNTIL(oz_state_has_prior(state));
  g_assert_cmpstr(oz_state_get_case(get_prior())->image->series_description, ==, "Venous");
  g_assert_true(sees("As scanned"));

  oz_feature_host_open_prior(HOST, &(OzSecondScanRequest){.path = stranger});
  oz_user_answer("Open Another Patient’s Scan?", "*Cancel");
  g_assert_cmpstr(oz_state_get_case(get_prior())->image->series_description, ==, "Venous");
  oz_feature_host_open_prior(HOST, &(OzSecondScanRequest){.path = stranger});
  oz_user_answer("Open Another Patient’s Scan?", "*Open Anyway");
  OZ_WAIT_UNTIL(sees("Another patient*"));

  oz_state_set_hide_identity(state, TRUE);
  g_assert_false(sees("*Venous*") || sees("*Late*") || sees("*Roe*"));
  oz_test_window_close();
}

static void test_several_masks(void) {
  const int shifted[3] = {30, 28, 22}, first[3] = {50, 28, 22};
  oz_test_window_start_with_mask();
  OzSliceView *axial = oz_test_window_slice(OZ_PLANE_AXIAL);
  oz_test_window_set_mask(oz_test_cyst_mask(1, 18), OZ_ROLE_MASK, "second.nii");
  oz_state_set_crosshair_voxel(state, in_cyst);
  g_assert_true(is_grey(oz_test_window_pixel(axial, first)));
  activate("all-masks");
  g_assert_false(is_grey(oz_test_window_pixel(axial, first)));
  g_assert_false(is_grey(oz_test_window_pixel(axial, shifted)));

  /* Each mask hides its own structures, whichever is the current one. */
  oz_state_set_hidden(state, OZ_ROLE_MASK, CYST, TRUE);
  for (int i = 0; i < 3; i++) {
    g_assert_false(is_grey(oz_test_window_pixel(axial, first)));
    g_assert_true(is_grey(oz_test_window_pixel(axial, shifted)));
    activate("next-mask");
  }
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/scans/prior-keeps-left-and-right", test_prior_keeps_left_and_right);
  g_test_add_func("/scans/either-scan-leads", test_either_scan_leads);
  g_test_add_func("/scans/prior-follows-rotated-planes", test_prior_follows_rotated_planes);
  g_test_add_func("/scans/presentation-fits", test_presentation_fits);
  g_test_add_func("/scans/corners-are-whole", test_corners_are_whole);
  g_test_add_func("/scans/work-on-the-prior-is-guarded", test_work_on_the_prior_is_guarded);
  g_test_add_func("/scans/all-come-back-after-a-crash", test_all_scans_come_back_after_a_crash);
  g_test_add_func("/scans/fusion-keeps-left-and-right", test_fusion_keeps_left_and_right);
  g_test_add_func("/scans/registers-by-itself", test_registers_by_itself);
  g_test_add_func("/scans/series-and-other-patients", test_series_and_other_patients);
  g_test_add_func("/scans/several-masks", test_several_masks);
  return oz_test_window_run_tests();
}
