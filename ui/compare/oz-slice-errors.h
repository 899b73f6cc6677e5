/* The error in each slice of the frame on view, for the structures that are shown. It follows
 * edits, and notifies its property "profile", also when only the counts have changed. Without a
 * truth, the voxels on which the model was unsure stand in for the errors, as extra ones. */
#pragma once

#include "engine/metrics/oz-error-profile.h"
#include "ui/core/oz-state.h"

#define OZ_TYPE_SLICE_ERRORS (oz_slice_errors_get_type())
G_DECLARE_FINAL_TYPE(OzSliceErrors, oz_slice_errors, OZ, SLICE_ERRORS, GObject)

OzSliceErrors *oz_slice_errors_new(OzState *state);

/* On the image's grid. NULL while there is nothing to compare in this frame. */
const OzErrorProfile *oz_slice_errors_get_profile(OzSliceErrors *self);

gboolean oz_slice_errors_is_of_unsure(OzSliceErrors *self);

/* Needs a profile. Goes to the worst slice of the current plane that this tour has not shown, and
 * starts again after the last. FALSE when no slice has an error. */
gboolean oz_slice_errors_go_on(OzSliceErrors *self);

/* Takes back a step of the tour. */
void oz_slice_errors_go_back(OzSliceErrors *self);
