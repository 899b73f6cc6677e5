/* A structure's separate components, each measured as a radiologist measures a lesion. */
#pragma once

#include "engine/labels/oz-region.h"
#include "engine/volume/oz-mask.h"
#include "engine/volume/oz-vec3.h"

typedef struct {
  double volume_ml;
  double diameter_mm;   /* the longest in any axial slice, from edge to edge */
  double short_axis_mm; /* the longest at right angles to that, in the same slice */
  double mean; /* of the image's values, which oz_measure() sets; NaN where there are none */
  gboolean is_cut_off;
  double confidence; /* the model's that it is real, or NaN */
  OzRegion *region;  /* its voxels, on the mask's grid */
  OzVec3 centre;     /* of its volume, which can lie outside it */
  OzVec3 point;      /* the centre of its voxel that is nearest to the middle of the diameter */
  guint component;   /* its place among those of oz_region_split() */

  /* These are on the image's grid. */
  double ends[2][3]; /* of that diameter; whole at the centres of voxels */
  double short_ends[2][3];
  int voxel[3];      /* the lesion's nearest to the middle of that diameter */
  gboolean in_image; /* FALSE when that voxel lies beside the image */
} OzLesion;

/* An OzLesion for each component of a region of this frame of the mask, largest first. */
GArray *oz_lesions_measure(const OzRegion *region, const OzMask *mask, int frame,
                           const OzGrid *image_grid);

/* The voxel is one of the mask's grid. */
gboolean oz_lesion_has_voxel(const OzLesion *lesion, const int voxel[3]);

/* Adds what erases it from a frame of its mask to a label edit, which is still to be tidied. */
void oz_lesion_erase(const OzLesion *lesion, const OzMask *on_image, int frame, GArray *edit);
