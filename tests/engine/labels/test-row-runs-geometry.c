/* Against the same operations on single voxels. */
#include "engine/labels/oz-row-runs-geometry.h"
#include "tests/support/oz-test.h"

static const OzBox bounds = {{0, 0, 0}, {12, 10, 8}}, all = {{-4, -4, -4}, {16, 14, 12}};

static gboolean has(const GArray *runs, int x, int y, int z) {
  return oz_row_runs_count_in(runs, &(OzBox){{x, y, z}, {x, y, z}}) == 1;
}

static void mostly_cb(gconstpointer random, const int first[3], int count, guint8 *passes) {
  for (int i = 0; i < count; i++)
    passes[i] = g_rand_double((GRand *)random) < (first[0] + i < 7 ? 0.97 : 0.02);
}

static GArray *new_random(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  return oz_row_runs_select(&bounds, mostly_cb, random);
}

typedef struct {
  const GArray *runs;
  OzBox offsets;
  gboolean erodes;
} Kernel;

static void kernel_cb(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Kernel *kernel = data;
  for (int i = 0; i < count; i++) {
    OzBox box;
    for (int axis = 0; axis < 3; axis++) {
      box.first[axis] = first[axis] + (axis == 0) * i - kernel->offsets.last[axis];
      box.last[axis] = first[axis] + (axis == 0) * i - kernel->offsets.first[axis];
    }
    box = oz_box_intersect(&box, &bounds);
    const int found = (int)oz_row_runs_count_in(kernel->runs, &box);
    const int volume = oz_box_size(&box, 0) * oz_box_size(&box, 1) * oz_box_size(&box, 2);
    passes[i] = kernel->erodes ? found == volume : found > 0;
  }
}

static void assert_equal(const GArray *a, const GArray *b) {
  g_assert_cmpuint(a->len, >, 0);
  g_assert_cmpmem(a->data, a->len * sizeof(OzRowRun), b->data, b->len * sizeof(OzRowRun));
}

static void test_dilate(void) {
  g_autoptr(GArray) runs = new_random();
  const Kernel kernel = {runs, {{-1, 0, -3}, {0, 2, 3}}, FALSE};
  g_autoptr(GArray) expected = oz_row_runs_select(&all, kernel_cb, &kernel);
  g_autoptr(GArray) dilated = oz_row_runs_dilate(runs, &kernel.offsets);
  assert_equal(dilated, expected);
}

static void test_open(void) {
  g_autoptr(GArray) runs = new_random();
  for (int radius = 1; radius <= 2; radius++) {
    const OzBox cube = oz_box_of_radius(radius);
    g_autoptr(GArray) core = oz_row_runs_select(&bounds, kernel_cb, &(Kernel){runs, cube, TRUE});
    g_autoptr(GArray) expected =
        oz_row_runs_select(&bounds, kernel_cb, &(Kernel){core, cube, FALSE});
    g_autoptr(GArray) opened = oz_row_runs_open(runs, radius, &bounds);
    assert_equal(opened, expected);
  }
}

static void test_axes(void) {
  g_autoptr(GArray) runs = new_random();
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    OzAxes axes = {0};
    for (int i = 0; i < 3; i++) {
      axes.grid_axis[i] = (order / 8 + (order < 24 ? i : 2 * i)) % 3;
      axes.size[i] = oz_box_size(&bounds, axes.grid_axis[i]);
      axes.stride[i] = order >> i & 1 ? -1 : 1;
    }
    g_autoptr(GArray) turned = oz_row_runs_to_axes(runs, &axes);
    for (guint i = 0; i < turned->len; i++) {
      const OzRowRun run = g_array_index(turned, OzRowRun, i);
      int voxel[3];
      oz_axes_to_voxel(&axes, (int[3]){run.x + run.length - 1, run.y, run.z}, voxel);
      g_assert_true(has(runs, voxel[0], voxel[1], voxel[2]));
    }
    g_autoptr(GArray) back = oz_row_runs_from_axes(turned, &axes);
    assert_equal(back, runs);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/row-runs-geometry/dilate", test_dilate);
  g_test_add_func("/row-runs-geometry/open", test_open);
  g_test_add_func("/row-runs-geometry/axes", test_axes);
  return g_test_run();
}
