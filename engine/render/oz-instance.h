/* A PACS knows a slice by its DICOM instance number, which can run against our slice numbers. */
#pragma once

#include "engine/render/oz-view.h"

/* That of the view's slice: "118", or for a multi-frame file "1, frame 12". NULL when the slice is
 * not one of the source's images, or that has no number. */
char *oz_instance_format(const OzImage *image, int frame, const OzView *view);

/* The same as "Instance 118". */
char *oz_instance_describe(const OzImage *image, int frame, const OzView *view);
