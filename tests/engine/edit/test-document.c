/* The open work, without a window: editing, saving, recovering and pairing. */
#include "tests/engine/edit/oz-test-editor.h"
#include "tests/support/oz-test.h"

static OzTestEditor *test_editor_new(void) {
  g_autofree char *folder = oz_test_scratch_file("case");
  return oz_test_editor_new(folder, 1, 1, TRUE);
}

static guint count_unsaved(const OzTestEditor *test) {
  g_autoptr(GPtrArray) unsaved = oz_document_list_unsaved(test->document);
  return unsaved->len;
}

static guint count_journals(const OzTestEditor *test) {
  g_autofree char *path = oz_test_editor_get_path(test, "journals");
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  guint count = 0;
  while (folder != NULL && g_dir_read_name(folder) != NULL)
    count++;
  return count;
}

static GBytes *copy_labels(const OzMask *mask) {
  return g_bytes_new(mask->labels[0], oz_grid_count(&mask->grid) * sizeof(guint16));
}

static gboolean has_labels(const OzMask *mask, GBytes *expected) {
  g_autoptr(GBytes) labels = copy_labels(mask);
  return g_bytes_equal(labels, expected);
}

static OzMaskLayer *add_truth(OzTestEditor *test) {
  g_autoptr(OzMaskLayer) truth = oz_test_editor_new_layer(test, OZ_ROLE_TRUTH, NULL, FALSE);
  oz_document_add_layer(test->document, truth);
  return oz_case_get_layer(test->open_case, OZ_ROLE_TRUTH);
}

static void test_edit_undo_save(void) {
  g_autoptr(OzTestEditor) test = test_editor_new();
  g_autofree char *path = oz_test_editor_get_path(test, "mask.nii.gz");
  OzMaskLayer *layer = oz_test_editor_add_mask(test, "model");
  g_assert_null(oz_document_get_own_path(test->document, layer));
  g_assert_true(count_unsaved(test) == 1 && count_journals(test) == 1);

  oz_test_editor_stroke(test, 1);
  g_autoptr(GBytes) edited = copy_labels(layer->mask);
  g_assert_true(oz_test_editor_save(test, layer, "mask.nii.gz", NULL));
  g_assert_cmpstr(oz_document_get_own_path(test->document, layer), ==, path);
  g_assert_true(count_unsaved(test) == 0 && count_journals(test) == 0);
  g_autoptr(OzMask) saved = oz_io_open_mask(path, test->open_case->image, NULL, NULL, NULL);
  g_assert_true(has_labels(saved, edited));

  g_assert_true(oz_editor_undo(test->editor, NULL));
  g_assert_false(has_labels(layer->mask, edited));
  g_assert_true(count_unsaved(test) == 1 && count_journals(test) == 1);
  g_assert_true(oz_editor_redo(test->editor, NULL));
  g_assert_true(has_labels(layer->mask, edited));
  g_assert_true(count_unsaved(test) == 0 && count_journals(test) == 0);
}

static void test_edit_while_saving(void) {
  g_autoptr(OzTestEditor) test = test_editor_new();
  g_autofree char *path = oz_test_editor_get_path(test, "mask.nii");
  OzMaskLayer *layer = oz_test_editor_add_mask(test, "model");
  g_autoptr(GBytes) before = copy_labels(layer->mask);
  g_autoptr(OzSaving) saving = oz_document_start_saving(test->document, layer, path, NULL);
  oz_test_editor_stroke(test, 1);
  g_assert_true(oz_saving_write(saving, NULL));
  oz_document_finish_saving(test->document, saving);
  g_autoptr(OzMask) saved = oz_io_open_mask(path, test->open_case->image, NULL, NULL, NULL);
  g_assert_true(has_labels(saved, before));
  g_assert_true(count_unsaved(test) == 1 && count_journals(test) == 1);
}

