/* Lays a model's field of view over a scan. The twin of training/prepare.py. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/nn/oz-sampling.h"

/* Whether oz_preprocess() can take this grid. */
gboolean oz_preprocess_check(const OzGrid *grid, GError **error);

/* The axes that the model works along. Like all below, the same for every order in which the scan
 * could be stored. */
OzAxes oz_preprocess_axes(const OzGrid *grid, const OzModel *model);

/* The square that the network sees in every plane. */
typedef struct {
  double centre[2]; /* a column and a row of the model's axes */
  double zoom;      /* its side, over the side that the model was trained with */
} OzFieldOfView;

OzFieldOfView oz_preprocess_body_field(const OzGrid *grid, OzVoxels voxels, const OzModel *model);

/* The voxels must outlive it. */
OzSampling *oz_preprocess(const OzGrid *grid, OzVoxels voxels, const OzModel *model,
                          OzFieldOfView field);
void oz_sampling_free(OzSampling *sampling);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSampling, oz_sampling_free)
