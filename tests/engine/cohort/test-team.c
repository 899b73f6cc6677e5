/* Several annotators in one folder of results. */
#include <glib/gstdio.h>
#include <stdio.h>

#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-correction-history.h"
#include "engine/cohort/oz-correction.h"
#include "engine/cohort/oz-final-mask.h"
#include "engine/cohort/oz-review-case.h"
#include "engine/cohort/oz-state-file.h"
#include "tests/support/oz-cases.h"

#define N_SAVES 200
#define N_CASES 5
#define SCAN_ID 7

static const char *program;

/* The file system of many a shared folder grants every lock. This takes the place of the C
 * library's, so nothing here can rest on one. */
int flock(int file, int operation);
int flock(int file, int operation) {
  return 0;
}

static OzWorklist *change(OzWorklist *worklist, const char *author, OzWorklistChange what) {
  g_autoptr(OzWorklist) former = worklist;
  g_autoptr(GError) error = NULL;
  g_assert_true(oz_annotator_use_name(author, NULL));
  what.id = "a";
  what.scan_id = what.scan_id != 0 ? what.scan_id : SCAN_ID;
  OzWorklist *changed = oz_worklist_change(former, &what, &error);
  g_assert_no_error(error);
  return changed;
}

static OzWorklistChange mark(OzReviewDecision decision) {
  return (OzWorklistChange){.sets_decision = TRUE, .decision = decision};
}

static void test_each_has_a_mark_and_a_comment(void) {
  const gint64 start = g_get_real_time();
  g_autoptr(OzWorklist) list = oz_worklist_load(oz_cases_path("out"), NULL);
  list = change(list, "Ann", mark(OZ_CASE_FLAGGED));
  list = change(list, "Ann", (OzWorklistChange){.comment = "dra"});
  list = change(list, "Bob", (OzWorklistChange){.comment = "fine; 50%"});
  list = change(list, "Ann", (OzWorklistChange){.comment = "drain?"});
  list = change(list, "Bob", mark(OZ_CASE_ACCEPTED));
  g_autoptr(OzWorklist) read = oz_worklist_load(oz_cases_path("out"), NULL);
  const OzReview *review = oz_worklist_get_review(read, "a", SCAN_ID);
  g_assert_cmpstr(review->comment, ==, "Bob: fine; 50%; Ann: drain?");
  g_assert_cmpint(review->decision, ==, OZ_CASE_ACCEPTED);
  g_assert_cmpstr(review->mark->author, ==, "Bob");
  g_assert_cmpint(review->mark->time, >=, start);

  list = change(list, "Bob", mark(OZ_CASE_UNREVIEWED));
  g_assert_cmpint(oz_worklist_get_review(list, "a", SCAN_ID)->decision, ==, OZ_CASE_FLAGGED);
}

static void test_a_slow_clock_still_has_the_last_word(void) {
  oz_cases_write_text("out/reviews/fast.ini", "[Organza]\nversion=2\n[Change 1]\ncase=a\nscan=7\n"
                                              "time=2999-01-01T00:00:00Z\nverdict=flagged\n");
  g_autoptr(OzWorklist) list =
      change(oz_worklist_load(oz_cases_path("out"), NULL), "Ann", mark(OZ_CASE_ACCEPTED));
  g_assert_cmpint(oz_worklist_get_review(list, "a", SCAN_ID)->decision, ==, OZ_CASE_ACCEPTED);
}

static void test_released_reviews_stay_beside_new_ones(void) {
  oz_cases_write_text("out/worklist.ini",
                      "[Organza]\nversion=1\n[Settings]\nscans=../in\n[Case a]\n"
                      "verdict-0000000000000007=flagged\ncomment-0000000000000007=old\n");
  g_autoptr(OzWorklist) list = change(oz_worklist_load(oz_cases_path("out"), NULL), "Ann",
                                      (OzWorklistChange){.comment = "new"});
  const OzReview *review = oz_worklist_get_review(list, "a", SCAN_ID);
  g_assert_cmpstr(review->comment, ==, "old; Ann: new");
  g_assert_cmpint(review->decision, ==, OZ_CASE_FLAGGED);
  g_autofree char *text = oz_cases_read_text("out/worklist.ini");
  g_assert_nonnull(strstr(text, "version=2"));
}

static void test_any_name_stays_within_its_folder(void) {
  g_assert_true(oz_annotator_use_name(" ../Jo\nse\xcc\x81. ", NULL));
  g_autofree char *place = oz_annotator_masks_get_place(oz_annotator_get_name());
  g_assert_cmpstr(place, ==, "annotators/%2E.%2FJo sé%2E");
  g_autofree char *long_name = g_strnfill(300, 'x');
  g_assert_false(oz_annotator_use_name(long_name, NULL));
}