static void test_save_over_truth(void) {
  g_autoptr(OzTestEditor) test = test_editor_new();
  OzMaskLayer *layer = oz_test_editor_add_mask(test, "model"), *truth = add_truth(test);
  g_assert_true(oz_test_editor_save(test, truth, "truth.nii", NULL));
  g_assert_true(oz_test_editor_save(test, layer, "mask.nii", NULL));
  g_assert_true(oz_case_get_layer(test->open_case, OZ_ROLE_TRUTH) == truth);
  g_assert_true(oz_test_editor_save(test, layer, "truth.nii", NULL));
  g_assert_null(oz_case_get_layer(test->open_case, OZ_ROLE_TRUTH));
}

static void test_recover_and_discard(void) {
  OzTestEditor *crashed = test_editor_new();
  g_autofree char *folder = g_strdup(crashed->folder);
  oz_test_editor_add_mask(crashed, "model");
  oz_test_editor_stroke(crashed, 1);
  g_autoptr(GBytes) edited = copy_labels(oz_test_editor_get_mask(crashed)->mask);
  oz_test_editor_free(crashed);

  OzJournalFile *file = NULL;
  OzCase *recovered = oz_test_editor_recover(folder, NULL, &file);
  g_assert_nonnull(recovered);
  g_autoptr(OzTestEditor) test = oz_test_editor_new_for_case(folder, recovered, file);
  oz_document_sync(test->document);
  g_assert_true(has_labels(oz_test_editor_get_mask(test)->mask, edited));
  g_assert_true(count_unsaved(test) == 1 && count_journals(test) == 1);
  oz_document_discard(test->document);
  g_assert_cmpuint(count_journals(test), ==, 0);
}

/* Whether the mask on view would be compared with its label 1 as the truth's 2. */
static gboolean is_swapped(const OzTestEditor *test) {
  const OzPairingChoices *choices = oz_document_get_pairing_choices(test->document);
  g_autoptr(GArray) mapping = oz_pairing_choices_recall(choices).mapping;
  return mapping != NULL && oz_mapping_has(mapping, 1, 2);
}

static void test_pairing_per_mask(void) {
  g_autoptr(OzTestEditor) test = test_editor_new();
  OzMaskLayer *first = oz_test_editor_add_mask(test, "first"), *truth = add_truth(test);
  g_autoptr(GArray) mapping = oz_mapping_parse("1=2,2=1", NULL);
  OzComparison *comparison = oz_compare(first->mask, truth->mask,
                                        &(OzCompareOptions){.mapping = mapping}, NULL, NULL, NULL);
  g_assert_false(is_swapped(test));
  oz_pairing_choices_remember(oz_document_get_pairing_choices(test->document),
                              oz_pairing_copy(comparison->pairing));
  oz_comparison_free(comparison);
  g_assert_true(is_swapped(test));

  oz_test_editor_add_mask(test, "second");
  g_assert_false(is_swapped(test));
  oz_document_select_layer(test->document, first);
  g_assert_true(is_swapped(test));

  g_autoptr(OzMaskLayer) closed = oz_mask_layer_ref(truth);
  oz_document_remove_layer(test->document, closed);
  oz_document_add_layer(test->document, closed);
  g_assert_false(is_swapped(test));
}

static void test_pairing_defaults(void) {
  g_autoptr(OzTestEditor) test = test_editor_new();
  g_autoptr(GArray) mapping = oz_mapping_parse("1=2,2=1", NULL);
  add_truth(test);
  oz_pairing_choices_set_defaults(oz_document_get_pairing_choices(test->document),
                                  &(OzCompareOptions){.mapping = mapping}, "first");
  oz_test_editor_add_mask(test, "first");
  g_assert_true(is_swapped(test));
  oz_test_editor_add_mask(test, "second");
  g_assert_false(is_swapped(test));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/edit/document/edit-undo-save", test_edit_undo_save);
  g_test_add_func("/edit/document/edit-while-saving", test_edit_while_saving);
  g_test_add_func("/edit/document/save-over-truth", test_save_over_truth);
  g_test_add_func("/edit/document/recover-and-discard", test_recover_and_discard);
  g_test_add_func("/edit/document/pairing-per-mask", test_pairing_per_mask);
  g_test_add_func("/edit/document/pairing-defaults", test_pairing_defaults);
  return g_test_run();
}
