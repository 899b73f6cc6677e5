#include "ui/measure/oz-cine-panel.h"

#include <math.h>

#include "engine/measure/oz-display-structures.h"
#include "ui/measure/oz-plot-view.h"

struct _OzCinePanel {
  GtkBox parent_instance;

  GtkWidget *heart_box, *plot_box;
  GtkGrid *grid;
  GtkLabel *gaps_label, *method_label;
  OzPlotView *plot_view;

  OzState *state;
  OzRole role;
  OzCine *cine; /* NULL without a layer, and while off screen */
};

G_DEFINE_FINAL_TYPE(OzCinePanel, oz_cine_panel, GTK_TYPE_BOX)

static void show_figure(OzCinePanel *self, OzHeartFigure figure) {
  const double values[2] = {self->cine->heart.left[figure], self->cine->heart.right[figure]};
  for (int column = 0; column < 3; column++) {
    GtkWidget *label = gtk_grid_get_child_at(self->grid, column, 1 + figure);
    g_autofree char *text = column == 0 ? g_strdup(oz_heart_figure_name(figure))
                                        : oz_heart_figure_format(figure, values[column - 1]);
    gtk_label_set_text(GTK_LABEL(label), text);
    gtk_widget_set_visible(label, !isnan(values[0]) || !isnan(values[1]));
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
  g_clear_pointer(&self->cine, oz_cine_free);
  if (layer != NULL && gtk_widget_get_mapped(GTK_WIDGET(self))) {
    g_autoptr(GPtrArray) structures = oz_display_structures_list(open_case, layer);
    self->cine = oz_cine_new(layer, structures);
    self->role = layer->role;
  }
  show_plot(self);
  gboolean is_heart = self->cine != NULL && self->cine->is_heart;
  if (is_heart)
    show_heart(self);
  gtk_widget_set_visible(self->heart_box, is_heart);
  gtk_widget_set_visible(self->plot_box, has_plot(self));
}

void oz_cine_panel_bind(OzCinePanel *self, OzState *state) {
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
  BIND(gaps_label);
  BIND(method_label);
  BIND(plot_view);
#undef BIND
}

static void oz_cine_panel_init(OzCinePanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  for (OzHeartFigure figure = 0; figure < OZ_N_HEART_FIGURES; figure++) {
    for (int column = 0; column < 3; column++) {
      GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", column == 0 ? 0.0 : 1.0, NULL);
      gtk_widget_add_css_class(label, column == 0 ? "name" : "figure");
      if (figure == OZ_HEART_EJECTION)
        gtk_widget_add_css_class(label, "heading");
      gtk_grid_attach(self->grid, label, column, 1 + figure, 1, 1);
    }
  }
}
