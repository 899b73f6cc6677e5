/* A line of the pairing dialog: a structure of the mask, a choice among the truth's, and their
 * Dice. "edited" tells that the choice has changed the pairing's mapping. */
#pragma once

#include <gtk/gtk.h>

#include "engine/metrics/oz-pairing.h"

#define OZ_TYPE_PAIRING_ROW (oz_pairing_row_get_type())
G_DECLARE_FINAL_TYPE(OzPairingRow, oz_pairing_row, OZ, PAIRING_ROW, GtkBox)

/* `pairing` must outlast the row. `dice` is from oz_pairing_measure(). */
void oz_pairing_row_show(OzPairingRow *self, OzPairing *pairing, guint16 label, const double *dice);

/* After a change of the pairing. */
void oz_pairing_row_refresh(OzPairingRow *self, const double *dice);

/* Such as "6 Liver", or "Label 6". */
char *oz_pairing_describe(const OzPairing *pairing, OzRole role, guint16 label);
