/* Working through a cohort in the real window. Needs an X server and xdotool. */
#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-correction.h"
#include "engine/labels/oz-runs.h"
#include "tests/support/oz-cases.h"
#include "tests/support/oz-test-window.h"
#include "ui/cohort/oz-box-plot.h"
#include "ui/cohort/oz-cohort-view-private.h"
#include "ui/edit/oz-edit.h"

static OzCohortView *cohort_view(void) {
  return g_object_get_data(G_OBJECT(window), "cohort-view");
}

static void act(const char *name) {
  OZ_WAIT_UNTIL(g_action_group_get_action_enabled(G_ACTION_GROUP(window), name));
  g_action_group_activate_action(G_ACTION_GROUP(window), name, NULL);
  OZ_WAIT_UNTIL(cohort_view()->writing_tables == NULL);
}

static gboolean is_idle(void) {
  return oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->opening == NULL &&
         oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->saving == NULL &&
         cohort_view()->finding == NULL && cohort_view()->joining == NULL &&
         cohort_view()->batch == NULL && cohort_view()->fetching_model == NULL &&
         cohort_view()->preloading == NULL && cohort_view()->updating_table == NULL &&
         cohort_view()->summarising == NULL && cohort_view()->comparing == NULL &&
         cohort_view()->joining_masks == NULL && cohort_view()->task == NULL;
}

static void wait_for_case(const char *id) {
  OZ_WAIT_UNTIL(g_str_equal(oz_user_read(window, "case_label"), id) && is_idle());
}

static void start(const char *scores) {
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)oz_cases_path("in")});
  OZ_WAIT_UNTIL(is_idle() && sees(scores));
}

/* Their Dice is 1, 0.5 and 0.8. */
static void write_three_cases(void) {
  const char *const ids[] = {"a", "b<i>&", "c"};
  const int widths[] = {12, 4, 8};
  for (int i = 0; i < 3; i++) {
    g_autofree char *scan = g_strdup_printf("in/images/%s.nii", ids[i]);
    g_autofree char *truth = g_strdup_printf("in/labels/%s.nii", ids[i]);
    g_autofree char *mask = g_strdup_printf("in/predictions/%s.nii", ids[i]);
    oz_cases_write_scan(scan, i, 1);
    oz_cases_write_bar(truth, 12);
    oz_cases_write_bar(mask, widths[i]);
  }
}

static void sort_by_dice(void) {
  GtkColumnView *view = oz_cohort_view_get(cohort_view(), "case_list");
  g_autoptr(GtkColumnViewColumn) column =
      g_list_model_get_item(gtk_column_view_get_columns(view), 1);
  gtk_column_view_sort_by_column(view, column, GTK_SORT_ASCENDING);
}

