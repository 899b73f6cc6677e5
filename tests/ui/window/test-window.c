/* Drives the real window as a user would. Needs an X server and xdotool. */
#include <dirent.h> /* before nifti1.h, which redefines DT_UNKNOWN */
#include <math.h>
#include <nifti1.h>
#include <sys/resource.h>

#include "engine/io/oz-io.h"
#include "engine/phantom/oz-phantom.h"
#include "engine/segment/oz-segmenter.h"
#include "engine/volume/oz-resample.h"
#include "tests/support/oz-test-window.h"
#include "ui/files/oz-files.h"
#include "ui/viewer/oz-slice-view.h"

#define SLICES 8
#define LIVER 6

/* The scan is a slab of the phantom, thin enough to segment in a moment. */
static OzMask *truth;
static char *folder;

/* Files */

static const char *file(const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_intern_string(path);
}

static void write_mask(const OzMask *mask, const char *name) {
  g_assert_true(oz_io_save_mask(mask, file(name), NULL, NULL));
}

static void write_scan(const char *name, const OzGrid *grid, gboolean oriented, int n_frames,
                       const gint16 *values) {
  nifti_1_header header = {
      .sizeof_hdr = sizeof header,
      .dim = {4, grid->size[0], grid->size[1], grid->size[2], n_frames, 1, 1, 1},
      .datatype = DT_INT16,
      .bitpix = 16,
      .vox_offset = sizeof header + 4,
      .sform_code = oriented ? NIFTI_XFORM_SCANNER_ANAT : NIFTI_XFORM_UNKNOWN,
      .magic = "n+1",
  };
  float *rows[3] = {header.srow_x, header.srow_y, header.srow_z};
  for (int i = 0; i < 3; i++) {
    header.pixdim[i + 1] = (float)oz_grid_spacing(grid, i);
    for (int j = 0; j < 4; j++)
      rows[i][j] = (float)grid->affine[i][j];
  }
  g_autoptr(GString) bytes = g_string_new_len((char *)&header, sizeof header);
  g_string_append_len(bytes, "\0\0\0", 4);
  g_string_append_len(bytes, (const char *)values,
                      (gssize)(oz_grid_count(grid) * n_frames * sizeof *values));
  g_assert_true(g_file_set_contents(file(name), bytes->str, (gssize)bytes->len, NULL));
}

static void write_files(void) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) whole = NULL;
  g_assert_true(oz_phantom_generate(&image, &whole, NULL, NULL));
  OzAxes axes = oz_grid_patient_axes(&image->grid);
  g_assert_cmpint(axes.stride[2], ==, (gint64)axes.size[0] * axes.size[1]);
  int first = oz_label_stats_richest_slice(whole->labels[0], &axes) - SLICES / 2;
  OzGrid grid = image->grid;
  grid.size[2] = SLICES;
  grid.affine[2][3] += first * grid.affine[2][2];

  size_t count = oz_grid_count(&grid);
  g_autofree float *values = g_new0(float, count);
  g_autofree gint16 *stored = g_new0(gint16, count);
  oz_voxels_read(&image->voxels, first * axes.stride[2], 1, (int)count, values);
  for (size_t i = 0; i < count; i++)
    stored[i] = (gint16)values[i];
  write_scan("scan.nii", &grid, TRUE, 1, stored);
  g_assert_true(g_file_set_contents(file("broken.nii"), (char *)stored, 1000, NULL));
  truth = oz_resample_mask(whole, &grid, NULL);
  write_mask(truth, "truth.nii.gz");

  grid.size[2] = SLICES / 2;
  write_scan("cine.nii", &grid, FALSE, 2, stored);
}

static gboolean exists(const char *name) {
  return g_file_test(file(name), G_FILE_TEST_EXISTS);
}

/* The truth's voxels under numbers raised by `shift`, without names. */
static OzMask *renumbered_truth(int shift) {
  OzMask *mask = oz_mask_new(&truth->grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&mask->grid); i++)
    labels[i] = truth->labels[0][i] != 0 ? truth->labels[0][i] + shift : 0;
  return mask;
}

