#include "ui/measure/oz-cine-panel.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/measure/oz-display-structures.h"
#include "ui/core/oz-widget.h"
#include "ui/measure/oz-findings-edit.h"
#include "ui/measure/oz-plot-view.h"

/* A smaller height is one in metres or feet. */
#define SHORTEST_CM 20

struct _OzCinePanel {
  GtkBox parent_instance;

  GtkWidget *heart_box, *plot_box;
  GtkGrid *grid;
  GtkMenuButton *menu_button;
  GtkLabel *gaps_label, *method_label;
  OzPlotView *plot_view;

  OzFeatureHost *host;
  OzState *state;
  OzFindings *findings; /* that the figures follow, or NULL */
  OzRole role;
  OzCine *cine; /* NULL without a layer, and while off screen */
};

G_DEFINE_FINAL_TYPE(OzCinePanel, oz_cine_panel, GTK_TYPE_BOX)

/* Under the headings, each figure has a row, and another for its index. */
static void set_cell(OzCinePanel *self, int column, int row, char *text) {
  GtkWidget *label = gtk_grid_get_child_at(self->grid, column, row);
  gtk_label_set_text(GTK_LABEL(label), text != NULL ? text : "");
  gtk_widget_set_visible(label, text != NULL);
  g_free(text);
}

static void show_figure(OzCinePanel *self, OzHeartFigure figure) {
  /* Translators: end-diastolic, end-systolic and stroke volume, and ejection fraction, in a table
   * that has no room for their names. */
  static const char *const short_names[OZ_N_HEART_FIGURES] = {N_("EDV"), N_("ESV"), N_("SV"),
                                                              N_("EF"), N_("Mass")};
  const OzCine *cine = self->cine;
  OzHeartColumn columns[OZ_MOST_HEART_COLUMNS];
  const int count = (int)oz_cine_list_columns(cine, columns), row = 1 + 2 * (int)figure;
  const gboolean is_shown = oz_cine_has_figure(cine, figure);
  const gboolean is_indexed = is_shown && !isnan(cine->surface_m2) && figure != OZ_HEART_EJECTION;
  const char *name = cine->has_truth ? _(short_names[figure]) : oz_heart_figure_name(figure);
  set_cell(self, 0, row, is_shown ? g_strdup(name) : NULL);
  oz_widget_set_tooltip(gtk_grid_get_child_at(self->grid, 0, row), oz_heart_figure_name(figure));
  for (int i = 0; i < OZ_MOST_HEART_COLUMNS; i++) {
    const double value = i < count ? columns[i].figures[figure] : NAN;
    set_cell(self, 1 + i, 0, i < count ? g_strdup(columns[i].heading) : NULL);
    set_cell(self, 1 + i, row,
             is_shown && i < count ? oz_heart_figure_format(figure, value) : NULL);
    set_cell(self, 1 + i, row + 1,
             is_indexed && i < count ? oz_heart_figure_format_index(figure, value, cine->surface_m2)
                                     : NULL);
  }
}

static void show_heart(OzCinePanel *self) {
  g_autofree char *gaps = oz_cine_describe_gaps(self->cine);
  g_autofree char *method = oz_cine_describe_heart(self->cine);
  gtk_label_set_text(self->gaps_label, gaps != NULL ? gaps : "");
  gtk_widget_set_visible(GTK_WIDGET(self->gaps_label), gaps != NULL);
  gtk_label_set_text(self->method_label, method);
  for (OzHeartFigure figure = 0; figure < OZ_N_HEART_FIGURES; figure++)
    show_figure(self, figure);
}

static gboolean has_plot(OzCinePanel *self) {
  return self->cine != NULL && self->cine->n_frames > 1 && self->cine->curves->len > 0;
}

static void show_plot(OzCinePanel *self) {
  oz_plot_view_show(self->plot_view, self->state, self->role, has_plot(self) ? self->cine : NULL);
}

