/* Which pairing holds for which of a case's masks and truths. */
#pragma once

#include "engine/case/oz-case.h"

typedef struct _OzPairingChoices OzPairingChoices;

/* The case must outlast any use but freeing. */
OzPairingChoices *oz_pairing_choices_new(const OzCase *open_case);
void oz_pairing_choices_free(OzPairingChoices *self);

/* These three need a mask and a truth, and are about the current ones. */

/* Takes `pairing`, which holds for them from now on. A truth keeps its numbering for every mask. */
void oz_pairing_choices_remember(OzPairingChoices *self, OzPairing *pairing);
/* Says that the user has made the remembered pairing by hand, so that it cannot be had again. */
void oz_pairing_choices_mark_by_hand(OzPairingChoices *self);
/* How to compare them. The caller releases the `mapping`, if there is one. */
OzCompareOptions oz_pairing_choices_recall(const OzPairingChoices *self);

/* For the current mask and truth, as a review keeps it: a number that is new with each pairing made
 * by hand, or 0 where theirs is not. */
guint oz_pairing_choices_identify_by_hand(const OzPairingChoices *self);

/* Drops what was chosen for layers that have left the case. */
void oz_pairing_choices_forget_closed(OzPairingChoices *self);

/* How masks are paired and what is left out until the user chooses. What `options` say of a mask's
 * labels holds only for that `model`'s masks, unless it is NULL. */
void oz_pairing_choices_set_defaults(OzPairingChoices *self, const OzCompareOptions *options,
                                     const char *model);

/* What the case's scores leave out, for every mask. */
OzLeaveOut oz_pairing_choices_get_leave_out(const OzPairingChoices *self);
void oz_pairing_choices_set_leave_out(OzPairingChoices *self, OzLeaveOut leave_out);