static void change_one_voxel(void) {
  const guint16 label = oz_state_get_layer(state, OZ_ROLE_MASK)->on_image->labels[0][0];
  g_autoptr(GArray) edit = oz_runs_new();
  oz_runs_add(edit, 0, 1, label, label == 4 ? 0 : 4);
  g_assert_true(
      oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Brush", 0, edit, NULL));
}

static OzDigest digest(const char *name) {
  return oz_digest_file(oz_cases_path(name), NULL);
}

static void test_reviewing_worst_first(void) {
  write_three_cases();
  start("Mean Dice 0.767*Scored 3 of 3*");
  sort_by_dice();
  oz_user_do("key ctrl+Page_Down");
  wait_for_case("b<i>&");
  g_assert_nonnull(cohort_view()->preloaded);
  oz_user_do("key F8 ctrl+k type oops");
  OZ_WAIT_UNTIL(g_str_equal(
      gtk_editable_get_text(oz_cohort_view_get(cohort_view(), "comment_entry")), "oops"));
  act("next-case");
  /* It was read ahead, so the main loop need not run. */
  g_assert_cmpstr(cohort_view()->current, ==, "c");
  act("accept-case");
  gtk_editable_set_text(oz_cohort_view_get(cohort_view(), "comment_entry"), "=last words");
  oz_test_window_close();

  start("*Scored 3 of 3*");
  act("write-tables");
  g_autofree char *table = oz_cases_read_text("in/organza-results/cases.csv");
  g_assert_nonnull(strstr(table, "\"a\",scored,0,,\"\","));
  g_assert_nonnull(strstr(table, "\"b<i>&\",scored,0,flagged,\"oops\","));
  g_assert_nonnull(strstr(table, "\"c\",scored,0,accepted,\"'=last words\","));

  oz_cases_write_bar("in/predictions/c.nii", 2);
  act("search-again");
  OZ_WAIT_UNTIL(is_idle());
  g_assert_cmpint(oz_cohort_view_get_decision(cohort_view(), "c"), ==, OZ_CASE_UNREVIEWED);

  oz_user_wait_for_paint(cohort_view()->plot);
  const graphene_point_t at = oz_box_plot_locate(OZ_BOX_PLOT(cohort_view()->plot), 1, 1);
  oz_user_point_at(cohort_view()->plot, at.x, at.y);
  oz_user_do("click 1");
  wait_for_case("b<i>&");
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_TRUTH) == 4);
  oz_state_set_presenting(state, TRUE);
  g_assert_false(sees("b<i>&"));
  oz_state_set_presenting(state, FALSE);
  oz_test_window_close();
}

static void segment_all(const char *fixture) {
  g_autoptr(OzModel) model = oz_model_load(oz_cases_model(fixture), NULL);
  oz_cohort_view_segment_all(cohort_view(), model);
}

static void test_correcting_beside_the_model(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  segment_all("no-rope");
  OZ_WAIT_UNTIL(is_idle() && sees("*Scored 3 of 3*those of no-rope*"));
  const OzDigest mask = digest("in/organza-results/a.nii.gz");
  const OzDigest table = digest("in/organza-results/results.csv");
  g_assert_true(mask != 0 && table != 0);

  act("next-case");
  wait_for_case("a");
  change_one_voxel();
  act("next-case");
  oz_user_answer("Save the Mask?", "*Cancel");
  g_assert_true(oz_case_is_unsaved(oz_state_get_case(state)));
  act("next-case");
  oz_user_answer("Save the Mask?", "*Save");
  wait_for_case("b<i>&");
  const OzDigest correction = digest("in/organza-results/corrected/a.nii.gz");
  g_assert_cmpuint(correction, !=, 0);
  g_assert_cmpuint(digest("in/organza-results/a.nii.gz"), ==, mask);
  g_assert_cmpint(oz_cohort_view_get_decision(cohort_view(), "a"), ==, OZ_CASE_CORRECTED);
  act("write-tables");
  g_assert_cmpuint(digest("in/organza-results/results.csv"), ==, table);

  /* Saved while another model replaces the mask that it started from. */
  segment_all("no-scar");
  change_one_voxel();
  act("save");
  OZ_WAIT_UNTIL(is_idle());
  g_assert_cmpuint(digest("in/organza-results/a.nii.gz"), !=, mask);
  g_assert_cmpuint(digest("in/organza-results/corrected/a.nii.gz"), ==, correction);
  g_assert_cmpuint(digest("in/organza-results/corrected/b<i>&.nii.gz"), !=, 0);
  act("previous-case");
  wait_for_case("a");
  g_assert_true(
      g_str_has_suffix(oz_state_get_layer(state, OZ_ROLE_MASK)->path, "corrected/a.nii.gz"));

  /* The mask of a scan that was replaced is not shown on the new one. */
  oz_cases_write_scan("in/images/c.nii", 9, 1);
  oz_cohort_view_open_case(cohort_view(), "c", NULL);
  wait_for_case("c");
  g_assert_null(oz_state_get_layer(state, OZ_ROLE_MASK));
  oz_test_window_close();
}

static gboolean has_row(const char *start) {
  OZ_WAIT_UNTIL(cohort_view()->updating_table == NULL);
  g_autofree char *table = oz_cases_read_text("in/organza-results/cases.csv");
  return table != NULL && strstr(table, start) != NULL;
}

