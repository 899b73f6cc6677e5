/* Searching a server, and retrieving what the user chooses. */
#include <glib/gi18n.h>

#include "ui/core/oz-widget.h"
#include "ui/pacs/oz-pacs-feature-private.h"

#define TICK_MS 100

struct _OzPacsBrowser {
  AdwWindow parent_instance;

  GtkStack *pages;
  GtkDropDown *server_choice;
  GtkEditable *name_entry, *id_entry, *accession_entry, *date_entry, *modality_entry;
  GtkColumnView *study_view, *series_view;
  GtkSingleSelection *study_selection, *series_selection;
  GtkStringList *study_rows, *series_rows;
  GtkLabel *status;
  GtkProgressBar *progress;
  GtkWidget *form, *cancel_button, *actions, *priors_button, *study_button, *prior_button,
      *open_button;

  OzPacsFeature *feature; /* takes the dialog with it */
  OzPacsServer *server;   /* that the studies are from */
  GPtrArray *studies, *series;
  gboolean lists_priors;
  gboolean is_filling;
  OzJob *asking, *retrieving;
};

G_DEFINE_FINAL_TYPE(OzPacsBrowser, oz_pacs_browser, ADW_TYPE_WINDOW)

/* One question to a server, or one retrieval. */
typedef struct {
  OzPacsServer *server;
  GStrv typed;        /* for a search, in the order of the entries */
  OzPacsStudy *study; /* for all else */
  GPtrArray *found;
  gboolean is_cut;

  GPtrArray *listed, *chosen; /* OzPacsSeries, which the first owns */
  guint64 cache_limit;
  OzPacsOpenAs as;
  char *folder;
} Request;

static void request_free(gpointer data) {
  Request *request = data;
  oz_pacs_server_free(request->server);
  g_strfreev(request->typed);
  g_clear_pointer(&request->study, oz_pacs_study_free);
  g_clear_pointer(&request->found, g_ptr_array_unref);
  g_clear_pointer(&request->chosen, g_ptr_array_unref);
  g_clear_pointer(&request->listed, g_ptr_array_unref);
  g_free(request->folder);
  g_free(request);
}

static Request *request_new(const OzPacsServer *server, const OzPacsStudy *study) {
  Request *request = g_new0(Request, 1);
  request->server = oz_pacs_server_copy(server);
  request->study = study != NULL ? oz_pacs_study_copy(study) : NULL;
  return request;
}

/* What is shown */

static OzState *get_state(OzPacsBrowser *self) {
  return oz_feature_host_get_state(self->feature->host);
}

static gpointer get_selected(GtkSingleSelection *selection, const GPtrArray *list) {
  const guint place = gtk_single_selection_get_selected(selection);
  return list != NULL && place < list->len ? list->pdata[place] : NULL;
}

static void set_status(OzPacsBrowser *self, const char *text, gboolean is_error) {
  g_autofree char *safe = oz_state_redact(get_state(self), text);
  gtk_label_set_text(self->status, safe);
  oz_widget_set_css_class(GTK_WIDGET(self->status), "error", is_error);
}

static void update(OzPacsBrowser *self) {
  const OzPacsSeries *series = get_selected(self->series_selection, self->series);
  const gboolean has_case = oz_feature_host_get_case(self->feature->host) != NULL;
  const gboolean is_scan = series != NULL && oz_pacs_series_is_scan(series);
  const gboolean is_mask = series != NULL && oz_pacs_series_is_mask(series);
  const gboolean has_servers = self->feature->settings->servers->len > 0;
  const OzJob *job = self->retrieving != NULL ? self->retrieving : self->asking;
  gtk_stack_set_visible_child_name(self->pages, has_servers ? "search" : "empty");
  gtk_widget_set_visible(GTK_WIDGET(self->server_choice), has_servers);
  gtk_widget_set_sensitive(GTK_WIDGET(self->server_choice), self->retrieving == NULL);
  gtk_widget_set_sensitive(self->form, self->retrieving == NULL);
  gtk_widget_set_visible(self->actions, self->retrieving == NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->progress), job != NULL);
  gtk_widget_set_visible(self->cancel_button, job != NULL);
  gtk_widget_set_sensitive(self->priors_button,
                           get_selected(self->study_selection, self->studies) != NULL);
  gtk_widget_set_sensitive(self->study_button, series != NULL);
  gtk_widget_set_visible(self->prior_button, has_case);
  gtk_widget_set_sensitive(self->prior_button, is_scan);
  gtk_widget_set_sensitive(self->open_button, is_scan || (is_mask && has_case));
  gtk_button_set_label(GTK_BUTTON(self->open_button), is_mask ? _("_Load as Mask") : _("_Open"));
  oz_widget_set_css_class(self->prior_button, "suggested-action", self->lists_priors && has_case);
  oz_widget_set_css_class(self->open_button, "suggested-action", !self->lists_priors || !has_case);
}

