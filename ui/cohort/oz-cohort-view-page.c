/* The cohort's page, around its list and its plot. */
#include <glib/gi18n.h>

#include "engine/segment/oz-input-check.h"
#include "ui/cohort/oz-box-plot.h"
#include "ui/cohort/oz-cohort-view-private.h"
#include "ui/core/oz-services.h"

#define MOST_STRAYS_SHOWN 30

/* In the order of the choice. */
static const int figures[] = {OZ_FIGURE_DICE, OZ_FIGURE_HD95, OZ_FIGURE_PRECISION,
                              OZ_FIGURE_RECALL};

/* The model */

static const OzModel *get_model(OzCohortView *self) {
  const guint place = gtk_drop_down_get_selected(oz_cohort_view_get(self, "cohort_model"));
  return oz_listed_models_get(oz_feature_host_get_models(self->host), place);
}

static void model_chosen_cb(OzCohortView *self) {
  self->model_named = self->cohort != NULL;
}

/* The one that was run last, or else one that suits the first scan. */
void oz_cohort_view_suggest_model(OzCohortView *self, const OzImage *image) {
  const GPtrArray *models = oz_feature_host_get_models(self->host)->models;
  if (self->model_named)
    return;
  int place = oz_model_suggest(models, image);
  for (guint i = 0; i < models->len; i++)
    if (g_strcmp0(oz_model_get_card(models->pdata[i])->id, self->worklist->settings.model_id) == 0)
      place = (int)i;
  if (place >= 0)
    gtk_drop_down_set_selected(oz_cohort_view_get(self, "cohort_model"), place);
  self->model_named = place >= 0;
}

/* Showing */

static char *describe_scores(const OzCohortView *self) {
  const OzCohortSettings *settings = &self->worklist->settings;
  const OzSampleStats dice = oz_summary_row_get_stats(&self->summary->mean, OZ_FIGURE_DICE);
  g_autofree char *counts = oz_summary_describe_counts(self->summary);
  g_autofree char *model =
      g_utf8_make_valid(settings->model_id != NULL ? settings->model_id : "", -1);
  GString *text = g_string_new(NULL);
  if (dice.count > 1)
    g_string_printf(text, _("Mean Dice %.3f (95%% CI %.3f–%.3f)."), dice.mean, dice.ci_low,
                    dice.ci_high);
  g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", counts);
  if (settings->model != 0)
    /* Translators: %s is a model. */
    g_string_append_printf(g_string_append_c(text, ' '),
                           _("The scores are those of %s, before any correction."), model);
  return g_string_free(text, FALSE);
}

static void show_strays(OzCohortView *self) {
  const GPtrArray *strays = self->cohort->strays;
  g_autoptr(GString) lines = g_string_new(NULL);
  for (guint i = 0; i < MIN(strays->len, MOST_STRAYS_SHOWN); i++)
    g_string_append_printf(lines, "%s%s", i > 0 ? "\n" : "", (char *)strays->pdata[i]);
  g_autofree char *label =
      g_strdup_printf(ngettext("%u File Left Out", "%u Files Left Out", strays->len), strays->len);
  g_object_set(oz_cohort_view_get(self, "stray_button"), "visible", strays->len > 0, "label", label,
               NULL);
  if (strays->len > MOST_STRAYS_SHOWN)
    g_string_append(lines, "\n…");
  g_autofree char *text = oz_state_redact(oz_feature_host_get_state(self->host), lines->str);
  gtk_label_set_text(oz_cohort_view_get(self, "stray_label"), text);
}

static void show_progress(OzCohortView *self) {
  const GPtrArray *cases = self->cohort->cases;
  guint counts[OZ_N_REVIEW_DECISIONS] = {0};
  for (guint i = 0; i < cases->len; i++)
    counts[oz_cohort_view_get_decision(self, ((const OzCohortCase *)cases->pdata[i])->id)]++;
  const guint n_reviewed = cases->len - counts[OZ_CASE_UNREVIEWED];
  g_autofree char *text = g_strdup_printf(
      _("Reviewed %u of %u. Accepted: %u. Corrected: %u. Flagged: %u."), n_reviewed, cases->len,
      counts[OZ_CASE_ACCEPTED], counts[OZ_CASE_CORRECTED], counts[OZ_CASE_FLAGGED]);
  gtk_label_set_text(oz_cohort_view_get(self, "review_label"), text);
  gtk_progress_bar_set_fraction(oz_cohort_view_get(self, "review_progress"),
                                (double)n_reviewed / cases->len);
}

