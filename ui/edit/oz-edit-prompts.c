/* Click to Segment: the prompts so far, and the model's answer to them as the preview. The answer
 * comes in stages, each of which a newer prompt cancels. */
#include <glib/gi18n.h>

#include "engine/segment/prompt/oz-prompter.h"
#include "ui/core/oz-model-card-view.h"
#include "ui/edit/oz-edit-preview.h"
#include "ui/edit/oz-prompt-gesture.h"
#include "ui/edit/oz-prompt-model-choice.h"

typedef enum { STAGE_NONE, STAGE_COARSE, STAGE_FINE, STAGE_CARRIED } Stage;

struct _OzPromptTool {
  OzEdit *edit;
  OzPromptGesture gesture;
  GPtrArray *prompts;
  guint16 label;
  int frame;
  gboolean carries;  /* as the latest run was told */
  OzOperand *answer; /* the latest */
  OzPrompt *hovered; /* one of the prompts, or NULL */

  OzPromptModelChoice *choice;
  OzModel *model;
  OzPrompter *prompter; /* NULL while it is being prepared */
  GArray *start;        /* what it corrects, which can be empty; NULL without a prompter or a job */
  int prompter_frame;
  OzSnapshot *snapshot; /* of the mask, kept so that a click need not wait for its expansion */
  OzJob *preparing, *expanding, *running;
  Stage next_stage; /* waits for the answer's preview, which it would slow down */
};

static gboolean is_on(OzPromptTool *self, const char *id) {
  return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(oz_edit_get_widget(self->edit, id)));
}

static OzImage *get_image(OzPromptTool *self) {
  return oz_state_get_case(self->edit->state)->image;
}

static GPtrArray *prompts_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_prompt_unref);
}

gboolean oz_edit_has_prompts(OzEdit *self) {
  return self->prompts->prompts->len > 0;
}

static void show_answer(OzPromptTool *self, gboolean is_last) {
  OzEditPreview *preview = self->edit->preview;
  oz_edit_preview_set_provisional(preview, !is_last);
  oz_edit_preview_start(preview, &(OzOperation){.kind = OZ_OPERATION_PROMPT,
                                                .frame = self->frame,
                                                .label = self->label,
                                                .axis = OZ_ALL_SLICES,
                                                .operand = self->answer});
}

/* Running */

typedef struct {
  OzPrompter *prompter;
  GPtrArray *prompts;
  Stage stage;
  int frame;
  OzOperand *answer;
} Running;

static void running_free(gpointer data) {
  Running *running = data;
  oz_prompter_unref(running->prompter);
  g_ptr_array_unref(running->prompts);
  oz_operand_unref(running->answer);
  g_free(running);
}

/* Whoever points into a structure, or draws around a place in one, means to take from it. */
static GArray *find_pressed(const GPtrArray *prompts) {
  GArray *pressed = oz_row_runs_new();
  for (guint i = 0; i < prompts->len; i++) {
    const OzPrompt *prompt = prompts->pdata[i];
    const OzRowRun middle = g_array_index(prompt->runs, OzRowRun, prompt->runs->len / 2);
    if (prompt->kind == OZ_PROMPT_INSIDE)
      g_array_append_vals(pressed, prompt->runs->data, prompt->runs->len);
    else if (prompt->kind == OZ_PROMPT_ENCLOSURE)
      g_array_append_val(pressed,
                         ((OzRowRun){middle.x + middle.length / 2, middle.y, middle.z, 1}));
  }
  return pressed;
}

static void run_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Running *running = data;
  GPtrArray *frames = running->answer->frames;
  running->answer->pressed = find_pressed(running->prompts);
  if (frames->pdata[running->frame] == NULL)
    frames->pdata[running->frame] = oz_prompter_run(
        running->prompter, running->prompts,
        running->stage == STAGE_COARSE ? OZ_EDGE_COARSE : OZ_EDGE_FINE, cancellable, error);
  if (running->stage != STAGE_CARRIED)
    return;
  running->answer->frames = oz_prompter_carry(running->prompter, frames->pdata[running->frame],
                                              (OzProgress){0}, cancellable, error);
  g_ptr_array_unref(frames);
}

