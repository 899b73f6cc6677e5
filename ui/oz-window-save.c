/* Saving the mask, and seeing to it that an unsaved one is never dropped unasked. */
#include "oz-window-private.h"

#include <glib/gi18n.h>

/* Unsaved work */

static OzStep take_pending(OzWindow *self) {
  OzStep step = self->pending;
  self->pending = (OzStep){0};
  return step;
}

static void step_clear(OzStep *step) {
  if (step->free_data != NULL)
    step->free_data(step->data);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzStep, step_clear)

void oz_window_drop_pending(OzWindow *self) {
  OzStep step = take_pending(self);
  step_clear(&step);
}

/* The step can destroy the window. */
static void run_pending(OzWindow *self) {
  g_auto(OzStep) step = take_pending(self);
  if (step.run != NULL)
    step.run(self, step.data);
}

static void unsaved_answered_cb(OzWindow *self, const char *response) {
  if (g_str_equal(response, "save"))
    oz_window_choose_save_path(self);
  else if (g_str_equal(response, "discard"))
    run_pending(self);
  else
    oz_window_drop_pending(self);
}

static void ask_about_unsaved(OzWindow *self) {
  g_autofree char *name = g_filename_display_basename(oz_window_get_case(self)->path);
  g_autofree char *body =
      g_strdup_printf(_("The mask for “%s” is not saved. It will be lost if you go on without "
                        "saving."),
                      name);
  AdwMessageDialog *question = oz_window_new_question(self, _("Save the Mask?"), body);
  adw_message_dialog_add_response(question, "discard", _("_Discard"));
  adw_message_dialog_add_response(question, "save", _("_Save…"));
  adw_message_dialog_set_response_appearance(question, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance(question, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(question, "save");
  g_signal_connect_swapped(question, "response", G_CALLBACK(unsaved_answered_cb), self);
  g_set_weak_pointer(&self->unsaved_question, GTK_WINDOW(question));
  gtk_window_present(GTK_WINDOW(question));
}

void oz_window_guard_unsaved(OzWindow *self, OzStep step) {
  oz_window_withdraw_question(self, self->unsaved_question);
  oz_window_drop_pending(self);
  self->pending = step;
  if (self->saving != NULL)
    return; /* saved_cb() takes it from here */
  if (oz_window_get_case(self) != NULL && oz_case_is_unsaved(oz_window_get_case(self)))
    ask_about_unsaved(self);
  else
    run_pending(self);
}

/* Saving */

typedef struct {
  OzLayer *layer;
  char *path;
} Saving;

static void saving_free(gpointer data) {
  Saving *saving = data;
  oz_layer_unref(saving->layer);
  g_free(saving->path);
  g_free(saving);
}

static void save_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Saving *saving = data;
  oz_layer_save(saving->layer, saving->path, error);
}

static void save_failed(OzWindow *self, const char *cause) {
  oz_window_drop_pending(self);
  oz_window_show_error(self, _("Could Not Save the Mask"), cause);
  oz_window_update(self);
}

static void saved_cb(gpointer owner, gpointer data, const GError *error) {
  OzWindow *self = owner;
  Saving *saving = data;
  if (error != NULL) {
    save_failed(self, error->message);
    return;
  }
  oz_layer_mark_saved(saving->layer, saving->path);
  /* Its name would now stand for other voxels than those on view. */
  if (oz_case_classify_target(oz_window_get_case(self), saving->path) == OZ_TARGET_TRUTH)
    oz_window_set_layer(self, OZ_ROLE_TRUTH, NULL);
  g_autofree char *name = g_filename_display_basename(saving->path);
  g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
  oz_window_show_toast(self, text);
  oz_window_update(self);
  /* A run may have ended meanwhile, with a result of its own to lose. */
  if (self->pending.run != NULL)
    oz_window_guard_unsaved(self, take_pending(self));
}

static void start_saving(OzWindow *self, const char *path) {
  static const OzJobKind kind = {save_worker, saved_cb, saving_free};
  Saving *saving = g_new(Saving, 1);
  *saving = (Saving){oz_layer_ref(oz_window_get_layer(self, OZ_ROLE_MASK)), g_strdup(path)};
  oz_window_withdraw_question(self, self->unsaved_question);
  oz_job_start(&self->saving, &kind, self, saving);
  oz_window_update(self);
}

static void replace_answered_cb(OzWindow *self, const char *response, GObject *question) {
  if (g_str_equal(response, "replace"))
    start_saving(self, g_object_get_data(question, "path"));
  else
    oz_window_drop_pending(self);
}

static void ask_to_replace(OzWindow *self, const char *path, gboolean is_truth) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *body = g_strdup_printf(
      is_truth ? _("“%s” is this case’s ground truth. Saving the mask there destroys it.")
               : _("“%s” already exists. Saving the mask there destroys its contents."),
      name);
  AdwMessageDialog *question = oz_window_new_question(
      self, is_truth ? _("Replace the Ground Truth?") : _("Replace the File?"), body);
  adw_message_dialog_add_response(question, "replace", _("_Replace"));
  adw_message_dialog_set_response_appearance(question, "replace", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full(G_OBJECT(question), "path", g_strdup(path), g_free);
  g_signal_connect_swapped(question, "response", G_CALLBACK(replace_answered_cb), self);
  gtk_window_present(GTK_WINDOW(question));
}

void oz_window_save_mask(OzWindow *self, const char *path) {
  g_autofree char *complete = oz_case_complete_mask_path(path);
  OzTarget target = oz_case_classify_target(oz_window_get_case(self), complete);
  if (target == OZ_TARGET_IMAGE) {
    g_autofree char *name = g_filename_display_name(complete);
    g_autofree char *cause =
        g_strdup_printf(_("%s: This is the scan itself. Choose another name."), name);
    save_failed(self, cause);
  } else if (target == OZ_TARGET_TRUTH ||
             (target == OZ_TARGET_FILE && !g_str_equal(complete, path))) {
    /* The chooser has asked about the name as typed, but not about a completed one. */
    ask_to_replace(self, complete, target == OZ_TARGET_TRUTH);
  } else {
    start_saving(self, complete);
  }
}

static void save_path_chosen_cb(gpointer self, const char *path, GtkFileChooser *chooser) {
  if (path != NULL)
    oz_window_save_mask(self, path);
  else
    oz_window_drop_pending(self);
}

void oz_window_choose_save_path(OzWindow *self) {
  g_autofree char *suggestion = oz_case_suggest_mask_path(oz_window_get_case(self));
  GtkFileChooser *chooser =
      oz_window_new_chooser(self, _("Save the Mask"), GTK_FILE_CHOOSER_ACTION_SAVE, suggestion,
                            save_path_chosen_cb, self);
  oz_chooser_add_filter(chooser, _("NIfTI Files"), "nii nii.gz");
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void save_cb(gpointer self) {
  oz_window_choose_save_path(self);
}

static gboolean can_save_cb(gpointer self) {
  return oz_window_get_layer(self, OZ_ROLE_MASK) != NULL && OZ_WINDOW(self)->saving == NULL;
}

void oz_window_init_saving(OzWindow *self) {
  static const OzCommand save = {"save",       N_("_Save the Mask…"), "<Control>s",
                                 OZ_MENU_SAVE, .run = save_cb,        can_save_cb};
  oz_window_add_commands(self, _("Files"), &save, 1, self);
}
