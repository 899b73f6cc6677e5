/* Says which marks in the slices are the mask's and which the truth's. */
#pragma once

#include "ui/core/oz-state.h"

#define OZ_TYPE_LEGEND (oz_legend_get_type())
G_DECLARE_FINAL_TYPE(OzLegend, oz_legend, OZ, LEGEND, GtkBox)

void oz_legend_bind(OzLegend *self, OzState *state);
