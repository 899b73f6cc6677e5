/* What happens when work ends while the user is doing something else. Needs an X server. */
#include "engine/labels/oz-runs.h"
#include "engine/segment/oz-segmenter.h"
#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"
#include "ui/edit/oz-edit.h"
#include "ui/files/oz-files.h"

static OzMaskLayer *mask(void) {
  return oz_feature_host_get_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK);
}

static void run(const char *command) {
  g_action_group_activate_action(G_ACTION_GROUP(window), command, NULL);
}

static void draw(void) {
  g_autoptr(GArray) edit = oz_runs_new();
  oz_runs_add(edit, 0, 5, 0, NODE);
  g_assert_true(
      oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Brush", 0, edit, NULL));
}

static void let_a_model_finish(void) {
  g_autoptr(OzMask) result = oz_test_cyst_mask(1, 2);
  result->origin = OZ_ORIGIN_MODEL;
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(mask()->image, result, OZ_ROLE_MASK, NULL);
  oz_feature_host_set_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, layer);
}

static void close_and_answer(const char *button) {
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", button);
}

static void test_result_under_a_dialog(void) {
  oz_test_window_start_with_mask();
  const OzMaskLayer *own = mask();
  draw();
  oz_feature_host_expect_mask(OZ_FEATURE_HOST(window));
  run("export");
  let_a_model_finish();
  g_assert_true(mask() == own);
  oz_user_answer("Export", "Cancel");
  let_a_model_finish();
  g_assert_true(mask() != own);
  close_and_answer("Discard All");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_undo_out_of_sight(void) {
  oz_test_window_start_with_mask();
  draw();
  let_a_model_finish();
  run("undo");
  OZ_WAIT_UNTIL(sees("Undid “Segment”*"));
  GtkWidget *revealer =
      gtk_widget_get_ancestor(oz_user_find_text(window, "Undid*"), GTK_TYPE_REVEALER);
  run("undo");
  g_assert_false(gtk_revealer_get_reveal_child(GTK_REVEALER(revealer)));
  oz_test_window_close();
}

static void test_namesakes(void) {
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  OzMask *twins = oz_test_cyst_mask(1, 0);
  oz_structure_set_name(twins->structures->pdata[1], "Cyst");
  oz_test_window_set_mask(twins, OZ_ROLE_MASK, "twins.nii");
  oz_state_select(state, OZ_ROLE_MASK, NODE);
  oz_state_set_hidden(state, OZ_ROLE_MASK, CYST, TRUE);
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_TRUTH, "truth.nii");
  g_assert_cmpint(oz_state_get_selected(state, OZ_ROLE_MASK), ==, NODE);
  g_assert_true(oz_state_is_hidden(state, OZ_ROLE_MASK, CYST));
  g_assert_false(oz_state_is_hidden(state, OZ_ROLE_MASK, NODE));
  oz_test_window_close();
}

static void test_closing_during_an_export(void) {
  oz_test_window_start_with_mask();
  oz_export_start(OZ_FEATURE_HOST(window), &(OzExportRequest){0},
                  oz_test_path("missing/surfaces.stl"));
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Could Not Export", "Close");
  g_assert_nonnull(window);
  oz_export_start(OZ_FEATURE_HOST(window), &(OzExportRequest){0}, oz_test_path("surfaces.stl"));
  oz_test_window_close();
  g_assert_true(g_file_test(oz_test_path("surfaces.stl"), G_FILE_TEST_EXISTS));
}

static void test_progress(void) {
  oz_test_window_start_with_mask();
  g_assert_true(oz_io_save_image(mask()->image, oz_test_path("scan.nii"), NULL, NULL));
  run("use-as-truth");
  g_assert_cmpstr(
      oz_job_get_title(oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->loading[OZ_ROLE_TRUTH]),
      ==, "Copying…");
  draw();
  gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);

  oz_test_window_start();
  oz_feature_host_offer_recovery(OZ_FEATURE_HOST(window));
  oz_user_answer("Recover Unsaved Work?", "Recover");
  g_assert_cmpstr(oz_job_get_title(oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->opening), ==,
                  "Recovering…");
  oz_user_answer("Check the Recovered Work", "Close");
  close_and_answer("Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_mask_shown_on_itself(void) {
  oz_test_window_start();
  g_assert_true(g_file_set_contents(oz_test_path("labels.nii"), "labels", -1, NULL));
  oz_test_window_set_scan(oz_test_cyst_image(1), "labels.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_MASK, "labels.nii");
  draw();
  gtk_window_close(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(oz_user_find_dialog("Save the Mask?") != NULL);
  g_assert_true(oz_user_sees(oz_user_find_dialog("Save the Mask?"), "Save…"));
  oz_user_answer("Save the Mask?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_setting_of_a_former_tool(void) {
  oz_test_window_start_with_mask();
  const size_t hole = oz_grid_row_start(&mask()->image->grid, 30, 22) + 48;
  g_autoptr(GArray) edit = oz_runs_new();
  oz_runs_add(edit, hole, 1, CYST, 0);
  g_assert_true(oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Eraser", 0,
                                edit, NULL));
  oz_state_select(state, OZ_ROLE_MASK, CYST);
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "brush");
  OZ_WAIT_UNTIL(oz_user_find(window, "over") != NULL);
  gtk_drop_down_set_selected(GTK_DROP_DOWN(oz_user_find(window, "over")), OZ_PAINT_OVER_ONE);
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "navigate");
  run("fill-holes");
  OZ_WAIT_UNTIL(mask()->mask->labels[0][hole] == CYST);
  close_and_answer("Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void test_idle_gpu(void) {
  oz_test_window_start();
  OzImage *image = oz_test_cyst_image(1);
  image->modality = g_strdup("US");
  oz_test_window_set_scan(image, "scan.nii");
  oz_feature_host_segment_with(
      OZ_FEATURE_HOST(window),
      g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", "compact.safetensors", NULL));
  oz_user_answer("This Model Does Not Suit the Scan", "Run Anyway");
  OZ_WAIT_UNTIL(sees("Took *"));
  g_assert_true(sees("Took * on Faulty GPU*"));
  g_assert_true(oz_test_has_gpu_helper());
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  oz_segmenter_set_timeouts(segmenter, (OzSegmenterTimeouts){.idle = 0});
  OZ_WAIT_UNTIL(!oz_test_has_gpu_helper());
  close_and_answer("Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static void name_built_file(const char *variable, const char *name) {
  g_autofree char *path = g_test_build_filename(G_TEST_BUILT, name, NULL);
  g_setenv(variable, path, TRUE);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  name_built_file("ORGANZA_GPU_BACKEND", "tests/engine/nn/cuda/libfaulty.so");
  name_built_file("OZ_FAULTY_BASE", "engine/nn/cpu/liborganza-cpu.so");
  g_setenv("OZ_FAULT", "none", TRUE);
  g_test_add_func("/meanwhile/result-under-a-dialog", test_result_under_a_dialog);
  g_test_add_func("/meanwhile/undo-out-of-sight", test_undo_out_of_sight);
  g_test_add_func("/meanwhile/namesakes", test_namesakes);
  g_test_add_func("/meanwhile/closing-during-an-export", test_closing_during_an_export);
  g_test_add_func("/meanwhile/progress", test_progress);
  g_test_add_func("/meanwhile/mask-shown-on-itself", test_mask_shown_on_itself);
  g_test_add_func("/meanwhile/setting-of-a-former-tool", test_setting_of_a_former_tool);
  g_test_add_func("/meanwhile/idle-gpu", test_idle_gpu);
  return oz_test_window_run_tests();
}
