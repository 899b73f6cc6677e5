/* Segmenting through the GPU helper, whatever goes wrong in it. */
#include <errno.h>
#include <glib/gstdio.h>
#include <omp.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/segment/oz-device-record.h"
#include "engine/segment/oz-job-work.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

static OzSegmenter *segmenter;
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
  on_cpu =
      oz_test_segment(image, model, &(OzSegmentOptions){.device = OZ_DEVICE_CPU}, NULL, NULL, NULL);
}

static char *record_path(void) {
  return g_build_filename(g_get_user_cache_dir(), "organza", "devices.ini", NULL);
}

static void start_afresh(void) {
  g_autofree char *path = record_path();
  oz_segmenter_unload(segmenter);
  g_remove(path);
}

static gboolean use_backend(const char *module, const char *variable, const char *value) {
  const char *path = g_test_get_filename(G_TEST_BUILT, "tests/engine/nn/cuda", module, NULL);
  start_afresh();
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
static void assert_finishes(OzDeviceChoice choice, const char *device, const char *reason,
                            double share_differing) {
  g_autoptr(GError) error = NULL;
  double progress = 0;
  OzSegmentOptions options = {.device = choice, .progress = {rising_cb, &progress}};
  OzSegmentReport report;
  g_autoptr(OzMask) mask = oz_test_segment(image, model, &options, &report, NULL, &error);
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

static void assert_auto_finishes(const char *device, const char *reason, double share_differing) {
  assert_finishes(OZ_DEVICE_AUTO, device, reason, share_differing);
}

static void assert_cuda_fails(const char *reason) {
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_test_segment(image, model, &(OzSegmentOptions){.device = OZ_DEVICE_CUDA}, NULL,
                                NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_DEVICE);
  g_assert_nonnull(strstr(error->message, reason));
}

static void test_healthy(void) {
  use_fault("none");
  assert_auto_finishes("Faulty GPU", NULL, 0);
  g_autoptr(GArray) devices = oz_segmenter_list_gpus(segmenter, NULL, NULL);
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
  g_autoptr(OzMask) mask =
      oz_test_segment(image, model, &(OzSegmentOptions){0}, NULL, NULL, &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  g_assert_no_error(error);
  g_assert_nonnull(strstr(mask->warnings->pdata[0], "limit on file size"));
}

static void cancel_cb(double fraction, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

static void cancel_a_run(void) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  OzSegmentOptions options = {.progress = {cancel_cb, cancellable}};
  g_assert_null(oz_test_segment(image, model, &options, NULL, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* The device's name holds the helper's process id. */
static char *name_device(void) {
  OzSegmentReport report;
  g_autoptr(OzMask) mask = oz_test_segment(
      image, model, &(OzSegmentOptions){.device = OZ_DEVICE_CUDA}, &report, NULL, NULL);
  g_assert_nonnull(mask);
  return g_strdup(report.device);
}

/* This helper aborts unless its first run stops, so a new one could not serve the next. */
static void test_cancel_keeps_the_helper(void) {
  g_autofree char *cancelled = oz_test_scratch_file("cancelled");
  g_setenv("OZ_FAULTY_CANCELLED", cancelled, TRUE);
  use_fault("await-cancel");
  cancel_a_run();
  g_assert_true(g_file_set_contents(cancelled, "", 0, NULL));
  assert_auto_finishes("Faulty GPU", NULL, 0);

  g_autofree char *before = name_device();
  g_assert_true(g_str_has_suffix(before, ".1"));
  for (int i = 0; i < 3; i++)
    cancel_a_run();
  assert_auto_finishes(before, NULL, 0);
}

static void test_cancel_a_hung_gpu(void) {
  use_fault("hang");
  oz_segmenter_set_timeouts(segmenter, (OzSegmenterTimeouts){.idle = 120, .stop = 0});
  cancel_a_run();
  g_setenv("OZ_FAULT", "none", TRUE);
  assert_auto_finishes("Faulty GPU", NULL, 0);
  oz_segmenter_set_timeouts(segmenter, OZ_SEGMENTER_DEFAULT_TIMEOUTS);
}

static void test_cancel_on_simulated(void) {
  if (!use_simulation("none"))
    return;
  oz_segmenter_set_timeouts(segmenter, (OzSegmenterTimeouts){.idle = 120, .stop = 120});
  cancel_a_run();
  /* A new helper would find no GPU. */
  g_setenv("OZ_SIMULATE", "no-gpu", TRUE);
  assert_finishes(OZ_DEVICE_CUDA, "Simulated GPU", NULL, 0.005);
  oz_segmenter_set_timeouts(segmenter, OZ_SEGMENTER_DEFAULT_TIMEOUTS);
}

static void test_idle_helper_ends(void) {
  use_fault("none");
  g_free(name_device());
  g_assert_true(oz_test_has_gpu_helper());
  oz_segmenter_set_timeouts(segmenter, (OzSegmenterTimeouts){.idle = 0});
  const gint64 deadline = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND;
  while (oz_test_has_gpu_helper()) {
    g_assert_cmpint(g_get_monotonic_time(), <, deadline);
    g_usleep(G_TIME_SPAN_MILLISECOND);
  }
  oz_segmenter_set_timeouts(segmenter, OZ_SEGMENTER_DEFAULT_TIMEOUTS);
  assert_auto_finishes("Faulty GPU", NULL, 0);
}

static void test_simulated(gconstpointer data) {
  const char *const *defect = data;
  if (!use_simulation(defect[0]))
    return;
  gboolean works = defect[1] == NULL;
  assert_finishes(works ? OZ_DEVICE_CUDA : OZ_DEVICE_AUTO, works ? "Simulated GPU" : "CPU",
                  g_str_equal(defect[0], "no-gpu") ? NULL : defect[1], works ? 0.005 : 0);
  if (!works)
    assert_cuda_fails(defect[1]);
}

static void restart_with(const char *defect) {
  oz_segmenter_unload(segmenter);
  g_setenv("OZ_SIMULATE", defect, TRUE);
}

/* The defect shows in the trial, and too little in the scan for anything else to notice. */
static void test_trial_is_remembered(void) {
  if (!use_simulation("none"))
    return;
  assert_finishes(OZ_DEVICE_CUDA, "Simulated GPU", NULL, 0.005);
  restart_with("short-batch");
  assert_finishes(OZ_DEVICE_CUDA, "Simulated GPU", NULL, 1);
  restart_with("short-batch new-driver");
  for (int i = 0; i < 2; i++)
    assert_cuda_fails("disagree");
}

static void test_record(void) {
  start_afresh();
  oz_device_record_add_trial(model, "one");
  oz_device_record_add_trial(model, "two");
  oz_device_record_set_times(model, (OzDeviceTimes){.cpu_rate = 2.5});
  g_assert_true(oz_device_record_has_trial(model, "one"));
  g_assert_false(oz_device_record_has_trial(model, "three"));
  g_assert_cmpfloat(oz_device_record_get_times(model).cpu_rate, ==, 2.5);

  g_autofree char *path = record_path();
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_assert_true(g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, NULL));
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  g_key_file_set_int64(keys, groups[1], "measured", 1000);
  g_assert_true(g_key_file_save_to_file(keys, path, NULL));
  g_assert_cmpfloat(oz_device_record_get_times(model).cpu_rate, ==, 0);
  g_assert_true(oz_device_record_has_trial(model, "one"));

  /* A later version's is neither read nor replaced, and a damaged one is replaced. */
  g_key_file_set_integer(keys, "organza", "version", 2);
  g_assert_true(g_key_file_save_to_file(keys, path, NULL));
  oz_device_record_add_trial(model, "one");
  g_assert_false(oz_device_record_has_trial(model, "one"));
  g_assert_true(g_file_set_contents(path, "\xff[", -1, NULL));
  oz_device_record_add_trial(model, "one");
  g_assert_true(oz_device_record_has_trial(model, "one"));
}

/* Each of the scan's two frames takes the CPU 1,000 s, by this record. */
static void pretend_times(double start_seconds, double gpu_seconds) {
  const double work = oz_job_work_count(&(OzFrameJob){.model = model, .grid = &image->grid});
  oz_device_record_set_times(model,
                             (OzDeviceTimes){.start_seconds = start_seconds,
                                             .gpu_work = work,
                                             .gpu_seconds = gpu_seconds,
                                             .cpu_rate = work / 1000 / omp_get_max_threads()});
}

static void test_auto_takes_the_quicker(void) {
  use_fault("none");
  pretend_times(0, 1100);
  assert_auto_finishes("CPU", NULL, 0);

  /* One frame would not pay for the start, but both do. */
  pretend_times(1500, 0.001);
  assert_auto_finishes("Faulty GPU", NULL, 0);

  /* A helper that has started costs no more. */
  pretend_times(1e9, 0.001);
  assert_auto_finishes("Faulty GPU", NULL, 0);
  oz_segmenter_unload(segmenter);
  assert_auto_finishes("CPU", NULL, 0);

  /* That run has forgone 1,000 s or more, which count towards the next. */
  pretend_times(2500, 0.001);
  assert_auto_finishes("Faulty GPU", NULL, 0);
}

static void test_times_are_recorded(void) {
  if (!use_simulation("none"))
    return;
  assert_auto_finishes("", NULL, 0.005);
  const OzDeviceTimes times = oz_device_record_get_times(model);
  g_assert_true(times.start_seconds > 0 && times.load_seconds > 0 && times.gpu_seconds > 0);
  g_assert_cmpfloat(times.gpu_work, ==,
                    oz_job_work_count(&(OzFrameJob){.model = model, .grid = &image->grid}));
}

static void test_real_gpu(void) {
  g_autoptr(GError) error = NULL;
  start_afresh();
  g_unsetenv("ORGANZA_GPU_BACKEND");
  g_autoptr(GArray) devices = oz_segmenter_list_gpus(segmenter, NULL, &error);
  if (g_error_matches(error, OZ_ERROR, OZ_ERROR_NO_GPU)) {
    assert_auto_finishes("CPU", NULL, 0);
    oz_test_skip_without_gpu(error->message);
    return;
  }
  g_assert_no_error(error);
  g_assert_cmpuint(devices->len, >, 0);
  assert_finishes(OZ_DEVICE_CUDA, "", NULL, 0.005);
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
      {"last-sample", "disagree"}, {"short-batch", "disagree"}, {"wrong-replay", "disagree"},
      {"no-recording", NULL},      {"no-tensor-cores", NULL},
  };
  oz_test_init(&argc, &argv);
  /* The slices then make more than two batches, however many cores there are. */
  g_setenv("OMP_NUM_THREADS", "2", TRUE);
  segmenter = oz_segmenter_get();
  make_case();
  g_test_add_func("/helper/healthy", test_healthy);
  g_test_add_func("/helper/missing-library", test_missing_library);
  g_test_add_func("/helper/file-size-limit", test_file_size_limit);
  g_test_add_func("/helper/cancel-keeps-it", test_cancel_keeps_the_helper);
  g_test_add_func("/helper/idle", test_idle_helper_ends);
  g_test_add_func("/record", test_record);
  g_test_add_func("/auto/quicker", test_auto_takes_the_quicker);
  g_test_add_func("/simulated/times", test_times_are_recorded);
  g_test_add_func("/simulated/remembered-trial", test_trial_is_remembered);
  g_test_add_func("/simulated/cancel", test_cancel_on_simulated);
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
  g_object_unref(segmenter);
  return status;
}
