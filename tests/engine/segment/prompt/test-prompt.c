/* Prompts as voxels, and fields to and from runs, against plain loops over every voxel. */
#include "engine/segment/prompt/oz-field.h"
#include "engine/segment/prompt/oz-prompt.h"
#include "tests/support/oz-test.h"

static guint8 *mark(const GArray *runs, const OzGrid *grid) {
  guint8 *marks = g_malloc0(oz_grid_count(grid));
  oz_row_runs_mark(runs, grid, marks);
  return marks;
}

static void random_cb(gconstpointer rand, const int first[3], int count, guint8 *passes) {
  for (int i = 0; i < count; i++)
    passes[i] = g_rand_boolean((GRand *)rand);
}

static GArray *random_runs(GRand *rand, const OzGrid *grid) {
  const OzBox all = oz_box_of_grid(grid);
  return oz_row_runs_select(&all, random_cb, rand);
}

static void test_unite(void) {
  const OzGrid grid = oz_test_grid(13, 5, 4, 1, 1, 1);
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  g_autoptr(GArray) a = random_runs(rand, &grid), b = random_runs(rand, &grid);
  g_autoptr(GArray) both = oz_row_runs_unite(a, b);
  g_autofree guint8 *in_a = mark(a, &grid), *in_b = mark(b, &grid), *in_both = mark(both, &grid);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    g_assert_cmpint(in_both[i], ==, in_a[i] | in_b[i]);
  const guint n_runs = both->len;
  oz_row_runs_tidy(both);
  g_assert_cmpuint(both->len, ==, n_runs);
}

static void test_scribble(void) {
  const OzGrid grid = oz_test_grid(10, 10, 3, 1, 1, 1);
  const double points[][3] = {{-4, 2, 1}, {5, 2, 1}, {5, 6, 1}, {5, 2, 1}};
  g_autoptr(OzPrompt) prompt = oz_prompt_new(OZ_PROMPT_INSIDE, &grid, points, 4);
  g_assert_cmpuint(oz_row_runs_count(prompt->runs), ==, 6 + 4);
  g_assert_null(oz_prompt_new(OZ_PROMPT_INSIDE, &grid, points, 1));
  g_assert_null(oz_prompt_new(OZ_PROMPT_ENCLOSURE, &grid, points, 2));
  g_assert_null(oz_prompt_new(OZ_PROMPT_INSIDE, &grid, &(const double[3]){NAN, 0, 0}, 1));
}

/* Squares in planes that lean from each axis in turn. */
static void test_enclosure(void) {
  const OzGrid grid = oz_test_grid(20, 20, 20, 1, 1, 1);
  g_autoptr(GRand) rand = g_rand_new_with_seed(2);
  for (int round = 0; round < 12; round++) {
    const int axis = round % 3, u = (axis + 1) % 3, v = (axis + 2) % 3;
    const double lean_u = round < 3 ? 0 : g_rand_double_range(rand, -0.8, 0.8), lean_v = lean_u / 3;
    double corners[4][3];
    for (int i = 0; i < 4; i++) {
      corners[i][u] = i == 1 || i == 2 ? 14.5 : 5.5;
      corners[i][v] = i >= 2 ? 12.5 : 3.5;
      corners[i][axis] = 10 + lean_u * (corners[i][u] - 10) + lean_v * (corners[i][v] - 10);
    }
    g_autoptr(OzPrompt) prompt =
        oz_prompt_new(OZ_PROMPT_ENCLOSURE, &grid, (const double(*)[3])corners, 4);
    g_assert_cmpuint(oz_row_runs_count(prompt->runs), ==, 81);
    g_autoptr(GArray) before = random_runs(rand, &grid), after = oz_prompt_enforce(prompt, before);
    g_autofree guint8 *was = mark(before, &grid), *is = mark(after, &grid);
    for (size_t i = 0; i < oz_grid_count(&grid); i++) {
      int at[3];
      oz_grid_index_to_voxel(&grid, i, at);
      const gboolean in_plane =
          at[axis] == lround(10 + lean_u * (at[u] - 10) + lean_v * (at[v] - 10));
      const gboolean within = at[u] > 5 && at[u] < 15 && at[v] > 3 && at[v] < 13;
      g_assert_cmpint(is[i], ==, was[i] && (!in_plane || within));
    }
  }
}

