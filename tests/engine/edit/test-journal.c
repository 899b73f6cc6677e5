/* The journal and saving, when things go wrong. */
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utime.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-recovery.h"
#include "engine/edit/oz-saving.h"
#include "engine/io/oz-io.h"
#include "tests/engine/edit/oz-disk.h"
#include "tests/engine/edit/oz-test-editor.h"
#include "tests/support/oz-test.h"

static OzTestEditor *test_editor_new(int n_frames) {
  g_autofree char *folder = oz_test_scratch_file("case");
  return oz_test_editor_new(folder, n_frames, 1, TRUE);
}

static GPtrArray *list_folder(const char *folder, const char *below) {
  g_autofree char *path = g_build_filename(folder, below, NULL);
  g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
    g_ptr_array_add(paths, g_build_filename(path, name, NULL));
  return paths;
}

static guint count_files(const char *folder, const char *below) {
  g_autoptr(GPtrArray) paths = list_folder(folder, below);
  return paths->len;
}

static char *find_journal(const char *folder) {
  g_autoptr(GPtrArray) paths = list_folder(folder, "journals");
  g_assert_cmpint(paths->len, ==, 1);
  return g_strdup(paths->pdata[0]);
}

static GBytes *read_bytes(const char *path) {
  char *data;
  gsize size;
  g_assert_true(g_file_get_contents(path, &data, &size, NULL));
  return g_bytes_new_take(data, size);
}

/* Frees the test, and returns its folder. */
static char *crash(OzTestEditor **test, char **digest) {
  char *folder = g_strdup((*test)->folder);
  *digest = oz_test_editor_digest_case((*test)->open_case);
  g_clear_pointer(test, oz_test_editor_free);
  return folder;
}

/* Returns an editor that goes on with the same journal. */
static OzTestEditor *assert_recovers(const char *folder, const char *expected, guint n_notes) {
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  OzJournalFile *file;
  OzCase *open_case = oz_test_editor_recover(folder, notes, &file);
  g_assert_nonnull(open_case);
  g_autofree char *digest = oz_test_editor_digest_case(open_case);
  g_assert_cmpstr(digest, ==, expected);
  g_assert_cmpint(notes->len, ==, n_notes);
  return oz_test_editor_new_for_case(folder, open_case, file);
}

/* With a truth on its own grid, several unsaved masks, and crash after crash. */
static void test_whole_case(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(3);
  g_autoptr(OzMaskLayer) truth = oz_test_editor_new_layer(test, OZ_ROLE_TRUTH, NULL, TRUE);
  oz_case_add_layer(test->open_case, truth);
  oz_test_editor_add_mask(test, "first");
  oz_test_editor_add_mask(test, "second");
  for (int round = 0; round < 5; round++) {
    g_autofree char *digest = NULL, *folder = crash(&test, &digest);
    test = assert_recovers(folder, digest, 0);
    g_assert_cmpstr(((OzMaskLayer *)test->open_case->layers->pdata[1])->mask->model, ==, "first");
    g_assert_true(oz_case_holds_work(test->open_case, test->open_case->layers->pdata[1]));
    g_rand_set_seed(test->random, round);
    oz_test_editor_add_mask(test, NULL);
    for (int i = 0; i < 12; i++)
      oz_test_editor_do_anything(test);
  }
}

