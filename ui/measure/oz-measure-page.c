#include "ui/measure/oz-measure-page.h"

#include <glib/gi18n.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/measure/oz-display-structures.h"
#include "engine/measure/oz-measure.h"
#include "engine/report/oz-draw.h"
#include "ui/core/oz-frame-results.h"
#include "ui/core/oz-widget.h"
#include "ui/measure/oz-cine-panel.h"
#include "ui/measure/oz-figure-list.h"
#include "ui/measure/oz-numbering-menu.h"

typedef struct {
  const OzStructureFigures *structure;
  guint index; /* among its lesions */
} LesionRow;

struct _OzMeasurePage {
  GtkBox parent_instance;

  GtkStack *stack;
  OzCinePanel *cine_panel;
  GtkWidget *tables;
  OzFigureList *measure_list, *lesion_list;
  GtkLabel *note_label, *subject_label;
  GtkMenuButton *naming_button;

  OzFeatureHost *host;
  OzState *state;
  OzFrameResults *results;
  GArray *measurements;    /* on show, or NULL */
  GArray *lesions;         /* LesionRow, into those */
  const OzLesion *pointed; /* the one that the user went to, or NULL */
};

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
  return oz_frame_results_get_layer(self->results);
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

static const OzLesion *lesion_of(const LesionRow *row) {
  return &g_array_index(row->structure->lesions, OzLesion, row->index);
}

static OzFigureRow lesion_row_cb(gpointer data, guint index) {
  OzMeasurePage *self = data;
  const LesionRow *row = &g_array_index(self->lesions, LesionRow, index);
  const OzLesion *lesion = lesion_of(row);
  const OzView axial = oz_state_get_grid_view(self->state, OZ_PLANE_AXIAL);
  int slice = oz_view_voxel_to_screen(&axial, lesion->voxel, (double[2]){0});
  /* Translators: a structure, such as "Liver tumor", and the number of one of its lesions. */
  return (OzFigureRow){
      g_strdup_printf(_("%s · %u"), row->structure->name, row->index + 1),
      {oz_cut_off_mark(oz_measure_format_ml(lesion->volume_ml), lesion->is_cut_off),
       oz_cut_off_mark(g_strdup_printf("%.1f", lesion->diameter_mm), lesion->is_cut_off),
       lesion->in_image ? g_strdup_printf("%d", slice + 1) : g_strdup("–")},
      row->structure->color,
      .is_chosen = lesion == self->pointed,
      .is_activatable = lesion->in_image};
}

static void refresh_lists(OzMeasurePage *self) {
  oz_figure_list_refresh(self->measure_list,
                         self->measurements != NULL ? self->measurements->len : 0);
  oz_figure_list_refresh(self->lesion_list, self->lesions->len);
}

static void point_at(OzMeasurePage *self, const OzLesion *lesion) {
  if (lesion != self->pointed)
    oz_feature_host_redraw_tools(self->host);
  self->pointed = lesion;
}

static void lesion_chosen_cb(OzMeasurePage *self, guint index) {
  const LesionRow *row = &g_array_index(self->lesions, LesionRow, index);
  const OzLesion *lesion = lesion_of(row);
  oz_state_select(self->state, get_layer(self)->role, row->structure->label);
  oz_state_set_crosshair_voxel(self->state, lesion->voxel);
  point_at(self, lesion);
  refresh_lists(self);
}

static void draw_diameter_cb(gpointer data, const OzView *view, cairo_t *cr) {
  OzMeasurePage *self = data;
  if (self->pointed == NULL)
    return;
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), NULL);
  oz_draw_diameter(cr, layout, self->pointed, view, 1);
}

/* Following the mask */

static void set_headings(OzMeasurePage *self, const OzImage *image) {
  g_autofree char *mean = g_strjoin(" ", _("Mean"), oz_measure_intensity_unit(image), NULL);
  g_autofree char *deviation = g_strjoin(" ", _("SD"), oz_measure_intensity_unit(image), NULL);
  g_autofree char *lesions =
      g_strdup_printf(ngettext("%u Lesion", "%u Lesions", self->lesions->len), self->lesions->len);
  oz_figure_list_set_headings(self->measure_list,
                              (const char *[]){_("Structures"), _("ml"), mean, deviation});
  /* Translators: a diameter in millimetres. */
  oz_figure_list_set_headings(self->lesion_list,
                              (const char *[]){lesions, _("ml"), _("Ø mm"), _("Slice")});
}

