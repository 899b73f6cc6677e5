/* Opening a cohort's cases, and reading the next one ahead. */
#include <glib/gi18n.h>

#include "engine/cohort/oz-cohort-case-load.h"
#include "ui/cohort/oz-cohort-view-private.h"

typedef struct _OzCaseLoading {
  OzCohortView *view; /* for the main thread only */
  OzCohort *cohort;
  OzWorklist *worklist;
  const OzCohortCase *cohort_case;
  char *structure;
  gboolean is_wanted; /* rather than read ahead */
  OzReviewCase *review_case;
  OzContrast contrast;
  int frame, slice;
} Loading;

static void loading_clear(gpointer data) {
  Loading *loading = data;
  g_clear_pointer(&loading->review_case, oz_review_case_free);
  oz_cohort_unref(loading->cohort);
  oz_worklist_unref(loading->worklist);
  g_free(loading->structure);
}

static void loading_unref(gpointer data) {
  g_rc_box_release_full(data, loading_clear);
}

/* Starts where there is most to see. */
static void choose_place(Loading *loading) {
  const OzCase *open_case = loading->review_case->open_case;
  const OzMaskLayer *layer = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
  layer = layer != NULL ? layer : oz_case_get_layer(open_case, OZ_ROLE_MASK);
  const OzAxes axes = oz_grid_patient_axes(&open_case->image->grid);
  loading->contrast = oz_contrast_for_image(open_case->image);
  loading->slice = axes.size[2] / 2;
  for (int frame = 0; layer != NULL && frame < open_case->image->n_frames; frame++) {
    if (oz_mask_frame_is_empty(layer->on_image, frame))
      continue;
    loading->frame = frame;
    loading->slice = oz_label_stats_richest_slice(layer->on_image->labels[frame], &axes);
    return;
  }
}

static void load_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Loading *loading = data;
  loading->review_case =
      oz_review_case_new(loading->cohort_case, loading->worklist, cancellable, error);
  if (loading->review_case != NULL)
    choose_place(loading);
}

/* Questions */

typedef struct {
  OzCohortView *view;
  OzCohort *cohort;
  const OzCohortCase *cohort_case;
  OzFileKind kind;
  size_t n_shared; /* bytes of the answers that are the whole cohort's */
} Asking;

static void asking_free(gpointer data) {
  oz_cohort_unref(((Asking *)data)->cohort);
  g_free(data);
}

static void answered_cb(OzFeatureHost *host, const char *answers, gpointer data) {
  const Asking *asking = data;
  if (answers == NULL) {
    oz_feature_host_open(host, &(OzOpenRequest){.image = (char *)oz_cohort_case_get_path(
                                                    asking->cohort_case, asking->kind)});
    return;
  }
  OzWorklistChange change = {.id = asking->cohort_case->id};
  change.answers[asking->kind] = answers + asking->n_shared + (asking->n_shared > 0);
  /* If they cannot be read now, opening them says so. */
  oz_cohort_case_update_checksum(asking->cohort_case, asking->kind, &change.answered, NULL, NULL);
  if (asking->view->cohort == asking->cohort && oz_cohort_view_change(asking->view, &change))
    oz_cohort_view_search_again(asking->view, change.id);
}

gboolean oz_cohort_view_answer_for_scan(OzFeatureHost *host, const char *answers) {
  OzCohortView *self = oz_cohort_view_of(host);
  const OzCohortCase *cohort_case =
      self->current != NULL ? g_hash_table_lookup(self->cases, self->current) : NULL;
  if (cohort_case == NULL)
    return FALSE;
  OzWorklistChange change = {.id = cohort_case->id, .answers[OZ_FILE_SCAN] = answers};
  oz_cohort_case_update_checksum(cohort_case, OZ_FILE_SCAN, &change.answered, NULL, NULL);
  if (oz_cohort_view_change(self, &change))
    oz_cohort_view_search_again(self, change.id);
  return TRUE;
}

static void chosen_cb(const Asking *asking, const char *response, OzAlert *dialog) {
  const guint place = gtk_drop_down_get_selected(GTK_DROP_DOWN(oz_alert_get_extra_child(dialog)));
  const OzCohortCaseFile *file = asking->cohort_case->files[asking->kind]->pdata[place];
  g_autofree char *choice = oz_cohort_case_name_choice(asking->cohort_case, file);
  const OzWorklistChange change = {.id = asking->cohort_case->id, .choice = choice};
  if (asking->view->cohort == asking->cohort && oz_cohort_view_change(asking->view, &change))
    oz_cohort_view_search_again(asking->view, change.id);
}

