/* A window's models, and the choice among them, with the chosen one's card behind a button. Until
 * the user chooses for the open case, it suggests the model that fits best.
 *
 * It emits "chosen" whenever the choice, or the case that it is for, may have changed. */
#pragma once

#include "ui/core/oz-services.h"

#define OZ_TYPE_MODEL_PICKER (oz_model_picker_get_type())
G_DECLARE_FINAL_TYPE(OzModelPicker, oz_model_picker, OZ, MODEL_PICKER, GtkBox)

/* Makes it the host's one picker, and starts to list the models. */
void oz_model_picker_bind(OzModelPicker *self, OzFeatureHost *host);
OzModelPicker *oz_model_picker_get(OzFeatureHost *host);

/* Adds the models that have appeared in the folders, in the background. */
void oz_model_picker_refresh(OzModelPicker *self);
gboolean oz_model_picker_is_refreshing(OzModelPicker *self);

/* NULL without any model. */
OzModel *oz_model_picker_get_chosen(OzModelPicker *self);
guint oz_model_picker_get_chosen_place(OzModelPicker *self);

/* The model takes the place of any from the same file, or is added. */
void oz_model_picker_choose(OzModelPicker *self, OzModel *model);
void oz_model_picker_remove(OzModelPicker *self, const OzModel *model);

/* While it is locked, the user can read the card but cannot choose another model. */
void oz_model_picker_set_locked(OzModelPicker *self, gboolean is_locked);
void oz_model_picker_hide_card(OzModelPicker *self);
