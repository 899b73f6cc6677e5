/* Where the user confirms or edits which structure of the mask is scored against which of the
 * truth. It hands its result to the live comparison, and closes when the mask or truth is replaced.
 */
#pragma once

#include <adwaita.h>

#include "ui/compare/oz-live-comparison.h"

#define OZ_TYPE_PAIRING_DIALOG (oz_pairing_dialog_get_type())
G_DECLARE_FINAL_TYPE(OzPairingDialog, oz_pairing_dialog, OZ, PAIRING_DIALOG, AdwWindow)

/* Starts from a copy of `pairing`, which is the proposal or the one in force. */
GtkWindow *oz_pairing_dialog_new(GtkWindow *parent, OzLiveComparison *live,
                                 const OzPairing *pairing);
