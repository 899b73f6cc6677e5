/* Steps that change labels. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-editor-private.h"

OzEditor *oz_editor_new(OzCase *open_case, OzJournal *journal) {
  OzEditor *self = g_new0(OzEditor, 1);
  self->open_case = open_case;
  self->journal = journal;
  self->history.budget = OZ_HISTORY_BUDGET;
  return self;
}

void oz_editor_free(OzEditor *self) {
  g_clear_pointer(&self->stroke, oz_edit_step_free);
  g_clear_pointer(&self->stroke_runs, g_array_unref);
  g_clear_pointer(&self->stroke_nesting, oz_nesting_free);
  oz_history_clear(&self->history);
  g_free(self);
}

void oz_editor_set_listener(OzEditor *self, const OzEditorListener *listener, gpointer data) {
  self->listener = *listener;
  self->listener_data = data;
}

/* Telling others */

static void write_journal(OzEditor *self, OzMaskLayer *edited, const GArray *deltas) {
  /* Half a stroke is no finished edit, and its end will record all else too. */
  if (self->journal == NULL || self->stroke != NULL)
    return;
  g_autoptr(GError) error = NULL;
  const gboolean was_failing = self->journal_is_failing;
  self->journal_is_failing = !oz_journal_record(self->journal, edited, deltas, &error);
  if (self->journal_is_failing && !was_failing && self->listener.journal_failed != NULL)
    self->listener.journal_failed(self->listener_data, error);
}

void oz_editor_sync(OzEditor *self) {
  oz_history_drop_orphans(&self->history, self->open_case->layers);
  write_journal(self, NULL, NULL);
}

void oz_editor_tell_changed(OzEditor *self, OzEdited what) {
  if (self->listener.changed != NULL)
    self->listener.changed(self->listener_data, what);
}

void oz_editor_announce(OzEditor *self, OzMaskLayer *edited, const GArray *deltas, OzEdited what) {
  write_journal(self, edited, deltas);
  oz_editor_tell_changed(self, what);
}

void oz_editor_tell_labels(OzEditor *self, const OzLabelChange *change) {
  if (self->listener.labels_changed != NULL && change->n_runs > 0)
    self->listener.labels_changed(self->listener_data, change);
}

/* Rules */

OzMaskLayer *oz_editor_get_mask(const OzEditor *self, GError **error) {
  OzMaskLayer *layer = oz_case_get_layer(self->open_case, OZ_ROLE_MASK);
  if (layer == NULL)
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("There is no mask to edit"));
  return layer;
}

void oz_editor_set_over(OzEditor *self, OzPaintOver over, guint16 over_label) {
  self->rules.over = over;
  self->rules.over_label = over_label;
}

static gboolean is_hidden(const OzEditor *self, guint16 label) {
  return self->listener.is_hidden != NULL && self->listener.is_hidden(self->listener_data, label);
}

static void update_rules(OzEditor *self, const OzMaskLayer *layer) {
  self->rules.frozen = self->rules.hosts = (OzLabelSet){0};
  for (guint i = 0; i < layer->locked->len; i++)
    oz_paint_rules_freeze(&self->rules, g_array_index(layer->locked, guint16, i));
  for (guint i = 0; i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    if (is_hidden(self, structure->number))
      oz_paint_rules_freeze(&self->rules, structure->number);
  }
}

gboolean oz_editor_check_structure(OzEditor *self, guint16 label, GError **error) {
  const OzMaskLayer *layer = oz_editor_get_mask(self, error);
  if (layer == NULL)
    return FALSE;
  const OzStructure *structure = oz_mask_find_structure(layer->mask, label);
  if (structure == NULL)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Select one of the mask’s structures first"));
  g_autofree char *name = oz_structure_display_name(structure);
  if (oz_mask_layer_is_locked(layer, label))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("“%s” is locked"), name);
  if (is_hidden(self, label))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("“%s” is hidden; show it to change it"), name);
  return TRUE;
}

