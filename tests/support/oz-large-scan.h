/* The scan that the window's speed is measured on. */
#pragma once

#include "engine/volume/oz-mask.h"

/* The demo's abdomen, stretched to 512 x 512 x 600 voxels of 16 bits, with its 13 structures. The
 * mask is the truth moved by a few voxels, so that the two differ all round each structure. */
void oz_large_scan_generate(OzImage **image, OzMask **mask, OzMask **truth);
