/* Whether an image is of the kind that a model expects. All are quick enough for the main thread.
 */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-image.h"

/* Whether its values are Hounsfield units. */
gboolean oz_image_is_ct(const OzImage *image);

/* The one that it states, and otherwise "CT" or "MR" by its values. */
const char *oz_image_guess_modality(const OzImage *image);

/* An OZ_ERROR_MISMATCH with the reason, unless it can be of this modality. NULL takes any. */
gboolean oz_image_check_modality(const OzImage *image, const char *wanted, GError **error);

/* An OZ_ERROR_MISMATCH with the reason, if the image cannot be the model's first channel. */
gboolean oz_model_check_input(const OzModel *model, const OzImage *image, GError **error);

typedef enum { OZ_ANATOMY_UNKNOWN, OZ_ANATOMY_FITS, OZ_ANATOMY_DIFFERS } OzAnatomyFit;

/* Whether the image seems to show the part of the body that the model's structures lie in. */
OzAnatomyFit oz_model_check_anatomy(const OzModel *model, const OzImage *image);

/* The place among `models` of the first that fits the image best, or -1 if none does. */
int oz_model_suggest(const GPtrArray *models, const OzImage *image);
