/* Finds which planes of a scan are worth running, from the scores of a few of them, the probes.
 *
 * Probes lie so close that no organ of a size that clean-up keeps fits between two. All planes
 * around a probe that shows even a doubtful sign of a structure are wanted, as are all in which a
 * small structure could lie beside an organ that it shows. What is wanted in the end does not
 * depend on the order of the probes. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/nn/oz-sampling.h"

typedef struct _OzCoarsePass OzCoarsePass;

/* NULL if every plane is needed, because the model has a structure that could be missed. */
OzCoarsePass *oz_coarse_pass_new(const OzModel *model, const OzSampling *sampling);
void oz_coarse_pass_free(OzCoarsePass *self);

/* The planes from one probe to the next. The last plane is a probe too. */
int oz_coarse_pass_get_step(const OzCoarsePass *self);

/* Whether a plane is a probe whose scores it has not seen. */
gboolean oz_coarse_pass_awaits(const OzCoarsePass *self, int plane);
void oz_coarse_pass_add_probe(OzCoarsePass *self, int plane, const float *scores);

/* Whether a plane is wanted and not yet done. */
gboolean oz_coarse_pass_wants(const OzCoarsePass *self, int plane);
void oz_coarse_pass_set_done(OzCoarsePass *self, int plane);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCoarsePass, oz_coarse_pass_free)