static void set_measurements(OzMeasurePage *self, GArray *measurements) {
  g_clear_pointer(&self->measurements, g_array_unref);
  g_array_set_size(self->lesions, 0);
  if (measurements != NULL) {
    self->measurements = g_array_ref(measurements);
    for (guint i = 0; i < measurements->len; i++) {
      LesionRow row = {&g_array_index(measurements, OzStructureFigures, i), 0};
      for (; row.structure->lesions != NULL && row.index < row.structure->lesions->len; row.index++)
        g_array_append_val(self->lesions, row);
    }
    set_headings(self, get_layer(self)->image);
  }
  refresh_lists(self);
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
  if (oz_frame_results_get_problem(self->results) != NULL)
    return oz_frame_results_get_problem(self->results);
  if (self->measurements == NULL)
    return _("Measuring…");
  if (self->measurements->len == 0)
    return _("Nothing is labelled here.");
  if (self->lesions->len > 0)
    return _("Ø is a lesion’s longest diameter in any axial slice.");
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

static void results_changed_cb(gpointer data) {
  OzMeasurePage *self = data;
  GArray *measurements = oz_frame_results_get_shown(self->results);
  gboolean is_up_to_date = oz_frame_results_is_up_to_date(self->results);
  if (!is_up_to_date || measurements != self->measurements)
    point_at(self, NULL);
  if (measurements != self->measurements)
    set_measurements(self, measurements);
  /* Figures from before an edit, or of another frame, must not pass for this one's. */
  oz_widget_set_css_class(self->tables, "stale", !is_up_to_date);
  gtk_stack_set_visible_child_name(self->stack, get_layer(self) != NULL ? "figures" : "empty");
  if (get_layer(self) != NULL)
    update_labels(self);
}

static void selection_changed_cb(OzMeasurePage *self) {
  point_at(self, NULL);
  refresh_lists(self);
}

/* Lesions by choice */

const GArray *oz_measure_page_get_lesion_labels(OzMeasurePage *self) {
  return oz_frame_results_get_labels(self->results);
}

gboolean oz_measure_page_can_toggle_lesions(OzMeasurePage *self) {
  const OzStructure *structure =
      get_selected(self) != 0 ? oz_mask_find_structure(get_layer(self)->mask, get_selected(self))
                              : NULL;
  return structure != NULL && !oz_structure_is_lesion(structure);
}

void oz_measure_page_toggle_lesions(OzMeasurePage *self) {
  const GArray *former = oz_frame_results_get_labels(self->results);
  const guint16 selected = get_selected(self);
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (guint i = 0; former != NULL && i < former->len; i++)
    if (g_array_index(former, guint16, i) != selected)
      g_array_append_val(labels, g_array_index(former, guint16, i));
  if (former == NULL || labels->len == former->len)
    g_array_append_val(labels, selected);
  oz_frame_results_set_labels(self->results, labels);
}

/* The type */

OzMeasurePage *oz_measure_page_new(OzFeatureHost *host) {
  static const OzFrameResultsKind kind = {measure_worker, results_changed_cb,
                                          .reads_comparison = TRUE};
  OzMeasurePage *self = g_object_new(OZ_TYPE_MEASURE_PAGE, NULL);
  self->host = host;
  self->state = oz_feature_host_get_state(host);
  self->results = oz_frame_results_new(&kind, GTK_WIDGET(self), self->state);
  oz_numbering_menu_attach(self->naming_button, host);
  oz_cine_panel_bind(self->cine_panel, self->state);
  oz_state_connect_object(self->state, "notify::selection", G_CALLBACK(selection_changed_cb), self);
  oz_feature_host_add_drawing(host, draw_diameter_cb, self);
  return self;
}

static void oz_measure_page_dispose(GObject *object) {
  g_clear_pointer(&OZ_MEASURE_PAGE(object)->results, oz_frame_results_free);
  G_OBJECT_CLASS(oz_measure_page_parent_class)->dispose(object);
}

static void oz_measure_page_finalize(GObject *object) {
  OzMeasurePage *self = OZ_MEASURE_PAGE(object);
  g_clear_pointer(&self->measurements, g_array_unref);
  g_array_unref(self->lesions);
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
  BIND(tables);
  BIND(measure_list);
  BIND(lesion_list);
  BIND(note_label);
  BIND(subject_label);
  BIND(naming_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, structure_chosen_cb);
  gtk_widget_class_bind_template_callback(widget_class, lesion_chosen_cb);
}

static void oz_measure_page_init(OzMeasurePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->lesions = g_array_new(FALSE, FALSE, sizeof(LesionRow));
  oz_figure_list_bind(self->measure_list, structure_row_cb, self);
  oz_figure_list_bind(self->lesion_list, lesion_row_cb, self);
}