static OzImage *blank_image(const OzGrid *grid) {
  OzImage *image = oz_image_new(grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(grid)));
  oz_image_finish(image);
  return image;
}

/* A field with a value at every voxel's centre gives the same runs back, in every axis order. */
static void test_field_round_trip(void) {
  const OzGrid grid = oz_test_grid(9, 7, 5, 1, 2, 3);
  g_autoptr(OzImage) image = blank_image(&grid);
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) other = oz_test_reorder_image(image, order);
    const OzAxes axes = oz_grid_patient_axes(&other->grid);
    g_autoptr(GArray) runs = random_runs(rand, &other->grid);
    g_autoptr(OzField) field = oz_field_new((int[3]){15, 17, 19}, (double[3]){4, 6, 6}, 1);
    oz_field_sample_runs(field, runs, &axes);
    for (size_t i = 0; i < oz_field_count(field); i++)
      field->values[i] -= 0.5f;
    g_autoptr(GArray) back = oz_field_to_runs(field, &axes);
    g_assert_cmpmem(back->data, back->len * sizeof(OzRowRun), runs->data,
                    runs->len * sizeof(OzRowRun));
  }
}

/* Of a field with a value every 4 mm from the origin on. */
static double interpolate(const OzField *field, const int mm[3]) {
  double sum = 0;
  for (int corner = 0; corner < 8; corner++) {
    int at[3];
    double weight = 1;
    for (int axis = 0; axis < 3; axis++) {
      at[axis] = mm[axis] / 4 + (corner >> axis & 1);
      weight *= 1 - abs(mm[axis] - 4 * at[axis]) / 4.0;
    }
    sum += weight * oz_field_row(field, at[1], at[2])[at[0]];
  }
  return sum;
}

static void test_coarse_field(void) {
  const OzGrid grid = oz_test_grid(23, 18, 21, 1, 1, 1);
  g_autoptr(OzImage) image = blank_image(&grid);
  g_autoptr(GRand) rand = g_rand_new_with_seed(4);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzField) coarse = oz_field_new((int[3]){7, 7, 7}, (double[3]){12, 12, 12}, 4);
    for (size_t i = 0; i < oz_field_count(coarse); i++)
      coarse->values[i] = (float)g_rand_int_range(rand, -3 - order % 3 * 6, 9);
    g_autoptr(OzField) fine = oz_field_new(grid.size, (double[3]){11, 8.5, 10}, 1);
    oz_field_sample_field(fine, coarse);
    g_autoptr(OzImage) other = oz_test_reorder_image(image, order);
    const OzAxes axes = oz_grid_patient_axes(&other->grid);
    g_autoptr(GArray) runs = oz_field_to_runs(coarse, &axes);
    g_autofree guint8 *marks = mark(runs, &other->grid);
    for (size_t i = 0; i < oz_grid_count(&grid); i++) {
      int mm[3], voxel[3];
      oz_grid_index_to_voxel(&grid, i, mm);
      oz_axes_to_voxel(&axes, mm, voxel);
      const double expected = interpolate(coarse, mm);
      g_assert_cmpfloat(fine->values[i], ==, expected);
      g_assert_cmpint(marks[oz_grid_index(&other->grid, voxel)], ==, expected > 0);
    }
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/prompt/unite", test_unite);
  g_test_add_func("/prompt/scribble", test_scribble);
  g_test_add_func("/prompt/enclosure", test_enclosure);
  g_test_add_func("/prompt/field-round-trip", test_field_round_trip);
  g_test_add_func("/prompt/coarse-field", test_coarse_field);
  return g_test_run();
}
