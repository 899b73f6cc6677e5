/* A network that learnt from axial slices does badly on a grid that leans, as that of a tilted
 * gantry or an oblique reconstruction does. It runs on a copy along the patient's axes instead. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-mask.h"

/* Whether the model needs such a copy of this grid. */
gboolean oz_upright_is_needed(const OzGrid *grid, const OzModel *model);

/* Holds all of the image. Beyond its first and last slice it repeats them, as it does in a gap. */
OzImage *oz_upright_resample(const OzImage *image, const OzModel *model, GError **error);

/* A mask for the image with all that the mask of its copy has. */
OzMask *oz_upright_return_mask(const OzMask *upright, const OzImage *image, GError **error);
