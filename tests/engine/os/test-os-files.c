#include <gio/gio.h>
#include <glib/gstdio.h>

#include "engine/os/oz-file-lock.h"
#include "engine/os/oz-folder.h"
#include "engine/os/oz-shared-memory.h"
#include "tests/support/oz-test.h"

static char *make_file(const char *name) {
  char *path = g_build_filename(g_get_user_cache_dir(), name, NULL);
  g_assert_true(oz_folder_make_for(path, OZ_FOLDER_ORDINARY, NULL));
  g_assert_true(g_file_set_contents(path, "abcde", -1, NULL));
  return path;
}

static void test_read_past_end(void) {
  g_autofree char *path = make_file("file");
  g_autoptr(OzFile) file = oz_file_open(path);
  char bytes[8];
  const gssize count = oz_file_read_at(file, 2, bytes, sizeof bytes);
  g_assert_cmpmem(bytes, count, "cde", 3);
  g_assert_cmpint(oz_file_read_at(file, 9, bytes, sizeof bytes), ==, 0);
}

static void test_lock(void) {
  g_autofree char *path = make_file("lock");
  OzFile *first = oz_file_lock_wait(path);
  g_autoptr(OzFile) duplicate = oz_file_duplicate(first);
  g_assert_null(oz_file_lock_try(path));
  oz_file_lock_release(first);
  g_autoptr(OzFile) second = oz_file_lock_try(path);
  g_assert_nonnull(second);
  g_unlink(path);
  OzFileInfo info;
  g_assert_true(oz_file_get_info(duplicate, &info));
  g_assert_true(info.is_removed);
}

static void test_folder_is_named(void) {
  g_autofree char *path = make_file("file"), *below = g_build_filename(path, "below", NULL);
  g_autoptr(GError) error = NULL;
  g_assert_false(oz_folder_make(below, OZ_FOLDER_PRIVATE, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY);
  g_assert_true(g_str_has_prefix(error->message, below));
}

static void test_match(void) {
  g_free(make_file("a[1]/fold_0/best.pth"));
  g_free(make_file("a[1]/.hidden/last.pth"));
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "a[1]", NULL);
  g_assert_true(oz_folder_has_match(folder, "fold_*/*.pth"));
  g_assert_false(oz_folder_has_match(folder, "*.pth"));
  g_assert_false(oz_folder_has_match(folder, "*/last.pth"));
}

static void test_shared_memory(void) {
  OzSharedMemory *memory = oz_shared_memory_new(NULL);
  g_assert_true(oz_shared_memory_resize(memory, 4, NULL));
  g_autoptr(GBytes) mapping = oz_shared_memory_map(memory, 4, NULL);
  g_assert_true(oz_shared_memory_write(memory, 1, "ab", 2, NULL));
  char bytes[8];
  g_assert_false(oz_shared_memory_read(memory, 0, bytes, sizeof bytes, NULL));
  oz_shared_memory_free(memory);
  g_assert_cmpmem(g_bytes_get_data(mapping, NULL), 4, "\0ab", 4);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/file/read-past-end", test_read_past_end);
  g_test_add_func("/file/lock", test_lock);
  g_test_add_func("/folder/named-in-error", test_folder_is_named);
  g_test_add_func("/folder/match", test_match);
  g_test_add_func("/shared-memory/outlives", test_shared_memory);
  return g_test_run();
}
