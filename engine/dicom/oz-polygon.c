#include "dicom/oz-polygon.h"

/* In pixels; above the rounding of coordinates to a hundredth of a millimetre. */
#define ON_CENTRE 0.03

static int compare_crossings(gconstpointer a, gconstpointer b) {
  const OzPixelPoint *first = a, *second = b;
  return first->y != second->y ? (first->y > second->y) - (first->y < second->y)
                               : (first->x > second->x) - (first->x < second->x);
}

/* Tools that trace a mask often join the centres of its outermost pixels. */
static gboolean joins_centres(const GArray *polygon) {
  for (guint i = 0; i < polygon->len; i++) {
    const OzPixelPoint *point = &g_array_index(polygon, OzPixelPoint, i);
    if (fabs(point->x - round(point->x)) > ON_CENTRE ||
        fabs(point->y - round(point->y)) > ON_CENTRE)
      return FALSE;
  }
  return TRUE;
}

static OzPixelPoint corner(const GArray *polygon, guint index, gboolean on_centres) {
  OzPixelPoint point = g_array_index(polygon, OzPixelPoint, index % polygon->len);
  return on_centres ? (OzPixelPoint){round(point.x), round(point.y)} : point;
}

/* An edge has its upper end but not its lower, so every row is crossed an even number of times. */
static void add_crossings(GArray *crossings, OzPixelPoint a, OzPixelPoint b) {
  for (int y = (int)ceil(MIN(a.y, b.y)); y < MAX(a.y, b.y); y++) {
    OzPixelPoint crossing = {a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y), y};
    g_array_append_val(crossings, crossing);
  }
}

static void add_edge_pixels(GArray *runs, OzPixelPoint a, OzPixelPoint b, OzSpan slices) {
  int dx = (int)(b.x - a.x), dy = (int)(b.y - a.y), steps = abs(dx);
  for (int rest = abs(dy); rest != 0;) {
    int remainder = steps % rest;
    steps = rest;
    rest = remainder;
  }
  for (int i = 0; i < MAX(steps, 1); i++) {
    OzStrip run = {0, (int)a.x + dx / MAX(steps, 1) * i, (int)a.y + dy / MAX(steps, 1) * i, 1,
                   slices};
    g_array_append_val(runs, run);
  }
}

void oz_polygons_fill(const GPtrArray *polygons, OzSpan slices, GArray *runs) {
  g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
  for (guint i = 0; i < polygons->len; i++) {
    const GArray *polygon = polygons->pdata[i];
    gboolean on_centres = joins_centres(polygon);
    for (guint j = 0; j < polygon->len; j++) {
      OzPixelPoint a = corner(polygon, j, on_centres), b = corner(polygon, j + 1, on_centres);
      add_crossings(crossings, a, b);
      if (on_centres)
        add_edge_pixels(runs, a, b, slices);
    }
  }
  g_array_sort(crossings, compare_crossings);
  for (guint i = 0; i + 1 < crossings->len; i += 2) {
    const OzPixelPoint *pair = &g_array_index(crossings, OzPixelPoint, i);
    int x = (int)ceil(pair[0].x);
    OzStrip run = {0, x, (int)pair[0].y, (int)ceil(pair[1].x) - x, slices};
    if (run.length > 0)
      g_array_append_val(runs, run);
  }
}
