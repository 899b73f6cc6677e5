/* Messages, questions and file choosers. */
#include "ui/core/oz-feature-host-private.h"

#include <glib/gi18n.h>

void oz_feature_host_show_error(OzFeatureHost *self, const char *heading, const char *cause) {
  if (oz_state_get_presenting(oz_feature_host_get_state(self))) {
    g_ptr_array_add(oz_feature_host_get_dialogs(self)->held_errors,
                    g_strdupv((char *[]){(char *)heading, (char *)cause, NULL}));
    OZ_FEATURE_HOST_GET_CLASS(self)->show_toast(
        self, _("A message is waiting for the presentation to end"));
    return;
  }
  OzAlert *alert = oz_alert_new(GTK_WINDOW(self), oz_feature_host_get_state(self), heading, cause);
  oz_alert_add_response(alert, "close", _("_Close"));
  oz_alert_present(alert);
}

void oz_feature_host_show_toast(OzFeatureHost *self, const char *text) {
  g_autofree char *shown = oz_state_redact(oz_feature_host_get_state(self), text);
  if (!oz_state_get_presenting(oz_feature_host_get_state(self)))
    OZ_FEATURE_HOST_GET_CLASS(self)->show_toast(self, shown);
}

void oz_feature_host_dismiss_toast(OzFeatureHost *self) {
  OZ_FEATURE_HOST_GET_CLASS(self)->dismiss_toast(self);
}

void oz_feature_host_show_held_errors(OzFeatureHost *self) {
  OzHostDialogs *dialogs = oz_feature_host_get_dialogs(self);
  if (oz_state_get_presenting(oz_feature_host_get_state(self)))
    return;
  for (guint i = 0; i < dialogs->held_errors->len; i++) {
    char **error = dialogs->held_errors->pdata[i];
    oz_feature_host_show_error(self, error[0], error[1]);
  }
  g_ptr_array_set_size(dialogs->held_errors, 0);
}

static void question_answered_cb(OzFeatureHost *self, const char *response, OzAlert *dialog) {
  g_ptr_array_remove(oz_feature_host_get_dialogs(self)->questions, dialog);
}

OzAlert *oz_feature_host_new_question(OzFeatureHost *self, const char *heading, const char *body) {
  OzAlert *dialog = oz_alert_new(GTK_WINDOW(self), oz_feature_host_get_state(self), heading, body);
  oz_alert_add_response(dialog, "cancel", _("_Cancel"));
  oz_alert_set_close_response(dialog, "cancel");
  g_ptr_array_add(oz_feature_host_get_dialogs(self)->questions, g_object_ref(dialog));
  g_signal_connect_swapped(dialog, "response", G_CALLBACK(question_answered_cb), self);
  return dialog;
}

void oz_feature_host_withdraw_question(OzFeatureHost *self, OzAlert *question) {
  OzHostDialogs *dialogs = oz_feature_host_get_dialogs(self);
  if (!g_ptr_array_find(dialogs->questions, question, NULL))
    return;
  oz_alert_dismiss(question);
  g_ptr_array_remove(dialogs->questions, question);
}

void oz_feature_host_withdraw_questions(OzFeatureHost *self) {
  OzHostDialogs *dialogs = oz_feature_host_get_dialogs(self);
  while (dialogs->questions->len > 0)
    oz_feature_host_withdraw_question(self, dialogs->questions->pdata[0]);
}

gboolean oz_feature_host_is_asking(OzFeatureHost *self) {
  OzHostDialogs *dialogs = oz_feature_host_get_dialogs(self);
  return dialogs->questions->len > 0 || dialogs->chooser != NULL;
}

static void chosen_cb(OzFeatureHost *self, GFile *file) {
  OzHostDialogs *dialogs = oz_feature_host_get_dialogs(self);
  g_autoptr(OzFileChooser) chooser = g_steal_pointer(&dialogs->chooser);
  dialogs->chosen(dialogs->chosen_data,
                  file != NULL ? oz_feature_host_local_path(self, file) : NULL, chooser);
}

const char *oz_feature_host_local_path(OzFeatureHost *self, GFile *file) {
  const char *path = g_file_peek_path(file);
  if (path == NULL) {
    g_autofree char *name = g_file_get_parse_name(file);
    g_autofree char *cause =
        g_strdup_printf(_("%s: It is not in a folder on this computer."), name);
    oz_feature_host_show_error(self, _("Could Not Use the File"), cause);
  }
  return path;
}

OzFileChooser *oz_feature_host_new_chooser(OzFeatureHost *self, const char *title,
                                           OzFileChooserMode mode, const char *suggestion,
                                           OzChosenFunc chosen, gpointer data) {
  OzHostDialogs *dialogs = oz_feature_host_get_dialogs(self);
  oz_feature_host_close_chooser(self);
  dialogs->chosen = chosen;
  dialogs->chosen_data = data;
  dialogs->chooser = oz_file_chooser_new(GTK_WINDOW(self), oz_feature_host_get_state(self), title,
                                         mode, suggestion);
  g_signal_connect_swapped(dialogs->chooser, "chosen", G_CALLBACK(chosen_cb), self);
  return dialogs->chooser;
}

void oz_feature_host_close_chooser(OzFeatureHost *self) {
  g_clear_object(&oz_feature_host_get_dialogs(self)->chooser);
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

void oz_feature_host_complete_target(OzFeatureHost *self, const char *path, const char *suffix,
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
  OzAlert *question = oz_feature_host_new_question(self, _("Replace the File?"), body);
  oz_alert_add_response(question, "replace", _("_Replace"));
  oz_alert_mark_destructive(question, "replace");
  Target *target = g_new(Target, 1);
  *target = (Target){write, data, g_steal_pointer(&complete)};
  g_signal_connect_data(question, "response::replace", G_CALLBACK(replace_cb), target, target_free,
                        G_CONNECT_SWAPPED);
  oz_alert_present(question);
}

typedef struct {
  OzFeatureHost *host; /* NULL once it has gone */
  char *path;
  const char *failure;
  OzSaveFunc save;
  gpointer content;
  GDestroyNotify release;
  OzJob *job; /* its own slot, so that nothing cancels it */
} Saving;

static void saving_free(gpointer data) {
  Saving *saving = data;
  g_clear_weak_pointer(&saving->host);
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
  if (saving->host != NULL && error != NULL)
    oz_feature_host_show_error(saving->host, saving->failure, error->message);
  else if (saving->host != NULL)
    oz_feature_host_show_toast(saving->host, text);
}

void oz_feature_host_save_file(OzFeatureHost *self, const char *path, const char *failure,
                               OzSaveFunc save, gpointer content, GDestroyNotify release) {
  static const OzJobKind kind = {save_worker, saved_cb, saving_free};
  Saving *saving = g_new(Saving, 1);
  *saving = (Saving){NULL, g_strdup(path), failure, save, content, release, NULL};
  g_set_weak_pointer(&saving->host, self);
  oz_job_start(&saving->job, &kind, NULL, saving);
}
