/* Adding the user's own models to the window, and removing them. */
#pragma once

#include "ui/core/oz-feature-host.h"

/* After oz_segment_panel_attach(). */
void oz_model_library_attach(OzFeatureHost *host);
