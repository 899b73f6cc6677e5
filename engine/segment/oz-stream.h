/* Takes one scan through a back end, a batch of planes at a time. */
#pragma once

#include "nn/oz-backend.h"
#include "segment/oz-prepare.h"
#include "segment/oz-segment.h"
#include "segment/patches/oz-intensity.h"

/* What a model with plans takes instead of a field. */
typedef struct {
  OzIntensity intensity;
  int n_folds;
  guint mirror_axes;
} OzPatchSettings;

typedef struct {
  const OzModel *model;
  const OzGrid *grid;
  OzVoxels voxels;
  OzField field;
  OzPatchSettings patches;
  guint16 *labels; /* all background */
  OzProgressFunc progress;
  gpointer progress_data;
  GCancellable *cancellable;
} OzFrameJob;

/* From one frame's voxels to its labels, on a runner of the job's model. */
gboolean oz_stream_frame(const OzBackend *backend, OzRunner *runner, const OzFrameJob *job,
                         GError **error);

/* The same in steps, for looking at what lies between. */
typedef struct {
  const OzBackend *backend;
  OzRunner *runner;
  const OzSampling *sampling;
  int planes_done, slices_resampled, slices_labelled;
} OzStream;

/* `labels` must be all background. The last three fields must be 0. */
gboolean oz_stream_start(OzStream *stream, guint16 *labels, GError **error);

/* Does the next batch. The labels are complete once `planes_done` is the sampling's `n_planes`. */
gboolean oz_stream_step(OzStream *stream, GError **error);
