/* Converted models against what nnunetv2 itself made of the same scans; see make_fixtures.py. */
#include <glib/gstdio.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/segment/oz-model-runner.h"
#include "engine/segment/patches/oz-patch-input.h"
#include "engine/segment/patches/oz-patch-pipeline.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

/* Shares of the voxels. Random weights leave many near ties, which nnU-Net's sums in half precision
 * decide. Only the CPU repeats those, and only where it need not save memory. */
#define CPU_TOLERANCE 0.0001
#define SAVING_TOLERANCE 0.003
#define GPU_TOLERANCE 0.01

static const char *const names[] = {"plain-3d", "residual-3d", "plain-2d", "residual-2d",
                                    "old-plans"};
static const OzSegmentOptions on_cpu = {.device = OZ_DEVICE_CPU};
static const OzSegmentOptions quickly = {.device = OZ_DEVICE_CPU, .no_mirroring = TRUE, .folds = 1};

static const char *fixture(const char *name, const char *suffix) {
  g_autofree char *file = g_strconcat(name, suffix, NULL);
  return g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures", file, NULL);
}

/* As an image, since the masks of random weights can look like one. */
static OzMask *read_labels(const char *name, const char *suffix) {
  g_autoptr(OzImage) image = oz_io_load_image(fixture(name, suffix), NULL, NULL);
  g_assert_true(image != NULL && image->voxels.type == OZ_UINT8);
  OzMask *mask = oz_mask_new_for_image(image);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&image->grid); i++)
    labels[i] = ((const guint8 *)image->voxels.data)[i];
  return mask;
}

typedef struct {
  OzModel *model;
  OzImage *image, *second; /* the second channel, or NULL */
  OzMask *expected;
} Case;

static Case open_case(const char *name) {
  g_autoptr(GError) error = NULL;
  Case c = {.model = oz_model_load(fixture(name, ".safetensors"), &error)};
  g_assert_no_error(error);
  c.image = oz_io_load_image(fixture(name, ".nii.gz"), NULL, &error);
  g_assert_no_error(error);
  if (oz_model_count_channels(c.model) == 2)
    c.second = oz_io_load_image(fixture(name, "-second.nii.gz"), NULL, NULL);
  c.expected = read_labels(name, "-mask.nii.gz");
  return c;
}