static void test_marks_stay_and_reach_the_table(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  act("write-tables");
  g_autofree char *before = oz_cases_read_text("in/organza-results/cases.csv");
  act("next-case");
  wait_for_case("a");
  change_one_voxel();
  act("save");
  OZ_WAIT_UNTIL(is_idle());
  g_assert_true(has_row("\"a\",scored,1,corrected,\"\",0,1,"));
  act("mark-corrected");
  g_assert_true(has_row("\"a\",scored,1,corrected,"));
  for (int i = 0; i < 2; i++) {
    act("flag-case");
    g_assert_true(has_row("\"a\",scored,1,flagged,"));
  }
  oz_user_do("key shift+F8 ctrl+k type one,");
  oz_user_do("key Return ctrl+k type tw");
  oz_user_do("key Tab shift+Tab type o");
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(has_row("\"a\",scored,1,,\"one,two\",0,1,"));

  /* As another window would, which this one knows nothing of. */
  const OzResult *other = g_hash_table_lookup(cohort_view()->results, "c");
  oz_worklist_unref(oz_worklist_change(
      cohort_view()->worklist,
      &(OzWorklistChange){.id = "c", .comment = "theirs", .scan_id = other->scan_id}, NULL));
  act("write-tables");
  g_assert_true(has_row("\"c\",scored,0,,\"theirs\","));
  act("accept-case");
  act("accept-case");
  OZ_WAIT_UNTIL(is_idle());
  g_autofree char *after = oz_cases_read_text("in/organza-results/cases.csv");
  g_autoptr(GString) expected = g_string_new(before);
  g_string_replace(expected, "\"a\",scored,0,,\"\"", "\"a\",scored,1,accepted,\"one,two\"", 1);
  g_string_replace(expected, "\"c\",scored,0,,\"\"", "\"c\",scored,0,,\"theirs\"", 1);
  /* The correction lacks one of 1152 voxels. */
  g_string_replace(expected, ",,\r\n", ",0.999565784,\r\n", 1);
  g_assert_cmpstr(after, ==, expected->str);
  oz_test_window_close();
}

static void correct_first_case(void) {
  act("next-case");
  wait_for_case("a");
  change_one_voxel();
}

/* A window that is destroyed leaves its journal, as a crash does. */
static void crash(void) {
  gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

static void recover(void) {
  oz_test_window_start();
  oz_feature_host_offer_recovery(OZ_FEATURE_HOST(window));
  oz_user_answer("Recover Unsaved Work?", "*Recover");
}

static void check_saves_as_correction(const char *kept) {
  const OzDigest before = digest(kept);
  act("save");
  OZ_WAIT_UNTIL(is_idle());
  g_assert_cmpuint(digest(kept), ==, before);
  g_assert_cmpuint(digest("in/organza-results/corrected/a.nii.gz"), !=, 0);
  g_assert_true(has_row("\"a\",scored,1,corrected,"));
}

static void start_with_model(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  segment_all("no-rope");
  OZ_WAIT_UNTIL(is_idle() && sees("*Scored 3 of 3*those of no-rope*"));
}

static void test_recovered_case_is_in_its_cohort(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  act("write-tables");
  correct_first_case();
  crash();
  recover();
  wait_for_case("a");
  check_saves_as_correction("in/predictions/a.nii");
  act("next-case");
  wait_for_case("b<i>&");
  oz_test_window_close();
}

/* Journals that do not name the cohort leave it to the places of the files. */
static void test_cohort_is_found_from_the_files(void) {
  start_with_model();
  oz_test_window_close();
  const char *const masks[] = {"in/organza-results/a.nii.gz", "in/predictions/a.nii"};
  for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
    g_autoptr(OzCase) open_case = oz_case_open(oz_cases_path("in/images/a.nii"), NULL, NULL, NULL);
    g_autoptr(GPtrArray) layers = oz_mask_layers_load(open_case->image, oz_cases_path(masks[i]),
                                                      OZ_ROLE_MASK, NULL, NULL, NULL);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    oz_case_add_layer(open_case, layers->pdata[0]);
    g_autoptr(OzParentCohort) parent = oz_parent_cohort_recover(NULL, open_case, notes, NULL);
    g_assert_nonnull(parent);
    g_assert_true(g_str_has_suffix(oz_case_get_correction_path(open_case, layers->pdata[0]),
                                   "in/organza-results/corrected/a.nii.gz"));
  }
}

