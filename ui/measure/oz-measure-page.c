#include "ui/measure/oz-measure-page-private.h"

#include <glib/gi18n.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/measure/oz-display-structures.h"
#include "ui/core/oz-state-scans.h"
#include "ui/core/oz-widget.h"
#include "ui/measure/oz-numbering-menu.h"

G_DEFINE_FINAL_TYPE(OzMeasurePage, oz_measure_page, GTK_TYPE_BOX)

static GArray *measure_worker(const OzFrameInput *input, GCancellable *cancellable,
                              GError **error) {
  const OzMask *mask = oz_snapshot_get_mask(input->snapshot, error);
  const OzMask *on_image = mask != NULL ? oz_snapshot_get_on_image(input->snapshot, error) : NULL;
  if (on_image == NULL)
    return NULL;
  return oz_measure(&(OzMeasureInput){input->image, mask, on_image, input->frame, input->structures,
                                      input->labels},
                    cancellable, error);
}

static const OzMaskLayer *get_layer(OzMeasurePage *self) {
  return oz_measure_page_get_layer(self);
}

static guint16 get_selected(OzMeasurePage *self) {
  return get_layer(self) != NULL ? oz_state_get_selected(self->state, get_layer(self)->role) : 0;
}

/* The lists */

static OzFigureRow structure_row_cb(gpointer data, guint index) {
  OzMeasurePage *self = data;
  const OzStructureFigures *row = &g_array_index(self->measurements, OzStructureFigures, index);
  const OzImage *image = get_layer(self)->image;
  return (OzFigureRow){g_strdup(row->name),
                       {oz_cut_off_mark(oz_measure_format_ml(row->volume_ml), row->is_cut_off),
                        oz_measure_format_intensity(row->mean, image),
                        oz_measure_format_intensity(row->deviation, image)},
                       row->color,
                       .is_chosen = row->label != 0 && row->label == get_selected(self),
                       .is_activatable = row->label != 0};
}

static void structure_chosen_cb(OzMeasurePage *self, guint index) {
  oz_state_go_to(self->state, get_layer(self)->role,
                 g_array_index(self->measurements, OzStructureFigures, index).label);
}

static void refresh_list(OzMeasurePage *self) {
  oz_figure_list_refresh(self->measure_list,
                         self->measurements != NULL ? self->measurements->len : 0);
}

/* Following the mask */

static void set_headings(OzMeasurePage *self, const OzImage *image) {
  g_autofree char *mean = g_strjoin(" ", _("Mean"), oz_measure_intensity_unit(image), NULL);
  g_autofree char *deviation = g_strjoin(" ", _("SD"), oz_measure_intensity_unit(image), NULL);
  oz_figure_list_set_headings(self->measure_list,
                              (const char *[]){_("Structures"), _("ml"), mean, deviation});
}

static void set_measurements(OzMeasurePage *self, GArray *measurements) {
  g_clear_pointer(&self->measurements, g_array_unref);
  if (measurements != NULL) {
    self->measurements = g_array_ref(measurements);
    set_headings(self, get_layer(self)->image);
  }
  refresh_list(self);
}

static gboolean has_no_names(OzMeasurePage *self) {
  g_autoptr(GPtrArray) structures =
      oz_display_structures_list(oz_state_get_case(self->state), get_layer(self));
  for (guint i = 0; i < structures->len; i++)
    if (((const OzStructure *)structures->pdata[i])->name != NULL)
      return FALSE;
  return TRUE;
}

static const char *choose_note(OzMeasurePage *self, gboolean is_bare) {
  const char *problem = oz_frame_results_get_problem(self->results[OZ_VISIT_CURRENT]);
  if (problem != NULL)
    return problem;
  if (self->measurements == NULL)
    return _("Measuring…");
  if (self->measurements->len == 0)
    return _("Nothing is labelled here.");
  for (guint i = 0; i < self->measurements->len; i++)
    if (g_array_index(self->measurements, OzStructureFigures, i).lesions != NULL)
      return _("Ø is a lesion’s longest diameter in any axial slice. The key 8 goes to a lesion "
               "and accepts it, and 9 rejects it.");
  return is_bare
             ? _("Tumors and the heart are recognised by name. Name the labels, or choose “List "
                 "as Lesions” in a structure’s menu.")
             : "";
}

