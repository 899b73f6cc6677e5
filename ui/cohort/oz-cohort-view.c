#include "ui/cohort/oz-cohort-view-private.h"

#include <glib/gi18n.h>

#include "engine/cohort/oz-results-csv.h"

#define CHOSEN_FOLDER "cohort-folder" /* the one that the user opened it by, if any */
#define RESOURCES "/org/organza/Organza/cohort/"

void oz_cohort_view_update(OzCohortView *self) {
  oz_cohort_view_update_page(self);
  oz_cohort_view_update_bar(self);
  oz_feature_host_update(self->host);
}

char *oz_cohort_view_name_case(const OzCohortView *self, const char *id) {
  if (!oz_cohort_view_hides_identity(self))
    return g_strdup(id);
  guint index = 0;
  g_ptr_array_find(self->cohort->cases, g_hash_table_lookup(self->cases, id), &index);
  return g_strdup_printf(_("Case %u"), index + 1);
}

/* The window beside the main one */

void oz_cohort_view_close_window(OzCohortView *self) {
  GtkWindow *window = self->window;
  g_clear_weak_pointer(&self->window);
  if (window != NULL)
    gtk_window_destroy(window);
}

GtkBuilder *oz_cohort_view_open_window(OzCohortView *self, const char *name) {
  g_autofree char *path = g_strconcat(RESOURCES, name, NULL);
  GtkBuilder *builder = gtk_builder_new_from_resource(path);
  oz_cohort_view_close_window(self);
  g_set_weak_pointer(&self->window, GTK_WINDOW(gtk_builder_get_object(builder, "window")));
  gtk_window_set_transient_for(self->window, GTK_WINDOW(self->host));
  return builder;
}

/* The worklist */

/* Freeing those of thousands of cases takes a while. */
static void drop_results(OzCohortView *self) {
  GHashTable *former = self->results;
  self->results = g_hash_table_new_similar(former);
  self->has_new_results = TRUE;
  oz_job_cancel(&self->writing_tables);
  oz_job_discard(former, (GDestroyNotify)g_hash_table_unref);
}

static char *describe_protocol(const OzWorklist *worklist) {
  return worklist != NULL && worklist->protocol != NULL ? oz_protocol_to_text(worklist->protocol)
                                                        : NULL;
}

static void find_outdated(OzCohortView *self, const OzWorklist *newer) {
  GHashTableIter iter;
  gpointer id, entry;
  g_hash_table_iter_init(&iter, newer->entries);
  while (self->worklist != NULL && g_hash_table_iter_next(&iter, &id, &entry)) {
    const OzEntry *former = oz_worklist_get_entry(self->worklist, id);
    if (former == NULL || former->n_changes != ((const OzEntry *)entry)->n_changes)
      g_hash_table_add(self->outdated, g_strdup(id));
  }
}

static guint count_corrections(const OzCohortView *self) {
  const OzReview *review = oz_worklist_get_review(self->worklist, self->current, self->scan_id);
  guint count = 0;
  for (guint i = 0; i < oz_review_count_changes(review); i++)
    count += ((const OzWorklistChange *)review->changes->pdata[i])->correction != 0;
  return count;
}

/* Takes `worklist`. Returns whether it scores otherwise, as after another program's run. */
static gboolean set_worklist(OzCohortView *self, OzWorklist *worklist) {
  const gboolean differs =
      self->worklist == NULL || oz_cohort_settings_digest(&worklist->settings) !=
                                    oz_cohort_settings_digest(&self->worklist->settings);
  g_autofree char *former = describe_protocol(self->worklist), *newer = describe_protocol(worklist);
  const guint n_corrections = self->current != NULL ? count_corrections(self) : 0;
  find_outdated(self, worklist);
  if (self->worklist != NULL)
    oz_job_discard(self->worklist, (GDestroyNotify)oz_worklist_unref);
  self->worklist = worklist;
  if (differs) {
    oz_cohort_view_stop_batch(self);
    drop_results(self);
  }
  if (differs || g_strcmp0(former, newer) != 0)
    oz_cohort_view_drop_preloaded(self);
  if (g_strcmp0(former, newer) != 0) {
    self->needs_reopening = TRUE;
    oz_cohort_view_check_numbering(self);
  }
  if (self->current != NULL && count_corrections(self) != n_corrections)
    oz_cohort_view_compare_annotators(self);
  return differs;
}

