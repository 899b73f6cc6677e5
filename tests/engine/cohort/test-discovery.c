/* Which files make up which case. Pairing goes by names, so the files here are empty. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/cohort/oz-cohort-case-load.h"
#include "tests/support/oz-cases.h"

typedef struct {
  const char *name;
  const char *files; /* ".nii.gz" follows each that has no dot */
  const char *folders[OZ_N_FILE_KINDS];
  const char *expected; /* id=truth|mask, with "?" after what is in doubt, and "!" for each stray */
} Layout;

#define WHOLE                                                                                      \
  { NULL, NULL, "." }

static const Layout layouts[] = {
    {"decathlon",
     "imagesTr/la_3 imagesTr/la_10 imagesTr/._la_3.nii.gz imagesTs/la_1 labelsTr/la_3 "
     "labelsTr/la_10 dataset.json",
     WHOLE, "la_1=| la_3=labelsTr/la_3| la_10=labelsTr/la_10|"},
    {"nnunet",
     "imagesTr/a_0000 imagesTr/b_7_0000 labelsTr/a labelsTr/b_7",
     {NULL, "labelsTr", "imagesTr"},
     "a=a| b_7=b_7|"},
    {"numbers-are-no-channels", "images/c_0000 images/c_0001 labels/c_0000 labels/c_0001", WHOLE,
     "c_0000=labels/c_0000| c_0001=labels/c_0001|"},
    {"nor-without-truths", "c_0000 c_0001", WHOLE, "c_0000=| c_0001=|"},
    {"channels", "images/p1_0000 images/p1_0001 labels/p1", WHOLE, "p1?=labels/p1|"},
    {"chosen-channel", "images/p1_0000 images/p1_0001 labels/p1", WHOLE, "p1=labels/p1|"},
    {"suffixes", "a a_gt a_mask b B_gt b_SEG.nrrd b_pred c c.seg.nrrd", WHOLE,
     "a=a_gt|a_mask b=b_SEG.nrrd|b_pred c=c.seg.nrrd| !"},
    {"prefixes", "img0001 label0001 volume-1.nii volume-11.nii segmentation-11.nii", WHOLE,
     "img0001=label0001| volume-1=| volume-11=segmentation-11.nii|"},
    {"patients", "p1/imaging p1/segmentation p2/ct p2/p2_gt p2/pred p3/t2 p3/label p4/label", WHOLE,
     "p1=p1/segmentation| p2=p2/p2_gt|p2/pred p3_t2=p3/label| !"},
    {"folder-of-masks", "s1/ct s1/segmentations/liver s1/segmentations/xyz s2/ct", WHOLE,
     "s1=s1/segmentations| s2=|"},
    {"no-folder-of-strangers", "s/images/a s/labels/b", WHOLE, "s_a=| !"},
    {"two-truths", "a a_gt a_seg", WHOLE, "a=a_gt, a_seg?|"},
    {"two-scans", "a a.nii a_gt", WHOLE, "a?=a_gt|"},
    {"two-masks", "a a_mask a_mask_2", WHOLE, "a=|a_mask, a_mask_2?"},
    {"one-truth-for-two", "p/p_t1 p/p_t2 p/p_seg", WHOLE, "p_t1=p/p_seg?| p_t2=p/p_seg?|"},
    {"other-split", "imagesTs/a labelsTr/a", WHOLE, "a=labelsTr/a?|"},
    {"other-modality", "images/a_ct labels/a_mr", WHOLE, "a_ct=| !"},
    {"acdc", "p1/p1_4d p1/p1_frame01 p1/p1_frame01_gt p1/Info.cfg", WHOLE,
     "p1_4d=| p1_frame01=p1/p1_frame01_gt|"},
    {"acdc-cine", "p1/p1_4d p1/p1_frame01_gt p1/p1_frame12_gt", WHOLE,
     "p1_4d=p1/p1_frame01_gt (frame 0), p1/p1_frame12_gt (frame 11)|"},
    {"cine-from-zero", "p1_4d p1_frame00_gt", WHOLE, "p1_4d=p1_frame00_gt (frame 0)?|"},
    {"folders-decide", "i/a t/a_mask m/a_seg", {"m", "t", "i"}, "a=a_mask|a_seg"},
    {"one-folder-for-all", "a a_gt a_pred", {".", ".", "."}, "a=a_gt|a_pred"},
    {"truths-within", "a t/a", {NULL, "t", "."}, "a=a|"},
    {"without-scans", "t/a_gt t/b m/a m/b_0000 m/c", {"m", "t", NULL}, "a=a_gt|a b=b|b_0000 !"},
    {"kits23", "c1/imaging c1/segmentation c1/instances/cyst_instance-1_annotation-2", WHOLE,
     "c1=c1/segmentation|"},
    {"batches", "pt1/volume-0 pt2/volume-1 pt1/x pt2/x labels/segmentation-0 labels/x", WHOLE,
     "pt1_volume-0=labels/segmentation-0| pt1_x=| pt2_volume-1=| pt2_x=| !"},
    {"amos", "imagesVa/a_0008 labelsVa/a_0008", WHOLE, "a_0008=labelsVa/a_0008|"},
    {"subsets", "train_images/a train_annotations/a test_images/a", WHOLE,
     "test_a=| train_a=train_annotations/a|"},
    {"other-site", "a/1 b/1_gt", WHOLE, "a_1=| !"},
    {"too-many-for-channels",
     "s1_0000 s1_0001 s1_0002 s1_0003 s1_0004 s1_0005 s1_0006 s1_0007 s1_0008", WHOLE,
     "s1_0000=| s1_0001=| s1_0002=| s1_0003=| s1_0004=| s1_0005=| s1_0006=| s1_0007=| s1_0008=|"},
    {"named-seg", "imagesTr/seg_1_0000 imagesTr/mask_2 labelsTr/seg_1 labelsTr/mask_2", WHOLE,
     "mask_2=labelsTr/mask_2| seg_1=labelsTr/seg_1|"},
    {"named-seg-apart",
     "i/seg_1_0000 i/seg_2 i/b_seg t/seg_1 t/b_seg m/seg_1",
     {"m", "t", "i"},
     "b_seg=b_seg| seg_1=seg_1|seg_1 seg_2=|"},
    {"named-seg-alone", "seg_1_0000 seg_2_0000 segmentation-3", WHOLE, "seg_1=| seg_2=| !"},
    {"seg-beside-its-scan", "images/1 images/seg_1 images/p/ct images/p/seg_x", WHOLE,
     "1=images/seg_1| p=| !"},
    {"nothing-dropped-silently",
     "i/a i/seg_a i/b_gt i/labels/a i/labels/b t/a",
     {NULL, "t", "i"},
     "a=a| !!!"},
    {"lacks-channel", "p1_0000 p1_0001 p2_0000", WHOLE, "p1=| !"},
    {"organs-beside-scan", "s1/ct s1/liver s1/spleen s1/x_gt s2/ct s2/t2 s3/liver", WHOLE,
     "s1=s1| s2=| s2_t2=| s3_liver=| !"},
    {"results-are-no-cases", "a out/a out/worklist.ini", WHOLE, "a=|"},
};

