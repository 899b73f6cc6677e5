#include "ui/cohort/oz-box-plot.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-widget.h"

/* In pixels. */
#define AXIS_HEIGHT 22
#define LEAST_ROW 32
#define MOST_ROW 72
#define NAME_WIDTH 150
#define MEAN_WIDTH 58
#define GAP 12
#define CROWD_CELL 3
#define REACH 8 /* of the pointer */

#define MOST_DISCS 150 /* in a row */
#define WHISKER 1.5    /* interquartile ranges */

typedef struct {
  const OzSummaryRow *row;
  const OzSummaryPoint *point; /* NULL for none */
} Hit;

struct _OzBoxPlot {
  GtkWidget parent_instance;
  GPtrArray *rows;   /* OzSummaryRow */
  GArray *row_stats; /* OzSampleStats of each */
  OzCohort *cohort;
  int figure;
  double step, lowest, highest; /* of the axis */
  guint marked, hovered;
  gboolean hide_identity;
};

static guint activated;

G_DEFINE_FINAL_TYPE(OzBoxPlot, oz_box_plot, GTK_TYPE_WIDGET)

/* Geometry */

static const OzSummaryPoint *point_at(const OzSummaryRow *row, guint i) {
  return &g_array_index(row->points, OzSummaryPoint, i);
}

static double row_height(OzBoxPlot *self) {
  const double share =
      (double)(gtk_widget_get_height(GTK_WIDGET(self)) - AXIS_HEIGHT) / MAX(self->rows->len, 1);
  return CLAMP(share, LEAST_ROW, MOST_ROW);
}

static double row_middle(OzBoxPlot *self, guint row) {
  return AXIS_HEIGHT + (row + 0.5) * row_height(self);
}

static double to_x(OzBoxPlot *self, double value) {
  const int width = gtk_widget_get_width(GTK_WIDGET(self)) - NAME_WIDTH - MEAN_WIDTH - 2 * GAP;
  return NAME_WIDTH + GAP + (value - self->lowest) / (self->highest - self->lowest) * width;
}

/* Steps of the golden ratio keep equal values apart, and each case at one height in every row. */
graphene_point_t oz_box_plot_locate(OzBoxPlot *self, guint row, guint point) {
  const OzSummaryPoint *at = point_at(self->rows->pdata[row], point);
  const double offset = fmod(0.5 + at->index * (sqrt(5) - 1) / 2, 1) - 0.5;
  return GRAPHENE_POINT_INIT(to_x(self, at->figures[self->figure]),
                             row_middle(self, row) + offset * 0.55 * row_height(self));
}

static Hit find_hit(OzBoxPlot *self, double x, double y) {
  const double place = floor((y - AXIS_HEIGHT) / row_height(self));
  if (place < 0 || place >= self->rows->len)
    return (Hit){0};
  Hit hit = {self->rows->pdata[(guint)place], NULL};
  double nearest = REACH;
  for (guint i = 0; i < hit.row->points->len; i++) {
    const graphene_point_t at = oz_box_plot_locate(self, (guint)place, i);
    if (hypot(at.x - x, at.y - y) < nearest) {
      nearest = hypot(at.x - x, at.y - y);
      hit.point = point_at(hit.row, i);
    }
  }
  return hit;
}

static int get_decimals(const OzBoxPlot *self) {
  return self->figure == OZ_FIGURE_HD95 ? 1 : 3;
}

/* Drawing */

typedef struct {
  OzBoxPlot *plot;
  cairo_t *cr;
  PangoLayout *layout;
  GdkRGBA foreground;
} Painter;

static void use(const Painter *painter, GdkRGBA color, double alpha) {
  cairo_set_source_rgba(painter->cr, color.red, color.green, color.blue, alpha);
}

/* `share` of its width lies left of x. */
static void draw_text(const Painter *painter, const char *text, double x, double y, double share) {
  int width, height;
  pango_layout_set_text(painter->layout, text, -1);
  pango_layout_get_pixel_size(painter->layout, &width, &height);
  cairo_move_to(painter->cr, round(x - share * width), round(y - height / 2.0));
  pango_cairo_show_layout(painter->cr, painter->layout);
  cairo_new_path(painter->cr);
}

