/* The pipeline of nnU-Net's models, which work on patches. */
#pragma once

#include "engine/segment/oz-pipeline.h"

extern const OzPipeline oz_patch_pipeline;
