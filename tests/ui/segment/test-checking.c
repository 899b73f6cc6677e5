/* In the real window: what tells a user without a truth how far to trust a mask. */
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-services.h"

static const int unsure_voxel[3] = {41, 25, 24};

/* The cyst is doubtful, and the model is unsure of one of its voxels. */
static OzAssessment *new_assessment(const OzMask *mask) {
  OzAssessment *assessment = oz_assessment_new();
  const OzEstimate estimates[] = {
      {.label = CYST, .expected_dice = 0.42, OZ_FLAG_DOUBTFUL, OZ_REASON_UNSTABLE},
      {.label = NODE, .expected_dice = 0.93}};
  g_array_append_vals(assessment->estimates, estimates, G_N_ELEMENTS(estimates));
  assessment->unsure = oz_mask_new(&mask->grid, 1);
  oz_mask_ensure_frame(assessment->unsure, 0, NULL)[oz_grid_index(&mask->grid, unsure_voxel)] =
      CYST;
  return assessment;
}

static void test_list_strip_and_overlay(void) {
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  OzMask *mask = oz_test_cyst_mask(1, 0);
  mask->assessment = new_assessment(mask);
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "mask.nii");
  OZ_WAIT_UNTIL(sees("Expected Dice") && sees("doubtful ≈ 0.42") && sees("≈ 0.93"));
  OZ_WAIT_UNTIL(oz_user_find_type(window, "OzErrorStrip") != NULL);

  oz_user_do("key n");
  OZ_WAIT_UNTIL(memcmp(oz_state_get_crosshair_voxel(state), unsure_voxel, sizeof unsure_voxel) ==
                0);
  g_object_set(oz_state_get_display(state), "show-crosshair", FALSE, NULL);
  OzSliceView *slice = oz_test_window_slice(OZ_PLANE_AXIAL);
  const guint32 plain = oz_test_window_pixel(slice, unsure_voxel);
  oz_user_do("key 7");
  OZ_WAIT_UNTIL(oz_test_window_pixel(slice, unsure_voxel) != plain);
  g_object_set(oz_state_get_display(state), "show-crosshair", TRUE, NULL);

  /* A measured Dice takes its place. */
  oz_test_window_set_mask(oz_test_cyst_mask(1, 2), OZ_ROLE_TRUTH, "truth.nii");
  OZ_WAIT_UNTIL(sees("Dice") && !sees("Expected Dice") && !sees("*≈*"));
  g_assert_nonnull(oz_user_find(window, "flag"));
  oz_test_window_destroy();
}

static void test_unenhanced_chest(void) {
  g_autofree char *path = oz_test_shared_file("formats/slicerio/CTChest4.nrrd");
  if (path == NULL)
    return;
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = path, .model = "liver-tumor-ct"});
  OZ_WAIT_UNTIL(oz_user_find_dialog("Show Lesions From This Scan?") != NULL);
  g_assert_null(oz_state_get_layer(state, OZ_ROLE_MASK));
  oz_user_answer("Show Lesions From This Scan?", "Only the Organ");
  OZ_WAIT_UNTIL(sees("Liver") && sees("Expected Dice") && sees("*≈ 0.*"));
  g_assert_false(sees("Liver tumor"));
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/checking/list-strip-and-overlay", test_list_strip_and_overlay);
  g_test_add_func("/checking/unenhanced-chest", test_unenhanced_chest);
  return oz_test_window_run_tests();
}
