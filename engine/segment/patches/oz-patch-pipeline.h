/* The pipeline of nnU-Net's models, which work on patches. */
#pragma once

#include "engine/segment/oz-pipeline.h"
#include "engine/segment/oz-segmenter.h"

extern const OzPipeline oz_patch_pipeline;

/* All but the intensities. */
OzPatchSettings oz_patch_pipeline_choose_settings(const OzModel *model,
                                                  const OzSegmentOptions *options);