static void tick_cb(gpointer data) {
  OzPacsBrowser *self = data;
  if (self->retrieving != NULL && oz_job_get_fraction(self->retrieving) > 0)
    gtk_progress_bar_set_fraction(self->progress, oz_job_get_fraction(self->retrieving));
  else if (self->retrieving != NULL || self->asking != NULL)
    gtk_progress_bar_pulse(self->progress);
}

static void start(OzPacsBrowser *self, OzJob **slot, const OzJobKind *kind, Request *request) {
  oz_job_start(slot, kind, self, request);
  oz_job_watch(*slot, TICK_MS, tick_cb, self);
  gtk_progress_bar_set_fraction(self->progress, 0);
  update(self);
}

static char *format_count(int n_files) {
  return n_files > 0 ? g_strdup_printf("%d", n_files) : g_strdup("");
}

static char *describe_study(const OzPacsStudy *study, gboolean hides_identity) {
  g_autofree char *count = format_count(study->n_files);
  if (hides_identity)
    return g_strjoin("\t", _("Identity Hidden"), "", "", "", "", study->modalities, "", count,
                     NULL);
  return g_strjoin("\t", study->patient_name, study->patient_id, study->birth_date, study->date,
                   study->accession, study->modalities, study->description, count, NULL);
}

static char *describe_series(const OzPacsSeries *series, gboolean hides_identity) {
  g_autofree char *count = format_count(series->n_files);
  return g_strjoin("\t", series->number, series->modality,
                   hides_identity ? "" : series->description, count, NULL);
}

static void fill(OzPacsBrowser *self, gboolean with_series, guint selected) {
  const gboolean hides_identity = oz_state_get_hide_identity(get_state(self));
  const GPtrArray *list = with_series ? self->series : self->studies;
  GtkStringList *rows = with_series ? self->series_rows : self->study_rows;
  const guint count = list != NULL ? list->len : 0;
  g_auto(GStrv) texts = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++)
    texts[i] = with_series ? describe_series(list->pdata[i], hides_identity)
                           : describe_study(list->pdata[i], hides_identity);
  self->is_filling = TRUE;
  gtk_string_list_splice(rows, 0, g_list_model_get_n_items(G_LIST_MODEL(rows)),
                         (const char *const *)texts);
  gtk_single_selection_set_selected(with_series ? self->series_selection : self->study_selection,
                                    selected);
  self->is_filling = FALSE;
}

static void identity_cb(OzPacsBrowser *self) {
  GtkEditable *entries[] = {self->name_entry, self->id_entry, self->accession_entry,
                            self->date_entry};
  for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
    gtk_entry_set_visibility(GTK_ENTRY(entries[i]), !oz_state_get_hide_identity(get_state(self)));
  fill(self, FALSE, gtk_single_selection_get_selected(self->study_selection));
  fill(self, TRUE, gtk_single_selection_get_selected(self->series_selection));
  gtk_label_set_text(self->status, "");
}

/* Series */

static void find_series_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Request *request = data;
  request->found = oz_pacs_find_series(request->server, request->study, cancellable, error);
}

/* The scan with the most files is the likeliest to be wanted. */
static guint suggest_series(const GPtrArray *list) {
  guint best = 0;
  for (guint i = 1; list != NULL && i < list->len; i++) {
    const OzPacsSeries *series = list->pdata[i], *leader = list->pdata[best];
    if (oz_pacs_series_is_scan(series) &&
        (!oz_pacs_series_is_scan(leader) || series->n_files > leader->n_files))
      best = i;
  }
  return best;
}

