/* Offers the work that a crash has left, one case at a time and the newest first. */
#include <glib/gi18n.h>

#include "engine/edit/oz-recovery.h"
#include "ui/core/oz-state-scans.h"
#include "ui/files/oz-files.h"

#define JOB_KEY "recovery-job"

/* What comes back of one scan. */
typedef struct {
  OzJournalContents *record; /* NULL when there is none, or it cannot be read */
  OzCase *open_case;
  OzContrast contrast;
  gboolean has_place; /* of the last edit */
  int frame, voxel[3];
} Scan;

/* Holds its journals' locks, so that no other copy of the program offers them too. The dialog, the
 * chooser or the job that is at work on it has a reference. */
typedef struct {
  OzFeatureHost *host;
  GPtrArray *files; /* OzJournalFile; the first is on offer, with the second if that is its prior */
  Scan scans[OZ_N_SCAN_ROLES];
  OzScanRole last_changed;
  char *path; /* that the user has chosen: the scan, or a folder for the masks */
  gboolean was_asked_for;

  OzParentCohort *parent; /* or NULL */
  GPtrArray *notes;
} Offer;

static void offer_next(Offer *offer);
static void start_opening(Offer *offer);

static void forget_scans(Offer *offer) {
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    g_clear_pointer(&offer->scans[role].record, oz_journal_contents_free);
    g_clear_pointer(&offer->scans[role].open_case, oz_case_free);
  }
}

static void offer_clear(gpointer data) {
  Offer *offer = data;
  g_clear_pointer(&offer->files, g_ptr_array_unref);
  forget_scans(offer);
  g_free(offer->path);
  g_clear_pointer(&offer->parent, oz_parent_cohort_free);
  g_ptr_array_unref(offer->notes);
}

static void offer_unref(gpointer offer) {
  g_rc_box_release_full(offer, offer_clear);
}

/* The slot of the job that reads a journal or exports its masks. */
static OzJob **get_job(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), JOB_KEY);
}

static void discard(Offer *offer) {
  for (int left = offer->scans[OZ_SCAN_PRIOR].record != NULL ? 2 : 1; left > 0; left--) {
    oz_journal_file_remove(offer->files->pdata[0]);
    g_ptr_array_remove_index(offer->files, 0);
  }
  offer->was_asked_for = FALSE;
  offer_next(offer);
}

/* Paths that the user gives */

static void export_worker(gpointer data, GCancellable *cancellable, GError **error) {
  const Offer *offer = data;
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES && offer->scans[role].record != NULL; role++)
    if (!oz_recovery_export(offer->scans[role].record, offer->path, error))
      return;
}

static void exported_cb(gpointer host, gpointer offer, const GError *error) {
  if (error != NULL) {
    oz_feature_host_show_error(host, _("Could Not Save the Masks"), error->message);
    return;
  }
  oz_feature_host_show_toast(host, _("Saved the recovered masks"));
  discard(offer);
}

static void path_chosen_cb(gpointer data, const char *path, OzFileChooser *chooser) {
  static const OzJobKind exporting = {export_worker, exported_cb, offer_unref};
  Offer *offer = data;
  if (path == NULL)
    return;
  g_free(offer->path);
  offer->path = g_strdup(path);
  if (oz_file_chooser_get_mode(chooser) == OZ_CHOOSE_FILE)
    start_opening(offer);
  else
    oz_job_start(get_job(offer->host), &exporting, offer->host, g_rc_box_acquire(offer));
}

static void choose_path(Offer *offer, const char *title, OzFileChooserMode mode) {
  OzFileChooser *chooser =
      oz_feature_host_new_chooser(offer->host, title, mode, NULL, path_chosen_cb, offer);
  g_object_set_data_full(G_OBJECT(chooser), "offer", g_rc_box_acquire(offer), offer_unref);
  oz_file_chooser_present(chooser);
}

/* Questions. Unlike the window's own, they stay when a case opens behind them. */

static void answered_cb(Offer *offer, const char *response) {
  if (g_str_equal(response, "recover"))
    start_opening(offer);
  else if (g_str_equal(response, "discard"))
    discard(offer);
  else if (g_str_equal(response, "locate"))
    choose_path(offer, _("Find the Scan"), OZ_CHOOSE_FILE);
  else if (g_str_equal(response, "export"))
    choose_path(offer, _("Save the Masks in a Folder"), OZ_CHOOSE_FOLDER);
}

