/* Correcting masks in the window. The tools only forward the pointer to engine/edit. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_edit_attach(OzFeatureHost *host);
