/* A slice view with its letters, figures and sliders around it. Signal: "frame-changed". */
#pragma once

#include "oz-slice-view.h"

#define OZ_TYPE_VIEWER (oz_viewer_get_type())
G_DECLARE_FINAL_TYPE(OzViewer, oz_viewer, OZ, VIEWER, GtkBox)

void oz_viewer_set_image(OzViewer *self, OzImage *image, OzContrast contrast, gboolean synthetic);
OzSliceView *oz_viewer_get_slice_view(OzViewer *self);
