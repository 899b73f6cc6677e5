/* A mask's structures, origin and caveats as one line of JSON, which
 * docs/development/stored-formats.md defines. `counts` has the voxels of each label over all
 * frames. */
#pragma once

#include "engine/volume/oz-mask.h"

#define OZ_MASK_METADATA_MEMBER "organza_mask" /* holds the version */

char *oz_mask_metadata_write(const OzMask *mask, const guint64 *counts);

/* After a failure the mask has gained only the caveats, which hold whatever its numbers. */
gboolean oz_mask_metadata_read(OzMask *mask, const guint64 *counts, const char *text,
                               GError **error);
