/* Names beside a picture's actors, each with a leader line to its own. Lengths are in the caller's
 * units, from the picture's top left corner. */
#pragma once

#include <cairo.h>

#include "engine/mesh/oz-caption-anchors.h"

typedef struct {
  double target[2];      /* where the leader ends */
  cairo_rectangle_t box; /* of the name; the caller gives the size */
  double start[2];       /* of the leader, on the box's edge */
  gboolean is_placed;
} OzCallout;

typedef struct {
  const OzCaptionMap *actors;
  double scale; /* of one of the picture's pixels */
  double size[2];
  const cairo_rectangle_t *reserved; /* what else is drawn on the picture */
  guint n_reserved;
} OzCalloutArea;

/* Puts each box in the area, near its target, and clear of the other boxes and what is reserved;
 * the last ones stay unplaced if there is no room. A box lies on an actor only when the picture has
 * no empty place left for it. */
void oz_callouts_place(OzCallout *callouts, guint count, const OzCalloutArea *area);

/* Whether a box overlaps none of the others. */
gboolean oz_callouts_is_free(const cairo_rectangle_t *box, const cairo_rectangle_t *others,
                             guint count);