static void open_on_its_own(const char *scan) {
  oz_test_window_start();
  oz_feature_host_open(
      OZ_FEATURE_HOST(window),
      &(OzOpenRequest){.image = (char *)oz_cases_path(scan),
                       .layers = {(char *)oz_cases_path("in/organza-results/a.nii.gz")}});
  OZ_WAIT_UNTIL(oz_state_get_layer(state, OZ_ROLE_MASK) != NULL && is_idle());
  change_one_voxel();
}

static void test_mask_opened_on_its_own(void) {
  start_with_model();
  oz_test_window_close();
  open_on_its_own("in/images/a.nii");
  wait_for_case("a");
  check_saves_as_correction("in/organza-results/a.nii.gz");
  oz_test_window_close();
}

static void test_mask_opened_on_a_copy_of_its_scan(void) {
  start_with_model();
  oz_test_window_close();
  oz_cases_write_scan("copy.nii", 0, 1);
  open_on_its_own("copy.nii");
  g_assert_null(cohort_view()->current);
  check_saves_as_correction("in/organza-results/a.nii.gz");
  oz_test_window_close();
}

static const OzStructure *get_selected(void) {
  return oz_mask_find_structure(oz_state_get_layer(state, OZ_ROLE_MASK)->mask,
                                oz_state_get_selected(state, OZ_ROLE_MASK));
}

static const OzStructure *add_structure(const char *name) {
  act("add-structure");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Add a Structure") != NULL);
  GtkWindow *dialog = GTK_WINDOW(oz_user_find_dialog("Add a Structure"));
  gtk_editable_set_text(GTK_EDITABLE(gtk_window_get_focus(dialog)), name);
  oz_user_answer("Add a Structure", "*Add");
  OZ_WAIT_UNTIL(get_selected() != NULL && g_strcmp0(get_selected()->name, name) == 0);
  return get_selected();
}

static void save_and_go_to(const char *id) {
  act("save");
  OZ_WAIT_UNTIL(is_idle());
  act("next-case");
  wait_for_case(id);
}

static void test_one_numbering(void) {
  write_three_cases();
  oz_cases_write_text("in/dataset.json", "{\"labels\": {\"background\": 0, \"liver\": 2}}");
  oz_cases_write_scan("in/images/d.nii", 4, 1);
  start("*Scored 3 of 4*");
  act("next-case");
  wait_for_case("a");
  g_autoptr(OzStructure) left = oz_structure_copy(add_structure("psoas left"));
  g_assert_cmpint(left->number, ==, 5);
  save_and_go_to("b<i>&");
  g_assert_cmpint(add_structure("psoas right")->number, ==, 6);
  g_assert_cmpint(add_structure("Left_Psoas")->number, ==, 5);
  g_assert_cmphex(get_selected()->color, ==, left->color);
  g_assert_cmpint(add_structure("Liver")->number, ==, 2);
  save_and_go_to("c");

  /* Nothing stops a label table from naming a number otherwise. */
  g_autoptr(OzStructure) wrong = oz_structure_new(5);
  oz_structure_set_name(wrong, "psoas right");
  g_assert_true(
      oz_editor_add_structure(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), wrong, NULL));
  act("save");
  OZ_WAIT_UNTIL(is_idle() && sees("*cohort’s numbering: “psoas right” is 5 rather than 6.*"));
  g_assert_cmpuint(
      ((OzResult *)g_hash_table_lookup(cohort_view()->results, "c"))->contradictions->len, ==, 1);
  oz_test_window_close();

  /* A case without a mask starts with them all. */
  start("*Scored 3 of 4*");
  oz_cohort_view_open_case(cohort_view(), "d", NULL);
  wait_for_case("d");
  g_assert_cmpint(add_structure("psoas right")->number, ==, 6);
  const OzMask *mask = oz_state_get_layer(state, OZ_ROLE_MASK)->mask;
  g_assert_cmpuint(mask->structures->len, ==, 3);
  g_assert_cmpstr(oz_mask_find_structure(mask, 2)->name, ==, "liver");
  act("save");
  OZ_WAIT_UNTIL(is_idle());
  oz_test_window_close();
}

