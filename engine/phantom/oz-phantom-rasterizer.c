#include "engine/phantom/oz-phantom-rasterizer.h"

#include "engine/phantom/oz-anatomy.h"
#include "engine/phantom/oz-noise.h"
#include "engine/phantom/oz-solid.h"

#define CENTRE_PIXEL ((OZ_PHANTOM_SLICE_SIZE - 1) / 2.0F)
#define AIR_HU (-1000)
#define LOWEST_HU (-1024)
#define EDGE_MM 2.4F   /* over which one tissue fades into the next: the partial volume */
#define MOULD_MM 11.0F /* the farthest that a part shapes those after it */
#define WARP_MM 4.0F   /* the farthest that the warp moves a point along an axis */
#define NOISE_HU 38.0F /* amplitude of the quantum noise, before the scanner's blur */

static const OzNoise textures[OZ_N_TEXTURES] = {
    [OZ_TEXTURE_GRAIN] = {.seed = 1, .width = 2.6F, .height = 3, .deviation = 1},
    [OZ_TEXTURE_FIBRE] = {.seed = 2, .width = 2.4F, .height = 14, .deviation = 1},
    [OZ_TEXTURE_CLOUD] = {.seed = 3, .width = 6, .height = 7, .deviation = 1},
};

struct _OzPhantomRasterizer {
  GPtrArray *solids; /* for each part */
  OzSamples samples;
  OzPhantomSlice textures[OZ_N_TEXTURES];
  OzPhantomSlice rooms[OZ_N_ROOMS]; /* signed distance to what is still free of each */
  OzPhantomSlice distance;          /* to the part being painted */
  OzPhantomSlice values;
};

OzPhantomRasterizer *oz_phantom_rasterizer_new(void) {
  OzPhantomRasterizer *painter = g_new(OzPhantomRasterizer, 1);
  painter->solids = g_ptr_array_new_with_free_func((GDestroyNotify)oz_solid_free);
  for (int i = 0; i < oz_anatomy_n_parts; i++) {
    const OzPart *part = &oz_anatomy[i];
    float reach = part->room == OZ_ROOM_HOST ? EDGE_MM : MOULD_MM;
    g_ptr_array_add(painter->solids, oz_solid_new(part->shapes, part->placements, reach));
  }
  return painter;
}

void oz_phantom_rasterizer_free(OzPhantomRasterizer *painter) {
  g_ptr_array_unref(painter->solids);
  g_free(painter);
}

/* Random offsets along one axis, which take the symmetry and perfection out of the shapes. */
static void draw_warp(guint32 seed, float z, OzPhantomSlice offsets) {
  oz_phantom_slice_fill(offsets, OZ_WHOLE_PLANE, 0);
  oz_noise_add(&(OzNoise){.seed = seed, .width = 36, .height = 50, .deviation = 1.6F}, z, offsets);
  oz_noise_add(&(OzNoise){.seed = ~seed, .width = 12, .height = 18, .deviation = 0.5F}, z, offsets);
  for (int y = 0; y < OZ_PHANTOM_SLICE_SIZE; y++)
    for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++)
      offsets[y][x] /= sqrtf(1 + offsets[y][x] * offsets[y][x] / (WARP_MM * WARP_MM));
}

static void place_samples(OzSamples *samples, float z) {
  OzPosture posture = oz_anatomy_posture(z);
  float step_x = OZ_PHANTOM_SLICE_PIXEL_MM / posture.width;
  float x0 = -CENTRE_PIXEL * step_x,
        y0 = -CENTRE_PIXEL * OZ_PHANTOM_SLICE_PIXEL_MM - posture.backward;
  memcpy(samples->origin, (float[]){x0, y0, z}, sizeof samples->origin);
  memcpy(samples->step, (float[]){step_x, OZ_PHANTOM_SLICE_PIXEL_MM}, sizeof samples->step);
  samples->slack = WARP_MM;

  draw_warp(11, z, samples->x);
  draw_warp(12, z, samples->y);
  draw_warp(13, z, samples->z);
  for (int y = 0; y < OZ_PHANTOM_SLICE_SIZE; y++)
    for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++) {
      samples->x[y][x] += x0 + x * step_x;
      samples->y[y][x] += y0 + y * OZ_PHANTOM_SLICE_PIXEL_MM;
      samples->z[y][x] += z;
    }
}

static void start_slice(OzPhantomRasterizer *painter, float z) {
  place_samples(&painter->samples, z);
  for (int texture = 0; texture < OZ_N_TEXTURES; texture++) {
    oz_phantom_slice_fill(painter->textures[texture], OZ_WHOLE_PLANE, 0);
    oz_noise_add(&textures[texture], z, painter->textures[texture]);
  }
  for (int room = 0; room < OZ_N_ROOMS; room++)
    oz_phantom_slice_fill(painter->rooms[room], OZ_WHOLE_PLANE,
                          room == OZ_ROOM_ANYWHERE ? -OZ_FAR : OZ_FAR);
  oz_phantom_slice_fill(painter->values, OZ_WHOLE_PLANE, AIR_HU);
}

static void fit_into_room(OzPhantomRasterizer *painter, const OzPart *part,
                          OzPhantomSliceArea area) {
  const float lumps = part->lumps, rounding = part->rounding;
  for (int y = area.y0; y < area.y1; y++) {
    const float *room = painter->rooms[part->room][y];
    const float *bumps = painter->textures[OZ_TEXTURE_CLOUD][y];
    float *distance = painter->distance[y];
    for (int x = area.x0; x < area.x1; x++)
      distance[x] = oz_smooth_max(distance[x] + lumps * bumps[x], room[x], rounding);
  }
}

