/* Scans that stay on the GPU from voxels to labels, and a promptable model's passes there. */
#include <glib/gstdio.h>

#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-pass-device.h"
#include "engine/segment/oz-self-check.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

#define SIMULATED "tests/engine/nn/cuda/libsimulated.so"

static OzSegmenter *segmenter;

static const char *fixture(const char *name, const char *suffix) {
  g_autofree char *file = g_strconcat(name, suffix, NULL);
  return g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures", file, NULL);
}

/* With new helpers, and no trial remembered. */
static gboolean use_backend(const char *module, const char *defect) {
  g_autofree char *record =
      g_build_filename(g_get_user_cache_dir(), "organza", "devices.ini", NULL);
  oz_segmenter_unload(segmenter);
  oz_pass_device_unload();
  g_remove(record);
  g_setenv("ORGANZA_GPU_BACKEND", g_test_get_filename(G_TEST_BUILT, module, NULL), TRUE);
  g_setenv("OZ_SIMULATE", defect, TRUE);
  g_autoptr(GArray) devices = oz_segmenter_list_gpus(segmenter, NULL, NULL);
  if (devices != NULL && *g_array_index(devices, OzDeviceInfo, 0).problem == '\0')
    return TRUE;
  oz_test_skip_without_gpu("This back end was not built, or has no GPU");
  return FALSE;
}

/* The share of the voxels on which the devices differ, or -1 if the trial fails. */
static double compare_devices(const char *name, int order) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load(fixture(name, ".safetensors"), NULL);
  g_autoptr(OzImage) stored = oz_io_load_image(fixture(name, ".nii.gz"), NULL, NULL);
  g_autoptr(OzImage) image = oz_test_reorder_image(stored, order);
  OzSegmentOptions options = {.device = OZ_DEVICE_CUDA, .no_mirroring = TRUE, .folds = 1};
  g_autoptr(OzMask) mask = oz_test_segment(image, model, &options, NULL, NULL, &error);
  if (error != NULL && strstr(error->message, "disagree") != NULL)
    return -1;
  g_assert_no_error(error);
  options.device = OZ_DEVICE_CPU;
  g_autoptr(OzMask) expected = oz_test_segment(image, model, &options, NULL, NULL, NULL);
  double differing = 0;
  for (size_t i = 0; i < oz_grid_count(&image->grid); i++)
    differing += mask->labels[0][i] != expected->labels[0][i];
  g_test_message("%s: %g of %zu differ", name, differing, oz_grid_count(&image->grid));
  return differing / (double)oz_grid_count(&image->grid);
}

/* Among them are thick slices, regions, masked z-scores and more classes than features. */
static void test_every_kind(gconstpointer module) {
  const char *const names[] = {"plain-3d", "residual-3d", "plain-2d", "residual-2d", "old-plans"};
  if (!use_backend(module, "none"))
    return;
  for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
    g_assert_cmpfloat_with_epsilon(compare_devices(names[i], (11 * i + 3) % OZ_TEST_AXIS_ORDERS), 0,
                                   0.01);
}

static void test_defects(void) {
  const char *const harmless[] = {"no-room-for-scans", "no-tensor-cores"};
  const char *const harmful[] = {"wrong-download", "wrong-replay"};
  for (size_t i = 0; i < G_N_ELEMENTS(harmless) && use_backend(SIMULATED, harmless[i]); i++)
    g_assert_cmpfloat_with_epsilon(compare_devices("residual-2d", 0), 0, 0.01);
  for (size_t i = 0; i < G_N_ELEMENTS(harmful) && use_backend(SIMULATED, harmful[i]); i++)
    g_assert_cmpfloat(compare_devices("residual-2d", 0), ==, -1);
}

/* Whether a pass gives what the CPU's back end does, on a device whose name starts so. */
static void assert_pass(OzPatchRunner *runner, const OzModel *model, const char *device) {
  const OzTensorShape shape = model->graph->nodes[OZ_INPUT].shape;
  const size_t count = oz_shape_count(oz_graph_output_shape(model->graph));
  g_autofree float *input = g_new(float, oz_shape_count(shape)), *values = g_new(float, count);
  oz_self_check_fill(input, (int[]){shape.size[0], shape.size[1], shape.size[2] * shape.channels},
                     0.7, -1, 2);
  const OzPatch patch = {.input = input};
  OzPatchOutput actual, expected;
  g_assert_true(oz_pass_device.run_patch(runner, &patch, &actual, NULL));
  if (device != NULL)
    g_assert_true(g_str_has_prefix(oz_pass_device_get_name(runner), device));
  else
    g_assert_false(g_str_has_prefix(oz_pass_device_get_name(runner), "CPU"));
  for (size_t i = 0; i < count; i++)
    values[i] = actual.singles != NULL ? actual.singles[i] : oz_half_to_float(actual.halves[i]);
  const OzBackend *cpu = oz_backend_load("cpu", NULL);
  OzPatchRunner *reference = cpu->open_patches(&model->graph, 1, &(OzDeviceInfo){0}, NULL);
  g_assert_true(cpu->run_patch(reference, &patch, &expected, NULL));
  g_assert_true(oz_self_check_agree(values, expected.singles, count, OZ_SCORE_TOLERANCE));
  cpu->close_patches(reference);
}

static void test_passes(gconstpointer module) {
  if (!use_backend(module, "none"))
    return;
  g_autoptr(OzModel) model = oz_model_load_promptable(NULL, NULL);
  OzPatchRunner *runner = oz_pass_device_open(model, NULL);
  assert_pass(runner, model, "CPU");
  oz_pass_device_wait(runner, NULL);
  assert_pass(runner, model, NULL);
  oz_pass_device.close_patches(runner);
}

static void test_passes_fall_back(void) {
  g_autoptr(OzModel) model = oz_model_load_promptable(NULL, NULL);
  OzPatchRunner *runner = oz_pass_device_open(model, NULL);
  oz_pass_device_unload();
  g_setenv("OZ_FAULTY_BASE",
           g_test_get_filename(G_TEST_BUILT, "engine/nn/cpu/liborganza-cpu.so", NULL), TRUE);
  g_setenv("OZ_FAULT", "fail-a-later-patch", TRUE);
  g_setenv("ORGANZA_GPU_BACKEND",
           g_test_get_filename(G_TEST_BUILT, "tests/engine/nn/cuda/libfaulty.so", NULL), TRUE);
  oz_pass_device_wait(runner, NULL);
  g_test_expect_message("organza", G_LOG_LEVEL_MESSAGE, "*fell off the bus*");
  for (int i = 0; i < 3; i++)
    assert_pass(runner, model, "CPU");
  g_test_assert_expected_messages();
  oz_pass_device.close_patches(runner);
}

int main(int argc, char **argv) {
  const char *const real = "engine/nn/cuda/liborganza-cuda.so";
  oz_test_init(&argc, &argv);
  segmenter = oz_segmenter_get();
  g_test_add_data_func("/simulated/every-kind", SIMULATED, test_every_kind);
  g_test_add_data_func("/cuda/every-kind", real, test_every_kind);
  g_test_add_func("/simulated/defects", test_defects);
  g_test_add_data_func("/simulated/passes", SIMULATED, test_passes);
  g_test_add_data_func("/cuda/passes", real, test_passes);
  g_test_add_func("/passes-fall-back", test_passes_fall_back);
  const int status = g_test_run();
  oz_pass_device_unload();
  g_object_unref(segmenter);
  return status;
}
