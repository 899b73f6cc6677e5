/* The pipeline of a promptable model. A prompter makes its inputs and reads its outputs, so it only
 * opens a runner for one patch at a time, and tries it. */
#pragma once

#include "engine/segment/oz-model-runner.h"

extern const OzPipeline oz_pass_pipeline;

const OzGraph *oz_pass_pipeline_get_graph(const OzModel *model);