static void ran_cb(gpointer owner, gpointer data, const GError *error) {
  OzPromptTool *self = owner;
  const Running *running = data;
  if (!oz_edit_report(self->edit, error)) {
    oz_edit_preview_stop(self->edit->preview);
    return;
  }
  oz_operand_unref(self->answer);
  self->answer = oz_operand_ref(running->answer);
  const gboolean is_last = running->stage == (self->carries ? STAGE_CARRIED : STAGE_FINE);
  self->next_stage = is_last ? STAGE_NONE : running->stage + 1;
  show_answer(self, is_last);
}

static void run(OzPromptTool *self, Stage stage) {
  static const OzJobKind kind = {run_worker, ran_cb, running_free};
  Running *running = g_new(Running, 1);
  *running = (Running){oz_prompter_ref(self->prompter), prompts_new(), stage, self->frame,
                       oz_operand_new_for_frames(get_image(self)->n_frames)};
  running->answer->replaces = self->start->len > 0;
  if (stage == STAGE_CARRIED)
    running->answer->frames->pdata[self->frame] =
        g_array_ref(self->answer->frames->pdata[self->frame]);
  for (guint i = 0; i < self->prompts->len; i++)
    g_ptr_array_add(running->prompts, oz_prompt_ref(self->prompts->pdata[i]));
  oz_job_start(&self->running, &kind, self, running);
}

void oz_edit_continue_prompts(OzEdit *edit) {
  OzPromptTool *self = edit->prompts;
  if (self->next_stage != STAGE_NONE)
    run(self, self->next_stage);
  self->next_stage = STAGE_NONE;
}

static void stop_running(OzPromptTool *self) {
  oz_job_cancel(&self->running);
  self->next_stage = STAGE_NONE;
}

/* A correction has no coarse stage. */
static void run_anew(OzPromptTool *self) {
  stop_running(self);
  self->carries = gtk_toggle_button_get_active(self->edit->options.all_frames);
  if (self->prompter != NULL && self->prompts->len > 0)
    run(self, self->start->len > 0 ? STAGE_FINE : STAGE_COARSE);
}

/* Preparing */

typedef struct {
  char *path; /* of the model, or NULL for the bundled one */
  OzModel *model;
  OzImage *image;
  int frame;
  GArray *start;
  OzPrompter *prompter;
} Preparing;

static void preparing_free(gpointer data) {
  Preparing *preparing = data;
  g_clear_pointer(&preparing->prompter, oz_prompter_unref);
  g_clear_pointer(&preparing->model, oz_model_unref);
  oz_image_unref(preparing->image);
  g_array_unref(preparing->start);
  g_free(preparing->path);
  g_free(preparing);
}

static void prepare_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Preparing *preparing = data;
  if (preparing->model == NULL)
    preparing->model = oz_model_load_promptable(preparing->path, error);
  if (preparing->model != NULL && !g_cancellable_is_cancelled(cancellable))
    preparing->prompter = oz_prompter_new(preparing->model, preparing->image, preparing->frame,
                                          preparing->start, error);
}

static void drop_prompter(OzPromptTool *self) {
  oz_job_cancel(&self->preparing);
  stop_running(self);
  g_clear_pointer(&self->prompter, oz_prompter_unref);
  g_clear_pointer(&self->start, g_array_unref);
}

/* A card names files. */
static void offer_card_cb(OzEdit *edit) {
  GtkWidget *button = oz_edit_get_widget(edit, "prompt_card_button");
  const gboolean is_offered =
      edit->prompts->model != NULL && !oz_state_get_hide_identity(edit->state);
  if (!is_offered)
    gtk_menu_button_popdown(GTK_MENU_BUTTON(button));
  gtk_widget_set_sensitive(button, is_offered);
}

static void prepared_cb(gpointer owner, gpointer data, const GError *error) {
  OzPromptTool *self = owner;
  Preparing *preparing = data;
  if (!oz_edit_report(self->edit, error)) {
    drop_prompter(self);
    if (self->prompts->len > 0)
      oz_edit_preview_stop(self->edit->preview);
    return;
  }
  if (self->model == NULL) {
    self->model = g_steal_pointer(&preparing->model);
    oz_model_card_view_set_model(OZ_MODEL_CARD_VIEW(oz_edit_get_widget(self->edit, "prompt_card")),
                                 self->model);
    offer_card_cb(self->edit);
  }
  self->prompter = g_steal_pointer(&preparing->prompter);
  run_anew(self);
}

