/* Segmenting through the GPU helper, whatever goes wrong in it. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/segment/oz-gpu.h"
#include "engine/segment/oz-segment.h"
#include "tests/support/oz-test.h"

static OzModel *model;
static OzImage *image;
static OzMask *on_cpu;

/* Takes the place of the C library's, and refuses what sandboxed kernels such as gVisor refuse. */
off_t lseek(int fd, off_t offset, int whence) {
  if (whence != SEEK_DATA && whence != SEEK_HOLE)
    return syscall(SYS_lseek, fd, offset, whence);
  errno = EINVAL;
  return -1;
}

static void make_case(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  OzGrid grid = oz_test_grid(40, 30, 40, 1.5, 2, 3);
  gint16 *data = g_new(gint16, 2 * oz_grid_count(&grid));
  for (size_t i = 0; i < 2 * oz_grid_count(&grid); i++)
    data[i] = (gint16)g_rand_int_range(rand, -200, 300);
  image = oz_image_new(&grid, 2, OZ_INT16, data);
  oz_image_finish(image);
  g_autofree char *path =
      g_test_build_filename(G_TEST_DIST, "engine/models/fixtures", "compact.safetensors", NULL);
  model = oz_model_load(path, NULL);
  on_cpu = oz_segment(image, model, &(OzSegmentOptions){.device = OZ_DEVICE_CPU}, NULL, NULL, NULL);
}