/* Corrections */

/* Its first voxels spell the number. */
static OzMask *make_mask(guint number) {
  const OzGrid grid = oz_test_grid(24, 24, 4, 2, 2, 3);
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (int bit = 0; bit < 32; bit++)
    labels[bit] = number >> bit & 1;
  oz_mask_set_structure(mask, oz_structure_new(1));
  return mask;
}

static guint read_number(const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, &error);
  g_assert_no_error(error);
  guint number = 0;
  for (int bit = 0; bit < 32; bit++)
    number |= (guint)mask->labels[0][bit] << bit;
  return number;
}

static OzWorklist *save(OzWorklist *worklist, const char *author, const char *id, OzDigest scan_id,
                        guint number) {
  g_autoptr(OzWorklist) former = worklist;
  g_assert_true(oz_annotator_use_name(author, NULL));
  g_autofree char *place = oz_annotator_masks_get_place(oz_annotator_claim_author(former->folder));
  g_autoptr(OzMask) mask = make_mask(number);
  g_autoptr(GError) error = NULL;
  OzWorklist *changed = oz_correction_store(former, id, scan_id, place, mask, &error);
  g_assert_no_error(error);
  return changed;
}

/* As if another user's settings were in use. */
static void become_unnamed(const char *digits) {
  g_autofree char *path =
      g_build_filename(g_get_user_config_dir(), "organza", "annotator.ini", NULL);
  g_autoptr(GKeyFile) keys = oz_state_file_new();
  g_autofree char *name = g_strconcat("Unnamed ", digits, NULL);
  oz_state_file_set_text(keys, "Annotator", "unnamed", name);
  g_assert_true(oz_state_file_save(keys, path, NULL) && oz_annotator_use_name("", NULL));
}

static void assert_saved_to(const OzCase *open_case, const char *expected) {
  g_autofree char *path = oz_correction_choose_path(open_case, &(OzMaskLayer){0});
  g_assert_cmpstr(path, ==, oz_cases_path(expected));
}

static void test_two_without_names_stay_apart(void) {
  oz_cases_write_scan("in/a.nii", 1, 1);
  become_unnamed("1");
  g_autoptr(OzWorklist) list = oz_worklist_open(oz_cases_path("in"), NULL);
  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(list, NULL, NULL);
  /* Both have it open before either has stored anything. */
  g_autoptr(OzReviewCase) opened = oz_review_case_new(cohort->cases->pdata[0], list, NULL, NULL);
  assert_saved_to(opened->open_case, "in/organza-results/corrected/a.nii.gz");
  list = change(save(list, "", "a", SCAN_ID, 11), "", (OzWorklistChange){.comment = "first"});
  become_unnamed("2");
  assert_saved_to(opened->open_case, "in/organza-results/annotators/Unnamed 2/a.nii.gz");
  list = change(save(list, "", "a", SCAN_ID, 22), "", (OzWorklistChange){.comment = "second"});
  g_assert_cmpuint(read_number(oz_cases_path("in/organza-results/corrected/a.nii.gz")), ==, 11);
  g_assert_cmpstr(oz_worklist_get_review(list, "a", SCAN_ID)->comment, ==,
                  "first; Unnamed 2: second");
  become_unnamed("1");
  assert_saved_to(opened->open_case, "in/organza-results/corrected/a.nii.gz");
}

static void test_a_correction_keeps_to_its_scan(void) {
  oz_cases_write_scan("in/a.nii", 1, 1);
  g_autoptr(OzWorklist) list = oz_worklist_open(oz_cases_path("in"), NULL);
  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(list, NULL, NULL);
  list = save(save(list, "Ann", "a", 1, 11), "Ann", "a", 2, 22);
  for (OzDigest scan_id = 1; scan_id <= 3; scan_id++) {
    g_autoptr(GPtrArray) masks =
        oz_annotator_masks_list(cohort->cases->pdata[0], list, &(OzCaseOutputs){0}, scan_id);
    g_assert_cmpuint(masks->len, ==, scan_id < 3);
    if (scan_id < 3)
      g_assert_cmpuint(read_number(((OzAnnotatorMask *)masks->pdata[0])->path), ==, 11 * scan_id);
  }
}

