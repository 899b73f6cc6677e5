#include <math.h>

#include "engine/measure/oz-cine.h"
#include "tests/support/oz-test.h"

#define N_FRAMES 5

/* Each frame's right ventricle, myocardium and left ventricle, in voxels of a millilitre. */
static OzMaskLayer *layer_new(const int volumes[N_FRAMES][3], OzRole role) {
  const char *keys[3] = {"right_ventricle", "myocardium", "left_ventricle"};
  OzGrid grid = oz_test_grid(10, 10, 5, 10, 10, 10);
  g_autoptr(OzImage) image =
      oz_image_new(&grid, N_FRAMES, OZ_UINT8, g_malloc0(oz_grid_count(&grid) * N_FRAMES));
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  for (int part = 0; part < 3; part++) {
    oz_mask_set_structure(mask, oz_structure_new_for_term(part + 1, oz_term_find(keys[part])));
    for (int frame = 0; frame < N_FRAMES; frame++)
      for (int i = 0; i < volumes[frame][part]; i++)
        oz_mask_ensure_frame(mask, frame, NULL)[part * 160 + i] = part + 1;
  }
  return oz_mask_layer_new(image, mask, role, NULL);
}

static OzCine *cine_new(const int volumes[N_FRAMES][3]) {
  g_autoptr(OzMaskLayer) layer = layer_new(volumes, OZ_ROLE_MASK);
  return oz_cine_new(layer, layer->mask->structures);
}

#define assert_near(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 1e-9)

static void test_whole_beat(void) {
  g_autoptr(OzCine) cine = cine_new((const int[N_FRAMES][3]){
      {150, 90, 130}, {140, 100, 150}, {90, 95, 100}, {70, 98, 60}, {65, 97, 90}});
  const OzHeart *heart = &cine->heart;
  g_assert_true(cine->is_heart);
  g_assert_cmpint(heart->diastole, ==, 1);
  g_assert_cmpint(heart->systole, ==, 3);
  assert_near(heart->left[OZ_HEART_DIASTOLIC], 150);
  assert_near(heart->left[OZ_HEART_SYSTOLIC], 60);
  assert_near(heart->left[OZ_HEART_STROKE], 90);
  assert_near(heart->left[OZ_HEART_EJECTION], 60);
  assert_near(heart->right[OZ_HEART_EJECTION], 50);
  assert_near(heart->left[OZ_HEART_MASS], 105);
  /* They fill their slices from edge to edge. */
  g_autofree char *warning = oz_cine_describe_gaps(cine);
  g_assert_cmpstr(warning, ==,
                  "Cut off, so that these figures may be incomplete: Left ventricle, Right "
                  "ventricle, Myocardium.");
}

/* A frame without labels is not an empty heart. */
static void test_gaps(void) {
  g_autoptr(OzCine) cine =
      cine_new((const int[N_FRAMES][3]){{140, 100, 120}, {0}, {0, 0, 90}, {0, 98, 0}, {0}});
  assert_near(cine->heart.left[OZ_HEART_EJECTION], 25);
  g_assert_true(isnan(cine->heart.right[OZ_HEART_EJECTION]));
  g_assert_true(isnan(g_array_index(cine->curves, OzCurve, 2).volumes_ml[1]));
  g_autofree char *warning = oz_cine_describe_gaps(cine);
  g_assert_true(g_str_has_prefix(warning, "Only 2 of the 5 frames"));
}

static void test_one_phase(void) {
  const int single[N_FRAMES][3] = {[2] = {140, 100, 120}};
  const int copied[N_FRAMES][3] = {[2] = {140, 100, 120}, [3] = {140, 100, 120}};
  for (int i = 0; i < 2; i++) {
    g_autoptr(OzCine) cine = cine_new(i == 0 ? single : copied);
    g_assert_cmpint(cine->heart.diastole, ==, -1);
    g_assert_true(isnan(cine->heart.left[OZ_HEART_DIASTOLIC]));
    g_assert_true(isnan(cine->heart.left[OZ_HEART_EJECTION]));
    g_assert_cmpint(cine->heart.mass_frame, ==, 2);
    assert_near(cine->heart.left[OZ_HEART_MASS], 105);
  }
}

static void test_by_hand(void) {
  g_autoptr(OzMaskLayer) mask = layer_new(
      (const int[N_FRAMES][3]){
          {150, 90, 130}, {140, 100, 150}, {90, 95, 100}, {70, 98, 60}, {65, 97, 90}},
      OZ_ROLE_MASK);
  g_autoptr(OzMaskLayer) truth = layer_new(
      (const int[N_FRAMES][3]){{0}, {140, 100, 160}, {0}, {70, 98, 40}, {0}}, OZ_ROLE_TRUTH);
  g_autoptr(OzCase) open_case = oz_case_new(mask->image, NULL);
  oz_case_add_layer(open_case, mask);
  g_autoptr(OzMaskLayer) laid = oz_mask_layer_new(mask->image, truth->mask, OZ_ROLE_TRUTH, NULL);
  oz_case_add_layer(open_case, laid);
  open_case->findings->diastole = 0;
  open_case->findings->height_cm = 180;
  open_case->findings->weight_kg = 80;
  g_autoptr(OzCine) cine = oz_cine_new_for_case(open_case, mask->mask->structures);
  assert_near(cine->heart.left[OZ_HEART_STROKE], 130 - 60);
  assert_near(cine->heart.left[OZ_HEART_MASS], 90 * 1.05);
  assert_near(cine->truth.left[OZ_HEART_EJECTION], 75);
  g_autofree char *index = oz_heart_figure_format_index(
      OZ_HEART_DIASTOLIC, cine->heart.left[OZ_HEART_DIASTOLIC], cine->surface_m2);
  g_assert_cmpstr(index, ==, "65.0 ml/m²");

  open_case->findings->systole = 1;
  g_autoptr(OzCine) backwards = oz_cine_new_for_case(open_case, mask->mask->structures);
  g_autofree char *warning = oz_cine_describe_gaps(backwards);
  g_assert_nonnull(strstr(warning, "larger at end-systole"));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/cine/whole-beat", test_whole_beat);
  g_test_add_func("/cine/gaps", test_gaps);
  g_test_add_func("/cine/one-phase", test_one_phase);
  g_test_add_func("/cine/by-hand", test_by_hand);
  return g_test_run();
}
