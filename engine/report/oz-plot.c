#include "engine/report/oz-plot.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* In lines of text. */
#define CHART_HEIGHT 12.5
#define LEGEND_LINE 1.25
#define LEGEND_KEY 1.9

#define MAX_LEGEND_LINES 30
#define SECONDS_FROM_MS 10000

typedef struct {
  double line; /* the height of one of text */
  double left, right, top, bottom;
  double step_ml, top_ml;
  const double *times_ms; /* NULL to go by frames */
} Axes;

static const OzCurve *curve_at(const OzPlot *plot, guint index) {
  const OzCurve *curve = &g_array_index(plot->cine->curves, OzCurve, index);
  return plot->palette == NULL || plot->palette[curve->label] >> 24 != 0 ? curve : NULL;
}

/* The smallest of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least) {
  double power = pow(10, floor(log10(least))), share = least / power;
  return power * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
}

static const double *rising_times(const OzCine *cine) {
  for (int frame = 1; cine->times_ms != NULL && frame < cine->n_frames; frame++)
    if (!(cine->times_ms[frame] > cine->times_ms[frame - 1] && isfinite(cine->times_ms[frame])))
      return NULL;
  return cine->times_ms;
}

static Axes find_axes(const OzPlot *plot) {
  double most_ml = 0.01;
  for (guint i = 0; i < plot->cine->curves->len; i++)
    for (int frame = 0; curve_at(plot, i) != NULL && frame < plot->cine->n_frames; frame++)
      most_ml = fmax(most_ml, curve_at(plot, i)->volumes_ml[frame]);

  Axes axes = {.step_ml = round_step(most_ml / 5), .times_ms = rising_times(plot->cine)};
  axes.top_ml = axes.step_ml * ceil(most_ml / axes.step_ml);
  g_autofree char *widest = g_strdup_printf("%g", axes.top_ml + axes.step_ml);
  double text_width = oz_draw_measure_text(plot->layout, widest);
  int height;
  pango_layout_get_size(plot->layout, NULL, &height);
  axes.line = pango_units_to_double(height);
  axes.left = text_width + 0.6 * axes.line;
  axes.right = plot->width - 0.8 * axes.line;
  axes.top = 1.6 * axes.line;
  axes.bottom = (CHART_HEIGHT - 2.6) * axes.line;
  return axes;
}

static double time_of(const Axes *axes, int frame) {
  return axes->times_ms != NULL ? axes->times_ms[frame] - axes->times_ms[0] : frame + 1;
}

static double x_at(const OzPlot *plot, const Axes *axes, double time) {
  double first = time_of(axes, 0), last = time_of(axes, plot->cine->n_frames - 1);
  return axes->left + (axes->right - axes->left) * (time - first) / (last - first);
}

static double x_of(const OzPlot *plot, const Axes *axes, int frame) {
  return x_at(plot, axes, time_of(axes, frame));
}

static double y_of(const Axes *axes, double volume_ml) {
  return axes->bottom + (axes->top - axes->bottom) * volume_ml / axes->top_ml;
}

static void draw_rule(cairo_t *cr, double x, double y, double dx, double dy) {
  cairo_move_to(cr, x, y);
  cairo_rel_line_to(cr, dx, dy);
  cairo_stroke(cr);
}

static void draw_volume_axis(const OzPlot *plot, const Axes *axes, cairo_t *cr) {
  for (int i = 0; i <= lround(axes->top_ml / axes->step_ml); i++) {
    g_autofree char *text = g_strdup_printf("%g", i * axes->step_ml);
    double y = y_of(axes, i * axes->step_ml);
    oz_draw_set_color(cr, plot->text_color, i == 0 ? 0.5 : 0.13);
    draw_rule(cr, axes->left, y, axes->right - axes->left, 0);
    oz_draw_set_color(cr, plot->text_color, 0.75);
    oz_draw_text(cr, plot->layout, text, axes->left - 0.5 * axes->line, y, 1, 0.5);
  }
  oz_draw_text(cr, plot->layout, _("ml"), axes->left - 0.5 * axes->line, 0, 1, 0);
}

static void draw_time_axis(const OzPlot *plot, const Axes *axes, cairo_t *cr) {
  double first = time_of(axes, 0), last = time_of(axes, plot->cine->n_frames - 1);
  double step = round_step(MAX((last - first) * 3 * axes->line / (axes->right - axes->left), 1));
  gboolean in_seconds = axes->times_ms != NULL && last > SECONDS_FROM_MS;
  oz_draw_set_color(cr, plot->text_color, 0.75);
  for (int i = 0; i * step <= last; i++) {
    double time = MAX(i * step, first);
    if (i > 0 && time - first < 0.6 * step)
      continue;
    g_autofree char *text = g_strdup_printf("%g", in_seconds ? time / 1000 : time);
    double x = x_at(plot, axes, time);
    draw_rule(cr, x, axes->bottom, 0, 0.25 * axes->line);
    oz_draw_text(cr, plot->layout, text, x, axes->bottom + 0.3 * axes->line, 0.5, 0);
  }
  const char *title = in_seconds               ? _("Time (s)")
                      : axes->times_ms != NULL ? _("Time (ms)")
                                               : _("Frame");
  oz_draw_text(cr, plot->layout, title, (axes->left + axes->right) / 2,
               axes->bottom + 1.3 * axes->line, 0.5, 0);
}

static void draw_phase(const OzPlot *plot, const Axes *axes, cairo_t *cr, int frame,
                       const char *name) {
  if (frame < 0)
    return;
  double x = x_of(plot, axes, frame), dash = axes->line / 5;
  oz_draw_set_color(cr, plot->text_color, 0.75);
  oz_draw_text(cr, plot->layout, name, x, 0, frame == 0 ? 0 : 0.5, 0);
  cairo_set_dash(cr, &dash, 1, 0);
  draw_rule(cr, x, 1.1 * axes->line, 0, axes->bottom - 1.1 * axes->line);
  cairo_set_dash(cr, NULL, 0, 0);
}

/* Each curve has a shape of its own, as colour must not be the only cue. */
static void add_marker(cairo_t *cr, guint index, double x, double y, double radius) {
  static const struct {
    int corners;
    double turns, size;
  } shapes[] = {{16, 0, 0.9},    {4, 0.125, 1.1}, {3, 0.75, 1.25}, {4, 0, 1.15},
                {3, 0.25, 1.25}, {3, 0, 1.25},    {3, 0.5, 1.25}};
  guint shape = index % G_N_ELEMENTS(shapes);
  cairo_new_sub_path(cr);
  for (int i = 0; i < shapes[shape].corners; i++) {
    double angle = 2 * G_PI * (shapes[shape].turns + (double)i / shapes[shape].corners);
    cairo_line_to(cr, x + radius * shapes[shape].size * cos(angle),
                  y + radius * shapes[shape].size * sin(angle));
  }
  cairo_close_path(cr);
}