static void series_found_cb(gpointer owner, gpointer data, const GError *error) {
  OzPacsBrowser *self = owner;
  self->series = g_steal_pointer(&((Request *)data)->found);
  fill(self, TRUE, suggest_series(self->series));
  if (error != NULL)
    set_status(self, error->message, TRUE);
  update(self);
}

static void study_selected_cb(OzPacsBrowser *self) {
  static const OzJobKind kind = {find_series_worker, series_found_cb, request_free};
  if (self->is_filling)
    return;
  const OzPacsStudy *study = get_selected(self->study_selection, self->studies);
  oz_job_cancel(&self->asking);
  g_clear_pointer(&self->series, g_ptr_array_unref);
  fill(self, TRUE, GTK_INVALID_LIST_POSITION);
  if (study != NULL)
    start(self, &self->asking, &kind, request_new(self->server, study));
  update(self);
}

/* Studies */

static void find_studies_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Request *request = data;
  char **typed = request->typed;
  if (typed == NULL)
    request->found =
        oz_pacs_find_priors(request->server, request->study, &request->is_cut, cancellable, error);
  else
    request->found = oz_pacs_find_studies(
        request->server, &(OzPacsQuery){typed[0], typed[1], typed[2], typed[4], .date = typed[3]},
        &request->is_cut, cancellable, error);
}

static void set_studies(OzPacsBrowser *self, GPtrArray *studies) {
  g_clear_pointer(&self->studies, g_ptr_array_unref);
  self->studies = studies;
  fill(self, FALSE, 0);
  study_selected_cb(self);
}

static void studies_found_cb(gpointer owner, gpointer data, const GError *error) {
  OzPacsBrowser *self = owner;
  Request *request = data;
  const guint count = request->found != NULL ? request->found->len : 0;
  g_autofree char *summary = g_strdup_printf(
      request->is_cut ? ngettext("More match than this %u study. Narrow the search.",
                                 "More match than these %u studies. Narrow the search.", count)
      : request->typed != NULL
          ? ngettext("%u study was found.", "%u studies were found.", count)
          : ngettext("The patient has %u other study.", "The patient has %u other studies.", count),
      count);
  set_status(self, error != NULL ? error->message : summary, error != NULL);
  g_clear_pointer(&self->server, oz_pacs_server_free);
  self->server = oz_pacs_server_copy(request->server);
  set_studies(self, g_steal_pointer(&request->found));
}

/* Takes `typed`. Without it, it looks for the priors of `study`. */
static void search(OzPacsBrowser *self, GStrv typed, const OzPacsStudy *study) {
  static const OzJobKind kind = {find_studies_worker, studies_found_cb, request_free};
  const OzPacsServer *server = oz_pacs_feature_use_server(self->feature, self->server_choice);
  if (server == NULL || self->retrieving != NULL) {
    g_strfreev(typed);
    return;
  }
  Request *request = request_new(server, study);
  request->typed = typed;
  set_studies(self, NULL);
  set_status(self, _("Searching…"), FALSE);
  start(self, &self->asking, &kind, request);
}

static void search_cb(OzPacsBrowser *self) {
  GtkEditable *entries[] = {self->name_entry, self->id_entry, self->accession_entry,
                            self->date_entry, self->modality_entry};
  GStrv typed = g_new0(char *, G_N_ELEMENTS(entries) + 1);
  for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
    typed[i] = g_strdup(gtk_editable_get_text(entries[i]));
  self->lists_priors = FALSE;
  search(self, typed, NULL);
}

static void priors_cb(OzPacsBrowser *self) {
  search(self, NULL, get_selected(self->study_selection, self->studies));
}

void oz_pacs_browser_find_priors(OzPacsBrowser *self, const OzPacsStudy *study) {
  self->lists_priors = TRUE;
  search(self, NULL, study);
}

/* Retrieving */

static void retrieve_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Request *request = data;
  request->folder =
      oz_pacs_retrieve(request->server, request->study, request->chosen, request->cache_limit,
                       oz_job_get_own_progress(), cancellable, error);
}

