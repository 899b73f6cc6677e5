#pragma once

#include "oz-slice-view.h"

struct _OzSliceView {
  GtkWidget parent_instance;

  OzImage *image;
  OzView view; /* in the widget's own pixels, whatever the screen's scale */
  int frame;
  OzContrast contrast, first_contrast;
  OzOverlay fill, outline;
  double opacity;
  GdkTexture *picture; /* NULL when out of date */

  gboolean has_pointer;
  double pointer[2];
  double scrolled;   /* the part of a slice that a touchpad has moved so far */
  double dragged[2]; /* the offset of a drag at its last event */
  OzContrast contrast_before_drag;
};

void oz_slice_view_init_input(OzSliceView *self);

/* Call after changing the view, frame or contrast. */
void oz_slice_view_changed(OzSliceView *self);
void oz_slice_view_pointer_moved(OzSliceView *self);
