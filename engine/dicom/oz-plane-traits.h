/* What tells planes at one position apart when their times do not: the b-value and gradient of a
 * diffusion image, the inversion time or flip angle of a map's series, and the like. */
#pragma once

#include "engine/dicom/oz-dataset.h"

#define OZ_N_PLANE_TRAITS 16

/* The most telling first; 0 where absent. */
typedef struct {
  float values[OZ_N_PLANE_TRAITS];
} OzPlaneTraits;

/* `groups` is the plane's item of the per-frame functional groups, which can be empty. */
OzPlaneTraits oz_plane_traits_read(OzDataset file, OzDataset groups);

int oz_plane_traits_compare(const OzPlaneTraits *a, const OzPlaneTraits *b);
