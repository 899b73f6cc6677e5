/* Between 0xRRGGBB and a SEG's colours: CIELab scaled to 16 bits. The white is D65, as in dcmqi,
 * 3D Slicer and highdicom. */
#pragma once

#include <glib.h>

guint32 oz_cielab_to_rgb(const double scaled[3]);
void oz_cielab_from_rgb(guint32 color, guint16 scaled[3]);
