/* A structure's separate components, each measured as a radiologist measures a lesion. */
#pragma once

#include "engine/labels/oz-region.h"
#include "engine/volume/oz-mask.h"

typedef struct {
  double volume_ml;
  double diameter_mm; /* the longest in any axial slice, from edge to edge */
  gboolean is_cut_off;
  guint component; /* its place among those of oz_region_split() */

  /* These are on the image's grid. */
  double ends[2][3]; /* of that diameter; whole at the centres of voxels */
  int voxel[3];      /* the lesion's nearest to the middle of that diameter */
  gboolean in_image; /* FALSE when that voxel lies beside the image */
} OzLesion;

/* An OzLesion for each component of a region of this frame of the mask, largest first. */
GArray *oz_lesions_measure(const OzRegion *region, const OzMask *mask, int frame,
                           const OzGrid *image_grid);
