/* The row for a case that several annotators have labelled: their agreement, where they differ, and
 * their consensus. All of it goes by their saved masks. */
#include <glib/gi18n.h>
#include <math.h>

#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-correction.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define MOST_PAIRS_SHOWN 500

typedef struct {
  OzCohort *cohort;
  OzWorklist *worklist;
  const OzCohortCase *cohort_case;
  OzImage *image;
  OzDigest scan_id;
  OzConsensusMethod method;

  OzAnnotatorAgreement *agreement;
  OzWorklist *changed;
} Comparing;

static void comparing_free(gpointer data) {
  Comparing *comparing = data;
  oz_cohort_unref(comparing->cohort);
  oz_worklist_unref(comparing->worklist);
  oz_image_unref(comparing->image);
  g_clear_pointer(&comparing->agreement, oz_annotator_agreement_free);
  g_clear_pointer(&comparing->changed, oz_worklist_unref);
  g_free(comparing);
}

static Comparing *comparing_new(const OzCohortView *self) {
  Comparing *comparing = g_new(Comparing, 1);
  *comparing = (Comparing){oz_cohort_ref(self->cohort), oz_worklist_ref(self->worklist),
                           g_hash_table_lookup(self->cases, self->current),
                           oz_image_ref(oz_feature_host_get_case(self->host)->image),
                           .scan_id = self->scan_id};
  return comparing;
}

static GPtrArray *list_masks(const Comparing *comparing, GError **error) {
  g_auto(OzCaseOutputs) outputs = {0};
  if (!oz_cohort_case_find_outputs(comparing->cohort_case, comparing->worklist, comparing->scan_id,
                                   &outputs, error))
    return NULL;
  return oz_annotator_masks_list(comparing->cohort_case, comparing->worklist, &outputs,
                                 comparing->scan_id);
}

static OzRatings *open_ratings(const Comparing *comparing, const GPtrArray *masks,
                               GCancellable *cancellable, GError **error) {
  return oz_ratings_open(masks, comparing->cohort_case, comparing->worklist, comparing->image,
                         cancellable, error);
}

/* Agreement */

static char *name_annotator(const OzCohortView *self, guint place) {
  return oz_cohort_view_hides_identity(self)
             ? g_strdup_printf(_("Annotator %u"), place + 1)
             : g_strdup(oz_annotator_describe(self->agreement->names->pdata[place]));
}

static void go_to(OzCohortView *self, const OzDifference *difference) {
  OzState *state = oz_feature_host_get_state(self->host);
  oz_state_set_frame(state, difference->frame);
  oz_state_set_crosshair_voxel(state, difference->voxel);
}

static void pair_activated_cb(OzCohortView *self, GtkListBoxRow *row) {
  const OzPairAgreement *pair =
      &g_array_index(self->agreement->pairs, OzPairAgreement, gtk_list_box_row_get_index(row));
  gtk_menu_button_popdown(oz_cohort_view_get(self, "agreement_button"));
  go_to(self, &pair->worst);
  gtk_toggle_button_set_active(oz_cohort_view_get(self, "differences_button"), TRUE);
}

static void add_cell(GtkWidget *row, const char *text, int n_chars, float xalign) {
  gtk_box_append(GTK_BOX(row),
                 g_object_new(GTK_TYPE_LABEL, "label", text, "width-chars", n_chars,
                              "max-width-chars", n_chars, "xalign", xalign, "ellipsize",
                              PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL));
}

static void clear_pairs(OzCohortView *self) {
  GtkListBox *list = oz_cohort_view_get(self, "pair_list");
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0)) != NULL;)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

static void list_pairs_cb(OzCohortView *self) {
  GtkListBox *list = oz_cohort_view_get(self, "pair_list");
  clear_pairs(self);
  for (guint i = 0;
       self->agreement != NULL && i < MIN(self->agreement->pairs->len, MOST_PAIRS_SHOWN); i++) {
    const OzPairAgreement *pair = &g_array_index(self->agreement->pairs, OzPairAgreement, i);
    g_autofree char *name =
        oz_state_name_structure(oz_feature_host_get_state(self->host), pair->structure);
    g_autofree char *first = name_annotator(self, pair->first);
    g_autofree char *second = name_annotator(self, pair->second);
    /* Translators: two annotators. */
    g_autofree char *both = g_strdup_printf(_("%s and %s"), first, second);
    g_autofree char *dice = g_strdup_printf("%.3f", pair->dice);
    GtkWidget *cells = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    add_cell(cells, name, 18, 0);
    add_cell(cells, both, 26, 0);
    add_cell(cells, dice, 6, 1);
    g_autofree char *spoken = g_strjoin(", ", name, both, dice, NULL);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", cells, "activatable",
                                  pair->worst.n_voxels > 0, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken, -1);
    gtk_list_box_append(list, row);
  }
}

