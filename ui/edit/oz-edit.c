/* Listens to the editor of the open document, and has the commands that start masks and undo. */
#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-widget.h"
#include "ui/edit/oz-edit-preview.h"
#include "ui/edit/oz-edit-private.h"

OzEdit *oz_edit_get(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), "edit");
}

OzMaskLayer *oz_edit_get_mask(OzEdit *self) {
  return oz_state_get_layer(self->state, OZ_ROLE_MASK);
}

guint16 oz_edit_get_selected(OzEdit *self) {
  return oz_state_get_selected(self->state, OZ_ROLE_MASK);
}

guint32 oz_edit_get_color(OzEdit *self, guint16 label) {
  const guint32 color = oz_state_get_palette(self->state, OZ_ROLE_MASK)[label];
  return (color >> 24 != 0 ? color : G_MAXUINT32) & 0xffffff;
}

gboolean oz_edit_report(OzEdit *self, const GError *error) {
  if (error != NULL)
    oz_feature_host_show_toast(self->host, error->message);
  return error == NULL;
}

gboolean oz_edit_can_edit(gpointer self) {
  return !oz_state_get_presenting(((OzEdit *)self)->state);
}

/* Listening to the editor */

/* An undo that nobody can see is easily one too many. */
static void bring_into_view(OzEdit *self, const OzLabelChange *change) {
  const OzView *view = oz_state_get_view(self->state, oz_state_get_plane(self->state));
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH);
  const int *crosshair = oz_state_get_crosshair_voxel(self->state);
  int voxel[3] = {crosshair[0], crosshair[1], crosshair[2]};
  oz_state_set_frame(self->state, change->frame);
  if (oz_view_crosses_box(view, &change->box))
    return;
  for (int i = 0; i < 3; i++)
    if (i == axis || axis < 0)
      voxel[i] = (change->box.first[i] + change->box.last[i]) / 2;
  oz_state_set_crosshair_voxel(self->state, voxel);
}

static void labels_changed_cb(gpointer data, const OzLabelChange *change) {
  OzEdit *self = data;
  self->has_worked = TRUE;
  self->last_change = *change;
  self->n_changes++;
  oz_state_labels_changed(self->state, change);
}

static void edited_cb(gpointer data, OzEdited what) {
  OzEdit *self = data;
  if (what & OZ_EDITED_LAYERS)
    oz_state_layers_changed(self->state);
  if (what & OZ_EDITED_STRUCTURES) {
    self->has_worked = TRUE;
    oz_state_structures_changed(self->state);
  }
  /* The mask's name and the commands follow the table. */
  if (what == 0 || what == OZ_EDITED_FINDINGS)
    oz_state_update_table(self->state);
}

static void journal_failed_cb(gpointer data, const GError *error) {
  g_autofree char *cause = g_strdup_printf(
      _("%s\n\nYour edits are still here, but a crash would lose them. Save the mask soon."),
      error->message);
  oz_feature_host_show_error(((OzEdit *)data)->host, _("Could Not Write the Recovery Journal"),
                             cause);
}

static gboolean is_hidden_cb(gpointer data, guint16 label) {
  return oz_state_is_hidden(((OzEdit *)data)->state, OZ_ROLE_MASK, label);
}

/* Listening to the window */

static void take_case(OzEdit *self) {
  static const OzEditorListener listener = {labels_changed_cb, edited_cb, journal_failed_cb,
                                            is_hidden_cb};
  oz_job_cancel(&self->copying);
  oz_edit_stop_waiting(self);
  oz_edit_end_polygon(self, FALSE);
  oz_edit_preview_stop(self->preview);
  oz_edit_preview_stop(self->command);
  self->editor = NULL;
  if (self->tool != OZ_EDIT_NONE)
    oz_feature_host_choose_tool(self->host, "navigate");
  self->editor = oz_feature_host_get_editor(self->host);
  if (self->editor != NULL)
    oz_editor_set_listener(self->editor, &listener, self);
}

static void name_step(GtkWidget *button, const char *title, const char *action) {
  /* Translators: "Undo" or "Redo", and a step such as "Fill Holes". */
  g_autofree char *tooltip = title != NULL ? g_strdup_printf(_("%s “%s”"), action, title) : NULL;
  oz_widget_set_tooltip(button, tooltip != NULL ? tooltip : action);
}

