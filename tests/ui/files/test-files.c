/* Questions, Cancel, label tables and exporting, in the real window. */
#include "engine/io/oz-export.h"
#include "tests/support/oz-test-window.h"
#include "ui/cohort/oz-cohort-view-private.h"
#include "ui/files/oz-files.h"

/* A bar of this label in the last frame. */
static OzMask *new_mask(double spacing, int n_frames, guint16 label) {
  OzGrid grid = oz_test_grid(16, 12, 4, spacing, spacing, spacing);
  OzMask *mask = oz_mask_new(&grid, n_frames);
  guint16 *labels = oz_mask_ensure_frame(mask, n_frames - 1, NULL);
  for (int i = 0; i < 5; i++)
    labels[500 + i] = label;
  oz_mask_set_structure(mask, oz_structure_new(label));
  return mask;
}

static void write_mask(const char *name, double spacing, int n_frames) {
  g_autoptr(OzMask) mask = new_mask(spacing, n_frames, 1);
  g_assert_true(oz_io_save_mask(mask, oz_test_path(name), NULL, NULL));
}

static OzMaskLayer *layer(OzRole role) {
  return oz_state_get_layer(state, role);
}

static OzCase *open_case(void) {
  return oz_state_get_case(state);
}

static void start(int n_frames) {
  write_mask("scan.nii", 10, n_frames);
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)oz_test_path("scan.nii")});
  OZ_WAIT_UNTIL(open_case() != NULL);
}

static void test_two_questions(void) {
  start(3);
  write_mask("reset.nii", 1, 1);
  oz_state_set_frame(state, 1);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("reset.nii"));
  oz_user_answer("Use the Scan’s Geometry?", "Cancel");
  g_assert_null(layer(OZ_ROLE_MASK));

  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("reset.nii"));
  oz_user_answer("Use the Scan’s Geometry?", "*Geometry");
  oz_user_answer("Which Frame?", "Load");
  OZ_WAIT_UNTIL(layer(OZ_ROLE_MASK) != NULL);
  g_assert_null(oz_mask_layer_find_stats(layer(OZ_ROLE_MASK), 0, 1));
  g_assert_cmpfloat_with_epsilon(oz_mask_layer_find_stats(layer(OZ_ROLE_MASK), 1, 1)->volume_ml, 5,
                                 1e-9);
  g_assert_true(layer(OZ_ROLE_MASK)->is_partial);
  oz_test_window_destroy();
}

static void test_probability_map(void) {
  start(1);
  float *values = g_new0(float, oz_grid_count(&open_case()->image->grid));
  memcpy(values, (float[]){0.2F, 0.6F, 0.9F}, 3 * sizeof(float));
  g_autoptr(OzImage) map = oz_image_new(&open_case()->image->grid, 1, OZ_FLOAT32, values);
  g_assert_true(oz_io_save_image(map, oz_test_path("map.nrrd"), NULL, NULL));
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, oz_test_path("map.nrrd"));
  oz_user_answer("This Is Not a Mask", "Threshold");
  OZ_WAIT_UNTIL(layer(OZ_ROLE_TRUTH) != NULL);
  g_assert_cmpfloat_with_epsilon(oz_mask_layer_find_stats(layer(OZ_ROLE_TRUTH), 0, 1)->volume_ml, 2,
                                 1e-9);

  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("map.nrrd"));
  oz_user_answer("This Is Not a Mask", "Open as a Scan");
  OZ_WAIT_UNTIL(g_str_equal(open_case()->path, oz_test_path("map.nrrd")));
  oz_test_window_destroy();
}

static void test_one_hot(void) {
  start(1);
  const OzGrid *grid = &open_case()->image->grid;
  guint8 *values = g_malloc0(2 * oz_grid_count(grid));
  values[3] = values[oz_grid_count(grid) + 7] = values[oz_grid_count(grid) + 8] = 1;
  g_autoptr(OzImage) channels = oz_image_new(grid, 2, OZ_UINT8, values);
  g_assert_true(oz_io_save_image(channels, oz_test_path("channels.nii"), NULL, NULL));
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("channels.nii"));
  oz_user_answer("Structures or Frames?", "Read as Structures");
  OZ_WAIT_UNTIL(layer(OZ_ROLE_MASK) != NULL);
  g_assert_cmpfloat_with_epsilon(oz_mask_layer_find_stats(layer(OZ_ROLE_MASK), 0, 2)->volume_ml, 2,
                                 1e-9);
  g_assert_true(layer(OZ_ROLE_MASK)->is_partial);
  oz_test_window_destroy();
}

