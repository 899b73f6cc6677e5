/* The four panes, or one of them, with a legend and the bar that plays frames and slices. A prior
 * gets panes of its own, which are linked with these. */
#pragma once

#include "ui/viewer/oz-pane.h"
#include "ui/viewer/oz-player.h"

#define OZ_TYPE_VIEWER (oz_viewer_get_type())
G_DECLARE_FINAL_TYPE(OzViewer, oz_viewer, OZ, VIEWER, GtkBox)

void oz_viewer_bind(OzViewer *self, OzState *state);
OzPane *oz_viewer_get_pane(OzViewer *self, OzPlane plane);
/* That of the other state, or NULL before there has been a prior. */
OzPane *oz_viewer_get_other_pane(OzViewer *self, OzPlane plane);
GtkBox *oz_viewer_get_fourth_pane(OzViewer *self);
OzPlayer *oz_viewer_get_player(OzViewer *self);

/* Gives the keys to the state's plane. */
void oz_viewer_focus(OzViewer *self);

/* What the panes and the legend show, without their controls, at twice the size on screen. */
GdkTexture *oz_viewer_take_picture(OzViewer *self);
GdkTexture *oz_viewer_take_scaled_picture(OzViewer *self, int scale);
