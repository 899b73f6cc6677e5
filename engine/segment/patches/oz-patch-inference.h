/* Takes one scan through a model with plans, as nnU-Net's predictor does. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-frame-job.h"

/* From one frame's voxels to its labels, on a runner of the job's model. */
gboolean oz_patch_inference_frame(const OzBackend *backend, OzPatchRunner *runner,
                                  const OzFrameJob *job, GError **error);
