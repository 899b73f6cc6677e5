/* Who the user is, and what others have done to the open case. */
#include <glib/gi18n.h>

#include "engine/cohort/oz-annotator.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define LOOK_INTERVAL_S 5
#define MOST_HISTORY_LINES 200

char *oz_cohort_view_format_time(gint64 time) {
  g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time / G_USEC_PER_SEC);
  return local != NULL && time > 0 ? g_date_time_format(local, "%Y-%m-%d %H:%M") : g_strdup("");
}

const char *oz_cohort_view_name_decision(OzReviewDecision decision) {
  static const char *const words[OZ_N_REVIEW_DECISIONS] = {N_("Removed the mark"), N_("Accepted"),
                                                           N_("Corrected"), N_("Flagged")};
  return _(words[decision]);
}

/* The user's name */

static void name_given_cb(OzCohortView *self, const char *response, OzAlert *question) {
  g_autoptr(GError) error = NULL;
  oz_cohort_view_store_comment(self);
  if (!oz_annotator_set_name(
          gtk_editable_get_text(GTK_EDITABLE(oz_alert_get_extra_child(question))), &error))
    oz_feature_host_show_error(self->host, _("Could Not Keep the Name"), error->message);
  if (self->current != NULL)
    oz_review_case_direct_corrections(self->review_case, self->worklist,
                                      oz_feature_host_get_case(self->host));
  oz_cohort_view_drop_preloaded(self);
  oz_cohort_view_update(self);
}

static void ask_name_cb(gpointer data) {
  OzCohortView *self = data;
  gtk_menu_button_popdown(oz_cohort_view_get(self, "history_button"));
  OzAlert *question = oz_feature_host_new_question(
      self->host, _("Your Name"),
      _("It is stored with your corrections, marks and comments, and keeps them apart from those "
        "of everyone else who works in a folder."));
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", oz_annotator_get_name(),
                                  "activates-default", TRUE, "max-length", 40, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Your Name"), -1);
  oz_alert_set_extra_child(question, entry);
  oz_alert_add_response(question, "set", _("_Use This Name"));
  oz_alert_mark_suggested(question, "set");
  oz_alert_set_default_response(question, "set");
  g_signal_connect_swapped(question, "response::set", G_CALLBACK(name_given_cb), self);
  oz_alert_present(question);
  gtk_widget_grab_focus(entry);
}

/* The history */

static char *describe_change(const OzCohortView *self, const OzWorklistChange *change) {
  const gboolean is_consensus = g_strcmp0(change->place, OZ_RESULTS_CONSENSUS) == 0;
  if (change->correction != 0)
    return g_strdup(is_consensus ? _("Saved the consensus") : _("Saved a correction"));
  if (change->decision == OZ_CASE_ACCEPTED && is_consensus)
    return g_strdup(_("Approved the consensus"));
  if (change->sets_decision)
    return g_strdup(oz_cohort_view_name_decision(change->decision));
  if (change->comment == NULL || *change->comment == '\0')
    return NULL;
  return oz_cohort_view_hides_identity(self) ? g_strdup(_("Has a comment"))
                                             : g_strdup_printf(_("“%s”"), change->comment);
}

static char *add_author(const OzCohortView *self, const OzWorklistChange *change,
                        const char *what) {
  if (oz_cohort_view_hides_identity(self))
    return g_strdup(what);
  g_autofree char *time = oz_cohort_view_format_time(change->time);
  return g_strdup_printf("%s%s%s: %s", oz_annotator_describe(change->author),
                         *time != '\0' ? ", " : "", time, what);
}

/* A comment is stored at each pause in typing, and only its last form is of interest. */
static gboolean is_draft(const OzReview *review, guint i) {
  const OzWorklistChange *change = review->changes->pdata[i];
  const OzWorklistChange *next =
      i + 1 < review->changes->len ? review->changes->pdata[i + 1] : NULL;
  return change->comment != NULL && next != NULL && next->comment != NULL &&
         g_str_equal(change->author, next->author) &&
         g_str_has_prefix(next->comment, change->comment);
}

