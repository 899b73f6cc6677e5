/* Runs, components, floods and polygons, each against a plain reference that goes by voxels. */
#include <math.h>

#include "engine/labels/oz-components.h"
#include "engine/labels/oz-flood.h"
#include "engine/labels/oz-polygon.h"
#include "tests/support/oz-test.h"

#define N_TRIALS 200
#define LONGEST 11
#define MOST_VOXELS (LONGEST * LONGEST * LONGEST)

/* Random labels from 0 to 2, and a random box in them. Label 1 is the one that is examined. */
typedef struct {
  OzGrid grid;
  OzBox box;
  int count;
  guint16 labels[MOST_VOXELS];
} Sample;

static Sample sample_new(guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  Sample self = {.grid = oz_test_grid(1, 1, 1, 1, 1, 1)};
  for (int axis = 0; axis < 3; axis++) {
    const int size = self.grid.size[axis] = g_rand_int_range(random, 1, LONGEST + 1);
    self.box.first[axis] = size > 4 ? g_rand_int_range(random, 0, 2) : 0;
    self.box.last[axis] = size - 1 - (size > 4 ? g_rand_int_range(random, 0, 2) : 0);
  }
  self.count = (int)oz_grid_count(&self.grid);
  const double density = g_rand_double_range(random, 0.02, 0.5);
  for (int i = 0; i < self.count; i++)
    self.labels[i] = g_rand_double(random) < density ? 1 : 2 * g_rand_int_range(random, 0, 2);
  return self;
}

static gboolean is_selected(const Sample *self, const int voxel[3]) {
  return oz_box_contains(&self->box, voxel) && self->labels[oz_grid_index(&self->grid, voxel)] == 1;
}

static void test_row_cb(gconstpointer sample, const int first[3], int count, guint8 *passes) {
  for (int i = 0; i < count; i++)
    passes[i] = is_selected(sample, (int[]){first[0] + i, first[1], first[2]});
}

/* Gives `number` to a selected voxel and to all that are joined to it. */
static void spread(const Sample *self, OzConnectivity connectivity, const int voxel[3], int number,
                   int *numbers) {
  if (!is_selected(self, voxel) || numbers[oz_grid_index(&self->grid, voxel)] != 0)
    return;
  numbers[oz_grid_index(&self->grid, voxel)] = number;
  for (int i = 0; i < 27; i++) {
    const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
    if (connectivity == OZ_CONNECT_CORNERS || ABS(dx) + ABS(dy) + ABS(dz) == 1)
      spread(self, connectivity, (int[]){voxel[0] + dx, voxel[1] + dy, voxel[2] + dz}, number,
             numbers);
  }
}

/* Numbers the components from 1, by their first voxels. Returns how many there are. */
static int number_plainly(const Sample *self, OzConnectivity connectivity, int *numbers) {
  int count = 0;
  for (int i = 0; i < self->count; i++) {
    int voxel[3];
    oz_grid_index_to_voxel(&self->grid, i, voxel);
    if (numbers[i] == 0 && is_selected(self, voxel))
      spread(self, connectivity, voxel, ++count, numbers);
  }
  return count;
}

static void paint(const OzGrid *grid, const OzRowRun *runs, guint n_runs, int number,
                  int *numbers) {
  for (guint i = 0; i < n_runs; i++) {
    for (int n = 0; n < runs[i].length; n++) {
      g_assert_true(oz_grid_contains(grid, (int[]){runs[i].x + n, runs[i].y, runs[i].z}));
      numbers[oz_row_run_start(&runs[i], grid) + n] += number;
    }
  }
}

static void assert_runs(const OzGrid *grid, const GArray *runs, const int *expected) {
  int found[MOST_VOXELS] = {0};
  paint(grid, (const OzRowRun *)runs->data, runs->len, 1, found);
  g_assert_cmpmem(found, sizeof found, expected, sizeof found);
}

static void assert_measures(const Sample *self, const OzComponent *component, const int *numbers,
                            int number) {
  OzBox box = OZ_BOX_EMPTY;
  size_t count = 0;
  for (int i = 0; i < self->count; i++) {
    int voxel[3];
    oz_grid_index_to_voxel(&self->grid, i, voxel);
    if (numbers[i] == number) {
      oz_box_include(&box, voxel, 1);
      count++;
    }
  }
  g_assert_cmpuint(component->n_voxels, ==, count);
  g_assert_cmpmem(&component->box, sizeof box, &box, sizeof box);
  for (guint i = 1; i < component->n_runs; i++)
    g_assert_cmpint(oz_row_run_compare(&component->runs[i - 1], &component->runs[i]), <, 0);
}

static void test_components(void) {
  for (int trial = 0; trial < 2 * N_TRIALS; trial++) {
    const Sample sample = sample_new(trial / 2);
    const OzConnectivity connectivity = trial % 2 == 0 ? OZ_CONNECT_FACES : OZ_CONNECT_CORNERS;
    int expected[MOST_VOXELS] = {0}, found[MOST_VOXELS] = {0};
    g_autoptr(GArray) runs = oz_row_runs_of_label(sample.labels, &sample.grid, &sample.box, 1);
    g_autoptr(GArray) components = oz_components_find(runs, connectivity);
    g_assert_cmpint(components->len, ==, number_plainly(&sample, connectivity, expected));
    for (int i = 0; i < (int)components->len; i++) {
      const OzComponent *component = &g_array_index(components, OzComponent, i);
      paint(&sample.grid, component->runs, component->n_runs, i + 1, found);
      assert_measures(&sample, component, expected, i + 1);
    }
    g_assert_cmpmem(found, sizeof found, expected, sizeof expected);
  }
}

