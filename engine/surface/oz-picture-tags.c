#include "surface/oz-picture-private.h"

typedef struct {
  double count, sum[2];
  double least; /* squared distance from the mean to `nearest` */
  int nearest[2];
} Tally;

static guint16 body_at(const OzPictureRaster *raster, int x, int y) {
  return raster->fragments[(size_t)y * raster->size[0] + x].body;
}

static void add_place(Tally *tally, int x, int y) {
  tally->count++;
  tally->sum[0] += x;
  tally->sum[1] += y;
  tally->least = INFINITY;
}

static void keep_nearest(Tally *tally, int x, int y) {
  double dx = x - tally->sum[0] / tally->count, dy = y - tally->sum[1] / tally->count;
  if (dx * dx + dy * dy < tally->least)
    *tally = (Tally){tally->count, {tally->sum[0], tally->sum[1]}, dx * dx + dy * dy, {x, y}};
}

static void visit(const OzPictureRaster *raster, int step, void (*func)(Tally *, int, int),
                  Tally *tallies) {
  for (int y = 0; y < raster->size[1]; y += step)
    for (int x = 0; x < raster->size[0]; x += step)
      if (body_at(raster, x, y) != 0)
        func(&tallies[body_at(raster, x, y) - 1], x, y);
}

void oz_picture_raster_find_tags(const OzPictureRaster *raster, int step, const GArray *stage,
                                 OzFabric fabric, GArray *tags) {
  g_autofree Tally *tallies = g_new0(Tally, stage->len);
  visit(raster, step, add_place, tallies);
  visit(raster, step, keep_nearest, tallies);
  for (guint i = 0; i < stage->len; i++) {
    const OzBody *body = &g_array_index(stage, OzBody, i);
    const Tally *tally = &tallies[i];
    if (body->fabric != fabric || tally->count == 0)
      continue;
    OzTag tag = {body->label, tally->sum[0] / tally->count, tally->sum[1] / tally->count,
                 tally->count * step * step};
    /* The mean moves smoothly as the body turns, but can lie beside it. */
    if (body_at(raster, (int)tag.x, (int)tag.y) != i + 1) {
      tag.x = tally->nearest[0];
      tag.y = tally->nearest[1];
    }
    g_array_append_val(tags, tag);
  }
}
