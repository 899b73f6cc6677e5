/* Masks through a SEG and back, and contours onto a grid. */
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-cielab.h"
#include "engine/dicom/oz-contours.h"
#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test.h"

#define SLICE ((size_t)OZ_SCANNER_COLUMNS * OZ_SCANNER_ROWS)

static OzImage *load_series(const double *heights, int count) {
  g_autofree char *folder = oz_scanner_series(heights, count);
  return oz_scanner_load(folder, NULL);
}

/* Of labels 6 and 300, on all slices but the first. */
static OzMask *random_mask(const OzImage *image, int frame) {
  OzMask *mask = oz_mask_new_for_image(image);
  guint16 *labels = oz_mask_ensure_frame(mask, frame, NULL);
  for (size_t i = SLICE; i < oz_grid_count(&mask->grid); i++)
    labels[i] = (guint16[]){0, 6, 300}[g_test_rand_int_range(0, 3)];
  oz_mask_set_structure(mask, oz_structure_new_for_term(6, oz_term_find("left kidney")));
  oz_mask_set_structure(mask, oz_structure_new(300));
  return mask;
}

static char *save(const OzMask *const *masks, int count, const OzImage *image,
                  GPtrArray *warnings) {
  char *path = oz_test_scratch_file("seg.dcm");
  g_autoptr(GError) error = NULL;
  oz_dicom_save_seg(masks, count, image, path, warnings, NULL, &error);
  g_assert_no_error(error);
  return path;
}

static GPtrArray *load(const char *path, const OzImage *image) {
  g_autoptr(GError) error = NULL;
  GPtrArray *masks = oz_dicom_load_masks(path, &(OzDicomOptions){.image = image}, NULL, &error);
  g_assert_no_error(error);
  return masks;
}

static void assert_same(const OzMask *read, const OzMask *written, int frame) {
  size_t size = oz_grid_count(&written->grid) * sizeof(guint16);
  g_assert_true(oz_grid_equal(&read->grid, &written->grid));
  g_assert_cmpint(read->n_frames, ==, written->n_frames);
  g_assert_cmpmem(read->labels[frame], size, written->labels[frame], size);
}

/* A SEG holds only the slices that have labels, so its own grid cannot tell of its scan. */
static void test_caveats(void) {
  g_autoptr(OzImage) image =
      load_series((double[]){0, 2, 4, 6, NAN, NAN, NAN, NAN, 16, 18, 20}, 11);
  g_autoptr(OzMask) mask = random_mask(image, 0);
  oz_mask_add_caveats(mask, &(OzCaveats){.kinds = oz_caveats_of_image(image) | OZ_CAVEAT_BOX});
  g_autofree char *path = save((const OzMask *[]){mask}, 1, image, NULL);
  g_autoptr(GPtrArray) alone = load(path, NULL);
  const OzMask *read = alone->pdata[0];
  g_assert_cmpint(read->caveats.kinds, ==, OZ_CAVEAT_BOX | OZ_CAVEAT_MISSING_SLICES);
  g_assert_true(oz_has_warning(read->warnings, "missing slices"));
  g_assert_cmpint(oz_caveats_count_limits(&read->caveats), ==, 2);
  g_assert_true(oz_grid_equal(&oz_caveats_get_limit(&read->caveats, 0)->grid, &image->grid));
  g_assert_cmpint(oz_caveats_get_limit(&read->caveats, 1)->grid.size[2], ==, 4);
}

static void test_round_trip(void) {
  g_autoptr(OzImage) image = load_series((double[]){0, 2, 4, 6}, 4);
  g_autoptr(OzMask) first = random_mask(image, 0), second = random_mask(image, 0);
  g_autofree char *name = g_strdup_printf("Tumeur \\ «%080d»", 1);
  oz_structure_set_name(first->structures->pdata[1], name);
  first->origin = OZ_ORIGIN_MODEL;
  first->model = g_strdup("abdomen-ct");
  g_autofree char *path = save((const OzMask *[]){first, second}, 2, image, NULL);
  g_assert_true(oz_dicom_is_mask(path));

  g_autoptr(GPtrArray) masks = load(path, image);
  g_assert_cmpuint(masks->len, ==, 2);
  const OzMask *read = masks->pdata[0];
  assert_same(read, first, 0);
  assert_same(masks->pdata[1], second, 0);
  g_assert_cmpstr(oz_mask_find_structure(read, 6)->key, ==, "left_kidney");
  g_assert_cmpstr(oz_mask_find_structure(read, 300)->name, ==, name);
  g_assert_cmpstr(read->model, ==, "abdomen-ct");

  g_autoptr(GPtrArray) alone = load(path, NULL);
  read = alone->pdata[0];
  g_assert_cmpint(read->grid.size[2], ==, 3);
  g_assert_cmpfloat(read->grid.affine[2][3], ==, 2);
  g_assert_cmpmem(read->labels[0], 6 * SLICE, first->labels[0] + SLICE, 6 * SLICE);
}

