/* Saving as a DICOM SEG, and telling saved masks apart. Needs an X server and xdotool. */
#include "engine/labels/oz-runs.h"
#include "tests/support/oz-cases.h"
#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test-window.h"
#include "ui/edit/oz-edit.h"

#define SLICE ((size_t)OZ_SCANNER_COLUMNS * OZ_SCANNER_ROWS)

static OzMaskLayer *get_mask(void) {
  return oz_state_get_layer(state, OZ_ROLE_MASK);
}

static void start_on_series(const double *heights, int count) {
  g_autofree char *series = oz_scanner_series(heights, count);
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){.image = series});
  OZ_WAIT_UNTIL(oz_state_get_case(state) != NULL);
  OzMask *mask = oz_mask_new_for_image(oz_state_get_case(state)->image);
  oz_mask_ensure_frame(mask, 0, NULL)[3] = 300;
  OzStructure *structure = oz_structure_new(300);
  oz_structure_set_name(structure, "Kn\u00f6tchen \\ 1");
  oz_mask_set_structure(mask, structure);
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "first.nii");
}

static void paint(size_t voxel) {
  g_autoptr(GArray) edit = oz_runs_new();
  oz_runs_add(edit, voxel, 1, 0, 300);
  g_assert_true(
      oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Brush", 0, edit, NULL));
}

static void assert_holds_the_mask(const char *path) {
  OZ_WAIT_UNTIL(!get_mask()->unsaved &&
                oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->saving == NULL);
  g_autoptr(GPtrArray) read =
      oz_mask_layers_load(get_mask()->image, path, OZ_ROLE_MASK, NULL, NULL, NULL);
  const OzMask *mask = ((OzMaskLayer *)read->pdata[0])->on_image;
  const size_t size = oz_grid_count(&mask->grid) * sizeof(guint16);
  g_assert_true(oz_dicom_is_mask(path));
  g_assert_cmpmem(mask->labels[0], size, get_mask()->on_image->labels[0], size);
  g_assert_cmpstr(oz_mask_find_structure(mask, 300)->name, ==, "Kn\u00f6tchen \\ 1");
}

static void test_seg(void) {
  const char *path = oz_cases_path("mask.dcm");
  start_on_series((double[]){0, 2, 4, 6}, 4);
  paint(SLICE + 1);
  oz_save_mask_as(OZ_FEATURE_HOST(window), path);
  assert_holds_the_mask(path);
  paint(2 * SLICE + 2);
  oz_user_do("key ctrl+s");
  assert_holds_the_mask(path);

  /* One that was only loaded may be another program's. */
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-mask", NULL);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, path);
  OZ_WAIT_UNTIL(get_mask() != NULL);
  paint(3 * SLICE);
  oz_user_do("key ctrl+s");
  oz_user_answer("Replace the File?", "Replace");
  assert_holds_the_mask(path);
  oz_test_window_close();
}

static void test_labels_between_the_slices_stay_unsaved(void) {
  start_on_series((double[]){0, 2, 4, 6, 13, 20}, 6);
  for (int slice = 1; slice < get_mask()->image->grid.size[2]; slice++)
    paint(slice * (SLICE + 1));
  oz_save_mask_as(OZ_FEATURE_HOST(window), oz_cases_path("mask.dcm"));
  oz_user_answer("Saved With Limits", "Close");
  g_assert_true(oz_dicom_is_mask(oz_cases_path("mask.dcm")));
  g_assert_true(get_mask()->unsaved);
  g_assert_true(g_str_has_suffix(get_mask()->path, "first.nii"));
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_seg_needs_dicom(void) {
  oz_test_window_start_with_mask();
  oz_save_mask_as(OZ_FEATURE_HOST(window), oz_cases_path("mask.dcm"));
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find_dialog("Could Not Save*"), "*must be DICOM*"));
  oz_user_answer("Could Not Save*", "Close");
  oz_test_window_close();
}

static void lay(const char *name, OzOrigin origin) {
  OzMask *mask = oz_test_cyst_mask(1, 0);
  mask->origin = origin;
  mask->model = origin != OZ_ORIGIN_LOADED ? g_strdup("organs") : NULL;
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, name);
}

static void test_names_of_masks(void) {
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  lay("results/a.nii.gz", OZ_ORIGIN_MODEL);
  lay("results/corrected/a.nii.gz", OZ_ORIGIN_CORRECTED);
  lay("first/masks/a.nii.gz", OZ_ORIGIN_LOADED);
  lay("second/masks/a.nii.gz", OZ_ORIGIN_LOADED);
  lay("second/masks/b.nii.gz", OZ_ORIGIN_LOADED);
  const char *const names[] = {"1. From organs: a.nii.gz", "2. Corrected: a.nii.gz",
                               "3. first/masks/a.nii.gz", "4. second/masks/a.nii.gz",
                               "5. b.nii.gz"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    g_assert_cmpstr(gtk_string_list_get_string(oz_window_get_child(window, "mask_names"), i), ==,
                    names[i]);
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/saving/seg", test_seg);
  g_test_add_func("/saving/labels-between-slices", test_labels_between_the_slices_stay_unsaved);
  g_test_add_func("/saving/seg-needs-dicom", test_seg_needs_dicom);
  g_test_add_func("/saving/names-of-masks", test_names_of_masks);
  return oz_test_window_run_tests();
}