static OzAlert *question_new(Offer *offer, const char *heading, const char *body) {
  OzAlert *question =
      oz_alert_new(GTK_WINDOW(offer->host), oz_feature_host_get_state(offer->host), heading, body);
  oz_alert_add_response(question, "later", _("_Later"));
  oz_alert_add_response(question, "discard", _("_Discard"));
  oz_alert_mark_destructive(question, "discard");
  oz_alert_set_close_response(question, "later");
  oz_alert_set_default_response(question, "later");
  g_object_set_data_full(G_OBJECT(question), "offer", g_rc_box_acquire(offer), offer_unref);
  g_signal_connect_swapped(question, "response", G_CALLBACK(answered_cb), offer);
  return question;
}

static void ask_after_failure(Offer *offer, const GError *error) {
  OzAlert *question = question_new(offer, _("Could Not Recover the Work"), error->message);
  if (offer->scans[OZ_SCAN_CURRENT].record != NULL) {
    oz_alert_add_response(question, "export", _("_Save the Masks…"));
    oz_alert_add_response(question, "locate", _("_Find the Scan…"));
  }
  oz_alert_present(question);
}

static void ask_to_recover(Offer *offer) {
  const OzJournalContents *record = offer->scans[OZ_SCAN_CURRENT].record;
  g_autoptr(GDateTime) time = oz_journal_file_get_time(offer->files->pdata[offer->last_changed]);
  /* Translators: a format for g_date_time_format(). */
  g_autofree char *when = g_date_time_format(time, _("%-d %B %Y at %H:%M"));
  g_autofree char *name = record->path != NULL ? g_filename_display_basename(record->path)
                                               : g_strdup(_("Synthetic Abdomen"));
  g_autofree char *body = g_strdup_printf(
      _("Organza ended before the work on “%s” was saved. It was last changed on %s."), name, when);
  OzAlert *question = question_new(offer, _("Recover Unsaved Work?"), body);
  oz_alert_add_response(question, "recover", _("_Recover"));
  oz_alert_mark_suggested(question, "recover");
  oz_alert_set_default_response(question, "recover");
  oz_alert_present(question);
}

/* Opening */

static gboolean open_scan(Scan *scan, const char *path, GPtrArray *notes, GCancellable *cancellable,
                          GError **error) {
  g_clear_pointer(&scan->open_case, oz_case_free);
  scan->open_case = oz_recovery_open(scan->record, path, notes, cancellable, error);
  if (scan->open_case == NULL)
    return FALSE;
  const OzImage *image = scan->open_case->image;
  scan->contrast = oz_contrast_for_image(image);
  for (guint i = 0; i < scan->record->masks->len; i++) {
    const OzRecordedMask *mask = scan->record->masks->pdata[i];
    if (mask->current && mask->role == OZ_ROLE_MASK)
      scan->has_place =
          oz_recorded_mask_find_last_edit(mask, &image->grid, &scan->frame, scan->voxel);
  }
  if (scan->record->is_torn)
    g_ptr_array_add(notes, g_strdup(_("The journal’s end was incomplete, so the last edits "
                                      "may be missing.")));
  return TRUE;
}

static void open_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Offer *offer = data;
  Scan *current = &offer->scans[OZ_SCAN_CURRENT], *prior = &offer->scans[OZ_SCAN_PRIOR];
  g_autoptr(GError) prior_error = NULL;
  g_ptr_array_set_size(offer->notes, 0);
  if (!open_scan(current, offer->path, offer->notes, cancellable, error))
    return;
  offer->parent = oz_parent_cohort_recover(current->record->cohort, current->open_case,
                                           offer->notes, cancellable);
  /* Its journal then stays, and is offered as a case of its own. */
  if (prior->record != NULL && !open_scan(prior, NULL, offer->notes, cancellable, &prior_error))
    g_ptr_array_add(offer->notes,
                    g_strdup_printf(_("The prior could not be opened, and its work is waiting in "
                                      "the Open menu. %s"),
                                    prior_error->message));
}

static OzDocument *take_document(Offer *offer, OzScanRole role) {
  return oz_document_new(g_steal_pointer(&offer->scans[role].open_case),
                         g_ptr_array_steal_index(offer->files, 0));
}