static void test_caveats(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  g_autoptr(OzMaskLayer) layer = oz_test_editor_new_layer(test, OZ_ROLE_MASK, "boxed", FALSE);
  const OzGrid box = oz_box_to_grid(&(OzBox){{1, 1, 1}, {4, 4, 4}}, &layer->mask->grid);
  oz_mask_add_caveats(layer->mask, &(OzCaveats){.kinds = OZ_CAVEAT_BOX});
  oz_caveats_add_limit(&layer->mask->caveats, OZ_LIMIT_BOX, &box);
  oz_editor_add_mask(test->editor, layer, FALSE);
  oz_test_editor_stroke(test, 1);
  g_autofree char *digest = NULL, *folder = crash(&test, &digest);
  test = assert_recovers(folder, digest, 0);
  g_assert_cmpstr(oz_test_editor_get_mask(test)->warnings->pdata[0], ==,
                  oz_caveat_describe(OZ_CAVEAT_BOX));
  oz_test_editor_stroke(test, 2);
  g_assert_true(oz_test_editor_save(test, oz_test_editor_get_mask(test), "saved.nii", NULL));
  g_autofree char *path = oz_test_editor_get_path(test, "saved.nii");
  g_autoptr(OzMask) saved = oz_io_open_mask(path, NULL, NULL, NULL, NULL);
  g_assert_cmpint(saved->caveats.kinds, ==, OZ_CAVEAT_BOX);
  g_assert_cmpint(oz_caveats_count_limits(&saved->caveats), ==, 2);
  g_assert_true(oz_grid_equal(&oz_caveats_get_limit(&saved->caveats, 1)->grid, &box));
}

/* More frames than NIfTI-1 can count. */
static void test_long_cine(void) {
  const int n_frames = 40000;
  const OzGrid grid = oz_test_grid(4, 4, 2, 1, 1, 1);
  g_autoptr(OzImage) image =
      oz_image_new(&grid, n_frames, OZ_INT16, g_new0(gint16, oz_grid_count(&grid) * n_frames));
  oz_image_finish(image);
  g_autofree char *folder = oz_test_scratch_file("case");
  g_autofree char *path = g_build_filename(folder, "scan.nii", NULL);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  g_assert_true(oz_io_save_image(image, path, NULL, NULL));

  g_autoptr(OzTestEditor) test = oz_test_editor_new(folder, n_frames, 1, TRUE);
  g_assert_true(oz_editor_add_empty_mask(test->editor, 0, NULL));
  oz_test_editor_stroke(test, 1);
  g_autofree char *digest = oz_test_editor_digest_case(test->open_case);
  g_clear_pointer(&test, oz_test_editor_free);
  test = assert_recovers(folder, digest, 0);
}

static void test_private_and_gone_when_done(void) {
  const mode_t old_mask = umask(0);
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  g_assert_true(oz_editor_add_empty_mask(test->editor, 0, NULL));
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 0);
  oz_test_editor_stroke(test, 1);
  umask(old_mask);
  g_autofree char *path = find_journal(test->folder), *folder = g_path_get_dirname(path);
  GStatBuf status;
  g_assert_true(g_stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
  g_assert_true(g_stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700);

  g_assert_true(oz_test_editor_save(test, oz_test_editor_get_mask(test), "mask.nii", NULL));
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 0);
  g_assert_true(oz_editor_undo(test->editor, NULL));
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 1);
  g_assert_true(oz_editor_redo(test->editor, NULL));
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 0);
  oz_test_editor_stroke(test, 1);
  oz_document_discard(test->document);
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 0);
}

/* NULL when the bytes are refused. */
static char *digest_journal(const guint8 *data, size_t size, gboolean *is_torn) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(OzJournalContents) record = oz_journal_contents_parse(bytes, NULL);
  if (record == NULL)
    return NULL;
  g_autoptr(OzMask) mask = oz_recorded_mask_expand(record->masks->pdata[0], NULL);
  *is_torn = record->is_torn;
  return oz_test_editor_digest_mask(mask);
}

/* Undoing the first edit of a cropped mask moves it back to its own grid. */
static void test_follows_every_step(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(2);
  oz_test_editor_add_mask(test, "unsaved");
  g_autoptr(OzMaskLayer) cropped = oz_test_editor_new_layer(test, OZ_ROLE_MASK, NULL, TRUE);
  oz_editor_add_mask(test->editor, cropped, FALSE);
  for (int step = 0; step < 90; step++) {
    if (step == 0)
      oz_test_editor_stroke(test, 1);
    else if (step % 3 == 0)
      oz_test_editor_do_anything(test);
    else
      g_assert_true(step % 3 == 1 ? oz_editor_undo(test->editor, NULL)
                                  : oz_editor_redo(test->editor, NULL));
    if (!oz_case_is_unsaved(test->open_case))
      continue;
    g_autofree char *path = find_journal(test->folder);
    g_autoptr(GBytes) bytes = read_bytes(path);
    g_autoptr(OzJournalContents) record = oz_journal_contents_parse(bytes, NULL);
    g_assert_nonnull(record);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(OzCase) recovered = oz_recovery_open(record, NULL, notes, NULL, NULL);
    g_autofree char *found = oz_test_editor_digest_case(recovered);
    g_autofree char *expected = oz_test_editor_digest_case(test->open_case);
    g_assert_cmpstr(found, ==, expected);
  }
}

