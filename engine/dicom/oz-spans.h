/* Which of a grid's slices the planes of a SEG or RTSTRUCT fill. `depths` are in slices of that
 * grid; each gets a span. */
#pragma once

#include "dicom/oz-vector.h"
#include "volume/oz-image.h"

typedef struct {
  int first, last; /* none when last < first */
} OzSpan;

/* When every plane lies on one of the grid's slices, it fills just that one. */
gboolean oz_spans_on_slices(const double *depths, int count, OzSpan *spans);

/* When the image was resampled and every plane lies on a source slice, it fills the slices to which
 * that one is the nearest. `image` can be NULL. */
gboolean oz_spans_on_source(const OzImage *image, const double *depths, int count, OzSpan *spans);

/* Each plane fills the slices up to halfway to its neighbours, or half of `pitch` on a side where
 * a plane was left out. The depths must rise. */
void oz_spans_nearest(const double *depths, int count, double pitch, OzSpan *spans);

/* The grid axis across which the grid's slices are parallel to planes of this normal, or -1. */
int oz_axis_across(const OzGrid *grid, OzVector normal);