static gboolean is_others_news(const OzCohortView *self, const OzReview *review,
                               const OzWorklistChange *change) {
  return !g_str_equal(change->author, oz_worklist_get_author(self->worklist)) &&
         (oz_review_is_last(review, change, OZ_REVIEW_COMMENT) ||
          (change->decision != OZ_CASE_UNREVIEWED &&
           oz_review_is_last(review, change, OZ_REVIEW_DECISION)));
}

static void show_history(OzCohortView *self) {
  const OzReview *review = oz_worklist_get_review(self->worklist, self->current, self->scan_id);
  g_autoptr(GString) history = g_string_new(NULL), others = g_string_new(NULL);
  for (guint i = oz_review_count_changes(review), n_lines = 0;
       i-- > 0 && n_lines < MOST_HISTORY_LINES;) {
    const OzWorklistChange *change = review->changes->pdata[i];
    g_autofree char *what = is_draft(review, i) ? NULL : describe_change(self, change);
    if (what == NULL)
      continue;
    g_autofree char *line = add_author(self, change, what);
    g_string_append_printf(history, "%s%s", n_lines++ > 0 ? "\n" : "", line);
    if (is_others_news(self, review, change))
      g_string_append_printf(others, "%s%s", others->len > 0 ? "  ·  " : "", line);
  }
  gtk_label_set_text(oz_cohort_view_get(self, "history_label"),
                     history->len > 0 ? history->str : _("Nobody has worked on this case yet."));
  g_object_set(oz_cohort_view_get(self, "others_label"), "label", others->str, "visible",
               others->len > 0, NULL);
}

void oz_cohort_view_update_team(OzCohortView *self) {
  const char *name = oz_annotator_get_name();
  const char *label = *name == '\0'                         ? _("Set Your Name…")
                      : oz_cohort_view_hides_identity(self) ? _("Your Name")
                                                            : name;
  gtk_label_set_text(oz_cohort_view_get(self, "name_label"), label);
  if (self->current != NULL)
    show_history(self);
}

/* Others' changes */

typedef struct {
  OzWorklist *former, *newer;
} Looking;

static void looking_free(gpointer data) {
  Looking *looking = data;
  oz_worklist_unref(looking->former);
  g_clear_pointer(&looking->newer, oz_worklist_unref);
  g_free(looking);
}

/* A shared folder that is away for a moment is no reason to interrupt the user. */
static void look_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Looking *looking = data;
  looking->newer = oz_worklist_reload(looking->former, NULL);
  if (looking->newer != NULL && looking->newer->n_changes == looking->former->n_changes)
    g_clear_pointer(&looking->newer, oz_worklist_unref);
}

static void looked_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  Looking *looking = data;
  if (looking->newer == NULL || self->worklist != looking->former)
    return;
  oz_cohort_view_take_worklist(self, g_steal_pointer(&looking->newer), FALSE);
  oz_cohort_view_update(self);
}

void oz_cohort_view_look_for_changes(OzCohortView *self) {
  static const OzJobKind kind = {look_worker, looked_cb, looking_free};
  if (self->looking != NULL)
    return;
  Looking *looking = g_new(Looking, 1);
  *looking = (Looking){oz_worklist_ref(self->worklist), NULL};
  oz_job_start(&self->looking, &kind, self, looking);
}

static gboolean look_cb(gpointer self) {
  oz_cohort_view_look_for_changes(self);
  return G_SOURCE_CONTINUE;
}

/* A file monitor would not hear of what other machines write. */
void oz_cohort_view_watch_team(OzCohortView *self, gboolean watches) {
  oz_job_cancel(&self->looking);
  g_clear_handle_id(&self->look_timer, g_source_remove);
  if (watches)
    self->look_timer = g_timeout_add_seconds(LOOK_INTERVAL_S, look_cb, self);
}

static gboolean can_ask_name(gpointer data) {
  OzCohortView *self = data;
  return self->cohort != NULL && !oz_cohort_view_hides_identity(self) &&
         oz_feature_host_get_jobs(self->host)->saving == NULL;
}

void oz_cohort_view_init_team(OzCohortView *self) {
  static const OzCommand commands[] = {
      {"set-annotator", N_("Set Your _Name…"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE,
       ask_name_cb, can_ask_name},
  };
  oz_feature_host_add_commands(self->host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
}