static void open_first_of(guint seed) {
  oz_cases_write_scan("in/images/a.nii", seed, 1);
  start("*Scored 3 of 3*");
  act("next-case");
  wait_for_case("a");
}

static void test_work_follows_its_scan(void) {
  write_three_cases();
  open_first_of(0);
  change_one_voxel();
  act("mark-corrected");
  gtk_editable_set_text(oz_cohort_view_get(cohort_view(), "comment_entry"), "first");
  OZ_WAIT_UNTIL(is_idle() && cohort_view()->shows_correction);
  oz_test_window_close();

  open_first_of(9);
  g_assert_true(g_str_has_suffix(oz_state_get_layer(state, OZ_ROLE_MASK)->path, "ions/a.nii"));
  g_assert_cmpint(oz_cohort_view_get_decision(cohort_view(), "a"), ==, OZ_CASE_UNREVIEWED);
  g_assert_cmpstr(gtk_editable_get_text(oz_cohort_view_get(cohort_view(), "comment_entry")), ==,
                  "");
  act("flag-case");
  g_assert_cmpint(oz_cohort_view_get_decision(cohort_view(), "a"), ==, OZ_CASE_FLAGGED);
  oz_test_window_close();

  open_first_of(0);
  g_assert_true(
      g_str_has_suffix(oz_state_get_layer(state, OZ_ROLE_MASK)->path, "corrected/a.nii.gz"));
  act("write-tables");
  g_autofree char *table = oz_cases_read_text("in/organza-results/cases.csv");
  g_assert_nonnull(strstr(table, "\"a\",scored,1,corrected,\"first\","));
  oz_test_window_close();
}

static gboolean has_cell(GtkWidget *widget, const char *start) {
  const char *text =
      GTK_IS_INSCRIPTION(widget) ? gtk_inscription_get_text(GTK_INSCRIPTION(widget)) : NULL;
  gboolean found = text != NULL && g_str_has_prefix(text, start);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && !found;
       child = gtk_widget_get_next_sibling(child))
    found = has_cell(child, start);
  return found;
}

static void test_comment_stands_apart_from_notes(void) {
  oz_cases_write_scan("in/images/a.nii", 0, 1);
  oz_cases_write_bar("in/labels/a.nii", 12);
  oz_cases_write_scan("in/images/b.nii", 1, 1);
  start("*Scored 0 of 2*");
  act("next-case");
  wait_for_case("a");
  act("new-mask");
  change_one_voxel();
  act("mark-corrected");
  gtk_editable_set_text(oz_cohort_view_get(cohort_view(), "comment_entry"), "by hand");
  OZ_WAIT_UNTIL(is_idle() && cohort_view()->shows_correction);
  act("next-case");
  wait_for_case("b");
  act("cohort");
  OZ_WAIT_UNTIL(has_cell(GTK_WIDGET(window), "by hand · Its only mask"));
  oz_test_window_close();
}

