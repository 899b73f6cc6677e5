/* Files that other programs wrote. The expected figures are nibabel's. */
#include "tests/engine/io/oz-fixture.h"

static char *sample(const char *name) {
  g_autofree char *relative = g_build_filename("formats", name, NULL);
  return oz_test_shared_file(relative);
}

static void test_images(void) {
  const struct {
    const char *name;
    int frames;
    double min, max, spacing;
    const char *warning;
  } cases[] = {
      {"acdc/patient004_frame01.nii.gz", 1, 0, 1912, 1.367, "pixdim"},
      {"itksnap/img4d_11f.nii.gz", 11, 0, 254.018, 5.565, NULL},
      {"nibabel/anatomical.nii", 1, -610, 30393, 2, NULL},
      {"nibabel/example4d.nii.gz", 2, 0, 1162, 2, NULL},
      {"nibabel/example_nifti2.nii.gz", 2, 46, 757, 2, NULL},
      {"nibabel/functional.nii", 20, 629.826, 5571.622, 4, NULL},
      {"niivue/demos/images/minimal.nii.gz", 1, 0, 63, 3, "no orientation"},
      {"totalsegmentator/example_ct.nii.gz", 1, -1207, 3382, 3, NULL},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autofree char *path = sample(cases[c].name);
    if (path == NULL)
      return;
    g_autoptr(GError) error = NULL;
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpint(image->n_frames, ==, cases[c].frames);
    g_assert_cmpfloat_with_epsilon(image->min, cases[c].min, 1e-3);
    g_assert_cmpfloat_with_epsilon(image->max, cases[c].max, 1e-3);
    g_assert_cmpfloat_with_epsilon(oz_grid_spacing(&image->grid, 0), cases[c].spacing, 1e-3);
    oz_fixture_assert_warning(image->warnings, cases[c].warning);
  }
}

static void test_axis_orders(void) {
  g_autofree char *ras_path = sample("niivue/tests/images/nifti_space/RAS.nii.gz");
  g_autofree char *pil_path = sample("niivue/tests/images/nifti_space/PIL.nii.gz");
  if (ras_path == NULL || pil_path == NULL)
    return;
  g_autoptr(OzImage) ras = oz_io_load_image(ras_path, NULL, NULL);
  g_autoptr(OzImage) pil = oz_io_load_image(pil_path, NULL, NULL);
  OzAxes a = oz_grid_patient_axes(&ras->grid), b = oz_grid_patient_axes(&pil->grid);
  g_assert_cmpmem(a.size, sizeof a.size, b.size, sizeof b.size);
  for (int z = 0; z < a.size[2]; z++)
    for (int y = 0; y < a.size[1]; y++)
      for (int x = 0; x < a.size[0]; x++)
        g_assert_cmpfloat(oz_fixture_value(ras, oz_axes_index(&a, x, y, z)), ==,
                          oz_fixture_value(pil, oz_axes_index(&b, x, y, z)));
}

static void test_masks(void) {
  const struct {
    const char *name;
    guint structures;
    int label;
    const char *key;
  } cases[] = {
      {"niivue/demos/images/inia19-NeuroMaps.nii.gz", 724, 1605, NULL},
      {"niivue/demos/images/hippo.nii.gz", 1, 9, NULL},
      {"totalsegmentator/example_seg.nii.gz", 117, 5, "liver"},
      {"totalsegmentator/example_seg.nii.gz", 117, 64, "portal_and_splenic_vein"},
      {"totalsegmentator/example_seg_mr.nii.gz", 50, 8, "right_adrenal_gland"},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autofree char *path = sample(cases[c].name);
    if (path == NULL)
      return;
    g_autoptr(GError) error = NULL;
    g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(mask->structures->len, ==, cases[c].structures);
    g_assert_cmpstr(oz_mask_find_structure(mask, cases[c].label)->key, ==, cases[c].key);
    oz_fixture_assert_warning(mask->warnings, NULL);
  }
}

static void test_refused_as_masks(void) {
  const char *const cases[][2] = {
      {"acdc/patient004_frame01.nii.gz", "like a scan"},
      {"dicom2nifti/generic/compressed_jpeg/001_ground_truth.nii.gz", "like a scan"},
      {"totalsegmentator/example_ct.nii.gz", "not a label map"},
      {"itksnap/seg4d_11f.nii.gz", "not a label map"}, /* interpolated between its labels */
      {"itksnap/tensor_rgb.nii.gz", "not a label map"},
      {"niivue/demos/images/ct_perfusion.nii.gz", "RGB"},
      {"niivue/demos/images/mha.mha", "like a scan"},
      {"slicerio/CTChest4.nrrd", "not a label map"},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autofree char *path = sample(cases[c][0]);
    if (path == NULL)
      return;
    GError *error = NULL;
    g_assert_null(oz_io_load_mask(path, NULL, &error));
    oz_fixture_assert_error(error, path, cases[c][1]);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/samples/images", test_images);
  g_test_add_func("/samples/axis-orders", test_axis_orders);
  g_test_add_func("/samples/masks", test_masks);
  g_test_add_func("/samples/refused-as-masks", test_refused_as_masks);
  return g_test_run();
}
