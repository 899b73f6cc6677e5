/* Saving a review and coming back to it, the playlist, and videos, in the real window. */
#include <glib/gstdio.h>

#include "engine/pacs/oz-pacs-cache.h"
#include "tests/support/oz-controls.h"
#include "tests/support/oz-run.h"
#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-state-scans.h"
#include "ui/files/oz-reviews.h"

#define HOST OZ_FEATURE_HOST(window)
#define OTHER_ORDER 37
/* A name that is no UTF-8, and has what the stored form escapes with. */
#define SCAN "first/scan \xe9 100%.nii"

static const int in_cyst[3] = {48, 30, 22}, in_node[3] = {8, 8, 5};

static void activate(const char *action) {
  g_assert_true(g_action_group_get_action_enabled(G_ACTION_GROUP(window), action));
  g_action_group_activate_action(G_ACTION_GROUP(window), action, NULL);
}

static void wait_for_files(void) {
  OZ_WAIT_UNTIL(oz_feature_host_get_jobs(HOST)->opening == NULL &&
                oz_feature_host_get_jobs(HOST)->saving == NULL &&
                oz_feature_host_get_jobs(HOST)->loading[OZ_ROLE_MASK] == NULL &&
                oz_feature_host_get_jobs(HOST)->loading[OZ_ROLE_TRUTH] == NULL);
}

static void choose(const char *name) {
  OZ_WAIT_UNTIL(oz_feature_host_get_dialogs(HOST)->chooser != NULL);
  g_autoptr(GFile) file = g_file_new_for_path(oz_test_path(name));
  g_signal_emit_by_name(oz_feature_host_get_dialogs(HOST)->chooser, "chosen", file);
}

static void open_file(const char *name) {
  oz_feature_host_open(HOST, &(OzOpenRequest){.image = (char *)oz_test_path(name)});
  wait_for_files();
}

static void write_scan(const char *name, int n_frames, int order) {
  g_autoptr(OzImage) plain = oz_test_cyst_image(n_frames);
  g_autoptr(OzImage) image = oz_test_reorder_image(plain, order);
  g_autofree char *folder = g_path_get_dirname(oz_test_path(name));
  g_mkdir_with_parents(folder, 0700);
  g_assert_true(oz_io_save_image(image, oz_test_path(name), NULL, NULL));
}

static void write_mask(const char *name, int shift) {
  g_autoptr(OzMask) mask = oz_test_cyst_mask(1, shift);
  g_assert_true(oz_io_save_mask(mask, oz_test_path(name), NULL, NULL));
}

static void add_unsaved_mask(OzState *scan, int shift) {
  g_autoptr(OzMask) mask = oz_test_cyst_mask(1, shift);
  g_autoptr(OzMaskLayer) layer =
      oz_mask_layer_new(oz_state_get_case(scan)->image, mask, OZ_ROLE_MASK, NULL);
  oz_state_add_layer(scan, layer);
}

static void comment(OzState *scan, const char *text) {
  OzFindings *findings = oz_findings_copy(oz_state_get_case(scan)->findings);
  oz_findings_set_text(&findings->comment, text);
  oz_editor_set_findings(oz_document_get_editor(oz_state_get_document(scan)), "Comment", findings);
}

static OzState *get_prior(void) {
  return oz_state_get_scan(state, OZ_SCAN_PRIOR);
}

static char *read_text(const char *name) {
  char *text = NULL;
  g_assert_true(g_file_get_contents(oz_test_path(name), &text, NULL, NULL));
  return text;
}

static OzAlignment nudged_alignment(void) {
  OzAlignment alignment = oz_alignment_by_position();
  oz_alignment_turn(&alignment, (OzVec3){60, 40, 60}, (OzVec3){0, 0, 1}, 4);
  oz_alignment_shift(&alignment, (OzVec3){3, -2, 1});
  return alignment;
}

