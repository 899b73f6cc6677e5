#include "engine/render/oz-color-map.h"

#include <glib/gi18n-lib.h>

#define MOST_STOPS 6

typedef struct {
  const char *id, *name;
  double fade; /* the part of the window over which it becomes opaque */
  int n_stops;
  guint32 stops[MOST_STOPS]; /* evenly spaced */
} Recipe;

static const Recipe recipes[OZ_N_COLOR_MAPS] = {
    {"hot", N_("Hot"), 0.2, 5, {0x400000, 0xc81400, 0xff7800, 0xffdc28, 0xffffff}},
    {"rainbow",
     N_("Rainbow"),
     0.15,
     6,
     {0x200080, 0x0050ff, 0x00d0d0, 0x20e000, 0xffe000, 0xff0000}},
    {"green", N_("Green"), 0.2, 3, {0x002000, 0x00c020, 0xb0ffb0}},
    {"grey", N_("Grey"), 0, 2, {0x000000, 0xffffff}},
};

static guint32 color_at(const Recipe *recipe, double part) {
  const double place = part * (recipe->n_stops - 1);
  const int before = MIN((int)place, recipe->n_stops - 2);
  guint32 color = (guint32)lround(255 * (part < recipe->fade ? part / recipe->fade : 1)) << 24;
  for (int shift = 0; shift < 24; shift += 8) {
    const double from = recipe->stops[before] >> shift & 0xff;
    const double to = recipe->stops[before + 1] >> shift & 0xff;
    color |= (guint32)lround(from + (place - before) * (to - from)) << shift;
  }
  return color;
}

const guint32 *oz_color_map_get_colors(OzColorMap map) {
  static guint32 colors[OZ_N_COLOR_MAPS][OZ_COLOR_MAP_SIZE];
  static gsize is_filled;
  if (g_once_init_enter(&is_filled)) {
    for (int i = 0; i < OZ_N_COLOR_MAPS; i++)
      for (int level = 0; level < OZ_COLOR_MAP_SIZE; level++)
        colors[i][level] = color_at(&recipes[i], level / (OZ_COLOR_MAP_SIZE - 1.0));
    g_once_init_leave(&is_filled, 1);
  }
  return colors[map];
}

const char *oz_color_map_get_name(OzColorMap map) {
  return _(recipes[map].name);
}

const char *oz_color_map_get_id(OzColorMap map) {
  return recipes[map].id;
}
