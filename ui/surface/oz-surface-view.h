/* The 3D pane. Workers make both the surfaces and their pictures, so the main loop only ever shows
 * a finished picture. */
#pragma once

#include "oz-window-parts.h"
#include "surface/oz-picture.h"

#define OZ_TYPE_SURFACE_VIEW (oz_surface_view_get_type())
G_DECLARE_FINAL_TYPE(OzSurfaceView, oz_surface_view, OZ, SURFACE_VIEW, GtkWidget)

/* Fills the window's fourth pane, and adds its commands. */
void oz_surface_attach(OzWindow *window);

/* As it is on screen but for the buttons, with `scale` pixels for each of the interface's. */
void oz_surface_view_export(OzSurfaceView *self, GtkSnapshot *snapshot, int scale);

/* The picture on screen once nothing newer is on its way, else NULL. */
const OzPicture *oz_surface_view_get_final_picture(OzSurfaceView *self);
