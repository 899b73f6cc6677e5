#include <math.h>

#include "engine/measure/oz-measure.h"
#include "engine/volume/oz-resample.h"
#include "tests/support/oz-test.h"

static OzImage *image_new(const OzGrid *grid) {
  return oz_image_new(grid, 1, OZ_FLOAT32, g_new0(float, oz_grid_count(grid)));
}

static OzMask *liver_mask_new(const OzGrid *grid) {
  OzMask *mask = oz_mask_new(grid, 1);
  oz_mask_ensure_frame(mask, 0, NULL);
  oz_mask_set_structure(mask, oz_structure_new_for_term(1, oz_term_find("liver")));
  oz_mask_set_structure(mask, oz_structure_new_for_term(2, oz_term_find("liver_tumor")));
  return mask;
}

static void get_place(const OzGrid *grid, size_t index, double mm[3]) {
  size_t row = index / grid->size[0], slice = row / grid->size[1];
  oz_grid_to_patient(grid, (double[]){index % grid->size[0], row % grid->size[1], slice}, mm);
}

static guint16 label_at(const OzMask *mask, const int voxel[3]) {
  const int *size = mask->grid.size;
  return mask->labels[0][(voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0]];
}

static GArray *measure(const OzImage *image, OzMask *mask) {
  g_autoptr(OzMask) on_image = oz_resample_mask(mask, &image->grid, NULL);
  return oz_measure(&(OzMeasureInput){image, mask, on_image, 0, mask->structures, NULL}, NULL,
                    NULL);
}

#define ROW(rows, index) (&g_array_index(rows, OzStructureFigures, index))
#define LESION(row, index) (&g_array_index((row)->lesions, OzLesion, index))

static void test_intensities(void) {
  OzGrid grid = oz_test_grid(4, 3, 1, 2, 5, 10);
  g_autoptr(OzImage) image = image_new(&grid);
  g_autoptr(OzMask) mask = liver_mask_new(&grid);
  const float values[12] = {2, 4, 4, 4, 5, 5, 7, NAN, 9, 100, -2000, 50};
  const guint16 labels[12] = {1, 1, 1, 1, 1, 1, 1, 1, 2, 0, 2, 0};
  memcpy((float *)image->voxels.data, values, sizeof values);
  memcpy(mask->labels[0], labels, sizeof labels);
  image->voxels.slope = 2;
  image->voxels.intercept = 1e6;
  image->padding = 1e6 - 4000;

  g_autoptr(GArray) rows = measure(image, mask);
  g_assert_cmpuint(rows->len, ==, 3);
  g_assert_cmpfloat_with_epsilon(ROW(rows, 0)->volume_ml, 0.8, 1e-12);
  g_assert_cmpfloat_with_epsilon(ROW(rows, 0)->mean, 1e6 + 2 * 31.0 / 7, 1e-6);
  g_assert_null(ROW(rows, 0)->lesions);
  g_assert_cmpfloat(ROW(rows, 1)->mean, ==, 1e6 + 18);
  g_assert_true(isnan(ROW(rows, 1)->deviation));
  g_assert_cmpstr(ROW(rows, 2)->name, ==, "Whole liver");
  g_assert_cmpfloat_with_epsilon(ROW(rows, 2)->volume_ml, 1, 1e-12);
  g_assert_cmpfloat_with_epsilon(ROW(rows, 2)->mean, 1e6 + 10, 1e-6);
  g_assert_cmpfloat_with_epsilon(ROW(rows, 2)->deviation, 2 * sqrt(32.0 / 7), 1e-6);
}

/* An ellipsoid with a slanting axial diameter of 30 mm that is taller still, and a thick ring of
 * 16 mm round nothing. */
static OzMask *two_lesions_new(void) {
  OzGrid grid = oz_test_grid(70, 44, 24, 0.8, 0.9, 2);
  OzMask *mask = liver_mask_new(&grid);
  for (size_t i = 0; i < oz_grid_count(&grid); i++) {
    double mm[3];
    get_place(&grid, i, mm);
    double x = mm[0] - 18, y = mm[1] - 20, ring = hypot(mm[0] - 46, mm[1] - 10);
    double along = 0.8 * x + 0.6 * y, across = 0.8 * y - 0.6 * x;
    if (hypot(hypot(along / 15, across / 8), (mm[2] - 24) / 21) < 1 ||
        (ring > 4 && ring < 8 && mm[2] == 6))
      mask->labels[0][i] = 2;
  }
  return mask;
}