static const char *below(const char *name) {
  g_autofree char *relative = g_build_filename("cases", name, NULL);
  return oz_cases_path(relative);
}

static void make_files(const char *names) {
  g_auto(GStrv) each = g_strsplit(names, " ", -1);
  for (char **name = each; *name != NULL; name++) {
    g_autofree char *full = g_strconcat("cases/", *name, strchr(*name, '.') ? "" : ".nii.gz", NULL);
    oz_cases_write_text(full, "");
  }
}

static char *describe(const OzCohort *cohort) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = cohort->cases->pdata[i];
    g_autofree char *truth = oz_cohort_case_describe(cohort_case, OZ_FILE_TRUTH, 0);
    g_autofree char *mask = oz_cohort_case_describe(cohort_case, OZ_FILE_MASK, 0);
    g_string_append_printf(text, "%s%s=%s%s|%s%s ", cohort_case->id,
                           oz_cohort_case_check(cohort_case, OZ_FILE_SCAN, NULL) ? "" : "?", truth,
                           oz_cohort_case_check(cohort_case, OZ_FILE_TRUTH, NULL) ? "" : "?", mask,
                           oz_cohort_case_check(cohort_case, OZ_FILE_MASK, NULL) ? "" : "?");
  }
  for (guint i = 0; i < cohort->strays->len; i++)
    g_string_append_c(text, '!');
  g_string_replace(text, ".nii.gz", "", 0);
  return g_strchomp(g_string_free(text, FALSE));
}

