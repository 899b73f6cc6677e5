/* Filling contours on a plane of pixels. */
#pragma once

#include "dicom/oz-drawing.h"

typedef struct {
  double x, y;
} OzPixelPoint;

/* Appends to `runs` the pixels whose centres lie inside an odd number of the polygons, each a
 * GArray of OzPixelPoint. A polygon drawn from centre to centre also has those on its edge. */
void oz_polygons_fill(const GPtrArray *polygons, OzSpan slices, GArray *runs);
