/* How thick the slices were on which a SEG or RTSTRUCT was drawn. Both leave out empty slices, so
 * the interval between two planes is either a step from one slice to the next, or a gap. */
#pragma once

#include "engine/dicom/oz-references.h"

/* One plane of the drawing. Lengths are in slices of the grid that it is laid on. */
typedef struct {
  double depth;
  double thickness, pitch; /* as the file states them; else 0 */
  gboolean continues;      /* whether some structure is both on this plane and on the next */
  const char *source_uid;  /* of the image that it refers to, or "" */

  double from, to; /* the depths between which it holds; set by oz_slabs_measure() */
} OzSlab;

/* The depths must rise or fall throughout. `slice_mm` is the grid's step, and `is_foreign` whether
 * the planes are known to come from other slices than the grid's. Returns FALSE when nothing tells
 * a thickness, and each slab is then one slice thick. */
gboolean oz_slabs_measure(OzSlab *slabs, int count, const OzReferences *references, double slice_mm,
                          gboolean is_foreign);
