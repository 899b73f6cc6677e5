/* Making scans the input channels of a model that takes several, such as CT with PET. Channels are
 * counted from 0 here, and from 1 in messages. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-image.h"
#include "engine/volume/oz-transform.h"

/* The model's name for it, such as "T2", or "Channel 2" where that would not tell it apart. */
char *oz_channel_get_title(const OzModel *model, int channel);

/* An OZ_ERROR_MISMATCH that lists the model's channels, unless it takes `count`. */
gboolean oz_channel_check_count(const OzModel *model, int count, GError **error);

/* A new reference to `image` on the grid of `first`. One that must be interpolated for that adds a
 * sentence to `warnings`. It must lie in the same place, after `to_first` unless that is NULL. */
OzImage *oz_channel_fit(const OzModel *model, int channel, const OzImage *image,
                        const OzImage *first, const OzTransform *to_first, GPtrArray *warnings,
                        GCancellable *cancellable, GError **error);