void oz_cohort_view_take_worklist(OzCohortView *self, OzWorklist *worklist,
                                  gboolean has_own_settings) {
  if (set_worklist(self, worklist) && !has_own_settings)
    oz_cohort_view_search_again(self, NULL);
  else if (!has_own_settings)
    oz_cohort_view_refresh_outdated(self);
}

typedef struct {
  char *folder, *id;
  OzReviewedCase reviewed;
} Updating;

static void updating_free(gpointer data) {
  Updating *updating = data;
  g_free(updating->folder);
  g_free(updating->id);
  g_free(updating);
}

/* It goes on when it is cancelled, as by the next case's mark or by closing the window. */
static void update_worker(gpointer data, GCancellable *cancellable, GError **error) {
  const Updating *updating = data;
  oz_results_csv_update_reviews(updating->folder, &updating->reviewed, 1, error);
}

/* The worklist has it all the same, so a failure need not stop the user's work. */
static void updated_cb(gpointer host, gpointer data, const GError *error) {
  if (error != NULL)
    oz_feature_host_show_toast(host, error->message);
}

static void update_cases_table(OzCohortView *self) {
  static const OzJobKind kind = {update_worker, updated_cb, updating_free};
  char *id = g_strdup(self->current);
  Updating *updating = g_new(Updating, 1);
  *updating = (Updating){g_strdup(self->worklist->folder),
                         id,
                         {id, self->scan_id, self->shown_mask, self->shows_correction}};
  oz_job_start(&self->updating_table, &kind, self->host, updating);
}

gboolean oz_cohort_view_change(OzCohortView *self, const OzWorklistChange *change) {
  g_autoptr(GError) error = NULL;
  OzWorklist *worklist = oz_worklist_change(self->worklist, change, &error);
  if (worklist == NULL) {
    oz_feature_host_show_error(self->host, _("Could Not Save the Worklist"), error->message);
    return FALSE;
  }
  if (change->scan_id != 0 && g_strcmp0(change->id, self->current) == 0)
    update_cases_table(self);
  oz_cohort_view_take_worklist(self, worklist, change->settings != NULL);
  return TRUE;
}

const OzReview *oz_cohort_view_get_review(const OzCohortView *self, const char *id) {
  const OzResult *result = g_hash_table_lookup(self->results, id);
  OzDigest scan_id = result != NULL ? result->scan_id : 0;
  if (scan_id == 0 && g_strcmp0(id, self->current) == 0)
    scan_id = self->scan_id;
  /* Until a run has come to the case, which can take hours, its scan is taken to be the same. */
  const OzEntry *entry =
      result == NULL && scan_id == 0 ? oz_worklist_get_entry(self->worklist, id) : NULL;
  if (entry != NULL && entry->reviews->len > 0)
    return entry->reviews->pdata[entry->reviews->len - 1];
  return oz_worklist_get_review(self->worklist, id, scan_id);
}

OzReviewDecision oz_cohort_view_get_decision(const OzCohortView *self, const char *id) {
  const OzReview *review = oz_cohort_view_get_review(self, id);
  const OzResult *result = g_hash_table_lookup(self->results, id);
  return result != NULL && result->status != OZ_STATUS_FAILED
             ? oz_review_get_decision(review, result->files[OZ_FILE_MASK].content)
             : review->decision;
}

static void unref_result(gpointer result) {
  if (result != NULL)
    oz_result_unref(result);
}

GPtrArray *oz_cohort_view_list_results(const OzCohortView *self) {
  GPtrArray *results = g_ptr_array_new_with_free_func(unref_result);
  for (guint i = 0; i < self->cohort->cases->len; i++) {
    OzResult *result =
        g_hash_table_lookup(self->results, ((OzCohortCase *)self->cohort->cases->pdata[i])->id);
    g_ptr_array_add(results, result != NULL ? oz_result_ref(result) : NULL);
  }
  return results;
}

/* Finding the cases */

typedef struct {
  char *folder, *wanted;
  OzWorklist *former; /* when it is the open cohort that is searched again */
  OzWorklist *worklist;
  OzCohort *cohort;
} Finding;

