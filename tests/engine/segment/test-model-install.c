/* The user's folder of models. */
#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/segment/oz-model-install.h"
#include "tests/support/oz-run.h"

static GBytes *read_file(const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  return g_file_load_bytes(file, NULL, NULL, NULL);
}

static const char *file(const char *name) {
  char *path = oz_test_scratch_file(name);
  g_test_queue_free(path);
  return path;
}

static const char *own(const char *name) {
  char *path = g_build_filename(g_get_user_data_dir(), "organza", "models", name, NULL);
  g_test_queue_free(path);
  return path;
}

static const char *fixture(const char *name) {
  return g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", name, NULL);
}

static const char *download(const char *from, const char *name) {
  g_autoptr(GBytes) bytes = read_file(fixture(from));
  oz_run_write(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  return file(name);
}

static void assert_holds(const char *path, const char *fixture_name) {
  g_autoptr(GBytes) actual = read_file(path), expected = read_file(fixture(fixture_name));
  g_assert_true(actual != NULL && g_bytes_equal(actual, expected));
}

static int count_own(void) {
  g_autoptr(GDir) folder = g_dir_open(own(NULL), 0, NULL);
  int count = 0;
  while (folder != NULL && g_dir_read_name(folder) != NULL)
    count++;
  return count;
}

static OzModel *add(const char *path, gboolean replace, GError **error) {
  g_autofree char *id = oz_model_install_suggest_id(path, FALSE);
  return oz_model_install(path, &(OzAddOptions){.id = id, .replace = replace}, NULL, error);
}

static void test_adding_and_removing(void) {
  const char *path = download("compact.safetensors", "Lung (1).SafeTensors");
  g_autoptr(OzModel) model = add(path, FALSE, NULL), by_id = oz_model_load("Lung (1)", NULL);
  g_assert_nonnull(by_id);
  assert_holds(own("Lung (1).safetensors"), "compact.safetensors");
  g_autoptr(OzModel) again = add(own("Lung (1).safetensors"), FALSE, NULL);
  g_assert_nonnull(again);
  g_assert_cmpint(count_own(), ==, 1);

  g_autoptr(OzModel) bundled = oz_model_load("heart-mr", NULL),
                     original = oz_model_load(path, NULL);
  g_assert_false(oz_model_uninstall(bundled, NULL));
  g_assert_false(oz_model_uninstall(original, NULL));
  g_assert_true(oz_model_uninstall(model, NULL));
  g_assert_cmpint(count_own(), ==, 0);
  assert_holds(path, "compact.safetensors");
  assert_holds(own("../../Trash/files/Lung (1).safetensors"), "compact.safetensors");
}

static void test_clashes(void) {
  g_autoptr(GError) error = NULL;
  const char *namesake = download("compact.safetensors", "heart-mr.safetensors");
  g_assert_null(add(namesake, TRUE, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  g_clear_error(&error);
  g_autofree char *free_id = oz_model_install_suggest_id(namesake, TRUE);
  g_assert_cmpstr(free_id, ==, "heart-mr-2");

  /* The user has linked a file of their own into the folder. */
  const char *original = download("cine.safetensors", "original.safetensors");
  const char *newer = download("compact.safetensors", "mine.safetensors");
  g_assert_cmpint(g_mkdir_with_parents(own(NULL), 0700), ==, 0);
  g_assert_cmpint(symlink(original, own("mine.safetensors")), ==, 0);
  g_autoptr(OzModel) linked = oz_model_load("mine", NULL);
  g_assert_true(oz_model_uninstall(linked, NULL));
  assert_holds(original, "cine.safetensors");
  g_assert_cmpint(symlink(original, own("mine.safetensors")), ==, 0);
  g_assert_null(add(newer, FALSE, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  assert_holds(own("mine.safetensors"), "cine.safetensors");
  g_autoptr(OzModel) model = add(newer, TRUE, NULL);
  assert_holds(own("mine.safetensors"), "compact.safetensors");
  assert_holds(original, "cine.safetensors");
  g_assert_true(oz_model_uninstall(model, NULL));
  g_assert_cmpint(count_own(), ==, 0);
}

static void cancel_cb(double fraction, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

static void arrive_cb(double fraction, gpointer unused) {
  g_assert_true(g_file_set_contents(own("late.safetensors"), "theirs", -1, NULL));
}

static void test_failures_leave_nothing(void) {
  g_autoptr(GError) error = NULL;
  const char *path = download("compact.safetensors", "good.safetensors");
  oz_run_patch("good.safetensors", "bad.safetensors", 100000, "spoilt", 6);
  g_assert_null(add(file("bad.safetensors"), FALSE, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_CORRUPT);
  g_clear_error(&error);

  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_assert_null(
      oz_model_install(path, &(OzAddOptions){.id = "late", .progress = {cancel_cb, cancellable}},
                       cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error(&error);
  g_assert_cmpint(count_own(), ==, 0);

  g_assert_null(oz_model_install(path, &(OzAddOptions){.id = "late", .progress = {arrive_cb, NULL}},
                                 NULL, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  g_autoptr(GBytes) theirs = read_file(own("late.safetensors"));
  g_assert_cmpuint(g_bytes_get_size(theirs), ==, strlen("theirs"));
  g_assert_cmpint(g_remove(own("late.safetensors")), ==, 0);
  g_assert_cmpint(count_own(), ==, 0);
}

/* Were the weights read, their checksum would keep it out of the list. */
static void test_listing_reads_no_weights(void) {
  download("compact.safetensors", "good.safetensors");
  oz_run_patch("good.safetensors", "bad.safetensors", 100000, "spoilt", 6);
  g_assert_cmpint(g_mkdir_with_parents(own(NULL), 0700), ==, 0);
  g_assert_cmpint(g_rename(file("bad.safetensors"), own("bad.safetensors")), ==, 0);
  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) models = oz_model_list(problems);
  const OzModel *last = models->pdata[models->len - 1];
  g_assert_cmpstr(oz_model_get_card(last)->id, ==, "bad");
  g_assert_null(oz_model_load("bad", NULL));
  g_assert_true(oz_model_uninstall(last, NULL));
}

static void test_checkpoints(void) {
  const char *fold = file("results [v2]/Dataset291_Total/nnUNetTrainer__nnUNetPlans__2d/fold_0");
  g_assert_cmpint(g_mkdir_with_parents(fold, 0700), ==, 0);
  g_assert_cmpint(oz_model_install_recognise(fold), ==, OZ_MODEL_FILE_KIND_OTHER);
  g_autofree char *path = g_build_filename(fold, "checkpoint_final.pth", NULL);
  g_assert_true(g_file_set_contents(path, "PK", -1, NULL));
  for (int level = 0; level < 5; level++, *strrchr(path, '/') = '\0') {
    g_assert_cmpint(oz_model_install_recognise(path), ==, OZ_MODEL_FILE_KIND_CHECKPOINT);
  }
  g_assert_cmpint(oz_model_install_recognise(path), ==, OZ_MODEL_FILE_KIND_OTHER);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/model-install/adding-and-removing", test_adding_and_removing);
  g_test_add_func("/model-install/clashes", test_clashes);
  g_test_add_func("/model-install/failures-leave-nothing", test_failures_leave_nothing);
  g_test_add_func("/model-install/listing-reads-no-weights", test_listing_reads_no_weights);
  g_test_add_func("/model-install/checkpoints", test_checkpoints);
  return g_test_run();
}
