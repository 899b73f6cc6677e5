/* Undo, running counts, snapshots, and masks that come and go. */
#include "engine/edit/oz-editor-private.h"
#include "engine/metrics/oz-compare.h"
#include "tests/engine/edit/oz-test-editor.h"
#include "tests/support/oz-test.h"

static OzTestEditor *test_editor_new(int n_frames, guint32 seed) {
  g_autofree char *name = g_strdup_printf("%d", n_frames), *folder = oz_test_scratch_file(name);
  return oz_test_editor_new(folder, n_frames, seed, FALSE);
}

static void assert_digest(const OzTestEditor *test, const char *expected) {
  g_autofree char *digest = oz_test_editor_digest_case(test->open_case);
  g_assert_cmpstr(digest, ==, expected);
}

static void assert_snapshot(OzSnapshot *snapshot, const char *expected) {
  g_autofree char *digest = oz_test_editor_digest_mask(oz_snapshot_get_on_image(snapshot, NULL));
  g_assert_cmpstr(digest, ==, expected);
}

static void run_sequence(guint32 seed, GHashTable *titles) {
  g_autoptr(OzTestEditor) test = test_editor_new(seed % 3 == 0 ? 3 : 1, seed);
  g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(digests, oz_test_editor_digest_case(test->open_case));
  oz_test_editor_add_mask(test, "first");
  g_ptr_array_add(digests, oz_test_editor_digest_case(test->open_case));
  for (int i = 0; i < 100; i++) {
    const int n_steps = test->n_steps;
    oz_test_editor_do_anything(test);
    oz_test_editor_assert_counts(test->open_case);
    if (test->n_steps == n_steps) {
      assert_digest(test, digests->pdata[digests->len - 1]);
      continue;
    }
    g_ptr_array_add(digests, oz_test_editor_digest_case(test->open_case));
    g_hash_table_add(titles, g_strdup(oz_editor_get_undo_title(test->editor)));
  }
  for (guint i = digests->len - 1; i > 0; i--) {
    g_assert_true(oz_editor_undo(test->editor, NULL));
    assert_digest(test, digests->pdata[i - 1]);
    oz_test_editor_assert_counts(test->open_case);
  }
  g_assert_null(oz_editor_get_undo_title(test->editor));
  for (guint i = 1; i < digests->len; i++) {
    g_assert_true(oz_editor_redo(test->editor, NULL));
    assert_digest(test, digests->pdata[i]);
  }
  g_assert_null(oz_editor_get_redo_title(test->editor));
  oz_test_editor_assert_counts(test->open_case);
}

static void test_random_sequences(void) {
  static const char *const others[] = {
      "Brush", "Polygon", "Add Structure",   "Change Structure", "Delete Structure", "Merge",
      "Lock",  "Unlock",  "Name Structures", "Segment",          "Add Mask",         "Close Mask"};
  g_autoptr(GHashTable) titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint32 seed = 0; seed < 24; seed++)
    run_sequence(seed, titles);
  for (OzOperationKind kind = 0; kind < OZ_N_OPERATIONS; kind++)
    g_assert_cmpstr(g_hash_table_lookup(titles, oz_operation_get_title(kind)), ==,
                    oz_operation_get_title(kind));
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    g_assert_cmpstr(g_hash_table_lookup(titles, others[i]), ==, others[i]);
}