/* Leaves first/read.organza, with a prior, a fused image, a truth and a mask on each scan. */
static void read_follow_up(void) {
  const OzAlignment alignment = nudged_alignment();
  write_scan(SCAN, 1, 0);
  write_scan("first/prior.nii", 1, OTHER_ORDER);
  write_mask("first/truth.nii", 2);
  oz_test_window_start();
  open_file(SCAN);
  oz_state_get_case(state)->image->patient_name = g_strdup("Secret, Jane");
  oz_feature_host_load_layer(HOST, OZ_ROLE_TRUTH, oz_test_path("first/truth.nii"));
  const OzSecondScanRequest request = {oz_test_path("first/prior.nii"), NULL, &alignment};
  oz_feature_host_open_prior(HOST, &request);
  oz_feature_host_fuse(HOST, &request);
  OZ_WAIT_UNTIL(oz_state_has_prior(state) && oz_state_get_fusion(state) != NULL);
  wait_for_files();
  add_unsaved_mask(state, 0);
  add_unsaved_mask(get_prior(), 1);
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
  OzPairing *pairing = oz_pairing_copy(oz_state_get_comparison(state)->pairing);
  g_autoptr(GArray) crossed = oz_mapping_parse("1=2,2=1", NULL);
  oz_pairing_set_mapping(pairing, crossed);
  oz_pairing_choices_remember(oz_document_get_pairing_choices(oz_state_get_document(state)),
                              pairing);
  comment(state, "Grown <b>");
  comment(get_prior(), "Then");
  oz_state_get_fusion(state)->color_map = OZ_COLOR_MAP_GREEN;
  oz_state_set_crosshair_voxel(state, in_cyst);
  oz_state_set_contrast(get_prior(), (OzContrast){123, 45});
  oz_state_set_slab(state, (OzViewSlab){OZ_SLAB_MAXIMUM, 12});
  const OzPlanes planes =
      oz_planes_rotate(oz_state_get_planes(state), oz_state_get_view(state, OZ_PLANE_AXIAL), 0.3);
  oz_state_set_planes(state, &planes);
  activate("zoom-in");
  activate("save");
  choose("first/read.nii.gz");
  OZ_WAIT_UNTIL(!oz_state_is_unsaved(state));
  wait_for_files();
}

static void test_coming_back(void) {
  read_follow_up();
  const OzVec3 normal = oz_state_get_planes(state)->normals[OZ_PLANE_CORONAL];
  const double zoom = oz_state_get_view(state, OZ_PLANE_AXIAL)->zoom;
  g_assert_cmpfloat(zoom, >, 1);
  g_autofree char *text = read_text("first/read.organza");
  g_assert_null(strstr(text, "Secret"));
  g_assert_null(strstr(text, "first"));
  /* As a held key does. */
  for (int i = 0; i < 30; i++) {
    gtk_widget_activate_action(GTK_WIDGET(window), "win.save", NULL);
    g_main_context_iteration(NULL, FALSE);
  }
  wait_for_files();
  g_assert_false(g_file_test(oz_test_path("first/read_2.organza"), G_FILE_TEST_EXISTS));
  g_assert_false(g_file_test(oz_test_path("first/read_prior_2.nii.gz"), G_FILE_TEST_EXISTS));
  oz_test_window_close();

  oz_test_window_start();
  OZ_WAIT_UNTIL(sees("read.organza"));
  g_assert_cmpint(g_rename(oz_test_path("first"), oz_test_path("moved")), ==, 0);
  open_file("moved/read.organza");
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
  g_assert_false(oz_state_is_unsaved(state));
  g_assert_true(oz_mapping_has(oz_state_get_comparison(state)->pairing->mapping, CYST, NODE));
  g_assert_cmpstr(oz_state_get_case(state)->findings->comment, ==, "Grown <b>");
  g_assert_cmpstr(oz_state_get_case(get_prior())->findings->comment, ==, "Then");
  g_assert_nonnull(oz_state_get_layer(get_prior(), OZ_ROLE_MASK));
  const OzAlignment alignment = nudged_alignment();
  const OzVec3 point = {10, 20, 30}, expected = oz_alignment_to_fixed(&alignment, point);
  const OzAlignment *read[] = {oz_state_get_prior_alignment(state),
                               &oz_state_get_fusion(state)->alignment};
  for (int i = 0; i < 2; i++)
    g_assert_cmpfloat(oz_vec3_distance(oz_alignment_to_fixed(read[i], point), expected), <, 1e-9);
  g_assert_cmpint(oz_state_get_fusion(state)->color_map, ==, OZ_COLOR_MAP_GREEN);
  g_assert_cmpmem(oz_state_get_crosshair_voxel(state), sizeof in_cyst, in_cyst, sizeof in_cyst);
  g_assert_cmpfloat(oz_state_get_contrast(get_prior()).width, ==, 123);
  g_assert_cmpint(oz_state_get_slab(state).mode, ==, OZ_SLAB_MAXIMUM);
  g_assert_cmpfloat(oz_vec3_distance(oz_state_get_planes(state)->normals[OZ_PLANE_CORONAL], normal),
                    <, 1e-9);
  g_assert_cmpfloat_with_epsilon(oz_state_get_view(state, OZ_PLANE_AXIAL)->zoom, zoom, 1e-6);
  oz_test_window_close();
}

