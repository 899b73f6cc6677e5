/* Lays a model's field of view over a scan. The twin of training/prepare.py. */
#pragma once

#include "models/oz-model.h"
#include "nn/oz-sampling.h"

/* Whether oz_prepare() can take this grid. */
gboolean oz_prepare_check(const OzGrid *grid, GError **error);

/* The same for every order in which the scan could be stored. The voxels must outlive it. */
OzSampling *oz_prepare(const OzGrid *grid, OzVoxels voxels, const OzModel *model);
void oz_sampling_free(OzSampling *sampling);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSampling, oz_sampling_free)
