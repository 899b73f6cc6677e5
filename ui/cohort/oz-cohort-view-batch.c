/* Segmenting and scoring a cohort in the background. */
#include <glib/gi18n.h>
#include <math.h>

#include "engine/cohort/oz-cohort-run.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define TICK_MS 250

/* What the main thread needs of an OzBatchReport. */
typedef struct {
  OzResult *result;
  char *mask_path;
} Done;

typedef struct {
  OzWorklist *worklist;
  OzCohort *cohort;
  GPtrArray *only; /* as an OzCohortRun's */
  OzModel *model;  /* or NULL */
  OzSegmentOptions options;
  gboolean renews_tables;
  GCancellable *cancellable;
  GError **error;

  GAsyncQueue *done;
  int seconds_left; /* atomic */
  guint n_done;     /* as the main thread knows */
  OzCohortRunOutcome outcome;
} Running;

static void done_free(gpointer data) {
  Done *done = data;
  oz_result_unref(done->result);
  g_free(done->mask_path);
  g_free(done);
}

static void running_free(gpointer data) {
  Running *running = data;
  oz_worklist_unref(running->worklist);
  oz_cohort_unref(running->cohort);
  g_clear_pointer(&running->model, oz_model_unref);
  g_clear_pointer(&running->only, g_ptr_array_unref);
  g_async_queue_unref(running->done);
  oz_cohort_run_outcome_clear(&running->outcome);
  g_free(running);
}

/* The worker */

static void case_done_cb(const OzBatchReport *report, gpointer data) {
  Running *running = data;
  Done *done = g_new(Done, 1);
  *done = (Done){oz_result_ref(report->result), g_strdup(report->mask_path)};
  g_async_queue_push(running->done, done);
}

static gpointer batch_worker(gpointer data) {
  Running *running = data;
  const OzCohortRun run = {.mode =
                               running->renews_tables ? OZ_COHORT_RUN_RENEW : OZ_COHORT_RUN_REFRESH,
                           .worklist = running->worklist,
                           .cohort = running->cohort,
                           .only = running->only,
                           .model = running->model,
                           .options = running->options,
                           .seconds_left = &running->seconds_left,
                           .case_done = case_done_cb,
                           .data = running};
  oz_cohort_run(&run, &running->outcome, running->cancellable, running->error);
  return NULL;
}

/* It waits until a cancelled batch has written its last files. It has a thread of its own, so that
 * the threads that OpenMP starts for scoring end with it. */
static void run_worker(gpointer data, GCancellable *cancellable, GError **error) {
  static GMutex writing;
  g_mutex_lock(&writing);
  Running *running = data;
  running->cancellable = cancellable;
  running->error = error;
  running->options.progress = oz_job_get_own_progress();
  if (!g_cancellable_is_cancelled(cancellable))
    g_thread_join(g_thread_new("cohort", batch_worker, running));
  g_mutex_unlock(&writing);
}

/* Results */

/* A mask that is on view stays, whatever has become of its file. */
static void offer_mask(OzCohortView *self, const Done *done) {
  OzCase *open_case = oz_feature_host_get_case(self->host);
  const OzDigest digest = done->result->files[OZ_FILE_MASK].content;
  if (done->mask_path == NULL || digest == 0 || digest == self->shown_mask ||
      done->result->scan_id != self->scan_id)
    return;
  if (oz_case_get_layer(open_case, OZ_ROLE_MASK) != NULL) {
    oz_feature_host_show_toast(
        self->host, _("This case has a new mask. Open it again from the list to see that."));
  } else if (oz_case_keeps_file(open_case, done->mask_path)) {
    self->shown_mask = digest;
    oz_feature_host_load_layer(self->host, OZ_ROLE_MASK, done->mask_path);
  }
}

static gboolean take_results(OzCohortView *self, Running *running) {
  const guint before = running->n_done;
  for (Done *done; (done = g_async_queue_try_pop(running->done)) != NULL; done_free(done)) {
    g_hash_table_replace(self->results, done->result->id, oz_result_ref(done->result));
    running->n_done++;
    self->has_new_results = TRUE;
    if (running->model != NULL && g_strcmp0(done->result->id, self->current) == 0)
      offer_mask(self, done);
  }
  return running->n_done > before;
}

