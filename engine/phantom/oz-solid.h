/* Shapes made ready for measuring signed distances: millimetres, negative inside. */
#pragma once

#include <math.h>

#include "engine/phantom/oz-phantom-shape.h"
#include "engine/phantom/oz-phantom-slice.h"

#define OZ_FAR 1000.0F

/* Where the pixels of a slice lie among the shapes. */
typedef struct {
  OzPhantomSlice x, y, z;
  float origin[3], step[2]; /* the regular lattice that those points are near */
  float slack;              /* how far they stray from it along any axis */
} OzSamples;

typedef struct _OzSolid OzSolid;

/* The union of a list of shapes at each of a list of placements, or as they stand for NULL.
 * Distances are true up to `reach` from its surface. */
OzSolid *oz_solid_new(const OzPhantomShape *shapes, const OzPlacement *placements, float reach);
void oz_solid_free(OzSolid *solid);

/* Writes distances within the area it returns; all other pixels are out of reach. */
OzPhantomSliceArea oz_solid_measure(const OzSolid *solid, const OzSamples *samples,
                                    OzPhantomSlice distance);

/* The larger value, with the corner rounded over `width`: the intersection of two solids. Without
 * comparisons, so that loops over it are vectorised. */
static inline float oz_smooth_max(float a, float b, float width) {
  float apart = fabsf(a - b), twice_overlap = width - apart + fabsf(width - apart);
  return (a + b + apart) / 2 + twice_overlap * twice_overlap * (1 / (16 * width + 1e-6F));
}

/* Clamps to 0 to 1, also without comparisons. */
static inline float oz_saturate(float value) {
  return (fabsf(value) - fabsf(value - 1) + 1) / 2;
}