static double dice_of(const OzMask *mask, guint16 label) {
  double both = 0, sum = 0;
  g_assert_true(oz_grid_equal(&mask->grid, &truth->grid));
  for (size_t i = 0; i < oz_grid_count(&mask->grid); i++) {
    both += mask->labels[0][i] == label && truth->labels[0][i] == label;
    sum += (mask->labels[0][i] == label) + (truth->labels[0][i] == label);
  }
  return 2 * both / sum;
}

/* Steps */

static GtkWidget *find(const char *id) {
  return oz_user_find(window, id);
}

static const char *title(void) {
  return gtk_window_get_title(GTK_WINDOW(window));
}

static const OzView *view(void) {
  static OzView axial;
  axial = oz_slice_view_get_view(OZ_SLICE_VIEW(find("slice_view")));
  return &axial;
}

static GtkWidget *row_of(const char *name) {
  GtkWidget *label = oz_user_find_text(find("structure_list"), name);
  return label != NULL ? gtk_widget_get_parent(label) : NULL;
}

static const char *cell(const char *name, const char *column) {
  return oz_user_read(row_of(name), column);
}

static void ask_to_open(const char *name) {
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){.image = (char *)file(name)});
}

static void open_scan(const char *name) {
  ask_to_open(name);
  OZ_WAIT_UNTIL(g_str_equal(title(), name));
  OZ_WAIT_UNTIL(gtk_widget_is_sensitive(find("segment_button")));
  oz_user_wait_for_paint(window);
}

static void segment(void) {
  oz_user_press(find("segment_button"));
  OZ_WAIT_UNTIL(sees("Took * s on *"));
}

/* Tests */

static void test_reading(void) {
  oz_test_window_start();
  g_assert_true(sees("Try the Demo"));
  g_assert_true(sees("*not a medical device"));
  open_scan("scan.nii");
  g_assert_cmpstr(oz_user_read(window, "left_letter"), ==, "R");
  g_assert_true(sees("Slice 5 of 8"));
  g_assert_true(sees("W/L 400 / 40"));

  /* Scroll by wheel and by key. */
  GtkWidget *picture = find("slice_view");
  oz_user_point_at(picture, 200, 150);
  OZ_WAIT_UNTIL(sees("Value *Voxel *, *, 4 *R * mm"));
  oz_user_do("click --repeat 2 --delay 20 4");
  OZ_WAIT_UNTIL(sees("Slice 7 of 8"));
  oz_user_do("key Down");
  OZ_WAIT_UNTIL(sees("Slice 6 of 8"));
  oz_user_do("key Page_Down");
  OZ_WAIT_UNTIL(sees("Slice 1 of 8"));
  gtk_range_set_value(GTK_RANGE(find("slice_scale")), 3);
  g_assert_cmpint(view()->slice, ==, 3);

  /* Zooming keeps the voxel under the pointer, and panning carries it along. */
  const OzVec3 under = oz_view_screen_to_point(view(), 200, 150);
  oz_user_do("keydown ctrl click 4 keyup ctrl");
  OZ_WAIT_UNTIL(sees("Zoom 120%"));
  g_assert_cmpfloat_with_epsilon(oz_view_screen_to_point(view(), 200, 150).x, under.x, 1e-6);
  oz_user_drag(GDK_BUTTON_MIDDLE, 40, 0);
  OZ_WAIT_UNTIL(fabs(oz_view_screen_to_point(view(), 240, 150).x - under.x) < 1e-3);
  oz_user_drag(GDK_BUTTON_SECONDARY, 0, -150);
  OZ_WAIT_UNTIL(sees("Zoom 240%"));

  guint32 before = oz_user_pixel(picture, 240, 150);
  oz_user_point_at(picture, 240, 150);
  oz_user_do("keydown ctrl");
  oz_user_drag(GDK_BUTTON_PRIMARY, 0, -100);
  oz_user_do("keyup ctrl");
  OZ_WAIT_UNTIL(sees("W/L 400 / -60"));
  g_assert_cmphex(oz_user_pixel(picture, 240, 150), >, before);
  oz_user_do("key r");
  OZ_WAIT_UNTIL(!sees("Zoom *") && sees("W/L 400 / 40"));
  oz_test_window_close();
}

