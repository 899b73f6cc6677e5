#include "ui/core/oz-annotations.h"

#include <math.h>

#include "engine/report/oz-draw.h"

#define PADDING 3 /* pixels on either side of a text */
#define CORNER 4.0
#define LONGEST_NAME 24 /* times the font's size */

void oz_mark_stroke(cairo_t *cr, guint32 color, double width) {
  cairo_set_source_rgba(cr, 0, 0, 0, 0.45);
  cairo_set_line_width(cr, width + 2);
  cairo_stroke_preserve(cr);
  oz_draw_set_color(cr, color, 1);
  cairo_set_line_width(cr, width);
  cairo_stroke(cr);
}

GdkRectangle oz_mark_text_box(PangoLayout *text, double x, double y, const int size[2]) {
  GdkRectangle box;
  pango_layout_get_pixel_size(text, &box.width, &box.height);
  box.width += 2 * PADDING;
  box.x = (int)lround(MAX(0, MIN(x - box.width / 2.0, size[0] - box.width)));
  box.y = (int)lround(MAX(0, MIN(y - box.height / 2.0, size[1] - box.height)));
  return box;
}

void oz_mark_text(cairo_t *cr, PangoLayout *text, const GdkRectangle *box, guint32 color) {
  double left = box->x + CORNER, right = box->x + box->width - CORNER;
  double top = box->y + CORNER, bottom = box->y + box->height - CORNER;
  cairo_new_path(cr);
  cairo_arc(cr, right, top, CORNER, -G_PI_2, 0);
  cairo_arc(cr, right, bottom, CORNER, 0, G_PI_2);
  cairo_arc(cr, left, bottom, CORNER, G_PI_2, G_PI);
  cairo_arc(cr, left, top, CORNER, G_PI, 3 * G_PI_2);
  cairo_set_source_rgba(cr, 0, 0, 0, 0.6);
  cairo_fill(cr);
  oz_draw_set_color(cr, color, 1);
  cairo_move_to(cr, box->x + PADDING, box->y);
  pango_cairo_show_layout(cr, text);
  cairo_new_path(cr);
}

PangoLayout *oz_mark_name_new(GtkWidget *widget) {
  PangoLayout *text = gtk_widget_create_pango_layout(widget, NULL);
  const PangoFontDescription *font =
      pango_context_get_font_description(pango_layout_get_context(text));
  pango_layout_set_single_paragraph_mode(text, TRUE);
  pango_layout_set_ellipsize(text, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_width(text, LONGEST_NAME * pango_font_description_get_size(font));
  return text;
}
