/* Undoing and redoing. */
#include "engine/edit/oz-editor-private.h"

static const char *title_of(const GQueue *steps) {
  return steps->head != NULL ? ((const OzEditStep *)steps->head->data)->title : NULL;
}

const char *oz_editor_get_undo_title(const OzEditor *self) {
  return title_of(&self->history.done);
}

const char *oz_editor_get_redo_title(const OzEditor *self) {
  return title_of(&self->history.undone);
}

size_t oz_editor_get_history_size(const OzEditor *self) {
  return self->history.size;
}

gboolean oz_editor_next_step_changes_masks(const OzEditor *self, gboolean forwards) {
  const GList *next = forwards ? self->history.undone.head : self->history.done.head;
  return next != NULL && ((const OzEditStep *)next->data)->exchange == NULL;
}

/* The masks' steps do not depend on it, so measuring between an undo and a redo loses nothing. */
void oz_editor_add_exchange(OzEditor *self, const char *title, OzExchangeFunc exchange,
                            gpointer data, GDestroyNotify free_data) {
  oz_editor_end(self);
  OzEditStep *step = oz_edit_step_new(title);
  step->exchange = exchange;
  step->data = data;
  step->free_data = free_data;
  oz_history_drop_undone_exchanges(&self->history);
  oz_history_add(&self->history, step);
  oz_editor_tell_changed(self, 0);
}

/* All that can fail. */
static gboolean prepare(OzEditStep *step, gboolean forwards, GError **error) {
  if (!oz_mask_layer_make_writable(step->edited, error))
    return FALSE;
  for (guint i = 0; forwards && i < step->deltas->len; i++)
    if (oz_mask_ensure_frame(step->edited->on_image, g_array_index(step->deltas, OzDelta, i).frame,
                             error) == NULL)
      return FALSE;
  if (forwards && step->moves_to_image)
    oz_edit_step_move_to_image(step);
  return TRUE;
}

/* Writes each delta, and leaves what it did in `runs`, `changes` and `deltas`. */
static void write_deltas(const OzEditStep *step, gboolean forwards, GPtrArray *runs,
                         GArray *changes, GArray *deltas) {
  for (guint i = 0; i < step->deltas->len; i++) {
    const OzDelta *delta = &g_array_index(step->deltas, OzDelta, i);
    GArray *decoded = oz_delta_get_runs(delta);
    g_ptr_array_add(runs, decoded);
    if (!forwards)
      oz_runs_reverse(decoded);
    const OzLabelChange change = oz_mask_layer_write(step->edited, delta->frame, decoded);
    g_array_append_val(changes, change);
    oz_deltas_add(deltas, delta->frame, FALSE, decoded);
    if (!forwards && delta->adds_frame)
      oz_mask_layer_drop_frame(step->edited, delta->frame);
  }
}

static void undo_or_redo_edit(OzEditor *self, OzEditStep *step, gboolean forwards) {
  OzMaskLayer *layer = step->edited;
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(OzLabelChange));
  g_autoptr(GArray) deltas = oz_deltas_new();
  const guint64 content = oz_mask_layer_get_content(layer);
  write_deltas(step, forwards, runs, changes, deltas);
  oz_mask_layer_set_content(layer, content);
  oz_mask_layer_swap_description(layer, &step->description);
  if (!forwards)
    oz_edit_step_move_back(step);

  OzEdited what = oz_edit_step_get_effects(step);
  if (oz_case_get_layer(self->open_case, layer->role) != layer) {
    oz_case_select_layer(self->open_case, layer);
    what |= OZ_EDITED_LAYERS;
  }
  for (guint i = 0; i < changes->len; i++)
    oz_editor_tell_labels(self, &g_array_index(changes, OzLabelChange, i));
  oz_editor_announce(self, layer, deltas, what);
}

static gboolean undo_or_redo(OzEditor *self, GQueue *from, GQueue *to, GError **error) {
  const gboolean forwards = to == &self->history.done;
  oz_editor_end(self);
  OzEditStep *step = g_queue_peek_head(from);
  if (step == NULL)
    return TRUE;
  if (step->exchange != NULL) {
    g_queue_push_head(to, g_queue_pop_head(from));
    step->exchange(step->data);
    oz_editor_tell_changed(self, 0);
    return TRUE;
  }
  if (step->edited != NULL ? !prepare(step, forwards, error)
                           : !oz_editor_swap_layers(self, step, error))
    return FALSE;
  g_queue_push_head(to, g_queue_pop_head(from));
  if (step->edited != NULL)
    undo_or_redo_edit(self, step, forwards);
  else
    oz_editor_announce(self, NULL, NULL, OZ_EDITED_LAYERS);
  return TRUE;
}

gboolean oz_editor_undo(OzEditor *self, GError **error) {
  return undo_or_redo(self, &self->history.done, &self->history.undone, error);
}

gboolean oz_editor_redo(OzEditor *self, GError **error) {
  return undo_or_redo(self, &self->history.undone, &self->history.done, error);
}
