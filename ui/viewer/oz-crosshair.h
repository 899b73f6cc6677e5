/* The crosshair in a pane. Its arms lie where the other two planes cut the slice, and each has a
 * handle by which to rotate them. */
#pragma once

#include "ui/core/oz-state.h"

/* Without the other two slices on show, the arms are short. */
void oz_crosshair_draw(OzState *state, const OzView *view, cairo_t *cr);

void oz_crosshair_draw_handles(OzState *state, const OzView *view, gboolean is_held, cairo_t *cr);
gboolean oz_crosshair_has_handle_at(OzState *state, const OzView *view, double x, double y);

/* The direction from its centre to a screen position, in radians clockwise. */
double oz_crosshair_get_angle(OzState *state, const OzView *view, double x, double y);