/* Undoing and redoing in between, with snapshots that are read only after later changes. */
static void test_wandering_with_readers(void) {
  for (guint32 seed = 100; seed < 106; seed++) {
    g_autoptr(OzTestEditor) test = test_editor_new(2, seed);
    oz_test_editor_add_mask(test, "first");
    g_autofree char *start = oz_test_editor_digest_case(test->open_case);
    for (int i = 0; i < 100; i++) {
      OzMaskLayer *layer = oz_test_editor_get_mask(test);
      g_autoptr(OzSnapshot) snapshot = layer != NULL ? oz_mask_layer_snapshot(layer) : NULL;
      g_autofree char *then = layer != NULL ? oz_test_editor_digest_mask(layer->on_image) : NULL;
      const int choice = g_rand_int_range(test->random, 0, 6);
      if (choice < 2 && test->editor->history.done.length > 1)
        g_assert_true(oz_editor_undo(test->editor, NULL));
      else if (choice < 3)
        g_assert_true(oz_editor_redo(test->editor, NULL));
      else
        oz_test_editor_do_anything(test);
      if (snapshot != NULL)
        assert_snapshot(snapshot, then);
      oz_test_editor_assert_counts(test->open_case);
    }
    while (test->editor->history.done.length > 1)
      g_assert_true(oz_editor_undo(test->editor, NULL));
    assert_digest(test, start);
  }
}

static void follow_cb(gpointer data, const OzLabelChange *change) {
  const OzCase *open_case = ((OzTestEditor *)data)->open_case;
  oz_comparison_follow_edit(open_case->comparison, change->frame, change->runs, change->n_runs,
                            oz_case_get_layer(open_case, OZ_ROLE_TRUTH)->on_image);
}

static void assert_dice(const OzComparison *comparison, const OzMask *mask, const OzMask *truth) {
  guint n_drawn = 0;
  for (guint16 label = 1; label <= 3; label++) {
    double either = 0, both = 0;
    for (size_t i = 0; i < oz_grid_count(&mask->grid); i++) {
      either += (mask->labels[0][i] == label) + (truth->labels[0][i] == label);
      both += mask->labels[0][i] == label && truth->labels[0][i] == label;
    }
    if (either > 0)
      g_assert_cmpfloat_with_epsilon(g_array_index(comparison->scores, OzScore, n_drawn++).dice,
                                     2 * both / either, 1e-12);
  }
  g_assert_cmpint(comparison->scores->len, ==, n_drawn);
}

static void test_dice_follows(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1, 1);
  g_autoptr(OzMaskLayer) truth = oz_test_editor_new_layer(test, OZ_ROLE_TRUTH, NULL, FALSE);
  g_autoptr(GArray) same_numbers = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  oz_case_add_layer(test->open_case, truth);
  const OzMaskLayer *layer = oz_test_editor_add_mask(test, "model");
  oz_case_set_comparison(test->open_case, oz_compare(layer->mask, truth->mask,
                                                     &(OzCompareOptions){.mapping = same_numbers},
                                                     NULL, NULL, NULL));
  test->editor->listener.labels_changed = follow_cb;
  for (int i = 0; i < 100; i++) {
    if (i % 5 == 4)
      g_assert_true(oz_editor_undo(test->editor, NULL));
    else
      oz_test_editor_stroke(test, g_rand_int_range(test->random, 0, 4));
    assert_dice(test->open_case->comparison, layer->mask, truth->mask);
  }
}

static void test_depth_and_budget(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1, 2);
  oz_test_editor_add_mask(test, "model");
  g_autofree char *start = oz_test_editor_digest_case(test->open_case);
  for (int i = 0; i < 1500; i++)
    oz_test_editor_stroke(test, 1 + i % 3);
  for (int i = 0; i < 1500; i++)
    g_assert_true(oz_editor_undo(test->editor, NULL));
  assert_digest(test, start);

  /* Past the budget the oldest steps go, and the rest still work. */
  const size_t budget = test->editor->history.budget = 20000;
  g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
  for (int i = 0; i < 100; i++) {
    g_ptr_array_add(digests, oz_test_editor_digest_case(test->open_case));
    oz_test_editor_stroke(test, 1 + i % 3);
    g_assert_cmpuint(oz_editor_get_history_size(test->editor), <=, budget);
  }
  guint n_undone = 0;
  while (oz_editor_get_undo_title(test->editor) != NULL) {
    g_assert_true(oz_editor_undo(test->editor, NULL));
    assert_digest(test, digests->pdata[digests->len - ++n_undone]);
  }
  g_assert_true(n_undone > 10 && n_undone < 100);
}

