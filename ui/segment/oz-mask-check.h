/* Assesses a model's masks in the background, after they are on view. It has the commands that
 * start that for a mask from a file, and that show where the model is unsure. */
#pragma once

#include "engine/segment/oz-segmenter.h"
#include "ui/core/oz-feature-host.h"

typedef struct _OzMaskCheck OzMaskCheck;

/* It belongs to the host. */
OzMaskCheck *oz_mask_check_attach(OzFeatureHost *host);

/* `layer` is in the case, and as `model` left it when it ran in `box`, which can be NULL. */
void oz_mask_check_add(OzMaskCheck *self, OzMaskLayer *layer, OzModel *model, const OzBox *box);

/* A run that the user waits for goes first. What was being checked starts again afterwards. */
void oz_mask_check_set_paused(OzMaskCheck *self, gboolean is_paused);

gboolean oz_mask_check_is_running(const OzMaskCheck *self);