static void test_torn_and_damaged(void) {
  enum { N_ENTRIES = 3 };
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  const OzMaskLayer *layer = oz_test_editor_add_mask(test, "model");
  g_autofree char *path = find_journal(test->folder);
  g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
  size_t ends[N_ENTRIES];
  for (int i = 0; i < N_ENTRIES; i++) {
    if (i > 0)
      oz_test_editor_stroke(test, i);
    ends[i] = oz_file_stamp_take(path).size;
    g_ptr_array_add(digests, oz_test_editor_digest_mask(layer->mask));
  }
  const size_t size = ends[N_ENTRIES - 1];
  g_autoptr(GBytes) whole = read_bytes(path);
  g_autofree guint8 *data = g_malloc0(size + 64);
  memcpy(data, g_bytes_get_data(whole, NULL), size);
  gboolean is_torn = FALSE;
  for (size_t at = 0, n_whole = 0; at < size; at += at < ends[0] - 5 ? 5 : 1) {
    n_whole += at == ends[n_whole];
    const char *expected = n_whole > 0 ? digests->pdata[n_whole - 1] : NULL;
    g_autofree char *cut = digest_journal(data, at, &is_torn);
    g_assert_cmpstr(cut, ==, expected);
    g_assert_true(n_whole == 0 || is_torn == (at != ends[n_whole - 1]));
    data[at] ^= 0x10;
    g_autofree char *damaged = digest_journal(data, size, &is_torn);
    g_assert_cmpstr(damaged, ==, expected);
    data[at] ^= 0x10;
  }
  g_autofree char *padded = digest_journal(data, size + 64, &is_torn);
  g_assert_cmpstr(padded, ==, digests->pdata[N_ENTRIES - 1]);

  data[strlen(OZ_JOURNAL_MAGIC)] = OZ_JOURNAL_VERSION + 1;
  g_autoptr(GBytes) newer = g_bytes_new(data, size);
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_journal_contents_parse(newer, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
}

static void test_goes_on_after_a_torn_tail(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  oz_test_editor_add_mask(test, "model");
  g_autofree char *before = oz_test_editor_digest_case(test->open_case), *lost = NULL,
                  *after = NULL;
  oz_test_editor_stroke(test, 1);
  g_autofree char *folder = crash(&test, &lost), *path = find_journal(folder);
  g_assert_cmpint(truncate(path, oz_file_stamp_take(path).size - 1), ==, 0);
  test = assert_recovers(folder, before, 0);
  oz_test_editor_stroke(test, 2);
  g_free(crash(&test, &after));
  test = assert_recovers(folder, after, 0);
}

static void test_two_copies(void) {
  g_autoptr(OzTestEditor) first = test_editor_new(1), second = test_editor_new(1);
  oz_test_editor_add_mask(first, "a");
  oz_test_editor_add_mask(second, "b");
  oz_test_editor_stroke(second, 1);
  g_assert_cmpint(count_files(first->folder, "journals"), ==, 2);
  g_assert_null(oz_test_editor_recover(first->folder, NULL, NULL));

  g_autofree char *digest = NULL, *folder = crash(&second, &digest);
  g_autoptr(OzTestEditor) third = assert_recovers(folder, digest, 0);
  g_assert_null(oz_test_editor_recover(folder, NULL, NULL));

  /* Each learns when the other has written its file. */
  g_autofree char *path = oz_test_editor_get_path(first, "mask.nii.gz");
  g_assert_true(oz_test_editor_save(first, oz_test_editor_get_mask(first), "mask.nii.gz", NULL));
  g_assert_cmpint(count_files(folder, "journals"), ==, 1);
  g_assert_true(oz_test_editor_save(third, oz_test_editor_get_mask(third), "mask.nii.gz", NULL));
  g_assert_cmpint(oz_saving_find_risk(first->open_case, oz_test_editor_get_mask(first), path), ==,
                  OZ_OVERWRITE_RISK_CHANGED);
}

static void test_sources_changed(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  g_autofree char *scan = oz_test_editor_get_path(test, "scan.nii"),
                  *mask = oz_test_editor_get_path(test, "m.nii");
  g_assert_true(oz_test_editor_save(test, oz_test_editor_add_mask(test, "model"), "m.nii", NULL));
  oz_test_editor_stroke(test, 1);
  g_autofree char *digest = NULL, *folder = crash(&test, &digest);

  g_assert_true(g_file_set_contents(mask, "something else", -1, NULL));
  test = assert_recovers(folder, digest, 1);
  g_assert_cmpint(oz_saving_find_risk(test->open_case, oz_test_editor_get_mask(test), mask), ==,
                  OZ_OVERWRITE_RISK_CHANGED);
  g_clear_pointer(&test, oz_test_editor_free);

  g_autoptr(GBytes) bytes = read_bytes(scan);
  gsize size;
  g_autofree char *data = g_bytes_unref_to_data(g_steal_pointer(&bytes), &size);
  data[size - 1] ^= 1;
  g_assert_true(g_file_set_contents(scan, data, (gssize)size, NULL));
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  oz_case_free(oz_test_editor_recover(folder, notes, NULL));
  g_assert_nonnull(strstr(notes->pdata[0], "its voxels have changed"));
}

static void test_scan_is_gone(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  g_autofree char *scan = oz_test_editor_get_path(test, "scan.nii"),
                  *moved = oz_test_editor_get_path(test, "\xff.nii");
  g_autofree char *rescued = oz_test_editor_get_path(test, "recovered_mask_1.nii.gz");
  g_autofree char *labels =
      oz_test_editor_digest_mask(oz_test_editor_add_mask(test, "model")->mask);
  g_autofree char *digest = NULL, *folder = crash(&test, &digest), *path = find_journal(folder);
  g_assert_cmpint(g_rename(scan, moved), ==, 0);

  g_autoptr(GBytes) bytes = read_bytes(path);
  g_autoptr(OzJournalContents) record = oz_journal_contents_parse(bytes, NULL);
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  g_assert_null(oz_recovery_open(record, NULL, notes, NULL, NULL));
  g_assert_true(oz_recovery_export(record, folder, NULL));
  g_autoptr(OzMask) mask = oz_io_load_mask(rescued, NULL, NULL);
  g_autofree char *found = oz_test_editor_digest_mask(mask);
  g_assert_cmpstr(found, ==, labels);

  /* Once found, it is recorded under its new name, which is not UTF-8. */
  g_autofree char *journals = g_path_get_dirname(path);
  g_autoptr(GPtrArray) orphans = oz_journal_file_find_orphans(journals);
  test = oz_test_editor_new_for_case(folder, oz_recovery_open(record, moved, notes, NULL, NULL),
                                     g_ptr_array_steal_index(orphans, 0));
  g_assert_cmpint(notes->len, ==, 0);
  oz_document_sync(test->document);
  g_clear_pointer(&test, oz_test_editor_free);
  test = assert_recovers(folder, digest, 0);
}

static void test_full_disk(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  OzMaskLayer *layer = oz_test_editor_add_mask(test, "model");
  g_autofree char *path = oz_test_editor_get_path(test, "mask.nii");
  g_assert_true(oz_test_editor_save(test, layer, "mask.nii", NULL));
  g_autoptr(GBytes) saved = read_bytes(path);
  oz_test_editor_stroke(test, 1);
  g_autofree char *recorded = oz_test_editor_digest_mask(layer->mask);

  oz_disk_set_space(100);
  oz_test_editor_stroke(test, 2);
  oz_test_editor_stroke(test, 3);
  g_assert_cmpint(test->n_journal_failures, ==, 1);
  g_autofree char *edited = oz_test_editor_digest_case(test->open_case);
  oz_disk_set_space(1000);
  g_autoptr(GError) error = NULL;
  g_assert_false(oz_test_editor_save(test, layer, "mask.nii", &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  oz_disk_set_space(-1);

  g_autoptr(GBytes) kept = read_bytes(path);
  g_assert_true(g_bytes_equal(kept, saved));
  g_assert_true(layer->unsaved);
  g_assert_cmpint(count_files(test->folder, "."), ==, 3);
  g_autofree char *journal = find_journal(test->folder);
  g_autoptr(GBytes) bytes = read_bytes(journal);
  gboolean is_torn = FALSE;
  g_autofree char *found =
      digest_journal(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &is_torn);
  g_assert_cmpstr(found, ==, recorded);
  g_assert_true(is_torn);

  /* With room again, it catches up. */
  oz_document_sync(test->document);
  g_autofree char *digest = NULL, *folder = crash(&test, &digest);
  test = assert_recovers(folder, edited, 0);
}

/* Here it is the kernel that refuses, and by default it would kill the process. */
static void test_file_size_limit(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  struct rlimit old;
  g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &old), ==, 0);
  g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200, old.rlim_max}), ==, 0);
  const gboolean saved =
      oz_test_editor_save(test, oz_test_editor_add_mask(test, "model"), "mask.nii", NULL);
  g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &old), ==, 0);
  g_assert_false(saved);
  g_assert_cmpint(test->n_journal_failures, ==, 1);
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 0);
}

