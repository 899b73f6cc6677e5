#include "engine/dicom/oz-contours.h"

#include <math.h>

#include "engine/dicom/oz-segment-set.h"

/* In pixels; above the rounding of coordinates to a hundredth of a millimetre. */
#define ON_CENTRE 0.03
/* In pixels; outlines that are nowhere further apart than this are the same. */
#define SAME_OUTLINE 0.1

static const OzBox bounds = {{-OZ_SEGMENT_SET_REACH, -OZ_SEGMENT_SET_REACH},
                             {OZ_SEGMENT_SET_REACH, OZ_SEGMENT_SET_REACH}};

typedef struct {
  const GArray *corners;
  GArray *inside; /* tidy OzRowRun */
  double area;
  int level; /* how deeply it is nested: a hole's is odd, and a repetition's -1 */
  GPtrArray *holes;
} Polygon;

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

static OzPixelPoint corner(const GArray *polygon, guint index) {
  return g_array_index(polygon, OzPixelPoint, index % polygon->len);
}

static void add_edge_pixels(GArray *runs, OzPixelPoint a, OzPixelPoint b) {
  int dx = (int)(b.x - a.x), dy = (int)(b.y - a.y), steps = abs(dx);
  for (int rest = abs(dy); rest != 0;) {
    int remainder = steps % rest;
    steps = rest;
    rest = remainder;
  }
  steps = MAX(steps, 1);
  for (int i = 0; i < steps; i++)
    oz_row_runs_add(runs, (OzRowRun){(int)a.x + dx / steps * i, (int)a.y + dy / steps * i, 0, 1});
}

/* Returns the polygon to fill. One that joins centres is put exactly on them, and the pixels on its
 * edge are added to `runs`. */
static GArray *trace(GArray *polygon, GArray *runs) {
  if (!joins_centres(polygon))
    return g_array_ref(polygon);
  GArray *snapped = g_array_copy(polygon);
  for (guint i = 0; i < snapped->len; i++) {
    OzPixelPoint *point = &g_array_index(snapped, OzPixelPoint, i);
    *point = (OzPixelPoint){round(point->x), round(point->y)};
  }
  for (guint i = 0; i < snapped->len; i++)
    add_edge_pixels(runs, corner(snapped, i), corner(snapped, i + 1));
  return snapped;
}

void oz_contours_fill_xor(const GPtrArray *polygons, GArray *runs) {
  g_autoptr(GPtrArray) traced = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < polygons->len; i++)
    g_ptr_array_add(traced, trace(polygons->pdata[i], runs));
  g_autoptr(GArray) inside =
      oz_polygon_fill((GArray *const *)traced->pdata, traced->len, OZ_FILL_EVEN_ODD, &bounds);
  g_array_append_vals(runs, inside->data, inside->len);
}

/* Nesting */

static double area_of(const GArray *corners) {
  double twice = 0;
  for (guint i = 0; i < corners->len; i++) {
    OzPixelPoint a = corner(corners, i), b = corner(corners, i + 1);
    twice += a.x * b.y - a.y * b.x;
  }
  return fabs(twice) / 2;
}

/* A keyhole's inner loop can run either way round, which calls for the even-odd rule. That leaves
 * nothing of an outline that goes round twice. */
static Polygon scan_polygon(GArray *corners, GArray *edge_runs) {
  g_autoptr(GArray) traced = trace(corners, edge_runs);
  GArray *inside = oz_polygon_fill(&traced, 1, OZ_FILL_EVEN_ODD, &bounds);
  if (inside->len == 0) {
    g_array_unref(inside);
    inside = oz_polygon_fill(&traced, 1, OZ_FILL_NONZERO, &bounds);
  }
  return (Polygon){corners, inside, area_of(corners), 0, g_ptr_array_new()};
}

static void polygon_clear(gpointer data) {
  Polygon *polygon = data;
  g_array_unref(polygon->inside);
  g_ptr_array_unref(polygon->holes);
}

static gboolean has_pixels_of(const Polygon *outer, const Polygon *inner) {
  const OzRowRun *runs = (const OzRowRun *)outer->inside->data;
  if (outer->inside->len == 0 || inner->inside->len == 0)
    return FALSE;
  int top = g_array_index(inner->inside, OzRowRun, 0).y;
  if (top < runs[0].y || top > runs[outer->inside->len - 1].y)
    return FALSE;
  g_autoptr(GArray) rest = oz_row_runs_subtract(inner->inside, outer->inside);
  return rest->len == 0;
}

static gboolean is_well_outside(OzPixelPoint point, const GArray *corners) {
  gboolean inside = FALSE;
  for (guint i = 0; i < corners->len; i++) {
    OzPixelPoint a = corner(corners, i), b = corner(corners, i + 1);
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
    if (is_well_outside(corner(polygon->corners, i), other->corners))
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
    rest = oz_row_runs_subtract(before, ((const Polygon *)polygon->holes->pdata[i])->inside);
  }
  g_array_append_vals(runs, rest->data, rest->len);
}

void oz_contours_fill(const GPtrArray *polygons, GArray *runs) {
  g_autoptr(GArray) scanned = g_array_sized_new(FALSE, FALSE, sizeof(Polygon), polygons->len);
  g_array_set_clear_func(scanned, polygon_clear);
  for (guint i = 0; i < polygons->len; i++) {
    Polygon polygon = scan_polygon(polygons->pdata[i], runs);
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
