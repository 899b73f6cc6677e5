/* The pipeline of a task, which must equal TotalSegmentator's: its own resampling, and each part
 * through nnU-Net's pipeline. */
#pragma once

#include "engine/segment/oz-pipeline.h"

extern const OzPipeline oz_task_pipeline;