static void retrieved_cb(gpointer owner, gpointer data, const GError *error) {
  OzPacsBrowser *self = owner;
  const Request *request = data;
  set_status(self, error != NULL ? error->message : "", error != NULL);
  update(self);
  if (error != NULL)
    return;
  gtk_window_close(GTK_WINDOW(self));
  oz_pacs_feature_open(self->feature, request->server, request->study, request->folder,
                       request->as);
}

static void retrieve(OzPacsBrowser *self, gboolean whole_study, OzPacsOpenAs as) {
  static const OzJobKind kind = {retrieve_worker, retrieved_cb, request_free};
  Request *request = request_new(self->server, get_selected(self->study_selection, self->studies));
  const gconstpointer selected = get_selected(self->series_selection, self->series);
  request->listed = g_ptr_array_ref(self->series);
  request->chosen = g_ptr_array_new();
  for (guint i = 0; i < self->series->len; i++)
    if (whole_study || self->series->pdata[i] == selected)
      g_ptr_array_add(request->chosen, self->series->pdata[i]);
  request->cache_limit = self->feature->settings->cache_limit;
  request->as = as;
  set_status(self, _("Retrieving…"), FALSE);
  /* An entry that is disabled with the focus in it goes on blinking, and GTK warns of that. */
  gtk_window_set_focus(GTK_WINDOW(self), NULL);
  start(self, &self->retrieving, &kind, request);
  gtk_widget_grab_focus(self->cancel_button);
}

static void open_cb(OzPacsBrowser *self) {
  const OzPacsSeries *series = get_selected(self->series_selection, self->series);
  retrieve(self, FALSE,
           oz_pacs_series_is_mask(series) ? OZ_PACS_OPEN_AS_MASK : OZ_PACS_OPEN_AS_SCAN);
}

static void open_as_prior_cb(OzPacsBrowser *self) {
  retrieve(self, FALSE, OZ_PACS_OPEN_AS_PRIOR);
}

static void open_study_cb(OzPacsBrowser *self) {
  retrieve(self, TRUE, OZ_PACS_OPEN_AS_SCAN);
}

/* Return or a double click does what the suggested button does. */
static void activated_cb(OzPacsBrowser *self) {
  if (self->lists_priors && gtk_widget_get_visible(self->prior_button) &&
      gtk_widget_get_sensitive(self->prior_button))
    open_as_prior_cb(self);
  else if (gtk_widget_get_sensitive(self->open_button))
    open_cb(self);
}

static void cancel_cb(OzPacsBrowser *self) {
  if (self->asking != NULL || self->retrieving != NULL)
    set_status(self, _("Cancelled."), FALSE);
  oz_job_cancel(&self->asking);
  oz_job_cancel(&self->retrieving);
  update(self);
}

/* The dialog */

static void servers_cb(OzPacsBrowser *self) {
  oz_pacs_feature_show_servers(self->feature, GTK_WINDOW(self));
}

static void server_chosen_cb(OzPacsBrowser *self) {
  set_studies(self, NULL);
  set_status(self, "", FALSE);
}

static gboolean oz_pacs_browser_close_request(GtkWindow *window) {
  cancel_cb(OZ_PACS_BROWSER(window));
  gtk_window_set_focus(window, NULL);
  gtk_widget_set_visible(GTK_WIDGET(window), FALSE);
  return TRUE;
}

static void oz_pacs_browser_dispose(GObject *object) {
  OzPacsBrowser *self = OZ_PACS_BROWSER(object);
  oz_job_cancel(&self->asking);
  oz_job_cancel(&self->retrieving);
  if (self->feature != NULL) {
    g_signal_handlers_disconnect_by_data(self->server_choice, self);
    g_signal_handlers_disconnect_by_data(self->study_selection, self);
    g_signal_handlers_disconnect_by_data(self->series_selection, self);
  }
  self->feature = NULL;
  g_clear_pointer(&self->server, oz_pacs_server_free);
  g_clear_pointer(&self->studies, g_ptr_array_unref);
  g_clear_pointer(&self->series, g_ptr_array_unref);
  G_OBJECT_CLASS(oz_pacs_browser_parent_class)->dispose(object);
}

