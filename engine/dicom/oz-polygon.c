#include "engine/dicom/oz-polygon.h"

/* In pixels; above the rounding of coordinates to a hundredth of a millimetre. */
#define ON_CENTRE 0.03
/* In pixels; outlines that are nowhere further apart than this are the same. */
#define SAME_OUTLINE 0.1

/* Where an edge meets a row of centres. */
typedef struct {
  double x;
  int y;
  int winding; /* 1 or -1, as the edge goes down or up */
} Crossing;

typedef struct {
  const GArray *corners;
  GArray *inside; /* OzSegmentRun, by row and then from left to right */
  double area;
  int level; /* how deeply it is nested: a hole's is odd, and a repetition's -1 */
  GPtrArray *holes;
} Polygon;

static int compare_crossings(gconstpointer a, gconstpointer b) {
  const Crossing *first = a, *second = b;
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
    Crossing crossing = {a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y), y, b.y > a.y ? 1 : -1};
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
    OzSegmentRun run = {0, (int)a.x + dx / MAX(steps, 1) * i, (int)a.y + dy / MAX(steps, 1) * i, 1,
                        slices};
    g_array_append_val(runs, run);
  }
}

/* Adds the polygon's crossings, and to `runs` the pixels on its edge if it has those. */
static void trace(const GArray *polygon, OzSpan slices, GArray *crossings, GArray *runs) {
  gboolean on_centres = joins_centres(polygon);
  for (guint i = 0; i < polygon->len; i++) {
    OzPixelPoint a = corner(polygon, i, on_centres), b = corner(polygon, i + 1, on_centres);
    add_crossings(crossings, a, b);
    if (on_centres)
      add_edge_pixels(runs, a, b, slices);
  }
}

typedef enum { EVEN_ODD, NONZERO } FillRule;

static void fill_between(GArray *crossings, FillRule rule, OzSpan slices, GArray *runs) {
  g_array_sort(crossings, compare_crossings);
  int winding = 0;
  for (guint i = 0; i + 1 < crossings->len; i++) {
    const Crossing *pair = &g_array_index(crossings, Crossing, i);
    winding += pair[0].winding;
    int x = (int)ceil(pair[0].x);
    OzSegmentRun run = {0, x, pair[0].y, (int)ceil(pair[1].x) - x, slices};
    if (run.length > 0 && (rule == NONZERO ? winding != 0 : winding % 2 != 0))
      g_array_append_val(runs, run);
  }
}

void oz_polygons_fill_xor(const GPtrArray *polygons, OzSpan slices, GArray *runs) {
  g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
  for (guint i = 0; i < polygons->len; i++)
    trace(polygons->pdata[i], slices, crossings, runs);
  fill_between(crossings, EVEN_ODD, slices, runs);
}

/* Nesting */

static double area_of(const GArray *corners) {
  double twice = 0;
  for (guint i = 0; i < corners->len; i++) {
    OzPixelPoint a = corner(corners, i, FALSE), b = corner(corners, i + 1, FALSE);
    twice += a.x * b.y - a.y * b.x;
  }
  return fabs(twice) / 2;
}

/* A keyhole's inner loop can run either way round, which calls for the even-odd rule. That leaves
 * nothing of an outline that goes round twice. */
static Polygon scan_polygon(const GArray *corners, OzSpan slices, GArray *edge_runs) {
  Polygon polygon = {corners, g_array_new(FALSE, FALSE, sizeof(OzSegmentRun)), area_of(corners), 0,
                     g_ptr_array_new()};
  g_autoptr(GArray) crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
  trace(corners, slices, crossings, edge_runs);
  fill_between(crossings, EVEN_ODD, slices, polygon.inside);
  if (polygon.inside->len == 0)
    fill_between(crossings, NONZERO, slices, polygon.inside);
  return polygon;
}

static void polygon_clear(gpointer data) {
  Polygon *polygon = data;
  g_array_unref(polygon->inside);
  g_ptr_array_unref(polygon->holes);
}

static void add_part(GArray *runs, OzSegmentRun run, int from, int to) {
  run.x = from;
  run.length = to - from;
  if (run.length > 0)
    g_array_append_val(runs, run);
}

/* Both are in order, and so is the result. */
static GArray *subtract(const GArray *runs, const GArray *cuts) {
  GArray *rest = g_array_new(FALSE, FALSE, sizeof(OzSegmentRun));
  const OzSegmentRun *cut = (const OzSegmentRun *)cuts->data;
  for (guint i = 0, first = 0; i < runs->len; i++) {
    OzSegmentRun run = g_array_index(runs, OzSegmentRun, i);
    int x = run.x, end = run.x + run.length;
    while (first < cuts->len && (cut[first].y < run.y ||
                                 (cut[first].y == run.y && cut[first].x + cut[first].length <= x)))
      first++;
    for (guint j = first; j < cuts->len && cut[j].y == run.y && cut[j].x < end; j++) {
      add_part(rest, run, x, cut[j].x);
      x = cut[j].x + cut[j].length;
    }
    add_part(rest, run, x, end);
  }
  return rest;
}

