#include <math.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/case/oz-structure-table.h"
#include "engine/io/oz-io.h"
#include "tests/support/oz-test.h"

/* Voxels of 0.01 ml. */
static OzGrid scan_grid(void) {
  return oz_test_grid(20, 16, 10, 1, 2, 5);
}

static void add_cube(OzMask *mask, int frame, guint16 label, int i0, int j0, int k0, int side) {
  guint16 *labels = oz_mask_ensure_frame(mask, frame, NULL);
  const int *size = mask->grid.size;
  for (int k = k0; k < k0 + side; k++)
    for (int j = j0; j < j0 + side; j++)
      for (int i = i0; i < i0 + side; i++)
        labels[(k * size[1] + j) * size[0] + i] = label;
  if (label != 0)
    oz_mask_set_structure(mask, oz_structure_new(label));
}

static char *write_mask(const OzMask *mask, const char *name) {
  char *path = oz_test_scratch_file(name);
  g_assert_true(oz_io_save_mask(mask, path, NULL, NULL));
  return path;
}

/* A saved mask serves as the scan. */
static OzCase *open_scan(int n_frames) {
  OzGrid grid = scan_grid();
  g_autoptr(OzMask) voxels = oz_mask_new(&grid, n_frames);
  for (int frame = 0; frame < n_frames; frame++)
    add_cube(voxels, frame, 100, 0, 0, 0, 8);
  g_autofree char *path = write_mask(voxels, "scan.v1.nii.gz");
  OzCase *open_case = oz_case_open(path, NULL, NULL, NULL);
  g_assert_nonnull(open_case);
  return open_case;
}

static OzMaskLayer *load(OzCase *open_case, const OzMask *mask, OzRole role, int frame,
                         GError **error) {
  g_autofree char *path = write_mask(mask, role == OZ_ROLE_TRUTH ? "truth.nii.gz" : "mask.nii.gz");
  g_autofree char *answers = oz_answers_add_number("trust-position", "frame", frame);
  g_autoptr(GPtrArray) layers = oz_mask_layers_load(
      open_case->image, path, role, &(OzIoOptions){.answers = answers}, NULL, error);
  if (layers == NULL)
    return NULL;
  oz_case_add_layer(open_case, layers->pdata[0]);
  return oz_case_get_layer(open_case, role);
}

static void assert_warning(const OzCase *open_case, const char *pattern) {
  g_auto(GStrv) warnings = oz_case_list_warnings(open_case);
  g_autofree char *text = g_strjoinv("\n", warnings);
  if (!g_pattern_match_simple(pattern, text))
    g_assert_cmpstr(text, ==, pattern);
}

static void test_roles_and_unsaved_work(void) {
  g_autoptr(OzCase) open_case = open_scan(1);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(open_case->image);
  add_cube(mask, 0, 1, 2, 2, 2, 3);
  OzMaskLayer *loaded = load(open_case, mask, OZ_ROLE_MASK, 0, NULL);
  g_assert_false(oz_case_is_unsaved(open_case));
  g_assert_null(oz_case_get_layer(open_case, OZ_ROLE_TRUTH));

  g_autoptr(OzMaskLayer) result = oz_mask_layer_new(open_case->image, mask, OZ_ROLE_MASK, NULL);
  oz_case_add_layer(open_case, result);
  g_assert_true(oz_case_get_layer(open_case, OZ_ROLE_MASK) == result);
  g_assert_true(oz_case_is_unsaved(open_case));
  oz_mask_layer_mark_saved(result, "result.nii");
  g_assert_false(oz_case_is_unsaved(open_case));
  oz_case_remove_layer(open_case, result);
  g_assert_true(oz_case_get_layer(open_case, OZ_ROLE_MASK) == loaded);
}