static void test_sides_in_a_right_to_left_language(void) {
  gtk_widget_set_default_direction(GTK_TEXT_DIR_RTL);
  oz_test_window_start();
  open_scan("scan.nii");
  graphene_rect_t right, left;
  g_assert_true(
      gtk_widget_compute_bounds(oz_user_find_text(window, "R"), GTK_WIDGET(window), &right));
  g_assert_true(
      gtk_widget_compute_bounds(oz_user_find_text(window, "L"), GTK_WIDGET(window), &left));
  g_assert_cmpfloat(right.origin.x, <, left.origin.x);
  oz_test_window_close();
  gtk_widget_set_default_direction(GTK_TEXT_DIR_LTR);
}

static void test_segment_measure_and_save(void) {
  oz_test_window_start();
  open_scan("scan.nii");
  oz_user_press(find("segment_button"));
  g_assert_nonnull(find("progress"));
  oz_user_press(find("cancel_button"));
  g_assert_true(sees("Cancelled"));
  g_assert_cmpstr(oz_user_read(window, "mask_name"), ==, "None");

  oz_user_click(find("segment_button"));
  OZ_WAIT_UNTIL(sees("Took * s on *"));
  g_assert_cmpstr(title(), ==, "• scan.nii");
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, file("truth.nii.gz"));
  OZ_WAIT_UNTIL(*cell("Liver", "dice") != '\0');
  double dice = g_ascii_strtod(cell("Liver", "dice"), NULL);
  g_assert_cmpfloat(dice, >, 0.5);

  /* The figure on screen is that of the voxels in the saved file. */
  oz_save_mask_as(OZ_FEATURE_HOST(window), file("result"));
  OZ_WAIT_UNTIL(g_str_equal(title(), "scan.nii"));
  g_autoptr(OzMask) saved = oz_io_load_mask(file("result.nii.gz"), NULL, NULL);
  g_assert_cmpfloat_with_epsilon(dice_of(saved, LIVER), dice, 0.0005);

  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)file("cine.nii")});
  OZ_WAIT_UNTIL(g_str_equal(title(), "cine.nii"));
  g_assert_null(row_of("Liver"));
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){(char *)file("scan.nii"),
                                                                 {(char *)file("result.nii.gz"),
                                                                  (char *)file("truth.nii.gz")},
                                                                 NULL});
  OZ_WAIT_UNTIL(*cell("Liver", "dice") != '\0');
  g_assert_cmpfloat(g_ascii_strtod(cell("Liver", "dice"), NULL), ==, dice);

  /* A truth that has been written over is no longer shown as one. */
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, file("result.nii.gz"));
  OZ_WAIT_UNTIL(g_str_equal(cell("Liver", "dice"), "1.000"));
  oz_save_mask_as(OZ_FEATURE_HOST(window), file("result.nii.gz"));
  oz_user_answer("Replace the Ground Truth?", "Replace");
  OZ_WAIT_UNTIL(g_str_equal(oz_user_read(window, "truth_name"), "None"));
  oz_test_window_close();
}

static gboolean is_grey_at(const int voxel[3]) {
  double at[2];
  GtkWidget *picture = find("slice_view");
  oz_user_wait_for_paint(picture);
  oz_view_voxel_to_screen(view(), voxel, at);
  const guint32 pixel = oz_user_pixel(picture, (int)at[0], (int)at[1]);
  return pixel == (pixel & 0xff) * 0x010101;
}

