/* Segmenting and scoring a cohort, again and again, while people change its files. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/cohort/oz-cohort-run.h"
#include "tests/support/oz-cases.h"

typedef struct {
  const char *model; /* a fixture; NULL to score the masks in "masks" */
  gboolean force;
  void (*meanwhile)(GCancellable *cancellable); /* once, while the model is at the first case */

  GCancellable *cancellable;
  char outcomes[8]; /* of each case: worked on, current or failed */
  OzCohortRunOutcome end;
} Run;

static void run_clear(Run *run) {
  oz_cohort_run_outcome_clear(&run->end);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void progress_cb(double fraction, gpointer data) {
  Run *run = data;
  if (run->meanwhile != NULL)
    run->meanwhile(run->cancellable);
  run->meanwhile = NULL;
}

static void case_done_cb(const OzBatchReport *report, gpointer data) {
  ((Run *)data)->outcomes[report->index] = report->error != NULL ? 'f'
                                           : report->was_current ? 'c'
                                                                 : 'w';
}

static void evaluate(Run *run, const char *outcomes) {
  g_autoptr(OzModel) model =
      run->model != NULL ? oz_model_load(oz_cases_model(run->model), NULL) : NULL;
  const OzCohortSettings settings = {
      .source.folders = {model == NULL ? (char *)oz_cases_path("masks") : NULL, NULL,
                         (char *)oz_cases_path("in")},
      .model = model != NULL ? oz_digest_file(oz_cases_model(run->model), NULL) : 0};
  g_autoptr(OzWorklist) worklist = oz_worklist_prepare(oz_cases_path("out"), &settings, NULL);
  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(worklist, NULL, NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  const OzCohortRun whole = {
      .mode = OZ_COHORT_RUN_SHARD,
      .shard = {1, 1},
      .worklist = worklist,
      .cohort = cohort,
      .model = model,
      .options = {.device = OZ_DEVICE_CPU, .force = run->force, .progress = {progress_cb, run}},
      .case_done = case_done_cb,
      .data = run};
  run->cancellable = cancellable;
  memset(run->outcomes, 0, sizeof run->outcomes);
  run_clear(run);
  run->end = (OzCohortRunOutcome){0};
  const gboolean succeeded = oz_cohort_run(&whole, &run->end, cancellable, NULL);
  g_assert_cmpint(succeeded, ==, !g_cancellable_is_cancelled(cancellable));
  g_assert_cmpstr(run->outcomes, ==, outcomes);
}

static const OzResult *result_at(const Run *run, guint i) {
  return run->end.merged.results->pdata[i];
}

static double dice_at(const Run *run, guint i) {
  return result_at(run, i)->figures[OZ_FIGURE_DICE];
}

static OzDigest digest(const char *name) {
  return oz_digest_file(oz_cases_path(name), NULL);
}

static void write_two_cases(void) {
  oz_cases_write_scan("in/a.nii", 1, 1);
  oz_cases_write_bar("in/a_gt.nii", 12);
  oz_cases_write_scan("in/b.nii", 2, 1);
  oz_cases_write_bar("in/b_gt.nii", 20);
}

static void test_only_changes_are_redone(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  evaluate(&run, "ww");
  const OzDigest table = digest("out/results.csv"), mask = digest("out/a.nii.gz");
  oz_cases_write_scan("in/a.nii", 1, 1); /* the same bytes */
  evaluate(&run, "cc");
  g_assert_cmpuint(digest("out/results.csv"), ==, table);

  /* Another scan of the same size and date. */
  struct stat before;
  g_assert_cmpint(stat(oz_cases_path("in/a.nii"), &before), ==, 0);
  oz_cases_write_scan("in/a.nii", 3, 1);
  utimensat(AT_FDCWD, oz_cases_path("in/a.nii"),
            (struct timespec[]){before.st_atim, before.st_mtim}, 0);
  evaluate(&run, "wc");
  g_assert_cmpuint(digest("out/a.nii.gz"), !=, mask);

  const double dice = dice_at(&run, 1);
  oz_cases_write_bar("in/b_gt.nii", 3);
  evaluate(&run, "cw");
  g_assert_cmpfloat(dice_at(&run, 1), !=, dice);

  unlink(oz_cases_path("out/a.nii.gz"));
  oz_cases_write_text("out/.organza/b.scores", "[Organza]\nversion=1\n[Case]\nstatus=scored\n");
  evaluate(&run, "ww");
  run.model = "no-scar";
  evaluate(&run, "ww");
  g_assert_false(g_file_test(oz_cases_path("out/uncorrected"), G_FILE_TEST_EXISTS));
}

static void correct_a(GCancellable *unused) {
  oz_cases_write_bar("out/a.nii.gz", 12);
}

static void test_correction_is_kept_and_not_counted(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  evaluate(&run, "ww");
  const OzDigest table = digest("out/results.csv"), model_mask = digest("out/a.nii.gz");
  correct_a(NULL);
  const OzDigest correction = digest("out/a.nii.gz");
  evaluate(&run, "wc");
  g_assert_cmpuint(digest("out/results.csv"), ==, table);
  g_assert_cmpuint(digest("out/uncorrected/a.nii.gz"), ==, model_mask);
  g_assert_true(result_at(&run, 0)->has_correction);
  evaluate(&run, "cc");
  run.model = "no-scar";
  evaluate(&run, "ww");

  oz_cases_write_bar("out/uncorrected/a.nii.gz", 11);
  const OzDigest second = digest("out/uncorrected/a.nii.gz");
  evaluate(&run, "fc");
  g_assert_cmpuint(digest("out/a.nii.gz"), ==, correction);
  g_assert_cmpuint(digest("out/uncorrected/a.nii.gz"), ==, second);

  /* Nor does it count when these results are scored as masks. */
  g_assert_cmpint(rename(oz_cases_path("out"), oz_cases_path("masks")), ==, 0);
  run.model = NULL;
  evaluate(&run, "ww");
  g_assert_cmpint(result_at(&run, 0)->status, ==, OZ_STATUS_CORRECTED);
  g_assert_cmpuint(run.end.merged.summary->mean.points->len, ==, 1);
}

static void test_correction_while_the_model_runs(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  evaluate(&run, "ww");
  run.model = "no-scar";
  run.meanwhile = correct_a;
  evaluate(&run, "ww");
  oz_cases_write_bar("expected.nii.gz", 12);
  g_assert_cmpuint(digest("out/a.nii.gz"), ==, digest("expected.nii.gz"));
  g_assert_cmpfloat(dice_at(&run, 0), <, 0.9);
}

static void test_corrections_follow_their_scan(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  evaluate(&run, "ww");
  correct_a(NULL);
  oz_cases_write_bar("out/corrected/b.nii.gz", 7);
  const OzDigest a = digest("out/a.nii.gz"), b = digest("out/corrected/b.nii.gz");
  for (int round = 0; round < 2; round++) {
    oz_cases_write_scan("in/a.nii", 8, 1);
    oz_cases_write_scan("in/b.nii", 9, 1);
    evaluate(&run, "ww");
    g_assert_false(result_at(&run, 0)->has_correction);
    g_assert_cmpint(result_at(&run, 1)->has_correction, ==, round);
    g_assert_true(g_ptr_array_find_with_equal_func(
        result_at(&run, 0)->warnings,
        "A correction of another scan with this name is kept in “set-aside”.", g_str_equal, NULL));
    if (round == 0)
      oz_cases_write_bar("out/corrected/b.nii.gz", 3);
    else
      g_assert_cmpuint(digest("out/corrected/b.nii.gz"), !=, b);

    write_two_cases();
    evaluate(&run, "ww");
    g_assert_true(result_at(&run, 0)->has_correction);
    g_assert_cmpuint(digest("out/a.nii.gz"), ==, a);
    g_assert_cmpuint(digest("out/corrected/b.nii.gz"), ==, b);
  }
}

static void test_correction_is_not_scored_for_another_scan(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  evaluate(&run, "ww");
  oz_cases_write_bar("out/corrected/a.nii.gz", 7);
  oz_cases_write_bar("out/corrected/b.nii.gz", 7);
  g_assert_cmpint(symlink("out/corrected", oz_cases_path("masks")), ==, 0);
  oz_cases_write_scan("in/b.nii", 9, 1);
  run.model = NULL;
  evaluate(&run, "wf");
  g_assert_nonnull(strstr(result_at(&run, 1)->problem, "another scan"));
}

static void test_organs_beside_their_scan(void) {
  g_auto(Run) run = {0};
  oz_cases_write_scan("in/s1/ct.nii.gz", 1, 1);
  oz_cases_write_bar("in/s1/liver.nii.gz", 12);
  oz_cases_write_bar("in/s1/xyz.nii.gz", 0);
  oz_cases_write_bar("masks/s1/liver.nii.gz", 4);
  evaluate(&run, "w");
  g_assert_cmpfloat(dice_at(&run, 0), ==, 0.5);
}

static void test_cancelled_run_leaves_no_old_tables(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  evaluate(&run, "ww");
  run.model = "no-scar";
  run.meanwhile = g_cancellable_cancel;
  evaluate(&run, "");
  g_assert_cmpuint(digest("out/summary.csv"), ==, 0);
  g_assert_cmpuint(digest("out/results.csv"), ==, 0);
  run.model = "no-rope";
  evaluate(&run, "cc");
}

static void test_broken_cases(void) {
  g_auto(Run) run = {.model = "no-rope"};
  write_two_cases();
  oz_cases_write_scan("in/c.nii", 3, 1);
  evaluate(&run, "www");
  g_assert_cmpint(result_at(&run, 2)->status, ==, OZ_STATUS_NO_TRUTH);
  oz_cases_write_text("in/a.nii", "no scan");
  oz_cases_write_bar("in/b_seg.nii", 5);
  oz_cases_write_scan("in/d.nii", 4, 1);
  oz_cases_write_text("in/d_gt.nii", "no truth");
  evaluate(&run, "ffcf");
  g_assert_cmpuint(result_at(&run, 0)->rows->len + result_at(&run, 1)->rows->len, ==, 0);
  g_assert_nonnull(strstr(result_at(&run, 1)->problem, "b_gt.nii, b_seg.nii"));
  g_assert_cmpuint(digest("out/d.nii.gz"), !=, 0);
}

static void test_forced_mask_needs_force_again(void) {
  g_auto(Run) run = {.model = "cine"};
  oz_cases_write_scan("in/a.nii", 1, 1);
  evaluate(&run, "f");
  run.force = TRUE;
  evaluate(&run, "w");
  evaluate(&run, "c");
  run.force = FALSE;
  evaluate(&run, "f");
}

static void test_cine_with_truths_of_frames(void) {
  g_auto(Run) run = {0};
  oz_cases_write_scan("in/p/p_4d.nii", 1, 4);
  oz_cases_write_bar("in/p/p_frame01_gt.nii", 12);
  oz_cases_write_bar("in/p/p_frame04_gt.nii", 4);
  oz_cases_write_bar("masks/p_frame01.nii", 12);
  oz_cases_write_bar("masks/p_frame04.nii", 12);
  evaluate(&run, "w");
  const OzResultRow *rows = (const OzResultRow *)result_at(&run, 0)->rows->data;
  g_assert_cmpint(rows[0].frame, ==, 0);
  g_assert_cmpint(rows[1].frame, ==, 3);
  g_assert_cmpfloat(rows[1].figures[OZ_FIGURE_DICE], ==, 0.5);
  const OzSampleStats stats =
      oz_summary_row_get_stats(run.end.merged.summary->rows->pdata[0], OZ_FIGURE_DICE);
  g_assert_cmpuint(stats.count, ==, 1);
  g_assert_cmpfloat(stats.mean, ==, 0.75);

  /* A frame without its mask must not just drop out of the mean. */
  unlink(oz_cases_path("masks/p_frame04.nii"));
  evaluate(&run, "f");
  oz_cases_write_bar("masks/p_frame04.nii", 12);
  oz_cases_write_bar("in/p/p_frame05_gt.nii", 4);
  evaluate(&run, "f");
}

static void test_figures_are_the_metrics(void) {
  g_assert_cmpstr(oz_figure_key(OZ_FIGURE_DICE), ==, "dice");
  g_assert_cmpstr(oz_figure_key(OZ_FIGURE_HD95), ==, "hd95_mm");
  g_assert_cmpstr(oz_figure_key(OZ_FIGURE_IOU), ==, "iou");
  g_assert_cmpstr(oz_figure_key(OZ_FIGURE_RECALL), ==, "recall");
  g_assert_cmpstr(oz_figure_key(OZ_FIGURE_TRUTH_VOLUME), ==, "truth_volume_ml");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/batch/only-changes-are-redone", test_only_changes_are_redone);
  g_test_add_func("/batch/correction", test_correction_is_kept_and_not_counted);
  g_test_add_func("/batch/correction-meanwhile", test_correction_while_the_model_runs);
  g_test_add_func("/batch/other-scans", test_corrections_follow_their_scan);
  g_test_add_func("/batch/other-scans-scored", test_correction_is_not_scored_for_another_scan);
  g_test_add_func("/batch/organs-beside-scan", test_organs_beside_their_scan);
  g_test_add_func("/batch/cancelled", test_cancelled_run_leaves_no_old_tables);
  g_test_add_func("/batch/broken-cases", test_broken_cases);
  g_test_add_func("/batch/forced", test_forced_mask_needs_force_again);
  g_test_add_func("/batch/cine", test_cine_with_truths_of_frames);
  g_test_add_func("/batch/figures", test_figures_are_the_metrics);
  return g_test_run();
}
