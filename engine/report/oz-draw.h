/* Small marks that the window and the report both draw with cairo. */
#pragma once

#include <pango/pangocairo.h>

#include "engine/measure/oz-lesion.h"
#include "engine/render/oz-view.h"

#define OZ_DRAW_LETTERS 0xf9d84b /* of the patient's sides */

/* `color` is 0xRRGGBB. */
void oz_draw_set_color(cairo_t *cr, guint32 color, double alpha);

/* Sets plain text, and returns its width. */
double oz_draw_measure_text(PangoLayout *layout, const char *text);

/* Plain text in the layout's font. The alignments say where in it the position lies: 0 at its left
 * or top, 1 at its right or bottom. */
void oz_draw_text(cairo_t *cr, PangoLayout *layout, const char *text, double x, double y,
                  double align_x, double align_y);

/* The same on a dark plate, to be read on any picture. */
void oz_draw_text_box(cairo_t *cr, PangoLayout *layout, const char *text, guint32 color, double x,
                      double y, double align_x, double align_y);

/* With its short axis and their lengths, if they lie in the view's slice. `scale` is the size of
 * one of the view's pixels.
 */
void oz_draw_diameter(cairo_t *cr, PangoLayout *layout, const OzLesion *lesion, const OzView *view,
                      double scale);
