/* A mask, stored in ways that break other tools, lands on its image or raises a question. */
#include "tests/engine/io/oz-fixture.h"

#include <math.h>

#include "engine/io/oz-io-private.h"
#include "engine/volume/oz-resample.h"

/* Two blocks, off centre, on an oblique grid of 48 × 40 × 12. Their faces are at even voxels. */
static OzMask *new_clean(void) {
  const double c = cos(0.3), s = sin(0.3);
  const OzGrid grid = {
      {48, 40, 12},
      {{-3 * c, 3 * s, 0, 80.123456}, {3 * s, 3 * c, 0, -71.654321}, {0, 0, 5, 211.1}}};
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (int k = 4; k < 8; k++)
    for (int j = 16; j < 22; j++)
      for (int i = 18; i < 28; i++)
        labels[(k * 40 + j) * 48 + i] = i < 22 ? 1 : 300;
  oz_mask_set_structure(mask, oz_structure_new(1));
  oz_mask_set_structure(mask, oz_structure_new(300));
  return mask;
}

static OzImage *image_for(const OzMask *mask, int n_frames) {
  return oz_image_new(&mask->grid, n_frames, OZ_UINT8,
                      g_malloc0(oz_grid_count(&mask->grid) * n_frames));
}

static char *save(const OzMask *mask, const char *name) {
  char *path = oz_test_scratch_file(name);
  g_assert_true(oz_io_save_mask(mask, path, NULL, NULL));
  return path;
}

static void assert_same_labels(OzMask *mask, int frame, const OzMask *clean) {
  g_autoptr(OzMask) moved = oz_resample_mask(mask, &clean->grid, NULL);
  const size_t size = oz_grid_count(&clean->grid) * sizeof(guint16);
  g_assert_cmpmem(moved->labels[frame], size, clean->labels[0], size);
}

/* Both on the image and beside the truth. */
static void assert_lands(const OzMask *stored, const OzMask *clean, const char *answers) {
  g_autoptr(OzImage) image = image_for(clean, 1);
  g_autofree char *path = save(stored, "mask.nii"), *truth_path = save(clean, "truth.nii");
  const OzIoOptions options[2] = {{.answers = answers}, {.answers = answers}};
  g_autoptr(GError) error = NULL;
  g_autoptr(OzMask) placed = oz_io_open_mask(path, image, options, NULL, &error);
  g_assert_no_error(error);
  assert_same_labels(placed, 0, clean);

  OzMask *pair[2];
  oz_io_open_pair((const char *[]){path, truth_path}, NULL, options, pair, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(OzMask) mask = pair[0], truth = pair[1];
  assert_same_labels(mask, 0, truth);
}

/* `choices` are the answers' names, with spaces between. Takes the error. */
static void assert_question(GError *error, OzQuestion question, const char *choices) {
  g_assert_error(error, OZ_QUESTION, (int)question);
  g_autoptr(GString) names = g_string_new(NULL);
  const GPtrArray *offered = oz_question_get_choices(error);
  for (guint i = 0; i < offered->len; i++)
    g_string_append_printf(names, "%s%s", i > 0 ? " " : "", ((OzChoice *)offered->pdata[i])->name);
  g_assert_cmpstr(names->str, ==, choices);
  g_error_free(error);
}

static void assert_asks(const OzMask *stored, const OzMask *clean, OzQuestion question,
                        const char *choices) {
  g_autoptr(OzImage) image = image_for(clean, 1);
  g_autofree char *path = save(stored, "mask.nii"), *truth_path = save(clean, "truth.nii");
  GError *errors[2] = {NULL, NULL};
  OzMask *pair[2];
  g_assert_null(oz_io_open_mask(path, image, NULL, NULL, &errors[0]));
  g_assert_false(
      oz_io_open_pair((const char *[]){path, truth_path}, NULL, NULL, pair, NULL, &errors[1]));
  for (int i = 0; i < 2; i++)
    assert_question(errors[i], question, choices);
}

static OzMask *new_box(OzMask *mask, OzBox voxels) {
  const OzGrid box = oz_box_to_grid(&voxels, &mask->grid);
  return oz_resample_mask(mask, &box, NULL);
}

static void test_axis_orders(void) {
  g_autoptr(OzMask) clean = new_clean();
  g_autoptr(OzMask) cropped = new_box(clean, (OzBox){{18, 16, 4}, {27, 21, 7}});
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) stored = oz_test_reorder_mask(order % 2 ? clean : cropped, order);
    assert_lands(stored, clean, NULL);
  }
}

