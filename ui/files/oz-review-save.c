/* Saving the review, and knowing where it belongs. */
#include "ui/files/oz-reviews.h"

#include <glib/gi18n.h>

#include "ui/core/oz-state-scans.h"
#include "ui/files/oz-files.h"

#define KEY "oz-review-save"

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  char *path;          /* or NULL */
  OzFileStamp stamp;   /* of that file, when it was read or written */
  gboolean is_partial; /* it holds parts that were left out */
  gboolean is_adopting;
  OzDigest saved_nudges;
  guint saved_pairings[OZ_N_SCAN_ROLES];

  /* Of the save that is under way. */
  gboolean saves_masks;
  gboolean awaits_mask; /* the user wants the review once the mask on view is written */
  char *mask_path;      /* where that has just been written, or NULL */
  OzDigest nudges;
  guint pairings[OZ_N_SCAN_ROLES];
  OzPendingFunc then;
  OzAlert *question; /* weak */
} Saver;

static Saver *get_saver(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), KEY);
}

static OzCase *get_current_case(Saver *self) {
  return oz_state_get_case(oz_state_get_scan(self->state, OZ_SCAN_CURRENT));
}

static void end_request(Saver *self) {
  self->saves_masks = self->awaits_mask = FALSE;
  self->then = NULL;
  g_clear_pointer(&self->mask_path, g_free);
}

static void remember_file(Saver *self, const OzReviewFile *review) {
  g_free(self->path);
  self->path = g_strdup(review->path);
  self->stamp = review->stamp;
  self->is_partial = oz_review_file_is_partial(review);
}

static OzDigest add_nudge(OzDigest digest, const OzAlignment *alignment) {
  guint64 words[sizeof alignment->transform / sizeof(guint64)];
  memcpy(words, &alignment->transform, sizeof words);
  for (size_t i = 0; alignment->is_nudged && i < G_N_ELEMENTS(words); i++)
    digest = oz_digest_add_number(digest, words[i]);
  return digest;
}

/* Of the alignments that were made by hand, or 0 for none. The others can be computed again. */
static OzDigest digest_nudges(Saver *self) {
  OzDigest digest = 0;
  if (oz_state_has_prior(self->state))
    digest = add_nudge(digest, oz_state_get_prior_alignment(self->state));
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    const OzFusion *fusion = oz_state_get_fusion(oz_state_get_scan(self->state, role));
    if (fusion != NULL)
      digest = add_nudge(digest, &fusion->alignment);
  }
  return digest;
}

gboolean oz_review_save_would_lose_nudge(OzFeatureHost *host) {
  const OzDigest nudges = digest_nudges(get_saver(host));
  return nudges != 0 && nudges != get_saver(host)->saved_nudges;
}

/* 0 unless it was made by hand, for a mask that a review can name. A cohort keeps its own. */
static guint identify_pairing(Saver *self, OzScanRole role) {
  OzState *state = oz_state_get_scan(self->state, role);
  const OzMaskLayer *mask = oz_state_get_layer(state, OZ_ROLE_MASK);
  if (mask == NULL || (mask->path == NULL && !self->saves_masks) ||
      oz_case_get_cohort_folder(oz_state_get_case(state)) != NULL)
    return 0;
  return oz_pairing_choices_identify_by_hand(
      oz_document_get_pairing_choices(oz_state_get_document(state)));
}

gboolean oz_review_save_would_lose_pairing(OzFeatureHost *host, OzScanRole role) {
  const guint pairing = identify_pairing(get_saver(host), role);
  return pairing != 0 && pairing != get_saver(host)->saved_pairings[role];
}

const char *oz_review_save_get_path(OzFeatureHost *host) {
  return get_saver(host)->path;
}

void oz_review_save_adopt(OzFeatureHost *host, OzReviewFile *review,
                          void (*install)(OzFeatureHost *host, OzReviewFile *review)) {
  Saver *self = get_saver(host);
  remember_file(self, review);
  self->is_adopting = TRUE;
  install(host, review);
  self->is_adopting = FALSE;
  self->saved_nudges = digest_nudges(self);
}

void oz_review_save_give_up(OzFeatureHost *host) {
  end_request(get_saver(host));
  oz_unsaved_drop_pending(host);
}

/* Writing */

static void write_worker(gpointer review, GCancellable *cancellable, GError **error) {
  oz_review_file_write(review, error);
}

static void tell_of_saving(Saver *self, gboolean has_saved_masks) {
  g_autofree char *name = g_filename_display_basename(self->path);
  g_autofree char *mask =
      self->mask_path != NULL ? g_filename_display_basename(self->mask_path) : NULL;
  g_autofree char *text = NULL;
  if (has_saved_masks)
    text = g_strdup_printf(_("Saved the masks on view and the review “%s”"), name);
  else if (mask != NULL)
    text = g_strdup_printf(_("Saved “%s” and the review “%s”"), mask, name);
  else
    text = g_strdup_printf(_("Saved the review “%s”"), name);
  oz_feature_host_show_toast(self->host, text);
}

