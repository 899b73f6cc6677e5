/* Converting, and the options with which every command answers a file's questions. */
#include "engine/io/oz-export.h"
#include "engine/io/oz-io.h"
#include "tests/support/oz-run.h"

static void assert_runs(const char *arguments, const char *words) {
  g_autoptr(OzOutcome) run = oz_run(arguments);
  g_assert_cmpint(run->status, ==, 0);
  g_assert_nonnull(strstr(run->err, words));
}

static OzMask *load(const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  return oz_io_load_mask(path, NULL, NULL);
}

static void assert_labels(const char *name, guint16 first, guint16 second, guint16 third) {
  g_autoptr(OzMask) found = load(name), expected = oz_run_new_mask(2, first, second, third);
  const size_t size = oz_grid_count(&expected->grid) * sizeof(guint16);
  g_assert_true(oz_grid_equal(&found->grid, &expected->grid));
  g_assert_cmpmem(found->labels[0], size, expected->labels[0], size);
}

static void write_layers(const char *name) {
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  g_ptr_array_add(masks, oz_run_new_mask(2, 1, 2, 3));
  g_ptr_array_add(masks, oz_run_new_mask(2, 0, 1, 1));
  g_autofree char *path = oz_test_scratch_file(name);
  g_assert_true(
      oz_export_masks(&(OzExport){.path = path}, (OzMask **)masks->pdata, masks->len, NULL));
}

static void test_overlaps_are_kept(void) {
  write_layers("a.seg.nrrd");
  oz_run_write("b_layer2.nii.gz", "other", 5);
  oz_run_assert_fails("convert a.seg.nrrd b.nii.gz", 1, "b_layer2.nii.gz: Overlapping");
  for (int again = 0; again < 2; again++)
    assert_runs("convert a.seg.nrrd c.nii.gz", "c_layer2.nii.gz");
  assert_labels("c.nii.gz", 1, 2, 3);
  assert_labels("c_layer2.nii.gz", 0, 1, 1);
  assert_runs("convert a.seg.nrrd d.nii --layer 2", "");
  assert_labels("d.nii", 0, 1, 1);
  oz_run_assert_files("a.seg.nrrd b_layer2.nii.gz c.nii.gz c_layer2.nii.gz d.nii");
}

static void test_labels_and_structures(void) {
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "a.nii");
  oz_run_write("names.txt", "2 liver 1 2 3 255\n", 18);
  assert_runs("convert a.nii b.nii --labels names.txt --structure 2", "");
  assert_labels("b.nii", 0, 2, 0);
  assert_runs("convert b.nii c.csv", "");
  assert_runs("convert c.csv d.label", "");
  g_autoptr(OzOutcome) run = oz_run("info d.label");
  g_assert_nonnull(strstr(run->out, "2  #010203  liver"));
}

static void test_onto_an_image(void) {
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "scan.nii");
  OzMask *fine = oz_run_new_mask(4, 1, 2, 3);
  fine->grid.affine[2][2] = 2;
  fine->grid.affine[2][3] = -1;
  oz_run_save(fine, "fine.nii");
  assert_runs("convert fine.nii b.nii --image scan.nii", "resampled");
  assert_labels("b.nii", 1, 2, 3);
}

static void test_refusals(void) {
  const char header[] =
      "NDims = 1\nDimSize = 4\nElementType = MET_UCHAR\nElementDataFile = a.nii\n";
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "a.nii");
  oz_run_write("a.mhd", header, strlen(header));
  oz_run_write("names.txt", "2 liver\n", 8);
  oz_run_assert_fails("convert a.nii ./a.nii", 1, "part of the input");
  oz_run_assert_fails("convert a.mhd a.nii", 1, "part of the input");
  oz_run_assert_fails("convert a.nii b.png", 1, ".seg.nrrd");
  oz_run_assert_fails("convert a.nii b.dcm", 1, "--image IMAGE");
  oz_run_assert_fails("convert a.nii b.stl --structure 9", 1, "no label 9");
  oz_run_assert_fails("convert names.txt b.nii", 1, "--labels");
  oz_run_assert_fails("convert a.nii b.nii --frame -1", 2, "--frame");
  oz_run_assert_fails("convert a.nii b.nii --threshold 0,5", 2, "0.5");
  oz_run_assert_files("a.nii a.mhd names.txt");
}

/* Each exits 1 and names the option, and then succeeds with it. */
static void test_questions(void) {
  OzMask *scan = oz_run_new_mask(2, 1, 2, 3), *cine = oz_mask_new(&scan->grid, 3);
  OzMask *reset = oz_run_new_mask(2, 1, 2, 3), *far = oz_run_new_mask(2, 1, 2, 3);
  OzMask *other = oz_run_new_mask(5, 1, 2, 3);
  reset->grid = oz_test_grid(16, 12, 2, 1, 1, 1);
  far->grid.affine[2][3] = 500;
  other->grid.affine[0][0] = 1.7;
  oz_run_save(scan, "scan.nii");
  oz_run_save(cine, "cine.nii");
  oz_run_save(reset, "reset.nii");
  oz_run_save(far, "far.nii");
  oz_run_save(other, "other.nii");
  oz_run_patch("scan.nii", "soft.nii", 112, (float[]){1 / 3.0F}, sizeof(float)); /* scl_slope */

  const char *const cases[][3] = {
      {"reset.nii", "scan.nii", "--assume-geometry"}, {"far.nii", "scan.nii", "--assume-geometry"},
      {"other.nii", "scan.nii", "--trust-position"},  {"soft.nii", "scan.nii", "--threshold 0.5"},
      {"scan.nii", "cine.nii", "--frame 2"},
  };
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
    const char *const *files = cases[i / 2];
    g_autofree char *asking =
        i % 2 ? g_strdup_printf("compare %s %s --keep-numbers", files[0], files[1])
              : g_strdup_printf("convert %s out.nii --image %s", files[0], files[1]);
    g_autofree char *option = g_strndup(files[2], strcspn(files[2], " "));
    g_autofree char *answered = g_strjoin(" ", asking, files[2], NULL);
    oz_run_assert_fails(asking, 1, option);
    assert_runs(answered, "");
  }
  write_layers("a.seg.nrrd");
  oz_run_assert_fails("compare scan.nii a.seg.nrrd", 1, "--layer 2");
  g_autoptr(JsonObject) json =
      oz_run_json("compare a.seg.nrrd a.seg.nrrd --layer 2 --truth-layer 1 --keep-numbers --json");
  g_assert_cmpfloat(json_object_get_double_member(json, "mean_dice"), ==, 0);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/convert/overlaps-are-kept", test_overlaps_are_kept);
  g_test_add_func("/convert/labels-and-structures", test_labels_and_structures);
  g_test_add_func("/convert/onto-an-image", test_onto_an_image);
  g_test_add_func("/convert/refusals", test_refusals);
  g_test_add_func("/convert/questions", test_questions);
  return g_test_run();
}