static void test_crops(void) {
  const OzBox boxes[] = {{{0, 0, 3}, {47, 39, 9}},
                         {{2, 1, 0}, {45, 38, 11}},
                         {{-5, -5, -5}, {60, 50, 20}},
                         {{14, 12, -2}, {31, 25, 13}}};
  g_autoptr(OzMask) clean = new_clean();
  for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
    g_autoptr(OzMask) stored = new_box(clean, boxes[i]);
    assert_lands(stored, clean, NULL);
  }
}

static void test_rounded_header(void) {
  g_autoptr(OzMask) clean = new_clean(), stored = new_clean();
  for (int i = 0; i < 12; i++)
    stored->grid.affine[i / 4][i % 4] = round(stored->grid.affine[i / 4][i % 4] * 100) / 100;
  assert_lands(stored, clean, NULL);
  g_autoptr(OzImage) image = image_for(clean, 1);
  g_autofree char *path = save(stored, "mask.nii");
  g_autoptr(OzMask) placed = oz_io_open_mask(path, image, NULL, NULL, NULL);
  g_assert_cmpmem(placed->grid.affine, sizeof placed->grid.affine, clean->grid.affine,
                  sizeof clean->grid.affine);
}

static void test_other_resolutions(void) {
  const double factors[] = {2, 0.5, 1 / 3.0};
  g_autoptr(OzMask) clean = new_clean();
  for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
    OzGrid grid = clean->grid;
    const double first = (factors[i] - 1) / 2;
    double origin[3];
    oz_grid_to_patient(&clean->grid, (double[]){first, first, first}, origin);
    for (int row = 0; row < 3; row++) {
      grid.size[row] = (int)round(grid.size[row] / factors[i]);
      grid.affine[row][3] = origin[row];
      for (int axis = 0; axis < 3; axis++)
        grid.affine[row][axis] *= factors[i];
    }
    g_autoptr(OzMask) stored = oz_resample_mask(clean, &grid, NULL);
    assert_lands(stored, clean, NULL);
  }
}

static void test_reset_header(void) {
  g_autoptr(OzMask) clean = new_clean(), stored = new_clean();
  stored->grid = oz_test_grid(48, 40, 12, 1, 1, 1);
  for (int oriented = 0; oriented < 2; oriented++) {
    stored->oriented = oriented;
    assert_asks(stored, clean, OZ_QUESTION_RESET_HEADER, "assume-geometry trust-position");
    assert_lands(stored, clean, "assume-geometry");
  }
}

/* Volumes must come from the header that is whole, whichever file has it. */
static void test_reset_truth(void) {
  g_autoptr(OzMask) clean = new_clean(), stored = new_clean();
  stored->grid = oz_test_grid(48, 40, 12, 1, 1, 1);
  g_autofree char *path = save(clean, "mask.nii"), *truth_path = save(stored, "truth.nii");
  const OzIoOptions options[2] = {{.answers = "assume-geometry"}};
  OzMask *pair[2];
  g_assert_true(
      oz_io_open_pair((const char *[]){path, truth_path}, NULL, options, pair, NULL, NULL));
  g_autoptr(OzMask) mask = pair[0], truth = pair[1];
  g_assert_true(oz_grid_equal(&truth->grid, &clean->grid) &&
                oz_grid_equal(&mask->grid, &clean->grid));
}