static void expect_edits(OzEdit *self) {
  if (self->tool != OZ_EDIT_NONE && oz_edit_get_mask(self) != NULL)
    oz_mask_layer_expect_edits(oz_edit_get_mask(self));
}

static void name_steps_cb(OzEdit *self) {
  /* The window is also updated between two cases. */
  if (self->editor == NULL || self->editor != oz_feature_host_get_editor(self->host) ||
      oz_editor_is_drawing(self->editor))
    return;
  name_step(oz_edit_get_widget(self, "undo"),
            oz_edit_has_prompts(self) ? _("Prompt") : oz_editor_get_undo_title(self->editor),
            _("Undo"));
  name_step(oz_edit_get_widget(self, "redo"), oz_editor_get_redo_title(self->editor), _("Redo"));
}

static void table_changed_cb(OzEdit *self) {
  gtk_widget_set_visible(oz_edit_get_widget(self, "history"), self->editor != NULL);
  expect_edits(self);
  name_steps_cb(self);
}

static void preview_input_changed_cb(OzEdit *self) {
  if (self->editor != NULL)
    oz_edit_update_preview(self);
  oz_edit_show_preview_in_3d(self);
}

/* Nobody should paint what they cannot see. Setting it redraws every pane. */
static void show_overlay(OzEdit *self) {
  OzDisplaySettings *display = oz_state_get_display(self->state);
  if (!display->show_overlay)
    g_object_set(display, "show-overlay", TRUE, NULL);
}

static void tool_chosen_cb(OzEdit *self, const char *action, GVariant *chosen) {
  const char *id = g_variant_get_string(chosen, NULL);
  static const char *const passing[] = {"interpolate",   "reshape", "threshold",
                                        "small-islands", "combine", NULL};
  if (!g_strv_contains(passing, id))
    self->last_tool = g_intern_string(id);
}

static void preview_settled_cb(gpointer data, gboolean go_on) {
  OzEdit *self = data;
  if (!go_on) {
    oz_feature_host_choose_tool(self->host, self->preview_tool_id);
    return;
  }
  if (self->tool != self->preview_tool && !oz_edit_preview_has_change(self->preview))
    oz_edit_preview_stop(self->preview);
  oz_edit_update_preview(self);
}

/* A preview waits while the user only looks. Another editing tool needs an answer first. */
static void leave_preview(OzEdit *self) {
  if (!oz_edit_preview_has_change(self->preview)) {
    oz_edit_preview_stop(self->preview);
  } else if (oz_edit_preview_is_applying(self->preview)) {
    return;
  } else if (self->tool == OZ_EDIT_NONE) {
    oz_feature_host_show_toast(self->host, _("The preview waits. Return applies it."));
  } else {
    oz_feature_host_dismiss_toast(self->host);
    oz_edit_finish_edits(self->host, preview_settled_cb, self);
  }
}

void oz_edit_set_tool(OzEdit *self, OzEditTool tool, gboolean active) {
  self->tool = active ? tool : OZ_EDIT_NONE;
  const gboolean resumes =
      oz_edit_preview_is_started(self->preview) && self->tool == self->preview_tool;
  if (!resumes)
    leave_preview(self);
  if (!oz_edit_preview_is_started(self->preview))
    oz_edit_forget_partner(self);
  if (self->editor == NULL)
    return;
  if (!active) {
    oz_editor_set_over(self->editor, OZ_PAINT_OVER_NO_NEIGHBOUR, 0);
    return;
  }
  if (oz_edit_get_mask(self) != NULL)
    oz_mask_layer_expect_edits(oz_edit_get_mask(self));
  if (resumes)
    oz_feature_host_dismiss_toast(self->host);
  else
    oz_edit_reset_modes(self);
  show_overlay(self);
  oz_edit_show_options(self);
  oz_edit_update_preview(self);
}

/* Masks */

static void expect_mask(OzFeatureHost *host) {
  oz_edit_get(host)->has_worked = FALSE;
}

