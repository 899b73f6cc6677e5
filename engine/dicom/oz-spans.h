/* Which of a grid's slices the planes of a SEG or RTSTRUCT fill. `depths` are in slices of that
 * grid; each gets a span. */
#pragma once

#include "engine/dicom/oz-slabs.h"
#include "engine/volume/oz-vec3.h"

typedef struct {
  int first, last; /* none when last < first */
} OzSpan;

/* When every plane lies on one of the grid's slices, it fills just that one. */
gboolean oz_spans_on_slices(const double *depths, int count, OzSpan *spans);

/* When the image was resampled and every plane lies on a source slice, it fills the slices to which
 * that one is the nearest. `image` can be NULL. */
gboolean oz_spans_on_source(const OzImage *image, const double *depths, int count, OzSpan *spans);

/* Each slab fills the slices between its ends. One that lies among the first `n_slices` stays among
 * them. */
void oz_spans_of_slabs(const OzSlab *slabs, int count, int n_slices, OzSpan *spans);

/* The slices that planes are laid on. */
typedef struct {
  const OzImage *image; /* NULL unless they are its slices along the third axis */
  int count;            /* 0 for a grid that was made up for the planes */
  double step_mm;
} OzTargetSlices;

/* Planes that were drawn on these very slices fill only their own, and a slice without a plane is
 * empty. Any others are slabs, as thick as the slices that they were drawn on. */
void oz_spans_find(OzSlab *slabs, int count, const OzReferences *references,
                   const OzTargetSlices *target, OzSpan *spans, GPtrArray *warnings);

/* The grid axis across which the grid's slices are parallel to planes of this normal, or -1. */
int oz_axis_across(const OzGrid *grid, OzVec3 normal);
