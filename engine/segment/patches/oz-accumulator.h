/* The blended outputs of the patches that overlap along a layout's sweep: as many planes as a patch
 * is long. It holds the folds' features or the classes' scores, whichever are fewer, in half
 * precision, as nnU-Net holds its scores. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/patches/oz-sliding-window.h"

typedef struct _OzAccumulator OzAccumulator;

/* For the first `n_folds` of the model, each run on `n_mirrors` mirror images of every patch. */
OzAccumulator *oz_accumulator_new(const OzModel *model, const OzSlidingWindow *layout, int n_folds,
                                  int n_mirrors, GError **error);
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
