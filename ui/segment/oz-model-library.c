#include "ui/segment/oz-model-library.h"

#include <glib/gi18n.h>

#include "engine/segment/oz-model-install.h"
#include "ui/core/oz-feature-host.h"
#include "ui/core/oz-services.h"
#include "ui/segment/oz-model-dialog.h"
#include "ui/segment/oz-model-picker.h"

#define KEY "oz-model-library"
#define TICK_MS 100

typedef struct {
  OzFeatureHost *host;
  OzModelPicker *picker;
  OzModelDialog *dialog; /* once it has been wanted */
  OzJob *job;            /* its data is a Change */
} Library;

/* Adding or removing one model. */
typedef struct {
  const char *title;
  Library *library;
  char *path, *id; /* of one to add */
  gboolean replace;
  OzModel *model;
} Change;

static Change *change_new(Library *self, const char *title) {
  Change *change = g_rc_box_new0(Change);
  change->title = title;
  change->library = self;
  return change;
}

static void change_clear(gpointer data) {
  Change *change = data;
  g_free(change->path);
  g_free(change->id);
  g_clear_pointer(&change->model, oz_model_unref);
}

static void change_unref(gpointer change) {
  g_rc_box_release_full(change, change_clear);
}

static void show_progress_cb(gpointer data) {
  Library *self = data;
  if (self->job != NULL)
    oz_model_dialog_show_progress(self->dialog, ((Change *)oz_job_get_data(self->job))->title,
                                  oz_job_get_fraction(self->job));
  else
    oz_model_dialog_show_progress(self->dialog, NULL, 0);
}

static void start(Change *change, const OzJobKind *kind) {
  Library *self = change->library;
  oz_job_start(&self->job, kind, self, g_rc_box_acquire(change));
  oz_job_watch(self->job, TICK_MS, show_progress_cb, self);
  show_progress_cb(self);
}

static void stop_cb(Library *self) {
  if (self->job == NULL || ((Change *)oz_job_get_data(self->job))->path == NULL)
    return;
  oz_job_cancel(&self->job);
  /* It may have been too late. */
  oz_model_picker_refresh(self->picker);
}

static OzAlert *question_new(Change *change, const char *heading, const char *body) {
  Library *self = change->library;
  OzAlert *question = oz_feature_host_new_question(self->host, heading, body);
  if (gtk_widget_get_visible(GTK_WIDGET(self->dialog)))
    oz_alert_set_parent(question, GTK_WINDOW(self->dialog));
  g_object_set_data_full(G_OBJECT(question), "change", g_rc_box_acquire(change), change_unref);
  return question;
}

/* Adding */

static void add_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Change *change = data;
  const OzAddOptions options = {
      .id = change->id, .replace = change->replace, .progress = oz_job_get_own_progress()};
  change->model = oz_model_install(change->path, &options, cancellable, error);
}

static void added_cb(gpointer owner, gpointer data, const GError *error);

static const OzJobKind adding = {add_worker, added_cb, change_unref};

static void replace_cb(Change *change) {
  change->replace = TRUE;
  start(change, &adding);
}

static void keep_both_cb(Change *change) {
  g_free(change->id);
  change->id = oz_model_install_suggest_id(change->path, TRUE);
  start(change, &adding);
}

static void ask_about_clash(Change *change) {
  const gboolean is_own = oz_model_install_find_id(change->id) == OZ_MODEL_LOCATION_OWN;
  g_autofree char *free_id = oz_model_install_suggest_id(change->path, TRUE);
  g_autofree char *body = g_strdup_printf(
      is_own ? _("You already have a model called “%s”. The new one can replace it, or be added as "
                 "“%s”.")
             : _("A model called “%s” comes with Organza. The new one can be added as “%s”."),
      change->id, free_id);
  OzAlert *question = question_new(change, _("This Name Is Taken"), body);
  if (is_own) {
    oz_alert_add_response(question, "replace", _("_Replace"));
    oz_alert_mark_destructive(question, "replace");
  }
  oz_alert_add_response(question, "both", _("_Keep Both"));
  oz_alert_set_default_response(question, "both");
  g_signal_connect_swapped(question, "response::replace", G_CALLBACK(replace_cb), change);
  g_signal_connect_swapped(question, "response::both", G_CALLBACK(keep_both_cb), change);
  oz_alert_present(question);
}

static void added_cb(gpointer owner, gpointer data, const GError *error) {
  Library *self = owner;
  Change *change = data;
  if (error == NULL) {
    oz_model_picker_choose(self->picker, change->model);
    oz_model_dialog_select(self->dialog, oz_model_picker_get_chosen_place(self->picker));
  } else if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_EXISTS) &&
             !oz_state_get_presenting(oz_feature_host_get_state(self->host))) {
    ask_about_clash(change);
  } else {
    oz_feature_host_show_error(self->host, _("Could Not Add the Model"), error->message);
  }
}

static void path_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_feature_host_add_model(host, path);
}

