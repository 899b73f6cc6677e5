#include "engine/segment/oz-pipeline.h"

#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-pass-pipeline.h"
#include "engine/segment/patches/oz-patch-pipeline.h"
#include "engine/segment/patches/oz-task-pipeline.h"
#include "engine/segment/slices/oz-slice-pipeline.h"

const OzPipeline *oz_pipeline_for_model(const OzModel *model) {
  if (model->is_promptable)
    return &oz_pass_pipeline;
  if (model->task != NULL)
    return &oz_task_pipeline;
  return model->plans != NULL ? &oz_patch_pipeline : &oz_slice_pipeline;
}
