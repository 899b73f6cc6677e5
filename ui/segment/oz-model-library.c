#include "ui/segment/oz-model-library.h"

#include <glib/gi18n.h>

#include "engine/segment/oz-model-install.h"
#include "engine/segment/oz-training-scans.h"
#include "ui/core/oz-feature-host.h"
#include "ui/core/oz-services.h"
#include "ui/segment/oz-import-questions.h"
#include "ui/segment/oz-model-dialog.h"
#include "ui/segment/oz-model-picker.h"

#define KEY "oz-model-library"
#define TICK_MS 100

typedef struct Change Change;

typedef struct {
  OzFeatureHost *host;
  OzModelPicker *picker;
  OzModelDialog *dialog; /* once it has been wanted */
  OzJob *job;            /* its data is a Change */
  Change *choosing;      /* waits for the folder of its training scans, or is NULL */
} Library;

/* Adding or removing one model, or importing those of one folder in turn. */
struct Change {
  const char *title;
  Library *library;
  char *path, *id; /* of one to add */
  gboolean replace;
  OzModel *model;

  OzImport *import;
  guint next; /* among its models */
  char *dataset, *orientation, *training_scans;
  OzModel *preferred; /* of those that have been added */
};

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
  g_clear_pointer(&change->import, oz_import_free);
  g_free(change->dataset);
  g_free(change->orientation);
  g_free(change->training_scans);
  g_clear_pointer(&change->preferred, oz_model_unref);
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
  oz_model_dialog_refresh(self->dialog, NULL);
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
  if (change->import == NULL) {
    change->model = oz_model_install(change->path, &options, cancellable, error);
    return;
  }
  const OzImportOptions settings = {.orientation = change->orientation,
                                    .progress = options.progress};
  change->model =
      oz_model_install_imported(change->import, change->import->models->pdata[change->next],
                                &settings, &options, cancellable, error);
}

static void added_cb(gpointer owner, gpointer data, const GError *error);

static const OzJobKind adding = {add_worker, added_cb, change_unref};

static void replace_cb(Change *change) {
  change->replace = TRUE;
  start(change, &adding);
}

static void keep_both_cb(Change *change) {
  g_autofree char *taken = change->id;
  change->id = oz_model_install_suggest_id(taken, TRUE);
  start(change, &adding);
}

static void import_next(Change *change);

static void skip(Change *change) {
  if (change->import == NULL)
    return;
  change->next++;
  import_next(change);
}

static void ask_about_clash(Change *change) {
  const gboolean is_own = oz_model_install_find_id(change->id) == OZ_MODEL_LOCATION_OWN;
  g_autofree char *free_id = oz_model_install_suggest_id(change->id, TRUE);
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
  g_signal_connect_swapped(question, "response::cancel", G_CALLBACK(skip), change);
  oz_alert_present(question);
}

static void show_model(Library *self, OzModel *model) {
  if (oz_model_is_promptable(model)) {
    oz_feature_host_show_toast(self->host, _("Added a model for Click to Segment (Shift+P)"));
    oz_model_dialog_refresh(self->dialog, model);
    return;
  }
  oz_model_picker_choose(self->picker, model);
  oz_model_dialog_select(self->dialog, oz_model_picker_get_chosen_place(self->picker));
}

static void added_cb(gpointer owner, gpointer data, const GError *error) {
  Library *self = owner;
  Change *change = data;
  g_autoptr(OzModel) model = g_steal_pointer(&change->model);
  if (error == NULL) {
    show_model(self, model);
    /* A task comes before its fast form, and this is nnU-Net's usual configuration. */
    if (change->preferred == NULL || g_str_has_suffix(change->id, "3d_fullres")) {
      g_clear_pointer(&change->preferred, oz_model_unref);
      change->preferred = g_steal_pointer(&model);
    }
  } else if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_EXISTS) &&
             !oz_state_get_presenting(oz_feature_host_get_state(self->host))) {
    ask_about_clash(change);
    return;
  } else {
    oz_feature_host_show_error(self->host, _("Could Not Add the Model"), error->message);
  }
  skip(change);
}

/* Importing */

static void finish_import(Change *change) {
  GPtrArray *warnings = change->import->warnings;
  if (change->preferred != NULL)
    show_model(change->library, change->preferred);
  if (warnings->len == 0)
    return;
  g_ptr_array_add(warnings, NULL);
  g_autofree char *text = g_strjoinv("\n\n", (char **)warnings->pdata);
  oz_feature_host_show_error(change->library->host, _("About This Import"), text);
}

static void ask_about_orientation(Change *change);

static void read_orientation_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Change *change = data;
  change->orientation = oz_training_scans_find_orientation(
      (const char *[]){change->training_scans, NULL}, cancellable, error);
}

static void orientation_read_cb(gpointer owner, gpointer data, const GError *error) {
  /* After a failure, this asks again. */
  import_next(data);
  if (error != NULL)
    oz_feature_host_show_error(((Library *)owner)->host, _("Could Not Read the Training Scans"),
                               error->message);
}

static void scans_chosen_cb(gpointer data, const char *path, OzFileChooser *chooser) {
  static const OzJobKind kind = {read_orientation_worker, orientation_read_cb, change_unref};
  Change *change = g_steal_pointer(&((Library *)data)->choosing);
  g_free(change->training_scans);
  change->training_scans = g_strdup(path);
  if (path != NULL)
    start(change, &kind);
  else
    ask_about_orientation(change);
  change_unref(change);
}

