/* Whether an image is of the kind that a model expects. Both are quick enough for the main thread.
 */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-image.h"

/* An OZ_ERROR_MISMATCH with the reason, if the image cannot be the model's first channel. */
gboolean oz_model_check_input(const OzModel *model, const OzImage *image, GError **error);

/* Whether its values are those of air, fat and soft tissue in Hounsfield units. */
gboolean oz_image_has_ct_values(const OzImage *image);

/* The place among `models` of the first that fits the image best, or -1 if none does. */
int oz_model_suggest(const GPtrArray *models, const OzImage *image);
