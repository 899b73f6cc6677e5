/* Moving a mask to another grid through patient space. */
#pragma once

#include "engine/volume/oz-mask.h"

/* Each voxel of `grid` takes the label at its centre, and background outside the mask. Structures,
 * origin and warnings carry over. A new reference to `mask` itself when the grids are equal. */
OzMask *oz_resample_mask(OzMask *mask, const OzGrid *grid, GError **error);
