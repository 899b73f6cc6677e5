/* The part of a scan that nnU-Net looks at, and how it scales the values there. Values that are not
 * finite count as 0. */
#pragma once

#include "engine/models/oz-plans.h"
#include "engine/segment/oz-channels.h"
#include "engine/volume/oz-box.h"

/* The box around the voxels that are not 0 in some channel, or the whole grid if there are none. */
OzBox oz_intensity_find_subject(const OzGrid *grid, const OzChannels *channels);

/* Whether any channel's normalisation leaves out the zeros around the subject. */
gboolean oz_intensity_needs_holes(const OzPlans *plans);

/* A byte for each voxel of the grid, set where a channel's 0 belongs to the subject: because that
 * encloses it, or because another channel has a value there. */
guint8 *oz_intensity_find_holes(const OzGrid *grid, const OzChannels *channels,
                                const OzBox *subject, GError **error);

/* A value is clipped to `low` and `high`, less `offset`, over `divisor`. */
typedef struct {
  float low, high, offset, divisor;
} OzIntensity;

/* Sets one of `intensities` for each channel. */
gboolean oz_intensity_measure(const OzGrid *grid, const OzChannels *channels, const OzPlans *plans,
                              OzIntensity *intensities, GError **error);

/* As oz_voxels_read(), normalised. With `holes`, the other zeros stay 0. */
void oz_intensity_read(const OzIntensity *intensity, const OzVoxels *voxels, const guint8 *holes,
                       ptrdiff_t first, ptrdiff_t stride, int count, float *values);
