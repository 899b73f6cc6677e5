/* Filling polygons on a plane of pixels, whose centres lie at whole coordinates. */
#pragma once

#include "engine/labels/oz-row-runs.h"

typedef struct {
  double x, y;
} OzPixelPoint;

typedef enum {
  OZ_FILL_EVEN_ODD, /* what the edges wind around an odd number of times */
  OZ_FILL_NONZERO,  /* what they wind around at all */
} OzFillRule;

/* The pixels whose centres lie inside the polygons taken together, as tidy OzRowRun whose z is 0.
 * Each polygon is a GArray of OzPixelPoint. A centre on an edge is inside if that is a left or an
 * upper edge. It keeps within the first two axes of `bounds`. */
GArray *oz_polygon_fill(GArray *const *polygons, guint n_polygons, OzFillRule rule,
                        const OzBox *bounds);