static void test_journal_is_deleted(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  oz_test_editor_add_mask(test, "model");
  g_autofree char *path = find_journal(test->folder);
  g_assert_cmpint(g_unlink(path), ==, 0);
  oz_test_editor_stroke(test, 1);
  g_autofree char *digest = NULL, *folder = crash(&test, &digest);
  test = assert_recovers(folder, digest, 0);
}

static void copy_series(const char *source, const char *folder) {
  g_autoptr(GPtrArray) paths = list_folder(source, ".");
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *name = g_path_get_basename(paths->pdata[i]);
    g_autofree char *copy = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) bytes = read_bytes(paths->pdata[i]);
    g_assert_true(g_file_set_contents(copy, g_bytes_get_data(bytes, NULL),
                                      (gssize)g_bytes_get_size(bytes), NULL));
  }
}

static void test_dicom_series(void) {
  static const char *const answers[] = {"series=2", "series=123456"};
  g_autofree char *first = oz_test_shared_file("formats/dcmqi/ct-3slice");
  g_autofree char *second = oz_test_shared_file("formats/dcmqi/24x38x3/image");
  if (first == NULL || second == NULL)
    return;
  g_autofree char *folder = oz_test_scratch_file("."), *journals = oz_test_scratch_file("journals");
  copy_series(first, folder);
  copy_series(second, folder);
  g_assert_null(oz_case_open(folder, NULL, NULL, NULL));
  for (int round = 0; round < 2; round++) {
    g_autofree char *digest = NULL;
    OzCase *open_case = oz_case_open(folder, &(OzIoOptions){.answers = answers[round]}, NULL, NULL);
    g_autoptr(OzTestEditor) test =
        oz_test_editor_new_for_case(folder, open_case, oz_journal_file_new(journals));
    g_autoptr(OzImage) image = oz_image_ref(open_case->image);
    g_assert_true(oz_editor_add_empty_mask(test->editor, 0, NULL));
    oz_test_editor_stroke(test, 1);
    g_autofree char *slice = oz_test_editor_get_path(test, "02.dcm"), *path = find_journal(folder);
    g_assert_cmpint(oz_saving_find_risk(open_case, oz_test_editor_get_mask(test), slice), ==,
                    OZ_OVERWRITE_RISK_IMAGE);
    g_free(crash(&test, &digest));

    g_autoptr(GBytes) bytes = read_bytes(path);
    const char *identity[] = {image->patient_id, image->patient_name, image->date,
                              image->frame_of_reference};
    /* The second series has its patient's ID as its number. */
    for (size_t i = round; i < G_N_ELEMENTS(identity); i++)
      g_assert_true(identity[i] == NULL ||
                    memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), identity[i],
                           strlen(identity[i])) == NULL);
    test = assert_recovers(folder, digest, 0);
    g_assert_true(oz_grid_equal(&test->open_case->image->grid, &image->grid));
    oz_document_discard(test->document);
  }
}

