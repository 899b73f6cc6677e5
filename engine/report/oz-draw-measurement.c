#include "engine/report/oz-draw-measurement.h"

#define ELLIPSE_STEPS 72
/* In heights of a line of text */
#define TICK 0.3
#define ARROW_HEAD 0.8
#define ARC 1.2
#define TEXT_GAP 0.4
#define WIDEST_TEXT 14
#define MOST_LINES 4
#define CORNER_TEXT 2.8   /* how far up from the lower edge the slice's own figures reach */
#define LETTER_HEIGHT 1.7 /* of a side's letters, with their margins */
#define LETTER_WIDTH 1.0  /* of each, and once more for the margins */

typedef struct {
  const OzMeasurement *measurement;
  const OzView *view;
  double scale, line_height;
  double points[4][2];
} Drawing;

static void project(const Drawing *drawing, OzVec3 point, double at[2]) {
  oz_view_point_to_screen(drawing->view, point, at);
  at[0] *= drawing->scale;
  at[1] *= drawing->scale;
}

static Drawing prepare(PangoLayout *layout, const OzMeasurement *measurement, const OzView *view,
                       double scale) {
  int height;
  pango_layout_set_text(layout, "0", -1);
  pango_layout_get_size(layout, NULL, &height);
  Drawing drawing = {measurement, view, scale, pango_units_to_double(height), {{0}}};
  for (int i = 0; i < oz_measurement_count_points(measurement->kind); i++)
    project(&drawing, measurement->points[i], drawing.points[i]);
  return drawing;
}

static double direction_of(const double from[2], const double to[2]) {
  return atan2(to[1] - from[1], to[0] - from[0]);
}

static void trace_ray(cairo_t *cr, const double from[2], double angle, double length) {
  cairo_move_to(cr, from[0], from[1]);
  cairo_rel_line_to(cr, length * cos(angle), length * sin(angle));
}

static void trace_line(cairo_t *cr, const double a[2], const double b[2], double tick) {
  cairo_move_to(cr, a[0], a[1]);
  cairo_line_to(cr, b[0], b[1]);
  for (int side = -1; tick > 0 && side <= 1; side += 2) {
    trace_ray(cr, a, direction_of(a, b) + side * G_PI_2, tick);
    trace_ray(cr, b, direction_of(a, b) + side * G_PI_2, tick);
  }
}

static void trace_angle(const Drawing *drawing, cairo_t *cr) {
  const double *first = drawing->points[0], *vertex = drawing->points[1],
               *last = drawing->points[2];
  const double start = direction_of(vertex, first);
  const double turn = remainder(direction_of(vertex, last) - start, 2 * G_PI);
  const double shorter = fmin(hypot(first[0] - vertex[0], first[1] - vertex[1]),
                              hypot(last[0] - vertex[0], last[1] - vertex[1]));
  trace_line(cr, first, vertex, 0);
  cairo_line_to(cr, last[0], last[1]);
  cairo_new_sub_path(cr);
  cairo_arc(cr, vertex[0], vertex[1], fmin(ARC * drawing->line_height, shorter / 2),
            fmin(start, start + turn), fmax(start, start + turn));
}

static void trace(const Drawing *drawing, cairo_t *cr) {
  const OzMeasurementKind kind = drawing->measurement->kind;
  const double(*points)[2] = drawing->points;
  cairo_new_path(cr);
  if (kind == OZ_MEASUREMENT_RULER || kind == OZ_MEASUREMENT_CALIPER)
    trace_line(cr, points[0], points[1], TICK * drawing->line_height);
  if (kind == OZ_MEASUREMENT_CALIPER)
    trace_line(cr, points[2], points[3], TICK * drawing->line_height);
  if (kind == OZ_MEASUREMENT_ANGLE)
    trace_angle(drawing, cr);
  if (kind == OZ_MEASUREMENT_ARROW) {
    trace_line(cr, points[0], points[1], 0);
    for (int side = -1; side <= 1; side += 2)
      trace_ray(cr, points[0], direction_of(points[0], points[1]) + side * G_PI / 7,
                ARROW_HEAD * drawing->line_height);
  }
  for (int i = 0; kind == OZ_MEASUREMENT_ELLIPSE && i <= ELLIPSE_STEPS; i++) {
    double at[2];
    project(drawing,
            oz_measurement_trace_ellipse(drawing->measurement, 2 * G_PI * i / ELLIPSE_STEPS), at);
    cairo_line_to(cr, at[0], at[1]);
  }
}

/* The letters in the middle of each side are drawn over all else, and would hide digits. */
static void avoid_side_letters(const Drawing *drawing, cairo_rectangle_t *box) {
  const double width = drawing->view->size[0] * drawing->scale;
  const double height = drawing->view->size[1] * drawing->scale;
  const double tall = LETTER_HEIGHT * drawing->line_height;
  for (OzSide side = 0; side < OZ_N_SIDES; side++) {
    g_autofree char *letters = oz_view_side_letters(drawing->view, side);
    const double wide =
        LETTER_WIDTH * (double)(g_utf8_strlen(letters, -1) + 1) * drawing->line_height;
    const double x = side == OZ_SIDE_LEFT ? 0 : (width - wide) / (side == OZ_SIDE_RIGHT ? 1 : 2);
    const double y = side == OZ_SIDE_TOP ? 0 : (height - tall) / (side == OZ_SIDE_BOTTOM ? 1 : 2);
    if (*letters == '\0' || box->x >= x + wide || box->x + box->width <= x || box->y >= y + tall ||
        box->y + box->height <= y)
      continue;
    const gboolean goes_up =
        side == OZ_SIDE_BOTTOM || (side != OZ_SIDE_TOP && box->y + box->height / 2 < height / 2);
    box->y = goes_up ? y - box->height : y + tall;
  }
}