/* The summary, which for thousands of cases would stall the window. */

typedef struct {
  OzCohort *cohort;
  GPtrArray *results;
  OzSummary *summary;
} Summarising;

static void summarising_free(gpointer data) {
  Summarising *summarising = data;
  g_ptr_array_unref(summarising->results);
  oz_cohort_unref(summarising->cohort);
  g_clear_pointer(&summarising->summary, oz_summary_free);
  g_free(summarising);
}

static void summarise_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Summarising *summarising = data;
  summarising->summary = oz_summary_new(summarising->results);
}

static void show_plot(OzCohortView *self) {
  guint current = G_MAXUINT;
  if (self->current != NULL)
    g_ptr_array_find(self->summarised->cases, g_hash_table_lookup(self->cases, self->current),
                     &current);
  oz_box_plot_set(OZ_BOX_PLOT(self->plot), self->summary, self->summarised,
                  figures[gtk_drop_down_get_selected(oz_cohort_view_get(self, "figure_choice"))],
                  current);
  /* Until there are scores, the room goes to the names of the paired files. */
  gtk_widget_set_visible(oz_cohort_view_get(self, "plot_scroller"), self->summary->rows->len > 0);
  gtk_widget_set_visible(oz_cohort_view_get(self, "figure_choice"), self->summary->rows->len > 0);
  g_autofree char *scores = describe_scores(self);
  gtk_label_set_text(oz_cohort_view_get(self, "scores_label"), scores);
}

/* Takes `summary`. */
static void set_summary(OzCohortView *self, OzSummary *summary, OzCohort *cohort) {
  if (self->summary != NULL)
    oz_job_discard(self->summary, (GDestroyNotify)oz_summary_free);
  g_clear_pointer(&self->summarised, oz_cohort_unref);
  self->summary = summary;
  self->summarised = oz_cohort_ref(cohort);
  show_plot(self);
}

static void summarise(OzCohortView *self);

static void summarised_cb(gpointer owner, gpointer data, const GError *error) {
  Summarising *summarising = data;
  set_summary(owner, g_steal_pointer(&summarising->summary), summarising->cohort);
  summarise(owner);
}

static void summarise(OzCohortView *self) {
  static const OzJobKind kind = {summarise_worker, summarised_cb, summarising_free};
  if (!self->has_new_results || self->summarising != NULL)
    return;
  self->has_new_results = FALSE;
  Summarising *summarising = g_new(Summarising, 1);
  *summarising =
      (Summarising){oz_cohort_ref(self->cohort), oz_cohort_view_list_results(self), NULL};
  oz_job_start(&self->summarising, &kind, self, summarising);
}

void oz_cohort_view_update_page(OzCohortView *self) {
  if (self->cohort == NULL || oz_feature_host_get_folder_page(self->host) != self->page)
    return;
  if (self->summarised == NULL) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_ptr_array_set_size(none, (int)self->cohort->cases->len);
    set_summary(self, oz_summary_new(none), self->cohort);
  }
  summarise(self);
  /* A new summary is about to take the place of this one. */
  if (self->summarising == NULL)
    show_plot(self);
  show_progress(self);
  oz_box_plot_set_hide_identity(OZ_BOX_PLOT(self->plot), oz_cohort_view_hides_identity(self));

  g_autofree char *folder = g_filename_display_name(self->worklist->folder);
  g_autofree char *place = g_strdup_printf(_("Masks, marks and tables go to %s"), folder);
  if (oz_cohort_view_hides_identity(self))
    g_object_set(oz_cohort_view_get(self, "results_label"), "label", "", "tooltip-text", NULL,
                 NULL);
  else
    g_object_set(oz_cohort_view_get(self, "results_label"), "label", place, "tooltip-text", folder,
                 NULL);
  gtk_widget_set_visible(oz_cohort_view_get(self, "segment_all_button"),
                         !oz_cohort_view_is_segmenting(self));
  gtk_widget_set_visible(oz_cohort_view_get(self, "stop_button"),
                         oz_cohort_view_is_segmenting(self));
  gtk_widget_set_sensitive(oz_cohort_view_get(self, "cohort_model"),
                           !oz_cohort_view_is_segmenting(self));
  show_strays(self);
  oz_cohort_view_update_table(self);
}

