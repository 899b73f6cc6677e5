/* The Measure page's lists of lesions and of their changes since a prior. */
#include "ui/measure/oz-measure-page-private.h"

#include <glib/gi18n.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/measure/oz-display-structures.h"
#include "engine/report/oz-draw.h"
#include "ui/core/oz-state-scans.h"

static OzState *get_state(OzMeasurePage *self, OzVisit visit) {
  return visit == OZ_VISIT_CURRENT ? self->state : oz_state_get_other(self->state);
}

static gboolean is_compared(OzMeasurePage *self) {
  return self->follow_up != NULL && self->follow_up->lists[OZ_VISIT_PRIOR] != NULL;
}

/* The place among the changes of the selected lesion, or -1. */
static int find_selected_change(OzMeasurePage *self) {
  return self->selected >= 0 ? self->follow_up->change_of[self->selected_visit][self->selected]
                             : -1;
}

/* Rows */

static void add_phrase(GString *text, const char *phrase) {
  if (*phrase != '\0')
    g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", phrase);
}

static char *describe_lesion(OzMeasurePage *self, OzVisit visit, guint index) {
  const OzLesionList *list = self->lists[visit];
  const OzListedLesion *listed = oz_lesion_list_get(list, index);
  const int change = self->follow_up->change_of[visit][index];
  g_autofree char *mean = oz_measure_format_intensity(listed->lesion->mean, list->image);
  g_autofree char *with_unit = g_strjoin(" ", mean, oz_measure_intensity_unit(list->image), NULL);
  GString *text = g_string_new(NULL);
  g_string_printf(text, _("Short axis %.1f mm · Mean %s"), listed->lesion->short_axis_mm,
                  with_unit);
  /* Translators: the model's estimate of the chance that a lesion is real. */
  g_autofree char *confidence =
      g_strdup_printf(_("Confidence %.0f%%"), 100 * listed->lesion->confidence);
  add_phrase(text, isnan(listed->lesion->confidence) ? "" : confidence);
  add_phrase(text, oz_lesion_decision_describe(listed->note->decision));
  if (change >= 0 && oz_follow_up_get(self->follow_up, change)->is_target)
    add_phrase(text, _("Target"));
  return g_string_free(text, FALSE);
}

static OzFigureRow lesion_row_cb(gpointer data, guint index) {
  OzMeasurePage *self = data;
  const OzListedLesion *listed = oz_lesion_list_get(self->lists[OZ_VISIT_CURRENT], index);
  const OzLesion *lesion = listed->lesion;
  const OzView view = oz_view_new(self->lists[OZ_VISIT_CURRENT]->image, OZ_PLANE_AXIAL, 1, 1);
  const int slice = oz_view_voxel_to_screen(&view, lesion->voxel, (double[2]){0});
  return (OzFigureRow){
      oz_listed_lesion_get_name(listed),
      {oz_cut_off_mark(oz_measure_format_ml(lesion->volume_ml), lesion->is_cut_off),
       oz_cut_off_mark(g_strdup_printf("%.1f", lesion->diameter_mm), lesion->is_cut_off),
       lesion->in_image ? g_strdup_printf("%d", slice + 1) : g_strdup("–")},
      listed->structure->color,
      .is_chosen = self->selected_visit == OZ_VISIT_CURRENT && (int)index == self->selected,
      .is_activatable = TRUE,
      .is_struck = listed->note->decision == OZ_LESION_REJECTED,
      .detail = describe_lesion(self, OZ_VISIT_CURRENT, index)};
}

static const OzLesionChange *get_change(OzMeasurePage *self, guint row, OzVisit *first_visit) {
  const OzLesionChange *change =
      oz_follow_up_get(self->follow_up, g_array_index(self->change_rows, guint, row));
  *first_visit = change->lesions[OZ_VISIT_CURRENT]->len > 0 ? OZ_VISIT_CURRENT : OZ_VISIT_PRIOR;
  return change;
}

