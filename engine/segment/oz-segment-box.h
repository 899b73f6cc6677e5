/* Limiting a run to a box. The model sees the box with some context around it. */
#pragma once

#include "engine/volume/oz-box.h"
#include "engine/volume/oz-mask.h"

/* A box that is not within the grid is a G_IO_ERROR_INVALID_ARGUMENT. */
gboolean oz_segment_box_check(const OzBox *box, const OzGrid *grid, GError **error);

OzImage *oz_segment_box_crop(const OzImage *image, const OzBox *context, GError **error);

/* A mask for `image` with what `found`, the mask of the context, has inside `box`. It warns of the
 * structures that the box cuts. Takes the labels out of `found`. */
OzMask *oz_segment_box_paste(OzMask *found, const OzBox *context, const OzBox *box,
                             const OzImage *image, GError **error);
