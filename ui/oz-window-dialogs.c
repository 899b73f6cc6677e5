/* Messages, questions and file choosers. */
#include "oz-window-private.h"

#include <glib/gi18n.h>

void oz_window_show_error(OzWindow *self, const char *heading, const char *cause) {
  g_autofree char *body = g_utf8_make_valid(cause, -1);
  GtkWidget *dialog = adw_message_dialog_new(GTK_WINDOW(self), heading, body);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  gtk_window_present(GTK_WINDOW(dialog));
}

void oz_window_show_toast(OzWindow *self, const char *text) {
  g_autofree char *markup = g_markup_escape_text(text, -1);
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(markup));
}

static void question_answered_cb(OzWindow *self, const char *response, AdwMessageDialog *dialog) {
  g_ptr_array_remove(self->questions, dialog);
}

AdwMessageDialog *oz_window_new_question(OzWindow *self, const char *heading, const char *body) {
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), heading, body));
  adw_message_dialog_add_response(dialog, "cancel", _("_Cancel"));
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_ptr_array_add(self->questions, g_object_ref(dialog));
  g_signal_connect_swapped(dialog, "response", G_CALLBACK(question_answered_cb), self);
  return dialog;
}

void oz_window_withdraw_question(OzWindow *self, GtkWindow *question) {
  if (!g_ptr_array_find(self->questions, question, NULL))
    return;
  gtk_window_destroy(question);
  g_ptr_array_remove(self->questions, question);
}

void oz_window_withdraw_questions(OzWindow *self) {
  while (self->questions->len > 0)
    oz_window_withdraw_question(self, self->questions->pdata[0]);
}

static void chooser_response_cb(OzWindow *self, int response) {
  g_autoptr(GtkFileChooserNative) chooser = g_steal_pointer(&self->chooser);
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser)) : NULL;
  self->chosen(self, file != NULL ? oz_window_local_path(self, file) : NULL);
}

const char *oz_window_local_path(OzWindow *self, GFile *file) {
  const char *path = g_file_peek_path(file);
  if (path == NULL) {
    g_autofree char *name = g_file_get_parse_name(file);
    g_autofree char *cause =
        g_strdup_printf(_("%s: It is not in a folder on this computer."), name);
    oz_window_show_error(self, _("Could Not Use the File"), cause);
  }
  return path;
}

static void add_filters(GtkFileChooser *chooser) {
  g_autoptr(GtkFileFilter) nifti = gtk_file_filter_new();
  gtk_file_filter_set_name(nifti, _("NIfTI Files"));
  gtk_file_filter_add_suffix(nifti, "nii");
  gtk_file_filter_add_suffix(nifti, "nii.gz");
  gtk_file_chooser_add_filter(chooser, nifti);

  g_autoptr(GtkFileFilter) all = gtk_file_filter_new();
  gtk_file_filter_set_name(all, _("All Files"));
  gtk_file_filter_add_pattern(all, "*");
  gtk_file_chooser_add_filter(chooser, all);
}

static void start_beside(GtkFileChooser *chooser, const char *path) {
  g_autofree char *name = g_path_get_dirname(path);
  g_autoptr(GFile) folder = g_file_new_for_path(name);
  gtk_file_chooser_set_current_folder(chooser, folder, NULL);
}

void oz_window_choose_file(OzWindow *self, const char *title, const char *suggestion,
                           OzChosenFunc chosen) {
  oz_window_close_chooser(self);
  self->chosen = chosen;
  self->chooser = gtk_file_chooser_native_new(
      title, GTK_WINDOW(self),
      suggestion != NULL ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(self->chooser);
  add_filters(chooser);
  if (suggestion != NULL) {
    g_autofree char *name = g_filename_display_basename(suggestion);
    start_beside(chooser, suggestion);
    gtk_file_chooser_set_current_name(chooser, name);
  } else if (self->open_case != NULL && self->open_case->path != NULL) {
    start_beside(chooser, self->open_case->path);
  }
  g_signal_connect_swapped(chooser, "response", G_CALLBACK(chooser_response_cb), self);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void oz_window_close_chooser(OzWindow *self) {
  if (self->chooser != NULL)
    gtk_native_dialog_hide(GTK_NATIVE_DIALOG(self->chooser));
  g_clear_object(&self->chooser);
}
