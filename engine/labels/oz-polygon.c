#include "engine/labels/oz-polygon.h"

#include <math.h>

/* Where an edge meets a row of centres. */
typedef struct {
  int x, y;    /* the first pixel whose centre is not to the left of the edge */
  int winding; /* 1 or -1, as the edge goes down or up */
} Crossing;

static int compare_crossings(gconstpointer first, gconstpointer second) {
  const Crossing *a = first, *b = second;
  return a->y != b->y ? a->y - b->y : a->x - b->x;
}

static int first_centre_from(double place, const OzBox *bounds, int axis) {
  return (int)fmin(fmax(ceil(place), bounds->first[axis]), bounds->last[axis] + 1);
}

/* An edge has its upper end but not its lower, so every row is crossed an even number of times. */
static void add_crossings(GArray *crossings, OzPixelPoint a, OzPixelPoint b, const OzBox *bounds) {
  const int end = first_centre_from(MAX(a.y, b.y), bounds, 1);
  for (int y = first_centre_from(MIN(a.y, b.y), bounds, 1); y < end; y++) {
    const double x = a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y);
    const Crossing crossing = {first_centre_from(x, bounds, 0), y, b.y > a.y ? 1 : -1};
    g_array_append_val(crossings, crossing);
  }
}

GArray *oz_polygon_fill(GArray *const *polygons, guint n_polygons, OzFillRule rule,
                        const OzBox *bounds) {
  g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
  for (guint i = 0; i < n_polygons; i++) {
    const OzPixelPoint *corners = (const OzPixelPoint *)polygons[i]->data;
    for (guint n = 0; n < polygons[i]->len; n++)
      add_crossings(crossings, corners[n], corners[(n + 1) % polygons[i]->len], bounds);
  }
  g_array_sort(crossings, compare_crossings);

  GArray *runs = oz_row_runs_new();
  int winding = 0;
  for (guint i = 0; i + 1 < crossings->len; i++) {
    const Crossing *pair = &g_array_index(crossings, Crossing, i);
    winding += pair[0].winding;
    const gboolean is_inside = rule == OZ_FILL_NONZERO ? winding != 0 : winding % 2 != 0;
    if (is_inside && pair[0].x < pair[1].x)
      oz_row_runs_add(runs, (OzRowRun){pair[0].x, pair[0].y, 0, pair[1].x - pair[0].x});
  }
  return runs;
}