static char *write_findings(const OzFindings *findings) {
  g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);
  json_node_take_object(node, oz_findings_to_json(findings));
  return json_to_string(node, FALSE);
}

static OzFindings *make_findings(void) {
  const OzPlaneAxes axes = {{1, 0, 0}, {0, 0.6, 0.8}};
  const OzLesionPlace own = {OZ_OWN_SCAN, 1, {1, 2, 1 / 3.0}}, prior = {G_MAXUINT32, 7, {4, 5, 6}};
  OzFindings *findings = oz_findings_new();
  g_array_append_vals(findings->measurements,
                      &(OzMeasurement){OZ_MEASUREMENT_ANGLE,
                                       3,
                                       g_strdup("“a” <b>"),
                                       1,
                                       axes,
                                       {{1e-7, 2, 3}, {4, 5, 6}, {7, 8, -9}}},
                      1);
  g_array_append_vals(
      findings->lesion_notes,
      &(OzLesionNote){own, g_strdup("S7"), g_strdup("Lung"), OZ_LESION_REJECTED, TRUE, TRUE}, 1);
  g_array_append_vals(findings->matches, &(OzLesionMatch){own, prior, TRUE}, 1);
  g_array_append_vals(
      findings->key_images,
      &(OzKeyImage){
          g_strdup("Key"), 1, axes, {1, 2, 3}, 80, {400, 40}, {OZ_SLAB_MEAN, 20}, TRUE, TRUE},
      1);
  g_ptr_array_add(findings->lesion_structures, g_strdup("Spleen"));
  findings->systole = 1;
  findings->height_cm = 172;
  findings->weight_kg = 70.5;
  oz_findings_set_text(&findings->comment, "One\nand two ");
  oz_findings_set_text(&findings->reader, "李");
  return findings;
}