gboolean oz_editor_prepare(OzEditor *self, OzOperation *operation, GError **error) {
  const gboolean has_seed = operation->kind < OZ_OPERATION_KEEP_LARGEST;
  const gboolean needs_label =
      !has_seed && (operation->kind < OZ_OPERATION_ADD ||
                    (operation->kind <= OZ_OPERATION_INTERSECT && operation->other_label != 0));
  const OzMaskLayer *layer = oz_editor_get_mask(self, error);
  if (layer == NULL || ((operation->label != 0 || needs_label) &&
                        !oz_editor_check_structure(self, operation->label, error)))
    return FALSE;
  update_rules(self, layer);
  operation->rules = self->rules;
  if (has_seed || operation->kind >= OZ_OPERATION_PROMPT)
    return TRUE;
  const OzLabelStats *stats = oz_mask_layer_find_stats(layer, operation->frame, operation->label);
  if (stats == NULL || !stats->in_image)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Nothing of this structure is drawn yet"));
  operation->box = stats->box;
  return TRUE;
}

static void past_edit_clear(gpointer edit) {
  g_bytes_unref(((OzPastEdit *)edit)->delta.code);
}

/* Goes back through the steps, following the structure's number. */
static void read_history(const OzEditor *self, const OzMaskLayer *layer,
                         const OzOperation *operation, OzOperationContext *context) {
  guint16 label = operation->label;
  gboolean is_interpolated = FALSE;
  context->past_edits = g_array_new(FALSE, FALSE, sizeof(OzPastEdit));
  g_array_set_clear_func(context->past_edits, past_edit_clear);
  for (const GList *link = self->history.done.head; link != NULL; link = link->next) {
    const OzEditStep *step = link->data;
    if (step->edited != layer)
      continue;
    context->began_as_model = step->description.origin == OZ_ORIGIN_MODEL;
    if (step->renumbered[1] == label)
      label = step->renumbered[0];
    if (step->painted != label || g_array_index(step->deltas, OzDelta, 0).frame != operation->frame)
      continue;
    is_interpolated |= step->interpolates;
    const OzPastEdit edit = {g_array_index(step->deltas, OzDelta, 0), label, step->axis,
                             is_interpolated};
    g_bytes_ref(edit.delta.code);
    g_array_append_val(context->past_edits, edit);
  }
}

OzOperationContext *oz_editor_get_context(OzEditor *self, const OzOperation *operation) {
  const OzMaskLayer *layer = oz_editor_get_mask(self, NULL);
  OzOperationContext *context = g_new0(OzOperationContext, 1);
  context->label_stats = g_array_copy(layer->label_stats->pdata[operation->frame]);
  context->locked = g_array_ref(layer->locked);
  context->axis = OZ_ALL_SLICES;
  if (operation->operand != NULL && operation->operand->frames != NULL) {
    context->all_label_stats = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint frame = 0; frame < layer->label_stats->len; frame++)
      g_ptr_array_add(context->all_label_stats, g_array_copy(layer->label_stats->pdata[frame]));
  }
  context->began_as_model = layer->mask->origin == OZ_ORIGIN_MODEL;
  if (operation->kind == OZ_OPERATION_INTERPOLATE)
    read_history(self, layer, operation, context);
  context->has_model = context->began_as_model || layer->mask->model != NULL;
  return context;
}

/* Steps */

OzEditStep *oz_editor_open_step(OzEditor *self, OzMaskLayer *layer, const char *title,
                                GError **error) {
  oz_editor_end(self);
  if (!oz_mask_layer_make_writable(layer, error))
    return NULL;
  OzEditStep *step = oz_edit_step_new(title);
  step->edited = oz_mask_layer_ref(layer);
  step->description =
      (OzDescription){.origin = layer->mask->origin, .content = oz_mask_layer_get_content(layer)};
  return step;
}

void oz_edit_step_move_to_image(OzEditStep *step) {
  if (step->own_grid == NULL)
    step->own_grid = oz_mask_layer_leave_own_grid(step->edited);
  step->moves_to_image = step->own_grid != NULL;
}

/* Without the memory for that, it stays on the image's grid, where it is shown and saved. */
void oz_edit_step_move_back(OzEditStep *step) {
  if (step->own_grid != NULL &&
      oz_mask_layer_return_to_own_grid(step->edited, step->own_grid, NULL))
    step->own_grid = NULL;
}

OzEdited oz_edit_step_get_effects(const OzEditStep *step) {
  OzEdited what = step->moves_to_image ? OZ_EDITED_LAYERS : 0;
  for (guint i = 0; i < step->deltas->len; i++)
    what |= g_array_index(step->deltas, OzDelta, i).adds_frame ? OZ_EDITED_LAYERS : 0;
  if (step->description.structures != NULL || step->description.locked != NULL)
    what |= OZ_EDITED_STRUCTURES;
  return what;
}

