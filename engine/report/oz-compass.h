/* What tells the patient's sides in a 3D picture. */
#pragma once

#include "report/oz-ink.h"
#include "surface/oz-camera.h"

/* A lettered cube that turns with the camera. It fills a ball of `radius` round the position. */
void oz_compass_draw(const OzCamera *camera, cairo_t *cr, PangoLayout *layout, double x, double y,
                     double radius);

/* As oz_view_side_letters(). */
char *oz_compass_side_letters(const OzCamera *camera, OzSide side);
