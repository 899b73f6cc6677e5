/* One pass of a model over one frame, which is the work that a device is given. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/segment/patches/oz-normalize.h"
#include "engine/segment/patches/oz-zoom.h"
#include "engine/segment/slices/oz-preprocess.h"

/* What a model with plans takes instead of a field of view. */
typedef struct {
  OzIntensity intensities[OZ_MAX_CHANNELS];
  int n_folds;
  guint mirror_axes;
  /* The host then blends as a GPU does, and as it does for a large scan: see oz-accumulator.h. */
  gboolean saves_memory;

  /* A task measures its own intensities, and its parts use no more folds and axes than they have.
   */
  guint parts; /* a bit for each that runs; all are of one spacing */
  OzBox region;
  OzCut cut;
} OzPatchSettings;

typedef struct {
  const OzModel *model;
  const OzGrid *grid;
  OzChannels channels;
  OzFieldOfView field;
  OzPatchSettings patches;
  guint16 *labels; /* all background */
  OzProgress progress;
  GCancellable *cancellable;
} OzFrameJob;