/* nibabel, given the affine of an ACDC scan, saves its unit sform and drops the true spacing. */
static void test_unit_sform(void) {
  g_autoptr(OzMask) stored = new_clean();
  stored->grid = oz_test_grid(48, 40, 12, 1, 1, 1);
  g_autoptr(OzMask) clean = new_clean();
  clean->grid = oz_test_grid(48, 40, 12, 1.5, 1.5, 10);
  clean->source = (OzSourceGeometry){.version = 1,
                                     .sform_code = 2,
                                     .pixdim = {1, 1.5, 1.5, 10},
                                     .sform = {{1}, {0, 1}, {0, 0, 1}}};
  g_autofree char *bare = save(stored, "bare.nii"), *acdc = save(clean, "acdc.nii");
  const char *const paths[] = {bare, acdc};
  g_autoptr(OzImage) image = oz_io_load_image(paths[1], NULL, NULL);
  g_autoptr(OzMask) placed = oz_io_open_mask(paths[0], image, NULL, NULL, NULL);
  g_assert_true(oz_grid_equal(&placed->grid, &clean->grid));
  for (int first = 0; first < 2; first++) {
    OzMask *pair[2];
    g_assert_true(oz_io_open_pair((const char *[]){paths[first], paths[!first]}, NULL, NULL, pair,
                                  NULL, NULL));
    g_autoptr(OzMask) mask = pair[0], truth = pair[1];
    g_assert_true(oz_grid_equal(&mask->grid, &clean->grid) &&
                  oz_grid_equal(&truth->grid, &clean->grid));
  }
}

static void test_frames_of_reference(void) {
  g_autoptr(OzMask) mask = new_clean(), truth = new_clean();
  mask->frame_of_reference = g_strdup("1.2.3");
  truth->frame_of_reference = g_strdup("1.2.4");
  GError *error = NULL;
  g_assert_false(oz_place_together(mask, truth, NULL, &error));
  assert_question(error, OZ_QUESTION_UNRELATED, "assume-geometry trust-position");
  truth->frame_of_reference[4] = '3';
  mask->grid.affine[2][3] += 17;
  g_assert_true(oz_place_together(mask, truth, NULL, NULL));
}

static void test_unrelated_grids(void) {
  g_autoptr(OzMask) clean = new_clean(), shifted = new_clean();
  shifted->grid.affine[2][3] += 15;
  assert_asks(shifted, clean, OZ_QUESTION_UNRELATED, "assume-geometry trust-position");
  assert_lands(shifted, clean, "assume-geometry");

  OzGrid upright = oz_test_grid(130, 120, 60, 0.7, 0.7, 0.7);
  upright.affine[0][3] = -10;
  upright.affine[1][3] = -40;
  upright.affine[2][3] = 220;
  g_autoptr(OzMask) other = oz_resample_mask(clean, &upright, NULL);
  assert_asks(other, clean, OZ_QUESTION_UNRELATED, "trust-position");
  assert_lands(other, clean, "trust-position");
}

/* Two patients of a data set that centres every scan, as ours of the heart does. */
static void test_lattice_by_chance(void) {
  g_autoptr(OzMask) clean = new_clean();
  clean->grid = (OzGrid){{48, 40, 12}, {{3, 0, 0, -70.5}, {0, 3, 0, -58.5}, {0, 0, 5, -27.5}}};
  g_autoptr(OzMask) other = new_box(clean, (OzBox){{4, 0, 0}, {43, 39, 11}});
  assert_asks(other, clean, OZ_QUESTION_UNRELATED, "trust-position");
  g_autoptr(OzMask) cropped = new_box(clean, (OzBox){{16, 14, 2}, {31, 25, 9}});
  assert_lands(cropped, clean, NULL);
}

static void test_no_overlap(void) {
  g_autoptr(OzMask) clean = new_clean(), stored = new_clean();
  stored->grid.affine[2][3] += 500;
  assert_asks(stored, clean, OZ_QUESTION_NO_OVERLAP, "assume-geometry trust-position");
  assert_lands(stored, clean, "assume-geometry");
}