static void test_moved_and_changed_files(void) {
  read_follow_up();
  oz_test_window_close();
  g_mkdir(oz_test_path("else"), 0700);
  g_assert_cmpint(g_rename(oz_test_path(SCAN), oz_test_path("else/renamed.nii")), ==, 0);
  g_assert_cmpint(g_rename(oz_test_path("first/read.nii.gz"), oz_test_path("else/read.nii.gz")), ==,
                  0);
  write_mask("first/truth.nii", 3);
  write_scan("first/prior.nii", 1, 0);

  oz_test_window_start();
  open_file("first/read.organza");
  oz_user_answer("A File of the Review Is Missing", "Locate…");
  choose("else/renamed.nii");
  /* The mask is found beside it. Then come the fused image, the truth and the prior. */
  const char *answers[] = {"Open Without It", "Use It as It Is", "Open Without It"};
  for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
    wait_for_files();
    g_assert_null(oz_state_get_case(state));
    oz_user_answer("A File of the Review Has Changed", answers[i]);
  }
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
  g_assert_false(oz_state_has_prior(state) || oz_state_get_fusion(state) != NULL);
  g_assert_true(oz_mapping_has(oz_state_get_comparison(state)->pairing->mapping, CYST, CYST));
  activate("save");
  oz_user_answer("Replace the Review?", "Cancel");
  g_autofree char *text = read_text("first/read.organza");
  g_assert_nonnull(strstr(text, "Then"));
  oz_test_window_close();
}

static void test_bad_files(void) {
  static const char *const texts[] = {
      "{\"format\": \"organza-review\", \"version\": 2}",
      "{\"format\": \"organza-review\", \"version\": 1, \"files\": [{\"kind\": \"mask\"}]}",
      "{\"format\": \"organza-rev",
  };
  oz_test_window_start_with_mask();
  const OzCase *open_case = oz_state_get_case(state);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_file_set_contents(oz_test_path("bad.organza"), texts[i], -1, NULL);
    open_file("bad.organza");
    oz_user_answer("Could Not Open the Review", "Close");
    g_assert_true(oz_state_get_case(state) == open_case);
  }
  oz_test_window_close();
}

static void test_findings_are_asked_about(void) {
  write_scan(SCAN, 1, 0);
  oz_test_window_start();
  open_file(SCAN);
  comment(state, "Nothing");
  g_assert_true(g_str_has_prefix(gtk_window_get_title(GTK_WINDOW(window)), "•"));
  /* Giving up all masks does not give up the findings. */
  add_unsaved_mask(state, 0);
  add_unsaved_mask(state, 1);
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard All");
  oz_user_answer("Save the Review?", "Save…");
  choose("only");
  OZ_WAIT_UNTIL(window == NULL);

  oz_test_window_start();
  open_file("only.organza");
  g_assert_null(oz_state_get_layer(state, OZ_ROLE_MASK));
  /* What is saved on the way to the same review must be what then opens. */
  comment(state, "Something");
  open_file("only.organza");
  const OzCase *former = oz_state_get_case(state);
  oz_user_answer("Save the Review?", "Save");
  OZ_WAIT_UNTIL(oz_state_get_case(state) != former);
  g_assert_cmpstr(oz_state_get_case(state)->findings->comment, ==, "Something");
  oz_test_window_close();
}

