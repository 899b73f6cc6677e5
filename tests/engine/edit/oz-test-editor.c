#include "tests/engine/edit/oz-test-editor.h"

#include <math.h>

#include "engine/edit/oz-recovery.h"
#include "engine/edit/oz-saving.h"
#include "engine/io/oz-io.h"
#include "engine/labels/oz-polygon.h"
#include "tests/support/oz-test.h"

static void changed_cb(gpointer data, OzEdited what) {
  ((OzTestEditor *)data)->n_steps++;
}

static void journal_failed_cb(gpointer data, const GError *error) {
  ((OzTestEditor *)data)->n_journal_failures++;
}

static gboolean is_hidden_cb(gpointer data, guint16 label) {
  return label == ((OzTestEditor *)data)->hidden;
}

static void write_scan(const char *path, int n_frames) {
  const OzGrid grid = oz_test_grid(23, 19, 11, 0.75, 1, 2.5);
  const size_t count = oz_grid_count(&grid) * n_frames;
  gint16 *voxels = g_new(gint16, count);
  for (size_t i = 0; i < count; i++) {
    const size_t x = i % 23, y = i / 23 % 19, z = i / 23 / 19;
    voxels[i] = (gint16)(100 * sin((double)x / 3 + (double)z) * cos((double)y / 4));
  }
  g_autoptr(OzImage) image = oz_image_new(&grid, n_frames, OZ_INT16, voxels);
  oz_image_finish(image);
  g_assert_true(oz_io_save_image(image, path, NULL, NULL));
}

OzTestEditor *oz_test_editor_new_for_case(const char *folder, OzCase *open_case,
                                          OzJournalFile *file) {
  static const OzEditorListener listener = {NULL, changed_cb, journal_failed_cb, is_hidden_cb};
  OzTestEditor *self = g_new0(OzTestEditor, 1);
  self->folder = g_strdup(folder);
  self->open_case = open_case;
  self->random = g_rand_new_with_seed(0);
  self->document = oz_document_new(open_case, file);
  self->editor = oz_document_get_editor(self->document);
  oz_editor_set_listener(self->editor, &listener, self);
  return self;
}

OzTestEditor *oz_test_editor_new(const char *folder, int n_frames, guint32 seed, gboolean journal) {
  g_autofree char *path = g_build_filename(folder, "scan.nii", NULL);
  g_autofree char *journals = g_build_filename(folder, "journals", NULL);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    write_scan(path, n_frames);
  OzCase *open_case = oz_case_open(path, NULL, NULL, NULL);
  g_assert_nonnull(open_case);
  OzTestEditor *self = oz_test_editor_new_for_case(folder, open_case,
                                                   journal ? oz_journal_file_new(journals) : NULL);
  g_rand_set_seed(self->random, seed);
  return self;
}

void oz_test_editor_free(OzTestEditor *self) {
  oz_document_free(self->document);
  g_rand_free(self->random);
  g_free(self->folder);
  g_free(self);
}

char *oz_test_editor_get_path(const OzTestEditor *self, const char *name) {
  return g_build_filename(self->folder, name, NULL);
}

OzMaskLayer *oz_test_editor_get_mask(const OzTestEditor *self) {
  return oz_case_get_layer(self->open_case, OZ_ROLE_MASK);
}

static int pick(OzTestEditor *self, int count) {
  return g_rand_int_range(self->random, 0, count);
}