static void test_forms_that_disagree(void) {
  start(1);
  g_autoptr(OzMask) mask = oz_io_load_mask(oz_test_path("scan.nii"), NULL, NULL);
  mask->source.sform[0][0] *= -1;
  g_assert_true(oz_io_save_mask(mask, oz_test_path("two-forms.nii"), NULL, NULL));
  char *path = (char *)oz_test_path("two-forms.nii");
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = path, .layers[OZ_ROLE_TRUTH] = path});
  OZ_WAIT_UNTIL(layer(OZ_ROLE_TRUTH) != NULL);
  g_assert_false(open_case()->image->oriented);
  OZ_WAIT_UNTIL(g_action_group_get_action_enabled(G_ACTION_GROUP(window), "segment"));
  g_action_group_activate_action(G_ACTION_GROUP(window), "segment", NULL);
  oz_user_answer("Which Side Is Left?", "Cancel");

  g_action_group_activate_action(G_ACTION_GROUP(window), "choose-sides", NULL);
  oz_user_answer("Which Side Is Left?", "*(qform)");
  OZ_WAIT_UNTIL(open_case()->image->oriented && layer(OZ_ROLE_TRUTH) != NULL);
  g_assert_true(oz_grid_equal(&open_case()->image->grid, &mask->grid));
  g_assert_cmpint(layer(OZ_ROLE_TRUTH)->on_image->labels[0][500], ==, 1);
  oz_test_window_destroy();
}

static void test_forms_in_a_cohort(void) {
  start(1);
  g_autoptr(OzMask) mask = oz_io_load_mask(oz_test_path("scan.nii"), NULL, NULL);
  mask->source.sform[0][0] *= -1;
  g_autoptr(OzImage) scan =
      oz_image_new(&mask->grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&mask->grid)));
  scan->source = mask->source;
  g_assert_cmpint(g_mkdir_with_parents(oz_test_path("cases"), 0700), ==, 0);
  g_assert_true(oz_io_save_image(scan, oz_test_path("cases/one.nii"), NULL, NULL));
  oz_feature_host_open_cohort(OZ_FEATURE_HOST(window), oz_test_path("cases"));
  OzCohortView *cohort_view = oz_cohort_view_of(OZ_FEATURE_HOST(window));
  OZ_WAIT_UNTIL(cohort_view->cohort != NULL && g_hash_table_contains(cohort_view->results, "one"));
  oz_cohort_view_open_case(cohort_view, "one", NULL);
  OZ_WAIT_UNTIL(cohort_view->current != NULL);
  g_action_group_activate_action(G_ACTION_GROUP(window), "choose-sides", NULL);
  oz_user_answer("Which Side Is Left?", "*(qform)");
  OZ_WAIT_UNTIL(open_case()->image->oriented);
  g_assert_cmpstr(cohort_view->current, ==, "one");
  oz_test_window_destroy();
}

static void test_layers_in_and_out(void) {
  start(1);
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  g_ptr_array_add(masks, new_mask(10, 1, 4));
  g_ptr_array_add(masks, new_mask(10, 1, 7));
  g_assert_true(oz_export_masks(&(OzExport){.path = oz_test_path("a.seg.nrrd")},
                                (OzMask **)masks->pdata, masks->len, NULL));
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("a.seg.nrrd"));
  OZ_WAIT_UNTIL(open_case()->layers->len == 2);
  g_assert_cmpint(layer(OZ_ROLE_MASK)->place_in_file, ==, 1);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, oz_test_path("a.seg.nrrd"));
  oz_user_answer("Which Structures?", "Load");
  OZ_WAIT_UNTIL(layer(OZ_ROLE_TRUTH) != NULL);

  g_assert_true(g_file_set_contents(oz_test_path("names.csv"),
                                    "id;name\r\n4;<b>Leber\r\n5;Milz\r\n", -1, NULL));
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("names.csv"));
  OZ_WAIT_UNTIL(oz_user_sees(window, "<b>Leber"));

  const OzExportRequest all = {.all_masks = TRUE};
  oz_export_start(OZ_FEATURE_HOST(window), &all, oz_test_path("a.seg.nrrd"));
  oz_user_answer("Could Not Export", "Close");
  oz_export_start(OZ_FEATURE_HOST(window), &all, oz_test_path("b.seg.nrrd"));
  OZ_WAIT_UNTIL(oz_user_sees(window, "Exported “b.seg.nrrd”"));
  g_autoptr(GPtrArray) exported =
      oz_io_open_masks(oz_test_path("b.seg.nrrd"), NULL, NULL, NULL, NULL);
  g_assert_cmpuint(exported->len, ==, 2);
  g_assert_cmpstr(oz_mask_find_structure(exported->pdata[0], 5)->name, ==, "Milz");
  g_assert_cmpint(((OzMask *)exported->pdata[1])->labels[0][500], ==, 7);
  oz_test_window_destroy();
}

