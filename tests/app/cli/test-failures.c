/* Bad input, a full disk and interruptions: each exits 1, says why, and loses nothing. */
#include <fcntl.h>
#include <glib-unix.h>
#include <pty.h>
#include <sys/resource.h>

#include "tests/support/oz-run.h"

#define NIFTI_SIZES 42
#define EARLIER "an earlier mask"
#define SEGMENT "segment scan.nii -m abdomen-ct -o mask.nii --force --overwrite"

static void set_up(int n_slices) {
  oz_run_save(oz_run_new_mask(n_slices, 1, 2, 3), "scan.nii");
  oz_run_write("mask.nii", EARLIER, sizeof EARLIER);
}

static void assert_intact(const char *files) {
  g_autoptr(GBytes) mask = oz_run_read("mask.nii");
  g_assert_cmpmem(g_bytes_get_data(mask, NULL), g_bytes_get_size(mask), EARLIER, sizeof EARLIER);
  oz_run_assert_files(files);
}

static void write_half(const char *from, const char *to) {
  g_autoptr(GBytes) bytes = oz_run_read(from);
  oz_run_write(to, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes) / 2);
}

/* Spoils some bytes near the end. */
static void write_corrupt(const char *from, const char *to) {
  g_autoptr(GBytes) bytes = oz_run_read(from);
  oz_run_patch(from, to, g_bytes_get_size(bytes) - 8, "oops", 4);
}

static void copy_model(const char *name) {
  g_autofree char *path =
      g_test_build_filename(G_TEST_BUILT, "data", "models", "abdomen-ct.safetensors", NULL);
  g_autofree char *data = NULL;
  gsize size;
  g_assert_true(g_file_get_contents(path, &data, &size, NULL));
  oz_run_write(name, data, size);
}

static void assert_failed(const OzOutcome *run, const char *words) {
  g_assert_cmpint(run->status, ==, 1);
  g_assert_nonnull(strstr(run->err, words));
}

static void test_bad_images(void) {
  set_up(20);
  oz_run_save(oz_run_new_mask(20, 1, 2, 3), "corrupt.nii.gz");
  write_corrupt("corrupt.nii.gz", "corrupt.nii.gz");
  write_half("scan.nii", "short.nii");
  oz_run_patch("scan.nii", "absurd.nii", NIFTI_SIZES, (gint16[]){32000, 32000, 32000}, 6);
  oz_run_write("text.nii", "hello", 5);

  const char *const files[][2] = {{"missing.nii", "No such file"},
                                  {"short.nii", "truncated"},
                                  {"corrupt.nii.gz", "corrupt"},
                                  {"absurd.nii", "too large"},
                                  {"text.nii", "not a NIfTI"}};
  const char *const commands[] = {"info --json", "segment -m abdomen-ct -o mask.nii",
                                  "compare scan.nii"};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    for (size_t n = 0; n < G_N_ELEMENTS(commands); n++) {
      g_autofree char *arguments = g_strjoin(" ", commands[n], files[i][0], NULL);
      g_autofree char *start = g_strdup_printf("organza-cli: %s: ", files[i][0]);
      g_autoptr(OzOutcome) run = oz_run(arguments);
      assert_failed(run, start);
      g_assert_nonnull(strstr(run->err + strlen(start), files[i][1]));
      g_assert_cmpstr(run->out, ==, "");
    }
  }
  oz_run_assert_fails("compare missing.nii scan.nii", 1, "missing.nii: ");
  assert_intact("scan.nii mask.nii corrupt.nii.gz short.nii absurd.nii text.nii");
}

static void test_bad_models(void) {
  set_up(2);
  copy_model("a.safetensors");
  write_half("a.safetensors", "b.safetensors");
  write_corrupt("a.safetensors", "a.safetensors");
  oz_run_assert_fails("segment scan.nii -o mask.nii -m a.safetensors", 1,
                      "a.safetensors: The file is corrupt");
  oz_run_assert_fails("segment scan.nii -o mask.nii -m b.safetensors", 1, "b.safetensors: ");
  oz_run_assert_fails("segment scan.nii -o mask.nii -m c.safetensors", 1, "c.safetensors: ");
  oz_run_assert_fails("segment scan.nii -o mask.nii -m kidney", 1, "kidney: No such model");
  assert_intact("scan.nii mask.nii a.safetensors b.safetensors");
}

/* The image is missing, so each message shows that the output was checked first. */
static void test_bad_outputs(void) {
  oz_run_assert_fails("segment scan.nii -m abdomen-ct -o nowhere/a.nii", 1, "nowhere/a.nii: ");
  oz_run_assert_fails("segment scan.nii -m abdomen-ct -o a.png", 1, "a.png: ");
  oz_run_assert_files("");
}

