/* The outlines of a label in one slice, for an RTSTRUCT. */
#pragma once

#include "engine/labels/oz-polygon.h"

/* A GArray of OzPixelPoint for each component of the label within the first two axes of `box`. Its
 * corners are those of pixels, so that filling it gives exactly those pixels back. Holes are joined
 * to it by channels without width: the standard's keyholes, which read the same whether a program
 * adds nested contours up or subtracts them. `labels` has rows of `width`. */
GPtrArray *oz_contour_tracing_trace(const guint16 *labels, int width, guint16 label,
                                    const OzBox *box);
