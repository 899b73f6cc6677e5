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

/* For the window itself: a mask was written there, and the window is about to go. */
void oz_desk_mask_saved(OzWindow *window, const OzLayer *layer);
void oz_desk_stop(OzWindow *window);