static void test_inputs_are_kept(void) {
  set_up(2);
  copy_model("model.nii");
  g_autofree char *link = oz_test_scratch_file("link.nii");
  g_assert_cmpint(symlink("scan.nii", link), ==, 0);
  g_autoptr(GBytes) scan = oz_run_read("scan.nii"), model = oz_run_read("model.nii");
  oz_run_assert_fails("segment scan.nii -m abdomen-ct -o ./scan.nii", 1, "is the image");
  oz_run_assert_fails("segment scan.nii -m abdomen-ct -o link.nii", 1, "is the image");
  oz_run_assert_fails("segment scan.nii -m ./model.nii -o model.nii", 1, "is the model");
  g_autoptr(GBytes) scan_now = oz_run_read("scan.nii"), model_now = oz_run_read("model.nii");
  g_assert_true(g_bytes_equal(scan, scan_now) && g_bytes_equal(model, model_now));
}

static void test_masks_apart(void) {
  OzMask *far = oz_run_new_mask(2, 1, 2, 3);
  far->grid.affine[2][3] = 500;
  oz_run_save(far, "far.nii");
  set_up(2);
  oz_run_assert_fails("compare far.nii scan.nii", 1, "far.nii: ");
}

static void limit_file_size(gpointer unused) {
  signal(SIGXFSZ, SIG_DFL);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){200, 200});
}

static void test_full_disk(void) {
  set_up(2);
  g_autoptr(GSubprocessLauncher) launcher = oz_run_launcher();
  g_subprocess_launcher_set_flags(launcher, G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_child_setup(launcher, limit_file_size, NULL, NULL);
  g_autoptr(GSubprocess) process = oz_run_start(launcher, SEGMENT);
  g_autoptr(OzOutcome) run = oz_run_finish(process);
  assert_failed(run, "mask.nii: File too large");
  assert_intact("scan.nii mask.nii");
}

static void restore_sigpipe(gpointer unused) {
  signal(SIGPIPE, SIG_DFL);
}

static void test_result_not_written(void) {
  set_up(2);
  const char *const commands[] = {"--version", "info --help", "compare scan.nii scan.nii --json"};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(commands); i++) {
    g_autoptr(GSubprocessLauncher) launcher = oz_run_launcher();
    g_subprocess_launcher_set_flags(launcher, G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_set_child_setup(launcher, restore_sigpipe, NULL, NULL);
    if (i % 2) {
      int ends[2];
      g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));
      close(ends[0]);
      g_subprocess_launcher_take_stdout_fd(launcher, ends[1]);
    } else {
      g_subprocess_launcher_take_stdout_fd(launcher, open("/dev/full", O_WRONLY | O_CLOEXEC));
    }
    g_autoptr(GSubprocess) process = oz_run_start(launcher, commands[i / 2]);
    g_autoptr(OzOutcome) run = oz_run_finish(process);
    assert_failed(run, "standard output");
  }
}

/* Reads the terminal until it shows `words`. Fails when the program ends first. */
static void wait_for(int terminal, const char *words) {
  g_autoptr(GString) shown = g_string_new(NULL);
  while (strstr(shown->str, words) == NULL) {
    char c;
    g_assert_cmpint(read(terminal, &c, 1), ==, 1);
    g_string_append_c(shown, c);
  }
}

static void test_interrupted(gconstpointer signal_number) {
  int terminal, device;
  if (openpty(&terminal, &device, NULL, NULL, NULL) != 0) {
    g_test_skip("This system gives no terminals, as a chroot without /dev/pts");
    return;
  }
  set_up(500);
  g_autoptr(GSubprocessLauncher) launcher = oz_run_launcher();
  g_subprocess_launcher_take_stderr_fd(launcher, device);
  g_autoptr(GSubprocess) process = oz_run_start(launcher, SEGMENT);
  g_subprocess_launcher_close(launcher);

  wait_for(terminal, "Segmenting: ");
  g_subprocess_send_signal(process, GPOINTER_TO_INT(signal_number));
  wait_for(terminal, "cancelled");
  g_autoptr(OzOutcome) run = oz_run_finish(process);
  g_assert_cmpint(run->status, ==, 1);
  assert_intact("scan.nii mask.nii");
  close(terminal);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/failures/bad-images", test_bad_images);
  g_test_add_func("/failures/bad-models", test_bad_models);
  g_test_add_func("/failures/bad-outputs", test_bad_outputs);
  g_test_add_func("/failures/inputs-are-kept", test_inputs_are_kept);
  g_test_add_func("/failures/masks-apart", test_masks_apart);
  g_test_add_func("/failures/full-disk", test_full_disk);
  g_test_add_func("/failures/result-not-written", test_result_not_written);
  g_test_add_data_func("/failures/sigint", GINT_TO_POINTER(SIGINT), test_interrupted);
  g_test_add_data_func("/failures/sigterm", GINT_TO_POINTER(SIGTERM), test_interrupted);
  return g_test_run();
}
