/* Saving masks, and seeing to it that an unsaved one is never dropped unasked. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "engine/cohort/oz-correction.h"
#include "engine/edit/oz-saving.h"
#include "engine/io/oz-io.h"
#include "ui/cohort/oz-cohort-view.h"
#include "ui/edit/oz-edit.h"

static void save(OzWindow *self, OzMaskLayer *layer);

/* A mask needs a new file when its format would not keep all of it, or when it is shown on itself.
 */
static gboolean has_own_file(OzWindow *self, const OzMaskLayer *layer) {
  return layer->path != NULL && oz_saving_takes_format(oz_window_get_case(self), layer->path) &&
         oz_saving_find_hazard(oz_window_get_case(self), layer, layer->path) !=
             OZ_OVERWRITE_RISK_IMAGE;
}

/* Unsaved work */

static OzPendingAction take_pending(OzWindow *self) {
  OzPendingAction step = self->pending;
  self->pending = (OzPendingAction){0};
  g_clear_pointer(&self->discarded_layers, g_ptr_array_unref);
  return step;
}

static void step_clear(OzPendingAction *step) {
  if (step->free_data != NULL)
    step->free_data(step->data);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzPendingAction, step_clear)

void oz_window_drop_pending(OzWindow *self) {
  OzPendingAction step = take_pending(self);
  step_clear(&step);
}

static void close_mask_step(OzWindow *self, gpointer layer) {
  if (g_ptr_array_find(oz_window_get_case(self)->layers, layer, NULL))
    oz_editor_remove_mask(oz_window_get_editor(self), layer);
}

/* The step can destroy the window. Only here is a journal given up: a window that goes in any other
 * way leaves it, as a crash does. */
static void run_pending(OzWindow *self) {
  g_auto(OzPendingAction) step = take_pending(self);
  if (step.run != close_mask_step && oz_window_get_editor(self) != NULL)
    oz_editor_discard(oz_window_get_editor(self));
  step.run(self, step.data);
}

/* The masks whose work the waiting step would lose, and that the user has not let go. A model can
 * add one at any time. */
static GPtrArray *list_at_stake(OzWindow *self) {
  const OzCase *open_case = oz_window_get_case(self);
  GPtrArray *layers = g_ptr_array_new();
  for (guint i = 0; open_case != NULL && i < open_case->layers->len; i++) {
    OzMaskLayer *layer = open_case->layers->pdata[i];
    if (oz_case_holds_work(open_case, layer) &&
        !g_ptr_array_find(self->discarded_layers, layer, NULL) &&
        (self->pending.run != close_mask_step || self->pending.data == layer))
      g_ptr_array_add(layers, layer);
  }
  return layers;
}

static void unsaved_answered_cb(OzWindow *self, const char *response, GObject *question) {
  OzMaskLayer *layer = g_object_get_data(question, "layer");
  /* The answer can end the window, which GTK 4.8 does not expect of a dialog that has closed. */
  gtk_window_set_transient_for(GTK_WINDOW(question), NULL);
  if (g_str_equal(response, "save")) {
    save(self, layer);
  } else if (g_str_equal(response, "discard")) {
    g_ptr_array_add(self->discarded_layers, oz_mask_layer_ref(layer));
    oz_window_resume_pending(self);
  } else if (g_str_equal(response, "discard-all")) {
    run_pending(self);
  } else {
    oz_window_drop_pending(self);
  }
}

static void attach_layer(gpointer object, OzMaskLayer *layer) {
  g_object_set_data_full(object, "layer", oz_mask_layer_ref(layer),
                         (GDestroyNotify)oz_mask_layer_unref);
}

