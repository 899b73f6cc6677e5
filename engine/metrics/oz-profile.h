/* How many voxels a mask has wrong in each slice, along each axis of the grid. */
#pragma once

#include "metrics/oz-compare.h"

typedef enum {
  OZ_FAULT_MISSED,   /* only the truth has a structure there */
  OZ_FAULT_EXTRA,    /* only the mask has */
  OZ_FAULT_CONFUSED, /* they have different ones */
  OZ_N_FAULTS,
} OzFault;

typedef struct {
  OzGrid grid;
  guint16 *paired[OZ_N_ROLES];       /* as a comparison's */
  guint32 (*counts[3])[OZ_N_FAULTS]; /* by axis, slice and fault */
} OzProfile;

/* Copies `paired`. The counts start at 0. */
OzProfile *oz_profile_new(const OzGrid *grid, guint16 *const paired[OZ_N_ROLES]);
void oz_profile_free(OzProfile *self);

/* Reads every voxel of two label maps on its grid. */
void oz_profile_count(OzProfile *self, const guint16 *mask, const guint16 *truth,
                      GCancellable *cancellable);

/* After an edit of the mask. */
void oz_profile_follow(OzProfile *self, const OzRun *runs, size_t n_runs, const guint16 *truth);

/* Of all faults. */
guint32 oz_profile_total(const OzProfile *self, int axis, int slice);

/* The slice with the most faults, of those whose entry in `skipped` is 0; -1 when none has any.
 * `skipped` can be NULL. */
int oz_profile_find_worst(const OzProfile *self, int axis, const guint8 *skipped);

/* The middle of a slice's longest line of wrong voxels. FALSE when it has none. */
gboolean oz_profile_locate(const OzProfile *self, const guint16 *mask, const guint16 *truth,
                           int axis, int slice, int voxel[3]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzProfile, oz_profile_free)