static void case_clear(Case *c) {
  oz_model_unref(c->model);
  oz_image_unref(c->image);
  g_clear_pointer(&c->second, oz_image_unref);
  g_autoptr(OzMask) G_GNUC_UNUSED mask = c->expected;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static OzMask *segment(const OzImage *image, const OzModel *model,
                       const OzSegmentOptions *options) {
  g_autoptr(GError) error = NULL;
  OzMask *mask = oz_test_segment(image, model, options, NULL, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

static OzSegmentRequest make_request(const Case *c) {
  return (OzSegmentRequest){
      .model = c->model, .channels = {c->image, c->second}, .options = on_cpu};
}

static OzMask *run(const OzSegmentRequest *request) {
  g_autoptr(GError) error = NULL;
  OzMask *mask = oz_test_segment_request(request, NULL, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

static double share_differing(const OzMask *a, const OzMask *b) {
  g_assert_true(oz_grid_equal(&a->grid, &b->grid));
  double differing = 0;
  for (size_t i = 0; i < oz_grid_count(&a->grid); i++)
    differing += a->labels[0][i] != b->labels[0][i];
  g_test_message("%g of %zu differ", differing, oz_grid_count(&a->grid));
  return differing / (double)oz_grid_count(&a->grid);
}

static void check_source(const char *name, const Case *c) {
  const OzSegmentRequest request = make_request(c);
  OzFrameJob job = {.model = c->model,
                    .grid = &c->image->grid,
                    .channels = oz_channels_of_frame(request.channels, 0)};
  g_assert_true(oz_intensity_measure(job.grid, &job.channels, c->model->plans,
                                     job.patches.intensities, NULL));
  const OzBox subject = oz_intensity_find_subject(job.grid, &job.channels);
  g_autoptr(OzSlidingWindow) layout = oz_sliding_window_new(job.grid, &subject, c->model, NULL);
  g_auto(OzPatchInput) source = {0};
  g_assert_true(oz_patch_input_init(&source, &job, &subject, layout, NULL));
  const size_t n_voxels = (size_t)source.size[0] * source.size[1] * source.size[2];
  const size_t n_channels = job.channels.count, count = n_voxels * n_channels;
  g_autofree float *actual = g_new0(float, count), *expected = NULL;
  oz_patch_input_cut(&source, (int[]){0, 0, 0}, source.size, 0, actual);
  gsize size = 0;
  g_assert_true(g_file_get_contents(fixture(name, ".source"), (char **)&expected, &size, NULL));
  g_assert_cmpuint(size, ==, count * sizeof *expected);
  for (size_t i = 0; i < count; i++)
    g_assert_cmpfloat_with_epsilon(actual[i], expected[i % n_channels * n_voxels + i / n_channels],
                                   1e-5);
}

static void test_source(gconstpointer name) {
  g_auto(Case) c = open_case(name);
  check_source(name, &c);
}

static void test_mask(gconstpointer name) {
  g_auto(Case) c = open_case(name);
  g_autoptr(OzMask) mask = segment(c.image, c.model, &on_cpu);
  /* Some of the scans have a blank band, which is worth a warning. */
  g_assert_cmpuint(mask->warnings->len, ==, (mask->caveats.kinds & OZ_CAVEAT_MISSING_SLICES) != 0);
  g_assert_cmpfloat(share_differing(mask, c.expected), <=, CPU_TOLERANCE);
}

static void test_saving_memory(gconstpointer name) {
  g_auto(Case) c = open_case(name);
  const OzSegmentRequest request = make_request(&c);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(c.image);
  OzFrameJob job = {.model = c.model,
                    .grid = &c.image->grid,
                    .channels = oz_channels_of_frame(request.channels, 0),
                    .patches = oz_patch_pipeline_choose_settings(c.model, &on_cpu),
                    .labels = oz_mask_ensure_frame(mask, 0, NULL)};
  job.patches.saves_memory = TRUE;
  g_assert_true(
      oz_intensity_measure(job.grid, &job.channels, c.model->plans, job.patches.intensities, NULL));
  OzModelRunner runner = {0};
  g_assert_true(oz_model_runner_open(&runner, oz_backend_load("cpu", NULL), c.model, NULL));
  g_assert_true(oz_model_runner_label(&runner, &job, NULL));
  oz_model_runner_clear(&runner);
  g_assert_cmpfloat(share_differing(mask, c.expected), <=, SAVING_TOLERANCE);
}

static void test_fewer_passes(void) {
  for (int i = 0; i < 2; i++) {
    const char *name = i == 0 ? "plain-3d" : "residual-2d";
    g_auto(Case) c = open_case(name);
    g_autoptr(OzMask) expected = read_labels(name, "-quick.nii.gz");
    g_autoptr(OzMask) mask = segment(c.image, c.model, &quickly);
    g_assert_cmpfloat(share_differing(mask, expected), <=, CPU_TOLERANCE);
    g_assert_cmpfloat(share_differing(mask, c.expected), >, 0.1);
  }
}

/* Left and right above all: these readers do not reorient, and nnU-Net itself would fail here. */
static void test_any_storage(void) {
  for (int i = 0; i < 3; i++) {
    g_auto(Case) c = open_case(names[i]);
    g_autoptr(OzMask) given = segment(c.image, c.model, &quickly);
    for (int order = 1 + i; order < OZ_TEST_AXIS_ORDERS; order += 3) {
      g_autoptr(OzImage) image = oz_test_reorder_image(c.image, order);
      g_autoptr(OzMask) expected = oz_test_reorder_mask(given, order);
      g_autoptr(OzMask) mask = segment(image, c.model, &quickly);
      g_assert_cmpfloat(share_differing(mask, expected), ==, 0);
    }
  }
}

/* Slices exactly 3 times as coarse as the pixels are not thick, and these sizes are ties. */
static void test_oblique(void) {
  g_auto(Case) c = open_case("old-plans");
  const OzGrid straight = oz_test_grid(9, 9, 9, 0.5, 0.5, 1.5);
  const OzBox box = {{0, 0, 0}, {8, 8, 8}};
  g_autoptr(OzSlidingWindow) expected = oz_sliding_window_new(&straight, &box, c.model, NULL);
  for (int turn = 0; turn < 600; turn++) {
    const int one = turn % 3, other = (one + 1) % 3;
    const double cosine = cos(turn / 1000.0), sine = sin(turn / 1000.0);
    OzGrid grid = straight;
    for (int axis = 0; axis < 3; axis++) {
      const double a = straight.affine[one][axis], b = straight.affine[other][axis];
      grid.affine[one][axis] = (float)(cosine * a - sine * b);
      grid.affine[other][axis] = (float)(sine * a + cosine * b);
    }
    g_autoptr(OzSlidingWindow) layout = oz_sliding_window_new(&grid, &box, c.model, NULL);
    g_assert_cmpint(
        oz_sliding_window_thick_axis(OZ_THICK_WHEN_FOUND, layout->scan.spacing, layout->spacing),
        ==, -1);
    g_assert_cmpmem(layout->size, sizeof layout->size, expected->size, sizeof expected->size);
  }
}

static gboolean use_backend(const char *module) {
  const char *path = g_test_get_filename(G_TEST_BUILT, module, NULL);
  /* Another back end's times would send the work to the CPU. */
  g_autofree char *record =
      g_build_filename(g_get_user_cache_dir(), "organza", "devices.ini", NULL);
  g_remove(record);
  g_setenv("ORGANZA_GPU_BACKEND", path, TRUE);
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  g_autoptr(GArray) devices = oz_segmenter_list_gpus(segmenter, NULL, NULL);
  return devices != NULL && *g_array_index(devices, OzDeviceInfo, devices->len - 1).problem == '\0';
}

static void test_on_gpu(gconstpointer module) {
  if (!use_backend(module)) {
    oz_test_skip_without_gpu("This back end was not built, or has no GPU");
    return;
  }
  /* Of the fixtures, these take the fewest patches. */
  const char *const quickest[] = {"residual-3d", "residual-2d", "two-channels"};
  g_autoptr(OzSegmenter) G_GNUC_UNUSED one_helper_for_all = oz_segmenter_get();
  for (size_t i = 0; i < G_N_ELEMENTS(quickest); i++) {
    g_auto(Case) c = open_case(quickest[i]);
    OzSegmentRequest request = make_request(&c);
    request.options.device = OZ_DEVICE_CUDA;
    g_autoptr(OzMask) mask = run(&request);
    g_assert_cmpfloat(share_differing(mask, c.expected), <=, GPU_TOLERANCE);
  }
}

static void test_faulty_gpu(void) {
  g_auto(Case) c = open_case("two-channels");
  OzSegmentRequest request = make_request(&c);
  request.options.device = OZ_DEVICE_AUTO;
  g_setenv("OZ_FAULTY_BASE",
           g_test_get_filename(G_TEST_BUILT, "engine/nn/cpu/liborganza-cpu.so", NULL), TRUE);
  for (guint is_faulty = 0; is_faulty < 2; is_faulty++) {
    g_setenv("OZ_FAULT", is_faulty ? "wrong-scores" : "none", TRUE);
    g_assert_true(use_backend("tests/engine/nn/cuda/libfaulty.so"));
    g_autoptr(OzMask) mask = run(&request);
    guint n_disagreements = 0;
    for (guint i = 0; i < mask->warnings->len; i++)
      n_disagreements += strstr(mask->warnings->pdata[i], "disagree") != NULL;
    g_assert_cmpuint(n_disagreements, ==, is_faulty);
    g_assert_cmpfloat(share_differing(mask, c.expected), <=, CPU_TOLERANCE);
  }
}

typedef struct {
  double latest;
  int calls;
  GCancellable *cancellable;
} Watch;

static void watch_cb(double fraction, gpointer data) {
  Watch *watch = data;
  g_assert_cmpfloat(fraction, >, watch->latest);
  watch->latest = fraction;
  watch->calls++;
  g_cancellable_cancel(watch->cancellable);
}

static void test_progress_and_cancel(void) {
  g_auto(Case) c = open_case("residual-3d");
  Watch watch = {0};
  const OzSegmentOptions options = {.device = OZ_DEVICE_CPU, .progress = {watch_cb, &watch}};
  g_autoptr(OzMask) G_GNUC_UNUSED mask = segment(c.image, c.model, &options);
  g_assert_cmpfloat(watch.latest, ==, 1);

  /* The first report comes after one layer of one patch, and no second layer runs. */
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  watch = (Watch){.cancellable = cancellable};
  g_assert_null(oz_test_segment(c.image, c.model, &options, NULL, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint(watch.calls, ==, 1);
  g_assert_cmpfloat(watch.latest, <, 0.02);
}

/* The scan's values as floats, in as many frames, each `gain` times the one before. */
static OzImage *copy_image(const OzImage *image, int n_frames, float gain, float **values) {
  const size_t count = oz_grid_count(&image->grid);
  *values = g_new0(float, n_frames *count);
  oz_voxels_read(&image->voxels, 0, 1, (int)count, *values);
  for (size_t i = count; i < n_frames * count; i++)
    (*values)[i] = gain * (*values)[i - count];
  return oz_image_new(&image->grid, n_frames, OZ_FLOAT32, *values);
}

static void test_frames_and_whole(void) {
  g_auto(Case) c = open_case("plain-2d");
  float *values;
  g_autoptr(OzImage) cine = copy_image(c.image, 2, 4, &values);
  const size_t count = oz_grid_count(&cine->grid);
  for (size_t i = 0; i < count; i++)
    values[i] = values[i] == 0 ? i % 2 ? NAN : INFINITY : values[i];
  oz_image_finish(cine);
  g_autoptr(OzMask) plain = segment(c.image, c.model, &quickly);
  g_autoptr(OzMask) mask = segment(cine, c.model, &quickly);
  for (int frame = 0; frame < 2; frame++)
    g_assert_cmpmem(mask->labels[frame], 2 * count, plain->labels[0], 2 * count);

  /* Its planes are independent but for the z-score, so a part of them needs the whole's. */
  g_autoptr(OzImage) part = copy_image(c.image, 1, 1, &values);
  for (size_t i = 0; i < count; i++)
    values[i] *= i % c.image->grid.size[0] == 0;
  oz_image_finish(part);
  const int *size = c.image->grid.size;
  const OzBox first_plane = {{0, 0, 0}, {0, size[1] - 1, size[2] - 1}};
  int differing[2] = {0};
  for (int informed = 0; informed < 2; informed++) {
    g_autoptr(OzMask) of_part = run(&(OzSegmentRequest){
        c.model, {informed ? c.image : part}, &first_plane, .options = quickly});
    for (size_t i = 0; i < count; i += c.image->grid.size[0])
      differing[informed] += of_part->labels[0][i] != plain->labels[0][i];
  }
  g_assert_cmpint(differing[0], >, 0);
  g_assert_cmpint(differing[1], ==, 0);
}

static void assert_mismatch(const OzSegmentRequest *request, const char *message) {
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_test_segment_request(request, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_MISMATCH);
  g_assert_cmpstr(error->message, ==, message);
}

static void test_two_channels(void) {
  g_auto(Case) c = open_case("two-channels");
  check_source("two-channels", &c);
  OzSegmentRequest request = make_request(&c);
  g_autoptr(OzMask) mask = run(&request);
  g_assert_cmpfloat(share_differing(mask, c.expected), <=, CPU_TOLERANCE);

  request.channels[1] = c.image;
  g_autoptr(OzMask) without_second = run(&request);
  g_assert_cmpfloat(share_differing(without_second, c.expected), >, 0.1);
}

/* Its patches lie elsewhere than those of a whole run, so some labels differ. */
static void test_two_channels_in_a_box(void) {
  g_auto(Case) c = open_case("two-channels");
  const int *size = c.image->grid.size;
  const OzBox box = {{2, 3, 1}, {7, 9, 5}};
  const OzBox context = oz_pipeline_for_model(c.model)->find_context(&c.image->grid, c.model, box);
  g_assert_true(context.last[0] < size[0] - 1 && context.last[1] < size[1] - 1);
  OzSegmentRequest request = make_request(&c);
  request.box = &box;
  g_autoptr(OzMask) mask = run(&request);
  double same = 0, count = 0;
  for (int k = box.first[2]; k <= box.last[2]; k++) {
    for (int j = box.first[1]; j <= box.last[1]; j++) {
      const size_t row = oz_grid_row_start(&mask->grid, j, k);
      for (int i = box.first[0]; i <= box.last[0]; i++, count++)
        same += mask->labels[0][row + i] == c.expected->labels[0][row + i];
    }
  }
  g_test_message("agreement %g", same / count);
  g_assert_cmpfloat(same / count, >, 0.7);
}

static void test_wrong_channels(void) {
  g_auto(Case) two = open_case("two-channels");
  g_auto(Case) one = open_case("plain-2d");
  assert_mismatch(&(OzSegmentRequest){two.model, .channels = {two.image}},
                  "The model takes 2 input channels, but was given 1");
  assert_mismatch(&(OzSegmentRequest){one.model, .channels = {two.image, two.second}},
                  "The model takes 1 input channel, but was given 2");
  float *values;
  g_autoptr(OzImage) cine = copy_image(two.image, 2, 1, &values);
  oz_image_finish(cine);
  for (int i = 0; i < 2; i++)
    assert_mismatch(
        &(OzSegmentRequest){two.model, .channels = {two.image, i == 0 ? one.image : cine}},
        "Input channel 2 does not have the grid and the frames of the first");
}

static void test_odd_scans(void) {
  const OzSegmentOptions options = {.device = OZ_DEVICE_CPU, .force = TRUE, .no_mirroring = TRUE};
  const OzGrid grids[] = {oz_test_grid(1, 1, 1, 0.1, 0.1, 0.1), oz_test_grid(9, 1, 7, 1, 9, 2)};
  for (size_t i = 0; i < G_N_ELEMENTS(names) * G_N_ELEMENTS(grids); i++) {
    g_auto(Case) c = open_case(names[i / 2]);
    const OzGrid *grid = &grids[i % 2];
    g_autoptr(OzImage) zeros = oz_image_new(grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(grid)));
    oz_image_finish(zeros);
    g_autoptr(OzMask) mask = segment(zeros, c.model, &options);
    g_assert_true(oz_grid_equal(&mask->grid, grid));
  }

  g_auto(Case) c = open_case("old-plans");
  const OzGrid vast = oz_test_grid(90, 90, 90, 50, 50, 50);
  g_autoptr(OzImage) image = oz_image_new(&vast, 1, OZ_UINT8, g_malloc0(oz_grid_count(&vast)));
  oz_image_finish(image);
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_test_segment(image, c.model, &options, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
}

static void test_overflow(void) {
  g_auto(Case) c = open_case("old-plans");
  const OzGraph *graph = c.model->ensemble->graphs[0];
  graph->nodes[graph->n_nodes - 1].bias[0] = 1e5f;
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_test_segment(c.image, c.model, &on_cpu, NULL, NULL, &error));
  g_assert_nonnull(strstr(error->message, "half precision"));
}

static void test_described(void) {
  g_auto(Case) c = open_case("old-plans");
  g_autoptr(OzModel) model = oz_model_describe_file(fixture("old-plans", ".safetensors"), NULL);
  g_assert_false(oz_model_is_loaded(model));
  g_assert_cmpstr(model->card.terms, ==, "MIT");
  const char *const keys[] = {"spleen", "right_kidney", "left_kidney", "portal_and_splenic_vein",
                              NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    g_assert_cmpstr(((OzStructure *)model->structures->pdata[i])->key, ==, keys[i]);
  double mm[3];
  oz_sliding_window_patch_mm(&c.image->grid, model, mm);
  g_assert_true(mm[0] == 36 && mm[1] == 48 && mm[2] == 48);
  g_autoptr(OzMask) mask = segment(c.image, model, &on_cpu);
  g_assert_cmpuint(mask->structures->len, ==, 117);
  g_assert_cmpfloat(share_differing(mask, c.expected), <=, CPU_TOLERANCE);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *source = g_strconcat("/source/", names[i], NULL);
    g_autofree char *mask = g_strconcat("/mask/", names[i], NULL);
    g_test_add_data_func(source, names[i], test_source);
    g_test_add_data_func(mask, names[i], test_mask);
  }
  g_test_add_data_func("/saving-memory/scores", "plain-3d", test_saving_memory);
  g_test_add_data_func("/saving-memory/features", "old-plans", test_saving_memory);
  g_test_add_func("/fewer-passes", test_fewer_passes);
  g_test_add_func("/any-storage", test_any_storage);
  g_test_add_func("/oblique", test_oblique);
  g_test_add_func("/progress-and-cancel", test_progress_and_cancel);
  g_test_add_func("/frames-and-whole", test_frames_and_whole);
  g_test_add_func("/channels/two", test_two_channels);
  g_test_add_func("/channels/in-a-box", test_two_channels_in_a_box);
  g_test_add_func("/channels/wrong", test_wrong_channels);
  g_test_add_func("/odd-scans", test_odd_scans);
  g_test_add_func("/overflow", test_overflow);
  g_test_add_func("/described", test_described);
  g_test_add_data_func("/simulated/masks", "tests/engine/nn/cuda/libsimulated.so", test_on_gpu);
  g_test_add_data_func("/cuda/masks", "engine/nn/cuda/liborganza-cuda.so", test_on_gpu);
  g_test_add_func("/faulty-gpu", test_faulty_gpu);
  return g_test_run();
}