/* Sets the text, and returns its box. That lies beyond an end or beside the shape, so that it
 * covers nothing that is measured, and stays in the picture as long as the shape does. */
static cairo_rectangle_t place_text(const Drawing *drawing, PangoLayout *layout,
                                    const char *figures) {
  const OzMeasurement *measurement = drawing->measurement;
  g_auto(GStrv) parts = g_strsplit(figures, " · ", -1);
  g_autofree char *lines = g_strjoinv("\n", parts);
  g_autofree char *text = measurement->name != NULL ? g_strjoin("\n", measurement->name,
                                                                *lines != '\0' ? lines : NULL, NULL)
                                                    : g_strdup(lines);
  PangoRectangle extents;
  pango_layout_set_text(layout, text, -1);
  pango_layout_set_width(layout, pango_units_from_double(WIDEST_TEXT * drawing->line_height));
  pango_layout_set_height(layout, -MOST_LINES);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_auto_dir(layout, FALSE);
  pango_layout_get_extents(layout, NULL, &extents);
  double size[2] = {pango_units_to_double(extents.width) + drawing->line_height / 2,
                    pango_units_to_double(extents.height)};

  const double(*points)[2] = drawing->points;
  double anchor[2] = {points[1][0], points[1][1]}, away = direction_of(points[0], points[1]);
  if (measurement->kind == OZ_MEASUREMENT_ELLIPSE) {
    anchor[0] = (points[0][0] + points[1][0]) / 2;
    anchor[1] = (points[0][1] + points[1][1] +
                 hypot(points[1][1] - points[0][1], points[3][1] - points[2][1])) /
                2;
    away = G_PI_2;
  } else if (measurement->kind == OZ_MEASUREMENT_ANGLE) {
    away += remainder(direction_of(points[2], points[1]) - away, 2 * G_PI) / 2;
  }
  /* Under the slice's own figures, a number could be misread. */
  const double lowest =
      drawing->view->size[1] * drawing->scale - (CORNER_TEXT + TEXT_GAP) * drawing->line_height;
  const gboolean can_turn = measurement->kind == OZ_MEASUREMENT_ELLIPSE ||
                            measurement->kind == OZ_MEASUREMENT_RULER ||
                            measurement->kind == OZ_MEASUREMENT_CALIPER;
  if (can_turn && sin(away) > 0 && anchor[1] + size[1] > lowest) {
    for (int axis = 0; axis < 2; axis++)
      anchor[axis] = points[0][axis] + points[1][axis] - anchor[axis];
    away += G_PI;
  }
  const double along[2] = {cos(away), sin(away)}, longer = fmax(fabs(along[0]), fabs(along[1]));
  double corner[2];
  for (int axis = 0; axis < 2; axis++) {
    const double side = drawing->view->size[axis] * drawing->scale;
    const double middle =
        measurement->kind == OZ_MEASUREMENT_TEXT
            ? points[0][axis]
            : anchor[axis] +
                  along[axis] / longer * (size[axis] / 2 + TEXT_GAP * drawing->line_height);
    corner[axis] = middle - size[axis] / 2;
    if (points[0][axis] >= 0 && points[0][axis] <= side)
      corner[axis] = fmax(fmin(corner[axis], side - size[axis]), 0);
  }
  cairo_rectangle_t box = {corner[0], corner[1], *text != '\0' ? size[0] : 0, size[1]};
  if (measurement->kind != OZ_MEASUREMENT_TEXT)
    avoid_side_letters(drawing, &box);
  return box;
}

void oz_draw_measurement(cairo_t *cr, PangoLayout *layout, const OzMeasurement *measurement,
                         const char *figures, const OzView *view, double scale, guint32 color) {
  g_autoptr(PangoLayout) text = pango_layout_copy(layout);
  const Drawing drawing = prepare(text, measurement, view, scale);
  cairo_save(cr);
  trace(&drawing, cr);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  oz_draw_set_color(cr, 0x000000, 0.45);
  cairo_set_line_width(cr, drawing.line_height / 4.5);
  cairo_stroke_preserve(cr);
  oz_draw_set_color(cr, color, 1);
  cairo_set_line_width(cr, drawing.line_height / 10);
  cairo_stroke(cr);

  const cairo_rectangle_t box = place_text(&drawing, text, figures);
  cairo_rectangle(cr, box.x, box.y, box.width, box.height);
  oz_draw_set_color(cr, 0x000000, 0.7);
  cairo_fill(cr);
  oz_draw_set_color(cr, color, 1);
  cairo_move_to(cr, box.x + drawing.line_height / 4, box.y);
  pango_cairo_show_layout(cr, text);
  cairo_new_path(cr);
  cairo_restore(cr);
}

gboolean oz_draw_measurement_is_at(PangoLayout *layout, const OzMeasurement *measurement,
                                   const char *figures, const OzView *view, double x, double y,
                                   double reach) {
  g_autoptr(PangoLayout) text = pango_layout_copy(layout);
  const Drawing drawing = prepare(text, measurement, view, 1);
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
  cairo_t *cr = cairo_create(surface);
  trace(&drawing, cr);
  cairo_set_line_width(cr, 2 * reach);
  const gboolean is_on_line = cairo_in_stroke(cr, x, y);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  const cairo_rectangle_t box = place_text(&drawing, text, figures);
  return is_on_line ||
         (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height);
}
