/* A measurement over a slice, in the window and in the report. Sizes follow the layout's font, and
 * `scale` is the size of one of the view's pixels. */
#pragma once

#include "engine/measure/oz-measurement.h"
#include "engine/report/oz-draw.h"

#define OZ_MEASUREMENT_COLOR 0xf9d84b

/* `figures` are from oz_measurement_format(). */
void oz_draw_measurement(cairo_t *cr, PangoLayout *layout, const OzMeasurement *measurement,
                         const char *figures, const OzView *view, double scale, guint32 color);

/* Whether a screen position is within so many pixels of its lines, or on its text. */
gboolean oz_draw_measurement_is_at(PangoLayout *layout, const OzMeasurement *measurement,
                                   const char *figures, const OzView *view, double x, double y,
                                   double reach);
