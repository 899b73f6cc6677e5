#include "engine/segment/oz-postprocess.h"
#include "engine/segment/oz-specks.h"
#include "engine/segment/slices/oz-stack-ends.h"
#include "tests/support/oz-test.h"

enum { ORGAN = 3, TUMOR, LARGE_ORGAN, ITS_VEIN, VEIN = 500 };

static const OzCleanUp rules[G_MAXUINT16 + 1] = {
    [1] = {.whole = 1},
    [2] = {.whole = 2},
    [ORGAN] = {.whole = ORGAN},
    [TUMOR] = {.whole = ORGAN, .speck_ml = 0.15F},
    [LARGE_ORGAN] = {.whole = LARGE_ORGAN, .min_ml = 5},
    [ITS_VEIN] = {.beside = LARGE_ORGAN}};

static OzMask *empty_mask(OzGrid grid) {
  OzMask *mask = oz_mask_new(&grid, 1);
  oz_mask_ensure_frame(mask, 0, NULL);
  return mask;
}

static guint16 *voxel(const OzMask *mask, int x, int y, int z) {
  return &mask->labels[0][((size_t)z * mask->grid.size[1] + y) * mask->grid.size[0] + x];
}

static void add_cube(OzMask *mask, guint16 label, int x, int y, int z, int side) {
  for (int i = 0; i < side * side * side; i++)
    *voxel(mask, x + i % side, y + i / side % side, z + i / side / side) = label;
}

/* Whether a cube survives beside one of side 10 at (5, 5, `z_of_largest`), in voxels of 2 mm. */
static gboolean survives(guint16 label, int z_of_largest, int x, int y, int z, int side) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(60, 60, 40, 2, 2, 2));
  add_cube(mask, label, 5, 5, z_of_largest, 10);
  add_cube(mask, label, x, y, z, side);
  oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  gboolean survived = *voxel(mask, x, y, z) == label;
  g_assert_cmpuint(counts[label], ==, 1000 + survived * side * side * side);
  return survived;
}

static void test_rule(void) {
  g_assert_false(survives(ORGAN, 5, 40, 40, 20, 8)); /* far away */
  g_assert_true(survives(VEIN, 5, 40, 40, 20, 1));   /* need not be one component */
  g_assert_true(survives(ORGAN, 5, 5, 5, 16, 8));    /* beyond a slice that was missed */
  g_assert_false(survives(ORGAN, 5, 15, 15, 15, 2)); /* a speck that touches only at a corner */
  g_assert_true(survives(ORGAN, 0, 18, 5, 0, 2));    /* could join it outside the scan */
  g_assert_false(survives(ORGAN, 5, 40, 40, 0, 2));  /* at an edge that does not cut the organ */
}

static void test_every_tumor_in_the_organ_stays(void) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(60, 60, 40, 2, 2, 2));
  add_cube(mask, ORGAN, 5, 5, 5, 20);
  add_cube(mask, TUMOR, 6, 6, 6, 8);
  add_cube(mask, TUMOR, 20, 20, 20, 1);
  add_cube(mask, TUMOR, 25, 10, 10, 3); /* grows out of it */
  add_cube(mask, ORGAN, 28, 10, 10, 2); /* joined only through that tumor */
  add_cube(mask, TUMOR, 50, 50, 30, 4); /* in some other organ */
  OzBox box = oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_assert_cmpuint(counts[TUMOR], ==, 512 + 1 + 27);
  g_assert_cmpuint(counts[ORGAN], ==, 8000 - 512 - 1 + 8);
  const OzBox expected = {{5, 5, 5}, {29, 24, 24}};
  g_assert_cmpmem(&box, sizeof box, &expected, sizeof expected);
}

static void test_extremes_without_a_whole(void) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(20, 20, 20, 2, 2, 2));
  add_cube(mask, VEIN, 1, 2, 3, 2);
  add_cube(mask, VEIN, 15, 14, 13, 1);
  OzBox box = oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
  const OzBox expected = {{1, 2, 3}, {15, 14, 13}};
  g_assert_cmpmem(&box, sizeof box, &expected, sizeof expected);
}

static gboolean stands_alone(int z, int side) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(20, 20, 20, 2, 2, 2));
  add_cube(mask, LARGE_ORGAN, 5, 5, z, side);
  oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
  return !oz_mask_frame_is_empty(mask, 0);
}

static void test_too_small_for_the_organ(void) {
  g_assert_true(stands_alone(5, 9));  /* 5.8 ml */
  g_assert_false(stands_alone(5, 8)); /* 4.1 ml */
  g_assert_true(stands_alone(0, 2));  /* the rest may lie outside the scan */
}

static gboolean vein_stays(int organ_side, int z) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(20, 20, 80, 2, 2, 2));
  add_cube(mask, LARGE_ORGAN, 5, 5, 5, organ_side);
  add_cube(mask, ITS_VEIN, 5, 5, z, 1);
  oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
  return *voxel(mask, 5, 5, z) == ITS_VEIN;
}