OzMaskLayer *oz_test_editor_new_layer(OzTestEditor *self, OzRole role, const char *model,
                                      gboolean on_own_grid) {
  OzImage *image = self->open_case->image;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  OzGrid *grid = &mask->grid;
  if (on_own_grid) {
    grid->affine[0][3] += (grid->size[0] + 2) * grid->affine[0][0];
    grid->affine[0][0] *= -1;
  }
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (int box = 0; box < 6; box++) {
    int first[3];
    for (int axis = 0; axis < 3; axis++)
      first[axis] = pick(self, grid->size[axis] - 5);
    for (int k = first[2]; k < first[2] + 4; k++)
      for (int j = first[1]; j < first[1] + 5; j++)
        for (int i = first[0]; i < first[0] + 6; i++)
          labels[oz_grid_row_start(grid, j, k) + i] = 1 + box % 3;
    labels[oz_grid_row_start(grid, first[1] + 2, first[2] + 1) + first[0] + 2] = 0;
  }
  /* One lies in another, so that erasing it gives voxels back. */
  oz_mask_set_structure(mask, oz_structure_new_for_term(1, oz_term_find("liver")));
  oz_mask_set_structure(mask, oz_structure_new_for_term(2, oz_term_find("liver_tumor")));
  oz_mask_set_structure(mask, oz_structure_new(3));
  for (int k = 3; k < 8; k++)
    for (int j = 4; j < 11; j++)
      for (int i = 8; i < 16; i++)
        labels[oz_grid_row_start(grid, j, k) + i] =
            i > 9 && i < 14 && j > 5 && k > 3 && k < 7 ? 2 : 1;
  labels[0] = 1; /* beyond the image, on a grid of its own */
  mask->model = g_strdup(model);
  mask->origin = model != NULL ? OZ_ORIGIN_MODEL : OZ_ORIGIN_LOADED;
  OzMaskLayer *layer = oz_mask_layer_new(image, mask, role, NULL);
  g_assert_nonnull(layer);
  return layer;
}

OzMaskLayer *oz_test_editor_add_mask(OzTestEditor *self, const char *model) {
  g_autoptr(OzMaskLayer) layer = oz_test_editor_new_layer(self, OZ_ROLE_MASK, model, FALSE);
  oz_editor_add_mask(self->editor, layer, FALSE);
  return oz_test_editor_get_mask(self);
}

/* A random user */

static int pick_frame(OzTestEditor *self) {
  return pick(self, self->open_case->image->n_frames);
}

static guint16 pick_label(OzTestEditor *self) {
  const GPtrArray *structures = oz_test_editor_get_mask(self)->mask->structures;
  if (structures->len == 0)
    return 0;
  return ((const OzStructure *)structures->pdata[pick(self, (int)structures->len)])->number;
}

/* Sometimes beside the image. */
static void pick_point(OzTestEditor *self, int normal, int slice, double point[3]) {
  for (int axis = 0; axis < 3; axis++)
    point[axis] =
        g_rand_double_range(self->random, -2, self->open_case->image->grid.size[axis] + 1);
  point[normal] = slice;
}

static gboolean try_stroke(OzTestEditor *self, guint16 from, guint16 label) {
  const OzImage *image = self->open_case->image;
  const int frame = pick_frame(self), axis = pick(self, 3);
  const int slice = pick(self, image->grid.size[axis]);
  OzBrush brush = {.diameter = g_rand_double_range(self->random, 0.1, 7), .low = -20, .high = 80};
  brush.sphere = pick(self, 2);
  brush.limited = pick(self, 4) == 0;
  const OzVoxels voxels = oz_image_frame(image, frame);
  double points[4][3];
  pick_point(self, axis, slice, points[0]);
  g_assert_true(oz_editor_begin(self->editor, "Brush", frame, NULL));
  oz_editor_draw_by_hand(self->editor, axis, 0);
  for (int i = 1; i < 4; i++) {
    pick_point(self, axis, slice, points[i]);
    g_autoptr(GArray) edit = oz_rasterize_stroke(&brush, &image->grid, &voxels, axis, points[i - 1],
                                                 points[i], from, label);
    oz_editor_paint(self->editor, edit);
  }
  return oz_editor_end(self->editor);
}

void oz_test_editor_stroke(OzTestEditor *self, guint16 label) {
  oz_editor_set_over(self->editor, OZ_PAINT_OVER_EVERYTHING, 0);
  for (int tries = 0; !try_stroke(self, 0, label); tries++)
    g_assert_cmpint(tries, <, 1000);
}

static void do_stroke(OzTestEditor *self) {
  const guint16 label = pick_label(self);
  if (pick(self, 3) == 0)
    try_stroke(self, pick(self, 3) == 0 ? 0 : label, 0);
  else
    try_stroke(self, 0, label);
}

