/* A label edit in words: how much it changes, what other structures lose and gain, and where it
 * lies. */
#pragma once

#include "engine/edit/oz-operation.h"
#include "engine/render/oz-view.h"
#include "ui/core/oz-state.h"

/* "+0.52 ml" for the structure that is worked on, or for label 0 all that goes. */
char *oz_preview_describe_volume(const GArray *label_edit, const OzGrid *grid, guint16 label);

/* "Liver loses 0.52 ml", with the largest change first; empty when no other structure changes. */
char *oz_preview_describe_neighbours(OzState *state, const GArray *label_edit, const OzMask *mask,
                                     guint16 label);

/* "Axial slices 72–74, 80" */
char *oz_preview_describe_slices(const GArray *label_edit, const OzView *view);

/* A voxel of the label edit in the middle of the next range of its slices after the one on view, or
 * of the first. The label edit must not be empty. */
void oz_preview_find_next(const GArray *label_edit, const OzView *view, int voxel[3]);

/* Whether a run gives voxels to the operation's structure or, without one, fills the background. */
static inline gboolean oz_preview_adds(const OzRun *run, guint16 label) {
  return label != 0 ? run->to == label : run->from == 0;
}