/* The note, after what qualifies the figures. */
static char *write_notes(OzMeasurePage *self, gboolean is_bare) {
  GString *notes = g_string_new(NULL);
  const OzCaveat kinds = get_layer(self)->mask->caveats.kinds;
  for (guint caveat = 1; caveat <= kinds; caveat <<= 1)
    if (kinds & caveat)
      g_string_append_printf(notes, "%s\n", oz_caveat_describe(caveat));
  gboolean any_cut_off = FALSE;
  for (guint i = 0; self->measurements != NULL && i < self->measurements->len; i++)
    any_cut_off |= g_array_index(self->measurements, OzStructureFigures, i).is_cut_off;
  if (any_cut_off)
    g_string_append_printf(notes, "%s\n", oz_cut_off_explain());
  g_string_append(notes, choose_note(self, is_bare));
  return g_strchomp(g_string_free(notes, FALSE));
}

static void update_labels(OzMeasurePage *self) {
  const OzMaskLayer *layer = get_layer(self);
  const char *role = layer->role == OZ_ROLE_TRUTH ? _("Of the ground truth") : _("Of the mask");
  /* Translators: the first is "Of the mask" or "Of the ground truth". */
  g_autofree char *subject =
      layer->image->n_frames > 1
          ? g_strdup_printf(_("%s, in frame %d"), role, oz_state_get_frame(self->state) + 1)
          : g_strdup(role);
  gtk_label_set_text(self->subject_label, subject);
  const gboolean is_bare = has_no_names(self);
  g_autofree char *notes = write_notes(self, is_bare);
  gtk_label_set_text(self->note_label, notes);
  gtk_widget_set_visible(GTK_WIDGET(self->naming_button),
                         is_bare && oz_numbering_menu_has_choices(layer));
}

static void show_stack_page(OzMeasurePage *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  const gboolean has_layer = get_layer(self) != NULL;
  const gboolean has_findings = open_case != NULL && !oz_findings_is_empty(open_case->findings);
  gtk_stack_set_visible_child_name(self->stack, has_layer || has_findings ? "figures" : "empty");
  gtk_widget_set_visible(GTK_WIDGET(self->note_label), has_layer);
  if (has_layer)
    return;
  gtk_widget_set_visible(GTK_WIDGET(self->naming_button), FALSE);
  gtk_label_set_text(self->subject_label, "");
}

static void results_changed_cb(gpointer data) {
  OzMeasurePage *self = data;
  GArray *measurements = oz_frame_results_get_shown(self->results[OZ_VISIT_CURRENT]);
  if (measurements != self->measurements)
    set_measurements(self, measurements);
  /* Figures from before an edit, or of another frame, must not pass for this one's. */
  oz_widget_set_css_class(GTK_WIDGET(self), "stale",
                          !oz_frame_results_is_up_to_date(self->results[OZ_VISIT_CURRENT]) ||
                              !oz_frame_results_is_up_to_date(self->results[OZ_VISIT_PRIOR]));
  show_stack_page(self);
  /* While the states change cases, the layer can still be that of the case before. */
  const OzCase *open_case = oz_state_get_case(self->state);
  if (get_layer(self) != NULL && open_case != NULL &&
      get_layer(self) == oz_display_structures_choose_layer(open_case))
    update_labels(self);
  oz_measure_page_update_lesions(self);
  oz_feature_host_redraw_tools(self->host);
  if (self->awaits_lesions && oz_measure_page_has_lesions(self)) {
    self->awaits_lesions = FALSE;
    if (self->selected < 0)
      oz_measure_page_go_to_undecided(self);
  }
}

