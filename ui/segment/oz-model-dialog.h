/* Lists a window's models and then the promptable ones, beside the card of one. Its buttons
 * activate the window's actions. */
#pragma once

#include "engine/models/oz-model.h"
#include "ui/core/oz-feature-host.h"

#define OZ_TYPE_MODEL_DIALOG (oz_model_dialog_get_type())
G_DECLARE_FINAL_TYPE(OzModelDialog, oz_model_dialog, OZ, MODEL_DIALOG, AdwWindow)

/* It emits "remove" (OzModel *) and "stop". */
OzModelDialog *oz_model_dialog_new(OzFeatureHost *host);

void oz_model_dialog_select(OzModelDialog *self, guint place);

/* Lists the promptable models anew, in the background, and then selects this one unless it is NULL.
 */
void oz_model_dialog_refresh(OzModelDialog *self, const OzModel *promptable);

/* NULL ends it. A `fraction` of 0 is unknown. */
void oz_model_dialog_show_progress(OzModelDialog *self, const char *doing, double fraction);
