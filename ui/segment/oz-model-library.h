/* Adding the user's own models to the window, and removing them. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_model_library_attach(OzFeatureHost *host);