static void edit_prior_and_save(void) {
  OzMaskLayer *layer = oz_state_get_layer(get_prior(), OZ_ROLE_MASK);
  layer->unsaved = TRUE;
  activate("save");
}

static void test_opened_files_are_not_replaced(void) {
  const OzAlignment alignment = oz_alignment_by_position();
  write_scan(SCAN, 1, 0);
  write_scan("first/prior.nii", 1, 0);
  /* Even under the name that the review would have chosen. */
  write_mask("first/read_prior.nii.gz", 1);
  const OzFileStamp brought = oz_file_stamp_take(oz_test_path("first/read_prior.nii.gz"));
  oz_test_window_start();
  open_file(SCAN);
  oz_feature_host_open_prior(
      HOST, &(OzSecondScanRequest){oz_test_path("first/prior.nii"), NULL, &alignment});
  OZ_WAIT_UNTIL(oz_state_has_prior(state));
  wait_for_files();
  g_assert_true(oz_feature_host_swap_scans(HOST));
  oz_feature_host_load_layer(HOST, OZ_ROLE_MASK, oz_test_path("first/read_prior.nii.gz"));
  wait_for_files();
  g_assert_true(oz_feature_host_swap_scans(HOST));
  edit_prior_and_save();
  choose("first/read");
  OZ_WAIT_UNTIL(!oz_state_is_unsaved(state));
  wait_for_files();
  activate("save");
  wait_for_files();
  oz_test_window_close();

  oz_test_window_start();
  open_file("first/read.organza");
  edit_prior_and_save();
  OZ_WAIT_UNTIL(!oz_state_is_unsaved(state));
  g_assert_true(
      g_str_has_suffix(oz_state_get_layer(get_prior(), OZ_ROLE_MASK)->path, "read_prior_2.nii.gz"));
  g_assert_true(
      oz_file_stamp_equal(brought, oz_file_stamp_take(oz_test_path("first/read_prior.nii.gz"))));
  oz_test_window_close();
}

static void test_nudge_is_asked_about(void) {
  read_follow_up();
  activate("nudge-right");
  const OzTransform nudged = oz_state_get_fusion(state)->alignment.transform;
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Review?", "Save");
  OZ_WAIT_UNTIL(window == NULL);

  oz_test_window_start();
  open_file("first/read.organza");
  g_assert_cmpfloat_with_epsilon(oz_state_get_fusion(state)->alignment.transform.matrix[0][3],
                                 nudged.matrix[0][3], 1e-9);
  oz_test_window_close();
}

static void write_series(const char *folder, int number, double spacing) {
  g_mkdir_with_parents(folder, 0700);
  for (int i = 0; i < 4; i++) {
    OzScan scan = oz_scan_axial(i + 1, spacing * i);
    scan.series = number;
    oz_scanner_write(folder, &scan);
  }
}

static void save_comment_on(const char *scan, const char *review) {
  oz_test_window_start();
  oz_feature_host_open(HOST, &(OzOpenRequest){.image = (char *)scan});
  wait_for_files();
  comment(state, "Read");
  activate("save");
  choose(review);
  OZ_WAIT_UNTIL(!oz_state_is_unsaved(state));
  oz_test_window_close();
}

static void test_series_join_the_folder(void) {
  write_series(oz_test_path("study"), 3, 2);
  save_comment_on(oz_test_path("study"), "joined");
  write_series(oz_test_path("study"), 2, 5);
  write_series(oz_test_path("study"), 4, 3);
  oz_test_window_start();
  open_file("joined.organza");
  g_assert_nonnull(oz_state_get_case(state));
  g_assert_cmpstr(oz_state_get_case(state)->answers, ==, "series=3");
  g_assert_cmpstr(oz_state_get_case(state)->findings->comment, ==, "Read");
  oz_test_window_close();
}