static void test_model_runs(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1, 3);
  const GPtrArray *layers = test->open_case->layers;
  OzMaskLayer *first = oz_test_editor_add_mask(test, "a");
  oz_test_editor_add_mask(test, "b");
  g_assert_cmpint(layers->len, ==, 2);

  g_autofree char *both = oz_test_editor_digest_case(test->open_case);
  OzMaskLayer *again = oz_test_editor_add_mask(test, "a");
  g_assert_cmpint(layers->len, ==, 2);
  g_assert_true(layers->pdata[0] == again && again != first);
  g_assert_true(oz_editor_undo(test->editor, NULL));
  assert_digest(test, both);
  g_assert_true(oz_editor_redo(test->editor, NULL));

  oz_test_editor_stroke(test, 1);
  g_assert_cmpint(again->mask->origin, ==, OZ_ORIGIN_CORRECTED);
  oz_test_editor_add_mask(test, "a");
  g_assert_cmpint(layers->len, ==, 3);
  g_assert_true(layers->pdata[0] == again);
}

static void test_model_ends_in_a_stroke(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1, 4);
  OzMaskLayer *drawn = oz_test_editor_add_mask(test, "a");
  g_autoptr(OzMaskLayer) result = oz_test_editor_new_layer(test, OZ_ROLE_MASK, "a", FALSE);
  g_autofree char *untouched = oz_test_editor_digest_mask(result->mask);
  g_assert_true(oz_editor_begin(test->editor, "Brush", 0, NULL));
  for (size_t row = 0; row < 2; row++) {
    g_autoptr(GArray) edit = oz_runs_new();
    oz_runs_add(edit, row * 23, 23, 0, 2);
    oz_editor_paint(test->editor, edit);
    if (row == 0)
      g_assert_false(oz_editor_add_mask(test->editor, result, FALSE));
  }
  g_assert_true(oz_editor_end(test->editor));
  g_assert_true(oz_test_editor_get_mask(test) == drawn);
  for (int i = 0; i < 2 * 23; i++)
    g_assert_cmpint(drawn->mask->labels[0][i], ==, 2);
  g_autofree char *after = oz_test_editor_digest_mask(result->mask);
  g_assert_cmpstr(after, ==, untouched);

  /* Nor does one cost the user what they could redo. */
  g_assert_true(oz_editor_undo(test->editor, NULL));
  g_autoptr(OzMaskLayer) another = oz_test_editor_new_layer(test, OZ_ROLE_MASK, "b", FALSE);
  g_assert_false(oz_editor_add_mask(test->editor, another, TRUE));
  g_assert_cmpstr(oz_editor_get_redo_title(test->editor), ==, "Brush");
}

static void test_truth_is_read_only(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(1, 5);
  g_autoptr(OzMaskLayer) truth = oz_test_editor_new_layer(test, OZ_ROLE_TRUTH, NULL, FALSE);
  g_autofree char *before = oz_test_editor_digest_mask(truth->mask);
  oz_case_add_layer(test->open_case, truth);
  g_assert_false(oz_editor_begin(test->editor, "Brush", 0, NULL));

  g_autoptr(OzMaskLayer) copy = oz_mask_layer_new_copy(truth->image, truth->mask, NULL);
  oz_editor_add_mask(test->editor, copy, FALSE);
  g_assert_false(oz_case_is_unsaved(test->open_case));
  oz_test_editor_stroke(test, 1);
  g_assert_true(oz_case_is_unsaved(test->open_case));
  g_autofree char *after = oz_test_editor_digest_mask(truth->mask);
  g_assert_cmpstr(after, ==, before);
  g_assert_true(oz_editor_undo(test->editor, NULL));
  g_assert_false(oz_case_is_unsaved(test->open_case));
}

