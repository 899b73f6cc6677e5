/* What only the window uses: a start, progress and cancelling. test_register.py has the rest. */
#include "engine/base/oz-error.h"
#include "engine/register/oz-register.h"
#include "engine/register/oz-warp.h"
#include "tests/support/oz-test.h"

static const OzGrid grid = {{41, 37, 30}, {{-3, 0, 0, 60}, {0, 3, 0, -50}, {0, 0, 4, 10}}};

/* Random balls, which have the same voxels wherever `place` puts them. */
static OzImage *new_scan(const OzTransform *place) {
  float *values = g_new0(float, oz_grid_count(&grid));
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  for (int ball = 0; ball < 40; ball++) {
    int centre[3], voxel[3];
    for (int axis = 0; axis < 3; axis++)
      centre[axis] = g_rand_int_range(random, 0, grid.size[axis]);
    for (size_t i = 0; i < oz_grid_count(&grid); i++) {
      oz_grid_index_to_voxel(&grid, i, voxel);
      if (oz_vec3_distance(oz_vec3_of_voxel(&grid, voxel), oz_vec3_of_voxel(&grid, centre)) < 22)
        values[i] += (float)(1 + ball % 4);
    }
  }
  values[100] = NAN;
  values[200] = INFINITY;
  const OzGrid placed = oz_transform_grid(place, &grid);
  OzImage *image = oz_image_new(&placed, 1, OZ_FLOAT32, values);
  oz_image_finish(image);
  return image;
}

static void progress_cb(double fraction, gpointer data) {
  double *last = data;
  g_assert_cmpfloat(fraction, >=, *last);
  *last = fraction;
}

/* No search would find a half turn. */
static void test_start(void) {
  const OzTransform move = oz_transform_rotation((OzVec3){20, 70, 0}, (OzVec3){0, 0, 1}, 3);
  g_autoptr(OzImage) fixed = new_scan(&OZ_TRANSFORM_IDENTITY), moving = new_scan(&move);
  OzTransform start = oz_transform_invert(&move);
  start.matrix[1][3] += 9;
  double progress = 0;
  const OzRegisterOptions options = {.start = &start, .progress = {progress_cb, &progress}};
  OzRegistration found;
  g_assert_true(oz_register(fixed, moving, &options, &found, NULL, NULL));
  g_assert_cmpfloat(progress, ==, 1);
  g_assert_cmpint(found.fit, ==, OZ_FIT_GOOD);
  g_assert_cmpfloat_with_epsilon(found.rotation, 3 * 180 / G_PI, 0.2);
  const OzGrid back = oz_transform_grid(&found.moving_to_fixed, &moving->grid);
  g_assert_cmpfloat(oz_grid_drift(&back, &grid), <, 0.15);

  start.matrix[2][3] += 500;
  progress = 0;
  g_assert_true(oz_register(fixed, moving, &options, &found, NULL, NULL));
  g_assert_cmpint(found.fit, ==, OZ_FIT_LITTLE_OVERLAP);
}

static void cancel_cb(double fraction, gpointer cancellable) {
  if (fraction > 0.6)
    g_cancellable_cancel(cancellable);
}

static void test_cancel(void) {
  g_autoptr(OzImage) scan = new_scan(&OZ_TRANSFORM_IDENTITY);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  /* First while it searches, and then before it starts. */
  for (int i = 0; i < 2; i++) {
    g_autoptr(GError) error = NULL;
    OzRegistration found;
    const OzRegisterOptions options = {.progress = {cancel_cb, cancellable}};
    g_assert_false(oz_register(scan, scan, &options, &found, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  }
  g_assert_null(oz_warp_image(scan, &OZ_TRANSFORM_IDENTITY, scan, cancellable, NULL));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/register/start", test_start);
  g_test_add_func("/register/cancel", test_cancel);
  return g_test_run();
}