static void test_doubtful_and_broken_cases(void) {
  write_three_cases();
  oz_cases_write_text("in/images/a.nii", "no scan");
  oz_cases_write_bar("in/labels/b<i>&.nrrd", 4);
  start("*Scored 1 of 3*Failed: 2*");
  act("next-case");
  oz_user_answer("Could Not Open the Scan", "*Close");
  act("next-case");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Which Ground Truth?") != NULL);
  g_assert_null(oz_state_get_layer(state, OZ_ROLE_TRUTH));
  gtk_drop_down_set_selected(
      GTK_DROP_DOWN(oz_user_find_type(oz_user_find_dialog("Which Ground Truth?"), "GtkDropDown")),
      1);
  oz_user_answer("Which Ground Truth?", "*Use This File");
  OZ_WAIT_UNTIL(is_idle() && oz_state_get_comparison(state) != NULL);
  g_assert_cmpfloat(oz_state_get_comparison(state)->mean.dice, ==, 1);
  act("cohort");
  OZ_WAIT_UNTIL(sees("Mean Dice 0.900*Scored 2 of 3*"));
  g_assert_false(g_action_group_get_action_enabled(G_ACTION_GROUP(window), "save"));
  oz_test_window_close();
}

static void test_open_case_is_paired_as_the_cohort(void) {
  write_three_cases();
  oz_cases_write_text("in/organza-results/worklist.ini",
                      "[Organza]\nversion=1\n[Settings]\nscans=..\nmap=4=none\n");
  start("Mean Dice 0.000*");
  act("next-case");
  OZ_WAIT_UNTIL(is_idle() && oz_state_get_comparison(state) != NULL);
  g_assert_cmpfloat(oz_state_get_comparison(state)->mean.dice, ==, 0);
  act("pair-all");
  g_assert_true(
      oz_mapping_has(cohort_view()->worklist->settings.compare.mapping, 4, OZ_NO_PARTNER));
  oz_test_window_close();
}

/* Teams */

static void set_name(const char *name) {
  act("set-annotator");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Your Name") != NULL);
  GtkWindow *dialog = GTK_WINDOW(oz_user_find_dialog("Your Name"));
  gtk_editable_set_text(GTK_EDITABLE(gtk_window_get_focus(dialog)), name);
  oz_user_answer("Your Name", "*Use This Name");
  OZ_WAIT_UNTIL(g_str_equal(oz_annotator_get_name(), name));
}

static void clear_voxel(size_t index) {
  g_autoptr(GArray) edit = oz_runs_new();
  oz_runs_add(edit, index, 1, 4, 0);
  g_assert_true(
      oz_editor_apply(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), "Brush", 0, edit, NULL));
}

static const OzResult *get_result(const char *id) {
  OZ_WAIT_UNTIL(is_idle());
  return g_hash_table_lookup(cohort_view()->results, id);
}

static gboolean shows(const char *ending) {
  const OzMaskLayer *layer = oz_state_get_layer(state, OZ_ROLE_MASK);
  return layer != NULL && layer->path != NULL && g_str_has_suffix(layer->path, ending);
}

static void test_two_annotators_reach_a_consensus(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  set_name("Ann");
  act("next-unreviewed");
  wait_for_case("a");
  clear_voxel(0);
  act("save");
  g_assert_cmpfloat(get_result("a")->corrected_dice, <, 1);
  g_assert_cmpfloat(get_result("a")->figures[OZ_FIGURE_DICE], ==, 1);
  const OzDigest anns = digest("in/organza-results/annotators/Ann/a.nii.gz");
  g_assert_cmpuint(anns, !=, 0);
  oz_test_window_close();

  start("Reviewed 1 of 3*");
  set_name("Bob");
  act("next-unreviewed");
  wait_for_case("b<i>&");
  act("previous-case");
  wait_for_case("a");
  g_assert_true(shows("Ann/a.nii.gz") && sees("Ann, *: Saved a correction"));
  clear_voxel(3 * 24 * 24 + 1);
  act("save");
  g_assert_cmpuint(get_result("a")->n_annotators, ==, 2);
  g_assert_false(get_result("a")->is_undecided);
  g_assert_cmpuint(digest("in/organza-results/annotators/Ann/a.nii.gz"), ==, anns);
  act("next-difference");
  g_assert_cmpint(oz_state_get_crosshair_voxel(state)[2], ==, 3);

  act("majority-consensus");
  OZ_WAIT_UNTIL(shows("consensus/a.nii.gz") && sees("*. Consensus"));
  g_assert_true(get_result("a")->is_undecided);
  clear_voxel(2);
  act("accept-case");
  g_assert_false(get_result("a")->is_undecided);
  g_assert_true(shows("consensus/a.nii.gz") && sees("Approved"));
  g_autoptr(OzMask) approved =
      oz_io_load_mask(oz_cases_path("in/organza-results/consensus/a.nii.gz"), NULL, NULL);
  g_assert_cmpmem(approved->labels[0], 8, ((guint16[]){0, 4, 0, 4}), 8);

  act("staple-consensus");
  oz_user_answer("Replace the Consensus?", "*Replace");
  OZ_WAIT_UNTIL(is_idle() && sees("Approve"));
  g_assert_true(oz_annotator_use_name("", NULL));
  oz_test_window_close();
}

