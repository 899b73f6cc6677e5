/* Puts structures that come one by one into as few masks as their overlaps allow. */
#pragma once

#include "engine/volume/oz-mask.h"

/* Gives every labelled voxel of `part` the structure's number, in the first of `masks` where all of
 * them are free, or else in a new one. All have the same grid and frames. Takes `structure`. */
gboolean oz_split_overlaps_add(GPtrArray *masks, const OzMask *part, OzStructure *structure,
                               GError **error);

/* The same for all of `part`'s structures together, which keep their numbers. */
gboolean oz_split_overlaps_add_group(GPtrArray *masks, const OzMask *part, GError **error);