static void do_polygon(OzTestEditor *self) {
  const OzGrid *grid = &self->open_case->image->grid;
  const int axis = pick(self, 3), slice = pick(self, grid->size[axis]);
  double corners[5][3];
  for (int i = 0; i < 5; i++)
    pick_point(self, axis, slice, corners[i]);
  g_autoptr(GArray) edit = oz_rasterize_polygon(grid, axis, corners, 5, 0, pick_label(self));
  g_assert_true(oz_editor_apply(self->editor, "Polygon", pick_frame(self), edit, NULL));
}

gboolean oz_test_editor_operate(OzTestEditor *self, OzOperation *operation, GError **error) {
  if (!oz_editor_prepare(self->editor, operation, error))
    return FALSE;
  g_autoptr(OzOperationContext) context = oz_editor_get_context(self->editor, operation);
  if (operation->kind == OZ_OPERATION_PROMPT) {
    g_autoptr(GPtrArray) edits =
        oz_operation_compute_frames(operation, self->open_case->image,
                                    oz_test_editor_get_mask(self)->on_image, context, NULL, error);
    return edits != NULL && oz_editor_apply_frames(self->editor, operation, edits, error);
  }
  g_autoptr(GArray) edit =
      oz_operation_compute(operation, self->open_case->image,
                           oz_test_editor_get_mask(self)->on_image, context, NULL, error);
  return edit != NULL && oz_editor_apply_operation(self->editor, operation, edit, error);
}

/* With something for every kind of operation. */
static OzOperand *pick_operand(OzTestEditor *self) {
  const OzImage *image = self->open_case->image;
  OzOperand *operand = oz_operand_new_for_frames(image->n_frames);
  operand->replaces = pick(self, 2);
  for (int frame = 0; frame < image->n_frames; frame++) {
    const int x = pick(self, image->grid.size[0] - 6), z = pick(self, image->grid.size[2]);
    GArray *runs = operand->frames->pdata[frame] = pick(self, 4) > 0 ? oz_row_runs_new() : NULL;
    for (int y = 2; runs != NULL && y < 12; y++)
      oz_row_runs_add(runs, (OzRowRun){x, y, z, 6});
  }
  operand->outline = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
  for (int i = 0; i < 4; i++) {
    OzPixelPoint corner = {.x = pick(self, 30)};
    corner.y = pick(self, 30);
    g_array_append_val(operand->outline, corner);
    operand->to_pixels[0][i] = g_rand_double(self->random);
    operand->to_pixels[1][i] = g_rand_double(self->random);
  }
  const GPtrArray *layers = self->open_case->layers;
  OzMaskLayer *other = layers->pdata[pick(self, (int)layers->len)];
  if (other != oz_test_editor_get_mask(self))
    operand->other = oz_mask_layer_snapshot(other);
  return operand;
}

static gboolean try_operation(OzTestEditor *self, OzOperationKind kind) {
  OzOperation operation = {.kind = kind, .tolerance = 40};
  operation.frame = pick_frame(self);
  operation.label = pick(self, 8) == 0 ? 0 : pick_label(self);
  operation.axis = pick(self, 4) - 1;
  operation.mm = g_rand_double_range(self->random, 0.5, 4);
  for (int axis = 0; axis < 3; axis++)
    operation.seed[axis] = pick(self, self->open_case->image->grid.size[axis]);
  operation.low = pick(self, 100);
  operation.high = operation.low + 30;
  operation.ml = pick(self, 300) / 1000.0;
  operation.step = 2 * pick(self, 2) - 1;
  operation.other_label = pick_label(self);
  g_autoptr(OzOperand) operand = pick_operand(self);
  operation.operand = operand;
  const int n_steps = self->n_steps;
  oz_test_editor_operate(self, &operation, NULL);
  return self->n_steps > n_steps;
}

/* Some kinds seldom find anything to change. */
static void do_operation(OzTestEditor *self) {
  const OzOperationKind kind = pick(self, OZ_N_OPERATIONS);
  for (int tries = 0; tries < 4; tries++)
    if (try_operation(self, kind))
      return;
}