/* NULL where the structure has no voxels to correct. */
static const OzLabelStats *find_present(OzPromptTool *self) {
  const OzMaskLayer *layer = oz_edit_get_mask(self->edit);
  const OzLabelStats *stats =
      layer != NULL ? oz_mask_layer_find_stats(layer, self->frame, self->label) : NULL;
  return stats != NULL && stats->in_image ? stats : NULL;
}

static GArray *find_start(OzPromptTool *self) {
  const OzLabelStats *present = find_present(self);
  if (present == NULL || !gtk_toggle_button_get_active(self->edit->options.corrects))
    return oz_row_runs_new();
  return oz_row_runs_of_label(oz_edit_get_mask(self->edit)->on_image->labels[self->frame],
                              &get_image(self)->grid, &present->box, self->label);
}

/* Returns whether the last prompter no longer served. */
static gboolean prepare(OzPromptTool *self) {
  static const OzJobKind kind = {prepare_worker, prepared_cb, preparing_free};
  g_autoptr(GArray) start = find_start(self);
  if (self->start != NULL && self->prompter_frame == self->frame &&
      self->start->len == start->len &&
      (start->len == 0 ||
       memcmp(self->start->data, start->data, start->len * sizeof(OzRowRun)) == 0))
    return FALSE;
  drop_prompter(self);
  self->start = g_array_ref(start);
  self->prompter_frame = self->frame;
  Preparing *preparing = g_new(Preparing, 1);
  *preparing = (Preparing){g_strdup(oz_prompt_model_choice_get_path(self->choice)),
                           self->model != NULL ? oz_model_ref(self->model) : NULL,
                           oz_image_ref(get_image(self)),
                           self->frame,
                           g_array_ref(start),
                           NULL};
  oz_job_start(&self->preparing, &kind, self, preparing);
  return TRUE;
}

static void expand_worker(gpointer snapshot, GCancellable *cancellable, GError **error) {
  if (!g_cancellable_is_cancelled(cancellable))
    oz_snapshot_get_on_image(snapshot, error);
}

/* The preview meets any error again, and reports it. */
static void expanded_cb(gpointer owner, gpointer data, const GError *error) {}

/* `layer` can be NULL. One on a grid of its own shares its labels with a snapshot, which would then
 * only force the first edit to copy them. */
static void keep_snapshot(OzPromptTool *self, OzMaskLayer *layer) {
  static const OzJobKind kind = {expand_worker, expanded_cb, g_object_unref};
  g_autoptr(OzSnapshot) snapshot =
      layer != NULL && layer->mask == layer->on_image ? oz_mask_layer_snapshot(layer) : NULL;
  if (!g_set_object(&self->snapshot, snapshot))
    return;
  oz_job_cancel(&self->expanding);
  if (snapshot != NULL)
    oz_job_start(&self->expanding, &kind, self, g_steal_pointer(&snapshot));
}

/* Following the user */

static void follow_selection(OzPromptTool *self) {
  if (self->prompts->len == 0)
    self->frame = oz_state_get_frame(self->edit->state);
  if (self->prompts->len == 0 || oz_edit_get_selected(self->edit) != 0)
    self->label = oz_edit_get_selected(self->edit);
  gtk_widget_set_visible(oz_edit_get_widget(self->edit, "corrects"), find_present(self) != NULL);
}

/* The answer to the earlier prompts stays on view meanwhile. */
static void ask(OzPromptTool *self) {
  oz_prompt_model_choice_set_hidden(self->choice, TRUE);
  if (self->answer == NULL)
    self->answer = oz_operand_new_for_frames(get_image(self)->n_frames);
  run_anew(self);
  show_answer(self, FALSE);
}

void oz_edit_update_prompts(OzEdit *edit) {
  OzPromptTool *self = edit->prompts;
  follow_selection(self);
  keep_snapshot(self, edit->tool == OZ_EDIT_PROMPT ? oz_edit_get_mask(edit) : NULL);
  if (self->prompts->len == 0)
    return;
  if (prepare(self) ||
      self->carries != gtk_toggle_button_get_active(self->edit->options.all_frames))
    ask(self);
  else
    show_answer(self,
                self->running == NULL && self->preparing == NULL && self->next_stage == STAGE_NONE);
}

