/* The colours in which a fused image is shown. */
#pragma once

#include "engine/render/oz-reslice.h"

typedef enum {
  OZ_COLOR_MAP_HOT,
  OZ_COLOR_MAP_RAINBOW,
  OZ_COLOR_MAP_GREEN,
  OZ_COLOR_MAP_GREY,
  OZ_N_COLOR_MAPS,
} OzColorMap;

/* OZ_COLOR_MAP_SIZE times 0xAARRGGBB, which stay. All but grey fade out towards the bottom of the
 * window, so that the scan underneath keeps its brightness where there is no signal. */
const guint32 *oz_color_map_get_colors(OzColorMap map);

/* The first is translated. The second is a word that never changes, for files. */
const char *oz_color_map_get_name(OzColorMap map);
const char *oz_color_map_get_id(OzColorMap map);
