/* The longest stalls of the window with 5,000 cases of 13 structures, most of them reviewed by
 * three people. ORGANZA_BENCH_COHORT names a folder that keeps those cases for the next run. */
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "engine/cohort/oz-cohort-run.h"
#include "engine/cohort/oz-review-log.h"
#include "engine/os/oz-folder.h"
#include "engine/os/oz-program.h"
#include "tests/support/oz-cases.h"
#include "tests/support/oz-test-window.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define N_CASES 5000
#define N_REVIEWED 4000
#define N_STRUCTURES 13
#define N_MASKS 71
#define REST_MS 400

/* The cases */

static char *locate(const char *folder, const char *kind, int number) {
  char *path = g_strdup_printf("%s/%s/case_%d.nii.gz", folder, kind, number);
  g_assert_true(oz_folder_make_for(path, OZ_FOLDER_ORDINARY, NULL));
  return path;
}

static void write_mask(const char *path, guint seed) {
  const OzGrid grid = oz_test_grid(24, 24, 4, 2, 2, 3);
  g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (int label = 1; label <= N_STRUCTURES; label++) {
    oz_mask_set_structure(mask, oz_structure_new_for_term(label, &oz_terms[label]));
    for (int left = g_rand_int_range(rand, 60, 160); left > 0; left--)
      labels[label * 160 + left] = label;
  }
  g_assert_true(oz_io_save_mask(mask, path, NULL, NULL));
}

static void write_files(const char *folder) {
  const char *const kinds[] = {"images", "labels", "predictions"};
  const int counts[] = {1, N_MASKS, N_MASKS + 2};
  oz_cases_write_scan("scan.nii.gz", 1, 1);
  for (int kind = 0; kind < 3; kind++) {
    for (int number = 0; number < N_CASES; number++) {
      g_autofree char *path = locate(folder, kinds[kind], number);
      g_autofree char *same = locate(folder, kinds[kind], number % counts[kind]);
      if (number >= counts[kind]) {
        g_assert_cmpint(link(same, path), ==, 0);
      } else if (kind > 0) {
        write_mask(path, 1000 * kind + number);
      } else {
        g_autoptr(OzImage) image = oz_io_load_image(oz_cases_path("scan.nii.gz"), NULL, NULL);
        g_assert_true(oz_io_save_image(image, path, NULL, NULL));
      }
    }
  }
}

static void review_cb(const OzBatchReport *report, gpointer folder) {
  static const char *const authors[] = {"Ann", "Bob", "Cy"};
  g_assert_no_error((GError *)report->error);
  OzWorklistChange change = {.id = report->result->id,
                             .sets_decision = TRUE,
                             .decision =
                                 report->index % 9 == 0 ? OZ_CASE_FLAGGED : OZ_CASE_ACCEPTED,
                             .mask = report->result->files[OZ_FILE_MASK].content,
                             .comment = "The lower pole needs a second look",
                             .scan_id = report->result->scan_id};
  for (guint i = 0; report->index < N_REVIEWED && i < G_N_ELEMENTS(authors); i++) {
    change.author = authors[i];
    change.time = g_get_real_time();
    g_assert_true(oz_review_log_append(folder, &change, NULL));
  }
}

static void write_cohort(const char *folder) {
  write_files(folder);
  g_autoptr(OzWorklist) fresh = oz_worklist_open(folder, NULL);
  g_autoptr(OzWorklist) worklist = oz_worklist_change(fresh, &(OzWorklistChange){0}, NULL);
  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(worklist, NULL, NULL);
  g_auto(OzCohortRunOutcome) outcome = {0};
  const OzCohortRun run = {.mode = OZ_COHORT_RUN_RENEW,
                           .worklist = worklist,
                           .cohort = cohort,
                           .case_done = review_cb,
                           .data = worklist->folder};
  g_assert_true(oz_cohort_run(&run, &outcome, NULL, NULL));
}

/* Stalls. From one poll to the next, the window hears nothing. */

