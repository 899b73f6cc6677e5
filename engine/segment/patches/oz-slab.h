/* The blended outputs of the patches that overlap along a layout's sweep: as many planes as a patch
 * is long. It holds the folds' features or the classes' scores, whichever are fewer, in half
 * precision, as nnU-Net holds its scores. */
#pragma once

#include "nn/oz-backend.h"
#include "segment/patches/oz-layout.h"

typedef struct _OzSlab OzSlab;

/* For the first `n_folds` of the model, each run on `n_mirrors` mirror images of every patch. */
OzSlab *oz_slab_new(const OzModel *model, const OzLayout *layout, int n_folds, int n_mirrors,
                    GError **error);
void oz_slab_free(OzSlab *slab);

typedef struct {
  int window[3]; /* its place among the layout's patches */
  int fold;
  guint mirror; /* as for oz_source_cut() */
} OzPass;

/* The mirror images of a patch and fold come one after another. */
gboolean oz_slab_add(OzSlab *slab, const OzPass *pass, OzPatchOutput output, GError **error);

/* Gives a finished plane as [row][column][padded class], and makes room for a later one. The
 * padding's scores are far below all others. */
void oz_slab_take_plane(OzSlab *slab, int plane, float *scores);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSlab, oz_slab_free)
