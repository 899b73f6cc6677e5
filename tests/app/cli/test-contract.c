/* What each command prints when all goes well, and how it answers wrong usage. */
#include "engine/io/oz-io.h"
#include "tests/support/oz-run.h"

#define NIFTI_FORM_CODES 252

static double number(JsonObject *object, const char *name) {
  return json_object_get_double_member(object, name);
}

static JsonObject *item(JsonObject *object, const char *name, guint index) {
  return json_array_get_object_element(json_object_get_array_member(object, name), index);
}

static void assert_member(JsonObject *object, const char *name, const char *expected) {
  g_autofree char *text = json_to_string(json_object_get_member(object, name), FALSE);
  g_assert_cmpstr(text, ==, expected);
}

static void assert_prints(const char *arguments, const char *pattern) {
  g_autoptr(OzOutcome) run = oz_run(arguments);
  g_test_message("%s", run->out);
  g_assert_cmpstr(run->err, ==, "");
  g_assert_cmpint(run->status, ==, 0);
  g_assert_true(g_regex_match_simple(pattern, run->out, 0, 0));
}

static void test_help(void) {
  assert_prints("--version", "^organza-cli \\d+\\.\\d+\\.\\d+\n$");
  assert_prints("--help", "(?s)models.*info.*segment.*compare.*not a medical device");
  assert_prints("segment --help", "-m, --model MODEL");
  assert_prints("compare -h", "--keep-numbers");
}

static void test_misuse(void) {
  const char *const cases[][2] = {
      {"", "command is needed"},
      {"segmnet", "segmnet"},
      {"info", "Usage: organza-cli info IMAGE"},
      {"info a.nii b.nii", "b.nii"},
      {"info a.nii --jsn", "--jsn"},
      {"segment a.nii -o b.nii", "with -m"},
      {"segment a.nii -m abdomen-ct", "with -o"},
      {"segment a.nii -m abdomen-ct -o b.nii --device gpu", "gpu"},
      {"compare a.nii b.nii --map 1:2", "1:2"},
      {"compare a.nii b.nii --map 0=2", "0=2"},
      {"compare a.nii b.nii --map 1=65536", "1=65536"},
      {"compare a.nii b.nii --map 1=2 --map 1=3", "twice"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    oz_run_assert_fails(cases[i][0], 2, cases[i][1]);
}

static void test_devices(void) {
  assert_prints("devices", "^cpu +CPU, .*Ready\ncuda ");

  /* As when cuDNN is missing. */
  g_setenv("ORGANZA_GPU_BACKEND", "/absent/libgpu.so", TRUE);
  g_autoptr(JsonObject) json = oz_run_json("devices --json");
  assert_member(item(json, "devices", 0), "problem", "null");
  assert_member(item(json, "devices", 1), "name", "null");
  g_assert_nonnull(
      strstr(json_object_get_string_member(item(json, "devices", 1), "problem"), "libgpu.so"));

  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "a.nii");
  oz_run_assert_fails("segment a.nii -m abdomen-ct -o b.nii --device cuda --force", 1, "libgpu.so");
  oz_run_assert_files("a.nii");
  g_autoptr(OzOutcome) run = oz_run("segment a.nii -m abdomen-ct -o b.nii --force");
  g_assert_cmpint(run->status, ==, 0);
  g_assert_nonnull(strstr(run->err, "ran on the CPU instead"));
  g_unsetenv("ORGANZA_GPU_BACKEND");
}

static void test_models(void) {
  assert_prints("models", "(?s)^abdomen-ct: .*Terms.*Liver \\(6\\)");

  g_autofree char *own = oz_test_scratch_file("organza/models");
  g_assert_cmpint(g_mkdir_with_parents(own, 0700), ==, 0);
  oz_run_write("organza/models/broken.safetensors", "broken", 6);
  g_autoptr(JsonObject) json = oz_run_json("models --json");
  assert_member(item(json, "promptable_models", 0), "id", "\"click\"");
  assert_member(item(json, "models", 0), "id", "\"abdomen-ct\"");
  assert_member(item(item(json, "models", 0), "structures", 5), "key", "\"liver\"");
  JsonArray *warnings = json_object_get_array_member(json, "warnings");
  g_assert_nonnull(strstr(json_array_get_string_element(warnings, 0), "broken.safetensors"));
}

static void test_info(void) {
  OzMask *mask = oz_run_new_mask(5, 1, 300, 2);
  mask->grid.affine[0][0] = -2;
  mask->grid.affine[1][3] = 7.5;
  oz_run_save(mask, "a.nii.gz");
  g_autoptr(JsonObject) json = oz_run_json("info a.nii.gz --json");
  assert_member(json, "size", "[16,12,5]");
  assert_member(json, "spacing", "[2,3,4]");
  assert_member(json, "affine", "[[-2,0,0,0],[0,3,0,7.5],[0,0,4,0],[0,0,0,1]]");
  assert_member(json, "orientation", "\"LAS\"");
  assert_member(json, "frames", "1");
  assert_member(json, "min", "0");
  assert_member(json, "max", "300");
  assert_member(json, "warnings", "[]");
  assert_prints("info a.nii.gz", "Size +16 × 12 × 5\n");
}

static void test_compare(void) {
  oz_run_save(oz_run_new_mask(5, 1, 1, 3), "mask.nii");
  oz_run_save(oz_run_new_mask(5, 1, 2, 3), "truth.nii");
  g_autoptr(JsonObject) json = oz_run_json("compare mask.nii truth.nii --json");
  g_assert_cmpfloat_with_epsilon(number(json, "mean_dice"), 0.6, 1e-12);
  JsonObject *spilt = item(json, "structures", 0), *missed = item(json, "structures", 1);
  g_assert_cmpfloat(number(spilt, "dice"), ==, 0.8);
  g_assert_cmpfloat(number(spilt, "hd95_mm"), ==, 6);
  g_assert_cmpfloat_with_epsilon(number(spilt, "volume_ml"), 6 * 12 * 5 * 0.024, 1e-12);
  assert_member(missed, "label", "2");
  assert_member(missed, "name", "\"Label 2\"");
  assert_member(missed, "frame", "0");
  assert_member(missed, "dice", "0");
  assert_member(missed, "hd95_mm", "null");
  assert_member(missed, "precision", "null");
  assert_prints("compare mask.nii truth.nii", "(?s)Label 2 +0.0000 +- .*Mean Dice +0.6000");
}

static void test_renumbered(void) {
  oz_run_save(oz_run_new_mask(5, 1, 2, 3), "a.nii");
  oz_run_save(oz_run_new_mask(5, 3, 2, 1), "b.nii");
  oz_run_assert_fails("compare a.nii b.nii --json", 1, "  --map 1=3,3=1\n");
  assert_prints("compare a.nii b.nii --map 1=3,3=1", "Mean Dice +1.0000");
  assert_prints("compare a.nii b.nii --keep-numbers", "Mean Dice +0.3333");
}

static void test_segment(void) {
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "scan.nii");
  oz_run_assert_fails("segment scan.nii -m abdomen-ct -o mask.nii.gz", 1, "--force");
  oz_run_write("mask.nii.gz", "old", 3);
  g_autoptr(OzOutcome) run =
      oz_run("segment scan.nii -m abdomen-ct -o mask.nii.gz --device cpu --force --overwrite");
  g_assert_cmpint(run->status, ==, 0);
  g_assert_true(g_regex_match_simple("(?s)6 +Liver.* s on CPU", run->out, 0, 0));
  g_assert_nonnull(strstr(run->err, "not of the kind"));
  g_assert_null(strchr(run->err, '%'));

  g_autofree char *path = oz_test_scratch_file("mask.nii.gz");
  g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, NULL);
  OzGrid grid = oz_test_grid(16, 12, 2, 2, 3, 4);
  g_assert_true(oz_grid_equal(&mask->grid, &grid));
  g_assert_cmpstr(mask->model, ==, "abdomen-ct");
  oz_run_assert_files("scan.nii mask.nii.gz");
}

