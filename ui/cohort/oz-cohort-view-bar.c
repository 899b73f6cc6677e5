/* The bar below a cohort's case, where it is marked and commented on. */
#include <glib/gi18n.h>

#include "ui/cohort/oz-cohort-view-private.h"

#define COMMENT_PAUSE_MS 1000

static const char *const buttons[OZ_N_REVIEW_DECISIONS] = {NULL, "accept_button",
                                                           "corrected_button", "flag_button"};

static GtkEditable *get_entry(OzCohortView *self) {
  return oz_cohort_view_get(self, "comment_entry");
}

/* Comments */

/* The entry knows its case, so that text never lands on the next one. */
void oz_cohort_view_store_comment(OzCohortView *self) {
  if (self->comment_timer == 0)
    return;
  g_clear_handle_id(&self->comment_timer, g_source_remove);
  oz_cohort_view_change(
      self, &(OzWorklistChange){.id = g_object_get_data(G_OBJECT(get_entry(self)), "case"),
                                .comment = gtk_editable_get_text(get_entry(self)),
                                .scan_id = self->comment_scan_id});
  oz_cohort_view_update_team(self);
}

static gboolean comment_paused_cb(gpointer self) {
  oz_cohort_view_store_comment(self);
  return G_SOURCE_REMOVE;
}

static void comment_changed_cb(OzCohortView *self) {
  g_clear_handle_id(&self->comment_timer, g_source_remove);
  if (self->current != NULL)
    self->comment_timer = g_timeout_add(COMMENT_PAUSE_MS, comment_paused_cb, self);
}

static void comment_entered_cb(OzCohortView *self) {
  oz_cohort_view_store_comment(self);
  oz_feature_host_focus_viewer(self->host);
}

static gboolean unselect_cb(gpointer entry) {
  if (gtk_editable_get_selection_bounds(entry, NULL, NULL))
    gtk_editable_set_position(entry, -1);
  return G_SOURCE_REMOVE;
}

/* GTK goes on to select all when Tab brings the focus, and the next key would replace it. */
static void comment_focused_cb(GtkEditable *entry) {
  g_idle_add_full(G_PRIORITY_HIGH, unselect_cb, g_object_ref(entry), g_object_unref);
}

/* The user's own. A comment can name anyone. */
static void show_comment(OzCohortView *self) {
  GtkEditable *entry = get_entry(self);
  const gboolean is_hidden = oz_cohort_view_hides_identity(self);
  const char *id = is_hidden ? NULL : self->current;
  const char *author = id != NULL ? oz_worklist_get_author(self->worklist) : NULL;
  if (is_hidden && gtk_widget_get_focus_child(GTK_WIDGET(entry)) != NULL)
    oz_feature_host_focus_viewer(self->host);
  g_object_set(entry, "sensitive", !is_hidden, "placeholder-text",
               is_hidden ? _("Comments are hidden") : _("Comment"), NULL);
  if (g_strcmp0(g_object_get_data(G_OBJECT(entry), "case"), id) == 0 &&
      self->comment_scan_id == self->scan_id &&
      (self->comment_author == author || self->comment_timer != 0))
    return;
  self->comment_scan_id = self->scan_id;
  self->comment_author = author;
  const OzWorklistChange *own =
      id != NULL ? oz_review_find_last(oz_worklist_get_review(self->worklist, id, self->scan_id),
                                       OZ_REVIEW_COMMENT, self->comment_author)
                 : NULL;
  g_object_set_data_full(G_OBJECT(entry), "case", g_strdup(id), g_free);
  g_signal_handlers_block_by_func(entry, comment_changed_cb, self);
  gtk_editable_set_text(entry, own != NULL ? own->comment : "");
  g_signal_handlers_unblock_by_func(entry, comment_changed_cb, self);
}

/* Review decisions */

static OzReviewDecision get_decision(OzCohortView *self) {
  return oz_review_get_decision(
      oz_worklist_get_review(self->worklist, self->current, self->scan_id), self->shown_mask);
}

static void accept_cb(gpointer self) {
  oz_cohort_view_mark(self, OZ_CASE_ACCEPTED);
}

/* Labels that came with a case are corrected in a copy, and saving that marks the case. */
static void corrected_cb(gpointer data) {
  OzCohortView *self = data;
  if (oz_feature_host_get_layer(self->host, OZ_ROLE_MASK) != NULL) {
    oz_cohort_view_mark(self, OZ_CASE_CORRECTED);
    return;
  }
  g_action_group_activate_action(G_ACTION_GROUP(self->host), "copy-truth", NULL);
  oz_feature_host_show_toast(self->host, _("Correct this copy of the labels, and then save it"));
  oz_cohort_view_update_bar(self);
}

static void flag_cb(gpointer self) {
  oz_cohort_view_mark(self, OZ_CASE_FLAGGED);
}

static void remove_mark_cb(gpointer self) {
  oz_cohort_view_mark(self, OZ_CASE_UNREVIEWED);
}

static void comment_cb(gpointer self) {
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(get_entry(self)));
  gtk_editable_set_position(get_entry(self), -1);
}

static gboolean is_shown(gpointer data) {
  OzCohortView *self = data;
  return self->current != NULL && !oz_state_get_presenting(oz_feature_host_get_state(self->host));
}

static gboolean can_comment(gpointer self) {
  return is_shown(self) && !oz_cohort_view_hides_identity(self);
}