static void choose_scans_cb(Change *change) {
  Library *self = change->library;
  g_clear_pointer(&self->choosing, change_unref);
  self->choosing = g_rc_box_acquire(change);
  oz_file_chooser_present(oz_feature_host_new_chooser(self->host, _("Folder of the Training Scans"),
                                                      OZ_CHOOSE_FOLDER, NULL, scans_chosen_cb,
                                                      self));
}

static void order_chosen_cb(Change *change, const char *response, OzAlert *question) {
  change->orientation = oz_import_question_dup_orientation(question);
  import_next(change);
}

static void ask_about_orientation(Change *change) {
  OzAlert *question = question_new(
      change, _("How Were Its Training Scans Stored?"),
      _("This model tells left from right only by the order of the voxels in the files that it was "
        "trained on, and its folder does not record that. Organza can read it from those scans, "
        "which nnU-Net keeps in imagesTr. A wrong answer swaps left and right."));
  oz_import_question_offer_orientations(question);
  g_signal_connect_swapped(question, "response::scans", G_CALLBACK(choose_scans_cb), change);
  g_signal_connect_swapped(question, "response::order", G_CALLBACK(order_chosen_cb), change);
  oz_alert_present(question);
}

static void import_next(Change *change) {
  for (; change->next < change->import->models->len; change->next++) {
    const OzImportable *model = change->import->models->pdata[change->next];
    if (change->dataset != NULL && !g_str_equal(model->dataset, change->dataset))
      continue;
    if (model->needs_orientation && change->orientation == NULL) {
      ask_about_orientation(change);
      return;
    }
    g_free(change->id);
    change->id = g_strdup(model->id);
    change->replace = FALSE;
    start(change, &adding);
    return;
  }
  finish_import(change);
}

static void dataset_chosen_cb(Change *change, const char *response, OzAlert *question) {
  change->dataset = g_strdup(oz_import_question_get_dataset(question));
  import_next(change);
}

static void find_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Change *change = data;
  change->import = oz_import_open(change->path, error);
}

static void found_cb(gpointer owner, gpointer data, const GError *error) {
  Change *change = data;
  if (error != NULL) {
    oz_feature_host_show_error(((Library *)owner)->host, _("Could Not Add the Model"),
                               error->message);
    return;
  }
  g_autoptr(GPtrArray) datasets = oz_import_list_datasets(change->import);
  if (datasets->len == 1) {
    import_next(change);
    return;
  }
  OzAlert *question = question_new(change, _("Which Data Set?"),
                                   _("The folder holds the models of several data sets."));
  oz_import_question_offer_datasets(question, datasets);
  g_signal_connect_swapped(question, "response::choose", G_CALLBACK(dataset_chosen_cb), change);
  oz_alert_present(question);
}

/* Choosing what to add */

static void path_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_feature_host_add_model(host, path);
}

static void choose_cb(gpointer data) {
  OzFeatureHost *host = ((Library *)data)->host;
  OzFileChooser *chooser = oz_feature_host_new_chooser(host, _("Add a Model"), OZ_CHOOSE_FILE, NULL,
                                                       path_chosen_cb, host);
  oz_file_chooser_add_filter(chooser, _("Models"), "safetensors zip pth");
  oz_file_chooser_add_filter(chooser, _("All Files"), NULL);
  oz_file_chooser_present(chooser);
}

static void choose_folder_cb(gpointer data) {
  OzFeatureHost *host = ((Library *)data)->host;
  oz_file_chooser_present(
      oz_feature_host_new_chooser(host, _("Import nnU-Net’s or TotalSegmentator’s Folder"),
                                  OZ_CHOOSE_FOLDER, NULL, path_chosen_cb, host));
}

/* Removing */

static void remove_worker(gpointer data, GCancellable *cancellable, GError **error) {
  oz_model_uninstall(((Change *)data)->model, error);
}

static void removed_cb(gpointer owner, gpointer data, const GError *error) {
  Library *self = owner;
  if (error != NULL)
    oz_feature_host_show_error(self->host, _("Could Not Remove the Model"), error->message);
  else if (oz_model_is_promptable(((Change *)data)->model))
    oz_model_dialog_refresh(self->dialog, NULL);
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
  oz_model_dialog_refresh(self->dialog, NULL);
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
  static const OzJobKind finding = {find_worker, found_cb, change_unref};
  const gboolean imports = g_file_test(path, G_FILE_TEST_IS_DIR) || oz_zip_is_zip(path) ||
                           oz_model_install_recognise(path) == OZ_MODEL_FILE_KIND_CHECKPOINT;
  Change *change = change_new(self, imports ? _("Importing…") : _("Checking and copying…"));
  change->path = g_strdup(path);
  change->id = oz_model_install_suggest_id(path, FALSE);
  start(change, imports ? &finding : &adding);
  change_unref(change);
}

/* Cards name files. */
static void presenting_changed_cb(Library *self) {
  if (self->dialog != NULL && oz_state_get_presenting(oz_feature_host_get_state(self->host)))
    gtk_widget_set_visible(GTK_WIDGET(self->dialog), FALSE);
}

static void window_unrealize_cb(Library *self) {
  oz_job_cancel(&self->job);
  g_clear_pointer(&self->choosing, change_unref);
  if (self->dialog != NULL)
    gtk_window_destroy(GTK_WINDOW(g_steal_pointer(&self->dialog)));
}

void oz_model_library_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"models", N_("_Models"), "<Control><Shift>m", OZ_MENU_MAIN, .run = present_cb,
       .needs_no_case = TRUE},
      {"add-model", N_("_Add a Model…"), NULL, OZ_MENU_OPEN, .run = choose_cb,
       .needs_no_case = TRUE},
      {"import-models", N_("Import a Folder of Models…"), .run = choose_folder_cb,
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
