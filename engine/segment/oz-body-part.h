/* Which part of the body a scan shows, judged by the outline of a few coarse axial sections. It
 * reads some 65,000 voxels, and so is quick enough for the main thread. */
#pragma once

#include "engine/segment/trust/oz-organ-facts.h"
#include "engine/volume/oz-image.h"

/* More than one for a long scan, and 0 where it cannot tell. */
OzBodyPart oz_body_part_find(const OzImage *image, gboolean is_ct);