static OzFigureRow change_row_cb(gpointer data, guint row) {
  OzMeasurePage *self = data;
  OzVisit visit;
  const OzLesionChange *change = get_change(self, row, &visit);
  const OzListedLesion *first =
      oz_lesion_list_get(self->lists[visit], g_array_index(change->lesions[visit], guint, 0));
  return (OzFigureRow){g_strdup(change->name),
                       {oz_follow_up_format_mm(change->size_mm[OZ_VISIT_PRIOR]),
                        oz_follow_up_format_mm(change->size_mm[OZ_VISIT_CURRENT]),
                        oz_follow_up_format_percent(change->size_mm)},
                       first->structure->color,
                       .is_chosen = (int)g_array_index(self->change_rows, guint, row) ==
                                    find_selected_change(self),
                       .is_activatable = TRUE,
                       .detail = oz_lesion_change_describe(change)};
}

/* Showing */

static void show_text(GtkLabel *label, const char *text) {
  gtk_label_set_text(label, text != NULL ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL && *text != '\0');
}

static void show_selection(OzMeasurePage *self) {
  const OzLesionList *list = self->lists[OZ_VISIT_CURRENT];
  oz_figure_list_refresh(self->lesion_list, list != NULL ? list->lesions->len : 0);
  oz_figure_list_refresh(self->change_list, self->change_rows->len);
  gtk_widget_set_visible(self->lesion_bar, self->selected >= 0);
  gtk_widget_set_visible(self->match_button, is_compared(self));
  if (self->selected >= 0) {
    const OzListedLesion *listed =
        oz_lesion_list_get(self->lists[self->selected_visit], self->selected);
    const int change = find_selected_change(self);
    g_autofree char *name = change >= 0 ? g_strdup(oz_follow_up_get(self->follow_up, change)->name)
                                        : oz_listed_lesion_get_name(listed);
    g_autofree char *state =
        change >= 0 ? oz_lesion_change_describe(oz_follow_up_get(self->follow_up, change))
                    : g_strdup("");
    g_autoptr(GString) text = g_string_new(name);
    add_phrase(text, oz_lesion_decision_describe(listed->note->decision));
    add_phrase(text, state);
    gtk_label_set_text(self->lesion_label, text->str);
  }
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    oz_toolbox_redraw(oz_state_get_toolbox(get_state(self, visit)));
}

static char *explain_changes(OzMeasurePage *self) {
  if (is_compared(self) && self->follow_up->changes->len > 0) {
    g_autofree char *counts = oz_follow_up_describe_counts(self->follow_up);
    return g_strjoin("\n", counts, oz_follow_up_explain(self->follow_up), NULL);
  }
  if (self->follow_up == NULL || self->follow_up->changes->len == 0 ||
      !oz_state_has_prior(self->state))
    return NULL;
  if (oz_state_get_scan_role(self->state) == OZ_SCAN_PRIOR)
    return g_strdup(
        _("These are the prior’s figures. Go back to the current scan to see what has changed."));
  if (oz_frame_results_get_layer(self->results[OZ_VISIT_PRIOR]) == NULL)
    return g_strdup(_("Segment the prior, or load its mask, to see what has changed."));
  return g_strdup(oz_frame_results_get_problem(self->results[OZ_VISIT_PRIOR]));
}

static void show_lists(OzMeasurePage *self) {
  const OzLesionList *list = self->lists[OZ_VISIT_CURRENT];
  const guint count = list != NULL ? list->lesions->len : 0;
  g_autofree char *heading = g_strdup_printf(ngettext("%u Lesion", "%u Lesions", count), count);
  /* Translators: a diameter in millimetres. */
  oz_figure_list_set_headings(self->lesion_list,
                              (const char *[]){heading, _("ml"), _("Ø mm"), _("Slice")});
  gboolean any_rejected = FALSE;
  for (guint i = 0; i < count; i++)
    any_rejected |= oz_lesion_list_get(list, i)->note->decision == OZ_LESION_REJECTED;
  gtk_widget_set_visible(self->erase_button,
                         any_rejected && oz_measure_page_get_layer(self)->role == OZ_ROLE_MASK);

  g_array_set_size(self->change_rows, 0);
  for (guint i = 0; is_compared(self) && i < self->follow_up->changes->len; i++)
    g_array_append_val(self->change_rows, i);
  g_autofree char *sum = list != NULL ? oz_follow_up_describe_sum(self->follow_up) : NULL;
  g_auto(GStrv) cautions = list != NULL ? oz_follow_up_list_cautions(self->follow_up) : NULL;
  g_autofree char *caution = cautions != NULL ? g_strjoinv("\n", cautions) : NULL;
  g_autofree char *explanation = explain_changes(self);
  show_text(self->sum_label, sum);
  show_text(self->caution_label, caution);
  show_text(self->change_label, explanation);
  show_selection(self);
}

