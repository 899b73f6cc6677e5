/* A mask's structures, origin and caveats as one line of JSON, which docs/files.md defines.
 * `counts` has the voxels of each label over all frames. */
#pragma once

#include "volume/oz-mask.h"

#define OZ_DESCRIPTION_MEMBER "organza_mask" /* holds the version */

char *oz_description_write(const OzMask *mask, const guint64 *counts);

/* After a failure the mask has gained only the caveats, which hold whatever its numbers. */
gboolean oz_description_read(OzMask *mask, const guint64 *counts, const char *text, GError **error);