static gint64 awake_since, longest_stall;
static double busy_since, longest_busy; /* in the thread's own time, which load leaves alone */

static double cpu_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void wake(void) {
  awake_since = g_get_monotonic_time();
  busy_since = cpu_ms();
}

static int timed_poll(GPollFD *fds, guint count, int timeout) {
  longest_stall = MAX(longest_stall, g_get_monotonic_time() - awake_since);
  longest_busy = fmax(longest_busy, cpu_ms() - busy_since);
  const int ready = g_poll(fds, count, timeout);
  wake();
  return ready;
}

static OzCohortView *get_view(void) {
  return oz_cohort_view_of(OZ_FEATURE_HOST(window));
}

static gboolean is_busy(void) {
  const OzFileJobs *jobs = oz_feature_host_get_jobs(OZ_FEATURE_HOST(window));
  return jobs->opening != NULL || jobs->saving != NULL || get_view()->batch != NULL ||
         get_view()->finding != NULL || get_view()->summarising != NULL ||
         get_view()->writing_tables != NULL;
}

static void set_cb(gpointer flag) {
  *(gboolean *)flag = TRUE;
}

static void end_step(const char *name) {
  for (gboolean was_busy = TRUE; was_busy;) {
    gboolean has_rested = FALSE;
    was_busy = is_busy();
    g_timeout_add_once(REST_MS, set_cb, &has_rested);
    while (!has_rested)
      g_main_context_iteration(NULL, TRUE);
  }
  g_print("%-42s %8.1f %8.1f\n", name, (double)longest_stall / 1e3, longest_busy);
  longest_stall = 0;
  longest_busy = 0;
  wake();
}

static void act(const char *action, const char *name) {
  g_action_group_activate_action(G_ACTION_GROUP(window), action, NULL);
  end_step(name);
}

static void sort(guint place) {
  GtkColumnView *list = oz_cohort_view_get(get_view(), "case_list");
  g_autoptr(GtkColumnViewColumn) column =
      g_list_model_get_item(gtk_column_view_get_columns(list), place);
  g_autofree char *name =
      g_strconcat("Sorting by ", gtk_column_view_column_get_title(column), NULL);
  gtk_column_view_sort_by_column(list, column, GTK_SORT_ASCENDING);
  end_step(name);
}

static void scroll(double share, const char *name) {
  GtkAdjustment *adjustment =
      gtk_scrollable_get_vadjustment(oz_cohort_view_get(get_view(), "case_list"));
  gtk_adjustment_set_value(adjustment, gtk_adjustment_get_value(adjustment) +
                                           share * gtk_adjustment_get_upper(adjustment));
  end_step(name);
}

static void bench(void) {
  const char *folder = g_getenv("ORGANZA_BENCH_COHORT");
  folder = folder != NULL ? folder : oz_cases_path("cases");
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    write_cohort(folder);
  oz_test_window_create();
  gtk_window_set_default_size(GTK_WINDOW(window), 1366, 768);
  gtk_window_present(GTK_WINDOW(window));
  g_main_context_set_poll_func(NULL, timed_poll);
  g_print("%-42s %8s %8s\n", "", "stall ms", "CPU ms");
  wake();
  end_step("(The empty window)");
  oz_feature_host_open_cohort(OZ_FEATURE_HOST(window), folder);
  end_step("Opening, and reading the scores");
  scroll(0.004, "Scrolling by a page");
  scroll(0.5, "Scrolling half way");
  sort(7);
  sort(6);
  sort(1);
  act("next-unreviewed", "(Opening the first case)");
  act("accept-case", "Accepting it");
  act("remove-mark", "Removing the mark");
  act("next-unreviewed", "The next unreviewed case");
  act("cohort", "Back to the list");
  act("search-again", "Looking for changes");
  act("write-tables", "Writing the tables");
  act("close-cohort", "Closing the folder");
  gtk_window_destroy(GTK_WINDOW(window));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  oz_program_init();
  g_test_add_func("/bench/cohort", bench);
  return g_test_run();
}