static void test_enclosed(void) {
  size_t n_enclosed = 0;
  for (int trial = 0; trial < 2 * N_TRIALS; trial++) {
    const Sample sample = sample_new(trial / 2);
    const int n_axes = 2 + trial % 2;
    int outside[MOST_VOXELS] = {0}, expected[MOST_VOXELS] = {0}, voxel[3];
    for (int i = 0; i < sample.count; i++) {
      oz_grid_index_to_voxel(&sample.grid, i, voxel);
      expected[i] = is_selected(&sample, voxel);
      for (int axis = 0; axis < n_axes; axis++)
        if (voxel[axis] == sample.box.first[axis] || voxel[axis] == sample.box.last[axis])
          spread(&sample, OZ_CONNECT_FACES, voxel, 1, outside);
    }
    for (int i = 0; i < sample.count; i++)
      expected[i] -= outside[i];
    g_autoptr(GArray) runs = oz_row_runs_select(&sample.box, test_row_cb, &sample);
    oz_components_keep_enclosed(runs, &sample.box, n_axes);
    assert_runs(&sample.grid, runs, expected);
    n_enclosed += oz_row_runs_count(runs);
  }
  g_assert_cmpuint(n_enclosed, >, N_TRIALS);
}

static void test_flood(void) {
  for (int trial = 0; trial < 2 * N_TRIALS; trial++) {
    const Sample sample = sample_new(trial / 2);
    const OzConnectivity connectivity = trial % 2 == 0 ? OZ_CONNECT_FACES : OZ_CONNECT_CORNERS;
    int expected[MOST_VOXELS] = {0};
    spread(&sample, connectivity, sample.box.last, 1, expected);
    g_autoptr(OzFlood) flood = oz_flood_new(&sample.box, connectivity, test_row_cb, &sample, NULL);
    g_autoptr(GArray) runs = oz_flood_take(flood, sample.box.last);
    assert_runs(&sample.grid, runs, expected);
    g_assert_null(oz_flood_take_small(flood, sample.box.last, G_MAXSIZE));
  }
}

static void test_subtract(void) {
  for (int trial = 0; trial < N_TRIALS; trial++) {
    const Sample sample = sample_new(trial), other = sample_new(trial + N_TRIALS);
    const OzBox whole = oz_box_of_grid(&sample.grid);
    int expected[MOST_VOXELS] = {0}, voxel[3];
    for (int i = 0; i < sample.count; i++) {
      oz_grid_index_to_voxel(&sample.grid, i, voxel);
      expected[i] = sample.labels[i] != 0 && !is_selected(&other, voxel);
    }
    g_autoptr(GArray) runs = oz_row_runs_of_label(sample.labels, &sample.grid, &whole, 2);
    g_autoptr(GArray) more = oz_row_runs_of_label(sample.labels, &sample.grid, &whole, 1);
    g_array_append_vals(runs, more->data, more->len);
    oz_row_runs_tidy(runs);
    g_autoptr(GArray) cuts = oz_row_runs_select(&other.box, test_row_cb, &other);
    g_autoptr(GArray) rest = oz_row_runs_subtract(runs, cuts);
    assert_runs(&sample.grid, rest, expected);
  }
}

/* By the angles under which the edges are seen. */
static int count_windings(const GArray *polygon, double x, double y) {
  double angle = 0;
  for (guint i = 0; i < polygon->len; i++) {
    const OzPixelPoint a = g_array_index(polygon, OzPixelPoint, i);
    const OzPixelPoint b = g_array_index(polygon, OzPixelPoint, (i + 1) % polygon->len);
    angle += remainder(atan2(b.y - y, b.x - x) - atan2(a.y - y, a.x - x), 2 * G_PI);
  }
  return (int)lround(angle / (2 * G_PI));
}

/* They cross themselves and one another, and reach beyond the bounds. */
static void test_polygons(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  const OzGrid grid = oz_test_grid(31, 23, 1, 1, 1, 1);
  const OzBox bounds = oz_box_of_grid(&grid);
  for (int trial = 0; trial < N_TRIALS; trial++) {
    const OzFillRule rule = trial % 2 == 0 ? OZ_FILL_EVEN_ODD : OZ_FILL_NONZERO;
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
    g_autoptr(GArray) second = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
    for (int i = 0; i < 11; i++) {
      OzPixelPoint corner = {.x = g_rand_double_range(random, -10, 40)};
      corner.y = g_rand_double_range(random, -10, 30);
      g_array_append_val(i < 7 ? first : second, corner);
    }
    int expected[MOST_VOXELS] = {0};
    for (int i = 0; i < (int)oz_grid_count(&grid); i++) {
      const int x = i % grid.size[0], y = i / grid.size[0];
      const int windings = count_windings(first, x, y) + count_windings(second, x, y);
      expected[i] = rule == OZ_FILL_NONZERO ? windings != 0 : windings % 2 != 0;
    }
    g_autoptr(GArray) runs = oz_polygon_fill((GArray *[]){first, second}, 2, rule, &bounds);
    assert_runs(&grid, runs, expected);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/row-runs/components", test_components);
  g_test_add_func("/row-runs/enclosed", test_enclosed);
  g_test_add_func("/row-runs/flood", test_flood);
  g_test_add_func("/row-runs/subtract", test_subtract);
  g_test_add_func("/row-runs/polygons", test_polygons);
  return g_test_run();
}
