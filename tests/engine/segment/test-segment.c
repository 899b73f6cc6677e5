#include <omp.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/metrics/oz-compare.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

static const OzSegmentOptions on_cpu = {.device = OZ_DEVICE_CPU};

static OzModel *fixture(const char *file) {
  return oz_model_load(g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", file, NULL),
                       NULL);
}

static OzModel *tiny_model(void) {
  return fixture("compact.safetensors");
}

static OzImage *noise(OzGrid grid, int n_frames) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  gint16 *data = g_new(gint16, oz_grid_count(&grid) * n_frames);
  for (size_t i = 0; i < oz_grid_count(&grid) * n_frames; i++)
    data[i] = (gint16)g_rand_int_range(rand, -200, 300);
  OzImage *image = oz_image_new(&grid, n_frames, OZ_INT16, data);
  oz_image_finish(image);
  return image;
}

static OzMask *segment(const OzImage *image, const OzModel *model) {
  g_autoptr(GError) error = NULL;
  OzMask *mask = oz_test_segment(image, model, &on_cpu, NULL, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

static void assert_same_labels(const OzMask *a, int frame, const OzMask *b) {
  g_assert_true(oz_grid_equal(&a->grid, &b->grid));
  g_assert_true(memcmp(a->labels[frame], b->labels[0], oz_grid_count(&a->grid) * sizeof(guint16)) ==
                0);
}

static void check_axis_order(const OzImage *image, const OzModel *model, OzMask *mask, int order) {
  g_autoptr(OzImage) turned = oz_test_reorder_image(image, order);
  turned->modality = g_strdup(image->modality);
  g_autoptr(OzMask) actual = segment(turned, model);
  g_autoptr(OzMask) expected = oz_test_reorder_mask(mask, order);
  assert_same_labels(actual, 0, expected);
}

static void test_any_axis_order(void) {
  g_autoptr(OzModel) model = tiny_model();
  g_autoptr(OzImage) image = noise(oz_test_grid(37, 30, 10, 1.2, 0.9, 0.8), 1);
  g_autoptr(OzMask) mask = segment(image, model);
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_assert_cmpint((counts[0] > 100) + (counts[4] > 100) + (counts[300] > 100), >=, 2);
  for (int order = 1; order < OZ_TEST_AXIS_ORDERS; order++)
    check_axis_order(image, model, mask, order);
}

static void test_search_in_any_axis_order(void) {
  g_autoptr(OzModel) model = fixture("cine.safetensors");
  g_autoptr(OzImage) image = noise(oz_test_grid(45, 4, 30, 1.4, 9, 1.4), 1);
  image->modality = g_strdup("MR");
  g_autoptr(OzMask) mask = segment(image, model);
  g_assert_false(oz_mask_frame_is_empty(mask, 0));
  for (int order = 1; order < OZ_TEST_AXIS_ORDERS; order += 5)
    check_axis_order(image, model, mask, order);
}

static void test_any_thread_count(void) {
  g_autoptr(OzModel) model = tiny_model();
  g_autoptr(OzImage) image = noise(oz_test_grid(30, 30, 45, 1.5, 1.5, 1), 1);
  int usual = omp_get_max_threads();
  omp_set_num_threads(1);
  g_autoptr(OzMask) alone = segment(image, model);
  omp_set_num_threads(5);
  g_autoptr(OzMask) together = segment(image, model);
  omp_set_num_threads(usual);
  assert_same_labels(alone, 0, together);
}

static void test_frames(void) {
  g_autoptr(OzModel) model = tiny_model();
  g_autoptr(OzImage) cine = noise(oz_test_grid(20, 20, 3, 2, 2, 5), 3);
  g_autoptr(OzMask) mask = segment(cine, model);
  void *last = g_memdup2(oz_image_frame(cine, 2).data, oz_grid_count(&cine->grid) * sizeof(gint16));
  g_autoptr(OzImage) still = oz_image_new(&cine->grid, 1, OZ_INT16, last);
  oz_image_finish(still);
  g_autoptr(OzMask) expected = segment(still, model);
  assert_same_labels(mask, 2, expected);
  g_assert_cmpint(mask->origin, ==, OZ_ORIGIN_MODEL);
  g_assert_cmpstr(mask->model, ==, "compact");
}

typedef struct {
  double latest, cancel_at;
  GCancellable *cancellable;
} Watch;

static void progress_cb(double fraction, gpointer data) {
  Watch *watch = data;
  g_assert_cmpfloat(fraction, >, watch->latest);
  g_assert_false(g_cancellable_is_cancelled(watch->cancellable));
  watch->latest = fraction;
  if (fraction > watch->cancel_at)
    g_cancellable_cancel(watch->cancellable);
}

static void test_progress_and_cancel(void) {
  g_autoptr(OzModel) model = tiny_model();
  g_autoptr(OzImage) image = noise(oz_test_grid(8, 8, 200, 2, 2, 3), 1);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  Watch watch = {0, 2, cancellable};
  OzSegmentOptions options = {.device = OZ_DEVICE_CPU, .progress = {progress_cb, &watch}};
  g_autoptr(OzMask) mask = oz_test_segment(image, model, &options, NULL, cancellable, NULL);
  g_assert_nonnull(mask);
  g_assert_cmpfloat(watch.latest, ==, 1);

  watch = (Watch){0, 0.3, cancellable};
  g_assert_null(oz_test_segment(image, model, &options, NULL, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_refusals(void) {
  g_autoptr(OzModel) model = tiny_model();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImage) microscopic = noise(oz_test_grid(8, 8, 8, 0.001, 0.001, 0.001), 1);
  g_assert_null(oz_test_segment(microscopic, model, &on_cpu, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
  g_clear_error(&error);

  g_autoptr(OzImage) image = noise(oz_test_grid(8, 8, 8, 1, 1, 1), 1);
  image->oriented = FALSE;
  g_assert_null(oz_test_segment(image, model, &on_cpu, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS);
  OzSegmentOptions anyway = {.device = OZ_DEVICE_CPU, .assume_orientation = TRUE};
  g_autoptr(OzMask) mask = oz_test_segment(image, model, &anyway, NULL, NULL, NULL);
  g_assert_false(mask->oriented);
}

static void test_unseen_scan(void) {
  g_autofree char *image_path = oz_test_shared_file("data/abdomen/imagesVal/btcv_0022.nii.gz");
  g_autofree char *truth_path = oz_test_shared_file("data/abdomen/labelsVal/btcv_0022.nii.gz");
  if (image_path == NULL || truth_path == NULL)
    return;
  g_autoptr(OzModel) model = oz_model_load("abdomen-ct", NULL);
  g_autoptr(OzImage) image = oz_io_load_image(image_path, NULL, NULL);
  g_autoptr(OzMask) truth = oz_io_load_mask(truth_path, NULL, NULL);
  g_autoptr(OzMask) mask = segment(image, model);
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, NULL, NULL, NULL, NULL);
  const OzScore *liver = &g_array_index(comparison->scores, OzScore, 5);
  g_assert_cmpstr(liver->name, ==, "Liver");
  g_assert_cmpfloat(liver->dice, >, 0.90);
  check_axis_order(image, model, mask, 29);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/segment/any-axis-order", test_any_axis_order);
  g_test_add_func("/segment/search-in-any-axis-order", test_search_in_any_axis_order);
  g_test_add_func("/segment/any-thread-count", test_any_thread_count);
  g_test_add_func("/segment/frames", test_frames);
  g_test_add_func("/segment/progress-and-cancel", test_progress_and_cancel);
  g_test_add_func("/segment/refusals", test_refusals);
  g_test_add_func("/segment/unseen-scan", test_unseen_scan);
  return g_test_run();
}
