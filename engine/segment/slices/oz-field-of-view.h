/* Moves a network's field of view until it holds what the network finds. */
#pragma once

#include "engine/segment/oz-postprocess.h"
#include "engine/segment/slices/oz-preprocess.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-image.h"

/* Where labels that lie in `box` of `grid` ask for the field. FALSE, with `field` as it was, when
 * it serves them: it cuts nothing off and, for a model that searches, is centred on them. */
gboolean oz_field_of_view_adjust(OzFieldOfView *field, const OzBox *box, const OzGrid *grid,
                                 const OzModel *model);

/* Moves the faces of `seen` in to `box` on each side where the field cuts the labels in that. */
void oz_field_of_view_narrow(const OzFieldOfView *field, const OzBox *box, const OzGrid *grid,
                             const OzModel *model, OzBox *seen);

/* Overlapping OzFieldOfView that cover the planes of `grid`. */
GArray *oz_field_of_view_tiles(const OzGrid *grid, const OzModel *model);

/* The middle of a scan's stack of planes, as a scan with the same rows and columns. */
OzImage *oz_field_of_view_middle_planes(const OzGrid *grid, OzVoxels voxels, const OzModel *model,
                                        GError **error);
