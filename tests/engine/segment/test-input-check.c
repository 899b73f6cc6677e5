#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

static GPtrArray *models;

static const OzModel *bundled(const char *id) {
  for (guint i = 0; i < models->len; i++)
    if (g_str_equal(oz_model_get_card(models->pdata[i])->id, id))
      return models->pdata[i];
  g_assert_not_reached();
}

static const char *suggestion(const OzImage *image) {
  int place = oz_model_suggest(models, image);
  return place < 0 ? NULL : oz_model_get_card(models->pdata[place])->id;
}

/* Air, fat, soft tissue and a little bone, clipped and then rescaled. */
static OzImage *ct(float low, float high, double slope, double intercept) {
  const OzGrid grid = oz_test_grid(20, 20, 5, 2, 2, 5);
  const float tissues[] = {-1000, -1000, -1000, -1000, -100, -100, 40, 60, 110, 900};
  float *values = g_new(float, oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    values[i] = CLAMP(tissues[i % G_N_ELEMENTS(tissues)], low, high);
  OzImage *image = oz_image_new(&grid, 1, OZ_FLOAT32, values);
  image->voxels.slope = slope;
  image->voxels.intercept = intercept;
  oz_image_finish(image);
  return image;
}

static void assert_refused(const char *id, const OzImage *image, const char *reason) {
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_test_segment(image, bundled(id), &(OzSegmentOptions){0}, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_MISMATCH);
  g_assert_nonnull(strstr(error->message, reason));
}

static void test_values(void) {
  g_autoptr(OzImage) raw = ct(-1024, 3071, 1, 0);
  g_autoptr(OzImage) liver_window = ct(-40, 160, 1, 0);
  g_assert_cmpstr(suggestion(raw), ==, "abdomen-ct");
  g_assert_cmpstr(suggestion(liver_window), ==, "liver-tumor-ct");
  g_assert_true(oz_model_check_input(bundled("abdomen-ct"), liver_window, NULL));
  assert_refused("heart-mr", raw, "those of a CT");

  g_autoptr(OzImage) unit = ct(-125, 275, 1 / 400.0, 125 / 400.0);
  g_autoptr(OzImage) z_score = ct(-1024, 3071, 1 / 500.0, 0.8);
  g_autoptr(OzImage) bytes = ct(-125, 275, 255 / 400.0, 255 * 125 / 400.0);
  g_autoptr(OzImage) no_offset = ct(-1024, 3071, 1, 1024);
  assert_refused("abdomen-ct", unit, "rescaled");
  assert_refused("abdomen-ct", z_score, "rescaled");
  assert_refused("liver-tumor-ct", bytes, "Hounsfield");
  assert_refused("liver-tumor-ct", no_offset, "Hounsfield");
}

static void test_stated_modality(void) {
  g_autoptr(OzImage) image = ct(-1024, 3071, 1, 0);
  image->modality = g_strdup("MR");
  assert_refused("abdomen-ct", image, "is MR");
  g_assert_cmpstr(suggestion(image), ==, "heart-mr");
  memcpy(image->modality, "PT", 2);
  g_assert_null(suggestion(image));
}

static void test_overruling(void) {
  g_autoptr(OzImage) unit = ct(-125, 275, 1 / 400.0, 125 / 400.0);
  const OzSegmentOptions options = {.device = OZ_DEVICE_CPU, .force = TRUE};
  g_autoptr(OzMask) mask =
      oz_test_segment(unit, bundled("liver-tumor-ct"), &options, NULL, NULL, NULL);
  g_assert_nonnull(strstr(mask->warnings->pdata[0], "unlikely to be right"));
}

static void test_real_scans(void) {
  const char *const cases[][2] = {
      {"data/abdomen/imagesVal/btcv_0022.nii.gz", "abdomen-ct"},
      {"data/liver/imagesVal/lits_037.nii.gz", "liver-tumor-ct"},
      {"data/heart/imagesVal/patient024_frame01.nii.gz", "heart-mr"},
      {"formats/totalsegmentator/example_ct_sm.nii.gz", "abdomen-ct"},
      {"formats/niivue/tests/images/nifti_space/RAS.nii.gz", NULL},
      {"formats/slicerio/CTChest4.nrrd", NULL},
      {"formats/dcm_qa_ct/GE", NULL},
      {"data/sarcoma/imagesVal/sts_010_ct.nii.gz", NULL},
      {"data/heart/imagesVal/patient014_frame01.nii.gz", "heart-mr"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = oz_test_shared_file(cases[i][0]);
    if (path == NULL)
      return;
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
    g_assert_cmpstr(suggestion(image), ==, cases[i][1]);
  }
}

/* Its slices are made as thick as a cine's, so that only the anatomy can tell. */
static void test_abdominal_mr(void) {
  g_autofree char *path = oz_test_shared_file("formats/totalsegmentator/example_mr_sm.nii.gz");
  if (path == NULL)
    return;
  g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
  for (int times = 0; times < 2; times++) {
    g_assert_cmpint(oz_model_check_anatomy(bundled("abdomen-ct"), image), ==, OZ_ANATOMY_FITS);
    g_assert_cmpint(oz_model_check_anatomy(bundled("heart-mr"), image), ==, OZ_ANATOMY_DIFFERS);
    g_assert_cmpstr(suggestion(image), ==, "abdomen-mr");
    image->grid.affine[2][2] *= 2.7;
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  const char *const ids[] = {"abdomen-ct", "abdomen-mr", "heart-mr", "liver-tumor-ct"};
  g_autoptr(GPtrArray) loaded = models =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
    g_ptr_array_add(loaded, oz_model_load(ids[i], NULL));
  g_test_add_func("/input-check/values", test_values);
  g_test_add_func("/input-check/stated-modality", test_stated_modality);
  g_test_add_func("/input-check/overruling", test_overruling);
  g_test_add_func("/input-check/real-scans", test_real_scans);
  g_test_add_func("/input-check/abdominal-mr", test_abdominal_mr);
  return g_test_run();
}
