/* What the image and the labels share: which voxel each pixel shows. */
#pragma once

#include <math.h>

#include "engine/render/oz-render.h"
#include "engine/render/oz-view-private.h"

#define OZ_BLACK 0xff000000U

/* Where one column or row of pixels falls among the voxels. */
typedef struct {
  int nearest;
  int before, after; /* the voxel centres on either side */
  float weight;      /* of `after` */
} Sample;

/* The pixels along one axis that show the image. */
typedef struct {
  int first, count;
  Sample *samples;
} Span;

Span oz_span_new(const OzView *view, int axis);

static inline void oz_span_clear(Span *span) {
  g_free(span->samples);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Span, oz_span_clear)

/* How many pixels to the right of their span the columns are drawn in row `y`. */
static inline int oz_row_shift(const OzView *view, int y) {
  return view->skew == 0 ? 0 : (int)lrint(view->skew * (y + 0.5 - view->size[1] / 2.0));
}