static void show_progress(OzCohortView *self, const Running *running) {
  static const char *const bars[] = {"cohort_progress", "case_progress"};
  const guint count = running->only != NULL ? running->only->len : running->cohort->cases->len;
  const guint number = MIN(running->n_done + 1, count);
  g_autofree char *task = running->model != NULL
                              ? g_strdup_printf(_("Segmenting %u of %u"), number, count)
                              : g_strdup_printf(_("Scoring %u of %u"), number, count);
  g_autofree char *left = oz_batch_describe_time_left(g_atomic_int_get(&running->seconds_left));
  g_autofree char *text = g_strjoin(", ", task, left, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(bars); i++)
    g_object_set(oz_cohort_view_get(self, bars[i]), "text", text, "fraction",
                 oz_job_get_fraction(self->batch), "visible", TRUE, NULL);
}

static void tick_cb(gpointer data) {
  OzCohortView *self = data;
  if (self->batch == NULL)
    return;
  Running *running = oz_job_get_data(self->batch);
  if (take_results(self, running)) {
    oz_cohort_view_update(self);
    if (running->model != NULL && self->preloaded != NULL)
      oz_cohort_view_preload(self);
  }
  show_progress(self, running);
}

/* The tables */

typedef struct {
  OzWorklist *worklist;
  GPtrArray *results;
} Writing;

static void writing_free(gpointer data) {
  Writing *writing = data;
  oz_worklist_unref(writing->worklist);
  g_ptr_array_unref(writing->results);
  g_free(writing);
}

static void write_worker(gpointer data, GCancellable *cancellable, GError **error) {
  const Writing *writing = data;
  oz_cohort_run_write_tables(writing->worklist, writing->results, cancellable, error);
}

static void written_cb(gpointer host, gpointer data, const GError *error) {
  if (error != NULL)
    oz_feature_host_show_error(host, _("Could Not Write the Tables"), error->message);
  else
    oz_feature_host_show_toast(host, _("Wrote results.csv, cases.csv and summary.csv"));
}

void oz_cohort_view_write_tables(OzCohortView *self) {
  static const OzJobKind kind = {write_worker, written_cb, writing_free};
  g_autoptr(GPtrArray) results = oz_cohort_view_list_results(self);
  if (g_ptr_array_find(results, NULL, NULL))
    return;
  Writing *writing = g_new(Writing, 1);
  *writing = (Writing){oz_worklist_ref(self->worklist), g_steal_pointer(&results)};
  oz_job_start(&self->writing_tables, &kind, self->host, writing);
}

/* Starting and ending */

void oz_cohort_view_stop_batch(OzCohortView *self) {
  oz_job_cancel(&self->fetching_model);
  oz_job_cancel(&self->batch);
  self->needs_refresh = FALSE;
  gtk_widget_set_visible(oz_cohort_view_get(self, "cohort_progress"), FALSE);
  gtk_widget_set_visible(oz_cohort_view_get(self, "case_progress"), FALSE);
}

static void start_batch(OzCohortView *self, OzModel *model, OzSegmentOptions options,
                        gboolean renews_tables);

static void insist_cb(OzCohortView *self, const char *response, GObject *question) {
  const OzSegmentOptions *options = g_object_get_data(question, "options");
  if (self->worklist != NULL &&
      self->worklist->settings.model == *(OzDigest *)g_object_get_data(question, "digest"))
    start_batch(self, g_object_get_data(question, "model"), *options, TRUE);
  oz_cohort_view_update(self);
}