/* Takes `asking`. */
static void ask_which(Asking *asking, const GError *doubt) {
  static const char *const headings[OZ_N_FILE_KINDS] = {
      N_("Which Mask?"), N_("Which Ground Truth?"), N_("Which Scan?")};
  const GPtrArray *files = asking->cohort_case->files[asking->kind];
  g_autofree const char **names = g_new0(const char *, files->len + 1);
  for (guint i = 0; i < files->len; i++)
    names[i] = ((const OzCohortCaseFile *)files->pdata[i])->name;
  g_autofree char *body = g_strconcat(doubt->message, ".", NULL);
  OzAlert *question =
      oz_feature_host_new_question(asking->view->host, _(headings[asking->kind]), body);
  oz_alert_set_extra_child(question, gtk_drop_down_new_from_strings(names));
  oz_alert_add_response(question, "choose", _("_Use This File"));
  g_object_set_data_full(G_OBJECT(question), "asking", asking, asking_free);
  g_signal_connect_swapped(question, "response::choose", G_CALLBACK(chosen_cb), asking);
  oz_alert_present(question);
}

static void present_problem(const Loading *loading, OzFileKind kind, const GError *error) {
  static const char *const failures[OZ_N_FILE_KINDS] = {N_("Could Not Load the Mask"),
                                                        N_("Could Not Load the Ground Truth"),
                                                        N_("Could Not Open the Scan")};
  OzFeatureHost *host = loading->view->host;
  const char *shared = loading->worklist->settings.answers[kind == OZ_FILE_TRUTH];
  Asking *asking = g_new(Asking, 1);
  *asking = (Asking){loading->view, oz_cohort_ref(loading->cohort), loading->cohort_case, kind,
                     shared != NULL ? strlen(shared) : 0};
  g_autofree char *answers =
      oz_cohort_case_get_answers(loading->cohort_case, loading->worklist, kind);
  /* Choosing among files takes their names. */
  if (g_error_matches(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS) &&
      !oz_cohort_case_check(loading->cohort_case, kind, NULL) &&
      !oz_state_get_presenting(oz_feature_host_get_state(host)) &&
      !oz_state_get_hide_identity(oz_feature_host_get_state(host)))
    ask_which(asking, error);
  else
    oz_feature_host_ask_about_file(host, error, _(failures[kind]), answers, answered_cb, asking,
                                   asking_free);
}

/* Putting a case on view */

/* In its worst frame. */
void oz_cohort_view_go_to_wanted_structure(OzCohortView *self) {
  if (self->wanted_structure == NULL || self->current == NULL ||
      oz_state_get_comparison(oz_feature_host_get_state(self->host)) == NULL)
    return;
  g_autofree char *name = g_steal_pointer(&self->wanted_structure);
  const OzResult *result = g_hash_table_lookup(self->results, self->current);
  const OzResultRow *worst = NULL;
  for (guint i = 0; result != NULL && i < result->rows->len; i++) {
    const OzResultRow *row = &g_array_index(result->rows, OzResultRow, i);
    if (g_strcmp0(row->name, name) == 0 &&
        (worst == NULL || row->figures[OZ_FIGURE_DICE] < worst->figures[OZ_FIGURE_DICE]))
      worst = row;
  }
  if (worst == NULL || worst->kind == OZ_ROW_UNION)
    return;
  const gboolean in_truth = worst->figures[OZ_FIGURE_TRUTH_VOLUME] > 0;
  oz_state_set_frame(oz_feature_host_get_state(self->host), worst->frame);
  oz_state_go_to(oz_feature_host_get_state(self->host), in_truth ? OZ_ROLE_TRUTH : OZ_ROLE_MASK,
                 in_truth ? worst->label : worst->mask_label);
}

static void go_to_structure(OzCohortView *self, const char *name) {
  g_free(self->wanted_structure);
  self->wanted_structure = g_strdup(name);
  oz_cohort_view_go_to_wanted_structure(self);
  g_autofree char *id = g_steal_pointer(&self->wanted_spot.id);
  if (g_strcmp0(id, self->current) == 0) {
    oz_state_set_frame(oz_feature_host_get_state(self->host), self->wanted_spot.frame);
    oz_state_set_crosshair_voxel(oz_feature_host_get_state(self->host), self->wanted_spot.voxel);
  }
}