/* Without any mask, and as of the last undo. */
static void test_findings(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(2);
  oz_editor_set_findings(test->editor, "All", make_findings());
  oz_editor_set_findings(test->editor, "The same", make_findings());
  g_autofree char *expected = write_findings(test->open_case->findings);
  OzFindings *fewer = oz_findings_copy(test->open_case->findings);
  g_array_set_size(fewer->measurements, 0);
  oz_editor_set_findings(test->editor, "Fewer", fewer);
  g_assert_true(oz_editor_undo(test->editor, NULL));
  g_assert_cmpstr(oz_editor_get_undo_title(test->editor), ==, "All");
  for (int round = 0; round < 2; round++) {
    g_autofree char *digest = NULL, *folder = crash(&test, &digest);
    test = assert_recovers(folder, digest, 0);
    g_autofree char *recovered = write_findings(test->open_case->findings);
    g_assert_cmpstr(recovered, ==, expected);
    g_assert_true(oz_case_has_unsaved_findings(test->open_case));
    oz_test_editor_add_mask(test, "model");
    oz_test_editor_stroke(test, 1);
  }
}

static void test_saved_findings(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(2);
  oz_editor_set_findings(test->editor, "All", make_findings());
  oz_case_mark_findings_saved(test->open_case, test->open_case->findings);
  oz_document_sync(test->document);
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 0);
  g_assert_true(oz_editor_undo(test->editor, NULL));
  g_assert_cmpint(count_files(test->folder, "journals"), ==, 1);

  /* They name a frame that a scan of one frame lacks. */
  g_autoptr(JsonObject) object = oz_findings_to_json(test->open_case->saved_findings);
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_findings_from_json(object, 1, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_CORRUPT);
}

