/* What the window calls a mask or a truth. */
#pragma once

#include "oz-state.h"

/* It tells the layer from the case's others in its role, and follows Hide Identity. */
char *oz_layer_name(OzState *state, const OzLayer *layer);
