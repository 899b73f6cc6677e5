/* Puts structures that come one by one into as few masks as their overlaps allow. Each goes to the
 * first of `masks` in which its voxels and its number are free, or else to a new one. All have the
 * same grid and frames. */
#pragma once

#include "engine/volume/oz-mask.h"

typedef struct {
  int frame;
  OzBox box;
} OzFrameBox;

/* The structure has every labelled voxel of `source`. Takes `structure`. */
gboolean oz_split_overlaps_add(GPtrArray *masks, const OzMask *source, OzStructure *structure,
                               GError **error);

/* The same for all of `source`'s structures together, which keep their numbers. */
gboolean oz_split_overlaps_add_group(GPtrArray *masks, const OzMask *source, GError **error);

/* The structure has the voxels of some OzFrameBox, which can overlap. There must be a first mask.
 * Only the frames with voxels get label maps. */
gboolean oz_split_overlaps_add_boxes(GPtrArray *masks, const GArray *boxes,
                                     const OzStructure *structure, GError **error);