static void save_as_ann(guint16 label) {
  g_autoptr(OzMask) mask =
      oz_io_load_mask(oz_state_get_layer(state, OZ_ROLE_MASK)->path, NULL, NULL);
  mask->labels[0][0] = label;
  g_assert_true(oz_annotator_use_name("Ann", NULL));
  oz_worklist_unref(oz_correction_store(cohort_view()->worklist, "a", get_result("a")->scan_id,
                                        "annotators/Ann", mask, NULL));
  g_assert_true(oz_annotator_use_name("", NULL));
}

static void test_only_what_was_seen_is_accepted(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  act("next-unreviewed");
  wait_for_case("a");
  save_as_ann(0);
  act("next-case");
  wait_for_case("b<i>&");
  act("previous-case");
  OZ_WAIT_UNTIL(is_idle() && shows("Ann/a.nii.gz"));
  save_as_ann(4);
  act("accept-case");
  OZ_WAIT_UNTIL(is_idle() && oz_state_get_layer(state, OZ_ROLE_MASK)->mask->labels[0][0] == 4);
  const OzDigest scan_id = get_result("a")->scan_id;
  g_assert_cmpint(oz_worklist_get_review(cohort_view()->worklist, "a", scan_id)->decision, !=,
                  OZ_CASE_ACCEPTED);
  act("accept-case");
  g_assert_cmpint(oz_worklist_get_review(cohort_view()->worklist, "a", scan_id)->decision, ==,
                  OZ_CASE_ACCEPTED);
  oz_test_window_close();
}

static void test_a_long_list_is_whole(void) {
  for (int i = 0; i < 260; i++) {
    g_autofree char *name = g_strdup_printf("in/images/c%d.nii", i);
    oz_cases_write_scan(name, 1, 1);
  }
  start("Reviewed 0 of 260*");
  OZ_WAIT_UNTIL(cohort_view()->filling == 0);
  g_assert_cmpint(oz_cohort_view_find_row(cohort_view(), "c259"), ==, 259);
  oz_test_window_close();
}

static void test_others_marks_arrive(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  g_assert_true(oz_annotator_use_name("Cy", NULL));
  const OzWorklistChange flag = {.id = "a",
                                 .sets_decision = TRUE,
                                 .decision = OZ_CASE_FLAGGED,
                                 .scan_id = get_result("a")->scan_id};
  oz_worklist_unref(oz_worklist_change(cohort_view()->worklist, &flag, NULL));
  g_assert_true(oz_annotator_use_name("", NULL));
  oz_cohort_view_look_for_changes(cohort_view());
  OZ_WAIT_UNTIL(sees("Reviewed 1 of 3*Flagged: 1."));
  act("next-unreviewed");
  wait_for_case("b<i>&");
  oz_test_window_close();
}

