/* Thresholds, scissors, combinations, small islands, copying a slice and the answers to prompts,
 * through the editor and against what each voxel should become. */
#include "engine/labels/oz-polygon.h"
#include "engine/mesh/oz-mesh-preview.h"
#include "tests/engine/edit/oz-test-editor.h"
#include "tests/support/oz-test.h"

enum { NX = 23, NY = 19, NZ = 11, COUNT = NX * NY * NZ };
enum { LIVER = 1, TUMOR, OTHER };

typedef struct {
  OzTestEditor *user;
  guint16 before[COUNT], expected[COUNT];
} Fixture;

static OzMask *mask_of(Fixture *f) {
  return oz_test_editor_get_mask(f->user)->on_image;
}

static void remember(Fixture *f) {
  memcpy(f->before, mask_of(f)->labels[0], sizeof f->before);
  memcpy(f->expected, f->before, sizeof f->before);
}

static void set_up(Fixture *f, gconstpointer unused) {
  f->user = oz_test_editor_new(oz_test_path("case"), 3, 5, TRUE);
  oz_test_editor_add_mask(f->user, NULL);
  remember(f);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  oz_test_editor_free(f->user);
}

/* Also that it is one step, and leaves it undone. */
static void check(Fixture *f, OzOperation operation) {
  g_assert_true(memcmp(f->before, f->expected, sizeof f->before) != 0);
  g_assert_true(oz_test_editor_operate(f->user, &operation, NULL));
  g_assert_cmpmem(mask_of(f)->labels[0], sizeof f->expected, f->expected, sizeof f->expected);
  g_assert_true(oz_editor_undo(f->user->editor, NULL));
  g_assert_cmpmem(mask_of(f)->labels[0], sizeof f->before, f->before, sizeof f->before);
  remember(f);
}

static void fill(guint16 *labels, OzBox box, guint16 label) {
  for (int i = 0; i < COUNT; i++)
    if (oz_box_contains(&box, (int[]){i % NX, i / NX % NY, i / NX / NY}))
      labels[i] = label;
}

/* A liver with a tumor inside and one beside it, and two small pieces of a third structure. */
static void add_plain_mask(Fixture *f) {
  g_autoptr(OzMask) mask = oz_mask_new_like(mask_of(f));
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  fill(labels, (OzBox){{2, 2, 1}, {12, 12, 8}}, LIVER);
  fill(labels, (OzBox){{5, 5, 3}, {7, 7, 5}}, TUMOR);
  fill(labels, (OzBox){{16, 5, 3}, {17, 6, 4}}, TUMOR);
  fill(labels, (OzBox){{15, 15, 2}, {18, 15, 2}}, OTHER);
  fill(labels, (OzBox){{15, 15, 6}, {17, 15, 6}}, OTHER);
  g_autoptr(OzMaskLayer) layer =
      oz_mask_layer_new(f->user->open_case->image, mask, OZ_ROLE_MASK, NULL);
  g_clear_pointer(&mask, oz_mask_unref);
  oz_editor_add_mask(f->user->editor, layer, FALSE);
  remember(f);
}

static void test_threshold(Fixture *f, gconstpointer unused) {
  const OzOperation operation = {
      .kind = OZ_OPERATION_THRESHOLD, .label = OTHER, .low = -7, .high = 40};
  const OzVoxels voxels = oz_image_frame(f->user->open_case->image, 0);
  g_autofree float *values = g_new(float, COUNT);
  oz_voxels_read(&voxels, 0, 1, COUNT, values);
  g_assert_true(oz_editor_lock_structure(f->user->editor, TUMOR, TRUE, NULL));
  static const struct {
    OzPaintOver over;
    guint16 label;
  } rules[] = {{OZ_PAINT_OVER_NO_NEIGHBOUR, 0},
               {OZ_PAINT_OVER_EVERYTHING, 0},
               {OZ_PAINT_OVER_ONE, LIVER},
               {OZ_PAINT_OVER_ONE, OTHER}};
  for (size_t n = 0; n < G_N_ELEMENTS(rules); n++) {
    oz_editor_set_over(f->user->editor, rules[n].over, rules[n].label);
    for (int i = 0; i < COUNT; i++) {
      const gboolean is_open = rules[n].over == OZ_PAINT_OVER_EVERYTHING
                                   ? f->before[i] != TUMOR
                                   : f->before[i] == rules[n].label;
      if (is_open && values[i] >= -7 && values[i] <= 40)
        f->expected[i] = OTHER;
      else if (is_open && rules[n].label == OTHER)
        f->expected[i] = 0;
    }
    check(f, operation);
  }
}

