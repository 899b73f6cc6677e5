/* Moving a mask to another grid through patient space. */
#pragma once

#include "volume/oz-mask.h"

/* Each voxel of `grid` takes the label at its centre, and background outside the mask. Structures,
 * origin and warnings carry over. A new reference to `mask` itself when the grids are equal. */
OzMask *oz_resample_mask(OzMask *mask, const OzGrid *grid, GError **error);

/* A header's sform can lack the spacing, which we then take from elsewhere in it. A mask saved with
 * only that sform has lost the spacing for good. Returns a copy of such a mask on `grid`, which was
 * read from `source`, or else a new reference to the mask. */
OzMask *oz_resample_inherit_spacing(OzMask *mask, const OzGrid *grid,
                                    const OzSourceGeometry *source, GError **error);