static void test_beside_another(void) {
  g_assert_true(vein_stays(10, 65));
  g_assert_false(vein_stays(10, 66));
  g_assert_false(vein_stays(0, 20));
  g_assert_false(vein_stays(4, 20)); /* beside a mistake */
}

/* A serpentine is joined only late, through many runs. */
static void test_winding_component_stays_whole(void) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(43, 23, 5, 20, 20, 20));
  int count = 0;
  for (int x = 1; x < 42; x++)
    for (int y = 1; y < 22; y++)
      if (x % 2 == 1 || y == (x % 4 == 0 ? 1 : 21))
        count += (*voxel(mask, x, y, 2) = ORGAN) != 0;
  oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_assert_cmpuint(counts[ORGAN], ==, count);
}

static void test_any_axis_order(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(5);
  guint64 removed = 0;
  for (int order = 1; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) mask = empty_mask(oz_test_grid(21, 17, 13, 3, 4, 6));
    for (int i = 0; i < 40; i++)
      add_cube(mask, g_rand_int_range(rand, 1, 4), g_rand_int_range(rand, 0, 20),
               g_rand_int_range(rand, 0, 16), g_rand_int_range(rand, 0, 12),
               g_rand_int_range(rand, 1, 3));
    g_autofree guint64 *before = oz_mask_count_labels(mask, 0);
    g_autoptr(OzMask) turned = oz_test_reorder_mask(mask, order);
    oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, NULL);
    oz_postprocess_remove_strays(turned->labels[0], &turned->grid, NULL, rules, NULL);
    g_autoptr(OzMask) expected = oz_test_reorder_mask(mask, order);
    size_t bytes = oz_grid_count(&mask->grid) * sizeof(guint16);
    g_assert_cmpmem(turned->labels[0], bytes, expected->labels[0], bytes);
    g_autofree guint64 *after = oz_mask_count_labels(mask, 0);
    removed += after[0] - before[0];
  }
  g_assert_cmpuint(removed, >, 1000);
}

/* Varied values, with slices `first` to `last` across the third axis blank. */
static OzGaps *find_gaps(const OzGrid *grid, int first, int last) {
  const size_t count = oz_grid_count(grid), area = count / grid->size[2];
  g_autofree guint8 *values = g_new(guint8, count);
  for (size_t i = 0; i < count; i++)
    values[i] = (int)(i / area) >= first && (int)(i / area) <= last ? 7 : i % 251;
  return oz_gaps_find(grid, &(OzVoxels){values, OZ_UINT8, 1, 0});
}

static void test_a_gap_cuts_nothing_off(void) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(60, 60, 60, 2, 2, 2));
  g_autofree OzGaps *gaps = find_gaps(&mask->grid, 15, 29);
  g_assert_nonnull(gaps);
  add_cube(mask, ORGAN, 5, 5, 5, 10);
  add_cube(mask, ORGAN, 20, 20, 30, 3);       /* just beyond the gap */
  add_cube(mask, ORGAN, 20, 20, 45, 4);       /* a stray */
  add_cube(mask, LARGE_ORGAN, 40, 40, 12, 3); /* the rest may lie in the gap */
  oz_postprocess_remove_strays(mask->labels[0], &mask->grid, gaps, rules, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_assert_cmpuint(counts[ORGAN], ==, 1000 + 27);
  g_assert_cmpuint(counts[LARGE_ORGAN], ==, 27);
}

static void test_blank_ends_are_no_gaps(void) {
  const OzGrid grid = oz_test_grid(30, 30, 20, 2, 2, 2);
  g_assert_null(find_gaps(&grid, 0, 4));
  g_assert_null(find_gaps(&grid, 15, 19));
}

static void test_large_dropped_components_are_reported(void) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(60, 60, 40, 2, 2, 2));
  add_cube(mask, ORGAN, 5, 5, 5, 12);
  add_cube(mask, ORGAN, 40, 40, 20, 10);
  add_cube(mask, ORGAN, 40, 5, 20, 3);
  g_autoptr(GArray) dropped = g_array_new(FALSE, FALSE, sizeof(OzDroppedComponent));
  oz_postprocess_remove_strays(mask->labels[0], &mask->grid, NULL, rules, dropped);
  g_assert_cmpuint(dropped->len, ==, 1);
  g_assert_cmpuint(g_array_index(dropped, OzDroppedComponent, 0).label, ==, ORGAN);
  g_assert_cmpfloat_with_epsilon(g_array_index(dropped, OzDroppedComponent, 0).ml, 8, 1e-9);
}

static void test_specks_go_back_to_the_organ(void) {
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(40, 40, 40, 2, 2, 1));
  add_cube(mask, ORGAN, 0, 0, 0, 40);
  add_cube(mask, TUMOR, 5, 5, 5, 4);    /* 0.256 ml */
  add_cube(mask, TUMOR, 9, 9, 9, 1);    /* meets that at a corner */
  add_cube(mask, TUMOR, 20, 20, 20, 3); /* 0.108 ml */
  add_cube(mask, TUMOR, 20, 20, 0, 3);  /* as small, but 6 mm wide where the scan ends */
  add_cube(mask, TUMOR, 30, 30, 39, 1);
  g_assert_true(oz_specks_remove(mask->labels[0], &mask->grid, NULL, rules, NULL));
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_assert_cmpuint(counts[TUMOR], ==, 64 + 1 + 27);
  g_assert_cmpuint(counts[0], ==, 0);
}

