/* The part of a scan that nnU-Net looks at, and how it scales the values there. Values that are not
 * finite count as 0. */
#pragma once

#include "engine/models/oz-plans.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-scalar.h"

/* The box around the voxels that are not 0, or the whole grid if there are none. */
OzBox oz_intensity_find_subject(const OzGrid *grid, OzVoxels voxels);

/* A byte for each voxel of the grid, set for the zeros that the subject encloses. */
guint8 *oz_intensity_find_holes(const OzGrid *grid, OzVoxels voxels, const OzBox *subject,
                                GError **error);

/* A value is clipped to `low` and `high`, less `offset`, over `divisor`. */
typedef struct {
  float low, high, offset, divisor;
} OzIntensity;

gboolean oz_intensity_measure(const OzGrid *grid, OzVoxels voxels, const OzPlans *plans,
                              OzIntensity *intensity, GError **error);

/* As oz_voxels_read(), normalised. With `holes`, the other zeros stay 0. */
void oz_intensity_read(const OzIntensity *intensity, const OzVoxels *voxels, const guint8 *holes,
                       ptrdiff_t first, ptrdiff_t stride, int count, float *values);
