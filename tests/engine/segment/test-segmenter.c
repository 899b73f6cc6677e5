/* What the segmenter keeps between runs, and how runs take turns. */
#include <fcntl.h>
#include <omp.h>
#include <sys/stat.h>

#include "engine/base/oz-error.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

static OzImage *image;

static OzImage *make_noise(void) {
  const OzGrid grid = oz_test_grid(30, 30, 20, 1.5, 1.5, 3);
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  gint16 *data = g_new(gint16, oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    data[i] = (gint16)g_rand_int_range(rand, -200, 300);
  OzImage *noise = oz_image_new(&grid, 1, OZ_INT16, data);
  oz_image_finish(noise);
  return noise;
}

static const char *slice_model(const char *file) {
  return g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", file, NULL);
}

static const char *patch_model(void) {
  return g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures",
                             "old-plans.safetensors", NULL);
}

static OzSegmentRequest make_request(const OzModel *model) {
  return (OzSegmentRequest){model, {image}, .options = {.device = OZ_DEVICE_CPU, .force = TRUE}};
}

static OzMask *segment(const OzModel *model, OzSegmentReport *report, GError **error) {
  const OzSegmentRequest request = make_request(model);
  return oz_test_segment_request(&request, report, NULL, error);
}

static gboolean same_labels(const OzMask *a, const OzMask *b) {
  return memcmp(a->labels[0], b->labels[0], oz_grid_count(&a->grid) * sizeof(guint16)) == 0;
}

/* With `damage`, the copy's last weight is wrong. */
static void copy_model(const char *from, const char *to, gboolean damage, time_t modified) {
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(from, &bytes, &size, NULL));
  bytes[size - 1] = (char)(bytes[size - 1] ^ damage);
  g_assert_true(g_file_set_contents(to, bytes, (gssize)size, NULL));
  g_assert_cmpint(utimensat(AT_FDCWD, to, (struct timespec[]){{modified, 0}, {modified, 0}}, 0), ==,
                  0);
}

static void assert_reads_the_file(const OzModel *model) {
  g_autoptr(GError) error = NULL;
  g_assert_null(segment(model, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_CORRUPT);
}

/* To read the file again would fail, and a new runner would have another number of threads. */
static void check_stays_loaded(const char *source) {
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  g_autofree char *path = oz_test_scratch_file("model.safetensors");
  copy_model(source, path, FALSE, 1000);
  g_autoptr(OzModel) model = oz_model_describe_file(path, NULL);
  OzSegmentReport report;
  omp_set_num_threads(1);
  g_autoptr(OzMask) first = segment(model, NULL, NULL);
  copy_model(source, path, TRUE, 1000);
  omp_set_num_threads(2);
  g_autoptr(OzMask) second = segment(model, &report, NULL);
  g_assert_true(second != NULL && same_labels(first, second));
  g_assert_cmpstr(report.device, ==, "CPU, 1 thread");
  oz_segmenter_unload(segmenter);
  assert_reads_the_file(model);

  copy_model(source, path, FALSE, 1000);
  oz_mask_unref(segment(model, &report, NULL));
  g_assert_cmpstr(report.device, ==, "CPU, 2 threads");
  copy_model(source, path, TRUE, 1001);
  assert_reads_the_file(model);
}

static void test_stays_loaded(void) {
  check_stays_loaded(slice_model("compact.safetensors"));
  check_stays_loaded(patch_model());
}

static void cancel_cb(double fraction, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

static void test_models_in_turn(void) {
  const char *const paths[] = {slice_model("compact.safetensors"), patch_model(),
                               slice_model("no-rope.safetensors")};
  g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  g_autoptr(GPtrArray) alone = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_ptr_array_add(models, oz_model_describe_file(paths[i], NULL));
    g_ptr_array_add(alone, segment(models->pdata[i], NULL, NULL));
  }
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  for (guint i = 0; i <= models->len; i++) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    OzSegmentRequest request = make_request(models->pdata[i % models->len]);
    request.options.progress = (OzProgress){cancel_cb, cancellable};
    g_assert_null(oz_segmenter_run(segmenter, &request, NULL, cancellable, NULL));
    g_autoptr(OzMask) mask = segment(request.model, NULL, NULL);
    g_assert_true(same_labels(mask, alone->pdata[i % models->len]));
  }
}

typedef struct {
  OzModel *model;
  GThread *others[3];
  GCancellable *cancellable; /* of the first of the others */
  int n_running;             /* atomic */
} Crowd;

static void count_cb(double fraction, gpointer data) {
  g_assert_cmpint(g_atomic_int_add((int *)data, 1), ==, 0);
  g_thread_yield();
  g_atomic_int_add((int *)data, -1);
}

static gpointer other_worker(gpointer data) {
  Crowd *crowd = data;
  OzSegmentRequest request = make_request(crowd->model);
  request.options.progress = (OzProgress){count_cb, &crowd->n_running};
  return oz_test_segment_request(&request, NULL, NULL, NULL);
}

static gpointer cancelled_worker(gpointer data) {
  Crowd *crowd = data;
  const OzSegmentRequest request = make_request(crowd->model);
  return oz_test_segment_request(&request, NULL, crowd->cancellable, NULL);
}

/* The others arrive while a run has its turn, and one of them leaves before that ends. */
static void gather_cb(double fraction, gpointer data) {
  Crowd *crowd = data;
  if (crowd->others[0] == NULL) {
    g_atomic_int_inc(&crowd->n_running);
    for (size_t i = 0; i < G_N_ELEMENTS(crowd->others); i++)
      crowd->others[i] = g_thread_new("other", i == 0 ? cancelled_worker : other_worker, crowd);
  }
  if (fraction < 1)
    return;
  g_cancellable_cancel(crowd->cancellable);
  g_assert_null(g_thread_join(crowd->others[0]));
  g_atomic_int_add(&crowd->n_running, -1);
}

static void test_one_at_a_time(void) {
  g_autoptr(OzModel) model = oz_model_load(slice_model("compact.safetensors"), NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  Crowd crowd = {model, .cancellable = cancellable};
  OzSegmentRequest request = make_request(model);
  request.options.progress = (OzProgress){gather_cb, &crowd};
  g_autoptr(OzMask) first = oz_test_segment_request(&request, NULL, NULL, NULL);
  for (size_t i = 1; i < G_N_ELEMENTS(crowd.others); i++) {
    g_autoptr(OzMask) mask = g_thread_join(crowd.others[i]);
    g_assert_true(same_labels(mask, first));
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  image = make_noise();
  g_test_add_func("/stays-loaded", test_stays_loaded);
  g_test_add_func("/models-in-turn", test_models_in_turn);
  g_test_add_func("/one-at-a-time", test_one_at_a_time);
  const int status = g_test_run();
  oz_image_unref(image);
  return status;
}
