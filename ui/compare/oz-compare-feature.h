/* Judging a mask against the truth, in a window. */
#pragma once

#include "engine/metrics/oz-compare.h"
#include "ui/core/oz-feature-host.h"

void oz_compare_feature_attach(OzFeatureHost *host);

/* How the open case is paired until the user chooses. What `options` say of a mask's labels holds
 * only for that `model`'s masks, unless it is NULL. */
void oz_compare_feature_set_defaults(OzFeatureHost *host, const OzCompareOptions *options,
                                     const char *model);