static gboolean has_mask(gpointer data) {
  OzFeatureHost *host = ((OzCohortView *)data)->host;
  if (!is_shown(data) || oz_feature_host_get_layer(host, OZ_ROLE_MASK) != NULL)
    return is_shown(data);
  /* Only the case's own truth can stand for it. */
  const OzMaskLayer *truth = oz_feature_host_get_layer(host, OZ_ROLE_TRUTH);
  const OzCohortCase *cohort_case =
      g_hash_table_lookup(((OzCohortView *)data)->cases, ((OzCohortView *)data)->current);
  return truth != NULL && truth->path != NULL && cohort_case != NULL &&
         g_strcmp0(truth->path, oz_cohort_case_get_path(cohort_case, OZ_FILE_TRUTH)) == 0;
}

static gboolean has_mark(gpointer data) {
  const OzCohortView *self = data;
  if (!is_shown(data))
    return FALSE;
  const OzWorklistChange *own =
      oz_review_find_last(oz_worklist_get_review(self->worklist, self->current, self->scan_id),
                          OZ_REVIEW_DECISION, oz_worklist_get_author(self->worklist));
  return own != NULL && own->decision != OZ_CASE_UNREVIEWED;
}

/* The pairing */

static gboolean has_pairing(gpointer data) {
  OzCohortView *self = data;
  const OzMaskLayer *mask = oz_feature_host_get_layer(self->host, OZ_ROLE_MASK);
  return is_shown(self) && !oz_cohort_view_is_segmenting(self) &&
         oz_state_get_comparison(oz_feature_host_get_state(self->host)) != NULL &&
         (self->worklist->settings.model == 0 ||
          g_strcmp0(mask->mask->model, self->worklist->settings.model_id) == 0);
}

static void pair_all_cb(gpointer data) {
  OzCohortView *self = data;
  g_auto(OzCohortSettings) settings = oz_cohort_settings_copy(&self->worklist->settings);
  oz_cohort_settings_pair_like(&settings,
                               oz_state_get_comparison(oz_feature_host_get_state(self->host)));
  oz_cohort_view_rescore(self, &settings);
}

static const OzCommand commands[] = {
    {"accept-case", N_("Mark as Accepted"), "F6", .run = accept_cb, has_mask,
     .needs_finished_edits = TRUE},
    {"mark-corrected", N_("Mark as Corrected"), "F7", .run = corrected_cb, has_mask,
     .needs_finished_edits = TRUE},
    {"flag-case", N_("Flag"), "F8", .run = flag_cb, is_shown, .needs_finished_edits = TRUE},
    {"remove-mark", N_("Remove the Mark"), "<Shift>F8", .run = remove_mark_cb, has_mark},
    {"comment", N_("Comment"), "<Control>k", .run = comment_cb, can_comment},
    {"pair-all", N_("Pair _All Cases Like This One"), NULL, OZ_MENU_TRUTH, .run = pair_all_cb,
     has_pairing},
};

void oz_cohort_view_update_bar(OzCohortView *self) {
  gtk_widget_set_visible(oz_cohort_view_get(self, "case_bar"), is_shown(self));
  gtk_widget_set_visible(oz_cohort_view_get(self, "cohort_button"), self->cohort != NULL);
  gtk_widget_set_visible(oz_cohort_view_get(self, "team_bar"), is_shown(self));
  oz_cohort_view_update_team(self);
  oz_cohort_view_update_agreement(self);
  show_comment(self);
  if (self->current == NULL)
    return;
  g_autofree char *place = g_strdup_printf(
      _("%d of %u"), oz_cohort_view_find_row(self, self->current) + 1, self->cohort->cases->len);
  gtk_label_set_text(oz_cohort_view_get(self, "place_label"), place);
  g_autofree char *name = oz_cohort_view_name_case(self, self->current);
  gtk_label_set_text(oz_cohort_view_get(self, "case_label"), name);
  for (OzReviewDecision decision = OZ_CASE_ACCEPTED; decision < OZ_N_REVIEW_DECISIONS; decision++)
    gtk_toggle_button_set_active(oz_cohort_view_get(self, buttons[decision]),
                                 decision == get_decision(self));
}

static void page_mapped_cb(GtkWidget *page, GtkToggleButton *button) {
  gtk_toggle_button_set_active(button, gtk_widget_get_mapped(page));
}

void oz_cohort_view_init_bar(OzCohortView *self) {
  gpointer page = oz_cohort_view_get(self, "cohort_page"),
           button = oz_cohort_view_get(self, "cohort_button");
  g_signal_connect_object(page, "map", G_CALLBACK(page_mapped_cb), button, G_CONNECT_AFTER);
  g_signal_connect_object(page, "unmap", G_CALLBACK(page_mapped_cb), button, G_CONNECT_AFTER);
  oz_feature_host_add_widget(self->host, OZ_PLACE_HEADER, button);
  oz_feature_host_add_widget(self->host, OZ_PLACE_BELOW_PANES,
                             oz_cohort_view_get(self, "team_bar"));
  oz_feature_host_add_widget(self->host, OZ_PLACE_BELOW_PANES,
                             oz_cohort_view_get(self, "case_bar"));
  oz_feature_host_add_widget(self->host, OZ_PLACE_STATUS_BAR,
                             oz_cohort_view_get(self, "case_progress"));
  oz_feature_host_add_commands(self->host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
  GtkEventController *focus = gtk_event_controller_focus_new();
  g_signal_connect_swapped(focus, "enter", G_CALLBACK(comment_focused_cb), get_entry(self));
  gtk_widget_add_controller(GTK_WIDGET(get_entry(self)), focus);
  g_signal_connect_swapped(get_entry(self), "changed", G_CALLBACK(comment_changed_cb), self);
  g_signal_connect_swapped(get_entry(self), "activate", G_CALLBACK(comment_entered_cb), self);
}