/* Gives the layer its new description, and leaves the old one in the step. */
static void describe_anew(OzEditStep *step) {
  OzMaskLayer *layer = step->edited;
  OzDescription *description = &step->description;
  const OzDescription before = *description;
  if (step->deltas->len > 0)
    description->origin = OZ_ORIGIN_CORRECTED;
  /* A lock is not saved, so it is no unsaved work. */
  if (step->deltas->len > 0 || description->structures != NULL)
    description->content = layer->revision + 1;
  oz_mask_layer_swap_description(layer, description);
  description->origin = before.origin;
  description->content = before.content;
}

void oz_editor_close_step(OzEditor *self, OzEditStep *step, GArray **changes) {
  OzMaskLayer *layer = step->edited;
  g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(OzLabelChange));
  for (int frame = 0; changes != NULL && frame < layer->mask->n_frames; frame++) {
    if (changes[frame] == NULL)
      continue;
    const OzLabelChange change = oz_mask_layer_write(layer, frame, changes[frame]);
    g_array_append_val(written, change);
    oz_deltas_add(step->deltas, frame, FALSE, changes[frame]);
  }
  describe_anew(step);
  write_journal(self, layer, step->deltas);
  oz_history_drop_undone(&self->history);
  oz_history_add(&self->history, step);
  for (guint i = 0; i < written->len; i++)
    oz_editor_tell_labels(self, &g_array_index(written, OzLabelChange, i));
  oz_editor_tell_changed(self, oz_edit_step_get_effects(step));
}

/* Strokes */

gboolean oz_editor_begin(OzEditor *self, const char *title, int frame, GError **error) {
  OzMaskLayer *layer = oz_editor_get_mask(self, error);
  g_autoptr(OzEditStep) step =
      layer != NULL ? oz_editor_open_step(self, layer, title, error) : NULL;
  if (step == NULL)
    return FALSE;
  self->stroke_frame = frame;
  self->stroke_adds_frame = layer->on_image->labels[frame] == NULL;
  if (oz_mask_ensure_frame(layer->on_image, frame, error) == NULL)
    return FALSE;
  oz_edit_step_move_to_image(step);
  update_rules(self, layer);
  self->stroke = g_steal_pointer(&step);
  self->stroke_runs = oz_runs_new();
  self->stroke_nesting =
      oz_nesting_new(layer->on_image, frame, layer->label_stats->pdata[frame], layer->locked);
  return TRUE;
}

void oz_editor_draw_by_hand(OzEditor *self, int axis, guint16 pressed_on) {
  if (self->stroke == NULL)
    return;
  self->stroke->axis = axis;
  oz_label_set_add(&self->rules.hosts, pressed_on);
}

static void write_runs(OzEditor *self, const GArray *runs) {
  if (runs->len == 0)
    return;
  g_array_append_vals(self->stroke_runs, runs->data, runs->len);
  const OzLabelChange change = oz_mask_layer_write(self->stroke->edited, self->stroke_frame, runs);
  oz_editor_tell_labels(self, &change);
}

void oz_editor_paint(OzEditor *self, const GArray *edit) {
  if (self->stroke == NULL || edit->len == 0)
    return;
  const OzRun *first = &g_array_index(edit, OzRun, 0);
  if (self->stroke->painted != first->to && self->rules.over == OZ_PAINT_OVER_NO_NEIGHBOUR)
    oz_nesting_open_hosts(self->stroke_nesting, first->to, &self->rules);
  self->stroke->painted = first->to;
  const guint16 *labels = self->stroke->edited->on_image->labels[self->stroke_frame];
  g_autoptr(GArray) runs = oz_paint_rules_filter(&self->rules, labels, edit);
  /* Whoever erases everything erases the host too. */
  if (first->to != 0 || (first->from == 0 && self->rules.over == OZ_PAINT_OVER_EVERYTHING)) {
    write_runs(self, runs);
    return;
  }
  g_autoptr(GArray) given_back = oz_nesting_give_back(self->stroke_nesting, runs);
  write_runs(self, given_back);
}

