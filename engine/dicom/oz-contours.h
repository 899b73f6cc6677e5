/* Filling the contours that a structure has in one plane of an RTSTRUCT. */
#pragma once

#include "engine/labels/oz-polygon.h"

/* Appends, as OzRowRun, the pixels whose centres lie inside the polygons, each a GArray of
 * OzPixelPoint. One that lies wholly within another is a hole in it, and one within a hole is
 * filled again; those that cross or repeat each other add up. A polygon drawn from centre to centre
 * also has the pixels on its edge. The runs can overlap. */
void oz_contours_fill(const GPtrArray *polygons, GArray *runs);

/* The same for the pixels that lie inside an odd number of the polygons. */
void oz_contours_fill_xor(const GPtrArray *polygons, GArray *runs);