static void test_retrieved_study_is_kept(void) {
  OzPacsHold *study = oz_pacs_cache_hold_study("study", NULL);
  g_autofree char *series = oz_pacs_cache_get_series_folder(study, "series");
  write_series(series, 1, 2);
  /* Under other names than retrieved files have, they would be kept as the user's own. */
  g_autoptr(GDir) files = g_dir_open(series, 0, NULL);
  for (const char *name; (name = g_dir_read_name(files)) != NULL;) {
    g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_MD5, name, -1);
    g_autofree char *from = g_build_filename(series, name, NULL);
    g_autofree char *to = g_strdup_printf("%s/%s.dcm", series, digits);
    g_assert_cmpint(g_rename(from, to), ==, 0);
  }
  save_comment_on(series, "kept");
  oz_pacs_hold_release(study);
  g_assert_true(oz_pacs_cache_trim(0, NULL, NULL));
  g_assert_true(g_file_test(series, G_FILE_TEST_IS_DIR));
  g_remove(oz_test_path("kept.organza"));
  OZ_WAIT_UNTIL(oz_pacs_cache_trim(0, NULL, NULL) && !g_file_test(series, G_FILE_TEST_EXISTS));
}

static void test_report_from_the_command_line(void) {
  read_follow_up();
  OzFindings *findings = oz_findings_copy(oz_state_get_case(state)->findings);
  const OzKeyImage image = {.axes = {{-1, 0, 0}, {0, -1, 0}},
                            .centre = oz_state_get_crosshair(state),
                            .side_mm = 100,
                            .contrast = {400, 40},
                            .shows_fusion = TRUE};
  g_array_append_val(findings->key_images, image);
  oz_editor_set_findings(oz_document_get_editor(oz_state_get_document(state)), "Key", findings);
  oz_state_get_fusion(state)->alignment = oz_alignment_by_position();
  oz_state_get_fusion(state)->alignment.is_poor = TRUE;
  activate("save");
  OZ_WAIT_UNTIL(!oz_state_is_unsaved(state));
  oz_test_window_close();

  g_autoptr(OzOutcome) run = oz_run("report first/read.organza -o read.pdf");
  g_assert_cmpint(run->status, ==, 0);
  const char *extract[] = {"pdftotext", oz_test_path("read.pdf"), "-", NULL};
  g_autofree char *text = NULL;
  g_assert_true(g_spawn_sync(NULL, (char **)extract, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &text,
                             NULL, NULL, NULL));
  g_assert_nonnull(strstr(text, "Grown <b>"));
  g_assert_nonnull(strstr(text, "Change since the prior"));
  g_assert_true(g_regex_match_simple("image\\W+Poor\\s+fit", text, 0, 0));
  g_assert_null(strstr(text, ".nii"));

  oz_run_assert_fails("report first/read.organza -o first/truth.nii", 1, "files to read");
  oz_run_assert_fails("report first/read.organza --mask first/truth.nii -o no.pdf", 2, "own mask");
  write_scan("first/prior.nii", 1, 0);
  oz_run_assert_fails("report first/read.organza -o no.pdf", 1, "has changed");
  g_assert_false(g_file_test(oz_test_path("no.pdf"), G_FILE_TEST_EXISTS));
}

static void wait_for_bookmarks(guint count) {
  OZ_WAIT_UNTIL(oz_meeting_get_playlist(HOST) != NULL &&
                oz_meeting_get_playlist(HOST)->bookmarks->len == count);
}

static gboolean file_holds(const char *name, const char *part) {
  g_autofree char *text = NULL;
  return g_file_get_contents(oz_test_path(name), &text, NULL, NULL) && strstr(text, part) != NULL;
}

/* A chooser that is answered before it has listed its folder leaves a modal message behind. */
static void close_other_windows(void) {
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  for (GList *each = windows; each != NULL; each = each->next)
    if (each->data != window && gtk_window_get_modal(each->data) &&
        !GTK_IS_FILE_CHOOSER(each->data))
      gtk_window_destroy(each->data);
}