static gboolean use_backend(const char *module, const char *variable, const char *value) {
  const char *path = g_test_get_filename(G_TEST_BUILT, "tests/engine/nn/cuda", module, NULL);
  oz_gpu_release();
  g_setenv("ORGANZA_GPU_BACKEND", path, TRUE);
  g_setenv(variable, value, TRUE);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void use_fault(const char *fault) {
  g_setenv("OZ_FAULTY_BASE",
           g_test_get_filename(G_TEST_BUILT, "engine/nn/cpu/liborganza-cpu.so", NULL), TRUE);
  g_assert_true(use_backend("libfaulty.so", "OZ_FAULT", fault));
}

static gboolean use_simulation(const char *defect) {
  if (use_backend("libsimulated.so", "OZ_SIMULATE", defect))
    return TRUE;
  oz_test_skip_without_gpu("Built without the CUDA toolkit");
  return FALSE;
}

static void rising_cb(double fraction, gpointer data) {
  double *latest = data;
  g_assert_cmpfloat(fraction, >, *latest);
  *latest = fraction;
}

/* `reason` is part of the one warning expected, or NULL for none. */
static void assert_auto_finishes(const char *device, const char *reason, double share_differing) {
  g_autoptr(GError) error = NULL;
  double progress = 0;
  OzSegmentOptions options = {.progress = {rising_cb, &progress}};
  OzSegmentReport report;
  g_autoptr(OzMask) mask = oz_segment(image, model, &options, &report, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpfloat(progress, ==, 1);
  g_assert_cmpstr(reason == NULL && mask->warnings->len ? mask->warnings->pdata[0] : NULL, ==,
                  NULL);
  g_assert_true(g_str_has_prefix(report.device, device));
  if (reason != NULL) {
    g_assert_cmpuint(mask->warnings->len, ==, 1);
    g_test_message("%s", (char *)mask->warnings->pdata[0]);
    g_assert_nonnull(strstr(mask->warnings->pdata[0], reason));
  }
  for (int frame = 0; frame < image->n_frames; frame++) {
    double differing = 0;
    for (size_t i = 0; i < oz_grid_count(&mask->grid); i++)
      differing += mask->labels[frame][i] != on_cpu->labels[frame][i];
    g_assert_cmpfloat(differing, <=, share_differing * (double)oz_grid_count(&mask->grid));
  }
}

static void assert_cuda_fails(const char *reason) {
  g_autoptr(GError) error = NULL;
  g_assert_null(
      oz_segment(image, model, &(OzSegmentOptions){.device = OZ_DEVICE_CUDA}, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_DEVICE);
  g_assert_nonnull(strstr(error->message, reason));
}

static void test_healthy(void) {
  use_fault("none");
  assert_auto_finishes("Faulty GPU", NULL, 0);
  g_autoptr(GArray) devices = oz_gpu_list_devices(NULL, NULL);
  g_assert_cmpuint(devices->len, ==, 2);
  g_assert_cmpstr(g_array_index(devices, OzDeviceInfo, 0).problem, ==, "Too old");
  /* The helper keeps the environment that it started with, so this shows that it is kept. */
  g_setenv("OZ_FAULT", "abort", TRUE);
  assert_auto_finishes("Faulty GPU", NULL, 0);
}

static void test_fault(gconstpointer data) {
  const char *const *fault = data;
  use_fault(fault[0]);
  assert_auto_finishes("CPU", fault[1], 0);
  assert_cuda_fails(fault[1]);
}

static void test_missing_library(void) {
  use_backend("libabsent.so", "OZ_FAULT", "none");
  assert_auto_finishes("CPU", "cannot be loaded", 0);
}

static void test_file_size_limit(void) {
  use_fault("none");
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  g_autoptr(GError) error = NULL;
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
  g_autoptr(OzMask) mask = oz_segment(image, model, &(OzSegmentOptions){0}, NULL, NULL, &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  g_assert_no_error(error);
  g_assert_nonnull(strstr(mask->warnings->pdata[0], "limit on file size"));
}

static void cancel_cb(double fraction, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

static void test_cancel_a_hung_gpu(void) {
  use_fault("hang");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  OzSegmentOptions options = {.progress = {cancel_cb, cancellable}};
  g_assert_null(oz_segment(image, model, &options, NULL, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_setenv("OZ_FAULT", "none", TRUE);
  assert_auto_finishes("Faulty GPU", NULL, 0);
}

static void test_simulated(gconstpointer data) {
  const char *const *defect = data;
  if (!use_simulation(defect[0]))
    return;
  gboolean works = defect[1] == NULL;
  assert_auto_finishes(works ? "Simulated GPU" : "CPU",
                       g_str_equal(defect[0], "no-gpu") ? NULL : defect[1], works ? 0.005 : 0);
  if (!works)
    assert_cuda_fails(defect[1]);
}

static void test_real_gpu(void) {
  g_autoptr(GError) error = NULL;
  oz_gpu_release();
  g_unsetenv("ORGANZA_GPU_BACKEND");
  g_autoptr(GArray) devices = oz_gpu_list_devices(NULL, &error);
  if (g_error_matches(error, OZ_ERROR, OZ_ERROR_NO_GPU)) {
    assert_auto_finishes("CPU", NULL, 0);
    oz_test_skip_without_gpu(error->message);
    return;
  }
  g_assert_no_error(error);
  g_assert_cmpuint(devices->len, >, 0);
  assert_auto_finishes("", NULL, 0.005);
}

int main(int argc, char **argv) {
  static const char *const faults[][2] = {
      {"abort-on-load", "libcudnn_cnn"},
      {"no-memory", "out of memory"},
      {"wrong-input", "disagree"},
      {"wrong-scores", "disagree"},
      {"nan", "disagree"},
      {"wrong-labels", "disagree"},
      {"late-input", "disagree"},
      {"late-scores", "disagree"},
      {"late-labels", "disagree"},
      {"next-batch", "disagree"},
      {"fail", "fell off"},
      {"fail-later", "fell off"},
      {"abort", "crashed"},
  };
  static const char *const defects[][2] = {
      {"little-memory", NULL},     {"no-fusion", NULL},         {"no-memory", "out of memory"},
      {"old-gpu", "capability"},   {"old-driver", "CUDA 11.4"}, {"no-gpu", "finds no GPU"},
      {"last-sample", "disagree"},
  };
  oz_test_init(&argc, &argv);
  make_case();
  g_test_add_func("/helper/healthy", test_healthy);
  g_test_add_func("/helper/missing-library", test_missing_library);
  g_test_add_func("/helper/file-size-limit", test_file_size_limit);
  g_test_add_func("/helper/cancel-a-hung-gpu", test_cancel_a_hung_gpu);
  for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
    g_autofree char *path = g_strconcat("/fault/", faults[i][0], NULL);
    g_test_add_data_func(path, faults[i], test_fault);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(defects); i++) {
    g_autofree char *path = g_strconcat("/simulated/", defects[i][0], NULL);
    g_test_add_data_func(path, defects[i], test_simulated);
  }
  g_test_add_func("/cuda/through-the-helper", test_real_gpu);
  int status = g_test_run();
  oz_gpu_release();
  return status;
}
