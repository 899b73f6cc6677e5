/* Window and level: the values that run from black to white. */
#pragma once

#include "engine/volume/oz-image.h"

typedef struct {
  double width; /* above 0 */
  double level;
} OzContrast;

typedef enum {
  OZ_PRESET_SOFT_TISSUE,
  OZ_PRESET_LIVER,
  OZ_PRESET_LUNG,
  OZ_PRESET_BONE,
  OZ_PRESET_BRAIN,
  OZ_N_PRESETS,
} OzPreset;

/* In Hounsfield units. */
OzContrast oz_contrast_for_preset(OzPreset preset);

/* Soft tissue for a CT that has not been clipped; otherwise the range of all but the outlying
 * values. Reads a sample of the voxels. */
OzContrast oz_contrast_for_image(const OzImage *image);

/* Whether it is a CT by its modality or, where the file gives none, by its air and water. Reads a
 * small sample of the voxels. */
gboolean oz_contrast_is_in_hounsfield_units(const OzImage *image);

/* After a drag by so many pixels: to the right widens the window, and down darkens the picture. */
OzContrast oz_contrast_drag(OzContrast start, double dx, double dy);

/* For showing its figures: none from a width of 10, and below that enough for three digits. */
int oz_contrast_decimals(OzContrast contrast);
