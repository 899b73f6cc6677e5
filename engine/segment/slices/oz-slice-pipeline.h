/* The pipeline of the models that work on slices. */
#pragma once

#include "engine/segment/oz-pipeline.h"

extern const OzPipeline oz_slice_pipeline;
