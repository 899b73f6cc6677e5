/* Where in a mask its structures are. These read every voxel, so call them from a worker. */
#pragma once

#include "volume/oz-mask.h"

typedef struct {
  guint16 label;
  double volume_ml;
  gboolean in_image; /* FALSE when it lies beside the image or between its voxels */
  int centre[3];     /* the image's voxel of the structure that is nearest to its centre of mass */
} OzExtent;

/* An OzExtent for each label in a frame, by rising number. Volumes are those of `mask`; places are
 * those in `on_image`, the same mask on its image's grid. */
GArray *oz_survey_extents(const OzMask *mask, const OzMask *on_image, int frame);

/* The slice along z of `axes` that shows the most structures at a good size. */
int oz_survey_richest_slice(const guint16 *labels, const OzAxes *axes);