static void draw_line(cairo_t *cr, double x0, double y0, double x1, double y1) {
  cairo_move_to(cr, floor(x0) + 0.5, floor(y0) + 0.5);
  cairo_line_to(cr, floor(x1) + 0.5, floor(y1) + 0.5);
  cairo_stroke(cr);
}

static void draw_axis(const Painter *painter) {
  OzBoxPlot *self = painter->plot;
  for (int tick = (int)round(self->lowest / self->step);
       tick <= (int)round(self->highest / self->step); tick++) {
    const double x = to_x(self, tick * self->step);
    g_autofree char *text = g_strdup_printf("%g", tick * self->step);
    use(painter, painter->foreground, 0.12);
    draw_line(painter->cr, x, AXIS_HEIGHT, x, AXIS_HEIGHT + self->rows->len * row_height(self));
    use(painter, painter->foreground, 0.7);
    draw_text(painter, text, x, AXIS_HEIGHT / 2.0, 0.5);
  }
  draw_text(painter, _("Mean"), gtk_widget_get_width(GTK_WIDGET(self)) - GAP / 2.0,
            AXIS_HEIGHT / 2.0, 1);
}

static void draw_box(const Painter *painter, guint place, const OzSampleStats *stats,
                     GdkRGBA color) {
  OzBoxPlot *self = painter->plot;
  const OzSummaryRow *row = self->rows->pdata[place];
  const double y = row_middle(self, place), half = 0.33 * row_height(self);
  const double fence = WHISKER * (stats->q3 - stats->q1);
  double low = stats->q1, high = stats->q3;
  for (guint i = 0; i < row->points->len; i++) {
    const double value = point_at(row, i)->figures[self->figure];
    low = value >= stats->q1 - fence ? fmin(low, value) : low;
    high = value <= stats->q3 + fence ? fmax(high, value) : high;
  }
  const double left = floor(to_x(self, stats->q1)) + 0.5,
               right = floor(to_x(self, stats->q3)) + 0.5;
  cairo_rectangle(painter->cr, left, floor(y - half) + 0.5, right - left, round(2 * half));
  use(painter, color, 0.3);
  cairo_fill_preserve(painter->cr);
  use(painter, painter->foreground, 0.55);
  cairo_stroke(painter->cr);
  draw_line(painter->cr, to_x(self, low), y, left, y);
  draw_line(painter->cr, right, y, to_x(self, high), y);
  draw_line(painter->cr, to_x(self, low), y - half / 2, to_x(self, low), y + half / 2);
  draw_line(painter->cr, to_x(self, high), y - half / 2, to_x(self, high), y + half / 2);
  use(painter, painter->foreground, 0.9);
  cairo_rectangle(painter->cr, floor(to_x(self, stats->median)) - 1, floor(y - half), 2,
                  round(2 * half) + 1);
  cairo_fill(painter->cr);
}

/* Of thousands, only one is drawn in each little square, where the others would hide under it. */
static void draw_crowd(const Painter *painter, guint place, GdkRGBA color) {
  OzBoxPlot *self = painter->plot;
  const OzSummaryRow *row = self->rows->pdata[place];
  const int n_across = gtk_widget_get_width(GTK_WIDGET(self)) / CROWD_CELL + 1;
  const int n_down = MOST_ROW / CROWD_CELL + 1;
  const double top = floor(row_middle(self, place) - row_height(self) / 2);
  g_autofree guint8 *is_taken = g_new0(guint8, (size_t)n_across * n_down);
  for (guint i = 0; i < row->points->len; i++) {
    const graphene_point_t at = oz_box_plot_locate(self, place, i);
    if (isnan(at.x))
      continue;
    const int across = CLAMP((int)at.x / CROWD_CELL, 0, n_across - 1);
    const int down = CLAMP((int)(at.y - top) / CROWD_CELL, 0, n_down - 1);
    if (!is_taken[down * n_across + across])
      cairo_rectangle(painter->cr, roundf(at.x) - 1, roundf(at.y) - 1, 2, 2);
    is_taken[down * n_across + across] = TRUE;
  }
  use(painter, color, 1);
  cairo_fill(painter->cr);
}

