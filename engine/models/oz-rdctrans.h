/* RDCTrans U-Net: a dilated ResNeXt encoder, transformer layers and a U-Net decoder. */
#pragma once

#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-weights.h"

/* `configuration` has the fields of Config in training/rdctrans.py, this file's twin. */
OzGraph *oz_rdctrans_build(JsonObject *configuration, const OzWeights *weights, GError **error);