/* Every later release must read this file, which is never to be written again. */
static void test_version_1(void) {
  g_autoptr(GBytes) bytes = read_bytes(
      g_test_get_filename(G_TEST_DIST, "engine/edit/fixtures", "version-1.journal", NULL));
  g_autoptr(OzJournalContents) record = oz_journal_contents_parse(bytes, NULL);
  g_assert_cmpstr(record->path, ==, "/scans/case 1.nii");
  g_assert_cmpstr(record->answers, ==, "series=2");
  g_assert_null(record->cohort);
  g_assert_true(oz_findings_is_empty(record->findings));
  g_assert_true(record->n_frames == 2 && record->masks->len == 2 && !record->is_torn);

  const OzRecordedMask *first = record->masks->pdata[0], *second = record->masks->pdata[1];
  g_autoptr(OzMask) truth = oz_recorded_mask_expand(first, NULL);
  g_assert_true(first->role == OZ_ROLE_TRUTH && !first->unsaved);
  g_assert_cmpstr(first->path, ==, "/scans/truth.nii.gz");
  g_assert_true(truth->grid.size[0] == 4 && truth->grid.affine[0][3] == 1.5);
  g_assert_true(truth->labels[0] == NULL && truth->labels[1][5] == 9);

  g_autoptr(OzMask) mask = oz_recorded_mask_expand(second, NULL);
  g_assert_true(second->role == OZ_ROLE_MASK && second->unsaved && second->current);
  g_assert_true(second->locked->len == 1 && g_array_index(second->locked, guint16, 0) == 300);
  g_assert_cmpint(mask->origin, ==, OZ_ORIGIN_CORRECTED);
  g_assert_cmpstr(mask->model, ==, "abdomen-ct");
  g_assert_cmphex(oz_mask_find_structure(mask, 1)->color, ==, 0x112233);
  g_assert_cmpstr(oz_mask_find_structure(mask, 300)->name, ==, "Läsion");
  for (int i = 0; i < 23 * 19 * 11; i++) {
    const gboolean is_liver = i < 230 && (i % 23 == 1 || i % 23 == 2);
    g_assert_cmpint(mask->labels[0][i], ==, i >= 2 && i < 7 ? 300 : is_liver);
    g_assert_cmpint(mask->labels[1][i], ==, i >= 4000 && i < 4003 ? 300 : 0);
  }
}

static OzOverwriteRisk risk_of(const OzTestEditor *test, const OzMaskLayer *layer,
                               const char *name) {
  g_autofree char *path = oz_test_editor_get_path(test, name);
  return oz_saving_find_risk(test->open_case, layer, path);
}

static void test_risks(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  OzMaskLayer *first = oz_test_editor_add_mask(test, "a"),
              *second = oz_test_editor_add_mask(test, "b");
  g_autofree char *link = oz_test_editor_get_path(test, "link.nii"),
                  *path = oz_test_editor_get_path(test, "a.nii");
  g_assert_cmpint(symlink("scan.nii", link), ==, 0);
  g_assert_cmpint(risk_of(test, first, "link.nii"), ==, OZ_OVERWRITE_RISK_IMAGE);
  g_assert_false(oz_test_editor_save(test, first, "link.nii", NULL));
  g_assert_false(oz_test_editor_save(test, first, "scan.nii", NULL));

  g_assert_true(oz_test_editor_save(test, first, "a.nii", NULL));
  g_assert_cmpint(risk_of(test, first, "a.nii"), ==, OZ_OVERWRITE_RISK_NONE);
  g_assert_cmpint(risk_of(test, second, "a.nii"), ==, OZ_OVERWRITE_RISK_OTHER_MASK);
  g_assert_true(oz_test_editor_save(test, second, "a.nii", NULL));
  g_assert_true(first->unsaved && !second->unsaved);
  g_assert_cmpint(g_utime(path, &(struct utimbuf){1, 1}), ==, 0);
  g_assert_cmpint(risk_of(test, second, "a.nii"), ==, OZ_OVERWRITE_RISK_CHANGED);

  g_autoptr(OzMaskLayer) wider = oz_test_editor_new_layer(test, OZ_ROLE_MASK, NULL, TRUE);
  g_autofree char *wide_path = oz_test_editor_get_path(test, "wide.nii");
  g_assert_true(g_file_set_contents(wide_path, "", 0, NULL));
  g_assert_cmpint(risk_of(test, wider, "wide.nii"), ==, OZ_OVERWRITE_RISK_FILE);
  oz_mask_layer_mark_saved(wider, wide_path);
  g_assert_cmpint(risk_of(test, wider, "wide.nii"), ==, OZ_OVERWRITE_RISK_MORE);

  g_autoptr(OzMaskLayer) truth = oz_test_editor_new_layer(test, OZ_ROLE_TRUTH, NULL, FALSE);
  oz_mask_layer_mark_saved(truth, path);
  oz_case_add_layer(test->open_case, truth);
  g_assert_cmpint(risk_of(test, second, "a.nii"), ==, OZ_OVERWRITE_RISK_TRUTH);
}