void oz_test_editor_dab(OzTestEditor *self, guint16 label, int axis, const double centre[3],
                        double diameter) {
  g_autoptr(GArray) edit =
      oz_rasterize_stroke(&(OzBrush){.diameter = diameter}, &self->open_case->image->grid, NULL,
                          axis, centre, centre, 0, label);
  g_assert_true(oz_editor_begin(self->editor, "Brush", 0, NULL));
  oz_editor_draw_by_hand(self->editor, axis, 0);
  oz_editor_paint(self->editor, edit);
  oz_editor_end(self->editor);
}

/* All around one place, so that there is something to interpolate. */
static void do_dab(OzTestEditor *self) {
  const int axis = pick(self, 3);
  double centre[3] = {11, 9, 5};
  centre[axis] = pick(self, self->open_case->image->grid.size[axis]);
  oz_test_editor_dab(self, pick_label(self), axis, centre, 5);
}

static void do_structure(OzTestEditor *self) {
  const guint16 label = pick_label(self), other = pick_label(self);
  g_autoptr(OzStructure) structure = oz_structure_new(pick(self, 2) ? 1 + pick(self, 700) : label);
  g_autofree char *name = g_strdup_printf("“Größe” \\ %d", pick(self, 1000));
  oz_structure_set_name(structure, name);
  structure->color = pick(self, 0x1000000);
  g_autoptr(GPtrArray) table = g_ptr_array_new();
  g_ptr_array_add(table, structure);
  const int choice = pick(self, 10);
  if (choice < 3)
    oz_editor_add_structure(self->editor, structure, NULL);
  else if (choice < 6)
    oz_editor_change_structure(self->editor, label, structure, NULL);
  else if (choice < 7)
    oz_editor_remove_structure(self->editor, label, pick(self, 2) ? other : 0, NULL);
  else if (choice < 8 && structure->number != 0)
    oz_editor_set_structures(self->editor, oz_test_editor_get_mask(self), table, NULL);
  else
    oz_editor_lock_structure(self->editor, label, pick(self, 2), NULL);
}

static void do_mask(OzTestEditor *self) {
  const int choice = pick(self, 5);
  if (choice == 0 && oz_test_editor_get_mask(self) != NULL) {
    oz_editor_remove_mask(self->editor, oz_test_editor_get_mask(self));
  } else if (choice == 1) {
    g_assert_true(oz_editor_add_empty_mask(self->editor, pick_frame(self), NULL));
  } else {
    g_autoptr(OzMaskLayer) layer =
        oz_test_editor_new_layer(self, OZ_ROLE_MASK, choice == 2 ? NULL : "model", choice == 2);
    oz_editor_add_mask(self->editor, layer, pick(self, 3) == 0);
  }
}

void oz_test_editor_do_anything(OzTestEditor *self) {
  static void (*const choices[])(OzTestEditor *) = {
      do_mask,      do_stroke,    do_stroke,    do_dab,       do_polygon,   do_operation,
      do_operation, do_operation, do_operation, do_operation, do_structure, do_structure};
  if (oz_test_editor_get_mask(self) == NULL) {
    do_mask(self);
    return;
  }
  const OzPaintOver over = pick(self, 2) ? pick(self, 2) : pick(self, OZ_PAINT_OVER_ONE + 1);
  oz_editor_set_over(self->editor, over, pick_label(self));
  choices[pick(self, G_N_ELEMENTS(choices))](self);
}

gboolean oz_test_editor_save(OzTestEditor *self, OzMaskLayer *layer, const char *name,
                             GError **error) {
  g_autofree char *path = oz_test_editor_get_path(self, name);
  g_autoptr(OzSaving) saving = oz_document_start_saving(self->document, layer, path, error);
  if (saving == NULL || !oz_saving_write(saving, error))
    return FALSE;
  oz_document_finish_saving(self->document, saving);
  return TRUE;
}

/* Checks */

char *oz_test_editor_digest_mask(const OzMask *mask) {
  GString *text = g_string_new(NULL);
  const size_t count = oz_grid_count(&mask->grid);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint64 hash = 0;
    for (size_t i = 0; mask->labels[frame] != NULL && i < count; i++)
      hash = hash * 1099511628211 + mask->labels[frame][i];
    g_string_append_printf(text, "%" G_GINT64_MODIFIER "x ", hash);
  }
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    g_string_append_printf(text, "[%d %06x %s]", structure->number, structure->color,
                           structure->name != NULL ? structure->name : "-");
  }
  return g_string_free(text, FALSE);
}