static void add_mask(OzFeatureHost *host, OzMaskLayer *layer) {
  OzEdit *self = oz_edit_get(host);
  const gboolean is_result = layer->path == NULL && !oz_mask_layer_is_edited(layer) &&
                             layer->mask->origin == OZ_ORIGIN_MODEL;
  /* What the user answers, about exporting or discarding, is meant for the mask on view. */
  const gboolean is_asked = oz_feature_host_is_asking(host);
  const gboolean is_busy =
      is_asked || oz_edit_has_outline(self) || oz_edit_preview_is_started(self->command) ||
      oz_edit_preview_has_change(self->preview) ||
      (is_result && (self->has_worked || oz_edit_preview_is_started(self->preview)));
  if (!oz_editor_add_mask(self->editor, layer, is_busy))
    oz_feature_host_show_toast(host,
                               _("The new mask is in the list of masks, beside the one that you "
                                 "are working on"));
}

static void new_mask_cb(gpointer data) {
  OzEdit *self = data;
  g_autoptr(GError) error = NULL;
  if (!oz_editor_add_empty_mask(self->editor, oz_state_get_frame(self->state), &error)) {
    oz_edit_report(self, error);
    return;
  }
  const OzStructure *first = oz_edit_get_mask(self)->mask->structures->pdata[0];
  self->has_worked = TRUE;
  if (oz_edit_get_selected(self) == 0)
    oz_state_select(self->state, OZ_ROLE_MASK, first->number);
  if (self->tool == OZ_EDIT_NONE)
    oz_feature_host_choose_tool(self->host, "brush");
}

typedef struct {
  OzImage *image;
  OzSnapshot *truth;
  OzMaskLayer *copy;
} Copying;

static void copying_free(gpointer data) {
  Copying *copying = data;
  oz_image_unref(copying->image);
  g_object_unref(copying->truth);
  g_clear_pointer(&copying->copy, oz_mask_layer_unref);
  g_free(copying);
}

static void copy_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Copying *copying = data;
  const OzMask *mask = oz_snapshot_get_mask(copying->truth, error);
  if (mask != NULL)
    copying->copy = oz_mask_layer_new_copy(copying->image, mask, error);
}

static void copied_cb(gpointer owner, gpointer data, const GError *error) {
  OzEdit *self = owner;
  if (oz_edit_report(self, error))
    oz_feature_host_add_mask(self->host, ((Copying *)data)->copy);
}

static void copy_truth_cb(gpointer data) {
  static const OzJobKind kind = {copy_worker, copied_cb, copying_free};
  OzEdit *self = data;
  OzMaskLayer *truth = oz_state_get_layer(self->state, OZ_ROLE_TRUTH);
  Copying *copying = g_new(Copying, 1);
  *copying = (Copying){oz_image_ref(truth->image), oz_mask_layer_snapshot(truth), NULL};
  oz_job_start(&self->copying, &kind, self, copying);
}

static gboolean has_truth_cb(gpointer data) {
  return oz_state_get_layer(((OzEdit *)data)->state, OZ_ROLE_TRUTH) != NULL;
}

static void start_answered_cb(OzEdit *self, const char *response) {
  if (g_str_equal(response, "copy") && has_truth_cb(self))
    copy_truth_cb(self);
  else if (g_str_equal(response, "empty"))
    new_mask_cb(self);
}

gboolean oz_edit_need_mask(OzEdit *self) {
  if (oz_edit_get_mask(self) == NULL && !has_truth_cb(self))
    new_mask_cb(self);
  if (oz_edit_get_mask(self) != NULL || !has_truth_cb(self) || self->copying != NULL)
    return oz_edit_get_mask(self) != NULL;
  OzAlert *question =
      oz_feature_host_new_question(self->host, _("The Ground Truth Is Read-Only"),
                                   _("You can edit a copy of it, or draw a mask of your own."));
  oz_alert_add_response(question, "empty", _("Start an _Empty Mask"));
  oz_alert_add_response(question, "copy", _("Edit a C_opy"));
  oz_alert_mark_suggested(question, "copy");
  oz_alert_set_default_response(question, "copy");
  g_signal_connect_swapped(question, "response", G_CALLBACK(start_answered_cb), self);
  oz_alert_present(question);
  return FALSE;
}

/* What to paint with */

