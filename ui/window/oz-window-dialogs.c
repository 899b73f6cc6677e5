/* Messages, questions and file choosers. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

void oz_window_show_error(OzWindow *self, const char *heading, const char *cause) {
  if (oz_state_get_presenting(self->state)) {
    g_ptr_array_add(self->held_errors, g_strdupv((char *[]){(char *)heading, (char *)cause, NULL}));
    oz_toast_show(self->toast, _("A message is waiting for the presentation to end"));
    return;
  }
  g_autofree char *body = oz_state_redact(self->state, cause);
  GtkWidget *dialog = adw_message_dialog_new(GTK_WINDOW(self), heading, body);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  gtk_window_present(GTK_WINDOW(dialog));
}

void oz_window_show_toast(OzWindow *self, const char *text) {
  g_autofree char *shown = oz_state_redact(self->state, text);
  if (!oz_state_get_presenting(self->state))
    oz_toast_show(self->toast, shown);
}

void oz_window_update_messages(OzWindow *self) {
  oz_toast_clear(self->toast);
  if (oz_state_get_presenting(self->state))
    return;
  for (guint i = 0; i < self->held_errors->len; i++) {
    char **error = self->held_errors->pdata[i];
    oz_window_show_error(self, error[0], error[1]);
  }
  g_ptr_array_set_size(self->held_errors, 0);
}

static void question_answered_cb(OzWindow *self, const char *response, AdwMessageDialog *dialog) {
  g_ptr_array_remove(self->questions, dialog);
}

AdwMessageDialog *oz_window_new_question(OzWindow *self, const char *heading, const char *body) {
  g_autofree char *shown = body != NULL ? oz_state_redact(self->state, body) : NULL;
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), heading, shown));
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
  self->chosen(self->chosen_data, file != NULL ? oz_window_local_path(self, file) : NULL,
               GTK_FILE_CHOOSER(chooser));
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

void oz_chooser_add_filter(GtkFileChooser *chooser, const char *name, const char *suffixes) {
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
  g_auto(GStrv) each = g_strsplit(suffixes != NULL ? suffixes : "", " ", 0);
  gtk_file_filter_set_name(filter, name);
  for (char **suffix = each; *suffix != NULL; suffix++)
    gtk_file_filter_add_suffix(filter, *suffix);
  if (suffixes == NULL)
    gtk_file_filter_add_pattern(filter, "*");
  gtk_file_chooser_add_filter(chooser, filter);
}

static void start_beside(GtkFileChooser *chooser, const char *path) {
  g_autofree char *name = g_path_get_dirname(path);
  g_autoptr(GFile) folder = g_file_new_for_path(name);
  gtk_file_chooser_set_current_folder(chooser, folder, NULL);
}

/* In the home folder. A bare name is the program's own, and any other may be a patient's. */
static char *suggest_anonymously(const char *suggestion) {
  if (suggestion == NULL || strchr(suggestion, G_DIR_SEPARATOR) == NULL)
    return g_build_filename(g_get_home_dir(), suggestion != NULL ? suggestion : ".", NULL);
  g_autoptr(GRegex) stem = g_regex_new("^.*?(?=(\\.seg)?\\.[[:alpha:]]+(\\.gz)?$|$)",
                                       G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  /* Translators: the name of a file. */
  g_autofree char *name =
      g_regex_replace_literal(stem, suggestion, -1, 0, _("untitled"), G_REGEX_MATCH_ANCHORED, NULL);
  return g_build_filename(g_get_home_dir(), name, NULL);
}

GtkFileChooser *oz_window_new_chooser(OzWindow *self, const char *title,
                                      GtkFileChooserAction action, const char *suggestion,
                                      OzChosenFunc chosen, gpointer data) {
  oz_window_close_chooser(self);
  self->chosen = chosen;
  self->chosen_data = data;
  self->chooser = gtk_file_chooser_native_new(title, GTK_WINDOW(self), action, NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(self->chooser);
  const OzCase *open_case = oz_window_get_case(self);
  g_autofree char *anonymous = NULL;
  if (oz_state_get_hide_identity(self->state)) {
    anonymous = suggest_anonymously(suggestion);
    suggestion = anonymous;
  }
  if (suggestion != NULL && strchr(suggestion, G_DIR_SEPARATOR) != NULL)
    start_beside(chooser, suggestion);
  else if (open_case != NULL && open_case->path != NULL)
    start_beside(chooser, open_case->path);
  if (suggestion != NULL && action == GTK_FILE_CHOOSER_ACTION_SAVE) {
    g_autofree char *name = g_filename_display_basename(suggestion);
    gtk_file_chooser_set_current_name(chooser, name);
  }
  g_signal_connect_swapped(chooser, "response", G_CALLBACK(chooser_response_cb), self);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
  return chooser;
}

void oz_window_close_chooser(OzWindow *self) {
  if (self->chooser != NULL)
    gtk_native_dialog_hide(GTK_NATIVE_DIALOG(self->chooser));
  g_clear_object(&self->chooser);
}

typedef struct {
  OzWriteFunc write;
  gpointer data;
  char *path;
} Target;

static void target_free(gpointer data, GClosure *closure) {
  g_free(((Target *)data)->path);
  g_free(data);
}

static void replace_cb(const Target *target) {
  target->write(target->data, target->path);
}

void oz_window_complete_target(OzWindow *self, const char *path, const char *suffix,
                               OzWriteFunc write, gpointer data) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  g_autofree char *complete =
      g_strconcat(path, g_str_has_suffix(lower, suffix) ? "" : suffix, NULL);
  if (g_str_equal(complete, path) || !g_file_test(complete, G_FILE_TEST_EXISTS)) {
    write(data, complete);
    return;
  }
  g_autofree char *name = g_filename_display_basename(complete);
  g_autofree char *body = g_strdup_printf(_("“%s” already exists."), name);
  AdwMessageDialog *question = oz_window_new_question(self, _("Replace the File?"), body);
  adw_message_dialog_add_response(question, "replace", _("_Replace"));
  adw_message_dialog_set_response_appearance(question, "replace", ADW_RESPONSE_DESTRUCTIVE);
  Target *target = g_new(Target, 1);
  *target = (Target){write, data, g_steal_pointer(&complete)};
  g_signal_connect_data(question, "response::replace", G_CALLBACK(replace_cb), target, target_free,
                        G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(question));
}

typedef struct {
  OzWindow *window; /* NULL once it has gone */
  char *path;
  const char *failure;
  OzSaveFunc save;
  gpointer content;
  GDestroyNotify release;
  OzJob *job; /* its own slot, so that nothing cancels it */
} Saving;

static void saving_free(gpointer data) {
  Saving *saving = data;
  g_clear_weak_pointer(&saving->window);
  g_free(saving->path);
  g_free(saving);
}

static void save_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Saving *saving = data;
  saving->save(saving->content, saving->path, error);
  saving->release(saving->content);
}

static void saved_cb(gpointer owner, gpointer data, const GError *error) {
  Saving *saving = data;
  g_autofree char *name = g_filename_display_basename(saving->path);
  g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
  if (saving->window != NULL && error != NULL)
    oz_window_show_error(saving->window, saving->failure, error->message);
  else if (saving->window != NULL)
    oz_window_show_toast(saving->window, text);
}

void oz_window_save_file(OzWindow *self, const char *path, const char *failure, OzSaveFunc save,
                         gpointer content, GDestroyNotify release) {
  static const OzJobKind kind = {save_worker, saved_cb, saving_free};
  Saving *saving = g_new(Saving, 1);
  *saving = (Saving){NULL, g_strdup(path), failure, save, content, release, NULL};
  g_set_weak_pointer(&saving->window, self);
  oz_job_start(&saving->job, &kind, NULL, saving);
}
