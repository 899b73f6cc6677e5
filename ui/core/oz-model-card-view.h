/* What a model's file says of it. */
#pragma once

#include <adwaita.h>

#include "engine/models/oz-model.h"

#define OZ_TYPE_MODEL_CARD_VIEW (oz_model_card_view_get_type())
G_DECLARE_FINAL_TYPE(OzModelCardView, oz_model_card_view, OZ, MODEL_CARD_VIEW, AdwBin)

void oz_model_card_view_set_model(OzModelCardView *self, const OzModel *model);
