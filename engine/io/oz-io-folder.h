/* Opening some of a folder's masks. */
#pragma once

#include "engine/io/oz-io.h"

/* As oz_io_open_mask(), were these the only files in `folder`. */
OzMask *oz_io_open_mask_files(const char *folder, const GPtrArray *files, const OzImage *image,
                              const OzIoOptions *options, GCancellable *cancellable,
                              GError **error);