static void finding_free(gpointer data) {
  Finding *finding = data;
  g_free(finding->folder);
  g_free(finding->wanted);
  g_clear_pointer(&finding->former, oz_worklist_unref);
  g_clear_pointer(&finding->worklist, oz_worklist_unref);
  g_clear_pointer(&finding->cohort, oz_cohort_unref);
  g_free(finding);
}

static void find_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Finding *finding = data;
  finding->worklist = finding->former != NULL ? oz_worklist_reload(finding->former, error)
                                              : oz_worklist_open(finding->folder, error);
  if (finding->worklist != NULL)
    finding->cohort = oz_worklist_find_cohort(finding->worklist, cancellable, error);
}

static void drop_cohort(OzCohortView *self) {
  oz_cohort_view_store_comment(self);
  oz_job_cancel(&self->finding);
  oz_job_cancel(&self->updating_table);
  oz_job_cancel(&self->summarising);
  oz_job_cancel(&self->task);
  oz_cohort_view_close_window(self);
  oz_cohort_view_watch_team(self, FALSE);
  g_hash_table_remove_all(self->outdated);
  g_clear_pointer(&self->summarised, oz_cohort_unref);
  oz_cohort_view_stop_batch(self);
  oz_cohort_view_forget_cases(self);
  g_hash_table_remove_all(self->cases);
  if (self->cohort != NULL) {
    drop_results(self);
    oz_job_discard(g_steal_pointer(&self->cohort), (GDestroyNotify)oz_cohort_unref);
    oz_job_discard(g_steal_pointer(&self->worklist), (GDestroyNotify)oz_worklist_unref);
  }
  self->model_named = FALSE;
  g_object_set_data(G_OBJECT(self->host), CHOSEN_FOLDER, NULL);
  oz_cohort_view_fill_table(self);
}

void oz_cohort_view_set_cohort(OzCohortView *self, OzWorklist *worklist, OzCohort *cohort,
                               gboolean is_same) {
  g_autoptr(OzWorklist) read = worklist;
  if (!is_same)
    drop_cohort(self);
  /* A review made during the search is newer than what that read. */
  OzWorklist *newer = is_same ? oz_worklist_reload(read, NULL) : NULL;
  set_worklist(self, newer != NULL ? newer : g_steal_pointer(&read));
  oz_cohort_view_drop_preloaded(self);
  g_hash_table_remove_all(self->cases);
  g_clear_pointer(&self->cohort, oz_cohort_unref);
  self->cohort = cohort;
  for (guint i = 0; i < cohort->cases->len; i++) {
    OzCohortCase *cohort_case = cohort->cases->pdata[i];
    g_hash_table_insert(self->cases, cohort_case->id, cohort_case);
  }
  self->has_new_results = TRUE;
  oz_cohort_view_fill_table(self);
  oz_cohort_view_refresh(self);
  oz_cohort_view_watch_team(self, TRUE);
}

static void found_cb(gpointer host, gpointer data, const GError *error) {
  OzCohortView *self = oz_cohort_view_of(host);
  Finding *finding = data;
  if (error != NULL) {
    oz_feature_host_show_error(host, _("Could Not Open the Folder of Cases"), error->message);
    oz_cohort_view_update(self);
    return;
  }
  oz_cohort_view_set_cohort(self, g_steal_pointer(&finding->worklist),
                            g_steal_pointer(&finding->cohort), finding->former != NULL);
  if (finding->former == NULL) {
    g_object_set_data_full(host, CHOSEN_FOLDER, g_strdup(finding->folder), g_free);
    oz_cohort_view_show_page(self);
  }
  if (finding->wanted != NULL)
    oz_cohort_view_open_case(self, finding->wanted, NULL);
  else
    oz_cohort_view_preload(self);
  oz_cohort_view_update(self);
}

static const OzJobKind finding_kind = {find_worker, found_cb, finding_free};

void oz_cohort_view_open_cohort(OzFeatureHost *host, const char *folder) {
  Finding *finding = g_new(Finding, 1);
  *finding = (Finding){.folder = g_strdup(folder)};
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->opening,
                                 _("Looking for cases…"), &finding_kind, host, finding);
}

