/* Working through a cohort in the window: its page of cases and plots, and a bar below each case.
 */
#pragma once

#include "cohort/oz-membership.h"
#include "oz-window.h"

void oz_desk_attach(OzWindow *window);

/* A folder of cases, or of results. The open case stays until another is chosen. */
void oz_window_open_cohort(OzWindow *window, const char *folder);

/* Opens the cohort around the case that is on view, to which `membership` has been applied. */
void oz_desk_join(OzWindow *window, const OzMembership *membership);

/* For a structure that is about to be added to the mask on view, or to replace its label `own`
 * under another name. In a cohort it gets the number and colour that its name has in the other
 * cases. A new one can then have the number of a structure in the mask, which is the same one. */
void oz_desk_number_structure(OzWindow *window, guint16 own, OzStructure *structure);
/* A number for a new structure that the cohort has not used; without a cohort, `otherwise`. */
guint16 oz_desk_suggest_number(OzWindow *window, guint16 otherwise);

/* Stores answers for the scan on view and opens its case again. FALSE when it is in no cohort. */
gboolean oz_desk_answer_for_scan(OzWindow *window, const char *answers);

/* For the window itself: a mask was written there, and the window is about to go. */
void oz_desk_mask_saved(OzWindow *window, const OzLayer *layer);
void oz_desk_stop(OzWindow *window);