static void install_step(OzFeatureHost *host, gpointer data) {
  Offer *offer = data;
  OzState *state = oz_feature_host_get_state(host);
  const Scan *current = &offer->scans[OZ_SCAN_CURRENT], *prior = &offer->scans[OZ_SCAN_PRIOR];
  oz_job_cancel(&oz_feature_host_get_jobs(host)->opening);
  oz_feature_host_set_document(host, take_document(offer, OZ_SCAN_CURRENT), current->contrast);
  if (offer->parent != NULL)
    oz_feature_host_join_cohort(host, offer->parent);
  if (prior->open_case != NULL)
    oz_state_set_prior(state, take_document(offer, OZ_SCAN_PRIOR), prior->contrast,
                       &current->record->prior_alignment);
  const OzScanRole last = oz_state_has_prior(state) ? offer->last_changed : OZ_SCAN_CURRENT;
  if (offer->scans[last].has_place) {
    oz_state_set_frame(oz_state_get_scan(state, last), offer->scans[last].frame);
    oz_state_set_crosshair_voxel(oz_state_get_scan(state, last), offer->scans[last].voxel);
  }
  g_ptr_array_add(offer->notes, NULL);
  g_autofree char *notes = g_strjoinv("\n\n", (char **)offer->notes->pdata);
  if (*notes != '\0')
    oz_feature_host_show_error(host, _("Check the Recovered Work"), notes);
  else
    oz_feature_host_show_toast(host, offer->files->len > 0
                                         ? _("Recovered. More work is waiting in the Open menu.")
                                         : _("Recovered, and not saved yet"));
}

static void opened_cb(gpointer host, gpointer offer, const GError *error) {
  oz_feature_host_update(host);
  if (error != NULL)
    ask_after_failure(offer, error);
  else
    oz_feature_host_guard_unsaved(
        host, (OzPendingAction){install_step, g_rc_box_acquire(offer), offer_unref});
}

static void start_opening(Offer *offer) {
  static const OzJobKind kind = {open_worker, opened_cb, offer_unref};
  OzFeatureHost *host = offer->host;
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->opening, _("Recovering…"),
                                 &kind, host, g_rc_box_acquire(offer));
}

/* Looking */

static void read_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Offer *offer = data;
  g_autofree char *folder = oz_journal_get_folder();
  if (offer->files == NULL)
    offer->files = oz_journal_file_find_orphans(folder);
  if (offer->files->len == 0)
    return;
  const OzJournalFile *newest = offer->files->pdata[0];
  offer->scans[OZ_SCAN_CURRENT].record =
      oz_recovery_read_first(offer->files, &offer->scans[OZ_SCAN_PRIOR].record, error);
  offer->last_changed = offer->files->pdata[0] == newest ? OZ_SCAN_CURRENT : OZ_SCAN_PRIOR;
}

static void read_cb(gpointer host, gpointer data, const GError *error) {
  Offer *offer = data;
  if (error != NULL)
    ask_after_failure(offer, error);
  else if (offer->scans[OZ_SCAN_CURRENT].record != NULL)
    ask_to_recover(offer);
  else if (offer->was_asked_for)
    oz_feature_host_show_toast(host, _("There is no work to recover"));
}

static void offer_next(Offer *offer) {
  static const OzJobKind kind = {read_worker, read_cb, offer_unref};
  forget_scans(offer);
  g_clear_pointer(&offer->path, g_free);
  oz_job_start(get_job(offer->host), &kind, offer->host, g_rc_box_acquire(offer));
}

static void look(OzFeatureHost *host, gboolean was_asked_for) {
  Offer *offer = g_rc_box_new0(Offer);
  offer->host = host;
  offer->notes = g_ptr_array_new_with_free_func(g_free);
  offer->was_asked_for = was_asked_for;
  offer_next(offer);
  offer_unref(offer);
}

static void offer_recovery(OzFeatureHost *host) {
  look(host, FALSE);
}

static void recover_cb(gpointer host) {
  look(host, TRUE);
}

void oz_recovery_offer_attach(OzFeatureHost *host) {
  static const OzCommand command = {
      "recover",         N_("Reco_ver Unsaved Work…"), NULL, OZ_MENU_OPEN,
      .run = recover_cb, .needs_no_case = TRUE};
  oz_feature_host_add_commands(host, _("Files"), &command, 1, host);
  oz_feature_host_get_services(host)->offer_recovery = offer_recovery;
  g_object_set_data_full(G_OBJECT(host), JOB_KEY, g_new0(OzJob *, 1), g_free);
  g_signal_connect_swapped(host, "closing", G_CALLBACK(oz_job_cancel), get_job(host));
}