/* There can be prompts if the last model's file has gone. The new one answers them. */
static void model_chosen_cb(gpointer data) {
  OzPromptTool *self = data;
  const gboolean was_prepared = self->start != NULL;
  drop_prompter(self);
  g_clear_pointer(&self->model, oz_model_unref);
  offer_card_cb(self->edit);
  if (was_prepared)
    prepare(self);
  if (self->prompts->len > 0)
    ask(self);
}

/* A model may have been imported in a dialog or a terminal. */
static void window_activated_cb(OzPromptTool *self) {
  if (self->edit->tool == OZ_EDIT_PROMPT && gtk_window_is_active(GTK_WINDOW(self->edit->host)))
    oz_prompt_model_choice_refresh(self->choice);
}

void oz_edit_forget_prompts(OzEdit *edit) {
  OzPromptTool *self = edit->prompts;
  stop_running(self);
  if (edit->tool != OZ_EDIT_PROMPT)
    drop_prompter(self);
  if (self->prompts->len == 0)
    return;
  self->hovered = NULL;
  g_ptr_array_set_size(self->prompts, 0);
  oz_prompt_model_choice_set_hidden(self->choice, FALSE);
  g_clear_pointer(&self->answer, oz_operand_unref);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(oz_edit_get_widget(edit, "prompt_inside")), TRUE);
}

static void remove_prompt(OzPromptTool *self, OzPrompt *prompt) {
  if (self->prompts->len == 1) {
    oz_edit_preview_stop(self->edit->preview);
    return;
  }
  self->hovered = NULL;
  g_ptr_array_remove(self->prompts, prompt);
  ask(self);
}

void oz_edit_undo_prompt(OzEdit *edit) {
  OzPromptTool *self = edit->prompts;
  remove_prompt(self, self->prompts->pdata[self->prompts->len - 1]);
}

const GPtrArray *oz_edit_get_prompts(OzFeatureHost *host) {
  return oz_edit_get(host)->prompts->prompts;
}

/* The tool */

static void set_active_cb(gpointer data, gboolean active) {
  OzPromptTool *self = data;
  oz_edit_set_tool(self->edit, OZ_EDIT_PROMPT, active);
  if (!active)
    keep_snapshot(self, NULL);
  if (self->prompts->len > 0)
    return;
  if (!active || self->edit->editor == NULL) {
    drop_prompter(self);
    return;
  }
  gtk_widget_set_visible(oz_edit_get_widget(self->edit, "all_frames"),
                         get_image(self)->n_frames > 1);
  oz_prompt_model_choice_refresh(self->choice);
  /* The first click then need not wait for the model. */
  follow_selection(self);
  prepare(self);
}

static OzPromptShape get_shape(OzPromptTool *self) {
  if (is_on(self, "prompt_box"))
    return OZ_PROMPT_SHAPE_BOX;
  return is_on(self, "prompt_lasso") ? OZ_PROMPT_SHAPE_LASSO : OZ_PROMPT_SHAPE_SCRIBBLE;
}

/* Otherwise it tells the user why. */
static gboolean takes_prompt(OzPromptTool *self) {
  g_autofree char *reason = NULL;
  if (oz_edit_preview_is_applying(self->edit->preview))
    reason = g_strdup(_("The last preview is still being applied"));
  else if (self->prompts->len > 0 && self->frame != oz_state_get_frame(self->edit->state))
    reason = g_strdup_printf(_("The prompts are in frame %d. Go there, or apply them first."),
                             self->frame + 1);
  else if (self->prompts->len == OZ_MAX_PROMPTS)
    reason = g_strdup(_("Apply these prompts with Return before you add more"));
  if (reason != NULL)
    oz_feature_host_show_toast(self->edit->host, reason);
  return reason == NULL;
}

static void press_cb(gpointer data, const OzPointer *pointer) {
  OzPromptTool *self = data;
  guint16 from, label;
  if (takes_prompt(self) && oz_edit_choose_paint(self->edit, pointer, FALSE, &from, &label))
    oz_prompt_gesture_begin(&self->gesture, pointer, get_shape(self),
                            is_on(self, "prompt_outside") !=
                                ((pointer->modifiers & GDK_SHIFT_MASK) != 0));
}

static void drag_cb(gpointer data, const OzPointer *pointer) {
  oz_prompt_gesture_move(&((OzPromptTool *)data)->gesture, pointer);
}