/* An edge in the text's colour keeps yellow visible on white, and dark blue on black. */
static void paint_markers(const OzPlot *plot, const Axes *axes, cairo_t *cr, guint32 color,
                          double alpha) {
  oz_draw_set_color(cr, color, alpha);
  cairo_fill_preserve(cr);
  oz_draw_set_color(cr, plot->text_color, 0.7 * alpha);
  cairo_set_line_width(cr, axes->line / 22);
  cairo_stroke(cr);
}

static void paint_line(const OzPlot *plot, const Axes *axes, cairo_t *cr, guint32 color,
                       double alpha) {
  oz_draw_set_color(cr, plot->text_color, 0.3 * alpha);
  cairo_set_line_width(cr, axes->line / 5.5);
  cairo_stroke_preserve(cr);
  oz_draw_set_color(cr, color, alpha);
  cairo_set_line_width(cr, axes->line / 8);
  cairo_stroke(cr);
}

/* No line crosses a frame without labels. */
static void draw_curve(const OzPlot *plot, const Axes *axes, cairo_t *cr, guint index,
                       double alpha) {
  const OzCurve *curve = curve_at(plot, index);
  const double *volumes = curve->volumes_ml;
  const int n_frames = plot->cine->n_frames;
  for (int frame = 0; frame < n_frames; frame++) {
    if (isnan(volumes[frame]))
      cairo_new_sub_path(cr);
    else
      cairo_line_to(cr, x_of(plot, axes, frame), y_of(axes, volumes[frame]));
  }
  paint_line(plot, axes, cr, curve->color, alpha);

  const int every = (int)ceil(n_frames * 0.55 * axes->line / (axes->right - axes->left));
  for (int frame = 0; frame < n_frames; frame++) {
    gboolean starts_line = frame == 0 || isnan(volumes[frame - 1]);
    if (!isnan(volumes[frame]) && (starts_line || frame % MAX(every, 1) == 0))
      add_marker(cr, index, x_of(plot, axes, frame), y_of(axes, volumes[frame]), axes->line / 5);
  }
  paint_markers(plot, axes, cr, curve->color, alpha);
}