static const OzMaskLayer *get_consensus_on_view(const OzCohortView *self) {
  const OzMaskLayer *layer = oz_feature_host_get_layer(self->host, OZ_ROLE_MASK);
  g_autofree char *place = layer != NULL ? oz_cohort_view_find_place(self, layer) : NULL;
  return g_strcmp0(place, OZ_RESULTS_CONSENSUS) == 0 ? layer : NULL;
}

static gboolean is_approved(const OzCohortView *self) {
  const OzReview *review = oz_worklist_get_review(self->worklist, self->current, self->scan_id);
  return g_strcmp0(oz_review_get_accepted_place(review), OZ_RESULTS_CONSENSUS) == 0;
}

void oz_cohort_view_update_agreement(OzCohortView *self) {
  const gboolean is_shown = self->current != NULL && self->agreement != NULL;
  gtk_widget_set_visible(oz_cohort_view_get(self, "agreement_row"), is_shown);
  if (!is_shown)
    return;
  const guint count = self->agreement->names->len;
  g_autofree char *label =
      isnan(self->agreement->mean)
          ? g_strdup_printf(ngettext("%u Annotator", "%u Annotators", count), count)
          : g_strdup_printf(ngettext("%u Annotator: Dice %.3f", "%u Annotators: Dice %.3f", count),
                            count, self->agreement->mean);
  gtk_menu_button_set_label(oz_cohort_view_get(self, "agreement_button"), label);
  g_object_set(oz_cohort_view_get(self, "approve_button"), "visible",
               get_consensus_on_view(self) != NULL, "label",
               is_approved(self) ? _("Approved") : _("Approve"), NULL);
}

static void compare_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Comparing *comparing = data;
  g_autoptr(GPtrArray) masks = list_masks(comparing, error);
  if (masks == NULL || oz_annotator_masks_count(masks) < 2)
    return;
  g_autoptr(OzRatings) ratings = open_ratings(comparing, masks, cancellable, error);
  if (ratings != NULL)
    comparing->agreement = oz_annotator_agreement_new(ratings, cancellable, error);
}

static void set_agreement(OzCohortView *self, OzAnnotatorAgreement *agreement) {
  gtk_menu_button_popdown(oz_cohort_view_get(self, "agreement_button"));
  clear_pairs(self);
  g_clear_pointer(&self->agreement, oz_annotator_agreement_free);
  self->agreement = agreement;
  self->next_difference = 0;
  gtk_label_set_text(oz_cohort_view_get(self, "difference_label"), "");
  oz_feature_host_redraw_tools(self->host);
}

static void compared_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  set_agreement(self, g_steal_pointer(&((Comparing *)data)->agreement));
  if (error != NULL)
    oz_feature_host_show_toast(self->host, error->message);
  oz_cohort_view_update(self);
}

void oz_cohort_view_compare_annotators(OzCohortView *self) {
  static const OzJobKind kind = {compare_worker, compared_cb, comparing_free};
  if (self->current != NULL && g_hash_table_contains(self->cases, self->current))
    oz_job_start(&self->comparing, &kind, self, comparing_new(self));
}

void oz_cohort_view_forget_agreement(OzCohortView *self) {
  oz_job_cancel(&self->comparing);
  oz_job_cancel(&self->joining_masks);
  if (self->agreement != NULL)
    set_agreement(self, NULL);
}

/* Where they differ */

static gboolean has_differences(gpointer data) {
  const OzCohortView *self = data;
  return self->current != NULL && self->agreement != NULL && self->agreement->slices->len > 0;
}

static void next_difference_cb(gpointer data) {
  OzCohortView *self = data;
  const GArray *slices = self->agreement->slices;
  const guint place = self->next_difference++ % slices->len;
  go_to(self, &g_array_index(slices, OzDifference, place));
  gtk_toggle_button_set_active(oz_cohort_view_get(self, "differences_button"), TRUE);
  g_autofree char *text =
      g_strdup_printf(_("%u of %u slices, worst first"), place + 1, slices->len);
  gtk_label_set_text(oz_cohort_view_get(self, "difference_label"), text);
}

/* Runs lie along the grid's first axis, so most of those that cross a slice are one box each. */
static void draw_differences_cb(gpointer data, const OzView *view, cairo_t *cr) {
  const OzCohortView *self = data;
  OzState *state = oz_feature_host_get_state(self->host);
  if (!has_differences(data) || oz_state_get_presenting(state) ||
      !gtk_toggle_button_get_active(oz_cohort_view_get(self, "differences_button")))
    return;
  const GArray *runs = self->agreement->disputed->pdata[oz_state_get_frame(state)];
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH);
  const int index = axis >= 0 ? oz_view_slice_to_index(view, view->slice) : 0;
  for (guint i = 0; i < runs->len; i++) {
    const OzBox box = oz_row_run_box(&g_array_index(runs, OzRowRun, i));
    if (axis >= 0 ? index < box.first[axis] || index > box.last[axis]
                  : !oz_view_crosses_box(view, &box))
      continue;
    double corners[OZ_VIEW_MOST_CORNERS][2];
    const int count = oz_view_cut_box(view, &box, corners);
    cairo_new_sub_path(cr);
    for (int n = 0; n < count; n++)
      cairo_line_to(cr, corners[n][0], corners[n][1]);
    cairo_close_path(cr);
  }
  cairo_set_source_rgba(cr, 1, 0.9, 0.1, 0.6);
  cairo_fill(cr);
}