static void test_a_lesion_needs_a_core(void) {
  static const OzCleanUp with_cores[G_MAXUINT16 + 1] = {
      [ORGAN] = {.whole = ORGAN}, [TUMOR] = {.whole = ORGAN, .speck_ml = 0.1F, .needs_core = TRUE}};
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(40, 40, 40, 2, 2, 2));
  add_cube(mask, ORGAN, 0, 0, 0, 40);
  add_cube(mask, TUMOR, 5, 5, 5, 5);
  add_cube(mask, OZ_CORE_LABEL, 7, 7, 7, 1);
  add_cube(mask, TUMOR, 20, 5, 5, 6);          /* has none */
  add_cube(mask, OZ_CORE_LABEL, 5, 20, 5, 3);  /* is all core */
  add_cube(mask, OZ_CORE_LABEL, 20, 20, 5, 2); /* and a speck */
  g_assert_true(oz_specks_remove(mask->labels[0], &mask->grid, NULL, with_cores, NULL));
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_assert_cmpuint(counts[TUMOR], ==, 125 + 27);
  g_assert_cmpuint(counts[ORGAN], ==, 64000 - 125 - 27);
}

/* Each letter is a plane: a closed (O), half open (C) or mostly open (L) wall around its cavity, a
 * wall alone (.) or neither (-). All have the other ventricle too. Returns those that stay. */
static char *clear_stack_ends(const char *planes) {
  enum { OTHER = 1, WALL, CAVITY };
  static const OzCleanUp heart[G_MAXUINT16 + 1] = {[OTHER] = {.whole = WALL},
                                                   [WALL] = {.whole = WALL, .encloses = CAVITY},
                                                   [CAVITY] = {.whole = WALL}};
  const int count = (int)strlen(planes);
  g_autoptr(OzMask) mask = empty_mask(oz_test_grid(16, 12, count, 1, 1, 10));
  for (int z = 0; z < count; z++) {
    *voxel(mask, 14, 5, z) = OTHER;
    *voxel(mask, 15, 5, z) = VEIN;
    const int rows = planes[z] == 'C' ? 6 : planes[z] == 'L' ? 3 : planes[z] == '-' ? 0 : 10;
    for (int i = 0; i < 10 * rows; i++)
      *voxel(mask, 1 + i % 10, 1 + i / 10, z) = WALL;
    for (int i = 0; g_ascii_isalpha(planes[z]) && i < 36; i++)
      *voxel(mask, 3 + i % 6, 3 + i / 6, z) = CAVITY;
  }
  const OzAxes axes = oz_grid_patient_axes(&mask->grid);
  oz_stack_ends_clear(mask->labels[0], &axes, heart);
  char *kept = g_strdup(planes);
  for (int z = 0; z < count; z++) {
    g_assert_cmpuint(*voxel(mask, 15, 5, z), ==, VEIN);
    if (*voxel(mask, 14, 5, z) == 0 && *voxel(mask, 5, 5, z) == 0)
      kept[z] = ' ';
  }
  return kept;
}

static void test_stack_ends(void) {
  const char *const cases[][2] = {
      {"COOOO.", "COOOO."}, {"OLCOOOO.--", "  COOOO.  "}, {"-OOO-OO-", " OOO-OO "}, {"LL-", "LL-"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *kept = clear_stack_ends(cases[i][0]);
    g_assert_cmpstr(kept, ==, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/postprocess/rule", test_rule);
  g_test_add_func("/postprocess/every-tumor-in-the-organ-stays",
                  test_every_tumor_in_the_organ_stays);
  g_test_add_func("/postprocess/box-without-a-whole", test_extremes_without_a_whole);
  g_test_add_func("/postprocess/beside-another", test_beside_another);
  g_test_add_func("/postprocess/too-small-for-the-organ", test_too_small_for_the_organ);
  g_test_add_func("/postprocess/winding-component-stays-whole", test_winding_component_stays_whole);
  g_test_add_func("/postprocess/any-axis-order", test_any_axis_order);
  g_test_add_func("/postprocess/a-gap-cuts-nothing-off", test_a_gap_cuts_nothing_off);
  g_test_add_func("/postprocess/blank-ends-are-no-gaps", test_blank_ends_are_no_gaps);
  g_test_add_func("/postprocess/large-dropped-components-are-reported",
                  test_large_dropped_components_are_reported);
  g_test_add_func("/postprocess/specks-go-back-to-the-organ", test_specks_go_back_to_the_organ);
  g_test_add_func("/postprocess/stack-ends", test_stack_ends);
  g_test_add_func("/postprocess/a-lesion-needs-a-core", test_a_lesion_needs_a_core);
  return g_test_run();
}
