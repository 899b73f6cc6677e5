/* The 3D pane. Workers make both the surfaces and their pictures, so the main loop only ever shows
 * a finished picture. */
#pragma once

#include "engine/mesh/oz-render-3d.h"
#include "ui/core/oz-feature-host.h"

#define OZ_TYPE_VIEW_3D (oz_view_3d_get_type())
G_DECLARE_FINAL_TYPE(OzView3d, oz_view_3d, OZ, VIEW_3D, GtkWidget)

/* Fills the window's fourth pane, and adds its commands. */
void oz_view_3d_attach(OzFeatureHost *host);

/* As it is on screen but for the buttons, with `scale` pixels for each of the interface's. */
void oz_view_3d_export(OzView3d *self, GtkSnapshot *snapshot, int scale);

/* The picture on screen once nothing newer is on its way, else NULL. */
const OzPicture3d *oz_view_3d_get_final_picture(OzView3d *self);