char *oz_cohort_view_get_place(OzFeatureHost *host) {
  const OzCohortView *self = oz_cohort_view_of(host);
  if (self->worklist == NULL)
    return NULL;
  /* The folder of results may not exist yet. */
  const char *chosen = g_object_get_data(G_OBJECT(host), CHOSEN_FOLDER);
  g_autofree char *folder =
      g_canonicalize_filename(chosen != NULL ? chosen : self->worklist->folder, NULL);
  const gboolean shows_case = self->current != NULL && oz_feature_host_shows_case(host);
  g_autofree char *id = g_uri_escape_string(shows_case ? self->current : "", NULL, TRUE);
  return g_strconcat(folder, OZ_COHORT_PLACE_SEPARATOR, id, NULL);
}

void oz_cohort_view_open_place(OzFeatureHost *host, const char *place) {
  const char *separator = g_strrstr(place, OZ_COHORT_PLACE_SEPARATOR);
  const char *id = separator + strlen(OZ_COHORT_PLACE_SEPARATOR);
  Finding *finding = g_new(Finding, 1);
  *finding = (Finding){.folder = g_strndup(place, separator - place),
                       .wanted = *id != '\0' ? g_uri_unescape_string(id, NULL) : NULL};
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->opening,
                                 _("Looking for cases…"), &finding_kind, host, finding);
}

void oz_cohort_view_search_again(OzCohortView *self, const char *id) {
  Finding *finding = g_new(Finding, 1);
  *finding = (Finding){.wanted = g_strdup(id), .former = oz_worklist_ref(self->worklist)};
  oz_job_start(&self->finding, &finding_kind, self->host, finding);
}

/* The window's calls */

static void case_changed_cb(OzCohortView *self) {
  if (!self->is_installing) {
    oz_cohort_view_store_comment(self);
    oz_cohort_view_end_review(self);
  }
  oz_cohort_view_stop_joining(self);
}

static void hide_identity_changed_cb(OzCohortView *self) {
  oz_cohort_view_store_comment(self);
  oz_cohort_view_close_window(self);
  oz_cohort_view_update_page(self);
}

static void closing_cb(OzFeatureHost *host) {
  if (oz_cohort_view_of(host) != NULL && oz_cohort_view_of(host)->cohort != NULL)
    drop_cohort(oz_cohort_view_of(host));
}

/* Commands */

static void folder_chosen_cb(gpointer data, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_feature_host_open_cohort(((OzCohortView *)data)->host, path);
}

static void open_cb(gpointer data) {
  oz_file_chooser_present(oz_feature_host_new_chooser(((OzCohortView *)data)->host,
                                                      _("Open a Folder of Cases"), OZ_CHOOSE_FOLDER,
                                                      NULL, folder_chosen_cb, data));
}

static gboolean can_show_page(gpointer data) {
  OzCohortView *self = data;
  return self->cohort != NULL && !oz_state_get_presenting(oz_feature_host_get_state(self->host));
}

static gboolean can_toggle_page(gpointer data) {
  OzFeatureHost *host = ((OzCohortView *)data)->host;
  return can_show_page(data) &&
         (oz_feature_host_get_folder_page(host) == NULL || oz_feature_host_get_case(host) != NULL);
}

static void toggle_page_cb(gpointer data) {
  OzCohortView *self = data;
  if (oz_feature_host_get_folder_page(self->host) == NULL)
    oz_cohort_view_show_page(self);
  else
    oz_feature_host_show_folder_page(self->host, NULL, NULL);
}

static gboolean has_next(gpointer self) {
  return oz_cohort_view_get_neighbour(self, 1) != NULL;
}

static gboolean has_previous(gpointer self) {
  return oz_cohort_view_get_neighbour(self, -1) != NULL;
}

static void next_cb(gpointer self) {
  oz_cohort_view_open_case(self, oz_cohort_view_get_neighbour(self, 1), NULL);
}

static void previous_cb(gpointer self) {
  oz_cohort_view_open_case(self, oz_cohort_view_get_neighbour(self, -1), NULL);
}

/* A colleague may just have marked the next one. */
static void next_unreviewed_cb(gpointer data) {
  OzCohortView *self = data;
  oz_cohort_view_store_comment(self);
  OzWorklist *newer = oz_worklist_reload(self->worklist, NULL);
  if (newer != NULL)
    oz_cohort_view_take_worklist(self, newer, FALSE);
  const char *id = oz_cohort_view_find_unreviewed(self);
  if (id != NULL)
    oz_cohort_view_open_case(self, id, NULL);
  else
    oz_feature_host_show_toast(self->host, _("No other case is unreviewed"));
}

