/* The bundled promptable model on a bright ball, which moves and shrinks from frame to frame. */
#include <math.h>

#include "engine/segment/prompt/oz-prompter.h"
#include "tests/support/oz-test.h"

typedef struct {
  double centre[3], radius; /* in millimetres */
} Ball;

static const double spacing[3] = {1, 1.25, 2.5};
static const Ball balls[] = {{{30, 40, 35}, 17}, {{33, 40, 35}, 15}, {{36, 41, 35}, 13}};

static void in_ball_cb(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Ball *ball = data;
  for (int i = 0; i < count; i++)
    passes[i] = hypot(hypot((first[0] + i) * spacing[0] - ball->centre[0],
                            first[1] * spacing[1] - ball->centre[1]),
                      first[2] * spacing[2] - ball->centre[2]) < ball->radius;
}

static GArray *ball_runs(const OzGrid *grid, const Ball *ball) {
  const OzBox all = oz_box_of_grid(grid);
  return oz_row_runs_select(&all, in_ball_cb, ball);
}

static OzImage *make_scan(int n_frames) {
  const OzGrid grid = oz_test_grid(80, 60, 30, spacing[0], spacing[1], spacing[2]);
  const size_t count = oz_grid_count(&grid);
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  guint8 *voxels = g_malloc0(count * n_frames);
  for (int frame = 0; frame < n_frames; frame++) {
    g_autoptr(GArray) runs = ball_runs(&grid, &balls[frame]);
    oz_row_runs_mark(runs, &grid, voxels + frame * count);
  }
  for (size_t i = 0; i < count * n_frames; i++)
    voxels[i] = (guint8)(40 + 100 * voxels[i] + g_rand_int_range(rand, 0, 25));
  OzImage *image = oz_image_new(&grid, n_frames, OZ_UINT8, voxels);
  oz_image_finish(image);
  return image;
}

static OzPrompter *new_prompter(OzImage *image, int frame, GArray *start) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load_promptable(NULL, &error);
  g_assert_no_error(error);
  return oz_prompter_new(model, image, frame, start, NULL);
}

static GPtrArray *new_prompts(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_prompt_unref);
}

static void click(GPtrArray *prompts, OzPromptKind kind, const OzGrid *grid, double i, double j,
                  double k) {
  g_ptr_array_add(prompts, oz_prompt_new(kind, grid, &(const double[3]){i, j, k}, 1));
}

static size_t count_only_in(const GArray *runs, const GArray *others) {
  g_autoptr(GArray) rest = oz_row_runs_subtract(runs, others);
  return oz_row_runs_count(rest);
}

static double dice(const GArray *a, const GArray *b) {
  return 2.0 * (double)(oz_row_runs_count(a) - count_only_in(a, b)) /
         (double)(oz_row_runs_count(a) + oz_row_runs_count(b));
}

static void test_axis_order(void) {
  g_autoptr(OzImage) image = make_scan(1);
  g_autofree guint8 *first = NULL;
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order += 23) {
    g_autoptr(OzImage) other = oz_test_reorder_image(image, order);
    double map[3][4], at[3];
    oz_grid_map(&image->grid, &other->grid, map);
    for (int a = 0; a < 3; a++)
      at[a] = 24 * map[a][0] + 30 * map[a][1] + 13 * map[a][2] + map[a][3];
    g_autoptr(GPtrArray) prompts = new_prompts();
    click(prompts, OZ_PROMPT_INSIDE, &other->grid, at[0], at[1], at[2]);
    g_autoptr(OzPrompter) prompter = new_prompter(other, 0, NULL);
    g_autoptr(GArray) runs = oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, NULL, NULL);

    const size_t count = oz_grid_count(&image->grid);
    g_autofree guint8 *marks = g_malloc0(count), *in_patient_order = g_malloc(count);
    oz_row_runs_mark(runs, &other->grid, marks);
    const OzAxes axes = oz_grid_patient_axes(&other->grid);
    for (size_t i = 0; i < count; i++) {
      int v[3];
      oz_grid_index_to_voxel(&image->grid, i, v);
      in_patient_order[i] = marks[oz_axes_index(&axes, v[0], v[1], v[2])];
    }
    if (order > 0) {
      g_assert_cmpmem(in_patient_order, count, first, count);
    } else {
      g_autoptr(GArray) truth = ball_runs(&image->grid, balls);
      g_assert_cmpfloat(dice(runs, truth), >, 0.85);
      first = g_steal_pointer(&in_patient_order);
    }
  }
}

