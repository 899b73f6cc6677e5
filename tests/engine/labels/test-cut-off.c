/* What is cut off, on any grid and after edits. */
#include "engine/labels/oz-cut-off.h"
#include "engine/labels/oz-label-stats.h"
#include "engine/measure/oz-measure.h"
#include "engine/volume/oz-resample.h"
#include "tests/support/oz-test.h"

enum { LIVER = 1, TUMOR, AT_EDGE, AT_GAP, THROUGH_GAP, AT_BOX, THROUGH_BOX, N_STRUCTURES };

static const gboolean expected[N_STRUCTURES] = {
    [TUMOR] = TRUE, [AT_EDGE] = TRUE, [AT_GAP] = TRUE, [AT_BOX] = TRUE};

static void fill(OzMask *mask, guint16 label, OzBox box) {
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (int k = box.first[2]; k <= box.last[2]; k++)
    for (int j = box.first[1]; j <= box.last[1]; j++)
      for (int i = box.first[0]; i <= box.last[0]; i++)
        labels[oz_grid_row_start(&mask->grid, j, k) + i] = label;
}

/* Its slices 18 to 23 are blank. */
static OzImage *scan_new(void) {
  const OzGrid grid = oz_test_grid(48, 48, 42, 1, 2, 3);
  guint8 *voxels = g_malloc0(oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    voxels[i] =
        i >= oz_grid_row_start(&grid, 0, 18) && i < oz_grid_row_start(&grid, 0, 24) ? 0 : i % 251;
  OzImage *image = oz_image_new(&grid, 1, OZ_UINT8, voxels);
  oz_image_finish(image);
  return image;
}

/* In blocks of three voxels, and limited to the columns up to 35. */
static OzMask *mask_new(const OzImage *image) {
  OzMask *mask = oz_mask_new_for_image(image);
  const OzGrid box = oz_box_to_grid(&(OzBox){{0, 0, 0}, {35, 47, 41}}, &mask->grid);
  oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_BOX, &box);
  fill(mask, LIVER, (OzBox){{3, 3, 3}, {32, 11, 14}});
  fill(mask, TUMOR, (OzBox){{6, 6, 6}, {11, 8, 11}});
  fill(mask, TUMOR, (OzBox){{6, 6, 39}, {8, 8, 41}});
  fill(mask, AT_EDGE, (OzBox){{0, 15, 3}, {5, 17, 8}});
  fill(mask, AT_GAP, (OzBox){{3, 21, 24}, {8, 23, 29}});
  fill(mask, THROUGH_GAP, (OzBox){{3, 27, 12}, {8, 29, 29}});
  fill(mask, AT_BOX, (OzBox){{30, 33, 3}, {35, 35, 8}});
  fill(mask, THROUGH_BOX, (OzBox){{30, 39, 3}, {41, 41, 8}});
  for (int label = 1; label < N_STRUCTURES; label++)
    oz_mask_set_structure(mask, oz_structure_new(label));
  oz_mask_set_structure(mask, oz_structure_new_for_term(LIVER, oz_term_find("liver")));
  oz_mask_set_structure(mask, oz_structure_new_for_term(TUMOR, oz_term_find("liver tumor")));
  return mask;
}

static void assert_expected_on(OzMask *mask, const OzGrid *grid) {
  g_autoptr(OzMask) moved = oz_resample_mask(mask, grid, NULL);
  g_autofree guint8 *cut_off = oz_cut_off_find(moved, 0);
  const OzBox all = oz_box_of_grid(grid);
  for (int label = 1; label < N_STRUCTURES; label++) {
    g_assert_cmpint(cut_off[label], ==, expected[label]);
    g_assert_cmpint(oz_cut_off_test(moved, 0, label, &all), ==, expected[label]);
  }
}