void oz_cohort_view_show_page(OzCohortView *self) {
  char *const *folders = self->worklist->settings.source.folders;
  GtkWidget *list = oz_cohort_view_get(self, "case_list");
  oz_cohort_view_store_comment(self);
  oz_feature_host_show_folder_page(
      self->host, self->page,
      folders[folders[OZ_FILE_SCAN] != NULL ? OZ_FILE_SCAN : OZ_FILE_TRUTH]);
  oz_cohort_view_update(self);
  const guint place = MAX(oz_cohort_view_find_row(self, self->current), 0);
  gtk_single_selection_set_selected(self->rows, place);
  gtk_widget_grab_focus(list);
  gtk_widget_activate_action(gtk_widget_get_last_child(list), "list.scroll-to-item", "u", place);
}

static void point_activated_cb(OzCohortView *self, const char *id, const char *structure) {
  oz_cohort_view_open_case(self, id, structure);
}

/* Commands */

static gboolean has_cohort(gpointer data) {
  return ((OzCohortView *)data)->cohort != NULL;
}

static gboolean can_segment(gpointer data) {
  OzCohortView *self = data;
  return has_cohort(self) && self->worklist->settings.source.folders[OZ_FILE_SCAN] != NULL &&
         get_model(self) != NULL;
}

static void segment_all_cb(gpointer data) {
  ((OzCohortView *)data)->model_named = TRUE;
  oz_cohort_view_segment_all(data, get_model(data));
}

static void stop_cb(gpointer self) {
  oz_cohort_view_stop_batch(self);
  oz_cohort_view_refresh(self);
  oz_cohort_view_update(self);
}

static void search_again_cb(gpointer self) {
  oz_cohort_view_search_again(self, NULL);
}

static gboolean is_settled(gpointer data) {
  OzCohortView *self = data;
  return has_cohort(self) && self->batch == NULL &&
         g_hash_table_size(self->results) >= self->cohort->cases->len;
}

static void write_tables_cb(gpointer data) {
  OzCohortView *self = data;
  if (oz_cohort_view_change(self, &(OzWorklistChange){0}))
    oz_cohort_view_write_tables(self);
}

static gboolean counts_model(gpointer data) {
  return has_cohort(data) && ((OzCohortView *)data)->worklist->settings.model != 0;
}

static void count_found_cb(gpointer data) {
  OzCohortView *self = data;
  g_auto(OzCohortSettings) settings = oz_cohort_settings_copy(&self->worklist->settings);
  oz_cohort_settings_set_model(&settings, 0, NULL);
  oz_cohort_view_rescore(self, &settings);
}

static const OzCommand commands[] = {
    {"segment-all", N_("Segment _All"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE, segment_all_cb,
     can_segment},
    {"stop-segmenting-all", N_("_Stop"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE, stop_cb,
     has_cohort},
    {"search-again", N_("Look for Changes"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE,
     search_again_cb, has_cohort},
    {"write-tables", N_("Write the _Tables as CSV"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE,
     write_tables_cb, is_settled},
    {"count-found", N_("Score the _Folder’s Own Masks"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE,
     count_found_cb, counts_model},
};

/* The list would take these keys for scrolling sideways. */
static void pass_keys_on(OzCohortView *self) {
  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Page_Down, GDK_CONTROL_MASK),
                       gtk_named_action_new("win.next-case")));
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Page_Up, GDK_CONTROL_MASK),
                       gtk_named_action_new("win.previous-case")));
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Page_Down, GDK_CONTROL_MASK | GDK_SHIFT_MASK),
                       gtk_named_action_new("win.next-unreviewed")));
  gtk_widget_add_controller(self->page, keys);
}

void oz_cohort_view_init_page(OzCohortView *self) {
  GtkDropDown *models = oz_cohort_view_get(self, "cohort_model");
  self->page = oz_cohort_view_get(self, "cohort_page");
  pass_keys_on(self);
  self->plot = oz_box_plot_new();
  gtk_scrolled_window_set_child(oz_cohort_view_get(self, "plot_scroller"), self->plot);
  gtk_drop_down_set_model(models, G_LIST_MODEL(oz_feature_host_get_models(self->host)->titles));
  oz_feature_host_add_commands(self->host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
  g_signal_connect_swapped(models, "notify::selected", G_CALLBACK(model_chosen_cb), self);
  g_signal_connect_swapped(oz_cohort_view_get(self, "figure_choice"), "notify::selected",
                           G_CALLBACK(oz_cohort_view_update_page), self);
  g_signal_connect_swapped(self->plot, "activated", G_CALLBACK(point_activated_cb), self);
}
