#include "engine/report/oz-draw.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"

void oz_draw_set_color(cairo_t *cr, guint32 color, double alpha) {
  cairo_set_source_rgba(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                        (color & 0xff) / 255.0, alpha);
}

static void get_size(PangoLayout *layout, double *width, double *height) {
  int units[2];
  pango_layout_get_size(layout, &units[0], &units[1]);
  *width = pango_units_to_double(units[0]);
  *height = pango_units_to_double(units[1]);
}

double oz_draw_measure_text(PangoLayout *layout, const char *text) {
  double width, height;
  pango_layout_set_text(layout, text, -1);
  get_size(layout, &width, &height);
  return width;
}

void oz_draw_text(cairo_t *cr, PangoLayout *layout, const char *text, double x, double y,
                  double align_x, double align_y) {
  double width, height;
  pango_layout_set_text(layout, text, -1);
  get_size(layout, &width, &height);
  cairo_move_to(cr, x - align_x * width, y - align_y * height);
  pango_cairo_show_layout(cr, layout);
  cairo_new_path(cr);
}

void oz_draw_text_box(cairo_t *cr, PangoLayout *layout, const char *text, guint32 color, double x,
                      double y, double align_x, double align_y) {
  if (*text == '\0')
    return;
  double width, height;
  pango_layout_set_text(layout, text, -1);
  get_size(layout, &width, &height);
  double margin = height / 5;
  cairo_rectangle(cr, x - align_x * width - margin, y - align_y * height, width + 2 * margin,
                  height);
  oz_draw_set_color(cr, 0x000000, 0.55);
  cairo_fill(cr);
  oz_draw_set_color(cr, color, 1);
  oz_draw_text(cr, layout, text, x, y, align_x, align_y);
}

void oz_draw_diameter(cairo_t *cr, PangoLayout *layout, const OzLesion *lesion, const OzView *view,
                      double scale) {
  double ends[2][2], width, height;
  if (oz_view_get_grid_axis(view, OZ_VIEW_THROUGH) !=
          oz_grid_patient_axes(&view->grid).grid_axis[2] ||
      oz_view_voxel_to_screen(view, lesion->voxel, ends[0]) != view->slice)
    return;
  g_autofree char *text = oz_cut_off_mark(
      g_strdup_printf(_("%.1f × %.1f mm"), lesion->diameter_mm, lesion->short_axis_mm),
      lesion->is_cut_off);
  pango_layout_set_text(layout, text, -1);
  get_size(layout, &width, &height);
  for (int end = 0; end < 2; end++)
    oz_view_grid_to_screen(view, lesion->ends[end], ends[end]);

  cairo_save(cr);
  double angle = atan2(ends[1][1] - ends[0][1], ends[1][0] - ends[0][0]);
  double tick_x = -sin(angle) * height / 5, tick_y = cos(angle) * height / 5;
  cairo_move_to(cr, scale * ends[0][0], scale * ends[0][1]);
  cairo_line_to(cr, scale * ends[1][0], scale * ends[1][1]);
  for (int end = 0; end < 2; end++) {
    cairo_move_to(cr, scale * ends[end][0] - tick_x, scale * ends[end][1] - tick_y);
    cairo_rel_line_to(cr, 2 * tick_x, 2 * tick_y);
  }
  for (int end = 0; end < 2; end++) {
    double at[2];
    oz_view_grid_to_screen(view, lesion->short_ends[end], at);
    if (end == 0)
      cairo_new_sub_path(cr);
    cairo_line_to(cr, scale * at[0], scale * at[1]);
  }
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_width(cr, height / 6);
  oz_draw_set_color(cr, 0x000000, 0.7);
  cairo_stroke_preserve(cr);
  cairo_set_line_width(cr, height / 13);
  oz_draw_set_color(cr, 0xffffff, 1);
  cairo_stroke(cr);
  /* Below the lesion, which lies within a circle on its diameter or nearly so. */
  double radius = hypot(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]) / 2;
  oz_draw_text_box(cr, layout, text, 0xffffff, scale * (ends[0][0] + ends[1][0]) / 2,
                   scale * ((ends[0][1] + ends[1][1]) / 2 + radius) + height / 4, 0.5, 0);
  cairo_restore(cr);
}