gboolean oz_editor_end(OzEditor *self) {
  if (self->stroke == NULL)
    return FALSE;
  g_autoptr(OzEditStep) step = g_steal_pointer(&self->stroke);
  g_autoptr(GArray) runs = g_steal_pointer(&self->stroke_runs);
  g_clear_pointer(&self->stroke_nesting, oz_nesting_free);
  if (runs->len == 0) {
    if (self->stroke_adds_frame)
      oz_mask_layer_drop_frame(step->edited, self->stroke_frame);
    oz_edit_step_move_back(step);
    write_journal(self, NULL, NULL);
    return FALSE;
  }
  oz_runs_tidy(runs, step->edited->image->grid.size[0]);
  oz_deltas_add(step->deltas, self->stroke_frame, self->stroke_adds_frame, runs);
  oz_editor_close_step(self, g_steal_pointer(&step), NULL);
  return TRUE;
}

gboolean oz_editor_is_drawing(const OzEditor *self) {
  return self->stroke != NULL;
}

gboolean oz_editor_apply_operation(OzEditor *self, const OzOperation *operation, const GArray *edit,
                                   GError **error) {
  if (!oz_editor_begin(self, oz_operation_get_title(operation->kind), operation->frame, error))
    return FALSE;
  const gboolean draws = operation->kind == OZ_OPERATION_FILL ||
                         operation->kind == OZ_OPERATION_REGION ||
                         operation->kind == OZ_OPERATION_COPY_SLICE;
  /* Interpolation must not take what the later kinds add for outlines. */
  self->stroke->painted = operation->kind < OZ_OPERATION_PROMPT ? operation->label : 0;
  self->stroke->axis = draws ? operation->axis : OZ_ALL_SLICES;
  self->stroke->interpolates = operation->kind == OZ_OPERATION_INTERPOLATE;
  write_runs(self, edit);
  oz_editor_end(self);
  return TRUE;
}

/* Sets `adds` for each frame that gets its label map here. */
static gboolean ensure_frames(OzMaskLayer *layer, const GPtrArray *edits, gboolean *adds,
                              GError **error) {
  for (int frame = 0; frame < (int)edits->len; frame++) {
    if (((const GArray *)edits->pdata[frame])->len == 0 || layer->on_image->labels[frame] != NULL)
      continue;
    adds[frame] = oz_mask_ensure_frame(layer->on_image, frame, error) != NULL;
    if (adds[frame])
      continue;
    while (frame-- > 0)
      if (adds[frame])
        oz_mask_layer_drop_frame(layer, frame);
    return FALSE;
  }
  return TRUE;
}

gboolean oz_editor_apply_frames(OzEditor *self, const OzOperation *operation,
                                const GPtrArray *edits, GError **error) {
  OzMaskLayer *layer = oz_editor_get_mask(self, error);
  guint n_runs = 0;
  for (guint frame = 0; frame < edits->len; frame++)
    n_runs += ((const GArray *)edits->pdata[frame])->len;
  if (layer == NULL || n_runs == 0)
    return layer != NULL;
  g_autoptr(OzEditStep) step =
      oz_editor_open_step(self, layer, oz_operation_get_title(operation->kind), error);
  g_autofree gboolean *adds = g_new0(gboolean, edits->len);
  if (step == NULL || !ensure_frames(layer, edits, adds, error))
    return FALSE;
  oz_edit_step_move_to_image(step);
  g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(OzLabelChange));
  for (int frame = 0; frame < (int)edits->len; frame++) {
    const GArray *edit = edits->pdata[frame];
    if (edit->len == 0)
      continue;
    const OzLabelChange change = oz_mask_layer_write(layer, frame, edit);
    g_array_append_val(changes, change);
    oz_deltas_add(step->deltas, frame, adds[frame], edit);
  }
  for (guint i = 0; i < changes->len; i++)
    oz_editor_tell_labels(self, &g_array_index(changes, OzLabelChange, i));
  oz_editor_close_step(self, g_steal_pointer(&step), NULL);
  return TRUE;
}

gboolean oz_editor_apply(OzEditor *self, const char *title, int frame, const GArray *edit,
                         GError **error) {
  if (!oz_editor_begin(self, title, frame, error))
    return FALSE;
  oz_editor_paint(self, edit);
  oz_editor_end(self);
  return TRUE;
}