static void test_a_released_correction_outlives_a_save(void) {
  oz_cases_write_bar("out/corrected/a.nii.gz", 3);
  const OzDigest old = oz_digest_file(oz_cases_path("out/corrected/a.nii.gz"), NULL);
  oz_worklist_unref(save(oz_worklist_load(oz_cases_path("out"), NULL), "", "a", SCAN_ID, 5));
  g_autofree char *kept = oz_correction_history_find(oz_cases_path("out"), "a", old);
  g_assert_cmpuint(oz_digest_file(kept, NULL), ==, old);
  g_assert_cmpuint(read_number(oz_cases_path("out/corrected/a.nii.gz")), ==, 5);
}

static void test_the_group_can_write_what_is_made(void) {
  g_assert_cmpint(g_mkdir(oz_cases_path("team"), 0700), ==, 0);
  g_assert_cmpint(g_chmod(oz_cases_path("team"), 0770), ==, 0);
  oz_worklist_unref(save(oz_worklist_load(oz_cases_path("team/out"), NULL), "Ann", "a", 1, 5));
  const char *const names[] = {"team/out/reviews", "team/out/history/a", "team/out/annotators",
                               "team/out/worklist.ini", "team/out/.organza/lock"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    GStatBuf status;
    g_assert_cmpint(g_stat(oz_cases_path(names[i]), &status), ==, 0);
    g_assert_cmpint(status.st_mode & 060, ==, 060);
  }
}

/* Two processes */

/* Acknowledges each save by printing its number. It never ends by itself. */
static int save_until_killed(const char *folder, const char *author, guint first) {
  OzWorklist *list = oz_worklist_load(folder, NULL);
  for (guint number = first; list != NULL; number++) {
    g_autofree char *id = g_strdup_printf("c%u", number % N_CASES);
    list = save(list, author, id, SCAN_ID, number);
    printf("%u\n", number);
    (void)fflush(stdout);
  }
  return 1;
}

typedef struct {
  const char *author;
  guint first;
  GArray *acknowledged; /* guint */
} Saver;

static gboolean read_acknowledgement(GDataInputStream *lines, Saver *saver) {
  g_autofree char *line = g_data_input_stream_read_line(lines, NULL, NULL, NULL);
  if (line != NULL)
    g_array_append_vals(saver->acknowledged, &(guint){(guint)g_ascii_strtoull(line, NULL, 10)}, 1);
  return line != NULL;
}

static gpointer run_saver(gpointer data) {
  Saver *saver = data;
  g_autoptr(GRand) rand = g_rand_new_with_seed(saver->first);
  for (guint first = saver->first; saver->acknowledged->len < N_SAVES; first += 10000) {
    g_autofree char *number = g_strdup_printf("%u", first);
    g_autoptr(GSubprocess) child =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, program, "--save",
                         oz_cases_path("out"), saver->author, number, NULL);
    g_autoptr(GDataInputStream) lines =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(child));
    for (int left = g_rand_int_range(rand, 1, 15); left > 0; left--)
      g_assert_true(read_acknowledgement(lines, saver));
    /* So that the kill falls anywhere within a save. */
    for (volatile int spins = g_rand_int_range(rand, 0, 3000000); spins > 0; spins--)
      continue;
    g_subprocess_force_exit(child);
    while (read_acknowledgement(lines, saver))
      continue;
    g_assert_true(g_subprocess_wait(child, NULL, NULL));
  }
  return NULL;
}

/* The numbers of all the masks in the history. */
static GHashTable *read_history(void) {
  GHashTable *numbers = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < N_CASES; i++) {
    g_autofree char *folder = g_strdup_printf("%s/c%u", oz_cases_path("out/history"), i);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(names)) != NULL;) {
      g_autofree char *path = g_build_filename(folder, name, NULL);
      if (name[0] != '.')
        g_hash_table_add(numbers, GUINT_TO_POINTER(read_number(path)));
    }
  }
  return numbers;
}

static void check_saver(const Saver *saver, const OzWorklist *list, GHashTable *history,
                        gboolean has_own_place) {
  guint counts[N_CASES] = {0}, last[N_CASES] = {0};
  for (guint i = 0; i < saver->acknowledged->len; i++) {
    const guint number = g_array_index(saver->acknowledged, guint, i);
    g_assert_true(g_hash_table_contains(history, GUINT_TO_POINTER(number)));
    counts[number % N_CASES]++;
    last[number % N_CASES] = number;
  }
  for (guint i = 0; i < N_CASES; i++) {
    g_autofree char *id = g_strdup_printf("c%u", i);
    const OzReview *review = oz_worklist_get_review(list, id, SCAN_ID);
    guint n_logged = 0;
    for (guint n = 0; n < review->changes->len; n++)
      n_logged +=
          g_str_equal(((OzWorklistChange *)review->changes->pdata[n])->author, saver->author);
    g_assert_cmpuint(n_logged, >=, counts[i]);
    g_assert_cmpint(review->decision, ==, OZ_CASE_CORRECTED);
    if (!has_own_place)
      continue;
    g_autofree char *path =
        g_strdup_printf("%s/annotators/%s/%s.nii.gz", list->folder, saver->author, id);
    g_assert_cmpuint(read_number(path), >=, last[i]);
    g_assert_cmpuint(read_number(path) / 100000000, ==, saver->first / 100000000);
  }
}

