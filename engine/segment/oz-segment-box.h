/* A run that is limited to a box of the image's voxels. */
#pragma once

#include "engine/segment/oz-segment.h"
#include "engine/volume/oz-box.h"

/* The part of the image that a loaded model must see for a sound result in `box`. */
OzBox oz_segment_find_context(const OzGrid *grid, const OzModel *model, const OzBox *box);

/* As oz_segment(), with a mask on the whole grid that is background outside `box` in every frame. A
 * box that is not within the image is a G_IO_ERROR_INVALID_ARGUMENT, and NULL is all of it. */
OzMask *oz_segment_box(const OzImage *image, const OzModel *model, const OzBox *box,
                       const OzSegmentOptions *options, OzSegmentReport *report,
                       GCancellable *cancellable, GError **error);
