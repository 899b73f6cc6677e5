/* Comparing a mask with the truth, in a window. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_compare_feature_attach(OzFeatureHost *host);