/* Without names, and with the same settings, both write the very same files. */
static void test_killed_savers_lose_nothing(gconstpointer have_names) {
  Saver savers[] = {{have_names ? "Ann" : "", 100000000, g_array_new(FALSE, FALSE, sizeof(guint))},
                    {have_names ? "Bob" : "", 200000000, g_array_new(FALSE, FALSE, sizeof(guint))}};
  oz_cases_path("out");
  GThread *other = g_thread_new("saver", run_saver, &savers[1]);
  run_saver(&savers[0]);
  g_thread_join(other);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzWorklist) list = oz_worklist_load(oz_cases_path("out"), &error);
  g_assert_no_error(error);
  g_assert_cmpuint(list->n_changes, >=, savers[0].acknowledged->len + savers[1].acknowledged->len);
  g_autoptr(GHashTable) history = read_history();
  for (size_t i = 0; i < G_N_ELEMENTS(savers); i++) {
    check_saver(&savers[i], list, history, have_names != NULL);
    g_array_unref(savers[i].acknowledged);
  }
}

/* Where masks are proposed */

static void test_no_mask_among_scans(void) {
  const char *const paths[][2] = {
      {"set/imagesTs/a_0000.nii.gz", "set/a_0000_mask.nii.gz"},
      {"set/images/p1/ct.nii.gz", "set/p1_ct_mask.nii.gz"},
      {"set/mine/b_0000.nii", "set/b_0000_mask.nii.gz"},
      {"set/p1/ct.nii", "set/p1/ct_mask.nii.gz"},
      {"set/livers/one.nii", "set/livers_one_mask.nii.gz"},
      {"set/p2/p2_t1.nii", "set/p2_t1_mask.nii.gz"},
      {"set/p2/later/t1.nii", "set/p2/later/t1_mask.nii.gz"},
  };
  oz_cases_write_scan("set/p1/ct_gt.nii", 1, 1);
  oz_cases_write_scan("set/p1/._ct.nii", 1, 1);
  g_autoptr(OzMask) mask = make_mask(1);
  g_assert_true(oz_io_save_mask(mask, oz_cases_path("set/p1/liver.nii"), NULL, NULL));
  oz_cases_write_scan("set/livers/two.nii.gz", 1, 1);
  oz_cases_write_scan("set/p2/p2_t2.nii", 1, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    oz_cases_write_scan(paths[i][0], 1, 1);
    g_autoptr(OzCase) open_case = oz_case_open(oz_cases_path(paths[i][0]), NULL, NULL, NULL);
    g_autofree char *path = oz_correction_suggest_mask_path(open_case);
    g_assert_cmpstr(path, ==, oz_cases_path(paths[i][1]));
  }
}

int main(int argc, char **argv) {
  if (argc == 5 && g_str_equal(argv[1], "--save"))
    return save_until_killed(argv[2], argv[3], (guint)g_ascii_strtoull(argv[4], NULL, 10));
  program = argv[0];
  oz_test_init(&argc, &argv);
  g_test_add_func("/team/marks-and-comments", test_each_has_a_mark_and_a_comment);
  g_test_add_func("/team/slow-clock", test_a_slow_clock_still_has_the_last_word);
  g_test_add_func("/team/released-reviews", test_released_reviews_stay_beside_new_ones);
  g_test_add_func("/team/names", test_any_name_stays_within_its_folder);
  g_test_add_func("/team/unnamed", test_two_without_names_stay_apart);
  g_test_add_func("/team/other-scan", test_a_correction_keeps_to_its_scan);
  g_test_add_func("/team/released-correction", test_a_released_correction_outlives_a_save);
  g_test_add_func("/team/permissions", test_the_group_can_write_what_is_made);
  g_test_add_data_func("/team/killed/named", "", test_killed_savers_lose_nothing);
  g_test_add_data_func("/team/killed/unnamed", NULL, test_killed_savers_lose_nothing);
  g_test_add_func("/team/no-mask-among-scans", test_no_mask_among_scans);
  return g_test_run();
}