/* The selection */

static void set_selected(OzMeasurePage *self, OzVisit visit, int index) {
  self->selected_visit = visit;
  self->selected = index;
  self->has_place = index >= 0;
  if (index >= 0)
    self->selected_place = oz_lesion_list_get_place(self->lists[visit], index, OZ_OWN_SCAN);
  show_selection(self);
  oz_feature_host_update(self->host);
}

void oz_measure_page_go_to_lesion(OzMeasurePage *self, OzVisit visit, int index) {
  const OzListedLesion *listed = oz_lesion_list_get(self->lists[visit], index);
  const OzVec3 point = listed->lesion->point;
  const guint16 label = listed->structure->label;
  if (visit == OZ_VISIT_PRIOR) {
    oz_state_set_crosshair(self->state, oz_state_map_to_other(get_state(self, visit), point));
    oz_state_set_crosshair(get_state(self, visit), point);
  } else if (listed->lesion->in_image) {
    oz_state_set_crosshair(self->state, point);
    oz_state_select(self->state, oz_measure_page_get_layer(self)->role, label);
  }
  if (self->lists[visit] != NULL && index < (int)self->lists[visit]->lesions->len)
    set_selected(self, visit, index);
}

static void lesion_chosen_cb(OzMeasurePage *self, guint index) {
  oz_measure_page_go_to_lesion(self, OZ_VISIT_CURRENT, (int)index);
}

static void change_chosen_cb(OzMeasurePage *self, guint row) {
  OzVisit visit;
  const OzLesionChange *change = get_change(self, row, &visit);
  oz_measure_page_go_to_lesion(self, visit, (int)g_array_index(change->lesions[visit], guint, 0));
}

/* The keys must act on the lesion that the user has clicked in a slice. */
static void crosshair_moved_cb(OzMeasurePage *self) {
  const int index = oz_measure_page_has_lesions(self)
                        ? oz_lesion_list_find_at(self->lists[OZ_VISIT_CURRENT],
                                                 oz_state_get_crosshair(self->state))
                        : -1;
  if (index >= 0 && (index != self->selected || self->selected_visit != OZ_VISIT_CURRENT))
    set_selected(self, OZ_VISIT_CURRENT, index);
}

/* The selected lesion's axes, and on the other scan those of its partners. */
static void draw_axes(OzMeasurePage *self, OzVisit visit, const OzView *view, cairo_t *cr) {
  if (self->selected < 0 || !oz_measure_page_has_lesions(self))
    return;
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), NULL);
  const int change = find_selected_change(self);
  const GArray *members =
      change >= 0 ? oz_follow_up_get(self->follow_up, change)->lesions[visit] : NULL;
  for (guint i = 0; members != NULL && i < members->len; i++)
    oz_draw_diameter(
        cr, layout,
        oz_lesion_list_get(self->lists[visit], g_array_index(members, guint, i))->lesion, view, 1);
  if (members == NULL && visit == self->selected_visit)
    oz_draw_diameter(cr, layout, oz_lesion_list_get(self->lists[visit], self->selected)->lesion,
                     view, 1);
}

static void draw_current_cb(gpointer self, const OzView *view, cairo_t *cr) {
  draw_axes(self, OZ_VISIT_CURRENT, view, cr);
}

static void draw_prior_cb(gpointer self, const OzView *view, cairo_t *cr) {
  draw_axes(self, OZ_VISIT_PRIOR, view, cr);
}

/* Following the masks */

gboolean oz_measure_page_has_lesions(OzMeasurePage *self) {
  return self->follow_up != NULL && self->lists[OZ_VISIT_CURRENT] != NULL &&
         oz_frame_results_is_up_to_date(self->results[OZ_VISIT_CURRENT]) &&
         (self->lists[OZ_VISIT_PRIOR] == NULL ||
          oz_frame_results_is_up_to_date(self->results[OZ_VISIT_PRIOR]));
}

/* NULL where a visit has nothing to list. While two states change cases, the results can still be
 * of the case before. */