static void test_scissors(Fixture *f, gconstpointer unused) {
  static const OzPixelPoint corners[] = {{-9.5, -20.5}, {20.5, -20.5}, {20.5, 4.5}, {-9.5, 4.5}};
  g_autoptr(OzOperand) operand = oz_operand_new();
  operand->outline = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *corners), corners, 4);
  memcpy(operand->to_pixels, (double[2][4]){{2, 0, 1, -15}, {0, 1, -1, 0}},
         sizeof operand->to_pixels);
  for (int round = 0; round < 4; round++) {
    const gboolean inside = round % 2;
    const guint16 label = round < 2 ? LIVER : 0;
    f->user->hidden = round == 3 ? OTHER : 0;
    for (int i = 0; i < COUNT; i++) {
      const int z = i / NX / NY, across = 2 * (i % NX) + z - 15, down = i / NX % NY - z;
      if ((across >= -9 && across <= 20 && down <= 4) == inside &&
          f->before[i] != f->user->hidden && (label == 0 || f->before[i] == label))
        f->expected[i] = 0;
    }
    check(f, (OzOperation){.kind = inside ? OZ_OPERATION_CUT_INSIDE : OZ_OPERATION_CUT_OUTSIDE,
                           .label = label,
                           .operand = operand});
  }
}

/* The other mask numbers its structures differently. */
static void test_combine_masks(Fixture *f, gconstpointer unused) {
  g_autoptr(OzMask) other = oz_mask_new_for_image(f->user->open_case->image);
  guint16 *theirs = oz_mask_ensure_frame(other, 0, NULL);
  fill(theirs, (OzBox){{0, 0, 0}, {11, 18, 5}}, 6);
  fill(theirs, (OzBox){{12, 0, 0}, {22, 18, 5}}, 1);
  oz_mask_set_structure(other, oz_structure_new_for_term(6, oz_term_find("liver")));
  oz_mask_set_structure(other, oz_structure_new_for_term(1, oz_term_find("spleen")));
  g_autoptr(OzOperand) operand = oz_operand_new();
  operand->other = oz_snapshot_new_shared(f->user->open_case->image, other, other);
  oz_editor_set_over(f->user->editor, OZ_PAINT_OVER_BACKGROUND, 0);
  for (int round = 0; round < 6; round++) {
    const OzOperationKind kind = OZ_OPERATION_ADD + round % 3;
    const gboolean is_whole = round >= 3;
    for (int i = 0; i < COUNT; i++) {
      const gboolean is_theirs = theirs[i] == (is_whole ? 6 : 1);
      if (kind == OZ_OPERATION_ADD && is_theirs && f->before[i] == 0)
        f->expected[i] = LIVER;
      if (kind != OZ_OPERATION_ADD && f->before[i] == LIVER &&
          is_theirs == (kind == OZ_OPERATION_SUBTRACT))
        f->expected[i] = 0;
    }
    check(f, (OzOperation){.kind = kind,
                           .label = is_whole ? 0 : LIVER,
                           .other_label = is_whole ? 0 : 1,
                           .operand = operand});
  }
}

static void test_combine_structures(Fixture *f, gconstpointer unused) {
  add_plain_mask(f);
  fill(f->expected, (OzBox){{16, 5, 3}, {17, 6, 4}}, 0);
  check(f, (OzOperation){.kind = OZ_OPERATION_INTERSECT, .label = TUMOR, .other_label = LIVER});
  fill(f->expected, (OzBox){{5, 5, 3}, {7, 7, 5}}, LIVER);
  check(f, (OzOperation){.kind = OZ_OPERATION_SUBTRACT, .label = TUMOR, .other_label = LIVER});
  for (int i = 0; i < COUNT; i++)
    f->expected[i] = f->before[i] == OTHER ? LIVER : f->before[i];
  check(f, (OzOperation){.kind = OZ_OPERATION_ADD, .label = LIVER, .other_label = OTHER});
}

static void test_small_islands(Fixture *f, gconstpointer unused) {
  const double ml = oz_grid_voxel_ml(&f->user->open_case->image->grid);
  add_plain_mask(f);
  fill(f->expected, (OzBox){{15, 15, 6}, {17, 15, 6}}, 0);
  check(f, (OzOperation){.kind = OZ_OPERATION_REMOVE_SMALL, .label = OTHER, .ml = 4 * ml});
  fill(f->expected, (OzBox){{13, 0, 0}, {22, 18, 10}}, 0);
  fill(f->expected, (OzBox){{5, 5, 3}, {7, 7, 5}}, LIVER);
  check(f, (OzOperation){.kind = OZ_OPERATION_REMOVE_SMALL, .ml = 28 * ml});
}