static void test_lesions(void) {
  g_autoptr(OzMask) original = two_lesions_new();
  g_autoptr(OzImage) image = image_new(&original->grid);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) mask = oz_test_reorder_mask(original, order);
    g_autoptr(GArray) rows = measure(image, mask);
    g_assert_cmpuint(rows->len, ==, 1);
    g_assert_cmpuint(ROW(rows, 0)->lesions->len, ==, 2);
    const OzLesion *large = LESION(ROW(rows, 0), 0), *ring = LESION(ROW(rows, 0), 1);
    g_assert_cmpfloat_with_epsilon(large->volume_ml, 4 * G_PI / 3 * 15 * 8 * 21 / 1000, 0.1);
    g_assert_cmpfloat_with_epsilon(large->diameter_mm, 30, 0.9);
    g_assert_cmpfloat_with_epsilon(ring->diameter_mm, 16, 0.9);
    g_assert_cmpint(label_at(original, large->voxel), ==, 2);
    g_assert_cmpint(label_at(original, ring->voxel), ==, 2);
    g_assert_cmpint(ring->voxel[2], ==, 3);
    g_assert_cmpfloat_with_epsilon(hypot((large->ends[0][0] - large->ends[1][0]) * 0.8,
                                         (large->ends[0][1] - large->ends[1][1]) * 0.9),
                                   large->diameter_mm, 1e-6);
  }
}

static void test_small_lesions(void) {
  OzGrid grid = oz_test_grid(12, 8, 4, 1, 2, 5);
  g_autoptr(OzImage) image = image_new(&grid);
  g_autoptr(OzMask) mask = liver_mask_new(&grid);
  guint16(*labels)[8][12] = (void *)mask->labels[0];
  for (int x = 2; x < 12; x++)
    labels[0][0][x] = 2;
  /* Next in memory to that line, but not in space. */
  labels[0][1][0] = 2;
  labels[2][4][4] = labels[3][5][5] = 2;

  g_autoptr(GArray) rows = measure(image, mask);
  g_assert_cmpuint(ROW(rows, 0)->lesions->len, ==, 3);
  g_assert_cmpfloat_with_epsilon(LESION(ROW(rows, 0), 0)->diameter_mm, 10, 1e-9);
  g_assert_cmpfloat_with_epsilon(LESION(ROW(rows, 0), 1)->volume_ml, 0.02, 1e-9);
  g_assert_cmpfloat_with_epsilon(LESION(ROW(rows, 0), 2)->diameter_mm, 2, 1e-9);
}

/* Volumes are those of the mask's own voxels, also beside the image. */
static void test_other_grid(void) {
  OzGrid coarse = oz_test_grid(4, 4, 4, 2, 2, 2), fine = oz_test_grid(20, 7, 7, 1, 1, 1);
  g_autoptr(OzImage) image = image_new(&coarse);
  g_autoptr(OzMask) mask = liver_mask_new(&fine);
  ((float *)image->voxels.data)[1] = 70;
  mask->labels[0][2] = mask->labels[0][18] = 2;
  g_autoptr(GArray) rows = measure(image, mask);
  g_assert_cmpfloat_with_epsilon(ROW(rows, 0)->volume_ml, 0.002, 1e-12);
  g_assert_cmpfloat(ROW(rows, 0)->mean, ==, 70);
  g_assert_true(LESION(ROW(rows, 0), 0)->in_image);
  g_assert_false(LESION(ROW(rows, 0), 1)->in_image);
}

static void test_chosen_lesions(void) {
  g_autoptr(OzMask) mask = two_lesions_new();
  g_autoptr(OzImage) image = image_new(&mask->grid);
  oz_mask_set_structure(mask, oz_structure_new(2));
  g_autoptr(GArray) unnamed = measure(image, mask);
  g_assert_null(ROW(unnamed, 0)->lesions);

  g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(guint16));
  g_array_append_vals(chosen, &(guint16){2}, 1);
  g_autoptr(GArray) rows =
      oz_measure(&(OzMeasureInput){image, mask, mask, 0, mask->structures, chosen}, NULL, NULL);
  g_assert_cmpuint(ROW(rows, 0)->lesions->len, ==, 2);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/measure/intensities", test_intensities);
  g_test_add_func("/measure/lesions", test_lesions);
  g_test_add_func("/measure/small-lesions", test_small_lesions);
  g_test_add_func("/measure/other-grid", test_other_grid);
  g_test_add_func("/measure/chosen-lesions", test_chosen_lesions);
  return g_test_run();
}
