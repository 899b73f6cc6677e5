/* Replays the fuzzers' seeds and findings. A seed must be accepted, or the search from it would not
 * reach far. A finding must only do no harm. */
#include "tests/fuzz/oz-targets.h"
#include "tests/support/oz-test.h"

static void test_target(gconstpointer data) {
  const OzFuzzTarget *target = data;
  g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "fuzz", "cases", target->name, NULL);
  g_autofree char *scratch = oz_test_scratch_file("input");
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  g_assert_nonnull(listing);
  for (const char *name; (name = g_dir_read_name(listing)) != NULL;) {
    g_test_message("%s", name);
    g_autoptr(GFile) file = g_file_new_build_filename(folder, name, NULL);
    g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, NULL);
    g_assert_true(target->run(bytes, scratch) || !g_str_has_prefix(name, "seed"));
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  for (const OzFuzzTarget *target = oz_fuzz_targets; target->name != NULL; target++) {
    g_autofree char *path = g_strconcat("/fuzz/", target->name, NULL);
    g_test_add_data_func(path, target, test_target);
  }
  return g_test_run();
}
