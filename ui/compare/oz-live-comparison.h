/* Keeps the state's comparison in step with its mask and truth. Counts follow each edit at once,
 * and a worker measures the rest after a pause.
 *
 * The properties "proposal" and "failure" have the values of their getters, and "working" is true
 * from the start of a worker until a result arrives. "mismatched" tells that a new pair of mask and
 * truth seem to be numbered differently. "layers-replaced" tells that either was replaced. */
#pragma once

#include "ui/core/oz-state.h"

#define OZ_TYPE_LIVE_COMPARISON (oz_live_comparison_get_type())
G_DECLARE_FINAL_TYPE(OzLiveComparison, oz_live_comparison, OZ, LIVE_COMPARISON, GObject)

OzLiveComparison *oz_live_comparison_new(OzState *state);

gboolean oz_live_comparison_is_busy(OzLiveComparison *self);

/* Why there is no comparison: a pairing that waits for the user, or a failure. Else NULL. */
const OzPairing *oz_live_comparison_get_proposal(OzLiveComparison *self);
const char *oz_live_comparison_get_failure(OzLiveComparison *self);

/* Takes `pairing`, which holds for this mask and truth from now on. */
void oz_live_comparison_accept(OzLiveComparison *self, OzPairing *pairing, gboolean is_by_hand);

/* As oz_pairing_choices_set_defaults(). */
void oz_live_comparison_set_defaults(OzLiveComparison *self, const OzCompareOptions *options,
                                     const char *model);

OzLeaveOut oz_live_comparison_get_leave_out(OzLiveComparison *self);
void oz_live_comparison_set_leave_out(OzLiveComparison *self, OzLeaveOut leave_out);