/* A mask in any axis order is shown and saved in the image's. */
static void test_axis_orders(void) {
  g_autoptr(OzCase) open_case = open_scan(1);
  const OzImage *image = open_case->image;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  add_cube(mask, 0, 700, 12, 3, 5, 3);
  g_autofree char *path = oz_test_scratch_file("saved.nii");
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) stored = oz_test_reorder_mask(mask, order);
    g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(open_case->image, stored, OZ_ROLE_MASK, NULL);
    g_assert_cmpuint(layer->warnings->len, ==, 0);
    const OzLabelStats *extent = oz_mask_layer_find_stats(layer, 0, 700);
    const int centre[3] = {13, 4, 6};
    g_assert_cmpfloat_with_epsilon(extent->volume_ml, 0.27, 1e-9);
    g_assert_cmpmem(extent->centre, sizeof centre, centre, sizeof centre);
    g_assert_cmpint(oz_mask_layer_structure_at(layer, 0, centre)->number, ==, 700);

    g_autoptr(OzSnapshot) snapshot = oz_mask_layer_snapshot(layer);
    g_assert_true(oz_snapshot_save(snapshot, path, NULL));
    g_autoptr(OzMask) saved = oz_io_load_mask(path, NULL, NULL);
    size_t bytes = oz_grid_count(&image->grid) * sizeof(guint16);
    g_assert_true(oz_grid_equal(&saved->grid, &image->grid));
    g_assert_cmpmem(saved->labels[0], bytes, mask->labels[0], bytes);
  }
}

static void test_saving_repeats_the_source_geometry(void) {
  g_autoptr(OzCase) open_case = open_scan(1);
  open_case->image->source.sform_code = 4;
  OzGrid grid = scan_grid();
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  add_cube(mask, 0, 1, 0, 0, 0, 2);
  g_autofree char *path = oz_test_scratch_file("saved.nii");
  g_autoptr(OzSnapshot) snapshot =
      oz_mask_layer_snapshot(load(open_case, mask, OZ_ROLE_MASK, 0, NULL));
  g_assert_true(oz_snapshot_save(snapshot, path, NULL));
  g_autoptr(OzMask) saved = oz_io_load_mask(path, NULL, NULL);
  g_assert_cmpint(saved->source.sform_code, ==, 4);
}

static void test_other_grids(void) {
  g_autoptr(OzCase) open_case = open_scan(1);
  OzGrid grid = oz_test_grid(20, 20, 20, 0.5, 0.5, 0.5);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  add_cube(mask, 0, 1, 0, 0, 0, 10);
  OzMaskLayer *layer = load(open_case, mask, OZ_ROLE_TRUTH, 0, NULL);
  g_assert_cmpfloat_with_epsilon(oz_mask_layer_find_stats(layer, 0, 1)->volume_ml, 0.125, 1e-9);
  assert_warning(open_case, "*Ground truth: It is on another grid*");

  mask->grid.affine[2][3] = 500;
  g_assert_nonnull(load(open_case, mask, OZ_ROLE_TRUTH, 0, NULL));
  assert_warning(open_case, "*Ground truth: Its labels do not overlap the image*");
}

