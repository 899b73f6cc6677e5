/* The blended outputs of the patches that overlap along a layout's sweep: as many planes as a patch
 * is long, in half precision.
 *
 * nnU-Net sums each fold's scores in half precision, with weights that underflow it near a patch's
 * edges. That rounding decides the labels along a scan's edges and wherever two classes nearly tie,
 * so it is repeated here step for step. If that takes too much memory, the planes instead hold the
 * folds' features or the mean of their scores, whichever are fewer, and are rounded less. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-frame-job.h"
#include "engine/segment/patches/oz-sliding-window.h"

typedef struct _OzAccumulator OzAccumulator;

/* Where memory allows, it turns the layout's sweep to nnU-Net's, since the order of the sums
 * changes their rounding. */
OzAccumulator *oz_accumulator_new(const OzModel *model, OzSlidingWindow *layout,
                                  const OzPatchSettings *settings, GError **error);
void oz_accumulator_free(OzAccumulator *self);

typedef struct {
  int window[3]; /* its place among the layout's patches */
  int fold;
  guint mirror; /* as for oz_patch_input_cut() */
} OzPass;

/* The mirror images of a patch and fold come one after another. */
gboolean oz_accumulator_add(OzAccumulator *self, const OzPass *pass, OzPatchOutput output,
                            GError **error);

/* Instead, for all mirror images at once, if every voxel of them had these features. */
void oz_accumulator_add_uniform(OzAccumulator *self, const OzPass *pass, const float *features);

/* Gives a finished plane as [row][column][padded class], and makes room for a later one. The
 * padding's scores are far below all others. */
void oz_accumulator_take_plane(OzAccumulator *self, int plane, float *scores);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzAccumulator, oz_accumulator_free)
