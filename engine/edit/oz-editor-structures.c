/* Steps that change the list of structures. Lists are replaced, never changed in place. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-editor-private.h"

/* A list to change, in a mask without labels. */
static OzMask *draft_without(const OzMaskLayer *layer, guint16 label) {
  OzMask *draft = oz_mask_new_like(layer->mask);
  g_ptr_array_remove(draft->structures, (gpointer)oz_mask_find_structure(draft, label));
  return draft;
}

/* The voxels of one label in a frame, or NULL. */
static GArray *find_runs(const OzMaskLayer *layer, int frame, guint16 from, guint16 to) {
  const OzLabelStats *extent = oz_mask_layer_find_stats(layer, frame, from);
  if (extent == NULL)
    return NULL;
  const OzGrid *grid = &layer->image->grid;
  g_autoptr(GArray) voxels =
      oz_row_runs_of_label(layer->on_image->labels[frame], grid, &extent->box, from);
  GArray *runs = oz_runs_new();
  oz_row_runs_to_edit((const OzRowRun *)voxels->data, voxels->len, grid, from, to, runs);
  return runs;
}

/* Takes `runs`. */
static GArray *give_back(const OzMaskLayer *layer, int frame, GArray *runs) {
  g_autoptr(GArray) erased = runs;
  g_autoptr(OzNesting) nesting =
      oz_nesting_new(layer->on_image, frame, layer->label_stats->pdata[frame], layer->locked);
  return oz_nesting_give_back(nesting, erased);
}

/* Gives the layer the draft's structures, and the voxels of one label to another. */
static gboolean restructure(OzEditor *self, OzMaskLayer *layer, const char *title, OzMask *draft,
                            guint16 from, guint16 to, GError **error) {
  OzEditStep *step = oz_editor_open_step(self, layer, title, error);
  if (step == NULL)
    return FALSE;
  step->description.structures = g_ptr_array_ref(draft->structures);
  const int n_frames = layer->mask->n_frames;
  g_autofree GArray **changes = g_new0(GArray *, n_frames);
  if (from != to) {
    oz_edit_step_move_to_image(step);
    for (int frame = 0; frame < n_frames; frame++) {
      changes[frame] = find_runs(layer, frame, from, to);
      if (to == 0 && changes[frame] != NULL)
        changes[frame] = give_back(layer, frame, changes[frame]);
    }
    if (oz_mask_find_structure(layer->mask, to) == NULL) {
      step->renumbered[0] = from;
      step->renumbered[1] = to;
    }
  }
  oz_editor_close_step(self, step, changes);
  for (int frame = 0; frame < n_frames; frame++)
    g_clear_pointer(&changes[frame], g_array_unref);
  return TRUE;
}

static gboolean check_number_is_free(const OzMaskLayer *layer, guint16 number, GError **error) {
  const OzStructure *other = oz_mask_find_structure(layer->mask, number);
  if (number == 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A structure needs a number from 1 to 65535"));
  if (other == NULL)
    return TRUE;
  g_autofree char *name = oz_structure_display_name(other);
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Number %d belongs to “%s”"), number, name);
}

guint16 oz_editor_suggest_number(const OzEditor *self) {
  const OzMaskLayer *layer = oz_editor_get_mask(self, NULL);
  if (layer == NULL || layer->mask->structures->len == 0)
    return 1;
  const GPtrArray *structures = layer->mask->structures;
  const OzStructure *highest = structures->pdata[structures->len - 1];
  if (highest->number < G_MAXUINT16)
    return highest->number + 1;
  for (int number = 1; number < G_MAXUINT16; number++)
    if (oz_mask_find_structure(layer->mask, number) == NULL)
      return number;
  return 0;
}

gboolean oz_editor_add_structure(OzEditor *self, const OzStructure *structure, GError **error) {
  OzMaskLayer *layer = oz_editor_get_mask(self, error);
  if (layer == NULL || !check_number_is_free(layer, structure->number, error))
    return FALSE;
  g_autoptr(OzMask) draft = oz_mask_new_like(layer->mask);
  oz_mask_set_structure(draft, oz_structure_copy(structure));
  return restructure(self, layer, _("Add Structure"), draft, 0, 0, error);
}

static gboolean are_alike(const OzStructure *a, const OzStructure *b) {
  return a->number == b->number && a->color == b->color && g_strcmp0(a->name, b->name) == 0 &&
         g_strcmp0(a->key, b->key) == 0;
}

gboolean oz_editor_change_structure(OzEditor *self, guint16 label, const OzStructure *wanted,
                                    GError **error) {
  OzMaskLayer *layer = oz_editor_get_mask(self, NULL);
  if (!oz_editor_check_structure(self, label, error) ||
      (wanted->number != label && !check_number_is_free(layer, wanted->number, error)))
    return FALSE;
  if (are_alike(oz_mask_find_structure(layer->mask, label), wanted))
    return TRUE;
  g_autoptr(OzMask) draft = draft_without(layer, label);
  oz_mask_set_structure(draft, oz_structure_copy(wanted));
  return restructure(self, layer, _("Change Structure"), draft, label, wanted->number, error);
}

gboolean oz_editor_remove_structure(OzEditor *self, guint16 label, guint16 heir, GError **error) {
  OzMaskLayer *layer = oz_editor_get_mask(self, NULL);
  if (!oz_editor_check_structure(self, label, error) ||
      (heir != 0 && !oz_editor_check_structure(self, heir, error)))
    return FALSE;
  if (heir == label)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A structure cannot be merged into itself"));
  g_autoptr(OzMask) draft = draft_without(layer, label);
  return restructure(self, layer, heir != 0 ? _("Merge") : _("Delete Structure"), draft, label,
                     heir, error);
}

gboolean oz_editor_set_structures(OzEditor *self, OzMaskLayer *layer, const GPtrArray *structures,
                                  GError **error) {
  g_autoptr(OzMask) draft = oz_mask_new_like(layer->mask);
  gboolean differs = FALSE;
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *wanted = structures->pdata[i];
    const OzStructure *present = oz_mask_find_structure(draft, wanted->number);
    if (oz_mask_layer_is_locked(layer, wanted->number) || (present && are_alike(present, wanted)))
      continue;
    oz_mask_set_structure(draft, oz_structure_copy(wanted));
    differs = TRUE;
  }
  return !differs || restructure(self, layer, _("Name Structures"), draft, 0, 0, error);
}

gboolean oz_editor_lock_structure(OzEditor *self, guint16 label, gboolean locked, GError **error) {
  OzMaskLayer *layer = oz_editor_get_mask(self, error);
  if (layer == NULL)
    return FALSE;
  if (oz_mask_find_structure(layer->mask, label) == NULL)
    return oz_editor_check_structure(self, label, error);
  if (oz_mask_layer_is_locked(layer, label) == locked)
    return TRUE;
  OzEditStep *step = oz_editor_open_step(self, layer, locked ? _("Lock") : _("Unlock"), error);
  if (step == NULL)
    return FALSE;
  GArray *labels = step->description.locked = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (guint i = 0; i < layer->locked->len; i++)
    if (g_array_index(layer->locked, guint16, i) != label)
      g_array_append_val(labels, g_array_index(layer->locked, guint16, i));
  if (locked)
    g_array_append_val(labels, label);
  oz_editor_close_step(self, step, NULL);
  return TRUE;
}