static void test_frames(void) {
  g_autoptr(OzCase) open_case = open_scan(3);
  OzGrid grid = scan_grid();
  g_autoptr(OzMask) single = oz_mask_new(&grid, 1);
  add_cube(single, 0, 1, 0, 0, 0, 2);
  OzMaskLayer *layer = load(open_case, single, OZ_ROLE_MASK, 2, NULL);
  g_assert_null(oz_mask_layer_find_stats(layer, 0, 1));
  g_assert_null(oz_mask_layer_structure_at(layer, 0, (int[3]){0}));
  g_assert_nonnull(oz_mask_layer_find_stats(layer, 2, 1));

  g_autoptr(GError) error = NULL;
  g_autoptr(OzMask) pair = oz_mask_new(&grid, 2);
  add_cube(pair, 1, 1, 0, 0, 0, 2);
  g_assert_null(load(open_case, pair, OZ_ROLE_MASK, 0, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_MISMATCH);
}

static void test_places(void) {
  g_autoptr(OzCase) open_case = open_scan(1);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(open_case->image);
  add_cube(mask, 0, 1, 0, 0, 0, 7);
  add_cube(mask, 0, 0, 1, 1, 1, 5);
  add_cube(mask, 0, 2, 10, 0, 7, 3);
  add_cube(mask, 0, 3, 10, 5, 7, 3);
  add_cube(mask, 0, 4, 10, 10, 8, 2);
  OzMaskLayer *layer = load(open_case, mask, OZ_ROLE_MASK, 0, NULL);

  /* The centre of a hollow structure lies in its wall. */
  const int *centre = oz_mask_layer_find_stats(layer, 0, 1)->centre;
  g_assert_nonnull(oz_mask_layer_structure_at(layer, 0, centre));
  g_assert_cmpint(centre[2], ==, 3);
  OzAxes axes = oz_grid_patient_axes(&mask->grid);
  g_assert_cmpint(oz_label_stats_richest_slice(mask->labels[0], &axes), ==, 8);
}

static void assert_row(const GArray *rows, guint index, int mask_label, int truth_label,
                       double volume_ml, double dice) {
  const OzStructureTableRow *row = &g_array_index(rows, OzStructureTableRow, index);
  g_assert_cmpint(row->label[OZ_ROLE_MASK], ==, mask_label);
  g_assert_cmpint(row->label[OZ_ROLE_TRUTH], ==, truth_label);
  g_assert_cmpfloat_with_epsilon(row->volume_ml, volume_ml, 1e-6);
  g_assert_true(isnan(dice) ? isnan(row->dice) : fabs(row->dice - dice) < 1e-9);
}

static void test_table(void) {
  g_autoptr(OzCase) open_case = open_scan(1);
  g_autoptr(OzMask) truth = oz_mask_new_for_image(open_case->image);
  add_cube(truth, 0, 5, 1, 0, 0, 4);
  add_cube(truth, 0, 9, 10, 10, 7, 1);
  load(open_case, truth, OZ_ROLE_TRUTH, 0, NULL);
  g_autoptr(GArray) alone = oz_structure_table_new(open_case, 0);
  assert_row(alone, 0, 0, 5, 0.64, NAN);

  g_autoptr(OzMask) mask = oz_mask_new_for_image(open_case->image);
  add_cube(mask, 0, 1, 0, 0, 0, 4);
  add_cube(mask, 0, 2, 15, 0, 0, 2);
  oz_mask_set_structure(mask, oz_structure_new(3));
  g_autoptr(OzMaskLayer) result = oz_mask_layer_new(open_case->image, mask, OZ_ROLE_MASK, NULL);
  oz_case_add_layer(open_case, result);
  g_autoptr(GArray) mapping = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  g_array_append_vals(mapping, &(OzLabelPair){1, 5}, 1);
  oz_case_set_comparison(open_case, oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping},
                                               NULL, NULL, NULL));

  g_autoptr(GArray) rows = oz_structure_table_new(open_case, 0);
  g_assert_cmpuint(rows->len, ==, 4);
  assert_row(rows, 0, 1, 5, 0.64, 0.75);
  assert_row(rows, 1, 2, 0, 0.08, 0);
  assert_row(rows, 2, 3, 0, 0, NAN);
  assert_row(rows, 3, 0, 9, 0, 0);
  int voxel[3];
  g_assert_false(oz_structure_table_row_locate(&g_array_index(rows, OzStructureTableRow, 2),
                                               open_case, 0, voxel));
  g_assert_true(oz_structure_table_row_locate(&g_array_index(rows, OzStructureTableRow, 3),
                                              open_case, 0, voxel));
  g_assert_cmpint(voxel[2], ==, 7);

  oz_case_remove_layer(open_case, result);
  g_assert_null(open_case->comparison);
}

static void test_names_for_saving(void) {
  const char *const typed[][2] = {{"/a.b/liver", "/a.b/liver.nii.gz"},
                                  {"scan_1.5", "scan_1.5.nii.gz"},
                                  {"liver.NII", "liver.NII"},
                                  {"liver.gz", "liver.nii.gz"},
                                  {"caf\xe9.nii.gz", "caf\xe9.nii.gz"}};
  for (size_t i = 0; i < G_N_ELEMENTS(typed); i++) {
    g_autofree char *complete = oz_case_complete_mask_path(typed[i][0]);
    g_assert_cmpstr(complete, ==, typed[i][1]);
  }

  g_autoptr(OzCase) open_case = open_scan(1);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(open_case->image);
  g_autofree char *first = oz_case_suggest_mask_path(open_case);
  g_autofree char *written = write_mask(mask, "scan.v1_mask.nii.gz");
  g_assert_cmpstr(first, ==, written);
  g_autofree char *second = oz_case_suggest_mask_path(open_case);
  g_assert_true(g_str_has_suffix(second, "/scan.v1_mask_2.nii.gz"));

  load(open_case, mask, OZ_ROLE_TRUTH, 0, NULL);
  assert_warning(open_case, "*Ground truth: No voxel is labelled.");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/case/roles-and-unsaved-work", test_roles_and_unsaved_work);
  g_test_add_func("/case/axis-orders", test_axis_orders);
  g_test_add_func("/case/source-geometry", test_saving_repeats_the_source_geometry);
  g_test_add_func("/case/other-grids", test_other_grids);
  g_test_add_func("/case/frames", test_frames);
  g_test_add_func("/case/places", test_places);
  g_test_add_func("/case/table", test_table);
  g_test_add_func("/case/names-for-saving", test_names_for_saving);
  return g_test_run();
}
