/* A mask's label maps as blocks of encoded runs, a few per cent of their size. Blocks never change,
 * so a copy shares them and takes no time. */
#pragma once

#include "edit/oz-runs.h"
#include "volume/oz-mask.h"

typedef struct _OzPacked OzPacked;

/* Reads every voxel. */
OzPacked *oz_packed_new(const OzMask *mask);
OzPacked *oz_packed_copy(const OzPacked *self);
void oz_packed_free(OzPacked *self);

/* Notes that the mask has changed there. */
void oz_packed_touch(OzPacked *self, int frame, const GArray *runs);

/* Packs what has changed again. The other functions know only of the last refresh. */
void oz_packed_refresh(OzPacked *self, const OzMask *mask);

/* GBytes for oz_runs_write(), with NULL for blocks of background. NULL without a label map. */
const GPtrArray *oz_packed_get_blocks(const OzPacked *self, int frame);

size_t oz_packed_get_size(const OzPacked *self);

/* A new mask with these labels, and all else as `model` has it. Background takes no memory. */
OzMask *oz_packed_expand(const OzPacked *self, const OzMask *model, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPacked, oz_packed_free)