static void choose_cb(gpointer data) {
  OzFeatureHost *host = ((Library *)data)->host;
  OzFileChooser *chooser = oz_feature_host_new_chooser(host, _("Add a Model"), OZ_CHOOSE_FILE, NULL,
                                                       path_chosen_cb, host);
  oz_file_chooser_add_filter(chooser, _("Models"), "safetensors pth");
  oz_file_chooser_add_filter(chooser, _("All Files"), NULL);
  oz_file_chooser_present(chooser);
}

/* Removing */

static void remove_worker(gpointer data, GCancellable *cancellable, GError **error) {
  oz_model_uninstall(((Change *)data)->model, error);
}

static void removed_cb(gpointer owner, gpointer data, const GError *error) {
  Library *self = owner;
  if (error != NULL)
    oz_feature_host_show_error(self->host, _("Could Not Remove the Model"), error->message);
  else
    oz_model_picker_remove(self->picker, ((Change *)data)->model);
}

static void removal_agreed_cb(Change *change) {
  static const OzJobKind kind = {remove_worker, removed_cb, change_unref};
  start(change, &kind);
}

static void remove_cb(Library *self, OzModel *model) {
  Change *change = change_new(self, _("Removing…"));
  change->model = oz_model_ref(model);
  g_autofree char *body =
      g_strdup_printf(_("“%s” goes from your folder of models to the trash. The file that you "
                        "added it from stays, and so do the masks that it made."),
                      oz_model_get_card(model)->id);
  OzAlert *question = question_new(change, _("Remove the Model?"), body);
  oz_alert_add_response(question, "remove", _("_Remove"));
  oz_alert_mark_destructive(question, "remove");
  g_signal_connect_swapped(question, "response::remove", G_CALLBACK(removal_agreed_cb), change);
  oz_alert_present(question);
  change_unref(change);
}

/* The dialog */

static gboolean drop_cb(Library *self, const GValue *value) {
  const GSList *files = g_value_get_boxed(value);
  if (files == NULL || files->next != NULL) {
    oz_feature_host_show_toast(self->host, _("Drop one file or folder at a time"));
    return FALSE;
  }
  const char *path = oz_feature_host_local_path(self->host, files->data);
  if (path != NULL)
    oz_feature_host_add_model(self->host, path);
  return path != NULL;
}

static void present_cb(gpointer data) {
  Library *self = data;
  if (oz_state_get_presenting(oz_feature_host_get_state(self->host)))
    return;
  oz_model_picker_hide_card(self->picker);
  if (self->dialog == NULL) {
    self->dialog = oz_model_dialog_new(self->host);
    g_signal_connect_swapped(self->dialog, "remove", G_CALLBACK(remove_cb), self);
    g_signal_connect_swapped(self->dialog, "stop", G_CALLBACK(stop_cb), self);
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(drop_cb), self);
    gtk_widget_add_controller(GTK_WIDGET(self->dialog), GTK_EVENT_CONTROLLER(target));
  }
  oz_model_dialog_select(self->dialog, oz_model_picker_get_chosen_place(self->picker));
  gtk_window_present(GTK_WINDOW(self->dialog));
}

static void add_model(OzFeatureHost *host, const char *path) {
  Library *self = g_object_get_data(G_OBJECT(host), KEY);
  if (oz_state_get_presenting(oz_feature_host_get_state(host)))
    return;
  present_cb(self);
  if (self->job != NULL) {
    oz_feature_host_show_error(
        host, _("Could Not Add the Model"),
        _("Another model is still being added. Try again when that is done."));
    return;
  }
  Change *change = change_new(self, _("Checking and copying…"));
  change->path = g_strdup(path);
  change->id = oz_model_install_suggest_id(path, FALSE);
  start(change, &adding);
  change_unref(change);
}

/* Cards name files. */
static void presenting_changed_cb(Library *self) {
  if (self->dialog != NULL && oz_state_get_presenting(oz_feature_host_get_state(self->host)))
    gtk_widget_set_visible(GTK_WIDGET(self->dialog), FALSE);
}

static void window_unrealize_cb(Library *self) {
  oz_job_cancel(&self->job);
  if (self->dialog != NULL)
    gtk_window_destroy(GTK_WINDOW(g_steal_pointer(&self->dialog)));
}

void oz_model_library_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"models", N_("_Models"), "<Control><Shift>m", OZ_MENU_MAIN, .run = present_cb,
       .needs_no_case = TRUE},
      {"add-model", N_("_Add a Model…"), NULL, OZ_MENU_OPEN, .run = choose_cb,
       .needs_no_case = TRUE},
  };
  Library *self = g_new0(Library, 1);
  self->host = host;
  self->picker = oz_model_picker_get(host);
  g_object_set_data_full(G_OBJECT(host), KEY, self, g_free);
  oz_feature_host_get_services(host)->add_model = add_model;
  g_signal_connect_swapped(host, "unrealize", G_CALLBACK(window_unrealize_cb), self);
  oz_state_connect(oz_feature_host_get_state(host), "notify::presenting",
                   G_CALLBACK(presenting_changed_cb), self);
  oz_feature_host_add_commands(host, _("General"), commands, G_N_ELEMENTS(commands), self);
}