/* Returns the number of its lines. Draws only when there is a `cr`. */
static int lay_out_legend(const OzPlot *plot, const Axes *axes, cairo_t *cr) {
  const double key = LEGEND_KEY * axes->line;
  pango_layout_set_width(plot->layout, pango_units_from_double(MAX(plot->width - key, 1)));
  pango_layout_set_ellipsize(plot->layout, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_single_paragraph_mode(plot->layout, TRUE);
  pango_layout_set_auto_dir(plot->layout, FALSE);
  int n_lines = 0;
  double x = plot->width;
  for (guint i = 0; i < plot->cine->curves->len; i++) {
    const OzCurve *curve = curve_at(plot, i);
    if (curve == NULL)
      continue;
    double width = key + oz_draw_measure_text(plot->layout, curve->name);
    if (x + width > plot->width) {
      if (n_lines == MAX_LEGEND_LINES)
        break;
      n_lines++;
      x = 0;
    }
    if (cr != NULL) {
      double y = (CHART_HEIGHT + LEGEND_LINE * (n_lines - 0.5)) * axes->line;
      cairo_move_to(cr, x, y);
      cairo_rel_line_to(cr, 0.8 * key, 0);
      paint_line(plot, axes, cr, curve->color, 1);
      add_marker(cr, i, x + 0.4 * key, y, axes->line / 4);
      paint_markers(plot, axes, cr, curve->color, 1);
      oz_draw_set_color(cr, plot->text_color, 1);
      oz_draw_text(cr, plot->layout, curve->name, x + key, y, 0, 0.5);
    }
    x += width + 0.8 * axes->line;
  }
  pango_layout_set_width(plot->layout, -1);
  return n_lines;
}

double oz_plot_get_height(const OzPlot *plot) {
  Axes axes = find_axes(plot);
  return axes.line * (CHART_HEIGHT + LEGEND_LINE * lay_out_legend(plot, &axes, NULL));
}

void oz_plot_draw(const OzPlot *plot, cairo_t *cr) {
  const OzCine *cine = plot->cine;
  Axes axes = find_axes(plot);
  cairo_save(cr);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_width(cr, axes.line / 16);
  draw_volume_axis(plot, &axes, cr);
  draw_time_axis(plot, &axes, cr);
  /* Translators: end-diastole. */
  draw_phase(plot, &axes, cr, cine->heart.diastole, _("ED"));
  /* Translators: end-systole. */
  draw_phase(plot, &axes, cr, cine->heart.systole, _("ES"));
  if (plot->frame >= 0) {
    oz_draw_set_color(cr, plot->text_color, 0.22);
    cairo_set_line_width(cr, axes.line / 2.5);
    draw_rule(cr, x_of(plot, &axes, plot->frame), axes.top, 0, axes.bottom - axes.top);
  }
  for (guint i = 0; i < cine->curves->len; i++) {
    const OzCurve *curve = curve_at(plot, i);
    if (curve != NULL)
      draw_curve(plot, &axes, cr, i,
                 plot->selected == 0 || plot->selected == curve->label ? 1 : 0.4);
  }
  lay_out_legend(plot, &axes, cr);
  cairo_restore(cr);
}

int oz_plot_find_frame(const OzPlot *plot, double x) {
  Axes axes = find_axes(plot);
  int nearest = 0;
  for (int frame = 1; frame < plot->cine->n_frames; frame++)
    if (fabs(x_of(plot, &axes, frame) - x) < fabs(x_of(plot, &axes, nearest) - x))
      nearest = frame;
  return nearest;
}