static void test_labels_beyond_the_image(void) {
  g_autoptr(OzMask) clean = new_clean();
  g_autoptr(OzMask) part = new_box(clean, (OzBox){{0, 0, 6}, {47, 39, 11}});
  g_autoptr(OzImage) image = image_for(part, 1);
  g_autofree char *path = save(clean, "mask.nii");
  g_autoptr(OzMask) placed = oz_io_open_mask(path, image, NULL, NULL, NULL);
  oz_fixture_assert_warning(placed->warnings, "outside the image");
}

static void test_frames(void) {
  g_autoptr(OzMask) clean = new_clean();
  g_autoptr(OzImage) cine = image_for(clean, 3), still = image_for(clean, 1),
                     longer = image_for(clean, 4);
  g_autofree char *path = save(clean, "mask.nii");
  GError *error = NULL;
  g_assert_null(oz_io_open_mask(path, cine, &(OzIoOptions){.answers = "frame=3"}, NULL, &error));
  g_assert_cmpint(oz_question_get_count(error), ==, 3);
  assert_question(g_steal_pointer(&error), OZ_QUESTION_FRAME, "frame");

  const OzIoOptions last = {.answers = "frame=0 frame=2"};
  g_autoptr(OzMask) placed = oz_io_open_mask(path, cine, &last, NULL, NULL);
  g_assert_true(placed->n_frames == 3 && placed->labels[0] == NULL);
  assert_same_labels(placed, 2, clean);

  g_autofree char *series = save(placed, "series.nii");
  g_autoptr(OzMask) taken = oz_io_open_mask(series, still, &last, NULL, NULL);
  assert_same_labels(taken, 0, clean);
  g_assert_null(oz_io_open_mask(series, longer, &last, NULL, &error));
  oz_fixture_assert_error(error, series, "3 frames");
}

static void test_not_labels(void) {
  const struct {
    double values[4];
    const char *choices, *answer;
    guint16 labels[4];
  } cases[] = {
      {{0, 0.2, 0.5, 1}, "threshold", "threshold=0.5", {0, 0, 1, 1}},
      {{0, 0.2, 1.7, 3}, "round threshold", "round", {0, 0, 2, 3}},
      {{-1000, -900, NAN, 40}, "threshold", "threshold=-500", {0, 0, 0, 1}},
      {{-1, 0, 2, -1}, "negative-as-background threshold", "negative-as-background", {0, 0, 2, 0}},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    OzFixture fixture = oz_fixture_new(4, 1, 1);
    fixture.datatype = FLOAT32;
    fixture.values = cases[c].values;
    g_autofree char *path = oz_fixture_write(&fixture, "a.nii");
    GError *error = NULL;
    g_assert_null(oz_io_load_mask(path, NULL, &error));
    assert_question(error, OZ_QUESTION_NOT_LABELS, cases[c].choices);
    g_autoptr(OzMask) mask =
        oz_io_open_mask(path, NULL, &(OzIoOptions){.answers = cases[c].answer}, NULL, NULL);
    g_assert_cmpmem(mask->labels[0], 8, cases[c].labels, 8);
  }
  g_autoptr(OzMask) clean = new_clean();
  assert_lands(clean, clean, "threshold=0.5");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/placement/axis-orders", test_axis_orders);
  g_test_add_func("/placement/crops", test_crops);
  g_test_add_func("/placement/rounded-header", test_rounded_header);
  g_test_add_func("/placement/other-resolutions", test_other_resolutions);
  g_test_add_func("/placement/reset-header", test_reset_header);
  g_test_add_func("/placement/reset-truth", test_reset_truth);
  g_test_add_func("/placement/unit-sform", test_unit_sform);
  g_test_add_func("/placement/frames-of-reference", test_frames_of_reference);
  g_test_add_func("/placement/unrelated-grids", test_unrelated_grids);
  g_test_add_func("/placement/lattice-by-chance", test_lattice_by_chance);
  g_test_add_func("/placement/no-overlap", test_no_overlap);
  g_test_add_func("/placement/labels-beyond-the-image", test_labels_beyond_the_image);
  g_test_add_func("/placement/frames", test_frames);
  g_test_add_func("/placement/not-labels", test_not_labels);
  return g_test_run();
}