static const char *name_of_the_bar(void) {
  const OzMask *mask = layer(OZ_ROLE_MASK)->mask;
  return oz_mask_find_structure(mask, mask->labels[0][500])->name;
}

static void import_table(const char *text, const char *answer) {
  g_assert_true(g_file_set_contents(oz_test_path("table.csv"), text, -1, NULL));
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("table.csv"));
  oz_user_answer("The Structures Already Have Names", answer);
}

static void test_table_for_named_structures(void) {
  start(1);
  g_autoptr(OzMask) named = new_mask(10, 1, 1);
  oz_structure_set_name(named->structures->pdata[0], "Liver");
  g_assert_true(oz_io_save_mask(named, oz_test_path("named.nii"), NULL, NULL));
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("named.nii"));
  OZ_WAIT_UNTIL(layer(OZ_ROLE_MASK) != NULL);
  const OzMaskLayer *original = layer(OZ_ROLE_MASK);

  import_table("id,name\n1,spleen\n", "Cancel");
  g_assert_cmpstr(name_of_the_bar(), ==, "Liver");
  import_table("id,name\n1,spleen\n6,liver\n", "Match by Name");
  OZ_WAIT_UNTIL(layer(OZ_ROLE_MASK) != original);
  g_assert_cmpstr(name_of_the_bar(), ==, "liver");
  g_assert_cmpint(layer(OZ_ROLE_MASK)->mask->labels[0][500], ==, 6);
  g_assert_cmpint(original->mask->labels[0][500], ==, 1);
  g_assert_cmpstr(oz_mask_find_structure(original->mask, 1)->name, ==, "Liver");
  import_table("id,name\n6,Leber\n", "Go by Number");
  OZ_WAIT_UNTIL(g_str_equal(name_of_the_bar(), "Leber"));
  oz_test_window_destroy();
}

static void test_export_dialog(void) {
  start(1);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.export", NULL);
  OZ_WAIT_UNTIL(oz_user_find_dialog("Export") != NULL);
  GtkWidget *dialog = oz_user_find_dialog("Export");
  OZ_WAIT_UNTIL(oz_user_sees(dialog, "Scan as NIfTI"));
  g_assert_true(gtk_widget_is_sensitive(oz_user_find_button(dialog, "Export…")));
  adw_combo_row_set_selected(ADW_COMBO_ROW(oz_user_find(dialog, "format_row")), 0);
  g_assert_true(oz_user_sees(dialog, "There is no mask yet."));
  g_assert_false(gtk_widget_is_sensitive(oz_user_find_button(dialog, "Export…")));
  oz_user_answer("Export", "Cancel");
  oz_test_window_destroy();
}

/* A file without data blocks, which takes seconds to read through and no room on the disk. */
static void test_cancel(void) {
  start(1);
  const char header[] =
      "NDims = 3\nDimSize = 1000 1000 1000\nElementType = MET_DOUBLE\nElementDataFile = LOCAL\n";
  g_assert_true(g_file_set_contents(oz_test_path("vast.mha"), header, -1, NULL));
  g_assert_cmpint(
      truncate(oz_test_path("vast.mha"), (off_t)sizeof header + 8LL * 1000 * 1000 * 1000), ==, 0);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, oz_test_path("vast.mha"));
  OZ_WAIT_UNTIL(oz_user_find(window, "cancel_file_button") != NULL);
  oz_user_press(oz_user_find(window, "cancel_file_button"));
  OZ_WAIT_UNTIL(oz_user_find(window, "cancel_file_button") == NULL);
  g_assert_cmpuint(open_case()->layers->len, ==, 0);
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/files/cancel", test_cancel);
  g_test_add_func("/files/two-questions", test_two_questions);
  g_test_add_func("/files/probability-map", test_probability_map);
  g_test_add_func("/files/one-hot", test_one_hot);
  g_test_add_func("/files/forms-that-disagree", test_forms_that_disagree);
  g_test_add_func("/files/forms-in-a-cohort", test_forms_in_a_cohort);
  g_test_add_func("/files/layers-in-and-out", test_layers_in_and_out);
  g_test_add_func("/files/table-for-named-structures", test_table_for_named_structures);
  g_test_add_func("/files/export-dialog", test_export_dialog);
  return oz_test_window_run_tests();
}
