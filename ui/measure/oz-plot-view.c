#include "ui/measure/oz-plot-view.h"

#include <math.h>

#include "engine/report/oz-plot.h"
#include "ui/core/oz-widget.h"

#define MIN_WIDTH 240

struct _OzPlotView {
  GtkWidget parent_instance;

  OzState *state;
  OzRole role;
  const OzCine *cine;
};

G_DEFINE_FINAL_TYPE(OzPlotView, oz_plot_view, GTK_TYPE_WIDGET)

static guint32 text_color(OzPlotView *self) {
  const GdkRGBA color = oz_widget_get_color(GTK_WIDGET(self));
  return lroundf(255 * color.red) << 16 | lroundf(255 * color.green) << 8 |
         lroundf(255 * color.blue);
}

static OzPlot get_plot(OzPlotView *self, PangoLayout *layout, int width) {
  return (OzPlot){self->cine,
                  layout,
                  MAX(width, MIN_WIDTH),
                  text_color(self),
                  oz_state_get_palette(self->state, self->role),
                  oz_state_get_selected(self->state, self->role),
                  oz_state_get_frame(self->state)};
}

static GtkSizeRequestMode oz_plot_view_get_request_mode(GtkWidget *widget) {
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void oz_plot_view_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                 int *minimum, int *natural, int *minimum_baseline,
                                 int *natural_baseline) {
  OzPlotView *self = OZ_PLOT_VIEW(widget);
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? MIN_WIDTH : 0;
  if (orientation == GTK_ORIENTATION_HORIZONTAL || self->cine == NULL)
    return;
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, NULL);
  OzPlot plot = get_plot(self, layout, for_size < 0 ? G_MAXINT16 : for_size);
  *minimum = *natural = (int)ceil(oz_plot_get_height(&plot));
}

static void oz_plot_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  OzPlotView *self = OZ_PLOT_VIEW(widget);
  if (self->cine == NULL)
    return;
  const int width = gtk_widget_get_width(widget);
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, NULL);
  OzPlot plot = get_plot(self, layout, width);
  cairo_t *cr = gtk_snapshot_append_cairo(
      snapshot, &GRAPHENE_RECT_INIT(0, 0, width, gtk_widget_get_height(widget)));
  oz_plot_draw(&plot, cr);
  cairo_destroy(cr);
}

static void drag_cb(OzPlotView *self, double unused_x, double unused_y, GtkGesture *drag) {
  double x, y;
  if (self->cine == NULL || !gtk_gesture_get_point(drag, NULL, &x, &y))
    return;
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), NULL);
  OzPlot plot = get_plot(self, layout, gtk_widget_get_width(GTK_WIDGET(self)));
  oz_state_set_frame(self->state, oz_plot_find_frame(&plot, x));
}

void oz_plot_view_show(OzPlotView *self, OzState *state, OzRole role, const OzCine *cine) {
  self->state = state;
  self->role = role;
  self->cine = cine;
  gtk_widget_queue_resize(GTK_WIDGET(self));
}

static void oz_plot_view_class_init(OzPlotViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->get_request_mode = oz_plot_view_get_request_mode;
  widget_class->measure = oz_plot_view_measure;
  widget_class->snapshot = oz_plot_view_snapshot;
  gtk_widget_class_set_css_name(widget_class, "plotview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void oz_plot_view_init(OzPlotView *self) {
  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(drag_cb), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(drag_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