static void test_edits_while_saving(void) {
  static const char *const names[] = {"mask.nii.gz", "mask.seg.nrrd"};
  g_autoptr(OzTestEditor) test = test_editor_new(1);
  OzMaskLayer *layer = oz_test_editor_add_mask(test, "model");
  g_autoptr(OzStructure) structure = oz_structure_new(40000);
  oz_structure_set_name(structure, "Läsion <1> & “два”");
  structure->color = 0x123456;
  g_assert_true(oz_editor_change_structure(test->editor, 2, structure, NULL));
  g_assert_true(oz_editor_remove_structure(test->editor, 3, 0, NULL));
  structure->number = 1;
  oz_structure_set_name(structure, "Liver");
  g_assert_true(oz_editor_change_structure(test->editor, 1, structure, NULL));
  g_autofree char *then = oz_test_editor_digest_mask(layer->mask);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = oz_test_editor_get_path(test, names[i]);
    g_autoptr(OzSaving) saving = oz_saving_new(test->open_case, layer, path, NULL);
    oz_test_editor_stroke(test, 1);
    g_assert_true(oz_saving_write(saving, NULL));
    oz_saving_finish(saving, test->open_case);
    g_assert_true(layer->unsaved);
    g_autoptr(OzMask) reopened = oz_io_load_mask(path, NULL, NULL);
    g_autofree char *found = oz_test_editor_digest_mask(reopened);
    g_assert_cmpstr(found, ==, then);
    g_assert_true(oz_editor_undo(test->editor, NULL));
    g_assert_false(layer->unsaved);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/journal/caveats", test_caveats);
  g_test_add_func("/edit/journal/whole-case", test_whole_case);
  g_test_add_func("/edit/journal/long-cine", test_long_cine);
  g_test_add_func("/edit/journal/private-and-gone-when-done", test_private_and_gone_when_done);
  g_test_add_func("/edit/journal/follows-every-step", test_follows_every_step);
  g_test_add_func("/edit/journal/torn-and-damaged", test_torn_and_damaged);
  g_test_add_func("/edit/journal/goes-on-after-a-torn-tail", test_goes_on_after_a_torn_tail);
  g_test_add_func("/edit/journal/two-copies", test_two_copies);
  g_test_add_func("/edit/journal/sources-changed", test_sources_changed);
  g_test_add_func("/edit/journal/scan-is-gone", test_scan_is_gone);
  g_test_add_func("/edit/journal/full-disk", test_full_disk);
  g_test_add_func("/edit/journal/file-size-limit", test_file_size_limit);
  g_test_add_func("/edit/journal/is-deleted", test_journal_is_deleted);
  g_test_add_func("/edit/journal/dicom-series", test_dicom_series);
  g_test_add_func("/edit/journal/findings", test_findings);
  g_test_add_func("/edit/journal/saved-findings", test_saved_findings);
  g_test_add_func("/edit/journal/version-1", test_version_1);
  g_test_add_func("/edit/saving/risks", test_risks);
  g_test_add_func("/edit/saving/edits-meanwhile", test_edits_while_saving);
  return g_test_run();
}
