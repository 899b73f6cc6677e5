/* One plane: its slice, a second for the truth beside it, and a slider with room for strips. */
#pragma once

#include "ui/viewer/oz-slice-view.h"

#define OZ_TYPE_PANE (oz_pane_get_type())
G_DECLARE_FINAL_TYPE(OzPane, oz_pane, OZ, PANE, GtkBox)

void oz_pane_bind(OzPane *self, OzState *state, OzPlane plane);
OzSliceView *oz_pane_get_slice_view(OzPane *self, OzRole role);
void oz_pane_add_strip(OzPane *self, GtkWidget *strip);
