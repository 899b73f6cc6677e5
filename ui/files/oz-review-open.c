/* Opening a review. All its files are read, and those that have moved or changed are asked about,
 * before anything takes the place of what is on view. */
#include "ui/files/oz-reviews.h"

#include <glib/gi18n.h>

#include "ui/core/oz-state-scans.h"
#include "ui/files/oz-files.h"

#define KEY "oz-review-open"

typedef struct {
  OzFeatureHost *host; /* for the main thread only, as are the next two */
  gboolean is_wanted;  /* rather than read ahead */
  OzPendingFunc opened;
  char *path;
  OzReviewFile *review;
} Opening;

typedef struct {
  OzJob *reading_ahead;
  Opening *ahead; /* its result, or NULL */
} Opener;

static Opener *get_opener(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), KEY);
}

static void opening_clear(gpointer data) {
  Opening *opening = data;
  g_free(opening->path);
  g_clear_pointer(&opening->review, oz_review_file_free);
}

static void opening_unref(gpointer data) {
  g_rc_box_release_full(data, opening_clear);
}

static Opening *opening_new(OzFeatureHost *host, const char *path) {
  Opening *opening = g_rc_box_new(Opening);
  *opening = (Opening){.host = host, .path = g_strdup(path)};
  return opening;
}

static void load_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Opening *opening = data;
  if (opening->review == NULL)
    opening->review = oz_review_file_read(opening->path, error);
  if (opening->review != NULL)
    oz_review_file_load(opening->review, oz_job_get_own_progress(), cancellable, error);
}

static void loaded_cb(gpointer host, gpointer data, const GError *error);

static const OzJobKind loading_kind = {load_worker, loaded_cb, opening_unref};

static void go_on_loading(Opening *opening) {
  OzFeatureHost *host = opening->host;
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->opening, _("Opening…"),
                                 &loading_kind, host, g_rc_box_acquire(opening));
}

/* Putting it on view */

static OzDocument *make_document(OzReviewFile *review, gboolean is_prior) {
  g_autofree char *folder = oz_journal_get_folder();
  return oz_review_file_make_document(review, is_prior, oz_journal_file_new(folder));
}

static void install_cases(OzFeatureHost *host, OzReviewFile *review) {
  OzState *state = oz_feature_host_get_state(host);
  const OzReviewPart *prior = oz_review_file_get_scan(review, TRUE);
  const OzAlignment alignment = oz_review_file_get_alignment(review);
  oz_feature_host_set_document(host, make_document(review, FALSE),
                               oz_review_file_get_scan(review, FALSE)->contrast);
  if (review->cohort != NULL)
    oz_feature_host_join_cohort(host, review->cohort);
  if (prior != NULL)
    oz_state_set_prior(state, make_document(review, TRUE), prior->contrast, &alignment);
  oz_view_place_apply(state, review->view);
}

static void install_step(OzFeatureHost *host, gpointer data) {
  Opening *opening = data;
  /* The user may just have saved this very review, when asked about unsaved work. */
  if (!oz_file_stamp_equal(opening->review->stamp, oz_file_stamp_take(opening->path))) {
    opening->is_wanted = TRUE;
    g_clear_pointer(&opening->review, oz_review_file_free);
    go_on_loading(opening);
    return;
  }
  oz_review_save_adopt(host, opening->review, install_cases);
  /* Its layers are the case's now, and must not wait for a worker to let them go. */
  g_clear_pointer(&opening->review, oz_review_file_free);
  if (opening->opened != NULL)
    opening->opened(host, NULL);
  oz_feature_host_update(host);
  oz_feature_host_focus_viewer(host);
}

/* Problems */

