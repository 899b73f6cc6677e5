/* What the slice view's files share. */
#pragma once

#include "ui/viewer/oz-slice-view.h"

struct _OzSliceView {
  GtkWidget parent_instance;

  GtkLabel *left_letter, *right_letter, *top_letter, *bottom_letter;
  GtkLabel *plane_label, *slice_label, *position_label, *contrast_label, *zoom_label;
  GtkLabel *thickness_label;
  GtkWidget *synthetic_label;
  gboolean is_narrow; /* so that the corners say only what matters most */
  guint fitting;      /* the source that brings them into line with a new width */

  OzState *state;
  OzPlane plane;
  OzRole role;
  OzVec3 crosshair; /* as last followed */

  cairo_surface_t *picture; /* NULL when out of date */
  OzResliceCache *cache;    /* kept while labels are edited, or NULL */
  OzView pictured;          /* what the picture shows, in the screen's pixels */
  GArray *anchors;          /* OzAnchor for that picture, or NULL until needed */

  gboolean has_pointer, drags_contrast, has_dragged;
  GdkModifierType modifiers;
  double pointer[2];
  double scrolled;   /* the part of a slice that a touchpad has moved so far */
  double pinched;    /* the scale of a pinch at its last event */
  double dragged[2]; /* the offset of a drag at its last event */
  OzContrast contrast_before_drag;
};

/* oz-slice-view.c. The layer that the view fills or else outlines; no labels when there is none. */
OzOverlay oz_slice_view_leading_overlay(OzSliceView *self, OzRole *role);

/* oz-slice-view-input.c */
void oz_slice_view_init_input(OzSliceView *self);
/* Tells the state and the tool what lies under the pointer, if that is here. */
void oz_slice_view_report_pointer(OzSliceView *self);

/* oz-slice-view-marks.c */
void oz_slice_view_bind_labels(OzSliceView *self);
/* Call it while drawing, after a change of size. */
void oz_slice_view_fit_labels(OzSliceView *self);
void oz_slice_view_draw_marks(OzSliceView *self, const OzView *view, cairo_t *cr);

/* oz-slice-view-names.c */
void oz_slice_view_draw_names(OzSliceView *self, const OzView *view, cairo_t *cr);
