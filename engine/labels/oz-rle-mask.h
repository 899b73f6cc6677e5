/* A mask's label maps as blocks of encoded runs, a few per cent of their size. Blocks never change,
 * so a copy shares them and takes no time. */
#pragma once

#include "engine/labels/oz-runs.h"
#include "engine/volume/oz-mask.h"

typedef struct _OzRleMask OzRleMask;

/* Reads every voxel. */
OzRleMask *oz_rle_mask_new(const OzMask *mask);
OzRleMask *oz_rle_mask_copy(const OzRleMask *self);
void oz_rle_mask_free(OzRleMask *self);

/* Notes that the mask has changed there. */
void oz_rle_mask_touch(OzRleMask *self, int frame, const GArray *runs);

/* Packs what has changed again. The other functions know only of the last refresh. */
void oz_rle_mask_refresh(OzRleMask *self, const OzMask *mask);

/* GBytes for oz_runs_write(), with NULL for blocks of background. NULL without a label map. */
const GPtrArray *oz_rle_mask_get_blocks(const OzRleMask *self, int frame);

size_t oz_rle_mask_get_size(const OzRleMask *self);

/* A new mask with these labels, and all else as `model` has it. Background takes no memory. */
OzMask *oz_rle_mask_expand(const OzRleMask *self, const OzMask *model, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzRleMask, oz_rle_mask_free)
