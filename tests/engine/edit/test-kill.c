/* A user works and saves, and is killed. Every step that was acknowledged must come back. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/io/oz-io.h"
#include "tests/engine/edit/oz-disk.h"
#include "tests/engine/edit/oz-test-editor.h"
#include "tests/support/oz-test.h"

#define N_KILLS 200
#define N_SEEDS 10
#define N_STEPS 30
#define SAVE_EVERY 4

static gboolean is_save(int step) {
  return step % SAVE_EVERY == SAVE_EVERY - 1;
}

/* Each place in the list of masks has a file, which is saved over time and again. */
static void save_first_unsaved(OzTestEditor *test) {
  for (guint i = 0; i < test->open_case->layers->len; i++) {
    OzMaskLayer *layer = test->open_case->layers->pdata[i];
    g_autofree char *name = g_strdup_printf("mask%u.nii.gz", i);
    if (oz_case_holds_work(test->open_case, layer)) {
      g_assert_true(oz_test_editor_save(test, layer, name, NULL));
      return;
    }
  }
}

static void take_step(OzTestEditor *test, int step) {
  const int choice = g_rand_int_range(test->random, 0, 10);
  if (is_save(step))
    save_first_unsaved(test);
  else if (choice < 2)
    g_assert_true(oz_editor_undo(test->editor, NULL));
  else if (choice < 3)
    g_assert_true(oz_editor_redo(test->editor, NULL));
  else
    oz_test_editor_do_anything(test);
}

/* Prints a byte for each step that it has finished. From step `fatal` on it counts `n_calls` to its
 * death, unless that is negative; two steps later it waits to be killed. */
static int run_victim(const char *folder, int seed, int fatal, int n_calls) {
  g_autoptr(OzTestEditor) test = oz_test_editor_new(folder, 1 + seed % 2, seed, TRUE);
  for (int step = 0; step < fatal + 2; step++) {
    if (step == fatal)
      oz_disk_kill_after(n_calls);
    take_step(test, step);
    putchar('.');
    fflush(stdout);
  }
  if (n_calls >= 0)
    raise(SIGKILL);
  return pause();
}

/* What a case is like after some step. */
typedef struct {
  char *digest;
  gboolean is_unsaved;
  GHashTable *files; /* the digest of each saved mask, by its file's name */
} Moment;

static void moment_free(gpointer data) {
  Moment *moment = data;
  g_free(moment->digest);
  g_hash_table_unref(moment->files);
  g_free(moment);
}

static Moment *moment_new(const OzCase *open_case) {
  Moment *moment = g_new(Moment, 1);
  *moment = (Moment){oz_test_editor_digest_case(open_case), oz_case_is_unsaved(open_case),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  for (guint i = 0; i < open_case->layers->len; i++) {
    const OzMaskLayer *layer = open_case->layers->pdata[i];
    if (layer->path != NULL)
      g_hash_table_insert(moment->files, g_path_get_basename(layer->path),
                          oz_test_editor_digest_mask(layer->on_image));
  }
  return moment;
}

/* The same user, undisturbed and without a journal. */
static GPtrArray *rehearse(const char *folder, int seed) {
  GPtrArray *moments = g_ptr_array_new_with_free_func(moment_free);
  g_autoptr(OzTestEditor) test = oz_test_editor_new(folder, 1 + seed % 2, seed, FALSE);
  for (int step = 0; step < N_STEPS + 3; step++) {
    g_ptr_array_add(moments, moment_new(test->open_case));
    take_step(test, step);
  }
  return moments;
}

/* Returns the number of steps that were acknowledged. */
static int kill_victim(const char *folder, int seed, int fatal, int n_calls, int microseconds) {
  g_autofree char *numbers = g_strdup_printf("%d %d %d", seed, fatal, n_calls);
  const char *arguments[] = {"/proc/self/exe", "--victim", folder, numbers, NULL};
  GPid victim;
  int output, status, n_done = 0;
  g_assert_true(g_spawn_async_with_pipes(NULL, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                         NULL, NULL, &victim, NULL, &output, NULL, NULL));
  for (char byte; read(output, &byte, 1) == 1;) {
    if (++n_done == fatal && n_calls < 0) {
      g_usleep(microseconds);
      kill(victim, SIGKILL);
    }
  }
  close(output);
  g_assert_cmpint(waitpid(victim, &status, 0), ==, victim);
  g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  return n_done;
}

/* NULL when there is no such file. One that is there must be whole. */
static char *digest_file(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return NULL;
  g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, NULL);
  g_assert_nonnull(mask);
  return oz_test_editor_digest_mask(mask);
}

static gboolean files_hold(const Moment *moment, const char *folder) {
  GHashTableIter iter;
  gpointer name, expected;
  gboolean hold = !moment->is_unsaved;
  g_hash_table_iter_init(&iter, moment->files);
  while (g_hash_table_iter_next(&iter, &name, &expected)) {
    g_autofree char *found = digest_file(folder, name);
    hold &= g_strcmp0(found, expected) == 0;
  }
  return hold;
}

static void test_killed(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  int n_recovered = 0, n_in_saves = 0;
  for (int seed = 0; seed < N_SEEDS; seed++) {
    g_autofree char *name = g_strdup_printf("%d", seed), *root = oz_test_scratch_file(name);
    g_autoptr(GPtrArray) moments = rehearse(root, seed);
    for (int i = 0; i < N_KILLS / N_SEEDS; i++) {
      g_autofree char *folder = g_strdup_printf("%s/%d", root, i);
      const int fatal = g_rand_int_range(random, 1, N_STEPS);
      const int n_calls = i % 2 == 0 ? g_rand_int_range(random, 0, 3) : -1;
      const int n_done =
          kill_victim(folder, seed, fatal, n_calls, g_rand_int_range(random, 0, 800));

      /* The step that was under way may have got through. */
      const Moment *before = moments->pdata[n_done], *after = moments->pdata[n_done + 1];
      const gboolean is_saved = files_hold(before, folder) | files_hold(after, folder);
      g_autoptr(OzCase) recovered = oz_test_editor_recover(folder, NULL, NULL);
      g_autofree char *digest = recovered != NULL ? oz_test_editor_digest_case(recovered) : NULL;
      if (recovered == NULL)
        g_assert_true(is_saved);
      else if (!g_str_equal(digest, after->digest))
        g_assert_cmpstr(digest, ==, before->digest);
      /* Where the other kills land depends on the machine's speed. */
      n_recovered += n_calls >= 0 && recovered != NULL;
      n_in_saves += n_calls >= 0 && n_done < fatal + 2 && is_save(n_done);
    }
  }
  g_test_message("Of the counted kills, %d left a journal and %d fell within a save", n_recovered,
                 n_in_saves);
  g_assert_cmpint(n_recovered, >, 45);
  g_assert_cmpint(n_in_saves, >, 10);
}

int main(int argc, char **argv) {
  if (argc == 4 && g_str_equal(argv[1], "--victim")) {
    char *next = argv[3];
    const int seed = (int)strtol(next, &next, 10), fatal = (int)strtol(next, &next, 10);
    return run_victim(argv[2], seed, fatal, (int)strtol(next, NULL, 10));
  }
  oz_test_init(&argc, &argv);
  g_test_add_func("/edit/killed-at-random", test_killed);
  return g_test_run();
}