static void close_cb(gpointer data) {
  OzCohortView *self = data;
  drop_cohort(self);
  oz_feature_host_show_folder_page(self->host, NULL, NULL);
  oz_cohort_view_update(self);
}

static const OzCommand commands[] = {
    {"open-cohort", N_("Open a Folder of _Cases…"), "<Control><Shift>k", OZ_MENU_OPEN,
     .run = open_cb, .needs_no_case = TRUE},
    {"cohort", N_("Show or Hide All Cases"), "F4", OZ_MENU_NONE, .needs_no_case = TRUE,
     toggle_page_cb, can_toggle_page},
    {"next-case", N_("Next Case"), "<Control>Page_Down", OZ_MENU_NONE, .needs_no_case = TRUE,
     next_cb, has_next},
    {"previous-case", N_("Previous Case"), "<Control>Page_Up", OZ_MENU_NONE, .needs_no_case = TRUE,
     previous_cb, has_previous},
    {"next-unreviewed", N_("Next Unreviewed Case"), "<Control><Shift>Page_Down", OZ_MENU_NONE,
     .needs_no_case = TRUE, next_unreviewed_cb, can_show_page},
    {"close-cohort", N_("_Close the Folder"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE, close_cb,
     can_show_page},
};

/* Joining the window */

static void view_free(gpointer data) {
  OzCohortView *self = data;
  g_signal_handlers_disconnect_by_data(oz_feature_host_get_state(self->host), self);
  g_clear_pointer(&self->summary, oz_summary_free);
  g_object_unref(self->builder);
  g_hash_table_unref(self->cases);
  g_hash_table_unref(self->results);
  g_hash_table_unref(self->cells);
  g_hash_table_unref(self->sort_keys);
  g_hash_table_unref(self->bases);
  g_hash_table_unref(self->outdated);
  g_hash_table_unref(self->contradictions);
  g_free(self);
}

void oz_cohort_view_attach(OzFeatureHost *host) {
  OzCohortView *self = g_new0(OzCohortView, 1);
  self->host = host;
  self->builder = gtk_builder_new_from_resource(RESOURCES "oz-cohort-view.ui");
  self->cases = g_hash_table_new(g_str_hash, g_str_equal);
  self->results =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)oz_result_unref);
  self->cells = g_hash_table_new(NULL, NULL);
  self->bases = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)oz_mask_layer_unref, NULL);
  self->outdated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->contradictions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_object_set_data_full(G_OBJECT(host), "cohort-view", self, view_free);
  OzServices *services = oz_feature_host_get_services(host);
  services->open_cohort = oz_cohort_view_open_cohort;
  services->join_cohort = oz_cohort_view_join;
  services->number_structure = oz_cohort_view_number_structure;
  services->suggest_number = oz_cohort_view_suggest_number;
  services->answer_for_scan = oz_cohort_view_answer_for_scan;
  services->mask_saved = oz_cohort_view_mask_saved;
  g_signal_connect(host, "closing", G_CALLBACK(closing_cb), NULL);
  oz_cohort_view_init_table(self);
  oz_feature_host_add_commands(host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
  oz_cohort_view_init_bar(self);
  oz_cohort_view_init_page(self);
  oz_cohort_view_init_review(self);
  oz_cohort_view_init_agreement(self);
  oz_cohort_view_init_team(self);
  oz_cohort_view_init_protocol(self);
  oz_cohort_view_init_tasks(self);
  OzState *state = oz_feature_host_get_state(host);
  oz_state_connect(state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect(state, "layers-changed", G_CALLBACK(oz_cohort_view_look_for_cohort), self);
  oz_state_connect(state, "notify::comparison", G_CALLBACK(oz_cohort_view_go_to_wanted_structure),
                   self);
  oz_state_connect(state, "notify::hide-identity", G_CALLBACK(hide_identity_changed_cb), self);
  oz_state_connect(state, "notify::case notify::presenting notify::hide-identity",
                   G_CALLBACK(oz_cohort_view_update_bar), self);
}
