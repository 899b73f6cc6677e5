/* Skipping patches of air must not change a label. The network here copies its input. */
#include "engine/segment/patches/oz-patch-inference.h"
#include "engine/segment/patches/oz-sliding-window.h"
#include "tests/engine/nn/oz-test-backend.h"
#include "tests/support/oz-test.h"

#define PATCH 8
#define VOXELS (PATCH * PATCH * PATCH)
#define FEATURES OZ_PANEL
#define FOLDS 2

static int patches_run;
static gboolean saves_memory;
static const OzBackend *gpu; /* or NULL */

static gboolean copy_input(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                           GError **error) {
  static float features[VOXELS][FEATURES];
  for (int i = 0; i < VOXELS; i++)
    features[i][0] = patch->input[i];
  *output = (OzPatchOutput){.singles = features[0]};
  patches_run++;
  return TRUE;
}

static gboolean count_blend(OzPatchRunner *runner, const OzPatchPlace *place, GError **error) {
  patches_run += !place->is_uniform;
  return gpu->blend_patch(runner, place, error);
}

static void run(const OzFrameJob *job) {
  if (gpu == NULL) {
    g_assert_true(oz_patch_inference_frame(&(OzBackend){.run_patch = copy_input}, NULL, job, NULL));
    return;
  }
  OzBackend counting = *gpu;
  counting.blend_patch = count_blend;
  OzPatchRunner *runner =
      gpu->open_patches(job->model->ensemble->graphs, FOLDS, &(OzDeviceInfo){0}, NULL);
  g_assert_true(oz_patch_inference_frame(&counting, runner, job, NULL));
  gpu->close_patches(runner);
}

/* Returns the share of the patches that was run, for a model that labels what lies above
 * `threshold` HU. The scan is noisy air around a block and a single voxel of tissue. */
static double check(float threshold, OzNormalisation normalisation, int n_regions, int padded) {
  g_autoptr(OzGraph) graph = oz_graph_new((OzTensorShape){{PATCH, PATCH, PATCH}, 1});
  const OzConv conv = oz_conv_pointwise();
  oz_graph_conv(graph, OZ_INPUT, FEATURES, &conv, (float[FEATURES]){1}, NULL);
  oz_graph_plan_patches(graph);
  g_autofree float *weight = g_new0(float, (size_t)FOLDS *FEATURES *padded);
  g_autofree float *bias = g_new0(float, (size_t)FOLDS *padded);
  const int class = n_regions > 0 ? 0 : 1;
  for (int fold = 0; fold < FOLDS; fold++) {
    weight[fold * FEATURES * padded + class] = 1;
    bias[fold * padded + class] = -threshold / 100;
  }
  OzEnsemble ensemble = {FOLDS, {graph, graph}, FEATURES, class + 1, padded, weight, bias};
  OzPlans plans = {.patch = {PATCH, PATCH, PATCH},
                   .patient_axis = {2, 1, 0},
                   .step = 0.5,
                   .n_channels = 1,
                   .channels = {{.normalisation = normalisation}},
                   .image.order = 1,
                   .scores.order = 1,
                   .n_regions = n_regions,
                   .region_labels = {1}};
  g_autoptr(GPtrArray) structures = g_ptr_array_new();
  OzStructure structure = {.number = 1};
  g_ptr_array_add(structures, &structure);
  const OzModel model = {.plans = &plans, .ensemble = &ensemble, .structures = structures};

  const OzGrid grid = oz_test_grid(30, 26, 21, 1, 1, 1);
  const size_t count = oz_grid_count(&grid);
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);
  g_autofree float *values = g_new(float, count);
  for (size_t i = 0; i < count; i++) {
    const gboolean is_tissue = (i % 30 < 9 && i / 30 % 26 < 9) || i == count - 100;
    values[i] = (float)(is_tissue ? 60 : -1000) + (float)g_rand_int_range(rand, -20, 20);
  }

  guint16 *labels[2];
  int runs[2];
  for (int exact = 0; exact < 2; exact++) {
    g_setenv("ORGANZA_EXACT", exact ? "1" : "0", TRUE);
    const OzFrameJob job = {
        .model = &model,
        .grid = &grid,
        .channels = {.count = 1, .voxels = {{values, OZ_FLOAT32, 1, 0}}},
        .patches = {{{-1024, 300, 0, 100}}, FOLDS, .mirror_axes = 1, .saves_memory = saves_memory},
        .labels = labels[exact] = g_new0(guint16, count)};
    patches_run = 0;
    run(&job);
    runs[exact] = patches_run;
  }
  g_assert_cmpuint(labels[0][count - 100], ==, 1);
  g_assert_cmpmem(labels[0], count * sizeof(guint16), labels[1], count * sizeof(guint16));
  g_free(labels[0]);
  g_free(labels[1]);
  return (double)runs[0] / runs[1];
}

/* The bias alone would label the air, if skipped patches added nothing. To save memory, the
 * accumulator holds features where there are many classes, and else their mean scores. */
static void test_skips_background(void) {
  for (int n_regions = 0; n_regions < 2; n_regions++) {
    saves_memory = TRUE;
    for (int padded = OZ_PANEL; padded <= 3 * OZ_PANEL; padded += 2 * OZ_PANEL)
      g_assert_cmpfloat(check(-650, OZ_NORMALISE_FIXED, n_regions, padded), <, 0.4);
    saves_memory = FALSE;
    g_assert_cmpfloat(check(-650, OZ_NORMALISE_FIXED, n_regions, OZ_PANEL), <, 0.4);
  }
}

static void test_runs_what_could_be_labelled(void) {
  g_assert_cmpfloat(check(-1000.5f, OZ_NORMALISE_FIXED, 0, OZ_PANEL), ==, 1);
  g_assert_cmpfloat(check(-900, OZ_NORMALISE_FIXED, 1, OZ_PANEL), ==, 1);
  g_assert_cmpfloat(check(-650, OZ_NORMALISE_Z_SCORE, 0, OZ_PANEL), ==, 1);
}

static void test_on_gpu(const OzTestBackend *test) {
  gpu = test->backend->start_patches != NULL ? test->backend : NULL;
  g_assert_cmpfloat(check(-650, OZ_NORMALISE_FIXED, 0, OZ_PANEL), <, 0.4);
  g_assert_cmpfloat(check(-650, OZ_NORMALISE_FIXED, 1, OZ_PANEL), <, 0.4);
  g_assert_cmpfloat(check(-900, OZ_NORMALISE_FIXED, 0, OZ_PANEL), ==, 1);
  gpu = NULL;
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/skips-background", test_skips_background);
  g_test_add_func("/runs-what-could-be-labelled", test_runs_what_could_be_labelled);
  oz_test_backend_add("air", test_on_gpu);
  return g_test_run();
}