static void test_existing_labels_are_accepted_or_corrected(void) {
  for (guint i = 0; i < 2; i++) {
    oz_cases_write_scan(i == 0 ? "in/images/a.nii" : "in/images/b.nii", i, 1);
    oz_cases_write_bar(i == 0 ? "in/labels/a.nii" : "in/labels/b.nii", 6);
  }
  const OzDigest labels = digest("in/labels/b.nii");
  start("Reviewed 0 of 2*");
  act("next-unreviewed");
  wait_for_case("a");
  act("accept-case");
  act("next-unreviewed");
  wait_for_case("b");
  act("mark-corrected");
  OZ_WAIT_UNTIL(oz_state_get_layer(state, OZ_ROLE_MASK) != NULL);
  clear_voxel(0);
  act("save");
  g_assert_cmpfloat(get_result("b")->corrected_dice, >, 0.99);
  g_assert_cmpuint(digest("in/labels/b.nii"), ==, labels);
  act("cohort");
  OZ_WAIT_UNTIL(sees("Reviewed 2 of 2. Accepted: 1. Corrected: 1.*"));
  oz_test_window_close();
}

static void test_every_case_starts_with_the_protocol(void) {
  write_three_cases();
  start("*Scored 3 of 3*");
  act("edit-protocol");
  GtkWindow *dialog = cohort_view()->window;
  OZ_WAIT_UNTIL(oz_user_find(dialog, "protocol_add") != NULL);
  const char *const names[] = {"Stent", "stent", "Drain"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    if (i < 2)
      oz_user_press(oz_user_find(dialog, "protocol_add"));
    gtk_editable_set_text(GTK_EDITABLE(gtk_window_get_focus(dialog)), names[i]);
    g_assert_cmpint(gtk_widget_get_sensitive(oz_user_find(dialog, "protocol_save")), ==, i != 1);
  }
  oz_user_press(oz_user_find(dialog, "protocol_save"));
  act("next-case");
  wait_for_case("a");
  const GPtrArray *structures = oz_state_get_layer(state, OZ_ROLE_MASK)->mask->structures;
  g_assert_cmpuint(structures->len, ==, 3);
  g_assert_false(oz_case_is_unsaved(oz_state_get_case(state)));

  act("check-cohort");
  OZ_WAIT_UNTIL(cohort_view()->window != NULL &&
                oz_user_sees(cohort_view()->window, "b<i>&*Label 4*not in the protocol*"));
  g_signal_emit_by_name(oz_user_find(cohort_view()->window, "deviation_list"), "activate", 2);
  wait_for_case("c");
  g_assert_cmpint(oz_state_get_crosshair_voxel(state)[0], ==, 4);
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/cohort-view/reviewing", test_reviewing_worst_first);
  g_test_add_func("/cohort-view/correcting", test_correcting_beside_the_model);
  g_test_add_func("/cohort-view/consensus", test_two_annotators_reach_a_consensus);
  g_test_add_func("/cohort-view/existing-labels", test_existing_labels_are_accepted_or_corrected);
  g_test_add_func("/cohort-view/accept-what-was-seen", test_only_what_was_seen_is_accepted);
  g_test_add_func("/cohort-view/long-list", test_a_long_list_is_whole);
  g_test_add_func("/cohort-view/others-marks", test_others_marks_arrive);
  g_test_add_func("/cohort-view/protocol", test_every_case_starts_with_the_protocol);
  g_test_add_func("/cohort-view/marks", test_marks_stay_and_reach_the_table);
  g_test_add_func("/cohort-view/recovered", test_recovered_case_is_in_its_cohort);
  g_test_add_func("/cohort-view/found-from-files", test_cohort_is_found_from_the_files);
  g_test_add_func("/cohort-view/on-its-own", test_mask_opened_on_its_own);
  g_test_add_func("/cohort-view/on-a-copy", test_mask_opened_on_a_copy_of_its_scan);
  g_test_add_func("/cohort-view/numbering", test_one_numbering);
  g_test_add_func("/cohort-view/other-scans", test_work_follows_its_scan);
  g_test_add_func("/cohort-view/comment-stands-apart-from-notes",
                  test_comment_stands_apart_from_notes);
  g_test_add_func("/cohort-view/doubtful-and-broken", test_doubtful_and_broken_cases);
  g_test_add_func("/cohort-view/pairing", test_open_case_is_paired_as_the_cohort);
  return oz_test_window_run_tests();
}