char *oz_test_editor_digest_case(const OzCase *open_case) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < open_case->layers->len; i++) {
    const OzMaskLayer *layer = open_case->layers->pdata[i];
    g_autofree char *own = oz_test_editor_digest_mask(layer->mask);
    g_autofree char *on_image = oz_test_editor_digest_mask(layer->on_image);
    g_string_append_printf(text, "role %d current %d origin %d at %g: %s / %s frames", layer->role,
                           layer == open_case->current[layer->role], layer->mask->origin,
                           layer->mask->grid.affine[0][3], own, on_image);
    for (int frame = 0; frame < layer->mask->n_frames; frame++)
      g_string_append_printf(text, " %d", layer->mask->labels[frame] != NULL);
    for (guint n = 0; n < layer->locked->len; n++)
      g_string_append_printf(text, " locked %d", g_array_index(layer->locked, guint16, n));
    g_string_append_c(text, '\n');
  }
  return g_string_free(text, FALSE);
}

static void assert_extent(const OzMaskLayer *layer, int frame, const OzLabelStats *extent) {
  const OzGrid *grid = &layer->image->grid;
  gint64 count = 0, sum[3] = {0}, own_count = 0;
  for (size_t i = 0; i < oz_grid_count(grid); i++) {
    own_count += layer->mask->labels[frame][i] == extent->label;
    if (layer->on_image->labels[frame][i] != extent->label)
      continue;
    const int voxel[3] = {(int)(i % grid->size[0]), (int)(i / grid->size[0] % grid->size[1]),
                          (int)(i / grid->size[0] / grid->size[1])};
    count++;
    for (int axis = 0; axis < 3; axis++) {
      sum[axis] += voxel[axis];
      g_assert_true(voxel[axis] >= extent->box.first[axis] &&
                    voxel[axis] <= extent->box.last[axis]);
    }
  }
  g_assert_cmpint(own_count, >, 0);
  g_assert_cmpint(extent->count, ==, count);
  g_assert_cmpmem(extent->sum, sizeof sum, sum, sizeof sum);
  g_assert_cmpfloat_with_epsilon(extent->volume_ml, (double)own_count * oz_grid_voxel_ml(grid),
                                 1e-9);
  if (count > 0)
    g_assert_cmpint(oz_mask_layer_structure_at(layer, frame, extent->centre)->number, ==,
                    extent->label);
}

void oz_test_editor_assert_counts(const OzCase *open_case) {
  for (guint i = 0; i < open_case->layers->len; i++) {
    const OzMaskLayer *layer = open_case->layers->pdata[i];
    for (int frame = 0; frame < layer->mask->n_frames; frame++) {
      const GArray *extents = layer->label_stats->pdata[frame];
      const guint16 *labels = layer->mask->labels[frame];
      for (guint n = 0; n < extents->len; n++)
        assert_extent(layer, frame, &g_array_index(extents, OzLabelStats, n));
      for (size_t n = 0; labels != NULL && n < oz_grid_count(&layer->mask->grid); n++)
        g_assert_true(labels[n] == 0 || oz_mask_layer_find_stats(layer, frame, labels[n]) != NULL);
    }
  }
}

OzCase *oz_test_editor_recover(const char *folder, GPtrArray *notes, OzJournalFile **file) {
  g_autofree char *journals = g_build_filename(folder, "journals", NULL);
  g_autoptr(GPtrArray) orphans = oz_journal_file_find_orphans(journals);
  g_autoptr(GPtrArray) unwanted = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  if (orphans->len == 0)
    return NULL;
  g_assert_cmpint(orphans->len, ==, 1);
  g_autoptr(OzJournalContents) record = oz_recovery_read(orphans->pdata[0], &error);
  g_assert_no_error(error);
  OzCase *open_case = oz_recovery_open(record, NULL, notes ? notes : unwanted, NULL, &error);
  g_assert_no_error(error);
  if (file != NULL)
    *file = g_ptr_array_steal_index(orphans, 0);
  return open_case;
}