static void test_no_orientation(void) {
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "scan.nii");
  oz_run_patch("scan.nii", "scan.nii", NIFTI_FORM_CODES, (gint16[]){0, 0}, 4);
  g_autoptr(JsonObject) json = oz_run_json("info scan.nii --json");
  assert_member(json, "orientation", "null");
  oz_run_assert_fails("segment scan.nii -m abdomen-ct -o mask.nii --force", 1,
                      "--assume-orientation");
  oz_run_assert_files("scan.nii");
  g_autoptr(OzOutcome) run =
      oz_run("segment scan.nii -m abdomen-ct -o mask.nii --assume-orientation --force");
  g_assert_cmpint(run->status, ==, 0);
  oz_run_assert_files("scan.nii mask.nii");
}

static void test_foreign_paths(void) {
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "肝臓.nii");
  g_autoptr(OzOutcome) run = oz_run("segment 肝臓.nii -m abdomen-ct -o caf\xe9.nii --force");
  g_assert_cmpint(run->status, ==, 0);
  oz_run_assert_files("肝臓.nii caf\xe9.nii");
  assert_prints("info caf\xe9.nii", "16 × 12 × 2");
  oz_run_assert_fails("info печень.nii", 1, "печень.nii");
  oz_run_assert_fails("info \xff\033[2J.nii", 1, "\ufffd\ufffd[2J.nii");
}

static void test_names_stay_text(void) {
  const char *name = "肝\033[2J\x1f\n\xc2\x9b\"\\%s";
  OzMask *mask = oz_run_new_mask(2, 1, 2, 3);
  ((OzStructure *)mask->structures->pdata[0])->name = g_strdup(name);
  oz_run_save(mask, "a.nii");
  g_autoptr(OzOutcome) table = oz_run("compare a.nii a.nii"),
                       raw = oz_run("compare a.nii a.nii --json");
  g_assert_nonnull(strstr(table->out, "肝"));
  g_assert_null(strpbrk(table->out, "\033\x1f\x9b"));
  g_assert_null(strpbrk(raw->out, "\033\x1f\x9b"));
  g_autoptr(JsonObject) json = oz_run_json("compare a.nii a.nii --json");
  g_assert_cmpstr(json_object_get_string_member(item(json, "structures", 0), "name"), ==, name);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/contract/help", test_help);
  g_test_add_func("/contract/misuse", test_misuse);
  g_test_add_func("/contract/models", test_models);
  g_test_add_func("/contract/devices", test_devices);
  g_test_add_func("/contract/info", test_info);
  g_test_add_func("/contract/compare", test_compare);
  g_test_add_func("/contract/renumbered", test_renumbered);
  g_test_add_func("/contract/segment", test_segment);
  g_test_add_func("/contract/no-orientation", test_no_orientation);
  g_test_add_func("/contract/foreign-paths", test_foreign_paths);
  g_test_add_func("/contract/names-stay-text", test_names_stay_text);
  return g_test_run();
}