static GArray *get_figures(OzMeasurePage *self, OzVisit visit) {
  const OzCase *open_case = oz_state_get_case(get_state(self, visit));
  const OzMaskLayer *layer = oz_frame_results_get_layer(self->results[visit]);
  if (open_case == NULL || layer == NULL ||
      layer != oz_display_structures_choose_layer(open_case) ||
      (visit == OZ_VISIT_PRIOR && oz_state_get_scan_role(self->state) == OZ_SCAN_PRIOR))
    return NULL;
  return oz_frame_results_get_shown(self->results[visit]);
}

static gboolean is_outdated(OzMeasurePage *self, OzVisit visit) {
  const OzLesionList *list = self->lists[visit];
  if (list == NULL)
    return get_figures(self, visit) != NULL;
  return list->figures != get_figures(self, visit) ||
         list->findings != oz_state_get_case(get_state(self, visit))->findings ||
         (oz_frame_results_is_up_to_date(self->results[visit]) &&
          list->frame != oz_state_get_frame(get_state(self, visit)));
}

static OzLesionList *make_list(OzMeasurePage *self, OzVisit visit) {
  OzState *state = get_state(self, visit);
  GArray *figures = get_figures(self, visit);
  if (figures == NULL)
    return NULL;
  const OzCase *open_case = oz_state_get_case(state);
  const OzMaskLayer *layer = oz_frame_results_get_layer(self->results[visit]);
  g_autoptr(GPtrArray) structures = oz_display_structures_list(open_case, layer);
  return oz_lesion_list_new(open_case->image, oz_state_get_frame(state), structures,
                            layer->mask->caveats.kinds, figures, open_case->findings);
}

void oz_measure_page_clear_lesions(OzMeasurePage *self) {
  g_clear_pointer(&self->follow_up, oz_follow_up_free);
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    g_clear_pointer(&self->lists[visit], oz_lesion_list_free);
  self->selected = -1;
}

static void list_again(OzMeasurePage *self) {
  oz_measure_page_clear_lesions(self);
  self->lists[OZ_VISIT_CURRENT] = make_list(self, OZ_VISIT_CURRENT);
  self->lists[OZ_VISIT_PRIOR] = make_list(self, OZ_VISIT_PRIOR);
  if (self->lists[OZ_VISIT_CURRENT] != NULL) {
    self->follow_up = oz_follow_up_new(self->lists[OZ_VISIT_CURRENT], self->lists[OZ_VISIT_PRIOR],
                                       oz_state_get_prior_alignment(self->state));
    const OzLesionList *list = self->follow_up->lists[self->selected_visit];
    if (self->has_place && list != NULL)
      self->selected = oz_lesion_list_find(list, &self->selected_place);
  }
  show_lists(self);
  oz_feature_host_update(self->host);
}

void oz_measure_page_update_lesions(OzMeasurePage *self) {
  if (is_outdated(self, OZ_VISIT_CURRENT) || is_outdated(self, OZ_VISIT_PRIOR))
    list_again(self);
}

static void prior_changed_cb(OzMeasurePage *self) {
  if (self->results[OZ_VISIT_CURRENT] != NULL)
    list_again(self);
}

static void case_changed_cb(OzMeasurePage *self) {
  self->has_place = self->awaits_lesions = FALSE;
}

void oz_measure_page_init_lesions(OzMeasurePage *self) {
  oz_figure_list_bind(self->lesion_list, lesion_row_cb, self);
  oz_figure_list_bind(self->change_list, change_row_cb, self);
  oz_figure_list_set_headings(
      self->change_list,
      (const char *[]){_("Since the Prior"), _("Prior mm"), _("Now mm"), _("Change")});
  g_signal_connect_swapped(self->lesion_list, "chosen", G_CALLBACK(lesion_chosen_cb), self);
  g_signal_connect_swapped(self->change_list, "chosen", G_CALLBACK(change_chosen_cb), self);
  oz_state_connect_object(self->state, "notify::crosshair", G_CALLBACK(crosshair_moved_cb), self);
  oz_state_connect_object(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect_object(self->state, "prior-changed", G_CALLBACK(prior_changed_cb), self);
  oz_feature_host_add_drawing(self->host, draw_current_cb, self);
  oz_toolbox_add_drawing(oz_state_get_toolbox(oz_state_get_other(self->state)), draw_prior_cb,
                         self);
}