static void test_playlist(void) {
  read_follow_up();
  activate("add-bookmark");
  choose("meeting");
  wait_for_bookmarks(1);
  oz_state_set_crosshair_voxel(state, in_node);
  activate("add-bookmark");
  wait_for_bookmarks(2);
  write_scan("cine.nii", 3, 0);
  open_file("cine.nii");
  oz_state_set_frame(state, 2);
  activate("add-bookmark");
  choose("beat");
  wait_for_bookmarks(3);
  activate("playlist");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Playlist") != NULL);
  gtk_editable_set_text(
      GTK_EDITABLE(oz_user_find_type(oz_user_find_dialog("Playlist"), "GtkEntry")), "A cyst");
  oz_controls_check(oz_user_find_dialog("Playlist"));
  oz_user_answer("Playlist", "Done");
  OZ_WAIT_UNTIL(file_holds("meeting.organza-playlist", "A cyst"));
  oz_test_window_close();

  oz_test_window_start();
  open_file("meeting.organza-playlist");
  OZ_WAIT_UNTIL(sees("Bookmark 1 of 3  ·  A cyst") && oz_review_open_is_read_ahead(HOST));
  close_other_windows();
  oz_user_focus(window);
  oz_user_do("key F5");
  OZ_WAIT_UNTIL(oz_state_get_presenting(state));
  g_assert_false(oz_player_get_playing(oz_viewer_get_player(window->viewer)));
  g_assert_cmpmem(oz_state_get_crosshair_voxel(state), sizeof in_cyst, in_cyst, sizeof in_cyst);
  oz_user_do("key Page_Down");
  OZ_WAIT_UNTIL(sees("Bookmark 2 of 3"));
  g_assert_cmpmem(oz_state_get_crosshair_voxel(state), sizeof in_node, in_node, sizeof in_node);
  /* It has been read ahead, and so is there at once. */
  activate("next-bookmark");
  g_assert_cmpint(oz_state_get_frame(state), ==, 2);
  g_assert_true(oz_state_get_presenting(state));

  /* Nobody is asked before an audience. */
  g_remove(oz_test_path("first/truth.nii"));
  activate("previous-bookmark");
  OZ_WAIT_UNTIL(oz_state_has_prior(state));
  g_assert_null(oz_state_get_layer(state, OZ_ROLE_TRUTH));
  oz_state_set_presenting(state, FALSE);
  oz_user_answer("A File Was Left Out", "Close");
  oz_test_window_close();
}

static void test_bookmark_leaves_the_opened_mask(void) {
  write_scan(SCAN, 1, 0);
  write_mask("first/mask.nii", 0);
  const OzFileStamp brought = oz_file_stamp_take(oz_test_path("first/mask.nii"));
  oz_test_window_start();
  open_file(SCAN);
  oz_feature_host_load_layer(HOST, OZ_ROLE_MASK, oz_test_path("first/mask.nii"));
  wait_for_files();
  activate("save");
  choose("first/shown");
  OZ_WAIT_UNTIL(oz_review_save_get_path(HOST) != NULL);
  oz_state_get_layer(state, OZ_ROLE_MASK)->unsaved = TRUE;
  activate("add-bookmark");
  choose("talk");
  wait_for_bookmarks(1);
  g_assert_true(file_holds("first/shown.organza", "shown_mask.nii.gz"));
  g_assert_true(oz_file_stamp_equal(brought, oz_file_stamp_take(oz_test_path("first/mask.nii"))));
  close_other_windows();
  oz_test_window_close();
}

static void test_error_strips_follow_the_truth(void) {
  oz_test_window_start_with_mask();
  oz_test_window_set_mask(oz_test_cyst_mask(1, 2), OZ_ROLE_TRUTH, "truth.nii");
  oz_state_set_presenting(state, TRUE);
  OZ_WAIT_UNTIL(oz_user_find_type(window, "OzErrorStrip") != NULL);
  g_object_set(oz_state_get_display(state), "truth-style", OZ_TRUTH_HIDDEN, NULL);
  g_assert_null(oz_user_find_type(window, "OzErrorStrip"));
  oz_state_set_presenting(state, FALSE);
  oz_test_window_close();
}

