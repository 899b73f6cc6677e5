/* Lines and text that can be read over any part of a scan. */
#pragma once

#include <gtk/gtk.h>

/* Strokes and ends the current path in 0xRRGGBB, with a dark rim. */
void oz_mark_stroke(cairo_t *cr, guint32 color, double width);

/* The box that oz_mark_text() fills for a text centred on a place, moved to lie within a size. */
GdkRectangle oz_mark_text_box(PangoLayout *text, double x, double y, const int size[2]);
void oz_mark_text(cairo_t *cr, PangoLayout *text, const GdkRectangle *box, guint32 color);

/* For a structure's name: one line in the widget's font, which cuts a long one short. */
PangoLayout *oz_mark_name_new(GtkWidget *widget);
