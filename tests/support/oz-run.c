#include "tests/support/oz-run.h"

#include "engine/base/oz-json.h"
#include "engine/io/oz-io.h"

GSubprocessLauncher *oz_run_launcher(void) {
  GSubprocessLauncher *launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *folder = oz_test_scratch_file(".");
  g_subprocess_launcher_set_cwd(launcher, folder);
  g_subprocess_launcher_setenv(launcher, "LC_ALL", "C", TRUE);
  g_subprocess_launcher_setenv(launcher, "XDG_DATA_HOME", folder, TRUE);
  return launcher;
}

GSubprocess *oz_run_start(GSubprocessLauncher *launcher, const char *arguments) {
  g_autofree char *built = g_test_build_filename(G_TEST_BUILT, "organza-cli", NULL);
  g_autofree char *program = g_canonicalize_filename(built, NULL);
  g_auto(GStrv) words = g_strsplit(arguments, " ", -1);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, program);
  g_strv_builder_addv(builder, (const char **)words);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_autoptr(GError) error = NULL;
  GSubprocess *process = g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, &error);
  g_assert_no_error(error);
  return process;
}

OzOutcome *oz_run_finish(GSubprocess *process) {
  OzOutcome *run = g_new0(OzOutcome, 1);
  g_autoptr(GError) error = NULL;
  /* This also fails on output that is not UTF-8. */
  g_subprocess_communicate_utf8(process, NULL, NULL, &run->out, &run->err, &error);
  g_assert_no_error(error);
  if (run->err != NULL) {
    g_test_message("%s", run->err);
    /* A sanitizer exits with 1, as our failures do. */
    g_assert_null(strstr(run->err, "Sanitizer"));
  }
  g_assert_true(g_subprocess_get_if_exited(process));
  run->status = g_subprocess_get_exit_status(process);
  return run;
}

OzOutcome *oz_run(const char *arguments) {
  g_autoptr(GSubprocessLauncher) launcher = oz_run_launcher();
  g_subprocess_launcher_set_flags(launcher,
                                  G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr(GSubprocess) process = oz_run_start(launcher, arguments);
  return oz_run_finish(process);
}

void oz_run_free(OzOutcome *run) {
  g_free(run->out);
  g_free(run->err);
  g_free(run);
}

JsonObject *oz_run_json(const char *arguments) {
  g_autoptr(OzOutcome) run = oz_run(arguments);
  g_assert_cmpint(run->status, ==, 0);
  JsonObject *object = oz_json_parse(run->out, strlen(run->out), NULL);
  g_assert_nonnull(object);
  return object;
}

void oz_run_assert_fails(const char *arguments, int status, const char *words) {
  g_autoptr(OzOutcome) run = oz_run(arguments);
  g_assert_cmpint(run->status, ==, status);
  g_assert_cmpstr(run->out, ==, "");
  g_assert_nonnull(strstr(run->err, words));
}

OzMask *oz_run_new_mask(int n_slices, guint16 first, guint16 second, guint16 third) {
  const guint16 row[16] = {0, first, first, first, first, 0, second, second, 0, third};
  OzGrid grid = oz_test_grid(16, 12, n_slices, 2, 3, 4);
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    labels[i] = row[i % 16];
  for (int i = 0; i < 16; i++)
    if (row[i] != 0)
      oz_mask_set_structure(mask, oz_structure_new(row[i]));
  return mask;
}

void oz_run_save(OzMask *mask, const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  g_assert_true(oz_io_save_mask(mask, path, NULL, NULL));
  oz_mask_unref(mask);
}

GBytes *oz_run_read(const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  char *data;
  gsize size;
  g_assert_true(g_file_get_contents(path, &data, &size, NULL));
  return g_bytes_new_take(data, size);
}

void oz_run_write(const char *name, const void *data, size_t size) {
  g_autofree char *path = oz_test_scratch_file(name);
  g_assert_true(g_file_set_contents(path, data, (gssize)size, NULL));
}

void oz_run_patch(const char *from, const char *to, size_t offset, const void *data, size_t size) {
  g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(oz_run_read(from));
  g_assert_cmpuint(offset + size, <=, bytes->len);
  memcpy(bytes->data + offset, data, size);
  oz_run_write(to, bytes->data, bytes->len);
}

void oz_run_assert_files(const char *names) {
  g_autofree char *folder = oz_test_scratch_file(".");
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_auto(GStrv) expected = g_strsplit(names, " ", -1);
  guint count = 0;
  for (const char *name; (name = g_dir_read_name(dir)) != NULL; count++)
    g_assert_true(g_strv_contains((const char *const *)expected, name));
  g_assert_cmpuint(count, ==, g_strv_length(expected));
}