static const char *describe_part(const OzReviewPart *part) {
  static const char *const sentences[][2] = {
      [OZ_REVIEW_PART_SCAN] = {N_("This is the review’s scan."), N_("This is the review’s prior.")},
      [OZ_REVIEW_PART_FUSED] = {N_("This is the fused image."),
                                N_("This is the prior’s fused image.")},
      [OZ_REVIEW_PART_MASK] = {N_("This is a mask."), N_("This is a mask of the prior.")},
      [OZ_REVIEW_PART_TRUTH] = {N_("This is the ground truth."),
                                N_("This is the prior’s ground truth.")},
  };
  return _(sentences[part->kind][part->is_prior]);
}

static char *describe_problem(const OzReviewPart *part) {
  g_autofree char *cause = g_utf8_make_valid(part->problem->message, -1);
  const gboolean is_scan = part->kind == OZ_REVIEW_PART_SCAN || part->kind == OZ_REVIEW_PART_FUSED;
  return g_strconcat(cause, ".\n\n", describe_part(part), part->is_changed && is_scan ? " " : NULL,
                     _("If it is another scan now, the measurements and the registration do not "
                       "fit it."),
                     NULL);
}

static void ask_about_problem(Opening *opening);

static void located_cb(gpointer data, const char *path, OzFileChooser *chooser) {
  Opening *opening = data;
  if (path == NULL) {
    ask_about_problem(opening);
    return;
  }
  oz_review_file_relocate(opening->review, oz_review_file_find_problem(opening->review), path);
  go_on_loading(opening);
}

static void locate(Opening *opening, const OzReviewPart *part) {
  OzFileChooser *chooser = oz_feature_host_new_chooser(
      opening->host, part->is_folder ? _("Locate the Folder") : _("Locate the File"),
      part->is_folder ? OZ_CHOOSE_FOLDER : OZ_CHOOSE_FILE, opening->path, located_cb, opening);
  g_object_set_data_full(G_OBJECT(chooser), "opening", g_rc_box_acquire(opening), opening_unref);
  oz_file_chooser_present(chooser);
}

static void answered_cb(Opening *opening, const char *response) {
  OzReviewPart *part = oz_review_file_find_problem(opening->review);
  if (g_str_equal(response, "locate")) {
    locate(opening, part);
  } else if (g_str_equal(response, "accept")) {
    oz_review_file_accept(opening->review, part);
    go_on_loading(opening);
  } else if (g_str_equal(response, "leave-out")) {
    oz_review_file_leave_out(opening->review, part);
    go_on_loading(opening);
  }
}

