/* What the window calls a mask or a truth. */
#pragma once

#include "ui/core/oz-state.h"

/* It tells the layer from the case's others in its role, and follows Hide Identity. */
char *oz_mask_layer_name(OzState *state, const OzMaskLayer *layer);
