/* RE-XSwinUNet: Swin-Unet with RoPE attention, SCAR downsampling and XskipNet skips. */
#pragma once

#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-weights.h"

/* `configuration` has the fields of Config in training/rexswinunet.py, this file's twin. */
OzGraph *oz_rexswinunet_build(JsonObject *configuration, const OzWeights *weights, GError **error);
