/* A synthetic contrast CT of the abdomen, for trying the program without a scan. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-mask.h"

/* Always the same image, in Hounsfield units, and its truth, with the structures of the
 * abdomen-ct model. */
gboolean oz_phantom_generate(OzImage **image, OzMask **truth, GCancellable *cancellable,
                             GError **error);
