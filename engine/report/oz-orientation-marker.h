/* What tells the patient's sides in a 3D picture. */
#pragma once

#include "engine/mesh/oz-camera.h"
#include "engine/report/oz-draw.h"

/* A lettered cube that turns with the camera. It fills a ball of `radius` round the position. */
void oz_orientation_marker_draw(const OzCamera *camera, cairo_t *cr, PangoLayout *layout, double x,
                                double y, double radius);

/* As oz_view_side_letters(). */
char *oz_orientation_marker_side_letters(const OzCamera *camera, OzSide side);