/* For a structure that the mask has missed. */
static void adopt_from_truth(OzEdit *self, guint16 truth_label) {
  const OzMask *truth = oz_state_get_layer(self->state, OZ_ROLE_TRUTH)->mask;
  g_autoptr(OzStructure) structure = oz_structure_copy(oz_mask_find_structure(truth, truth_label));
  if (oz_mask_find_structure(oz_edit_get_mask(self)->mask, truth_label) != NULL)
    structure->number = oz_editor_suggest_number(self->editor);
  oz_feature_host_number_structure(self->host, 0, structure);
  if (oz_mask_find_structure(oz_edit_get_mask(self)->mask, structure->number) != NULL ||
      oz_editor_add_structure(self->editor, structure, NULL))
    oz_state_select(self->state, OZ_ROLE_MASK, structure->number);
}

/* Without a selection: the only structure, or else the one under the pointer. */
static void select_something(OzEdit *self, const OzPointer *pointer) {
  const OzMaskLayer *layer = oz_edit_get_mask(self);
  const guint16 truth_label = oz_state_get_selected(self->state, OZ_ROLE_TRUTH);
  const OzStructure *structure = NULL;
  int voxel[3];
  if (truth_label != 0)
    adopt_from_truth(self, truth_label);
  else if (layer->mask->structures->len == 1)
    structure = layer->mask->structures->pdata[0];
  else if (pointer != NULL && oz_view_screen_to_voxel(pointer->view, pointer->x, pointer->y, voxel))
    structure = oz_mask_layer_structure_at(layer, oz_state_get_frame(self->state), voxel);
  if (structure != NULL)
    oz_state_select(self->state, OZ_ROLE_MASK, structure->number);
}

guint16 oz_edit_need_label(OzEdit *self, const OzPointer *pointer) {
  if (!oz_edit_need_mask(self))
    return 0;
  if (oz_edit_get_selected(self) == 0)
    select_something(self, pointer);
  g_autoptr(GError) error = NULL;
  oz_editor_check_structure(self->editor, oz_edit_get_selected(self), &error);
  return oz_edit_report(self, error) ? oz_edit_get_selected(self) : 0;
}

gboolean oz_edit_choose_paint(OzEdit *self, const OzPointer *pointer, gboolean erase, guint16 *from,
                              guint16 *label) {
  show_overlay(self);
  const OzPaintOver over = oz_edit_get_over(self);
  *from = *label = 0;
  if (erase && !oz_paint_over_erases_selected(over))
    return oz_edit_need_mask(self);
  const guint16 selected = oz_edit_need_label(self, pointer);
  if (erase)
    *from = oz_paint_rules_erase_from(over, selected);
  else
    *label = selected;
  return selected != 0;
}

guint16 oz_edit_label_at(OzEdit *self, int frame, const double point[3]) {
  const OzMaskLayer *layer = oz_edit_get_mask(self);
  int voxel[3];
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] = (int)CLAMP(round(point[axis]), -1, layer->image->grid.size[axis]);
  const OzStructure *structure = oz_grid_contains(&layer->image->grid, voxel)
                                     ? oz_mask_layer_structure_at(layer, frame, voxel)
                                     : NULL;
  return structure != NULL ? structure->number : 0;
}

void oz_edit_explain_no_change(OzEdit *self, gboolean erases) {
  if (oz_edit_get_over(self) != OZ_PAINT_OVER_NO_NEIGHBOUR)
    oz_feature_host_show_toast(self->host, _("There was nothing to change"));
  else if (erases)
    oz_feature_host_show_toast(
        self->host,
        _("Only the selected structure is erased. Q selects the one under the pointer."));
  else
    oz_feature_host_show_toast(
        self->host, _("Nothing changed. To replace other structures, set Over to Everything."));
}

/* History */

static void undo_or_redo(OzEdit *self, gboolean forwards) {
  g_autoptr(GError) error = NULL;
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  self->n_changes = 0;
  g_autofree char *title = g_strdup(forwards ? oz_editor_get_redo_title(self->editor)
                                             : oz_editor_get_undo_title(self->editor));
  /* What it says about undoing or redoing would now be about another step. */
  oz_feature_host_dismiss_toast(self->host);
  if (forwards)
    oz_editor_redo(self->editor, &error);
  else
    oz_editor_undo(self->editor, &error);
  if (!oz_edit_report(self, error) || title == NULL)
    return;
  if (self->n_changes == 1) {
    bring_into_view(self, &self->last_change);
    return;
  }
  /* Such a step can be out of sight, as a model's result that joined while the user drew. */
  g_autofree char *text =
      g_strdup_printf(forwards ? _("Redid “%s”") : _("Undid “%s”. Ctrl+Shift+Z redoes it."), title);
  oz_feature_host_show_toast(self->host, text);
}