static void test_copy_slice(Fixture *f, gconstpointer unused) {
  static const int strides[] = {1, NX, NX * NY}, sizes[] = {NX, NY, NZ};
  add_plain_mask(f);
  for (int round = 0; round < 6; round++) {
    const int axis = round / 2, step = round % 2 ? 1 : -1;
    OzOperation operation = {
        .kind = OZ_OPERATION_COPY_SLICE, .label = TUMOR, .axis = axis, .step = step};
    operation.seed[axis] = (axis == 2 ? 4 : 6) + step;
    for (int i = 0; i < COUNT; i++)
      if (f->before[i] == TUMOR && i / strides[axis] % sizes[axis] == operation.seed[axis])
        f->expected[i + step * strides[axis]] = TUMOR;
    check(f, operation);
  }
}

static GArray *row_at(int x, int length) {
  GArray *runs = oz_row_runs_new();
  oz_row_runs_add(runs, (OzRowRun){x, 10, 7, length});
  return runs;
}

static void test_prompt_answer(Fixture *f, gconstpointer unused) {
  add_plain_mask(f);
  g_autoptr(OzOperand) operand = oz_operand_new_for_frames(3);
  OzOperation operation = {.kind = OZ_OPERATION_PROMPT, .label = OTHER, .operand = operand};
  operand->frames->pdata[0] = row_at(10, 6);
  fill(f->expected, (OzBox){{13, 10, 7}, {15, 10, 7}}, OTHER);
  check(f, operation);

  /* A prompt on the neighbour takes from it, unless that is locked. */
  operand->pressed = row_at(11, 1);
  fill(f->expected, (OzBox){{10, 10, 7}, {15, 10, 7}}, OTHER);
  check(f, operation);
  g_assert_true(oz_editor_lock_structure(f->user->editor, LIVER, TRUE, NULL));
  operand->replaces = TRUE;
  operand->frames->pdata[2] = row_at(1, 4);
  fill(f->expected, (OzBox){{15, 15, 0}, {18, 15, 10}}, 0);
  fill(f->expected, (OzBox){{13, 10, 7}, {15, 10, 7}}, OTHER);
  check(f, operation);
  g_assert_null(mask_of(f)->labels[2]);

  g_assert_true(oz_editor_redo(f->user->editor, NULL));
  g_assert_null(mask_of(f)->labels[1]);
  g_assert_cmpint(oz_mask_layer_find_stats(oz_test_editor_get_mask(f->user), 2, OTHER)->count, ==,
                  4);
}

static void test_surfaces_of_a_preview(Fixture *f, gconstpointer unused) {
  add_plain_mask(f);
  const OzImage *image = f->user->open_case->image;
  OzOperation operation = {.kind = OZ_OPERATION_REMOVE_SMALL, .ml = 0.06};
  g_assert_true(oz_editor_prepare(f->user->editor, &operation, NULL));
  g_autoptr(OzOperationContext) context = oz_editor_get_context(f->user->editor, &operation);
  g_autoptr(GArray) edit = oz_operation_compute(&operation, image, mask_of(f), context, NULL, NULL);
  g_autoptr(GArray) before = oz_mesh_set_new(mask_of(f), 0, NULL, NULL, NULL);
  g_autoptr(GArray) previewed = oz_mesh_preview_new(before, &image->grid, edit, NULL, NULL);
  g_assert_true(oz_editor_apply_operation(f->user->editor, &operation, edit, NULL));
  g_autoptr(GArray) after = oz_mesh_set_new(mask_of(f), 0, NULL, NULL, NULL);
  g_assert_true(before->len == 3 && after->len == 1 && previewed->len == 1);
  g_assert_true(oz_region_equal(g_array_index(after, OzStructureMesh, 0).region,
                                g_array_index(previewed, OzStructureMesh, 0).region));
}

static void add(const char *name, void (*test)(Fixture *, gconstpointer)) {
  g_autofree char *path = g_strconcat("/edit/operations/", name, NULL);
  g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  add("threshold", test_threshold);
  add("scissors", test_scissors);
  add("combine-masks", test_combine_masks);
  add("combine-structures", test_combine_structures);
  add("small-islands", test_small_islands);
  add("copy-slice", test_copy_slice);
  add("prompt-answer", test_prompt_answer);
  add("surfaces-of-a-preview", test_surfaces_of_a_preview);
  return g_test_run();
}
