#include "tests/engine/io/oz-fixture.h"

#include <math.h>

typedef const double Affine[3][4];

static Affine plain_sform = {{2, 0, 0, 10}, {0, 3, 0, 20}, {0, 0, 4, 30}};
static Affine plain_pixdim = {{2, 0, 0, 0}, {0, 3, 0, 0}, {0, 0, 4, 0}};

/* An image and a mask must be placed alike. Returns whether they are oriented. */
static gboolean assert_placed(const OzFixture *fixture, Affine expected, const char *warning) {
  g_autoptr(OzImage) image = oz_fixture_load_image(fixture);
  g_autoptr(OzMask) mask = oz_fixture_load_mask(fixture);
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      g_assert_cmpfloat_with_epsilon(image->grid.affine[row][column], expected[row][column], 1e-4);
  g_assert_true(oz_grid_equal(&image->grid, &mask->grid));
  g_assert_cmpint(image->oriented, ==, mask->oriented);
  oz_fixture_assert_warning(image->warnings, warning);
  oz_fixture_assert_warning(mask->warnings, warning);
  return image->oriented;
}

/* With a qform that says what the sform says. */
static OzFixture with_both(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  fixture.qform_code = 1;
  memcpy(fixture.offset, (double[]){10, 20, 30}, sizeof fixture.offset);
  return fixture;
}

static void set_sform(OzFixture *fixture, Affine sform) {
  memcpy(fixture->sform, sform, sizeof fixture->sform);
}

static void test_qform(void) {
  OzFixture fixture = with_both();
  g_assert_true(assert_placed(&fixture, plain_sform, NULL));

  /* A quarter turn about the long axis, with the third axis reversed. */
  fixture.sform_code = 0;
  fixture.quaternion[2] = M_SQRT1_2;
  fixture.pixdim[0] = -1;
  g_assert_true(
      assert_placed(&fixture, (Affine){{0, -3, 0, 10}, {2, 0, 0, 20}, {0, 0, -4, 30}}, NULL));
}

static void test_shear(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  fixture.sform[1][2] = 3;
  fixture.pixdim[3] = 5;
  assert_placed(&fixture, fixture.sform, NULL);
}

static void test_disagreement(void) {
  OzFixture fixture = with_both();
  fixture.offset[1] += 0.001;
  assert_placed(&fixture, plain_sform, NULL);
  fixture.offset[1] += 5;
  assert_placed(&fixture, plain_sform, "different places");

  fixture = with_both();
  fixture.sform[0][0] = -2;
  g_assert_false(assert_placed(&fixture, fixture.sform, "left and right"));

  /* RAS taken for LPS swaps the sides without changing the handedness. */
  fixture = with_both();
  fixture.quaternion[2] = 1;
  g_assert_false(assert_placed(&fixture, plain_sform, "left and right"));

  fixture = oz_fixture_new(5, 4, 3);
  fixture.pixdim[3] = 1;
  assert_placed(&fixture, plain_sform, "different voxel spacings");
}

static void test_unit_sform(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  set_sform(&fixture, (Affine){{-1, 0, 0, 7}, {0, -1, 0, 0}, {0, 0, 1, 0}});
  assert_placed(&fixture, (Affine){{-2, 0, 0, 7}, {0, -3, 0, 0}, {0, 0, 4, 0}}, "from pixdim");

  fixture = with_both();
  set_sform(&fixture, (Affine){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}});
  assert_placed(&fixture, plain_sform, "qform was used");

  fixture.qform_code = 0;
  fixture.pixdim[1] = fixture.pixdim[2] = fixture.pixdim[3] = 1;
  assert_placed(&fixture, fixture.sform, NULL);
}

static void test_no_orientation(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  fixture.sform_code = 0;
  g_assert_false(assert_placed(&fixture, plain_pixdim, "no orientation"));
}

static void test_unusable_matrices(void) {
  const double faults[] = {0, NAN, INFINITY};
  for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
    OzFixture fixture = with_both();
    fixture.sform[1][1] = faults[i];
    g_assert_true(assert_placed(&fixture, plain_sform, "sform is singular"));
    fixture.quaternion[0] = faults[i] + 2;
    g_assert_false(assert_placed(&fixture, plain_pixdim, "qform is invalid"));
  }
}

static void test_missing_spacing(void) {
  OzFixture fixture = with_both();
  fixture.sform_code = 0;
  fixture.pixdim[3] = 0;
  assert_placed(&fixture, (Affine){{2, 0, 0, 10}, {0, 3, 0, 20}, {0, 0, 1, 30}},
                "no voxel spacing");
  fixture.pixdim[3] = -4;
  assert_placed(&fixture, plain_sform, "negative");

  fixture = oz_fixture_new(5, 4, 3);
  fixture.pixdim[1] = 0;
  assert_placed(&fixture, plain_sform, NULL);
}

static void test_single_slice(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 1);
  fixture.dim[0] = 2;
  fixture.sform[2][2] = 0;
  assert_placed(&fixture, plain_sform, NULL);
}

static void test_units(void) {
  const double per_mm[] = {[1] = 1e-3, [2] = 1, [3] = 1e3};
  for (int unit = 1; unit <= 3; unit++) {
    OzFixture fixture = with_both();
    fixture.units = unit | 8; /* and seconds */
    for (int axis = 0; axis < 3; axis++) {
      fixture.pixdim[axis + 1] *= per_mm[unit];
      fixture.offset[axis] *= per_mm[unit];
      for (int column = 0; column < 4; column++)
        fixture.sform[axis][column] *= per_mm[unit];
    }
    assert_placed(&fixture, plain_sform, NULL);
  }
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  fixture.units = 1;
  g_autoptr(OzImage) image = oz_fixture_load_image(&fixture);
  oz_fixture_assert_warning(image->warnings, "metres");
}

static void test_absurd(void) {
  const struct {
    int column;
    double value;
    const char *words;
  } cases[] = {{0, 1e30, "spacing"}, {0, 1e-30, "spacing"}, {3, 1e30, "position"}};
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    OzFixture fixture = oz_fixture_new(5, 4, 3);
    fixture.sform[0][cases[c].column] = cases[c].value;
    g_autofree char *path = oz_fixture_write(&fixture, "absurd.nii");
    oz_fixture_assert_refused(path, cases[c].words);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/geometry/qform", test_qform);
  g_test_add_func("/geometry/shear", test_shear);
  g_test_add_func("/geometry/disagreement", test_disagreement);
  g_test_add_func("/geometry/unit-sform", test_unit_sform);
  g_test_add_func("/geometry/no-orientation", test_no_orientation);
  g_test_add_func("/geometry/unusable-matrices", test_unusable_matrices);
  g_test_add_func("/geometry/missing-spacing", test_missing_spacing);
  g_test_add_func("/geometry/single-slice", test_single_slice);
  g_test_add_func("/geometry/units", test_units);
  g_test_add_func("/geometry/absurd", test_absurd);
  return g_test_run();
}
