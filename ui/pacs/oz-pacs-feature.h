/* Opening from a PACS, and sending results to it. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_pacs_feature_attach(OzFeatureHost *host);