/* What the reader lists as lesions on this scan is so on the prior too. */
static void follow_lesion_structures(OzMeasurePage *self, OzVisit visit, OzState *state) {
  const OzCase *open_case = oz_state_get_case(state);
  const OzMaskLayer *layer = oz_frame_results_get_layer(self->results[visit]);
  if (open_case == NULL || layer == NULL || layer != oz_display_structures_choose_layer(open_case))
    return;
  const GArray *former = oz_frame_results_get_labels(self->results[visit]);
  g_autoptr(GPtrArray) structures = oz_display_structures_list(open_case, layer);
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  oz_lesion_list_add_labels(labels, open_case->findings, structures);
  if (visit == OZ_VISIT_PRIOR && oz_state_get_case(self->state) != NULL)
    oz_lesion_list_add_labels(labels, oz_state_get_case(self->state)->findings, structures);
  if (labels->len != (former != NULL ? former->len : 0) ||
      (labels->len > 0 && memcmp(labels->data, former->data, labels->len * sizeof(guint16)) != 0))
    oz_frame_results_set_labels(self->results[visit], labels);
}

/* The window is updated after each change of the findings. */
static void updated_cb(OzMeasurePage *self) {
  if (self->results[OZ_VISIT_CURRENT] == NULL)
    return;
  follow_lesion_structures(self, OZ_VISIT_CURRENT, self->state);
  follow_lesion_structures(self, OZ_VISIT_PRIOR, oz_state_get_other(self->state));
  oz_measure_page_update_findings(self);
  oz_measure_page_update_lesions(self);
  show_stack_page(self);
}

/* The type */

OzMeasurePage *oz_measure_page_new(OzFeatureHost *host) {
  static const OzFrameResultsKind kind = {measure_worker, results_changed_cb,
                                          .reads_comparison = TRUE};
  OzMeasurePage *self = g_object_new(OZ_TYPE_MEASURE_PAGE, NULL);
  self->host = host;
  self->state = oz_feature_host_get_state(host);
  self->results[OZ_VISIT_CURRENT] = oz_frame_results_new(&kind, GTK_WIDGET(self), self->state);
  self->results[OZ_VISIT_PRIOR] =
      oz_frame_results_new(&kind, GTK_WIDGET(self), oz_state_get_other(self->state));
  oz_numbering_menu_attach(self->naming_button, host);
  oz_cine_panel_bind(self->cine_panel, host);
  oz_measure_page_init_findings(self);
  oz_measure_page_init_lesions(self);
  oz_measure_page_add_lesion_commands(self);
  oz_state_connect_object(self->state, "notify::selection", G_CALLBACK(refresh_list), self);
  g_signal_connect_object(host, "updated", G_CALLBACK(updated_cb), self, G_CONNECT_SWAPPED);
  return self;
}

static void oz_measure_page_dispose(GObject *object) {
  OzMeasurePage *self = OZ_MEASURE_PAGE(object);
  oz_measure_page_clear_lesions(self);
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    g_clear_pointer(&self->results[visit], oz_frame_results_free);
  G_OBJECT_CLASS(oz_measure_page_parent_class)->dispose(object);
}

static void oz_measure_page_finalize(GObject *object) {
  OzMeasurePage *self = OZ_MEASURE_PAGE(object);
  g_clear_pointer(&self->measurements, g_array_unref);
  g_clear_pointer(&self->findings, oz_findings_unref);
  g_array_unref(self->change_rows);
  G_OBJECT_CLASS(oz_measure_page_parent_class)->finalize(object);
}

static void oz_measure_page_class_init(OzMeasurePageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_measure_page_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_measure_page_finalize;
  g_type_ensure(OZ_TYPE_CINE_PANEL);
  g_type_ensure(OZ_TYPE_FIGURE_LIST);
  gtk_widget_class_set_css_name(widget_class, "measurepage");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/measure/oz-measure-page.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzMeasurePage, name)
  BIND(stack);
  BIND(cine_panel);
  BIND(drawn_buttons);
  BIND(key_image_buttons);
  BIND(lesion_bar);
  BIND(match_button);
  BIND(erase_button);
  BIND(change_list);
  BIND(drawn_list);
  BIND(key_image_list);
  BIND(sum_label);
  BIND(caution_label);
  BIND(change_label);
  BIND(lesion_label);
  BIND(measure_list);
  BIND(lesion_list);
  BIND(note_label);
  BIND(subject_label);
  BIND(naming_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, structure_chosen_cb);
}

static void oz_measure_page_init(OzMeasurePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->change_rows = g_array_new(FALSE, FALSE, sizeof(guint));
  self->selected = self->selected_key_image = -1;
  oz_figure_list_bind(self->measure_list, structure_row_cb, self);
}
