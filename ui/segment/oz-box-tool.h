/* The box that limits a run. It lasts as long as the case, and holds for every frame. */
#pragma once

#include "engine/volume/oz-box.h"
#include "ui/core/oz-feature-host.h"

void oz_box_tool_attach(OzFeatureHost *host);

/* NULL without one. */
const OzBox *oz_box_tool_get_box(OzFeatureHost *host);

/* Takes over a number that is still being typed. */
void oz_box_tool_finish_typing(OzFeatureHost *host);