/* The consensus */

static void consensus_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Comparing *comparing = data;
  g_autoptr(GPtrArray) masks = list_masks(comparing, error);
  g_autoptr(OzRatings) ratings =
      masks != NULL ? open_ratings(comparing, masks, cancellable, error) : NULL;
  g_autoptr(OzMask) mask = ratings != NULL ? oz_consensus_new(ratings, comparing->image,
                                                              comparing->method, cancellable, error)
                                           : NULL;
  if (mask != NULL)
    comparing->changed = oz_correction_store(comparing->worklist, comparing->cohort_case->id,
                                             comparing->scan_id, OZ_RESULTS_CONSENSUS, mask, error);
}

static void consensus_made_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  if (error != NULL) {
    oz_feature_host_show_error(self->host, _("Could Not Make the Consensus"), error->message);
  } else {
    self->needs_reopening = TRUE;
    oz_cohort_view_search_again(self, self->current);
  }
  oz_cohort_view_update(self);
}

static void start_consensus(OzCohortView *self, OzConsensusMethod method) {
  static const OzJobKind kind = {consensus_worker, consensus_made_cb, comparing_free};
  Comparing *comparing = comparing_new(self);
  comparing->method = method;
  oz_job_start(&self->joining_masks, &kind, self, comparing);
  oz_cohort_view_update(self);
}

static gboolean can_make_consensus(gpointer data) {
  const OzCohortView *self = data;
  return self->current != NULL && g_hash_table_contains(self->cases, self->current) &&
         self->agreement != NULL && self->joining_masks == NULL;
}

static void replace_cb(OzCohortView *self, const char *response, GObject *question) {
  if (can_make_consensus(self))
    start_consensus(self, GPOINTER_TO_INT(g_object_get_data(question, "method")));
}

static void make_consensus(OzCohortView *self, OzConsensusMethod method) {
  g_autofree char *path =
      oz_annotator_masks_locate(self->worklist->folder, OZ_RESULTS_CONSENSUS, self->current);
  if (oz_case_is_unsaved(oz_feature_host_get_case(self->host))) {
    oz_feature_host_show_toast(self->host, _("Save your edits first, or undo them"));
  } else if (g_file_test(path, G_FILE_TEST_EXISTS)) {
    OzAlert *question =
        oz_feature_host_new_question(self->host, _("Replace the Consensus?"),
                                     _("This case has one already, which may have been edited. It "
                                       "stays in the case’s history."));
    oz_alert_add_response(question, "replace", _("_Replace"));
    g_object_set_data(G_OBJECT(question), "method", GINT_TO_POINTER(method));
    g_signal_connect_swapped(question, "response::replace", G_CALLBACK(replace_cb), self);
    oz_alert_present(question);
  } else {
    start_consensus(self, method);
  }
}

static void majority_cb(gpointer self) {
  make_consensus(self, OZ_CONSENSUS_MAJORITY);
}

static void staple_cb(gpointer self) {
  make_consensus(self, OZ_CONSENSUS_STAPLE);
}

void oz_cohort_view_init_agreement(OzCohortView *self) {
  static const OzCommand commands[] = {
      {"next-difference", N_("Next Slice Where Annotators Differ"), "F3", .run = next_difference_cb,
       has_differences},
      {"majority-consensus", N_("By _Majority"), NULL, .run = majority_cb, can_make_consensus,
       .needs_finished_edits = TRUE},
      {"staple-consensus", N_("By _STAPLE"), NULL, .run = staple_cb, can_make_consensus,
       .needs_finished_edits = TRUE},
  };
  oz_feature_host_add_commands(self->host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
  oz_feature_host_add_drawing(self->host, draw_differences_cb, self);
  g_signal_connect_swapped(oz_cohort_view_get(self, "pair_popover"), "show",
                           G_CALLBACK(list_pairs_cb), self);
  g_signal_connect_swapped(oz_cohort_view_get(self, "pair_list"), "row-activated",
                           G_CALLBACK(pair_activated_cb), self);
  g_signal_connect_swapped(oz_cohort_view_get(self, "differences_button"), "toggled",
                           G_CALLBACK(oz_feature_host_redraw_tools), self->host);
  oz_state_connect(oz_feature_host_get_state(self->host), "layers-changed",
                   G_CALLBACK(oz_cohort_view_update_agreement), self);
}