/* As the second click of a double click does. */
static gboolean repeats_last(OzPromptTool *self, const OzPrompt *prompt) {
  const OzPrompt *last =
      self->prompts->len > 0 ? self->prompts->pdata[self->prompts->len - 1] : NULL;
  return last != NULL && last->kind == prompt->kind && last->n_points == prompt->n_points &&
         memcmp(last->points, prompt->points, last->n_points * sizeof *last->points) == 0;
}

static void release_cb(gpointer data, const OzPointer *pointer) {
  OzPromptTool *self = data;
  g_autoptr(OzPrompt) prompt = oz_prompt_gesture_end(&self->gesture);
  if (prompt == NULL || self->edit->editor == NULL || oz_edit_get_mask(self->edit) == NULL ||
      repeats_last(self, prompt) || !takes_prompt(self))
    return;
  follow_selection(self);
  if (self->prompts->len == 0)
    prepare(self);
  g_ptr_array_add(self->prompts, g_steal_pointer(&prompt));
  ask(self);
}

static gboolean is_shown(OzPromptTool *self) {
  return self->frame == oz_state_get_frame(self->edit->state);
}

static void hover_cb(gpointer data, const OzPointer *pointer) {
  OzPromptTool *self = data;
  self->hovered = NULL;
  for (guint i = 0; pointer != NULL && is_shown(self) && i < self->prompts->len; i++)
    if (oz_prompt_mark_is_at(self->prompts->pdata[i], pointer))
      self->hovered = self->prompts->pdata[i];
}

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  OzPromptTool *self = data;
  if (key == GDK_KEY_Escape && self->gesture.points->len > 0) {
    g_array_set_size(self->gesture.points, 0);
    return TRUE;
  }
  if (self->prompts->len == 0)
    return FALSE;
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    oz_edit_preview_apply(self->edit->preview);
  else if (key == GDK_KEY_Escape)
    oz_edit_cancel_preview(self->edit);
  else if (key == GDK_KEY_Delete && self->hovered != NULL)
    remove_prompt(self, self->hovered);
  else if (key == GDK_KEY_Delete || key == GDK_KEY_BackSpace)
    oz_edit_undo_prompt(self->edit);
  else
    return FALSE;
  return TRUE;
}

void oz_edit_draw_prompts(gpointer edit, const OzView *view, cairo_t *cr) {
  OzPromptTool *self = ((OzEdit *)edit)->prompts;
  for (guint i = 0; is_shown(self) && i < self->prompts->len; i++)
    oz_prompt_mark_draw(self->prompts->pdata[i], self->prompts->pdata[i] == self->hovered, view,
                        cr);
  oz_prompt_gesture_draw(&self->gesture, view, cr);
}

static const OzTool tool = {
    "prompt",
    N_("Click to Segment"),
    N_("Click or scribble inside, with Shift outside. Backspace takes one back, Return applies."),
    "oz-prompt-symbolic",
    "<Shift>p",
    .set_active = set_active_cb,
    .press = press_cb,
    .drag = drag_cb,
    .release = release_cb,
    .hover = hover_cb,
    .key_pressed = key_pressed_cb};

void oz_edit_free_prompts(OzEdit *edit) {
  OzPromptTool *self = edit->prompts;
  drop_prompter(self);
  keep_snapshot(self, NULL);
  oz_prompt_model_choice_free(self->choice);
  g_clear_pointer(&self->model, oz_model_unref);
  oz_operand_unref(self->answer);
  g_ptr_array_unref(self->prompts);
  g_array_unref(self->gesture.points);
  g_free(self);
}

void oz_edit_add_prompts(OzEdit *edit) {
  OzPromptTool *self = edit->prompts = g_new0(OzPromptTool, 1);
  self->edit = edit;
  self->prompts = prompts_new();
  self->gesture.points = g_array_new(FALSE, FALSE, sizeof(double[3]));
  self->choice = oz_prompt_model_choice_new(GTK_DROP_DOWN(oz_edit_get_widget(edit, "prompt_model")),
                                            model_chosen_cb, self);
  g_signal_connect_swapped(edit->host, "notify::is-active", G_CALLBACK(window_activated_cb), self);
  oz_feature_host_add_tool(edit->host, &tool, oz_edit_get_widget(edit, "options"), self);
  oz_state_connect(edit->state, "notify::hide-identity", G_CALLBACK(offer_card_cb), edit);
}
