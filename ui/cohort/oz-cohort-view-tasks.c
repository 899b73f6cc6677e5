/* What reads every case's final mask: the check, and the export of a data set. */
#include <glib/gi18n.h>

#include "engine/cohort/oz-protocol-check.h"
#include "engine/cohort/oz-training-set-export.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define TICK_MS 250
#define MOST_NOTES_SHOWN 8

typedef struct {
  OzWorklist *worklist;
  OzCohort *cohort;

  GArray *deviations;
  guint n_checked;

  char *folder;
  gboolean takes_all, ignores_unreviewed;
  OzTrainingSetOutcome outcome;
} Task;

static void task_clear(gpointer data) {
  Task *task = data;
  oz_worklist_unref(task->worklist);
  oz_cohort_unref(task->cohort);
  g_clear_pointer(&task->deviations, g_array_unref);
  g_free(task->folder);
  oz_training_set_outcome_clear(&task->outcome);
}

static void task_unref(gpointer data) {
  g_rc_box_release_full(data, task_clear);
}

static Task *task_new(const OzCohortView *self) {
  Task *task = g_rc_box_new(Task);
  *task = (Task){oz_worklist_ref(self->worklist), .cohort = oz_cohort_ref(self->cohort)};
  return task;
}

static void tick_cb(gpointer data) {
  OzCohortView *self = data;
  gtk_widget_set_visible(oz_cohort_view_get(self, "task_box"), self->task != NULL);
  if (self->task != NULL)
    g_object_set(oz_cohort_view_get(self, "task_progress"), "text", oz_job_get_title(self->task),
                 "fraction", oz_job_get_fraction(self->task), NULL);
}

static void start(OzCohortView *self, const OzJobKind *kind, const char *title, Task *task) {
  oz_job_start(&self->task, kind, self, task);
  oz_job_set_title(self->task, title);
  oz_job_watch(self->task, TICK_MS, tick_cb, self);
  oz_feature_host_update(self->host);
}

static gboolean can_start(gpointer data) {
  const OzCohortView *self = data;
  return self->cohort != NULL && self->task == NULL;
}

static void stop_cb(gpointer data) {
  OzCohortView *self = data;
  oz_job_cancel(&self->task);
  oz_feature_host_update(self->host);
}

/* The check */

static const char *get_id(const Task *task, const OzDeviation *deviation) {
  return ((const OzCohortCase *)task->cohort->cases->pdata[deviation->index])->id;
}

static void deviation_activated_cb(OzCohortView *self, guint place, GObject *list) {
  const Task *task = g_object_get_data(list, "task");
  const OzDeviation *deviation = &g_array_index(task->deviations, OzDeviation, place);
  g_free(self->wanted_spot.id);
  self->wanted_spot.id = deviation->has_voxel ? g_strdup(get_id(task, deviation)) : NULL;
  self->wanted_spot.frame = deviation->frame;
  memcpy(self->wanted_spot.voxel, deviation->voxel, sizeof deviation->voxel);
  oz_cohort_view_open_case(self, get_id(task, deviation), NULL);
}

static GtkStringList *list_deviations(const OzCohortView *self, const Task *task) {
  OzState *state = oz_feature_host_get_state(self->host);
  GtkStringList *lines = gtk_string_list_new(NULL);
  for (guint i = 0; i < task->deviations->len; i++) {
    const OzDeviation *each = &g_array_index(task->deviations, OzDeviation, i);
    g_autofree char *id = oz_cohort_view_name_case(self, get_id(task, each));
    g_autofree char *text = oz_state_redact(state, each->text);
    g_autofree char *name =
        each->structure != NULL ? oz_state_name_structure(state, each->structure) : NULL;
    gtk_string_list_take(lines, name != NULL ? g_strdup_printf("%s  ·  %s  ·  %s", id, name, text)
                                             : g_strdup_printf("%s  ·  %s", id, text));
  }
  return lines;
}

static void check_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Task *task = data;
  task->deviations = oz_protocol_check(task->cohort, task->worklist, &task->n_checked,
                                       oz_job_get_own_progress(), cancellable, error);
}

/* Its window stays beside the main one, so that the user can work through the list. */
static void checked_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  Task *task = data;
  oz_feature_host_update(self->host);
  g_autofree char *counts = oz_protocol_check_describe(task->deviations, task->n_checked);
  if (task->deviations->len == 0 ||
      oz_state_get_presenting(oz_feature_host_get_state(self->host))) {
    oz_feature_host_show_toast(self->host, counts);
    return;
  }
  g_autoptr(GtkBuilder) builder = oz_cohort_view_open_window(self, "oz-cohort-check.ui");
  GObject *list = gtk_builder_get_object(builder, "deviation_list");
  g_autoptr(GtkStringList) lines = list_deviations(self, task);
  g_object_set(gtk_builder_get_object(builder, "deviation_rows"), "model", lines, NULL);
  g_object_set(gtk_builder_get_object(builder, "check_title"), "subtitle", counts, NULL);
  g_object_set_data_full(list, "task", g_rc_box_acquire(task), task_unref);
  g_signal_connect_swapped(list, "activate", G_CALLBACK(deviation_activated_cb), self);
  gtk_window_present(self->window);
}