static void draw_points(const Painter *painter, guint place, GdkRGBA color) {
  OzBoxPlot *self = painter->plot;
  const OzSummaryRow *row = self->rows->pdata[place];
  const double radius = row->points->len > 100 ? 2 : 3;
  const gboolean is_crowd = row->points->len > MOST_DISCS;
  if (is_crowd)
    draw_crowd(painter, place, color);
  for (guint i = 0; i < row->points->len; i++) {
    const guint index = point_at(row, i)->index;
    const gboolean is_ringed = index == self->marked || index == self->hovered;
    if ((is_crowd && !is_ringed) || isnan(point_at(row, i)->figures[self->figure]))
      continue;
    const graphene_point_t at = oz_box_plot_locate(self, place, i);
    cairo_arc(painter->cr, at.x, at.y, radius, 0, 2 * G_PI);
    use(painter, color, 1);
    cairo_fill_preserve(painter->cr);
    use(painter, painter->foreground, 0.6);
    cairo_stroke(painter->cr);
    if (!is_ringed)
      continue;
    cairo_arc(painter->cr, at.x, at.y, radius + 3, 0, 2 * G_PI);
    use(painter, painter->foreground, 1);
    cairo_stroke(painter->cr);
  }
}

static void draw_row(const Painter *painter, guint place) {
  OzBoxPlot *self = painter->plot;
  const OzSummaryRow *row = self->rows->pdata[place];
  const OzSampleStats *stats = &g_array_index(self->row_stats, OzSampleStats, place);
  const guint32 rgb = place > 0 ? row->color : 0x909090;
  const GdkRGBA color = {(rgb >> 16 & 0xff) / 255.f, (rgb >> 8 & 0xff) / 255.f,
                         (rgb & 0xff) / 255.f, 1};
  g_autofree char *mean =
      stats->count > 0 ? g_strdup_printf("%.*f", get_decimals(self), stats->mean) : g_strdup("–");
  use(painter, painter->foreground, 1);
  draw_text(painter, row->title, NAME_WIDTH, row_middle(self, place), 1);
  draw_text(painter, mean, gtk_widget_get_width(GTK_WIDGET(self)) - GAP / 2.0,
            row_middle(self, place), 1);
  /* A crowd would hide the box. */
  if (row->points->len > MOST_DISCS)
    draw_points(painter, place, color);
  if (stats->count > 0)
    draw_box(painter, place, stats, color);
  if (row->points->len <= MOST_DISCS)
    draw_points(painter, place, color);
}

static void oz_box_plot_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  OzBoxPlot *self = OZ_BOX_PLOT(widget);
  if (self->rows->len == 0)
    return;
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, NULL);
  pango_layout_set_width(layout, (NAME_WIDTH - GAP / 2) * PANGO_SCALE);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_auto_dir(layout, FALSE);
  Painter painter = {
      self,
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget),
                                                              gtk_widget_get_height(widget))),
      layout,
      {0, 0, 0, 0}};
  painter.foreground = oz_widget_get_color(widget);
  cairo_set_line_width(painter.cr, 1);
  draw_axis(&painter);
  for (guint place = 0; place < self->rows->len; place++)
    draw_row(&painter, place);
  cairo_destroy(painter.cr);
}

/* The pointer */

static const char *get_id(const OzBoxPlot *self, const OzSummaryPoint *point) {
  return ((const OzCohortCase *)self->cohort->cases->pdata[point->index])->id;
}

static char *name_case(const OzBoxPlot *self, const OzSummaryPoint *point) {
  if (self->hide_identity)
    return g_strdup_printf(_("Case %u"), (guint)point->index + 1);
  return g_strdup(get_id(self, point));
}

void oz_box_plot_set_hide_identity(OzBoxPlot *self, gboolean hide_identity) {
  self->hide_identity = hide_identity;
}

static void motion_cb(OzBoxPlot *self, double x, double y) {
  const Hit hit = find_hit(self, x, y);
  const guint hovered = hit.point != NULL ? hit.point->index : G_MAXUINT;
  if (hovered == self->hovered)
    return;
  self->hovered = hovered;
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), hit.point != NULL ? "pointer" : NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void leave_cb(OzBoxPlot *self) {
  motion_cb(self, -1, -1);
}