static void test_structures(void) {
  g_autoptr(OzMask) mask = oz_mask_new(&truth->grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  const int *size = mask->grid.size, voxel[3] = {size[0] / 2, size[1] / 2, 1};
  for (int y = voxel[1] - 6; y <= voxel[1] + 6; y++)
    for (int x = voxel[0] - 6; x <= voxel[0] + 6; x++)
      labels[(voxel[2] * size[1] + y) * size[0] + x] = 1;
  for (int label = 2; label <= 500; label++)
    labels[label] = label;
  OzStructure *structure = oz_structure_new(1);
  structure->name = g_strdup("<b>Cyst</b> & co");
  oz_mask_set_structure(mask, structure);
  write_mask(mask, "many.nii");

  oz_test_window_start();
  open_scan("scan.nii");
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, file("many.nii"));
  OZ_WAIT_UNTIL(row_of("<b>Cyst</b> & co") != NULL);
  oz_user_click(row_of("<b>Cyst</b> & co"));
  OZ_WAIT_UNTIL(sees("Slice 2 of 8"));

  OZ_WAIT_UNTIL(!is_grey_at(voxel));
  oz_user_click(oz_user_find(row_of("<b>Cyst</b> & co"), "check"));
  OZ_WAIT_UNTIL(is_grey_at(voxel));
  oz_user_click(find("all_check"));
  OZ_WAIT_UNTIL(!is_grey_at(voxel));
  oz_test_window_close();
}

static void expect_failure(const char *heading, const char *cause) {
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find_dialog(heading), cause));
  oz_user_answer(heading, "Close");
  g_assert_cmpstr(title(), ==, "• scan.nii");
  g_assert_nonnull(row_of("Liver"));
}

static void test_nothing_is_lost(void) {
  g_autoptr(OzMask) elsewhere = renumbered_truth(0);
  elsewhere->grid.affine[2][3] += 1000;
  write_mask(elsewhere, "elsewhere.nii");
  write_mask(truth, "other.nii.gz");
  oz_test_window_start();
  open_scan("scan.nii");
  segment();

  ask_to_open("broken.nii");
  expect_failure("Could Not Open the Scan", "*broken.nii: *");
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, file("elsewhere.nii"));
  oz_user_answer("It Lies Outside the Scan", "Cancel");
  oz_save_mask_as(OZ_FEATURE_HOST(window), file("scan.nii"));
  expect_failure("Could Not Save the Mask", "*scan.nii: *scan itself*");
  /* A failed save also stops the closing that waited for it. */
  oz_save_mask_as(OZ_FEATURE_HOST(window), file("absent/mask.nii"));
  gtk_window_close(GTK_WINDOW(window));
  expect_failure("Could Not Save the Mask", "*absent/mask.nii: *");

  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, file("truth.nii.gz"));
  OZ_WAIT_UNTIL(*cell("Liver", "dice") != '\0');
  oz_save_mask_as(OZ_FEATURE_HOST(window), file("truth.nii.gz"));
  oz_user_answer("Replace the Ground Truth?", "Cancel");
  oz_save_mask_as(OZ_FEATURE_HOST(window), file("other"));
  oz_user_answer("Replace the File?", "Cancel");
  ask_to_open("cine.nii");
  oz_user_answer("Save the Mask?", "Cancel");
  oz_user_focus(window);
  oz_user_do("key ctrl+q");
  oz_user_answer("Save the Mask?", "Cancel");
  g_assert_cmpstr(title(), ==, "• scan.nii");
  g_autoptr(OzMask) kept = oz_io_load_mask(file("other.nii.gz"), NULL, NULL);
  g_assert_cmpfloat(dice_of(kept, LIVER), ==, 1);

  oz_save_mask_as(OZ_FEATURE_HOST(window), file("last.nii.gz"));
  oz_test_window_close();
  g_assert_true(exists("last.nii.gz"));
}

static void test_frames_without_orientation(void) {
  oz_test_window_start();
  open_scan("cine.nii");
  g_assert_null(find("left_letter"));
  OZ_WAIT_UNTIL(sees("Image: *orientation*"));
  g_assert_true(sees("Frame 1 of 2"));
  oz_user_do("key Right");
  OZ_WAIT_UNTIL(sees("Frame 2 of 2"));

  oz_user_press(find("segment_button"));
  oz_user_answer("Segment Without Orientation?", "Segment as Shown");
  OZ_WAIT_UNTIL(sees("Took * s on *"));
  ask_to_open("scan.nii");
  oz_user_answer("Save the Mask?", "Discard");
  g_assert_cmpstr(title(), ==, "scan.nii");
  g_assert_null(find("frame_scale"));
  g_assert_null(find("warning_button"));
  oz_test_window_close();
}