/* Even prompts that the scan gives no reason for are obeyed, and taking them back restores all. */
static void test_never_contradicted(void) {
  g_autoptr(OzImage) image = make_scan(1);
  g_autoptr(OzPrompter) prompter = new_prompter(image, 0, NULL);
  g_autoptr(GPtrArray) prompts = new_prompts();
  click(prompts, OZ_PROMPT_INSIDE, &image->grid, 30, 32, 14);
  g_autoptr(GArray) first = oz_prompter_run(prompter, prompts, OZ_EDGE_COARSE, NULL, NULL);
  click(prompts, OZ_PROMPT_OUTSIDE, &image->grid, 31, 32, 14);
  click(prompts, OZ_PROMPT_INSIDE, &image->grid, 79, 0, 29);

  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(oz_prompter_run(prompter, prompts, OZ_EDGE_COARSE, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_autoptr(GArray) runs = oz_prompter_run(prompter, prompts, OZ_EDGE_COARSE, NULL, NULL);
  for (guint i = 0; i < prompts->len; i++) {
    const OzPrompt *prompt = prompts->pdata[i];
    g_assert_cmpuint(count_only_in(prompt->runs, runs), ==, prompt->kind == OZ_PROMPT_OUTSIDE);
  }
  g_ptr_array_set_size(prompts, 1);
  g_autoptr(GArray) again = oz_prompter_run(prompter, prompts, OZ_EDGE_COARSE, NULL, NULL);
  g_assert_cmpfloat(dice(first, again), ==, 1);
}

static void test_mends_only_what_is_clicked(void) {
  g_autoptr(OzImage) image = make_scan(1);
  g_autoptr(GArray) truth = ball_runs(&image->grid, balls);
  g_autoptr(GArray) bulge = ball_runs(&image->grid, &(Ball){{51, 40, 35}, 9});
  g_autoptr(GArray) other_bulge = ball_runs(&image->grid, &(Ball){{10, 40, 35}, 6});
  g_autoptr(GArray) kept = oz_row_runs_unite(truth, other_bulge);
  g_autoptr(GArray) start = oz_row_runs_unite(kept, bulge);
  g_autoptr(OzPrompter) prompter = new_prompter(image, 0, start);
  g_autoptr(GPtrArray) prompts = new_prompts();
  click(prompts, OZ_PROMPT_OUTSIDE, &image->grid, 53, 32, 14);
  g_autoptr(GArray) runs = oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, NULL, NULL);
  g_assert_cmpuint(count_only_in(runs, start), ==, 0);
  g_assert_cmpuint(count_only_in(other_bulge, runs), ==, 0);
  g_assert_cmpuint(count_only_in(runs, kept), <, count_only_in(start, kept) / 4);
  g_assert_cmpuint(count_only_in(kept, runs), <, oz_row_runs_count(kept) / 25);
}

static void test_carry(void) {
  g_autoptr(OzImage) image = make_scan(3);
  g_autoptr(GArray) given = ball_runs(&image->grid, &balls[1]);
  g_autoptr(OzPrompter) prompter = new_prompter(image, 1, NULL);
  g_autoptr(GPtrArray) frames = oz_prompter_carry(prompter, given, (OzProgress){0}, NULL, NULL);
  g_assert_cmpfloat(dice(frames->pdata[1], given), ==, 1);
  for (int frame = 0; frame < 3; frame += 2) {
    g_autoptr(GArray) truth = ball_runs(&image->grid, &balls[frame]);
    g_assert_cmpfloat(dice(frames->pdata[frame], truth), >, dice(given, truth) + 0.02);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/prompter/axis-order", test_axis_order);
  g_test_add_func("/prompter/never-contradicted", test_never_contradicted);
  g_test_add_func("/prompter/mends-only-what-is-clicked", test_mends_only_what_is_clicked);
  g_test_add_func("/prompter/carry", test_carry);
  return g_test_run();
}