static void test_layout(gconstpointer data) {
  const Layout *layout = data;
  OzCohortSource source = {.channel = g_str_has_suffix(layout->name, "-channel") ? "0001" : NULL};
  make_files(layout->files);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    source.folders[kind] =
        layout->folders[kind] != NULL ? (char *)below(layout->folders[kind]) : NULL;
  g_autoptr(GError) error = NULL;
  g_autoptr(OzCohort) cohort = oz_cohort_find(&source, NULL, NULL, NULL, &error);
  g_assert_no_error(error);
  g_autofree char *found = describe(cohort);
  g_assert_cmpstr(found, ==, layout->expected);
}

static void test_circle_of_links(void) {
  make_files("p/a");
  g_assert_cmpint(symlink("..", below("p/up")), ==, 0);
  g_autoptr(OzCohort) cohort = oz_cohort_find(
      &(OzCohortSource){{NULL, NULL, (char *)below("")}, NULL}, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(cohort->cases->len, ==, 1);
}

static void test_choice_is_kept(void) {
  make_files("a a_gt a_seg");
  g_autoptr(OzWorklist) first = oz_worklist_open(below(""), NULL);
  g_assert_false(g_file_test(first->folder, G_FILE_TEST_EXISTS));
  oz_worklist_unref(
      oz_worklist_change(first, &(OzWorklistChange){.id = "a", .choice = "a_seg.nii.gz"}, NULL));

  /* The folder can move, with its results. */
  g_assert_cmpint(rename(oz_cases_path("cases"), oz_cases_path("moved")), ==, 0);
  g_autoptr(OzWorklist) second = oz_worklist_open(oz_cases_path("moved"), NULL);
  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(second, NULL, NULL);
  g_autofree char *found = describe(cohort);
  g_assert_cmpstr(found, ==, "a=a_seg|");
}

static void test_two_windows_keep_both_reviews(void) {
  const char *id = "[x] =1+1;%41 ü", *comment = " two\nlines; 50% <b>\\n ";
  make_files("a");
  g_autoptr(OzWorklist) one = oz_worklist_open(below(""), NULL);
  g_autoptr(OzWorklist) other = oz_worklist_open(below(""), NULL);
  oz_worklist_unref(oz_worklist_change(
      one, &(OzWorklistChange){.id = id, .comment = comment, .scan_id = 5}, NULL));
  oz_worklist_unref(oz_worklist_change(
      other,
      &(OzWorklistChange){
          .id = id, .sets_decision = TRUE, OZ_CASE_ACCEPTED, .mask = 7, .scan_id = 5},
      NULL));
  g_autoptr(OzWorklist) both = oz_worklist_open(below(""), NULL);
  const OzReview *review = oz_worklist_get_review(both, id, 5);
  g_assert_null(oz_worklist_get_review(both, id, 6)->comment);
  g_assert_cmpstr(review->comment, ==, comment);
  g_assert_cmpint(oz_review_get_decision(review, 7), ==, OZ_CASE_ACCEPTED);
  g_assert_cmpint(oz_review_get_decision(review, 8), ==, OZ_CASE_UNREVIEWED);
}

static void test_unreadable_worklist_is_left_alone(void) {
  const char *const texts[] = {"[Organza]\nversion=3\n", "half a li", ""};
  g_autoptr(OzWorklist) worklist = oz_worklist_load(oz_cases_path("out"), NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GError) error = NULL;
    oz_cases_write_text("out/worklist.ini", texts[i]);
    g_assert_null(
        oz_worklist_change(worklist, &(OzWorklistChange){.id = "a", .comment = "x"}, &error));
    g_assert_nonnull(strstr(error->message, i == 0 ? "newer version" : "damaged"));
    g_autofree char *text = oz_cases_read_text("out/worklist.ini");
    g_assert_cmpstr(text, ==, texts[i]);
  }
}

