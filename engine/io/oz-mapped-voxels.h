/* Voxels that stay in their file's own pages, which saves copying them and finding memory for them.
 */
#pragma once

#include "engine/io/oz-voxel-reader.h"

/* From now on this process maps the scans whose files allow it. That is only for a command that
 * ends within moments: an image would change with its file, and cutting that short kills the
 * process. */
void oz_mapped_voxels_allow(void);

/* `size` bytes of voxels. NULL unless it is allowed, and the file ends in them as memory holds
 * them. */
GBytes *oz_mapped_voxels_new(const OzDataLayout *layout, size_t size);