static void ask_about_problem(Opening *opening) {
  const OzReviewPart *part = oz_review_file_find_problem(opening->review);
  const char *heading = _("A File of the Review Cannot Be Read");
  if (part->is_changed)
    heading = _("A File of the Review Has Changed");
  else if (g_error_matches(part->problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    heading = _("A File of the Review Is Missing");
  g_autofree char *body = describe_problem(part);
  OzAlert *question = oz_feature_host_new_question(opening->host, heading, body);
  if (part != oz_review_file_get_scan(opening->review, FALSE))
    oz_alert_add_response(question, "leave-out", _("Open _Without It"));
  oz_alert_add_response(question, "locate", _("_Locate…"));
  if (part->is_changed)
    oz_alert_add_response(question, "accept", _("_Use It as It Is"));
  oz_alert_set_default_response(question, part->is_changed ? "cancel" : "locate");
  g_object_set_data_full(G_OBJECT(question), "opening", g_rc_box_acquire(opening), opening_unref);
  g_signal_connect_swapped(question, "response", G_CALLBACK(answered_cb), opening);
  oz_alert_present(question);
}

/* Nobody is asked before an audience. What is in doubt stays out, and the message waits. */
static void pass_over_problem(Opening *opening) {
  OzReviewPart *part = oz_review_file_find_problem(opening->review);
  const gboolean is_needed = part == oz_review_file_get_scan(opening->review, FALSE);
  g_autofree char *body = describe_problem(part);
  oz_feature_host_show_error(
      opening->host, is_needed ? _("Could Not Open the Review") : _("A File Was Left Out"), body);
  if (is_needed)
    return;
  oz_review_file_leave_out(opening->review, part);
  go_on_loading(opening);
}

static void present(Opening *opening) {
  if (oz_review_file_find_problem(opening->review) == NULL)
    oz_feature_host_guard_unsaved(
        opening->host, (OzPendingAction){install_step, g_rc_box_acquire(opening), opening_unref});
  else if (oz_state_get_presenting(oz_feature_host_get_state(opening->host)))
    pass_over_problem(opening);
  else
    ask_about_problem(opening);
}

static void loaded_cb(gpointer host, gpointer data, const GError *error) {
  Opening *opening = data;
  if (!opening->is_wanted)
    get_opener(host)->ahead = error == NULL ? g_rc_box_acquire(opening) : NULL;
  else if (error != NULL)
    oz_feature_host_show_error(host, _("Could Not Open the Review"), error->message);
  else
    present(opening);
  oz_feature_host_update(host);
}

/* Starting, and reading ahead */

/* What a slot's job is opening, or NULL. */
static Opening *find_opening(const OzJob *job) {
  return job != NULL && oz_job_is(job, &loading_kind) ? oz_job_get_data(job) : NULL;
}

static gboolean is_for(const Opening *opening, const char *path) {
  return opening != NULL && g_strcmp0(opening->path, path) == 0;
}

static gboolean is_ready(const Opener *self, const char *path) {
  return is_for(self->ahead, path) && oz_review_file_find_problem(self->ahead->review) == NULL &&
         oz_file_stamp_equal(self->ahead->review->stamp, oz_file_stamp_take(path));
}

static void drop_ahead(OzFeatureHost *host) {
  Opener *self = get_opener(host);
  oz_job_cancel(&self->reading_ahead);
  if (self->ahead == NULL)
    return;
  oz_job_discard(g_steal_pointer(&self->ahead->review), (GDestroyNotify)oz_review_file_free);
  g_clear_pointer(&self->ahead, opening_unref);
}

void oz_review_open_read_ahead(OzFeatureHost *host, const char *path) {
  Opener *self = get_opener(host);
  if (is_ready(self, path) || is_for(find_opening(self->reading_ahead), path))
    return;
  drop_ahead(host);
  if (path != NULL)
    oz_job_start(&self->reading_ahead, &loading_kind, host, opening_new(host, path));
}

gboolean oz_review_open_is_read_ahead(OzFeatureHost *host) {
  return get_opener(host)->ahead != NULL;
}

void oz_review_open_cancel(OzFeatureHost *host) {
  if (find_opening(oz_feature_host_get_jobs(host)->opening) != NULL)
    oz_job_cancel(&oz_feature_host_get_jobs(host)->opening);
  oz_unsaved_withdraw_pending(host, install_step);
}

void oz_review_open(OzFeatureHost *host, const char *path, OzPendingFunc opened) {
  Opener *self = get_opener(host);
  OzJob **slot = &oz_feature_host_get_jobs(host)->opening;
  oz_unsaved_withdraw_pending(host, install_step);
  if (is_ready(self, path)) {
    Opening *opening = g_steal_pointer(&self->ahead);
    opening->opened = opened;
    oz_job_cancel(slot);
    oz_feature_host_guard_unsaved(host, (OzPendingAction){install_step, opening, opening_unref});
    return;
  }
  if (is_for(find_opening(self->reading_ahead), path)) {
    oz_job_move(&self->reading_ahead, slot);
  } else if (!is_for(find_opening(*slot), path)) {
    drop_ahead(host);
    oz_job_start(slot, &loading_kind, host, opening_new(host, path));
  }
  find_opening(*slot)->is_wanted = TRUE;
  find_opening(*slot)->opened = opened;
  oz_job_set_title(*slot, _("Opening…"));
  oz_feature_host_update(host);
}

void oz_review_open_attach(OzFeatureHost *host) {
  g_object_set_data_full(G_OBJECT(host), KEY, g_new0(Opener, 1), g_free);
  g_signal_connect(host, "closing", G_CALLBACK(drop_ahead), NULL);
}
