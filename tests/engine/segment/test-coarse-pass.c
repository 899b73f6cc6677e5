/* Skipping planes must not change a label. The network here takes a voxel's value for its class. */
#include <omp.h>

#include "engine/models/oz-model-contents.h"
#include "engine/segment/slices/oz-slice-inference.h"
#include "tests/support/oz-test.h"

#define SIDE 8
#define AREA ((size_t)SIDE * SIDE)

enum { ORGAN = 1, GLAND, VESSEL };

typedef struct {
  int label;
  double from_mm, to_mm;
} Extent;

static const OzBackend *cpu;
static int planes_run;

static gboolean counted_run(OzRunner *runner, int first_plane, int count, GError **error) {
  planes_run += count;
  return cpu->run(runner, first_plane, count, error);
}

static void progress_cb(double fraction, gpointer data) {
  g_assert_cmpfloat(fraction, >=, *(double *)data);
  *(double *)data = fraction;
}

/* Each class's score is highest where the middle channel is a quarter of its number. */
static OzGraph *make_graph(void) {
  float weight[4][3] = {0}, bias[4];
  for (int c = 0; c < 4; c++) {
    weight[c][1] = 80.0f * (float)c;
    bias[c] = -10.0f * (float)(c * c);
  }
  OzGraph *graph = oz_graph_new((OzTensorShape){{1, SIDE, SIDE}, 3});
  const OzConv conv = oz_conv_pointwise();
  oz_graph_conv(graph, OZ_INPUT, 4, &conv, weight[0], bias);
  oz_graph_plan_memory(graph);
  return graph;
}

static guint16 *label(const OzModel *model, const OzImage *image, const char *exact, int threads) {
  OzBackend backend = *cpu;
  backend.run = counted_run;
  omp_set_num_threads(threads);
  /* The arithmetic is chosen on opening, and stays the same for both. */
  g_setenv("ORGANZA_EXACT", "1", TRUE);
  OzRunner *runner = backend.open(model->graph, NULL);
  g_setenv("ORGANZA_EXACT", exact, TRUE);
  double done = 0;
  const OzFrameJob job = {.model = model,
                          .grid = &image->grid,
                          .channels.voxels = {image->voxels},
                          .field = {{(SIDE - 1) / 2.0, (SIDE - 1) / 2.0}, 1},
                          .labels = g_new0(guint16, oz_grid_count(&image->grid)),
                          .progress = {progress_cb, &done}};
  planes_run = 0;
  g_assert_true(oz_slice_inference_frame(&backend, runner, &job, NULL));
  g_assert_cmpfloat(done, ==, 1);
  backend.close(runner);
  return job.labels;
}

/* Returns the largest share of the planes that was run. The scan is a metre long. */
static double check(OzCleanUp vessel, double slice_mm, const Extent *extents, size_t count) {
  g_autoptr(OzGraph) graph = make_graph();
  g_autoptr(GPtrArray) structures = g_ptr_array_new();
  OzStructure entries[] = {{.number = ORGAN}, {.number = GLAND}, {.number = VESSEL}};
  for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
    g_ptr_array_add(structures, &entries[i]);
  OzCleanUp rules[] = {[ORGAN] = {.whole = ORGAN, .min_ml = 100},
                       [GLAND] = {.whole = GLAND, .beside = ORGAN},
                       [VESSEL] = vessel};
  const OzModel model = {.graph = graph,
                         .preprocessing = {.spacing_mm = 1,
                                           .min_step_mm = 2.5,
                                           .window = {0, 4},
                                           .n_neighbours = 3,
                                           .neighbours_mm = {-12, 0, 12}},
                         .structures = structures,
                         .clean_up = rules};

  const OzGrid grid = oz_test_grid(SIDE, SIDE, (int)(1000 / slice_mm), 1, 1, slice_mm);
  const OzAxes axes = oz_grid_patient_axes(&grid);
  guint8 *values = g_new0(guint8, oz_grid_count(&grid));
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_UINT8, values);
  for (const Extent *extent = extents; extent < extents + count; extent++)
    for (int z = 0; z < grid.size[2]; z++)
      if (z * slice_mm >= extent->from_mm && z * slice_mm < extent->to_mm)
        values[oz_axes_index(&axes, extent->label, 3, z)] = extent->label;

  g_autofree guint16 *expected = label(&model, image, "1", 1);
  const int n_planes = planes_run;
  int most = 0;
  for (int threads = 1; threads <= 3; threads += 2) {
    g_autofree guint16 *actual = label(&model, image, "0", threads);
    const size_t bytes = AREA * grid.size[2] * sizeof *actual;
    g_assert_cmpmem(actual, bytes, expected, bytes);
    most = MAX(most, planes_run);
  }
  for (const Extent *extent = extents; extent < extents + count; extent++) {
    int found = 0;
    for (int z = 0; z < grid.size[2]; z++)
      found += expected[oz_axes_index(&axes, extent->label, 3, z)] != 0;
    g_assert_cmpint(found, >, 0);
  }
  return (double)most / n_planes;
}

static const OzCleanUp half_a_millilitre = {.whole = VESSEL, .min_ml = 0.5f};

/* Glands of one plane lie far before and after their organ, and the vessel is as short as a ball of
 * its least volume. */
static void test_keeps_small_structures(void) {
  const double slice_mm[] = {3, 0.8, 1.25};
  for (size_t i = 0; i < G_N_ELEMENTS(slice_mm); i++) {
    for (int shift = 0; shift < 12; shift += 3) {
      const Extent extents[] = {{GLAND, 204 + shift, 207 + shift},
                                {ORGAN, 300 + shift, 360},
                                {GLAND, 447 + shift, 450 + shift},
                                {VESSEL, 800 + shift, 809.9 + shift}};
      const double share = check(half_a_millilitre, slice_mm[i], extents, G_N_ELEMENTS(extents));
      /* Merged slices blend the vessel's value into the organ's, which then asks for more planes.
       */
      g_assert_cmpfloat(share, <, i == 0 ? 0.7 : 1);
    }
  }
}

static void test_keeps_slivers_at_the_ends(void) {
  const Extent extents[] = {{VESSEL, 0, 1}, {ORGAN, 996, 1000}};
  check(half_a_millilitre, 3, extents, G_N_ELEMENTS(extents));
}

static void test_skips_an_empty_scan(void) {
  g_assert_cmpfloat(check(half_a_millilitre, 3, NULL, 0), <, 0.34);
}

static void test_runs_all_for_lesions_anywhere(void) {
  const Extent lesion = {VESSEL, 504, 505};
  g_assert_cmpfloat(check((OzCleanUp){0}, 3, &lesion, 1), ==, 1);
  g_assert_cmpfloat(check((OzCleanUp){.whole = VESSEL}, 3, &lesion, 1), ==, 1);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  cpu = oz_backend_load("cpu", NULL);
  g_test_add_func("/keeps-small-structures", test_keeps_small_structures);
  g_test_add_func("/keeps-slivers-at-the-ends", test_keeps_slivers_at_the_ends);
  g_test_add_func("/skips-an-empty-scan", test_skips_an_empty_scan);
  g_test_add_func("/runs-all-for-lesions-anywhere", test_runs_all_for_lesions_anywhere);
  return g_test_run();
}
