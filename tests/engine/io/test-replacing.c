/* What saving does to the folder, and to a file that was there. */
#include "tests/engine/io/oz-fixture.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/io/oz-export.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-path.h"

#define OLD "yesterday's work"

static char *old_file(const char *name) {
  return oz_fixture_write_bytes(name, OLD, strlen(OLD));
}

static void assert_entries(int expected) {
  g_autofree char *path = oz_test_scratch_file(".");
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  int count = 0;
  while (g_dir_read_name(folder) != NULL)
    count++;
  g_assert_cmpint(count, ==, expected);
}

static void assert_untouched(const char *path) {
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_assert_cmpstr(text, ==, OLD);
  assert_entries(1);
}

static GError *try_save(const char *path, int slices, GCancellable *cancellable) {
  OzGrid grid = oz_test_grid(256, 256, slices, 1, 1, 1);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  GError *error = NULL;
  gboolean saved = oz_io_save_mask(mask, path, cancellable, &error);
  g_assert_cmpint(saved, ==, error == NULL);
  return error;
}

/* Returns the status of the file that `path` leads to. */
static struct stat assert_saves(const char *path) {
  g_assert_true(oz_export_check(&(OzExport){.path = path}, NULL));
  g_assert_null(try_save(path, 1, NULL));
  g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, NULL);
  g_assert_nonnull(mask);
  struct stat status;
  g_assert_cmpint(stat(path, &status), ==, 0);
  return status;
}

static void assert_refuses(const char *path, const char *words) {
  GError *error = NULL;
  g_assert_false(oz_export_check(&(OzExport){.path = path}, &error));
  oz_fixture_assert_error(error, path, words);
  oz_fixture_assert_error(try_save(path, 1, NULL), path, words);
}

static void test_permissions(void) {
  g_autofree char *path = oz_test_scratch_file("mask.nii.gz");
  mode_t usual = umask(027);
  g_assert_cmphex(assert_saves(path).st_mode & ALLPERMS, ==, 0640);
  const mode_t modes[] = {0600, 0664};
  for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
    g_assert_cmpint(chmod(path, modes[i]), ==, 0);
    g_assert_cmphex(assert_saves(path).st_mode & ALLPERMS, ==, modes[i]);
  }
  umask(usual);
  assert_entries(1);
}

static void test_read_only(void) {
  g_autofree char *path = old_file("mask.nii");
  g_assert_cmpint(chmod(path, 0444), ==, 0);
  assert_refuses(path, "read-only");
  assert_untouched(path);
}

static void test_links(void) {
  g_autofree char *first = oz_test_scratch_file("first.nii");
  g_autofree char *second = oz_test_scratch_file("second");
  g_autofree char *target = oz_test_scratch_file("target");
  g_assert_cmpint(symlink("second", first), ==, 0);
  g_assert_cmpint(symlink(target, second), ==, 0);
  g_assert_false(oz_path_is_same_file(first, target));
  for (int round = 0; round < 2; round++) {
    assert_saves(first);
    g_assert_true(g_file_test(first, G_FILE_TEST_IS_SYMLINK));
    g_assert_true(oz_path_is_same_file(first, target));
    assert_entries(3);
  }
  g_assert_false(oz_path_is_same_file(first, g_get_user_cache_dir()));

  unlink(target);
  g_assert_cmpint(symlink(first, target), ==, 0);
  assert_refuses(first, "symbolic links");
  unlink(target);
}

static void test_bad_targets(void) {
  g_autofree char *other_format = oz_test_scratch_file("mask.png");
  g_autofree char *nowhere = oz_test_scratch_file("absent/mask.nii");
  g_autofree char *path = oz_test_scratch_file("mask.nii");
  assert_refuses(other_format, ".nii.gz");
  assert_refuses(nowhere, "folder");
  g_assert_cmpint(mkdir(path, 0700), ==, 0);
  assert_refuses(path, "directory");
  g_assert_cmpint(rmdir(path), ==, 0);
  g_assert_cmpint(mkfifo(path, 0600), ==, 0);
  assert_refuses(path, "not a regular file");
  g_assert_cmpint(unlink(path), ==, 0);
  g_assert_true(oz_export_check(&(OzExport){.path = path}, NULL));
  assert_entries(0);
}

static void test_longest_name(void) {
  g_autofree char *name = g_strdup_printf("%0251d.nii", 0);
  g_autofree char *path = oz_test_scratch_file(name);
  assert_saves(path);
  assert_entries(1);
}

static void test_full_disk(void) {
  const struct {
    const char *name;
    rlim_t room;
  } cases[] = {{"a.nii.gz", 0}, {"a.nii.gz", 100}, {"a.nii", 100}, {"a.nii", 9 << 20}};
  struct rlimit usual;
  g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &usual), ==, 0);
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autofree char *path = old_file(cases[c].name);
    g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &(struct rlimit){cases[c].room, usual.rlim_max}), ==,
                    0);
    GError *error = try_save(path, 160, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    oz_fixture_assert_error(error, path, "too large");
    assert_untouched(path);
    unlink(path);
  }
}

static void test_cancelled(void) {
  const size_t large = 9 << 20;
  g_autofree char *path = old_file("mask.nii"), *data = g_malloc0(large);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  OzAtomicFile *file = oz_atomic_file_new(path, cancellable, NULL);
  g_assert_true(oz_atomic_file_write(file, data, 1 << 20, NULL));
  assert_untouched(path); /* so a kill would leave nothing yet */
  g_assert_true(oz_atomic_file_write(file, data, large, NULL));
  assert_entries(2);
  g_cancellable_cancel(cancellable);
  g_assert_false(oz_atomic_file_commit(file, NULL));
  oz_atomic_file_free(file);
  assert_untouched(path);

  g_autoptr(GError) error = try_save(path, 1, cancellable);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_untouched(path);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/replacing/permissions", test_permissions);
  g_test_add_func("/replacing/read-only", test_read_only);
  g_test_add_func("/replacing/links", test_links);
  g_test_add_func("/replacing/bad-targets", test_bad_targets);
  g_test_add_func("/replacing/longest-name", test_longest_name);
  g_test_add_func("/replacing/full-disk", test_full_disk);
  g_test_add_func("/replacing/cancelled", test_cancelled);
  return g_test_run();
}
