/* The promptable model's network: a small 3D U-Net on a cube. */
#pragma once

#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-weights.h"

#define OZ_PROMPT_CHANNELS 8

/* The output has half the input's size. Its first channels score a block of 2 by 2 by 2 voxels, and
 * the one at this place rates the answer. */
#define OZ_PROMPT_RATING 8

OzGraph *oz_prompt_network_build(JsonObject *configuration, const OzWeights *weights,
                                 GError **error);