static void written_cb(gpointer owner, gpointer review, const GError *error) {
  Saver *self = owner;
  OzFeatureHost *host = self->host;
  if (error != NULL) {
    oz_review_save_give_up(host);
    oz_feature_host_show_error(host, _("Could Not Save the Review"), error->message);
    oz_feature_host_update(host);
    return;
  }
  if (oz_review_file_get_scan(review, FALSE)->image == get_current_case(self)->image) {
    remember_file(self, review);
    self->saved_nudges = self->nudges;
    memcpy(self->saved_pairings, self->pairings, sizeof self->pairings);
    gboolean has_saved_masks = FALSE;
    for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
      OzState *state = oz_state_get_scan(self->state, role);
      if (oz_state_get_document(state) == NULL)
        continue;
      has_saved_masks |= oz_review_file_finish_saving(review, oz_state_get_document(state));
      oz_state_update_table(state);
    }
    tell_of_saving(self, has_saved_masks);
  }
  const OzPendingFunc then = self->then;
  end_request(self);
  oz_feature_host_update(host);
  if (then != NULL)
    then(host, NULL);
  oz_unsaved_resume_pending(host);
}

static void start_writing(gpointer data, const char *path) {
  static const OzJobKind kind = {write_worker, written_cb, (GDestroyNotify)oz_review_file_free};
  Saver *self = data;
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  OzReviewFile *review = oz_review_file_new(
      path, oz_state_get_document(oz_state_get_scan(self->state, OZ_SCAN_CURRENT)),
      oz_state_get_document(oz_state_get_scan(self->state, OZ_SCAN_PRIOR)),
      oz_state_get_prior_alignment(self->state), oz_view_place_take(self->state),
      self->saves_masks);
  self->nudges = digest_nudges(self);
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++)
    self->pairings[role] = identify_pairing(self, role);
  oz_unsaved_withdraw_question(self->host);
  oz_job_start(&oz_feature_host_get_jobs(self->host)->saving, &kind, self, review);
  oz_feature_host_update(self->host);
}

/* Choosing its place */

static void ask_to_replace(Saver *self, const char *path, const char *body);

static void path_chosen_cb(gpointer data, const char *typed, OzFileChooser *chooser) {
  Saver *self = data;
  if (typed == NULL) {
    oz_review_save_give_up(self->host);
    return;
  }
  const gboolean is_complete = oz_review_format_has_suffix(typed, OZ_REVIEW_SUFFIX);
  g_autofree char *path = g_strconcat(typed, is_complete ? "" : OZ_REVIEW_SUFFIX, NULL);
  /* The chooser has asked about the name as typed, but not about a completed one. */
  if (is_complete || !g_file_test(path, G_FILE_TEST_EXISTS)) {
    start_writing(self, path);
    return;
  }
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *body = g_strdup_printf(_("“%s” already exists."), name);
  ask_to_replace(self, path, body);
}

static void choose_path(Saver *self) {
  const OzCase *open_case = get_current_case(self);
  g_autofree char *suggestion =
      oz_review_file_suggest_path(open_case, self->path != NULL ? self->path : open_case->path);
  OzFileChooser *chooser = oz_feature_host_new_chooser(
      self->host, _("Save the Review"), OZ_CHOOSE_TARGET, suggestion, path_chosen_cb, self);
  oz_file_chooser_add_filter(chooser, _("Reviews"), &OZ_REVIEW_SUFFIX[1]);
  oz_file_chooser_present(chooser);
}

static void replace_answered_cb(Saver *self, const char *response, GObject *question) {
  if (g_str_equal(response, "replace"))
    start_writing(self, g_object_get_data(question, "path"));
  else if (g_str_equal(response, "elsewhere"))
    choose_path(self);
  else
    oz_review_save_give_up(self->host);
}

static void ask_to_replace(Saver *self, const char *path, const char *body) {
  oz_feature_host_withdraw_question(self->host, self->question);
  OzAlert *question = oz_feature_host_new_question(self->host, _("Replace the Review?"), body);
  oz_alert_add_response(question, "elsewhere", _("Save _As…"));
  oz_alert_add_response(question, "replace", _("_Replace"));
  oz_alert_mark_destructive(question, "replace");
  g_object_set_data_full(G_OBJECT(question), "path", g_strdup(path), g_free);
  g_signal_connect_swapped(question, "response", G_CALLBACK(replace_answered_cb), self);
  g_set_weak_pointer(&self->question, question);
  oz_alert_present(question);
}

