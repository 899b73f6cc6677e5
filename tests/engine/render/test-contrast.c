#include <math.h>

#include "engine/io/oz-io.h"
#include "engine/render/oz-contrast.h"
#include "tests/support/oz-test.h"

#define COUNT 8000

static OzContrast contrast_with(float (*value_of)(int), const char *modality, double padding) {
  OzGrid grid = oz_test_grid(20, 20, 20, 1, 1, 1);
  float *values = g_new(float, COUNT);
  for (int i = 0; i < COUNT; i++)
    values[i] = value_of(i);
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_FLOAT32, values);
  image->modality = g_strdup(modality);
  image->padding = padding;
  oz_image_finish(image);
  return oz_contrast_for_image(image);
}

static OzContrast contrast_of(float (*value_of)(int)) {
  return contrast_with(value_of, NULL, NAN);
}

static void assert_range(OzContrast contrast, double low, double high, double tolerance) {
  g_assert_cmpfloat_with_epsilon(contrast.level - contrast.width / 2, low, tolerance);
  g_assert_cmpfloat_with_epsilon(contrast.level + contrast.width / 2, high, tolerance);
}

static float ct(int i) {
  const float tissues[] = {-3024, -1000, -1000, -100, 40, 60, 120, 900};
  return tissues[i % 8];
}

static float clipped_ct(int i) {
  return CLAMP(ct(i), -125, 275);
}

/* Mostly background, with a few very bright voxels and some without a value. */
static float mr(int i) {
  return i < 1000 ? (float)i : i < 1003 ? 30000 : i < 1500 ? NAN : 0;
}

static float constant(int i) {
  return 7;
}

static float no_value(int i) {
  return NAN;
}

static void test_kinds(void) {
  assert_range(contrast_of(ct), -160, 240, 1e-6);
  assert_range(contrast_of(clipped_ct), -125, 275, 1e-6);
  assert_range(contrast_of(mr), 0, 1000, 10);
  assert_range(contrast_of(constant), 6.5, 7.5, 1e-6);
  assert_range(contrast_of(no_value), -0.5, 0.5, 1e-6);
}

static float ct_without_air(int i) {
  return MAX(ct(i), -100);
}

static float padded_clipped_ct(int i) {
  return i % 8 == 0 ? -2000 : clipped_ct(i);
}

static void test_what_dicom_says(void) {
  assert_range(contrast_with(ct_without_air, "CT", NAN), -160, 240, 1e-6);
  assert_range(contrast_with(padded_clipped_ct, "CT", -2000), -125, 275, 1e-6);
  assert_range(contrast_with(ct, "MR", NAN), -3024, 900, 1e-6);
}

static void check_scan(const char *name, double low, double high) {
  g_autofree char *path = oz_test_shared_file(name);
  if (path == NULL)
    return;
  g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
  g_assert_nonnull(image);
  assert_range(oz_contrast_for_image(image), low, high, 2);
}

static void test_real_scans(void) {
  check_scan("formats/totalsegmentator/example_ct.nii.gz", -160, 240);
  check_scan("data/abdomen/imagesVal/btcv_0001.nii.gz", -125, 275);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/contrast/kinds", test_kinds);
  g_test_add_func("/contrast/what-dicom-says", test_what_dicom_says);
  g_test_add_func("/contrast/real-scans", test_real_scans);
  return g_test_run();
}