/* Its length in seconds. */
static double measure_video(const char *name) {
  const char *probe[] = {"ffprobe",
                         "-v",
                         "error",
                         "-show_entries",
                         "stream=codec_name,pix_fmt,duration",
                         "-of",
                         "csv=p=0",
                         oz_test_path(name),
                         NULL};
  g_autofree char *found = NULL;
  g_assert_true(g_spawn_sync(NULL, (char **)probe, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &found,
                             NULL, NULL, NULL));
  g_assert_true(g_str_has_prefix(found, "h264,yuv420p,"));
  return g_ascii_strtod(strrchr(found, ',') + 1, NULL);
}

static void test_video(void) {
  oz_test_window_start_with_mask();
  g_object_set(oz_state_get_display(state), "layout", OZ_PLANE_AXIAL, NULL);
  oz_state_set_hidden(state, OZ_ROLE_MASK, NODE, TRUE);
  oz_state_set_crosshair_voxel(state, in_node);
  activate("export-video");
  oz_user_answer("Export a Video", "Scroll…");
  choose("scroll");
  OZ_WAIT_UNTIL(sees("Saved “scroll.mp4”"));
  g_assert_cmpmem(oz_state_get_crosshair_voxel(state), sizeof in_node, in_node, sizeof in_node);

  /* The cyst's six slices of 4 mm, at 25 mm a second. */
  g_assert_cmpfloat_with_epsilon(measure_video("scroll.mp4"), 0.96, 0.05);

  /* The cyst lies at the patient's right, which is on the left. */
  g_autofree char *grey_path = oz_test_scratch_file("grey");
  const char *decode[] = {"ffmpeg",
                          "-v",
                          "error",
                          "-i",
                          oz_test_path("scroll.mp4"),
                          "-frames:v",
                          "1",
                          "-vf",
                          "scale=2:1:flags=area",
                          "-pix_fmt",
                          "gray",
                          "-f",
                          "rawvideo",
                          grey_path,
                          NULL};
  g_assert_true(g_spawn_sync(NULL, (char **)decode, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                             NULL, NULL, NULL));
  g_autofree char *halves = read_text("grey");
  g_assert_cmpint((guchar)halves[0], >, (guchar)halves[1] + 3);

  oz_test_window_set_scan(oz_test_cyst_image(4), "cine.nii");
  activate("export-video");
  oz_user_answer("Export a Video", "Cine…");
  choose("cine.mp4");
  OZ_WAIT_UNTIL(sees("Saved “cine.mp4”"));
  g_assert_cmpfloat_with_epsilon(measure_video("cine.mp4"), 4, 0.05);
  close_other_windows();
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_controls_init();
  oz_test_init(&argc, &argv);
  g_test_add_func("/reviews/coming-back", test_coming_back);
  g_test_add_func("/reviews/moved-and-changed-files", test_moved_and_changed_files);
  g_test_add_func("/reviews/bad-files", test_bad_files);
  g_test_add_func("/reviews/findings-are-asked-about", test_findings_are_asked_about);
  g_test_add_func("/reviews/opened-files-are-not-replaced", test_opened_files_are_not_replaced);
  g_test_add_func("/reviews/nudge-is-asked-about", test_nudge_is_asked_about);
  g_test_add_func("/reviews/series-join-the-folder", test_series_join_the_folder);
  g_test_add_func("/reviews/retrieved-study-is-kept", test_retrieved_study_is_kept);
  g_test_add_func("/reviews/report-from-the-command-line", test_report_from_the_command_line);
  g_test_add_func("/reviews/playlist", test_playlist);
  g_test_add_func("/reviews/bookmark-leaves-the-opened-mask", test_bookmark_leaves_the_opened_mask);
  g_test_add_func("/reviews/error-strips-follow-the-truth", test_error_strips_follow_the_truth);
  g_test_add_func("/reviews/video", test_video);
  return oz_test_window_run_tests();
}