static GArray *find_voxels(const OzMaskLayer *layer, guint16 label) {
  GArray *voxels = g_array_new(FALSE, FALSE, sizeof(size_t));
  for (size_t i = 0; i < oz_grid_count(&layer->image->grid); i++)
    if (layer->on_image->labels[0][i] == label)
      g_array_append_val(voxels, i);
  return voxels;
}

static void test_locked_and_hidden(void) {
  for (guint32 seed = 0; seed < 6; seed++) {
    g_autoptr(OzTestEditor) test = test_editor_new(1, seed);
    OzMaskLayer *layer = oz_test_editor_add_mask(test, NULL);
    if (seed % 2 == 0)
      g_assert_true(oz_editor_lock_structure(test->editor, 3, TRUE, NULL));
    else
      test->hidden = 3;
    g_autoptr(GArray) before = find_voxels(layer, 3);
    for (int i = 0; i < 150; i++) {
      oz_test_editor_do_anything(test);
      if (oz_test_editor_get_mask(test) != layer ||
          (test->hidden == 0 && !oz_mask_layer_is_locked(layer, 3)))
        g_assert_true(oz_editor_undo(test->editor, NULL));
      for (guint n = 0; n < before->len; n++)
        g_assert_cmpint(layer->on_image->labels[0][g_array_index(before, size_t, n)], ==, 3);
      /* A hidden structure still takes back what is erased within it. */
      g_autoptr(GArray) after = find_voxels(layer, 3);
      g_assert_true(test->hidden != 0 || after->len == before->len);
    }
  }
}

static void test_structures_in_every_frame(void) {
  g_autoptr(OzTestEditor) test = test_editor_new(3, 6);
  const OzMaskLayer *layer = oz_test_editor_add_mask(test, NULL);
  while (oz_mask_layer_find_stats(layer, 2, 1) == NULL)
    oz_test_editor_stroke(test, 1);
  const gint64 count = oz_mask_layer_find_stats(layer, 2, 1)->count;
  g_autoptr(OzStructure) taken = oz_structure_new(2), free_number = oz_structure_new(300);
  g_autoptr(GError) error = NULL;
  g_assert_false(oz_editor_change_structure(test->editor, 1, taken, &error));
  g_assert_cmpstr(error->message, ==, "Number 2 belongs to “Liver tumor”");
  g_assert_true(oz_editor_change_structure(test->editor, 1, free_number, NULL));
  g_assert_cmpint(oz_editor_suggest_number(test->editor), ==, 301);
  g_assert_cmpint(oz_mask_layer_find_stats(layer, 2, 300)->count, ==, count);
  g_assert_true(oz_editor_remove_structure(test->editor, 300, 2, NULL));
  g_assert_cmpint(oz_mask_layer_find_stats(layer, 2, 2)->count, ==, count);
  g_assert_true(oz_editor_remove_structure(test->editor, 2, 0, NULL));
  g_assert_true(oz_mask_frame_is_empty(layer->mask, 2));
  g_assert_cmpint(layer->mask->structures->len, ==, 1);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/edit/history/random-sequences", test_random_sequences);
  g_test_add_func("/edit/history/wandering-with-readers", test_wandering_with_readers);
  g_test_add_func("/edit/history/dice-follows", test_dice_follows);
  g_test_add_func("/edit/history/depth-and-budget", test_depth_and_budget);
  g_test_add_func("/edit/history/model-runs", test_model_runs);
  g_test_add_func("/edit/history/model-ends-in-a-stroke", test_model_ends_in_a_stroke);
  g_test_add_func("/edit/history/truth-is-read-only", test_truth_is_read_only);
  g_test_add_func("/edit/history/locked-and-hidden", test_locked_and_hidden);
  g_test_add_func("/edit/history/structures-in-every-frame", test_structures_in_every_frame);
  return g_test_run();
}
