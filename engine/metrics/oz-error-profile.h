/* How many voxels a mask has wrong in each slice, along each axis of the grid. */
#pragma once

#include "engine/metrics/oz-compare.h"

typedef struct {
  OzGrid grid;
  guint16 *paired[OZ_N_ROLES];            /* as a comparison's */
  guint32 (*counts[3])[OZ_N_ERROR_KINDS]; /* by axis, slice and kind */
} OzErrorProfile;

/* Copies `paired`. The counts start at 0. */
OzErrorProfile *oz_error_profile_new(const OzGrid *grid, guint16 *const paired[OZ_N_ROLES]);
void oz_error_profile_free(OzErrorProfile *self);

/* Reads every voxel of two label maps on its grid. */
void oz_error_profile_count(OzErrorProfile *self, const guint16 *mask, const guint16 *truth,
                            GCancellable *cancellable);

/* After an edit of the mask. */
void oz_error_profile_follow_edit(OzErrorProfile *self, const OzRun *runs, size_t n_runs,
                                  const guint16 *truth);

/* The slice with the most errors, of those whose entry in `skipped` is 0; -1 when none has any.
 * `skipped` can be NULL. */
int oz_error_profile_find_worst(const OzErrorProfile *self, int axis, const guint8 *skipped);

/* The middle of a slice's longest line of wrong voxels. FALSE when it has none. */
gboolean oz_error_profile_locate(const OzErrorProfile *self, const guint16 *mask,
                                 const guint16 *truth, int axis, int slice, int voxel[3]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzErrorProfile, oz_error_profile_free)
