#include <math.h>

#include "engine/volume/oz-resample.h"
#include "tests/support/oz-test.h"

static OzMask *numbered_mask(OzGrid grid) {
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    labels[i] = i + 1;
  return mask;
}

static OzGrid turned_grid(double degrees) {
  double c = cos(degrees * G_PI / 180), s = sin(degrees * G_PI / 180);
  return (OzGrid){{4, 3, 5}, {{c, -2 * s, 0, 10}, {s, 2 * c, 0, -20}, {0, 0, 3, 30}}};
}

static void test_patient_axes_run_left_posterior_superior(void) {
  g_autoptr(OzMask) mask = numbered_mask(turned_grid(20));
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) stored = oz_test_reorder_mask(mask, order);
    OzAxes axes = oz_grid_patient_axes(&stored->grid);
    double ends[2][3];
    for (int end = 0; end < 2; end++) {
      int voxel[3];
      oz_axes_to_voxel(&axes, (int[]){3 * end, 2 * end, 4 * end}, voxel);
      oz_grid_to_patient(&stored->grid, (double[]){voxel[0], voxel[1], voxel[2]}, ends[end]);
    }
    g_assert_true(ends[1][0] < ends[0][0] && ends[1][1] < ends[0][1] && ends[1][2] > ends[0][2]);
    g_assert_cmpuint(stored->labels[0][oz_axes_index(&axes, 0, 0, 0)], ==, 12);
    g_assert_cmpuint(stored->labels[0][oz_axes_index(&axes, 3, 2, 4)], ==, 49);
    g_assert_cmpfloat_with_epsilon(axes.spacing[1], 2, 1e-12);
    g_assert_cmpfloat_with_epsilon(oz_grid_voxel_ml(&stored->grid), 0.006, 1e-12);
  }
}

static void test_axes_at_45_degrees_ignore_storage(void) {
  g_autoptr(OzMask) mask = numbered_mask(turned_grid(45));
  OzAxes first = oz_grid_patient_axes(&mask->grid);
  for (int order = 1; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) stored = oz_test_reorder_mask(mask, order);
    OzAxes axes = oz_grid_patient_axes(&stored->grid);
    g_assert_cmpuint(stored->labels[0][oz_axes_index(&axes, 2, 1, 0)], ==,
                     mask->labels[0][oz_axes_index(&first, 2, 1, 0)]);
  }
}

static void test_grids_equal_but_for_rounding(void) {
  OzGrid a = turned_grid(33), b = a;
  for (int i = 0; i < 12; i++)
    b.affine[i / 4][i % 4] = (float)a.affine[i / 4][i % 4];
  g_assert_true(oz_grid_equal(&a, &b));
  b.affine[0][3] += 0.1;
  g_assert_false(oz_grid_equal(&a, &b));
}

/* Every centre of the coarse grid falls on a face of the fine one. */
static void test_resampling_on_faces_ignores_storage(void) {
  g_autoptr(OzMask) fine = numbered_mask(oz_test_grid(4, 4, 4, 1, 1, 1));
  OzGrid coarse = {{3, 2, 2}, {{2, 0, 0, 0.5}, {0, 2, 0, 0.5}, {0, 0, 2, 0.5}}};
  const guint16 expected[] = {17, 19, 0, 25, 27, 0, 49, 51, 0, 57, 59, 0};
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) stored = oz_test_reorder_mask(fine, order);
    g_autoptr(OzMask) result = oz_resample_mask(stored, &coarse, NULL);
    g_assert_cmpmem(result->labels[0], sizeof expected, expected, sizeof expected);
  }
}

static void test_range_skips_what_is_not_finite(void) {
  OzGrid grid = oz_test_grid(5, 1, 1, 1, 1, 1);
  const float values[] = {NAN, 3, -INFINITY, -2, INFINITY};
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_FLOAT32, g_memdup2(values, sizeof values));
  image->voxels.slope = -2;
  image->voxels.intercept = 1;
  oz_image_finish(image);
  g_assert_cmpfloat(image->min, ==, -5);
  g_assert_cmpfloat(image->max, ==, 5);
}

static void test_structures_stay_sorted(void) {
  OzGrid grid = oz_test_grid(1, 1, 1, 1, 1, 1);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  const guint16 numbers[] = {9, 2, 65535, 9, 4};
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    oz_mask_set_structure(mask, oz_structure_new(numbers[i]));
  g_assert_cmpuint(mask->structures->len, ==, 4);
  g_assert_true(oz_mask_find_structure(mask, 9) == mask->structures->pdata[2]);
  g_assert_null(oz_mask_find_structure(mask, 5));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/grid/patient-axes", test_patient_axes_run_left_posterior_superior);
  g_test_add_func("/grid/45-degrees", test_axes_at_45_degrees_ignore_storage);
  g_test_add_func("/grid/equal", test_grids_equal_but_for_rounding);
  g_test_add_func("/resample/on-faces", test_resampling_on_faces_ignores_storage);
  g_test_add_func("/image/range", test_range_skips_what_is_not_finite);
  g_test_add_func("/mask/structures", test_structures_stay_sorted);
  return g_test_run();
}
