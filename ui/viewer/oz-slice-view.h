/* Draws one plane's slice with its overlays, letters and figures, and takes the pointer there. */
#pragma once

#include "ui/core/oz-state.h"

#define OZ_TYPE_SLICE_VIEW (oz_slice_view_get_type())
G_DECLARE_FINAL_TYPE(OzSliceView, oz_slice_view, OZ, SLICE_VIEW, GtkWidget)

/* One for the truth's role is the second of two side by side. */
void oz_slice_view_bind(OzSliceView *self, OzState *state, OzPlane plane, OzRole role);

/* In the widget's pixels. These need a case. */
OzView oz_slice_view_get_view(OzSliceView *self);

/* As on screen, for a picture with `scale` pixels for each of the widget's. */
void oz_slice_view_export(OzSliceView *self, GtkSnapshot *snapshot, int scale);

/* How the truth shows now, which is not as chosen while something that it needs is lacking. */
OzTruthStyle oz_slice_view_truth_style(OzState *state);
