/* Saving the table of metrics as CSV. */
#pragma once

#include "ui/core/oz-feature-host.h"

/* Asks for a name, and writes the window's comparison as it is by then. */
void oz_score_export(OzFeatureHost *host);