static void undo_cb(gpointer self) {
  if (oz_edit_has_prompts(self))
    oz_edit_undo_prompt(self);
  else
    undo_or_redo(self, FALSE);
}

static void redo_cb(gpointer self) {
  undo_or_redo(self, TRUE);
}

/* A presentation changes no mask, but it has rulers. */
static gboolean can_undo_or_redo(OzEdit *self, gboolean forwards) {
  return oz_edit_can_edit(self) || !oz_editor_next_step_changes_masks(self->editor, forwards);
}

static gboolean can_undo_cb(gpointer self) {
  if (oz_edit_has_prompts(self))
    return TRUE;
  return can_undo_or_redo(self, FALSE) &&
         oz_editor_get_undo_title(((OzEdit *)self)->editor) != NULL;
}

static gboolean can_redo_cb(gpointer self) {
  return can_undo_or_redo(self, TRUE) && oz_editor_get_redo_title(((OzEdit *)self)->editor) != NULL;
}

static const OzCommand commands[] = {
    {"undo", N_("_Undo"), "<Control>z", .run = undo_cb, can_undo_cb},
    {"redo", N_("_Redo"), "<Control><Shift>z <Control>y", .run = redo_cb, can_redo_cb},
    {"new-mask", N_("_New Empty Mask"), "<Control>n", OZ_MENU_MASK, .run = new_mask_cb,
     .needs_finished_edits = TRUE},
    {"copy-truth", N_("_Edit a Copy"), NULL, OZ_MENU_TRUTH, .run = copy_truth_cb, has_truth_cb},
};

static void edit_free(gpointer data) {
  OzEdit *self = data;
  g_signal_handlers_disconnect_by_data(self->state, self);
  oz_edit_stop_waiting(self);
  oz_edit_preview_free(self->preview);
  oz_edit_preview_free(self->command);
  oz_edit_free_prompts(self);
  oz_edit_free_partners(self);
  oz_edit_clear_options(&self->options);
  g_free(self);
}

void oz_edit_attach(OzFeatureHost *host) {
  OzEdit *self = g_new0(OzEdit, 1);
  self->host = host;
  self->state = oz_feature_host_get_state(host);
  self->tool = OZ_EDIT_NONE;
  self->last_tool = "navigate";
  g_object_set_data_full(G_OBJECT(host), "edit", self, edit_free);
  OzServices *services = oz_feature_host_get_services(host);
  services->add_mask = add_mask;
  services->expect_mask = expect_mask;
  services->finish_edits = oz_edit_finish_edits;
  oz_feature_host_add_commands(host, _("Correcting"), commands, G_N_ELEMENTS(commands), self);
  oz_edit_init_options(self);
  oz_edit_init_partners(self);
  oz_edit_add_prompts(self);
  oz_edit_add_brushes(self);
  oz_edit_add_outlines(self);
  oz_edit_add_structure_commands(self);
  oz_edit_add_operations(self);
  oz_edit_add_scissors(self);
  oz_feature_host_add_drawing(host, oz_edit_draw_prompts, self);
  oz_feature_host_add_widget(host, OZ_PLACE_HEADER, oz_edit_get_widget(self, "history"));
  oz_feature_host_add_widget(host, OZ_PLACE_BELOW_STRUCTURES, oz_edit_get_widget(self, "buttons"));
  g_signal_connect_swapped(host, "action-state-changed::tool", G_CALLBACK(tool_chosen_cb), self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(take_case), self);
  oz_state_connect(self->state, "layers-changed", G_CALLBACK(expect_edits), self);
  oz_state_connect(self->state, "notify::table", G_CALLBACK(table_changed_cb), self);
  g_signal_connect_swapped(host, "updated", G_CALLBACK(name_steps_cb), self);
  oz_edit_follow_state_in_options(self);
  oz_state_connect(self->state,
                   "layers-changed labels-changed structures-changed notify::frame "
                   "notify::selection notify::palette notify::hide-identity",
                   G_CALLBACK(preview_input_changed_cb), self);
}