/* As version 1 writes it. */
static void test_version_1(void) {
  oz_cases_write_text(
      "out/worklist.ini",
      "[Organza]\nversion=1\n[Settings]\nscans=../images\nmap=1=3,3=1\n"
      "truth-numbering=mnms\nleave-out=1\n[Case p%5B1%5D]\nverdict-00000000000000ff=flagged\n"
      "comment-00000000000000ff=50%25 off\nscan-answers=series=3\n");
  g_autoptr(OzWorklist) worklist = oz_worklist_open(oz_cases_path("out"), NULL);
  g_assert_true(g_str_has_suffix(worklist->settings.source.folders[OZ_FILE_SCAN], "/images"));
  g_assert_true(oz_mapping_has(worklist->settings.compare.mapping, 3, 1));
  g_assert_cmpstr(worklist->settings.compare.numberings[OZ_ROLE_TRUTH]->id, ==, "mnms");
  const OzReview *review = oz_worklist_get_review(worklist, "p[1]", 255);
  g_assert_cmpint(review->decision, ==, OZ_CASE_FLAGGED);
  g_assert_cmpstr(review->comment, ==, "50% off");
  g_assert_cmpstr(oz_worklist_get_entry(worklist, "p[1]")->answers[OZ_FILE_SCAN], ==, "series=3");
}

static void test_answers_hold_for_their_file(void) {
  oz_cases_write_text("answered/a.nii", "one scan");
  g_autoptr(OzWorklist) fresh = oz_worklist_open(oz_cases_path("answered"), NULL);
  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(fresh, NULL, NULL);
  const OzCohortCase *cohort_case = cohort->cases->pdata[0];
  OzWorklistChange change = {.id = cohort_case->id, .answers[OZ_FILE_SCAN] = "series=3"};
  g_assert_true(
      oz_cohort_case_update_checksum(cohort_case, OZ_FILE_SCAN, &change.answered, NULL, NULL));
  g_autoptr(OzWorklist) worklist = oz_worklist_change(fresh, &change, NULL);

  oz_cases_write_text("answered/a.nii", "another scan");
  g_assert_null(oz_cohort_case_get_answers(cohort_case, worklist, OZ_FILE_SCAN));
  oz_cases_write_text("answered/a.nii", "one scan");
  g_autofree char *answers = oz_cohort_case_get_answers(cohort_case, worklist, OZ_FILE_SCAN);
  g_assert_cmpstr(answers, ==, "series=3");
}

static void test_read_only_cases(void) {
  make_files("a");
  g_assert_cmpint(chmod(below(""), 0555), ==, 0);
  g_autoptr(OzWorklist) worklist = oz_worklist_open(below(""), NULL);
  g_assert_cmpint(chmod(below(""), 0755), ==, 0);
  g_assert_true(g_str_has_prefix(worklist->folder, g_get_user_data_dir()));
  oz_worklist_unref(oz_worklist_change(
      worklist, &(OzWorklistChange){.id = "a", .comment = "x", .scan_id = 5}, NULL));
  /* The reviews stay where they are when the folder can be written again. */
  g_autoptr(OzWorklist) again = oz_worklist_open(below(""), NULL);
  g_assert_cmpstr(oz_worklist_get_review(again, "a", 5)->comment, ==, "x");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
    g_autofree char *path = g_strconcat("/discovery/layout/", layouts[i].name, NULL);
    g_test_add_data_func(path, &layouts[i], test_layout);
  }
  g_test_add_func("/discovery/answers-hold-for-their-file", test_answers_hold_for_their_file);
  g_test_add_func("/discovery/circle-of-links", test_circle_of_links);
  g_test_add_func("/worklist/choice-is-kept", test_choice_is_kept);
  g_test_add_func("/worklist/two-windows", test_two_windows_keep_both_reviews);
  g_test_add_func("/worklist/unreadable", test_unreadable_worklist_is_left_alone);
  g_test_add_func("/worklist/version-1", test_version_1);
  g_test_add_func("/worklist/read-only-cases", test_read_only_cases);
  return g_test_run();
}
