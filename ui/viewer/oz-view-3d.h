/* The 3D pane. Workers make both the surfaces and their pictures, so the main loop only ever shows
 * a finished picture. */
#pragma once

#include "engine/mesh/oz-render-3d.h"
#include "ui/core/oz-feature-host.h"

#define OZ_TYPE_VIEW_3D (oz_view_3d_get_type())
G_DECLARE_FINAL_TYPE(OzView3d, oz_view_3d, OZ, VIEW_3D, GtkWidget)

/* Fills the window's fourth pane, and adds its commands. */
void oz_view_3d_attach(OzFeatureHost *host);

/* What the first button does instead of turning and selecting. Either can be NULL. */
typedef struct {
  /* After a drag, with its OzPixelPoint. The second button turns the surfaces meanwhile. */
  void (*outlined)(gpointer data, const OzProjection *projection, GArray *outline);
  /* With the image's voxel just below the surface. */
  void (*clicked)(gpointer data, const int voxel[3]);
} OzView3dTool;

/* `tool` can be NULL. */
void oz_view_3d_set_tool(OzFeatureHost *host, const OzView3dTool *tool, gpointer data);

/* Shows the surfaces as a label edit of the frame on view would leave them, until it is NULL. */
void oz_view_3d_set_preview(OzFeatureHost *host, GArray *label_edit);

/* As it is on screen but for the buttons, with `scale` pixels for each of the interface's. */
void oz_view_3d_export(OzView3d *self, GtkSnapshot *snapshot, int scale);

/* Stops any spinning, and turns it about the upright axis. */
void oz_view_3d_turn(OzView3d *self, double degrees);
/* Whether an export now would show the case and the camera as they are. */
gboolean oz_view_3d_is_drawn(OzView3d *self);

/* The picture on screen once nothing newer is on its way, else NULL. */
const OzPicture3d *oz_view_3d_get_final_picture(OzView3d *self);