static gboolean has_pixels_of(const Polygon *outer, const Polygon *inner) {
  const OzSegmentRun *runs = (const OzSegmentRun *)outer->inside->data;
  if (outer->inside->len == 0 || inner->inside->len == 0)
    return FALSE;
  int top = g_array_index(inner->inside, OzSegmentRun, 0).y;
  if (top < runs[0].y || top > runs[outer->inside->len - 1].y)
    return FALSE;
  g_autoptr(GArray) rest = subtract(inner->inside, outer->inside);
  return rest->len == 0;
}

static gboolean is_well_outside(OzPixelPoint point, const GArray *corners) {
  gboolean inside = FALSE;
  for (guint i = 0; i < corners->len; i++) {
    OzPixelPoint a = corner(corners, i, FALSE), b = corner(corners, i + 1, FALSE);
    double dx = b.x - a.x, dy = b.y - a.y, x = point.x - a.x, y = point.y - a.y;
    double along = CLAMP((x * dx + y * dy) / MAX(dx * dx + dy * dy, 1e-12), 0, 1);
    double off_x = x - along * dx, off_y = y - along * dy;
    if (off_x * off_x + off_y * off_y <= SAME_OUTLINE * SAME_OUTLINE)
      return FALSE;
    if ((a.y > point.y) != (b.y > point.y) && x < y * dx / dy)
      inside = !inside;
  }
  return !inside;
}

static gboolean reaches_beyond(const Polygon *polygon, const Polygon *other) {
  for (guint i = 0; i < polygon->corners->len; i++)
    if (is_well_outside(corner(polygon->corners, i, FALSE), other->corners))
      return TRUE;
  return FALSE;
}

typedef enum { NOT_NESTED, NESTED, REPEATED } Nesting;

/* Pixels cannot tell a thin wall from an outline that was drawn again, so the corners decide
 * between polygons of much the same size. */
static Nesting find_nesting(const Polygon *larger, const Polygon *smaller) {
  gboolean has_pixels = has_pixels_of(larger, smaller);
  if (smaller->area < 0.7 * larger->area)
    return has_pixels ? NESTED : NOT_NESTED;
  if (reaches_beyond(smaller, larger))
    return NOT_NESTED;
  if (!reaches_beyond(larger, smaller))
    return REPEATED;
  return has_pixels ? NESTED : NOT_NESTED;
}

static int compare_areas(gconstpointer a, gconstpointer b) {
  double first = ((const Polygon *)a)->area, second = ((const Polygon *)b)->area;
  return (first < second) - (first > second);
}

/* Sets the level of a polygon from those before it, and makes it a hole in them if it is one. */
static void nest(Polygon *polygons, guint index) {
  Polygon *polygon = &polygons[index];
  g_autoptr(GPtrArray) around = g_ptr_array_new();
  for (guint i = 0; i < index; i++) {
    Nesting nesting = polygons[i].level >= 0 ? find_nesting(&polygons[i], polygon) : NOT_NESTED;
    if (nesting == REPEATED) {
      polygon->level = -1;
      return;
    }
    if (nesting == NESTED) {
      polygon->level = MAX(polygon->level, polygons[i].level + 1);
      g_ptr_array_add(around, &polygons[i]);
    }
  }
  for (guint i = 0; polygon->level % 2 == 1 && i < around->len; i++)
    g_ptr_array_add(((Polygon *)around->pdata[i])->holes, polygon);
}

static void fill_around_holes(const Polygon *polygon, GArray *runs) {
  g_autoptr(GArray) rest = g_array_ref(polygon->inside);
  for (guint i = 0; i < polygon->holes->len; i++) {
    g_autoptr(GArray) before = rest;
    rest = subtract(before, ((const Polygon *)polygon->holes->pdata[i])->inside);
  }
  g_array_append_vals(runs, rest->data, rest->len);
}

void oz_polygons_fill(const GPtrArray *polygons, OzSpan slices, GArray *runs) {
  g_autoptr(GArray) scanned = g_array_sized_new(FALSE, FALSE, sizeof(Polygon), polygons->len);
  g_array_set_clear_func(scanned, polygon_clear);
  for (guint i = 0; i < polygons->len; i++) {
    Polygon polygon = scan_polygon(polygons->pdata[i], slices, runs);
    g_array_append_val(scanned, polygon);
  }
  g_array_sort(scanned, compare_areas);
  Polygon *all = (Polygon *)scanned->data;
  for (guint i = 0; i < scanned->len; i++)
    nest(all, i);
  for (guint i = 0; i < scanned->len; i++)
    if (all[i].level % 2 == 0)
      fill_around_holes(&all[i], runs);
}
