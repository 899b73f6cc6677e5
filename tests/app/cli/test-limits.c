/* Under a limit on its address space, each command does all of its work, or says that memory ran
 * out and leaves nothing behind. */
#include <glib/gstdio.h>
#include <sys/resource.h>

#include "tests/support/oz-run.h"

#define MEGABYTE (1 << 20)
#define MOST_MEGABYTES 2000
/* The status of a program whose libraries cannot even be loaded. */
#define NOT_STARTED 127

typedef struct {
  const char *name, *arguments;
  const char *output; /* or NULL */
  int step;           /* megabytes from one limit to the next */
} Command;

static void limit_memory(gpointer megabytes) {
  const rlim_t bytes = (rlim_t)GPOINTER_TO_INT(megabytes) * MEGABYTE;
  setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

static OzOutcome *run_within(const char *arguments, int megabytes) {
  g_autoptr(GSubprocessLauncher) launcher = oz_run_launcher();
  g_subprocess_launcher_set_flags(launcher,
                                  G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  /* The memory that a run needs must not depend on the machine's cores. */
  g_subprocess_launcher_setenv(launcher, "OMP_NUM_THREADS", "3", TRUE);
  g_subprocess_launcher_set_child_setup(launcher, limit_memory, GINT_TO_POINTER(megabytes), NULL);
  g_test_message("%d MB", megabytes);
  g_autoptr(GSubprocess) process = oz_run_start(launcher, arguments);
  return oz_run_finish(process);
}

/* Its surface is large enough to be written in several parts. */
static void save_stripes(void) {
  const OzGrid grid = oz_test_grid(128, 128, 16, 1, 1, 1);
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    labels[i] = i / 2 % 3;
  oz_mask_set_structure(mask, oz_structure_new(1));
  oz_mask_set_structure(mask, oz_structure_new(2));
  oz_run_save(mask, "stripes.nii");
}

static void test_command(gconstpointer data) {
  const Command *command = data;
#ifdef __SANITIZE_ADDRESS__
  oz_test_skip_under_sanitizer("It reserves terabytes, and cannot start under a limit");
  return;
#endif
  oz_run_save(oz_run_new_mask(2, 1, 2, 3), "scan.nii");
  save_stripes();
  g_autoptr(OzOutcome) expected = run_within(command->arguments, MOST_MEGABYTES);
  g_assert_cmpint(expected->status, ==, 0);
  g_autoptr(GBytes) whole = NULL;
  if (command->output != NULL) {
    g_autofree char *path = oz_test_scratch_file(command->output);
    whole = oz_run_read(command->output);
    g_remove(path);
  }

  int n_refusals = 0;
  for (int megabytes = 16;; megabytes += command->step) {
    g_assert_cmpint(megabytes, <, MOST_MEGABYTES);
    g_autoptr(OzOutcome) run = run_within(command->arguments, megabytes);
    if (run->status == 0)
      break;
    if (run->status == NOT_STARTED && n_refusals == 0)
      continue;
    g_assert_cmpint(run->status, ==, 1);
    g_assert_nonnull(strstr(run->err, "Not enough memory"));
    g_assert_cmpstr(run->out, ==, "");
    oz_run_assert_files("scan.nii stripes.nii");
    n_refusals++;
  }
  g_assert_cmpint(n_refusals, >, 0);
  if (whole != NULL) {
    /* A PDF holds the time, so its size can change by a few bytes; a lost font is thousands. */
    g_autoptr(GBytes) written = oz_run_read(command->output);
    g_assert_cmpfloat_with_epsilon((double)g_bytes_get_size(written),
                                   (double)g_bytes_get_size(whole), 100);
  }
}

int main(int argc, char **argv) {
  static const Command commands[] = {
      {"stl", "convert stripes.nii out.stl", "out.stl", 6},
      {"compare", "compare stripes.nii stripes.nii --json", NULL, 2},
      {"report", "report scan.nii --mask scan.nii -o out.pdf", "out.pdf", 3},
      {"segment", "segment scan.nii -m abdomen-ct --force --device cpu -o out.nii", "out.nii", 11},
  };
  oz_test_init(&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_autofree char *path = g_strconcat("/limits/", commands[i].name, NULL);
    g_test_add_data_func(path, &commands[i], test_command);
  }
  return g_test_run();
}