static void test_any_grid(void) {
  g_autoptr(OzImage) image = scan_new();
  g_autoptr(OzMask) mask = mask_new(image);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) turned = oz_test_reorder_image(image, order);
    assert_expected_on(mask, &turned->grid);
  }
  const OzGrid others[] = {
      oz_box_to_grid(&(OzBox){{-5, -5, -5}, {60, 60, 60}}, &mask->grid),
      oz_box_to_grid(&(OzBox){{0, 3, 3}, {41, 41, 41}}, &mask->grid),
      {{16, 16, 14}, {{3, 0, 0, 1}, {0, 6, 0, 2}, {0, 0, 9, 3}}},
      {{96, 96, 84}, {{0.5, 0, 0, -0.25}, {0, 1, 0, -0.5}, {0, 0, 1.5, -0.75}}},
      {{60, 60, 50}, {{1, 0.1, 0, -8}, {-0.05, 2, 0.1, -8}, {0, -0.07, 3, -6}}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    assert_expected_on(mask, &others[i]);
}

static void test_unions_and_lesions(void) {
  g_autoptr(OzImage) image = scan_new();
  g_autoptr(OzMask) mask = mask_new(image);
  g_autoptr(GArray) rows =
      oz_measure(&(OzMeasureInput){image, mask, mask, 0, mask->structures, NULL}, NULL, NULL);
  const OzStructureFigures *row = (const OzStructureFigures *)rows->data;
  g_assert_cmpstr(row[2].name, ==, "Whole liver");
  g_assert_true(!row[0].is_cut_off && row[1].is_cut_off && row[2].is_cut_off);
  g_assert_false(g_array_index(row[1].lesions, OzLesion, 0).is_cut_off);
  g_assert_true(g_array_index(row[1].lesions, OzLesion, 1).is_cut_off);
}

/* Changes a box, all of one label, and returns whether `label` is then cut off. */
static gboolean edit(OzMask *mask, GArray *extents, guint16 to, OzBox box, guint16 label) {
  g_autoptr(GArray) runs = oz_runs_new();
  for (int k = box.first[2]; k <= box.last[2]; k++) {
    for (int j = box.first[1]; j <= box.last[1]; j++) {
      const size_t start = oz_grid_row_start(&mask->grid, j, k) + box.first[0];
      oz_runs_add(runs, start, box.last[0] - box.first[0] + 1, mask->labels[0][start], to);
    }
  }
  fill(mask, to, box);
  oz_label_stats_follow_edit(extents, mask, 0, runs);
  return oz_label_stats_find(extents, label)->is_cut_off;
}

static void test_edits(void) {
  g_autoptr(OzImage) image = scan_new();
  g_autoptr(OzMask) mask = mask_new(image);
  g_autoptr(GArray) extents = oz_label_stats_measure(mask, mask, 0);
  for (int label = 1; label < N_STRUCTURES; label++)
    g_assert_cmpint(oz_label_stats_find(extents, label)->is_cut_off, ==, expected[label]);
  g_assert_true(edit(mask, extents, LIVER, (OzBox){{3, 3, 0}, {3, 3, 2}}, LIVER));
  g_assert_false(edit(mask, extents, 0, (OzBox){{3, 3, 0}, {3, 3, 0}}, LIVER));
  /* A dab beyond the box does not complete it, nor does one slice in the gap. */
  g_assert_true(edit(mask, extents, AT_BOX, (OzBox){{36, 33, 3}, {38, 35, 3}}, AT_BOX));
  g_assert_false(edit(mask, extents, AT_BOX, (OzBox){{36, 33, 4}, {38, 35, 7}}, AT_BOX));
  g_assert_true(edit(mask, extents, AT_GAP, (OzBox){{3, 21, 23}, {8, 23, 23}}, AT_GAP));
}

static void test_one_slice(void) {
  const OzGrid grid = oz_test_grid(9, 9, 1, 1, 1, 5);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  fill(mask, 1, (OzBox){{3, 3, 0}, {5, 5, 0}});
  oz_cut_off_limit_to_grid(&mask, 1);
  g_autofree guint8 *cut_off = oz_cut_off_find(mask, 0);
  g_assert_true(cut_off[1]);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/cut-off/any-grid", test_any_grid);
  g_test_add_func("/cut-off/unions-and-lesions", test_unions_and_lesions);
  g_test_add_func("/cut-off/edits", test_edits);
  g_test_add_func("/cut-off/one-slice", test_one_slice);
  return g_test_run();
}
