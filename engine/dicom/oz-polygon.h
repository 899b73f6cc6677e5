/* Filling contours on a plane of pixels. */
#pragma once

#include "engine/dicom/oz-segment-set.h"

typedef struct {
  double x, y;
} OzPixelPoint;

/* Appends to `runs` the pixels whose centres lie inside the polygons, each a GArray of
 * OzPixelPoint. One that lies wholly within another is a hole in it, and one within a hole an
 * island; those that cross or repeat each other add up. A polygon drawn from centre to centre also
 * has the pixels on its edge. The runs can overlap. */
void oz_polygons_fill(const GPtrArray *polygons, OzSpan slices, GArray *runs);

/* The same for the pixels that lie inside an odd number of the polygons. */
void oz_polygons_fill_xor(const GPtrArray *polygons, OzSpan slices, GArray *runs);
