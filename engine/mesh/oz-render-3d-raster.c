#include "engine/mesh/oz-render-3d-private.h"

/* Positions are whole sixteenths of a pixel, so that neighbouring triangles leave no gap. */
#define BITS 4
#define PIXEL (1 << BITS)
#define FAR 1e8F

typedef struct {
  gint32 x, y; /* from the centre of the first pixel */
} Spot;

void oz_render_3d_raster_clear(OzRender3dRaster *raster) {
  for (size_t i = 0; i < (size_t)raster->size[0] * raster->size[1]; i++)
    raster->fragments[i] = (OzFragment){.nearness = -INFINITY};
}

/* Twice the area, positive for a triangle that is anticlockwise on the screen. */
static inline gint64 area(Spot a, Spot b, Spot c) {
  return (gint64)(c.x - a.x) * (b.y - a.y) - (gint64)(c.y - a.y) * (b.x - a.x);
}

/* `values` holds each point's nearness and normal. */
static inline void add_triangle(OzRender3dRaster *raster, const guint32 *corners, const Spot *spots,
                                const OzVec *values, guint16 actor) {
  const Spot a = spots[corners[0]], b = spots[corners[1]], c = spots[corners[2]];
  const gint64 whole = area(a, b, c);
  if (whole <= 0)
    return;
  const int left = MAX((MIN(a.x, MIN(b.x, c.x)) + PIXEL - 1) >> BITS, 0);
  const int top = MAX((MIN(a.y, MIN(b.y, c.y)) + PIXEL - 1) >> BITS, 0);
  const int right = MIN(MAX(a.x, MAX(b.x, c.x)) >> BITS, raster->size[0] - 1);
  const int bottom = MIN(MAX(a.y, MAX(b.y, c.y)) >> BITS, raster->size[1] - 1);
  if (left > right || top > bottom)
    return;

  const OzVec at_a = values[corners[0]];
  const OzVec to_b = (values[corners[1]] - at_a) / (float)whole;
  const OzVec to_c = (values[corners[2]] - at_a) / (float)whole;
  const gint64 step_b = (gint64)PIXEL * (a.y - c.y), step_c = (gint64)PIXEL * (b.y - a.y);
  for (int y = top; y <= bottom; y++) {
    const Spot first = {left * PIXEL, y * PIXEL};
    gint64 weight_b = area(c, a, first), weight_c = area(a, b, first);
    OzFragment *row = raster->fragments + (size_t)y * raster->size[0];
    for (int x = left; x <= right; x++, weight_b += step_b, weight_c += step_c) {
      if ((weight_b | weight_c | (whole - weight_b - weight_c)) < 0)
        continue;
      OzVec value = at_a + (float)weight_b * to_b + (float)weight_c * to_c;
      if (value[2] > row[x].nearness)
        row[x] = (OzFragment){value[2], {(gint8)value[0], (gint8)value[1]}, actor};
    }
  }
}

static inline gint32 to_spot(float position) {
  return (gint32)CLAMP((position - 0.5F) * PIXEL + 0.5F, -FAR, FAR);
}

void oz_render_3d_raster_add(OzRender3dRaster *raster, const OzMesh *mesh,
                             const OzProjection *projection, guint16 actor) {
  g_autofree Spot *spots = g_new(Spot, mesh->n_points);
  g_autofree OzVec *values = g_new(OzVec, mesh->n_points);
  for (guint i = 0; i < mesh->n_points; i++) {
    OzVec place = oz_projection_place(projection, mesh->points[i]);
    spots[i] = (Spot){to_spot(place[0]), to_spot(place[1])};
    values[i] = oz_projection_turn(projection, mesh->normals[i]) * OZ_NORMAL_SCALE;
    values[i][2] = place[2];
  }
  for (guint i = 0; i < mesh->n_triangles; i++)
    add_triangle(raster, mesh->triangles[i].corners, spots, values, actor);
}