static void test_frames(void) {
  g_autofree char *folder = oz_test_scratch_file("cine");
  for (int i = 0; i < 12; i++) {
    OzScan scan = oz_scan_axial(i + 1, 8 * (i % 3));
    scan.trigger = 40 * floor(i / 3.0);
    oz_scanner_write(folder, &scan);
  }
  g_autoptr(OzImage) image = oz_scanner_load(folder, NULL);
  g_autoptr(OzMask) mask = random_mask(image, 2);
  g_autofree char *path = save((const OzMask *[]){mask}, 1, image, NULL);
  g_autoptr(GPtrArray) masks = load(path, image), alone = load(path, NULL);
  assert_same(masks->pdata[0], mask, 2);
  for (int frame = 0; frame < 4; frame++)
    g_assert_cmpint(oz_mask_frame_is_empty(alone->pdata[0], frame), ==, frame != 2);
}

/* The first save keeps the source slices and says so; what it reads back saves without loss. */
static void test_uneven(void) {
  g_autoptr(OzImage) image = load_series((double[]){0, 4.2, 8.4, 9.5, 16.9, 24.3}, 6);
  g_autoptr(OzMask) mask = random_mask(image, 0);
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *path = save((const OzMask *[]){mask}, 1, image, warnings);
  g_autoptr(GPtrArray) masks = load(path, image);
  const OzMask *read = masks->pdata[0];
  g_assert_true(oz_has_warning(warnings, "own slices"));
  for (guint i = 0; i < image->dicom->slices->len; i++) {
    size_t at = SLICE * lround(g_array_index(image->dicom->slices, OzSourceSlice, i).voxel[2]);
    g_assert_cmpmem(read->labels[0] + at, 2 * SLICE, mask->labels[0] + at, 2 * SLICE);
  }
  g_autofree char *again = save(&read, 1, image, warnings);
  g_autoptr(GPtrArray) second = load(again, image), alone = load(again, NULL);
  g_assert_cmpuint(warnings->len, ==, 1);
  assert_same(second->pdata[0], read, 0);
  assert_same(alone->pdata[0], read, 0);
}

static void test_refusals(void) {
  g_autoptr(OzImage) image = load_series((double[]){0, 2}, 2);
  g_autoptr(OzMask) mask = random_mask(image, 0);
  g_autofree char *path = save((const OzMask *[]){mask}, 1, image, NULL);
  g_autofree char *folder = oz_test_scratch_file("other");
  OzScan scan = oz_scan_axial(1, 2);
  scan.frame_of_reference = "2.25.8";
  g_autoptr(OzImage) other = oz_scanner_load(oz_scanner_write(folder, &scan), NULL);
  g_autoptr(GError) error = NULL;
  OzDicomOptions options = {.image = other};
  g_assert_null(oz_dicom_load_masks(path, &options, NULL, &error));
  g_assert_error(error, OZ_QUESTION, OZ_QUESTION_UNRELATED);
  g_clear_error(&error);
  options.answers = "trust-position";
  g_autoptr(GPtrArray) masks = oz_dicom_load_masks(path, &options, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(masks->len, ==, 1);

  g_assert_null(oz_dicom_load_image(path, &options, NULL, &error));
  g_assert_nonnull(strstr(error->message, "DICOM SEG, not a scan"));
  g_clear_error(&error);
  g_assert_null(oz_dicom_load_masks(folder, &options, NULL, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

static void test_colors(void) {
  g_assert_cmphex(oz_cielab_to_rgb((double[]){41661, 41167, 40792}), ==, 0xdd8265);
  for (int i = 0; i < 1000; i++) {
    guint32 color = g_test_rand_int_range(0, 1 << 24);
    guint16 lab[3];
    oz_cielab_from_rgb(color, lab);
    g_assert_cmphex(oz_cielab_to_rgb((double[]){lab[0], lab[1], lab[2]}), ==, color);
  }
}

/* The pixels in a square ring, whose edges lie this far from 2, 4, 8 and 10. */
static int ring_area(double margin) {
  g_autoptr(GPtrArray) polygons = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (int hole = 0; hole < 2; hole++) {
    double low = hole ? 4 + margin : 2 - margin, high = 12 - low;
    const OzPixelPoint corners[] = {{low, low}, {high, low}, {high, high}, {low, high}};
    g_ptr_array_add(polygons,
                    g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *corners), corners, 4));
  }
  g_autoptr(GArray) runs = oz_row_runs_new();
  oz_contours_fill(polygons, runs);
  gboolean filled[13][13] = {0};
  int area = 0;
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    for (int x = run->x; x < run->x + run->length; x++) {
      area += !filled[run->y][x];
      filled[run->y][x] = TRUE;
    }
  }
  return area;
}

static void test_polygons(void) {
  g_assert_cmpint(ring_area(0.5), ==, 81 - 9);
  g_assert_cmpint(ring_area(0), ==, 81 - 9);
  g_assert_cmpint(ring_area(-0.01), ==, 81 - 9);
  g_assert_cmpint(ring_area(-0.2), ==, 49 - 25);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/seg/caveats", test_caveats);
  g_test_add_func("/seg/round-trip", test_round_trip);
  g_test_add_func("/seg/frames", test_frames);
  g_test_add_func("/seg/uneven", test_uneven);
  g_test_add_func("/seg/refusals", test_refusals);
  g_test_add_func("/seg/colors", test_colors);
  g_test_add_func("/seg/polygons", test_polygons);
  return g_test_run();
}
