/* Steps that add and remove masks. */
#include <glib/gi18n-lib.h>

#include "engine/edit/oz-editor-private.h"

/* The absent layer, which has its labels, joins the case, and the present one drops its labels. */
static void exchange(OzEditor *self, OzEditStep *step) {
  OzCase *open_case = self->open_case;
  OzMaskLayer *was_shown = oz_case_get_layer(open_case, OZ_ROLE_MASK);
  OzMaskLayer *coming = step->absent, *going = step->present;
  guint place = step->place;
  if (going != NULL) {
    g_ptr_array_find(open_case->layers, going, &place);
    oz_case_remove_layer(open_case, going);
    oz_mask_layer_drop_labels(going);
  }
  if (coming != NULL) {
    oz_case_add_layer(open_case, coming);
    g_ptr_array_steal_index(open_case->layers, open_case->layers->len - 1);
    g_ptr_array_insert(open_case->layers, (int)MIN(place, open_case->layers->len), coming);
  }
  if (g_ptr_array_find(open_case->layers, step->shown, NULL))
    oz_case_select_layer(open_case, step->shown);
  step->present = coming;
  step->absent = going;
  step->place = place;
  step->shown = was_shown;
}

gboolean oz_editor_swap_layers(OzEditor *self, OzEditStep *step, GError **error) {
  if (step->absent != NULL && !oz_mask_layer_restore_labels(step->absent, error))
    return FALSE;
  exchange(self, step);
  return TRUE;
}

static void take_step(OzEditor *self, OzEditStep *step) {
  exchange(self, step);
  oz_history_add(&self->history, step);
  oz_editor_announce(self, NULL, NULL, OZ_EDITED_LAYERS);
}

static gboolean is_fresh_result(const OzMaskLayer *layer) {
  return layer->role == OZ_ROLE_MASK && layer->mask->origin == OZ_ORIGIN_MODEL &&
         layer->path == NULL && !oz_mask_layer_is_edited(layer) && layer->locked->len == 0;
}

static OzMaskLayer *find_earlier_result(const OzCase *open_case, const OzMaskLayer *layer) {
  for (guint i = 0; is_fresh_result(layer) && i < open_case->layers->len; i++) {
    OzMaskLayer *other = open_case->layers->pdata[i];
    if (is_fresh_result(other) && g_strcmp0(other->mask->model, layer->mask->model) == 0)
      return oz_mask_layer_ref(other);
  }
  return NULL;
}

static gboolean has_steps_of_masks(const OzHistory *history) {
  const GQueue *queues[] = {&history->done, &history->undone};
  for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
    for (const GList *link = queues[i]->head; link != NULL; link = link->next)
      if (((const OzEditStep *)link->data)->exchange == NULL)
        return TRUE;
  return FALSE;
}

gboolean oz_editor_add_mask(OzEditor *self, OzMaskLayer *layer, gboolean is_busy) {
  OzMaskLayer *shown = oz_case_get_layer(self->open_case, OZ_ROLE_MASK);
  /* Undoing all should lead back to the mask that the user started from, not to none. */
  if (shown == NULL && !has_steps_of_masks(&self->history) && !is_fresh_result(layer)) {
    oz_case_add_layer(self->open_case, layer);
    oz_editor_announce(self, NULL, NULL, OZ_EDITED_LAYERS);
    return TRUE;
  }
  OzEditStep *step = oz_edit_step_new(is_fresh_result(layer) ? _("Segment") : _("Add Mask"));
  step->absent = oz_mask_layer_ref(layer);
  step->place = G_MAXUINT;
  /* What was undone does not depend on a mask that only joins, so that can still be redone. */
  if (shown != NULL && (is_busy || self->stroke != NULL)) {
    step->shown = shown;
  } else {
    oz_history_drop_undone(&self->history);
    step->present = find_earlier_result(self->open_case, layer);
  }
  take_step(self, step);
  return oz_case_get_layer(self->open_case, OZ_ROLE_MASK) == layer;
}

gboolean oz_editor_add_empty_mask(OzEditor *self, int frame, GError **error) {
  const OzMaskLayer *truth = oz_case_get_layer(self->open_case, OZ_ROLE_TRUTH);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(self->open_case->image);
  const GPtrArray *structures = oz_case_get_cohort_structures(self->open_case);
  if (truth != NULL && (structures == NULL || structures->len == 0))
    structures = truth->mask->structures;
  for (guint i = 0; structures != NULL && i < structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(structures->pdata[i]));
  if (mask->structures->len == 0)
    oz_mask_set_structure(mask, oz_structure_new(1));
  /* The label map comes afterwards, so that nobody reads through it for labels. */
  g_autoptr(OzMaskLayer) layer =
      oz_mask_layer_new(self->open_case->image, mask, OZ_ROLE_MASK, error);
  if (layer == NULL || oz_mask_ensure_frame(mask, frame, error) == NULL)
    return FALSE;
  oz_mask_layer_drop_empty_warning(layer);
  oz_mask_layer_mark_saved(layer, NULL);
  oz_editor_end(self);
  oz_editor_add_mask(self, layer, FALSE);
  return TRUE;
}

void oz_editor_remove_mask(OzEditor *self, OzMaskLayer *layer) {
  oz_editor_end(self);
  OzEditStep *step = oz_edit_step_new(_("Close Mask"));
  step->present = oz_mask_layer_ref(layer);
  oz_history_drop_undone(&self->history);
  take_step(self, step);
}
