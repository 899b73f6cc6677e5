/* From a stack's files to an image's voxels. */
#pragma once

#include "engine/dicom/oz-grid-fit.h"

/* `table` is as oz_stack_tabulate() gives it, and `opened` the path that the user named. Returns a
 * finished image with nothing set but its grid and voxels. */
OzImage *oz_voxels_load(OzDecoderPool *decoders, const OzStack *stack, const OzDicomPlane **table,
                        const OzGridFit *fit, const char *opened, GPtrArray *warnings,
                        GCancellable *cancellable, GError **error);
