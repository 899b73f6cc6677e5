/* Working through a cohort in the window: its page of cases and plots, and a bar below each case.
 */
#pragma once

#include "engine/cohort/oz-parent-cohort.h"
#include "ui/window/oz-window.h"

void oz_cohort_view_attach(OzWindow *window);

/* A folder of cases, or of results. The open case stays until another is chosen. */
void oz_window_open_cohort(OzWindow *window, const char *folder);

/* Opens the cohort around the case that is on view, to which `parent` has been applied. */
void oz_cohort_view_join(OzWindow *window, const OzParentCohort *parent);

/* For a structure that is about to be added to the mask on view, or to replace its label `own`
 * under another name. In a cohort it gets the number and colour that its name has in the other
 * cases. A new one can then have the number of a structure in the mask, which is the same one. */
void oz_cohort_view_number_structure(OzWindow *window, guint16 own, OzStructure *structure);
/* A number for a new structure that the cohort has not used; without a cohort, `otherwise`. */
guint16 oz_cohort_view_suggest_number(OzWindow *window, guint16 otherwise);

/* Stores answers for the scan on view and opens its case again. FALSE when it is in no cohort. */
gboolean oz_cohort_view_answer_for_scan(OzWindow *window, const char *answers);

/* For the window itself: a mask was written there, and the window is about to go. */
void oz_cohort_view_mask_saved(OzWindow *window, const OzMaskLayer *layer);
void oz_cohort_view_stop(OzWindow *window);