/* What saving to the review's own file would destroy, or NULL. */
static const char *find_risk(const Saver *self) {
  if (!g_file_test(self->path, G_FILE_TEST_EXISTS))
    return NULL;
  if (!oz_file_stamp_equal(self->stamp, oz_file_stamp_take(self->path)))
    return _("The review has changed on disk since it was opened or saved here. Saving there "
             "destroys those changes.");
  if (self->is_partial)
    return _("Some of the review’s files were left out when it was opened. Saving there drops them "
             "from it, with all that was measured on a scan among them.");
  return NULL;
}

static void save_to_own_place(Saver *self) {
  if (self->path == NULL)
    choose_path(self);
  else if (find_risk(self) != NULL)
    ask_to_replace(self, self->path, find_risk(self));
  else
    start_writing(self, self->path);
}

/* What is saved when */

static gboolean is_in_cohort(Saver *self) {
  return oz_case_get_cohort_folder(get_current_case(self)) != NULL;
}

/* A cohort keeps its cases' masks and pairing itself. */
static gboolean needs_review(Saver *self) {
  const OzCase *open_case = get_current_case(self);
  return !is_in_cohort(self) || self->path != NULL || self->then != NULL ||
         open_case->fusion != NULL || oz_state_has_prior(self->state) ||
         !oz_findings_is_empty(open_case->findings);
}

/* In a cohort, saving an unchanged mask makes it the user's correction. */
static gboolean needs_writing(Saver *self, const OzMaskLayer *layer) {
  if (layer == NULL)
    return FALSE;
  if (oz_case_get_cohort_folder(oz_state_get_case(self->state)) != NULL)
    return layer->unsaved || (self->then == NULL && !needs_review(self));
  /* A bookmark is no order to replace the mask's file, so the review keeps the changes. */
  if (self->then != NULL && layer->unsaved && layer->path != NULL)
    return FALSE;
  return layer->unsaved || layer->path == NULL ||
         !oz_file_stamp_equal(layer->stamp, oz_file_stamp_take(layer->path));
}

gboolean oz_review_save_all_is_enabled(OzFeatureHost *host) {
  return oz_feature_host_get_jobs(host)->saving == NULL &&
         (oz_feature_host_get_layer(host, OZ_ROLE_MASK) != NULL || needs_review(get_saver(host)));
}

void oz_review_save_all(OzFeatureHost *host, OzPendingFunc then) {
  Saver *self = get_saver(host);
  OzMaskLayer *layer = oz_feature_host_get_layer(host, OZ_ROLE_MASK);
  end_request(self);
  self->saves_masks = TRUE;
  self->then = then;
  self->awaits_mask = needs_writing(self, layer);
  if (self->awaits_mask)
    oz_save_mask(host, layer);
  else
    save_to_own_place(self);
}

void oz_review_save_alone(OzFeatureHost *host) {
  end_request(get_saver(host));
  save_to_own_place(get_saver(host));
}

gboolean oz_review_save_follow_mask(OzFeatureHost *host, const char *mask_path) {
  Saver *self = get_saver(host);
  /* After a mask alone, a review is only brought up to date with where that now is. */
  const gboolean goes_on =
      self->awaits_mask ? needs_review(self) : self->path != NULL && find_risk(self) == NULL;
  if (!goes_on || !self->awaits_mask)
    end_request(self);
  if (!goes_on)
    return FALSE;
  self->awaits_mask = FALSE;
  self->mask_path = g_strdup(mask_path);
  /* A cohort's results may be for others' eyes, and a review's paths can spell a name. */
  if (self->path != NULL || is_in_cohort(self)) {
    save_to_own_place(self);
    return TRUE;
  }
  g_autofree char *path = oz_review_file_suggest_path(get_current_case(self), mask_path);
  start_writing(self, path);
  return TRUE;
}

/* Joining the window */

static void save_as_cb(gpointer data) {
  Saver *self = data;
  end_request(self);
  self->saves_masks = TRUE;
  choose_path(self);
}

static gboolean can_save_cb(gpointer data) {
  return oz_feature_host_get_jobs(((Saver *)data)->host)->saving == NULL;
}

static void case_changed_cb(Saver *self) {
  end_request(self);
  if (!self->is_adopting && !oz_state_is_swapping(self->state))
    g_clear_pointer(&self->path, g_free);
}

static void saver_free(gpointer data) {
  Saver *self = data;
  g_signal_handlers_disconnect_by_data(self->state, self);
  g_clear_weak_pointer(&self->question);
  end_request(self);
  g_free(self->path);
  g_free(self);
}

void oz_review_save_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"save-review-as", N_("Save the _Review As…"), NULL, OZ_MENU_SAVE, .run = save_as_cb,
       can_save_cb, .needs_finished_edits = TRUE},
  };
  Saver *self = g_new(Saver, 1);
  *self = (Saver){.host = host, .state = oz_feature_host_get_state(host)};
  g_object_set_data_full(G_OBJECT(host), KEY, self, saver_free);
  oz_feature_host_add_commands(host, _("Files"), commands, G_N_ELEMENTS(commands), self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
}