static void test_choosing_a_model(void) {
  oz_test_window_start();
  open_scan("scan.nii");
  OZ_WAIT_UNTIL(sees("Finds 13 structures*Seems to fit this scan"));
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)file("scan.nii"), .model = "heart-mr"});
  oz_user_answer("This Model Does Not Suit the Scan", "Cancel");
  g_assert_true(sees("Finds 3 structures*Does not suit this scan"));
  oz_user_press(find("segment_button"));
  oz_user_answer("This Model Does Not Suit the Scan", "Run Anyway");
  g_assert_nonnull(find("progress"));
  open_scan("cine.nii");
  g_assert_true(sees("Finds 13 structures*"));
  oz_test_window_close();
}

static gboolean is_under_way(void) {
  return find("progress") != NULL &&
         gtk_progress_bar_get_fraction(GTK_PROGRESS_BAR(find("progress"))) > 0;
}

/* Whether a thread at a job's low priority is computing. */
static gboolean works_in_the_background(void) {
  const int niceness = MIN(getpriority(PRIO_PROCESS, 0) + 5, 19);
  g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
  for (const char *id; (id = g_dir_read_name(threads)) != NULL;) {
    g_autofree char *path = g_build_filename("/proc/self/task", id, "stat", NULL), *line = NULL;
    if (g_file_get_contents(path, &line, NULL, NULL) && strstr(line, ") R ") != NULL &&
        getpriority(PRIO_PROCESS, (id_t)g_ascii_strtoull(id, NULL, 10)) == niceness)
      return TRUE;
  }
  return FALSE;
}

static void test_another_case_mid_run(void) {
  oz_test_window_start();
  oz_user_click(find("demo_button"));
  OZ_WAIT_UNTIL(is_under_way());
  g_assert_true(sees("Synthetic: not a patient"));
  OZ_WAIT_UNTIL(works_in_the_background());

  open_scan("scan.nii");
  /* This waits until the cancelled run has ended. */
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  oz_segmenter_unload(segmenter);
  oz_user_wait_for_paint(window);
  g_assert_false(sees("Synthetic*"));
  g_assert_cmpstr(oz_user_read(window, "mask_name"), ==, "None");
  g_assert_cmpstr(oz_user_read(window, "truth_name"), ==, "None");
  oz_test_window_close();
}

/* Last, since it lets the application run out as the program does. */
static void test_closing_mid_run(void) {
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){0});
  OZ_WAIT_UNTIL(is_under_way());
  /* The run holds the segmenter until it has ended. */
  OzSegmenter *segmenter = oz_segmenter_get();
  g_object_add_weak_pointer(G_OBJECT(segmenter), (gpointer *)&segmenter);
  g_object_unref(segmenter);
  gtk_window_close(GTK_WINDOW(window));
  g_assert_null(window);
  oz_test_application_stop();
  g_assert_null(segmenter);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  oz_test_application_start();
  folder = oz_test_scratch_file(".");
  write_files();

  g_test_add_func("/window/reading", test_reading);
  g_test_add_func("/window/right-to-left", test_sides_in_a_right_to_left_language);
  g_test_add_func("/window/segment-measure-and-save", test_segment_measure_and_save);
  g_test_add_func("/window/structures", test_structures);
  g_test_add_func("/window/nothing-is-lost", test_nothing_is_lost);
  g_test_add_func("/window/frames-without-orientation", test_frames_without_orientation);
  g_test_add_func("/window/choosing-a-model", test_choosing_a_model);
  g_test_add_func("/window/another-case-mid-run", test_another_case_mid_run);
  g_test_add_func("/window/closing-mid-run", test_closing_mid_run);
  int status = oz_test_window_run_tests();

  g_free(folder);
  oz_mask_unref(truth);
  return status;
}
