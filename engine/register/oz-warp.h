/* Resampling a scan onto another's grid, through a transform. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-image.h"
#include "engine/volume/oz-transform.h"

/* All of `moving`'s frames on the grid of `fixed`, interpolated linearly and kept in their stored
 * type. What lies outside `moving` takes its lowest value. */
OzImage *oz_warp_image(const OzImage *moving, const OzTransform *moving_to_fixed,
                       const OzImage *fixed, GCancellable *cancellable, GError **error);