static void check_cb(gpointer self) {
  static const OzJobKind kind = {check_worker, checked_cb, task_unref};
  start(self, &kind, _("Checking the masks"), task_new(self));
}

/* The export */

static void export_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Task *task = data;
  g_autoptr(OzWorklist) now = oz_worklist_reload(task->worklist, error);
  const OzTrainingSetExport request = {now,
                                       task->cohort,
                                       task->folder,
                                       task->takes_all,
                                       task->ignores_unreviewed,
                                       .progress = oz_job_get_own_progress()};
  if (now != NULL)
    oz_training_set_export_run(&request, &task->outcome, cancellable, error);
}

static void exported_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  const Task *task = data;
  const GPtrArray *notes = task->outcome.notes;
  const guint n_notes = notes != NULL ? notes->len : 0;
  g_autofree char *counts = oz_training_set_outcome_describe(&task->outcome);
  g_autoptr(GString) text = g_string_new(error != NULL ? error->message : counts);
  /* They start with their cases' names. */
  for (guint i = 0; i < MIN(n_notes, MOST_NOTES_SHOWN) && !oz_cohort_view_hides_identity(self); i++)
    g_string_append_printf(text, "\n\n%s", (const char *)notes->pdata[i]);
  if (n_notes > MOST_NOTES_SHOWN)
    g_string_append(text, "\n…");
  if (error != NULL)
    oz_feature_host_show_error(self->host, _("Could Not Export the Data Set"), text->str);
  else if (n_notes > 0)
    oz_feature_host_show_error(self->host, _("Exported the Data Set"), text->str);
  else
    oz_feature_host_show_toast(self->host, text->str);
  oz_feature_host_update(self->host);
}

static void folder_chosen_cb(gpointer data, const char *path, OzFileChooser *chooser) {
  static const OzJobKind kind = {export_worker, exported_cb, task_unref};
  if (path == NULL || !can_start(data))
    return;
  Task *task = task_new(data);
  task->folder = g_strdup(path);
  task->takes_all = g_object_get_data(G_OBJECT(chooser), "all") != NULL;
  task->ignores_unreviewed = g_object_get_data(G_OBJECT(chooser), "ignore") != NULL;
  start(data, &kind, _("Exporting the data set"), task);
}

/* nnU-Net finds a data set by a name of this form. */
static char *suggest_folder(const OzCohortView *self) {
  const char *results = self->worklist->folder;
  const char *above = g_file_test(results, G_FILE_TEST_IS_DIR) ? results : g_get_home_dir();
  for (int number = 501;; number++) {
    g_autofree char *name = g_strdup_printf("Dataset%d_Organza", number);
    g_autofree char *path = g_build_filename(above, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
}

static void options_chosen_cb(OzCohortView *self, const char *response, OzAlert *question) {
  GtkWidget *box = oz_alert_get_extra_child(question);
  if (!can_start(self))
    return;
  g_autofree char *suggestion = suggest_folder(self);
  OzFileChooser *chooser =
      oz_feature_host_new_chooser(self->host, _("Name the Data Set’s Folder"), OZ_CHOOSE_TARGET,
                                  suggestion, folder_chosen_cb, self);
  g_object_set_data(G_OBJECT(chooser), "all",
                    GINT_TO_POINTER(gtk_check_button_get_active(
                        GTK_CHECK_BUTTON(gtk_widget_get_first_child(box)))));
  g_object_set_data(G_OBJECT(chooser), "ignore",
                    GINT_TO_POINTER(gtk_check_button_get_active(
                        GTK_CHECK_BUTTON(gtk_widget_get_last_child(box)))));
  oz_file_chooser_present(chooser);
}

static void export_cb(gpointer data) {
  OzCohortView *self = data;
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  g_autofree char *body = g_strjoin(" ",
                                    _("The accepted and corrected cases are written for nnU-Net, "
                                      "under names that tell nothing of "
                                      "their patients."),
                                    self->current != NULL && oz_case_is_unsaved(open_case)
                                        ? _("The edits that you have not saved are left out.")
                                        : NULL,
                                    NULL);
  OzAlert *question = oz_feature_host_new_question(self->host, _("Export a Data Set"), body);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
  gtk_box_append(GTK_BOX(box),
                 gtk_check_button_new_with_mnemonic(_("Take _all cases with a mask")));
  gtk_box_append(GTK_BOX(box),
                 gtk_check_button_new_with_mnemonic(_("Label unreviewed slices as “_ignore”")));
  oz_alert_set_extra_child(question, box);
  oz_alert_add_response(question, "export", _("_Export…"));
  oz_alert_mark_suggested(question, "export");
  oz_alert_set_default_response(question, "export");
  g_signal_connect_swapped(question, "response::export", G_CALLBACK(options_chosen_cb), self);
  oz_alert_present(question);
}

void oz_cohort_view_init_tasks(OzCohortView *self) {
  static const OzCommand commands[] = {
      {"check-cohort", N_("C_heck the Masks"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE, check_cb,
       can_start},
      {"export-dataset", N_("_Export a Data Set…"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE,
       export_cb, can_start},
      {"stop-cohort-task", N_("_Stop"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE, .run = stop_cb},
  };
  oz_feature_host_add_commands(self->host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
}