static void ask_about_unsaved(OzWindow *self, OzMaskLayer *layer, guint n_unsaved) {
  g_autofree char *body =
      n_unsaved == 1
          ? g_strdup(_("The mask on view is not saved. It will be lost if you go on without "
                       "saving."))
          : g_strdup_printf(ngettext("%u mask is not saved. This is about the one on view.",
                                     "%u masks are not saved. This is about the one on view.",
                                     n_unsaved),
                            n_unsaved);
  AdwMessageDialog *question = oz_window_new_question(self, _("Save the Mask?"), body);
  if (n_unsaved > 1) {
    adw_message_dialog_add_response(question, "discard-all", _("Discard _All"));
    adw_message_dialog_set_response_appearance(question, "discard-all", ADW_RESPONSE_DESTRUCTIVE);
  }
  adw_message_dialog_add_response(question, "discard", _("_Discard"));
  const gboolean has_place = has_own_file(self, layer) ||
                             oz_case_get_correction_path(oz_window_get_case(self), layer) != NULL;
  adw_message_dialog_add_response(question, "save", has_place ? _("_Save") : _("_Save…"));
  adw_message_dialog_set_response_appearance(question, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance(question, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(question, "save");
  attach_layer(question, layer);
  g_signal_connect_swapped(question, "response", G_CALLBACK(unsaved_answered_cb), self);
  g_set_weak_pointer(&self->unsaved_question, GTK_WINDOW(question));
  oz_state_select_layer(self->state, layer);
  if (self->cover != NULL)
    oz_window_show_folder_page(self, NULL, NULL);
  gtk_window_present(GTK_WINDOW(question));
}

static void edits_finished_cb(gpointer self, gboolean go_on) {
  if (go_on)
    oz_window_resume_pending(self);
  else
    oz_window_drop_pending(self);
}

void oz_window_resume_pending(OzWindow *self) {
  if (self->pending.run == NULL || self->saving != NULL || self->exporting != NULL)
    return; /* their ends take it from here */
  if (!oz_window_finish_edits(self, edits_finished_cb, self))
    return;
  g_autoptr(GPtrArray) layers = list_at_stake(self);
  OzMaskLayer *shown = oz_window_get_layer(self, OZ_ROLE_MASK);
  if (layers->len == 0)
    run_pending(self);
  else
    ask_about_unsaved(self, g_ptr_array_find(layers, shown, NULL) ? shown : layers->pdata[0],
                      layers->len);
}

void oz_window_guard_unsaved(OzWindow *self, OzPendingAction step) {
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  oz_window_withdraw_question(self, self->unsaved_question);
  oz_window_drop_pending(self);
  self->pending = step;
  self->discarded_layers = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_layer_unref);
  oz_window_resume_pending(self);
}

/* Saving */

static void save_worker(gpointer saving, GCancellable *cancellable, GError **error) {
  oz_saving_write(saving, error);
}

static void save_failed(OzWindow *self, const GError *error) {
  oz_window_drop_pending(self);
  oz_window_show_error(self, _("Could Not Save the Mask"), error->message);
  oz_window_update(self);
}

static void tell_of_limits(OzWindow *self, OzSaving *saving) {
  g_ptr_array_add(saving->warnings, NULL);
  g_autofree char *text = g_strjoinv("\n", (char **)saving->warnings->pdata);
  /* A window that was waiting to close stays, so that the user can read why. */
  oz_window_drop_pending(self);
  oz_window_show_error(self, _("Saved With Limits"), text);
}

static void saved_cb(gpointer owner, gpointer data, const GError *error) {
  OzWindow *self = owner;
  OzSaving *saving = data;
  OzCase *open_case = oz_window_get_case(self);
  if (error != NULL) {
    save_failed(self, error);
    return;
  }
  oz_saving_finish(saving, open_case);
  /* Its name would now stand for other voxels than those on view. */
  if (oz_saving_find_hazard(open_case, saving->layer, saving->path) == OZ_OVERWRITE_RISK_TRUTH)
    oz_window_set_layer(self, OZ_ROLE_TRUTH, NULL);
  oz_editor_sync(oz_window_get_editor(self));
  if (!saving->is_incomplete)
    oz_cohort_view_mask_saved(self, saving->layer);
  g_autofree char *name = g_filename_display_basename(saving->path);
  g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
  if (saving->warnings->len > 0)
    tell_of_limits(self, saving);
  else
    oz_window_show_toast(self, text);
  oz_window_update(self);
  oz_window_resume_pending(self);
}

static void start_saving(OzWindow *self, OzMaskLayer *layer, const char *path) {
  static const OzJobKind kind = {save_worker, saved_cb, (GDestroyNotify)oz_saving_free};
  g_autoptr(GError) error = NULL;
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  OzSaving *saving = oz_saving_new(oz_window_get_case(self), layer, path, &error);
  if (saving == NULL) {
    save_failed(self, error);
    return;
  }
  oz_window_withdraw_question(self, self->unsaved_question);
  oz_job_start(&self->saving, &kind, self, saving);
  oz_window_update(self);
}

static void choose_path(OzWindow *self, OzMaskLayer *layer, const char *suggestion);

static void replace_answered_cb(OzWindow *self, const char *response, GObject *question) {
  OzMaskLayer *layer = g_object_get_data(question, "layer");
  if (g_str_equal(response, "replace"))
    start_saving(self, layer, g_object_get_data(question, "path"));
  else if (g_str_equal(response, "elsewhere"))
    choose_path(self, layer, NULL);
  else
    oz_window_drop_pending(self);
}

static char *describe_hazard(OzOverwriteRisk hazard, const char *name) {
  switch (hazard) {
  case OZ_OVERWRITE_RISK_TRUTH:
    return g_strdup_printf(
        _("“%s” is this case’s ground truth. Saving the mask there destroys it."), name);
  case OZ_OVERWRITE_RISK_OTHER_MASK:
    return g_strdup_printf(
        _("“%s” holds another of this case’s masks. Saving this one there destroys that."), name);
  case OZ_OVERWRITE_RISK_CHANGED:
    return g_strdup_printf(_("“%s” has changed on disk since it was opened or saved here. Saving "
                             "the mask there destroys those changes."),
                           name);
  case OZ_OVERWRITE_RISK_MORE:
    if (oz_io_format_for_name(name) == OZ_FORMAT_DICOM_SEG)
      return g_strdup_printf(_("“%s” is a DICOM object that may hold more than this mask. Saving "
                               "there replaces it with a new SEG."),
                             name);
    return g_strdup_printf(_("“%s” is on another grid than the scan, or holds more than this "
                             "mask. Saving there replaces all of it."),
                           name);
  default:
    return g_strdup_printf(_("“%s” already exists. Saving the mask there destroys its contents."),
                           name);
  }
}

static void ask_to_replace(OzWindow *self, OzMaskLayer *layer, const char *path,
                           OzOverwriteRisk hazard) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *body = describe_hazard(hazard, name);
  AdwMessageDialog *question = oz_window_new_question(
      self,
      hazard == OZ_OVERWRITE_RISK_TRUTH ? _("Replace the Ground Truth?") : _("Replace the File?"),
      body);
  adw_message_dialog_add_responses(question, "elsewhere", _("Save _As…"), "replace", _("_Replace"),
                                   NULL);
  adw_message_dialog_set_response_appearance(question, "replace", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full(G_OBJECT(question), "path", g_strdup(path), g_free);
  attach_layer(question, layer);
  g_signal_connect_swapped(question, "response", G_CALLBACK(replace_answered_cb), self);
  gtk_window_present(GTK_WINDOW(question));
}

/* `agreed` is the worst that the user has accepted already. */
static void save_to(OzWindow *self, OzMaskLayer *layer, const char *path, OzOverwriteRisk agreed) {
  const OzOverwriteRisk hazard = oz_saving_find_hazard(oz_window_get_case(self), layer, path);
  if (hazard > agreed && hazard != OZ_OVERWRITE_RISK_IMAGE)
    ask_to_replace(self, layer, path, hazard);
  else
    start_saving(self, layer, path);
}

/* The chooser has asked about the name as typed, but not about a completed one. */
static void save_to_chosen(OzWindow *self, OzMaskLayer *layer, const char *typed) {
  g_autofree char *path = oz_case_complete_mask_path(typed);
  save_to(self, layer, path,
          g_str_equal(path, typed) ? OZ_OVERWRITE_RISK_FILE : OZ_OVERWRITE_RISK_NONE);
}

void oz_window_save_mask(OzWindow *self, const char *path) {
  save_to_chosen(self, oz_window_get_layer(self, OZ_ROLE_MASK), path);
}

static void path_chosen_cb(gpointer self, const char *path, GtkFileChooser *chooser) {
  if (path != NULL)
    save_to_chosen(self, g_object_get_data(G_OBJECT(chooser), "layer"), path);
  else
    oz_window_drop_pending(self);
}

/* Without a `suggestion`, it offers a name that no file has. */
static void choose_path(OzWindow *self, OzMaskLayer *layer, const char *suggestion) {
  g_autofree char *unused = oz_case_suggest_mask_path(oz_window_get_case(self));
  GtkFileChooser *chooser =
      oz_window_new_chooser(self, _("Save the Mask"), GTK_FILE_CHOOSER_ACTION_SAVE,
                            suggestion != NULL ? suggestion : unused, path_chosen_cb, self);
  if (oz_saving_takes_format(oz_window_get_case(self), ".dcm"))
    oz_chooser_add_filter(chooser, _("NIfTI, NRRD and DICOM SEG Files"), "nii nii.gz seg.nrrd dcm");
  else
    oz_chooser_add_filter(chooser, _("NIfTI and NRRD Files"), "nii nii.gz seg.nrrd");
  attach_layer(chooser, layer);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

/* In a cohort, the model's mask stays as it is. Saving tells of a folder that could not be made. */
static char *prepare_correction(OzWindow *self, const OzMaskLayer *layer) {
  char *path = oz_correction_choose_path(oz_window_get_case(self), layer);
  g_autofree char *folder = path != NULL ? g_path_get_dirname(path) : NULL;
  if (folder != NULL)
    g_mkdir_with_parents(folder, 0777);
  return path;
}

static void save(OzWindow *self, OzMaskLayer *layer) {
  g_autofree char *correction = prepare_correction(self, layer);
  if (correction != NULL)
    save_to(self, layer, correction, OZ_OVERWRITE_RISK_NONE);
  else if (has_own_file(self, layer))
    save_to(self, layer, layer->path, OZ_OVERWRITE_RISK_NONE);
  else
    choose_path(self, layer, NULL);
}

/* Commands */

static void save_cb(gpointer self) {
  save(self, oz_window_get_layer(self, OZ_ROLE_MASK));
}

static void save_as_cb(gpointer self) {
  OzMaskLayer *layer = oz_window_get_layer(self, OZ_ROLE_MASK);
  g_autofree char *correction = prepare_correction(self, layer);
  choose_path(self, layer,
              correction != NULL          ? correction
              : has_own_file(self, layer) ? layer->path
                                          : NULL);
}

static void close_mask_cb(gpointer self) {
  oz_window_guard_unsaved(
      self,
      (OzPendingAction){close_mask_step, oz_mask_layer_ref(oz_window_get_layer(self, OZ_ROLE_MASK)),
                        (GDestroyNotify)oz_mask_layer_unref});
}

static gboolean can_save_cb(gpointer self) {
  return oz_window_get_layer(self, OZ_ROLE_MASK) != NULL && OZ_WINDOW(self)->saving == NULL;
}

void oz_window_init_saving(OzWindow *self) {
  static const OzCommand commands[] = {
      {"save", N_("_Save the Mask"), "<Control>s", OZ_MENU_SAVE, .run = save_cb, can_save_cb},
      {"save-as", N_("Save the Mask _As…"), "<Control><Shift>s", OZ_MENU_SAVE, .run = save_as_cb,
       can_save_cb},
      {"close-mask", N_("_Close the Mask"), NULL, OZ_MENU_MASK, .run = close_mask_cb, can_save_cb},
  };
  oz_window_add_commands(self, _("Files"), commands, G_N_ELEMENTS(commands), self);
}