static void install_step(OzFeatureHost *host, gpointer data) {
  Loading *loading = data;
  OzCohortView *self = loading->view;
  OzReviewCase *review_case = loading->review_case;
  const OzCohortSettings *settings = &loading->worklist->settings;
  oz_cohort_view_store_comment(self);
  /* As after the user has just saved a correction of this same case. */
  if (oz_review_case_is_stale(review_case) &&
      !(oz_feature_host_get_case(host) != NULL &&
        oz_case_is_unsaved(oz_feature_host_get_case(host)))) {
    oz_cohort_view_open_case(self, loading->cohort_case->id, loading->structure);
    return;
  }
  oz_cohort_view_begin_review(self, loading->cohort, loading->cohort_case->id, review_case,
                              review_case->open_case);
  self->shows_correction = review_case->has_correction;
  g_clear_pointer(&self->wanted_structure, g_free);
  self->is_installing = TRUE;
  oz_feature_host_set_case(host, g_steal_pointer(&review_case->open_case), loading->contrast);
  self->is_installing = FALSE;
  if (review_case->annotator_masks->len > 1)
    oz_cohort_view_compare_annotators(self);
  oz_cohort_view_check_numbering(self);
  oz_feature_host_set_pairing_defaults(host, &settings->compare,
                                       settings->model != 0 ? settings->model_id : NULL);
  oz_state_set_frame(oz_feature_host_get_state(host), loading->frame);
  oz_state_set_slice(oz_feature_host_get_state(host), OZ_PLANE_AXIAL, loading->slice);
  go_to_structure(self, loading->structure);
  if (review_case->problems[OZ_ROLE_TRUTH] != NULL)
    present_problem(loading, OZ_FILE_TRUTH, review_case->problems[OZ_ROLE_TRUTH]);
  else if (review_case->problems[OZ_ROLE_MASK] != NULL)
    present_problem(loading, OZ_FILE_MASK, review_case->problems[OZ_ROLE_MASK]);
  oz_cohort_view_preload(self);
  oz_cohort_view_update(self);
}

static void loaded_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  Loading *loading = data;
  if (error == NULL)
    oz_cohort_view_suggest_model(self, loading->review_case->open_case->image);
  if (!loading->is_wanted) {
    self->preloaded = error == NULL ? g_rc_box_acquire(loading) : NULL;
  } else if (error != NULL) {
    g_free(self->failed);
    self->failed = g_strdup(loading->cohort_case->id);
    present_problem(loading, OZ_FILE_SCAN, error);
  } else {
    oz_feature_host_guard_unsaved(
        self->host, (OzPendingAction){install_step, g_rc_box_acquire(loading), loading_unref});
  }
  oz_cohort_view_update(self);
}

static const OzJobKind loading_kind = {load_worker, loaded_cb, loading_unref};

static void start_loading(OzCohortView *self, const OzCohortCase *cohort_case,
                          const char *structure, gboolean is_wanted) {
  Loading *loading = g_rc_box_new(Loading);
  *loading = (Loading){.view = self,
                       .cohort = oz_cohort_ref(self->cohort),
                       .worklist = oz_worklist_ref(self->worklist),
                       .cohort_case = cohort_case,
                       .structure = g_strdup(structure),
                       .is_wanted = is_wanted};
  OzJob **slot = is_wanted ? &oz_feature_host_get_jobs(self->host)->opening : &self->preloading;
  oz_job_start(slot, &loading_kind, self, loading);
  oz_job_set_title(*slot, _("Opening…"));
}

/* The case that the user waits for, or NULL. */
static Loading *get_wanted(OzCohortView *self) {
  const OzJob *job = oz_feature_host_get_jobs(self->host)->opening;
  return job != NULL && oz_job_is(job, &loading_kind) ? oz_job_get_data(job) : NULL;
}

static void want(Loading *loading, const char *structure) {
  loading->is_wanted = TRUE;
  loading->structure = g_strdup(structure);
}

/* One that has been saved since the case was opened. */
static gboolean has_others_correction(const OzCohortView *self) {
  const OzReview *review = oz_worklist_get_review(self->worklist, self->current, self->scan_id);
  for (guint i = 0; i < oz_review_count_changes(review); i++) {
    const OzWorklistChange *change = review->changes->pdata[i];
    const OzAnnotatorMask *known =
        oz_annotator_masks_find(self->review_case->annotator_masks, change->place);
    if (oz_review_is_last(review, change, OZ_REVIEW_CORRECTION) &&
        !g_str_equal(change->author, oz_worklist_get_author(self->worklist)) &&
        (known == NULL || known->time < change->time))
      return TRUE;
  }
  return FALSE;
}

