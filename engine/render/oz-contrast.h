/* Window and level: the values that run from black to white. */
#pragma once

#include "volume/oz-image.h"

typedef struct {
  double width; /* above 0 */
  double level;
} OzContrast;

/* Soft tissue for a CT that still has its air; otherwise the range of all but the outlying values.
 * Reads a sample of the first frame. */
OzContrast oz_contrast_for_image(const OzImage *image);

/* After a drag by so many pixels: to the right widens the window, and down darkens the picture. */
OzContrast oz_contrast_drag(OzContrast start, double dx, double dy);