static void take_room(OzPhantomRasterizer *painter, const OzPart *part, OzPhantomSliceArea area) {
  const float clearance = part->clearance;
  for (int room = OZ_ROOM_CAVITY; room <= OZ_ROOM_ABDOMEN; room++)
    for (int y = area.y0; y < area.y1; y++)
      for (int x = area.x0; x < area.x1; x++)
        painter->rooms[room][y][x] =
            MAX(painter->rooms[room][y][x], clearance - painter->distance[y][x]);
}

static void open_room(OzPhantomRasterizer *painter, OzRoom room, OzPhantomSliceArea area) {
  oz_phantom_slice_fill(painter->rooms[room], OZ_WHOLE_PLANE, OZ_FAR);
  for (int y = area.y0; y < area.y1; y++)
    for (int x = area.x0; x < area.x1; x++)
      painter->rooms[room][y][x] = painter->distance[y][x];
}

/* The share of a voxel that lies within a surface at this signed distance. */
static inline float coverage(float distance) {
  return oz_saturate(0.5F - distance * (1 / EDGE_MM));
}

static void paint_layer(OzPhantomRasterizer *painter, OzStratum layer, float gas_level,
                        OzPhantomSliceArea area) {
  const OzTissue tissue = *layer.tissue;
  for (int y = area.y0; y < area.y1; y++) {
    /* By the row, not the warped position, since fluid lies level. */
    float gas = coverage((y - CENTRE_PIXEL) * OZ_PHANTOM_SLICE_PIXEL_MM - gas_level);
    const float *texture = painter->textures[tissue.texture][y], *distance = painter->distance[y];
    const float *bumps = painter->textures[OZ_TEXTURE_CLOUD][y];
    float *values = painter->values[y];
    for (int x = area.x0; x < area.x1; x++) {
      float value = tissue.value + tissue.mottle * texture[x] +
                    tissue.speck * oz_saturate(texture[x] - tissue.rareness);
      value += gas * (AIR_HU - value);
      float depth = layer.depth + layer.unevenness * fabsf(bumps[x]);
      values[x] += coverage(distance[x] + depth) * (value - values[x]);
    }
  }
}

static void paint_layers(OzPhantomRasterizer *painter, const OzPart *part,
                         OzPhantomSliceArea area) {
  if (part->tissue != NULL)
    paint_layer(painter, (OzStratum){.tissue = part->tissue}, -OZ_FAR, area);
  for (int i = 0; i < OZ_MAX_LAYERS && part->layers[i].tissue != NULL; i++)
    paint_layer(painter, part->layers[i], part->gas_level != 0 ? part->gas_level : -OZ_FAR, area);
}

static void paint_label(const OzPhantomRasterizer *painter, OzOrgan organ, OzPhantomSliceArea area,
                        guint16 *labels) {
  for (int y = area.y0; y < area.y1; y++) {
    guint16 *row = labels + (ptrdiff_t)y * OZ_PHANTOM_SLICE_SIZE;
    for (int x = area.x0; x < area.x1; x++)
      row[x] = painter->distance[y][x] < 0 ? organ : row[x];
  }
}

static void paint_part(OzPhantomRasterizer *painter, const OzPart *part, const OzSolid *solid,
                       guint16 *labels) {
  OzPhantomSliceArea area = oz_solid_measure(solid, &painter->samples, painter->distance);
  fit_into_room(painter, part, area);
  paint_layers(painter, part, area);
  if (part->room == OZ_ROOM_HOST)
    return;
  paint_label(painter, part->organ, area, labels);
  take_room(painter, part, area);
  open_room(painter, part->opens != OZ_ROOM_ANYWHERE ? part->opens : OZ_ROOM_HOST, area);
}

/* Blurs along the rows and transposes, so that two calls blur both ways. */
static void blur_across(OzPhantomSlice from, OzPhantomSlice to, float spread) {
  for (int y = 0; y < OZ_PHANTOM_SLICE_SIZE; y++)
    for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++) {
      float beside = from[y][MAX(x - 1, 0)] + from[y][MIN(x + 1, OZ_PHANTOM_SLICE_SIZE - 1)];
      to[x][y] = from[y][x] + spread * (beside - 2 * from[y][x]);
    }
}

/* What the scanner adds: quantum noise, and a blur that also gives the noise its grain. */
static void scan(OzPhantomRasterizer *painter, float z, gint16 *values) {
  guint32 seed = (guint32)lroundf(z * 100);
  for (int y = 0; y < OZ_PHANTOM_SLICE_SIZE; y++)
    for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++)
      painter->values[y][x] += NOISE_HU * oz_noise_at(seed, y * OZ_PHANTOM_SLICE_SIZE + x);
  blur_across(painter->values, painter->distance, 0.2F);
  blur_across(painter->distance, painter->values, 0.14F);
  for (int y = 0; y < OZ_PHANTOM_SLICE_SIZE; y++)
    for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++) {
      int above_lowest = (int)(painter->values[y][x] - LOWEST_HU + 0.5F);
      *values++ = MAX(above_lowest, 0) + LOWEST_HU;
    }
}

void oz_phantom_rasterizer_paint(OzPhantomRasterizer *painter, float z, gint16 *values,
                                 guint16 *labels) {
  start_slice(painter, z);
  memset(labels, 0, sizeof *labels * OZ_PHANTOM_SLICE_SIZE * OZ_PHANTOM_SLICE_SIZE);
  for (int i = 0; i < oz_anatomy_n_parts; i++)
    paint_part(painter, &oz_anatomy[i], g_ptr_array_index(painter->solids, i), labels);
  scan(painter, z, values);
}
