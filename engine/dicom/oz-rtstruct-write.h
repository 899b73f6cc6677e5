/* Masks as an RTSTRUCT. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-mask.h"

/* Writes one frame, whole or not at all. The masks have the image's grid and frames. Sentences on
 * what the file could not hold are added to `warnings`, unless that is NULL. */
gboolean oz_rtstruct_write(const OzMask *const *masks, int n_masks, const OzImage *image, int frame,
                           const char *path, GPtrArray *warnings, GCancellable *cancellable,
                           GError **error);