static gboolean is_on_view(OzCohortView *self, const OzCohortCase *cohort_case) {
  if (g_strcmp0(cohort_case->id, self->current) != 0 || self->needs_reopening ||
      has_others_correction(self))
    return FALSE;
  const OzResult *result = g_hash_table_lookup(self->results, cohort_case->id);
  g_autofree char *answers = oz_cohort_case_get_answers(cohort_case, self->worklist, OZ_FILE_SCAN);
  return g_strcmp0(answers, oz_feature_host_get_case(self->host)->answers) == 0 && result != NULL &&
         result->status != OZ_STATUS_FAILED &&
         result->files[OZ_FILE_MASK].content == self->shown_mask &&
         (result->scan_id == 0 || result->scan_id == self->scan_id) &&
         result->has_correction == self->shows_correction;
}

void oz_cohort_view_open_case(OzCohortView *self, const char *id, const char *structure) {
  OzFeatureHost *host = self->host;
  const OzCohortCase *cohort_case = g_hash_table_lookup(self->cases, id);
  Loading *ahead = self->preloading != NULL ? oz_job_get_data(self->preloading) : NULL;
  if (cohort_case == NULL)
    return;
  oz_job_cancel(&oz_feature_host_get_jobs(host)->opening);
  if (is_on_view(self, cohort_case)) {
    g_clear_pointer(&self->failed, g_free);
    oz_feature_host_show_folder_page(host, NULL, NULL);
    go_to_structure(self, structure);
  } else if (self->preloaded != NULL && self->preloaded->cohort_case == cohort_case &&
             !oz_review_case_is_stale(self->preloaded->review_case)) {
    Loading *loading = g_steal_pointer(&self->preloaded);
    want(loading, structure);
    oz_feature_host_guard_unsaved(host, (OzPendingAction){install_step, loading, loading_unref});
  } else if (ahead != NULL && ahead->cohort_case == cohort_case) {
    want(ahead, structure);
    oz_job_move(&self->preloading, &oz_feature_host_get_jobs(host)->opening);
  } else {
    oz_cohort_view_drop_preloaded(self);
    start_loading(self, cohort_case, structure, TRUE);
  }
  oz_feature_host_update(host);
}

/* Stepping */

/* The place in the list from which stepping goes on, or -1. */
static int find_own_row(OzCohortView *self) {
  const Loading *wanted = get_wanted(self);
  return oz_cohort_view_find_row(self, wanted != NULL         ? wanted->cohort_case->id
                                       : self->failed != NULL ? self->failed
                                                              : self->current);
}

const char *oz_cohort_view_get_neighbour(OzCohortView *self, int step) {
  return oz_cohort_view_get_row(self, find_own_row(self) + step);
}

const char *oz_cohort_view_find_unreviewed(OzCohortView *self) {
  const int from = find_own_row(self), count = (int)self->cohort->cases->len;
  for (int step = 1; step < count + (from < 0); step++) {
    const char *id = oz_cohort_view_get_row(self, (from + step) % count);
    if (id != NULL && oz_cohort_view_get_decision(self, id) == OZ_CASE_UNREVIEWED)
      return id;
  }
  return NULL;
}

void oz_cohort_view_drop_preloaded(OzCohortView *self) {
  oz_job_cancel(&self->preloading);
  g_clear_pointer(&self->preloaded, loading_unref);
}

void oz_cohort_view_preload(OzCohortView *self) {
  const char *id = oz_cohort_view_get_neighbour(self, 1);
  const OzCohortCase *cohort_case = id != NULL ? g_hash_table_lookup(self->cases, id) : NULL;
  const Loading *ahead =
      self->preloading != NULL ? oz_job_get_data(self->preloading) : self->preloaded;
  if (ahead != NULL && ahead->cohort_case == cohort_case &&
      (ahead != self->preloaded || !oz_review_case_is_stale(ahead->review_case)))
    return;
  oz_cohort_view_drop_preloaded(self);
  if (cohort_case != NULL)
    start_loading(self, cohort_case, NULL, FALSE);
}

void oz_cohort_view_forget_cases(OzCohortView *self) {
  if (get_wanted(self) != NULL)
    oz_job_cancel(&oz_feature_host_get_jobs(self->host)->opening);
  oz_feature_host_withdraw_pending(self->host, install_step);
  oz_cohort_view_drop_preloaded(self);
  oz_cohort_view_end_review(self);
  g_clear_pointer(&self->wanted_spot.id, g_free);
  g_clear_pointer(&self->failed, g_free);
  g_clear_pointer(&self->wanted_structure, g_free);
}