static void ask_to_insist(OzCohortView *self, const Running *running) {
  const guint n_unsuited = running->outcome.n_refused[OZ_REFUSAL_UNSUITED];
  const guint n_unoriented = running->outcome.n_refused[OZ_REFUSAL_UNORIENTED];
  if (n_unsuited + n_unoriented == 0)
    return;
  OzSegmentOptions options = running->options;
  oz_refusal_overrule(n_unoriented > 0 ? OZ_REFUSAL_UNORIENTED : OZ_REFUSAL_UNSUITED, &options);
  g_autofree char *body =
      n_unoriented > 0
          ? g_strdup_printf(ngettext("%u scan does not say where left and right are. If the model "
                                     "takes it as it is shown, the sides may be swapped.",
                                     "%u scans do not say where left and right are. If the model "
                                     "takes them as they are shown, the sides may be swapped.",
                                     n_unoriented),
                            n_unoriented)
          : g_strdup_printf(
                ngettext("%u scan is not of the kind that the model expects. The list says why.",
                         "%u scans are not of the kind that the model expects. The list says why.",
                         n_unsuited),
                n_unsuited);
  OzAlert *question =
      oz_feature_host_new_question(self->host, _("Some Scans Were Not Segmented"), body);
  oz_alert_add_response(question, "insist", _("_Run Anyway"));
  g_object_set_data_full(G_OBJECT(question), "options", g_memdup2(&options, sizeof options),
                         g_free);
  g_object_set_data_full(G_OBJECT(question), "digest",
                         g_memdup2(&running->worklist->settings.model, sizeof(OzDigest)), g_free);
  g_object_set_data_full(G_OBJECT(question), "model", oz_model_ref(running->model),
                         (GDestroyNotify)oz_model_unref);
  g_signal_connect_swapped(question, "response::insist", G_CALLBACK(insist_cb), self);
  oz_alert_present(question);
}

static void batch_done_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  Running *running = data;
  const gboolean needs_refresh = self->needs_refresh;
  take_results(self, running);
  oz_cohort_view_stop_batch(self);
  const gboolean has_done_cases = running->outcome.has_done_cases;
  if (error != NULL)
    oz_feature_host_show_error(self->host,
                               has_done_cases ? _("Could Not Write the Tables")
                                              : _("Could Not Go Through the Cases"),
                               error->message);
  /* A question must not take the keys from someone who is at work on a case. */
  if (has_done_cases && running->model != NULL &&
      oz_feature_host_get_folder_page(self->host) != NULL)
    ask_to_insist(self, running);
  else if (has_done_cases && running->model != NULL)
    oz_feature_host_show_toast(self->host, _("Segment All has ended"));
  if (needs_refresh)
    oz_cohort_view_refresh(self);
  else
    oz_cohort_view_refresh_outdated(self);
  oz_cohort_view_update(self);
  oz_cohort_view_preload(self);
}

/* Takes what the request holds. */
static void start_running(OzCohortView *self, Running request) {
  static const OzJobKind kind = {run_worker, batch_done_cb, running_free};
  Running *running = g_memdup2(&request, sizeof request);
  running->worklist = oz_worklist_ref(self->worklist);
  running->cohort = oz_cohort_ref(self->cohort);
  running->done = g_async_queue_new_full(done_free);
  g_hash_table_remove_all(self->outdated);
  if (running->renews_tables)
    oz_job_cancel(&self->writing_tables);
  oz_cohort_view_stop_batch(self);
  oz_job_start(&self->batch, &kind, self, running);
  oz_job_watch(self->batch, TICK_MS, tick_cb, self);
}

static void start_batch(OzCohortView *self, OzModel *model, OzSegmentOptions options,
                        gboolean renews_tables) {
  start_running(self, (Running){.model = model != NULL ? oz_model_ref(model) : NULL,
                                .options = options,
                                .renews_tables = renews_tables});
}

void oz_cohort_view_refresh_outdated(OzCohortView *self) {
  if (self->batch != NULL || self->fetching_model != NULL || g_hash_table_size(self->outdated) == 0)
    return;
  GPtrArray *only = g_ptr_array_new();
  for (guint i = 0; i < self->cohort->cases->len; i++)
    if (g_hash_table_contains(self->outdated, ((OzCohortCase *)self->cohort->cases->pdata[i])->id))
      g_ptr_array_add(only, self->cohort->cases->pdata[i]);
  start_running(self, (Running){.only = only});
}