static void rebuild(OzCinePanel *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  const OzMaskLayer *layer =
      open_case != NULL ? oz_display_structures_choose_layer(open_case) : NULL;
  g_clear_pointer(&self->findings, oz_findings_unref);
  self->findings = open_case != NULL ? oz_findings_ref(open_case->findings) : NULL;
  g_clear_pointer(&self->cine, oz_cine_free);
  if (layer != NULL && gtk_widget_get_mapped(GTK_WIDGET(self))) {
    g_autoptr(GPtrArray) structures = oz_display_structures_list(open_case, layer);
    self->cine = oz_cine_new_for_case(open_case, structures);
    self->role = layer->role;
  }
  show_plot(self);
  gboolean is_heart = self->cine != NULL && self->cine->is_heart;
  if (is_heart)
    show_heart(self);
  gtk_widget_set_visible(self->heart_box, is_heart);
  gtk_widget_set_visible(self->plot_box, has_plot(self));
}

static void updated_cb(OzCinePanel *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  if (open_case != NULL && open_case->findings != self->findings)
    rebuild(self);
}

/* Commands */

/* One frame cannot be both phases, so the other becomes automatic again. */
static void set_phase(OzCinePanel *self, gboolean is_systole) {
  OzFindings *findings = oz_findings_edit_begin(self->host);
  int *phase = is_systole ? &findings->systole : &findings->diastole;
  int *other = is_systole ? &findings->diastole : &findings->systole;
  *phase = oz_state_get_frame(self->state);
  if (*other == *phase)
    *other = -1;
  oz_findings_edit_commit(self->host, is_systole ? _("End-systole") : _("End-diastole"), findings);
}

static void diastole_cb(gpointer self) {
  set_phase(self, FALSE);
}

static void systole_cb(gpointer self) {
  set_phase(self, TRUE);
}

static gboolean is_cine_cb(gpointer data) {
  return oz_state_get_case(((OzCinePanel *)data)->state)->image->n_frames > 1;
}

static void automatic_cb(gpointer data) {
  OzCinePanel *self = data;
  OzFindings *findings = oz_findings_edit_begin(self->host);
  findings->diastole = findings->systole = -1;
  oz_findings_edit_commit(self->host, _("Automatic Phases"), findings);
}

static gboolean has_phases_cb(gpointer data) {
  const OzFindings *findings = oz_findings_edit_get(((OzCinePanel *)data)->host);
  return findings->diastole >= 0 || findings->systole >= 0;
}

static double read_number(GtkBuilder *form, const char *id) {
  GtkSpinButton *button = GTK_SPIN_BUTTON(gtk_builder_get_object(form, id));
  gtk_spin_button_update(button);
  return gtk_spin_button_get_value(button);
}

static void body_given_cb(OzFeatureHost *host, GtkBuilder *form, gpointer data) {
  const double height_cm = read_number(form, "height");
  if (height_cm > 0 && height_cm < SHORTEST_CM) {
    oz_feature_host_show_error(host, _("Could Not Set the Height"),
                               _("Give the height in centimetres, such as 172."));
    return;
  }
  OzFindings *findings = oz_findings_edit_begin(host);
  findings->height_cm = height_cm;
  findings->weight_kg = read_number(form, "weight");
  oz_findings_edit_commit(host, _("Height and Weight"), findings);
}

static void body_cb(gpointer data) {
  OzCinePanel *self = data;
  const OzFindings *findings = oz_findings_edit_get(self->host);
  GtkBuilder *form;
  OzAlert *question = oz_findings_edit_new_form(self->host, _("Height and Weight"), "body",
                                                body_given_cb, NULL, &form);
  GtkSpinButton *height = GTK_SPIN_BUTTON(gtk_builder_get_object(form, "height"));
  GtkSpinButton *weight = GTK_SPIN_BUTTON(gtk_builder_get_object(form, "weight"));
  gtk_spin_button_configure(
      height, gtk_adjustment_new(findings->height_cm, 0, OZ_TALLEST_CM, 1, 10, 0), 1, 0);
  gtk_spin_button_configure(
      weight, gtk_adjustment_new(findings->weight_kg, 0, OZ_HEAVIEST_KG, 1, 10, 0), 1, 1);
  oz_alert_present(question);
  gtk_widget_grab_focus(GTK_WIDGET(height));
}

