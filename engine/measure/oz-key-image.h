/* Between views and the planes that findings keep. */
#pragma once

#include "engine/case/oz-findings.h"
#include "engine/render/oz-view.h"

OzPlaneAxes oz_plane_axes_of_view(const OzView *view);
OzVec3 oz_plane_axes_get_normal(const OzPlaneAxes *axes);

/* Whether their plane is at right angles to a unit vector. */
gboolean oz_plane_axes_face(const OzPlaneAxes *axes, OzVec3 normal);

/* Such a plane through a point, fitted. It is the grid's own where that lies so. */
OzView oz_plane_axes_make_view(const OzPlaneAxes *axes, const OzImage *image, OzVec3 point,
                               int side);

/* Such as "Axial, 40 of 120". A plane that is not the grid's has no numbers. */
char *oz_plane_axes_describe_view(const OzView *view);

/* Has the plane, middle, zoom and slab of a view, as a square picture would show them. */
OzKeyImage oz_key_image_of_view(const OzView *view);
/* Gives a view of its plane its middle and zoom. */
void oz_key_image_frame_view(const OzKeyImage *self, OzView *view);
OzView oz_key_image_make_view(const OzKeyImage *self, const OzImage *image, int side);
