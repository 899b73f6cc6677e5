/* Keeps the state's comparison in step with its mask and truth. Counts follow each edit at once,
 * and a worker measures the rest after a pause.
 *
 * "changed" tells that a getter's answer may have. "mismatched" tells that a mask and a truth which
 * have just met seem to be numbered differently. "parted" tells that either was replaced. */
#pragma once

#include "oz-state.h"

#define OZ_TYPE_SCORER (oz_scorer_get_type())
G_DECLARE_FINAL_TYPE(OzScorer, oz_scorer, OZ, SCORER, GObject)

OzScorer *oz_scorer_new(OzState *state);

gboolean oz_scorer_is_busy(OzScorer *self);

/* Why there is no comparison: a pairing that waits for the user, or a failure. Else NULL. */
const OzPairing *oz_scorer_get_proposal(OzScorer *self);
const char *oz_scorer_get_failure(OzScorer *self);

/* Takes `pairing`, which holds for this mask and truth from now on. */
void oz_scorer_accept(OzScorer *self, OzPairing *pairing);

/* As oz_judge_set_defaults(). */
void oz_scorer_set_defaults(OzScorer *self, const OzCompareOptions *options, const char *model);

OzLeaveOut oz_scorer_get_leave_out(OzScorer *self);
void oz_scorer_set_leave_out(OzScorer *self, OzLeaveOut leave_out);
