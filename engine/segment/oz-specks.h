/* Clean-up of lesions that are too small for a model to resolve, or of which it is nowhere sure. */
#pragma once

#include "engine/models/oz-model-contents.h"
#include "engine/volume/oz-gaps.h"

/* Gives each component of a structure that is smaller than its `speck_ml`, or lacks the core that
 * it needs, to the organ that it is part of. One that the scan or a gap cuts goes by its width
 * instead. `gaps` can be NULL. */
gboolean oz_specks_remove(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                          const OzCleanUp *clean_up, GError **error);