static const Running *get_running(const OzCohortView *self) {
  return self->batch != NULL ? oz_job_get_data(self->batch) : NULL;
}

gboolean oz_cohort_view_is_segmenting(const OzCohortView *self) {
  return self->fetching_model != NULL ||
         (get_running(self) != NULL && get_running(self)->model != NULL);
}

void oz_cohort_view_refresh(OzCohortView *self) {
  if (oz_cohort_view_is_segmenting(self))
    self->needs_refresh = TRUE;
  else
    start_batch(self, NULL, (OzSegmentOptions){0},
                get_running(self) != NULL && get_running(self)->renews_tables);
}

void oz_cohort_view_rescore(OzCohortView *self, const OzCohortSettings *settings) {
  if (oz_cohort_view_change(self, &(OzWorklistChange){.settings = settings}))
    start_batch(self, NULL, (OzSegmentOptions){0}, TRUE);
  oz_cohort_view_update(self);
}

/* The model */

typedef struct {
  char *path;
  OzModel *model;
  OzDigest digest;
  OzWorklist *worklist; /* these two are set where its channels change what the cases are */
  OzCohort *cohort;
} Fetching;

static void fetching_free(gpointer data) {
  Fetching *fetching = data;
  g_free(fetching->path);
  g_clear_pointer(&fetching->model, oz_model_unref);
  g_clear_pointer(&fetching->worklist, oz_worklist_unref);
  g_clear_pointer(&fetching->cohort, oz_cohort_unref);
  g_free(fetching);
}

static void fetch_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Fetching *fetching = data;
  fetching->model = oz_model_load(fetching->path, error);
  if (fetching->model != NULL)
    fetching->digest =
        oz_cohort_run_identify_model(fetching->model, NULL, &(OzSegmentOptions){0}, error);
}

static void find_again_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Fetching *fetching = data;
  fetching->cohort = oz_worklist_find_cohort(fetching->worklist, cancellable, error);
}

static void found_again_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  Fetching *fetching = data;
  if (error != NULL) {
    oz_feature_host_show_error(self->host, _("Could Not Open the Folder of Cases"), error->message);
  } else {
    oz_cohort_view_set_cohort(self, g_steal_pointer(&fetching->worklist),
                              g_steal_pointer(&fetching->cohort), TRUE);
    start_batch(self, fetching->model, (OzSegmentOptions){0}, TRUE);
  }
  oz_cohort_view_update(self);
}

static void find_again(OzCohortView *self, OzModel *model) {
  static const OzJobKind kind = {find_again_worker, found_again_cb, fetching_free};
  Fetching *fetching = g_new(Fetching, 1);
  *fetching = (Fetching){.model = oz_model_ref(model), .worklist = oz_worklist_ref(self->worklist)};
  oz_job_start(&self->fetching_model, &kind, self, fetching);
}

static void fetched_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  const Fetching *fetching = data;
  if (error != NULL) {
    oz_feature_host_show_error(self->host, _("Could Not Load the Model"), error->message);
  } else {
    g_auto(OzCohortSettings) settings = oz_cohort_settings_copy(&self->worklist->settings);
    oz_cohort_settings_set_model(&settings, fetching->digest,
                                 oz_model_get_card(fetching->model)->id);
    const gboolean has_other_cases =
        oz_cohort_settings_set_channels(&settings, oz_model_count_channels(fetching->model));
    const gboolean is_stored =
        oz_cohort_view_change(self, &(OzWorklistChange){.settings = &settings});
    if (is_stored && has_other_cases)
      find_again(self, fetching->model);
    else if (is_stored)
      start_batch(self, fetching->model, (OzSegmentOptions){0}, TRUE);
  }
  oz_cohort_view_update(self);
}

void oz_cohort_view_segment_all(OzCohortView *self, const OzModel *model) {
  static const OzJobKind kind = {fetch_worker, fetched_cb, fetching_free};
  Fetching *fetching = g_new0(Fetching, 1);
  fetching->path = g_strdup(oz_model_get_card(model)->path);
  oz_job_start(&self->fetching_model, &kind, self, fetching);
  oz_cohort_view_update(self);
}