static void released_cb(OzBoxPlot *self, int n_presses, double x, double y) {
  const Hit hit = find_hit(self, x, y);
  if (hit.point != NULL)
    g_signal_emit(self, activated, 0, get_id(self, hit.point), hit.row->name);
}

static gboolean oz_box_plot_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_key,
                                          GtkTooltip *tooltip) {
  OzBoxPlot *self = OZ_BOX_PLOT(widget);
  const Hit hit = find_hit(self, x, y);
  if (hit.row == NULL)
    return FALSE;
  const OzSampleStats stats = oz_summary_row_get_stats(hit.row, self->figure);
  g_autofree char *name = hit.point != NULL ? name_case(self, hit.point) : NULL;
  g_autofree char *text =
      hit.point != NULL
          ? g_strdup_printf("%s  ·  %.*f", name, get_decimals(self),
                            hit.point->figures[self->figure])
          : g_strdup_printf(_("%s. Cases: %u. Misses: %d. Median: %.*f."), hit.row->title,
                            stats.count, hit.row->misses, get_decimals(self), stats.median);
  gtk_tooltip_set_text(tooltip, text);
  return stats.count > 0;
}

/* The widget */

void oz_box_plot_set(OzBoxPlot *self, const OzSummary *summary, OzCohort *cohort, int figure,
                     guint marked) {
  g_ptr_array_set_size(self->rows, 0);
  g_ptr_array_add(self->rows, (gpointer)&summary->mean);
  g_ptr_array_extend(self->rows, summary->rows, NULL, NULL);
  g_array_set_size(self->row_stats, 0);
  double lowest = figure == OZ_FIGURE_HD95 ? 0 : 0.9, highest = 1;
  for (guint i = 0; i < self->rows->len; i++) {
    const OzSampleStats stats = oz_summary_row_get_stats(self->rows->pdata[i], figure);
    g_array_append_val(self->row_stats, stats);
    lowest = fmin(lowest, stats.min);
    highest = fmax(highest, stats.max);
  }
  const double span = (highest - lowest) * 0.999, power = pow(10, floor(log10(span / 5)));
  const double steps = span / power;
  self->step = power * (steps <= 5 ? 1 : steps <= 10 ? 2 : steps <= 25 ? 5 : 10);
  self->lowest = floor(lowest / self->step + 1e-9) * self->step;
  self->highest = ceil(highest / self->step - 1e-9) * self->step;
  g_clear_pointer(&self->cohort, oz_cohort_unref);
  self->cohort = oz_cohort_ref(cohort);
  self->figure = figure;
  self->marked = marked;
  gtk_widget_set_size_request(GTK_WIDGET(self), NAME_WIDTH + MEAN_WIDTH + 160,
                              AXIS_HEIGHT + (int)self->rows->len * LEAST_ROW);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void oz_box_plot_finalize(GObject *object) {
  OzBoxPlot *self = OZ_BOX_PLOT(object);
  g_ptr_array_unref(self->rows);
  g_array_unref(self->row_stats);
  g_clear_pointer(&self->cohort, oz_cohort_unref);
  G_OBJECT_CLASS(oz_box_plot_parent_class)->finalize(object);
}

static void oz_box_plot_class_init(OzBoxPlotClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_box_plot_finalize;
  widget_class->snapshot = oz_box_plot_snapshot;
  widget_class->query_tooltip = oz_box_plot_query_tooltip;
  gtk_widget_class_set_css_name(widget_class, "boxplot");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  activated = g_signal_new("activated", OZ_TYPE_BOX_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                           G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
}

static void oz_box_plot_init(OzBoxPlot *self) {
  self->rows = g_ptr_array_new();
  self->row_stats = g_array_new(FALSE, FALSE, sizeof(OzSampleStats));
  self->hovered = G_MAXUINT;
  GtkEventController *motion = gtk_event_controller_motion_new();
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(motion_cb), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(leave_cb), self);
  g_signal_connect_swapped(click, "released", G_CALLBACK(released_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), motion);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Box plots of the cases’ scores"), -1);
}

GtkWidget *oz_box_plot_new(void) {
  return g_object_new(OZ_TYPE_BOX_PLOT, "name", "box_plot", "has-tooltip", TRUE, NULL);
}
