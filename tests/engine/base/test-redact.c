/* Messages lose their names, and keep their causes. */
#include "engine/base/oz-redact.h"
#include "tests/support/oz-test.h"

static void check(const char *text, const char *expected) {
  g_autofree char *redacted =
      oz_redact(text, (const char *[]){"Doe", "17+4", NULL}, (const char *[]){"Liver", NULL});
  g_assert_cmpstr(redacted, ==, expected);
}

static void test_paths(void) {
  check("/data/Ann Lee/a scan: No such file", "No such file");
  check("/data/MRN: 12/Ann Lee.nii: The header is corrupt: too short",
        "The header is corrupt: too short");
  check("/masks: Ann Lee.nii.gz: It is empty", "It is empty");
  check("/data/\xff: It is empty", "It is empty");
  check("smb://host/Ann Lee: It is not here.", "It is not here.");
  check("Tables go to /data/Ann Lee", "Tables go to …");
  check("Several could be it: Lee, Ann.nii, b.nii (frame 2).", "Several could be it: …");
  check("Several could be it: scans/Lee, scans/Ann", "Several could be it: …");
  check("Mask: /a/Lee: Empty\nImage: Tilted", "Mask: …: Empty\nImage: Tilted");
}

static void test_slice_after_its_folder(void) {
  g_autofree char *slice = oz_test_scratch_file("Ann Lee 4"), *folder = g_path_get_dirname(slice);
  g_assert_true(g_file_set_contents(slice, "", 0, NULL));
  g_autofree char *text = g_strconcat(folder, ": Ann Lee 4: Its pixels are damaged", NULL);
  check(text, "Its pixels are damaged");
}

static void test_quotations_and_secrets(void) {
  check("“Ann: Lee” exists. “Liver” is locked", "“…” exists. “Liver” is locked");
  check("»Ann« und »Lee«", "»…« und »…«");
  check("«Ann» y «Lee»", "«…» y «…»");
  check("It is DOE’s, ID 17+4, and does not fit", "It is …’s, ID …, and does not fit");
}

static void test_causes_stay(void) {
  const char *const causes[] = {"A mask's name must end in .nii.gz, .nii or .seg.nrrd",
                                "Image: 2 slices are missing: instances 4 to 5 at 1.5 to 3.0 mm",
                                "Shard 1/4 is at 2.5 mm. Ctrl+Z brings it back."};
  for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
    check(causes[i], causes[i]);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/redact/paths", test_paths);
  g_test_add_func("/redact/slice-after-its-folder", test_slice_after_its_folder);
  g_test_add_func("/redact/quotations-and-secrets", test_quotations_and_secrets);
  g_test_add_func("/redact/causes-stay", test_causes_stay);
  return g_test_run();
}