void oz_cine_panel_bind(OzCinePanel *self, OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"set-diastole", N_("This Frame Is End-_Diastole"), NULL, .run = diastole_cb, is_cine_cb},
      {"set-systole", N_("This Frame Is End-_Systole"), NULL, .run = systole_cb, is_cine_cb},
      {"automatic-phases", N_("_Automatic Phases"), NULL, .run = automatic_cb, has_phases_cb},
      {"height-and-weight", N_("_Height and Weight…"), NULL, .run = body_cb},
  };
  OzState *state = oz_feature_host_get_state(host);
  g_autoptr(GMenu) menu = g_menu_new();
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_autofree char *action = g_strconcat("win.", commands[i].name, NULL);
    g_menu_append(menu, _(commands[i].label), action);
  }
  gtk_menu_button_set_menu_model(self->menu_button, G_MENU_MODEL(menu));
  oz_feature_host_add_commands(host, _("Measuring"), commands, G_N_ELEMENTS(commands), self);
  g_signal_connect_object(host, "updated", G_CALLBACK(updated_cb), self, G_CONNECT_SWAPPED);
  self->host = host;
  self->state = g_object_ref(state);
  oz_state_connect_object(state,
                          "layers-changed labels-changed structures-changed notify::comparison",
                          G_CALLBACK(rebuild), self);
  oz_state_connect_object(state, "notify::palette", G_CALLBACK(show_plot), self);
  oz_state_connect_object(state, "notify::frame notify::selection",
                          G_CALLBACK(gtk_widget_queue_draw), self->plot_view);
  g_signal_connect_after(self, "map", G_CALLBACK(rebuild), NULL);
}

static void oz_cine_panel_finalize(GObject *object) {
  OzCinePanel *self = OZ_CINE_PANEL(object);
  g_clear_pointer(&self->cine, oz_cine_free);
  g_clear_pointer(&self->findings, oz_findings_unref);
  g_clear_object(&self->state);
  G_OBJECT_CLASS(oz_cine_panel_parent_class)->finalize(object);
}

static void oz_cine_panel_class_init(OzCinePanelClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_cine_panel_finalize;
  g_type_ensure(OZ_TYPE_PLOT_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/measure/oz-cine-panel.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzCinePanel, name)
  BIND(heart_box);
  BIND(plot_box);
  BIND(grid);
  BIND(menu_button);
  BIND(gaps_label);
  BIND(method_label);
  BIND(plot_view);
#undef BIND
}

static void add_cell(OzCinePanel *self, int column, int row) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", column == 0 ? 0.0 : 1.0, "visible",
                                  FALSE, "wrap", column == 0 || row == 0, "justify",
                                  column == 0 ? GTK_JUSTIFY_LEFT : GTK_JUSTIFY_RIGHT, NULL);
  gtk_widget_add_css_class(label, row == 0 ? "column-heading" : column == 0 ? "name" : "figure");
  if (row == 1 + 2 * OZ_HEART_EJECTION)
    gtk_widget_add_css_class(label, "heading");
  if (row > 0 && row % 2 == 0)
    gtk_widget_add_css_class(label, "caption");
  gtk_grid_attach(self->grid, label, column, row, 1, 1);
}

static void oz_cine_panel_init(OzCinePanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  for (int row = 0; row <= 2 * OZ_N_HEART_FIGURES; row++)
    for (int column = row % 2 == 0 ? 1 : 0; column <= OZ_MOST_HEART_COLUMNS; column++)
      add_cell(self, column, row);
}
