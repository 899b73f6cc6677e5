/* Takes one scan through a back end, a batch of planes at a time. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-frame-job.h"

/* From one frame's voxels to its labels, on a runner of the job's model. */
gboolean oz_slice_inference_frame(const OzBackend *backend, OzRunner *runner, const OzFrameJob *job,
                                  GError **error);

/* The same for every plane and in steps, for looking at what lies between. */
typedef struct {
  const OzBackend *backend;
  OzRunner *runner;
  const OzSampling *sampling;
  int planes_done, slices_resampled;
} OzSliceInference;

/* `labels` must be all background. The last two fields must be 0. */
gboolean oz_slice_inference_start(OzSliceInference *inference, guint16 *labels, GError **error);

/* Does the next batch. The labels are complete once `planes_done` is the sampling's `n_planes`. */
gboolean oz_slice_inference_step(OzSliceInference *inference, GError **error);