static void oz_pacs_browser_class_init(OzPacsBrowserClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_pacs_browser_dispose;
  GTK_WINDOW_CLASS(klass)->close_request = oz_pacs_browser_close_request;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/pacs/oz-pacs-browser.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzPacsBrowser, name)
  BIND(pages);
  BIND(server_choice);
  BIND(name_entry);
  BIND(id_entry);
  BIND(accession_entry);
  BIND(date_entry);
  BIND(modality_entry);
  BIND(study_view);
  BIND(series_view);
  BIND(study_selection);
  BIND(series_selection);
  BIND(study_rows);
  BIND(series_rows);
  BIND(status);
  BIND(progress);
  BIND(form);
  BIND(cancel_button);
  BIND(actions);
  BIND(priors_button);
  BIND(study_button);
  BIND(prior_button);
  BIND(open_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, search_cb);
  gtk_widget_class_bind_template_callback(widget_class, priors_cb);
  gtk_widget_class_bind_template_callback(widget_class, open_cb);
  gtk_widget_class_bind_template_callback(widget_class, open_as_prior_cb);
  gtk_widget_class_bind_template_callback(widget_class, open_study_cb);
  gtk_widget_class_bind_template_callback(widget_class, activated_cb);
  gtk_widget_class_bind_template_callback(widget_class, cancel_cb);
  gtk_widget_class_bind_template_callback(widget_class, servers_cb);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void oz_pacs_browser_init(OzPacsBrowser *self) {
  static const OzPacsColumn study_columns[] = {
      {N_("Patient"), 180},   {N_("ID"), 120},      {N_("Born"), 100},      {N_("Date"), 100},
      {N_("Accession"), 120}, {N_("Modality"), 90}, {N_("Description"), 0}, {N_("Files"), 60}};
  static const OzPacsColumn series_columns[] = {
      {N_("Series"), 70}, {N_("Modality"), 110}, {N_("Description"), 0}, {N_("Files"), 60}};
  gtk_widget_init_template(GTK_WIDGET(self));
  oz_pacs_table_add_columns(self->study_view, study_columns, G_N_ELEMENTS(study_columns));
  oz_pacs_table_add_columns(self->series_view, series_columns, G_N_ELEMENTS(series_columns));
}

OzPacsBrowser *oz_pacs_browser_new(OzPacsFeature *feature) {
  OzPacsBrowser *self = g_object_new(OZ_TYPE_PACS_BROWSER, "transient-for", feature->host, NULL);
  self->feature = feature;
  gtk_drop_down_set_model(self->server_choice, G_LIST_MODEL(feature->names));
  g_signal_connect_swapped(self->server_choice, "notify::selected-item",
                           G_CALLBACK(server_chosen_cb), self);
  g_signal_connect_swapped(self->study_selection, "notify::selected", G_CALLBACK(study_selected_cb),
                           self);
  g_signal_connect_swapped(self->series_selection, "notify::selected", G_CALLBACK(update), self);
  g_signal_connect_object(get_state(self), "notify::hide-identity", G_CALLBACK(identity_cb), self,
                          G_CONNECT_SWAPPED);
  identity_cb(self);
  return self;
}

/* The list outlasts a change of settings, such as the port for C-MOVE, unless they now lead to
 * another archive. */
static void follow_settings(OzPacsBrowser *self) {
  const OzPacsServer *now = oz_pacs_feature_use_server(self->feature, self->server_choice);
  g_autoptr(OzPacsServer) before = g_steal_pointer(&self->server);
  if (before != NULL && now != NULL && g_str_equal(now->host, before->host) &&
      now->port == before->port && g_str_equal(now->called, before->called))
    self->server = oz_pacs_server_copy(now);
  else
    server_chosen_cb(self);
}

void oz_pacs_browser_present(OzPacsBrowser *self) {
  oz_pacs_feature_select_last_server(self->feature, self->server_choice);
  follow_settings(self);
  update(self);
  gtk_window_present(GTK_WINDOW(self));
  if (self->feature->settings->servers->len > 0)
    gtk_widget_grab_focus(GTK_WIDGET(self->name_entry));
}
