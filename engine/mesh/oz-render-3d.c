#include "engine/mesh/oz-render-3d-private.h"

/* As a share of the scene's radius. */
#define SHADE_REACH 0.2F

/* Of 256. A little of a deep colour over black only looks muddy. */
#define TRANSLUCENT_PALENESS 60

/* How a surface with some normal is lit, from 0 to 255. The lamps move with the camera. */
typedef struct {
  guint8 diffuse; /* in the surface's colour */
  guint8 gloss;   /* white */
  guint8 edge;    /* how far it faces away, which is where translucent material shows */
  guint8 unused;
} Lighting;

static guint8 to_byte(float level) {
  return (guint8)(255 * CLAMP(level, 0, 1) + 0.5F);
}

static float facing(OzVec normal, OzVec direction) {
  return MAX(oz_dot(normal, oz_unit(direction)), 0);
}

static Lighting find_lighting(OzVec normal) {
  const OzVec eye = {0, 0, 1}, key = oz_unit((OzVec){-0.45F, -0.6F, 0.75F});
  const OzVec fill = {0.8F, 0.3F, 0.4F};
  normal[2] = sqrtf(MAX(1 - oz_dot(normal, normal), 0));
  normal = oz_unit(normal);
  float edge = 1 - normal[2], mirrored = facing(normal, key + eye);
  float light =
      0.06F + 0.74F * facing(normal, key) + 0.17F * facing(normal, fill) + 0.16F * normal[2];
  float gloss = 0.26F * powf(mirrored, 70) + 0.1F * powf(mirrored, 10) + 0.16F * powf(edge, 2.5F);
  return (Lighting){to_byte(powf(light, 1 / 1.6F)), to_byte(gloss), to_byte(powf(edge, 1.1F)), 0};
}

/* By the two bytes of a fragment's normal. */
static const Lighting *get_lightings(void) {
  static Lighting lightings[256 * 256];
  static gsize filled;
  if (g_once_init_enter(&filled)) {
    for (int i = 0; i < 256 * 256; i++)
      lightings[i] = find_lighting((OzVec){(gint8)i, (gint8)(i >> 8)} / OZ_NORMAL_SCALE);
    g_once_init_leave(&filled, 1);
  }
  return lightings;
}

/* `weight` is from 0 to 256. Two channels have room to share one multiplication. */
static inline guint32 mix(guint32 from, guint32 to, guint32 weight) {
  guint32 even = (from & 0xff00ff) * (256 - weight) + (to & 0xff00ff) * weight + 0x800080;
  guint32 odd = (from >> 8 & 0xff00ff) * (256 - weight) + (to >> 8 & 0xff00ff) * weight + 0x800080;
  return (even >> 8 & 0xff00ff) | (odd & 0xff00ff00);
}

static inline guint32 lit_color(guint32 color, Lighting lighting, float light) {
  guint32 matt = mix(0xff000000, 0xff000000 | color, (guint32)(lighting.diffuse * light));
  return mix(matt, 0xffffffff, (guint32)(lighting.gloss * light));
}

/* Lays the fragments of one material over `pixels`. */
static void light_material(const OzRender3dRaster *raster, const OzAmbientOcclusion *occlusion,
                           const GArray *scene, OzMaterial material, guint32 *pixels) {
  /* Of 256: face on, and edge on. */
  static const guint32 opacities[OZ_N_MATERIALS][2] = {{256, 256}, {62, 250}, {24, 170}};
  const guint32 face_on = opacities[material][0], gain = opacities[material][1] - face_on;
  const Lighting *lightings = get_lightings();
  const int width = raster->size[0];
  g_autofree float *light = g_new0(float, width);
  for (int y = 0; y < raster->size[1]; y++, pixels += width) {
    const OzFragment *row = raster->fragments + (size_t)y * width;
    if (material == OZ_MATERIAL_SOLID)
      oz_ambient_occlusion_read_row(occlusion, y, width, light);
    for (int x = 0; x < width; x++) {
      if (row[x].actor == 0)
        continue;
      const OzActor *actor = &g_array_index(scene, OzActor, row[x].actor - 1);
      if (actor->material != material)
        continue;
      Lighting lighting = lightings[(guint8)row[x].normal[0] | (guint8)row[x].normal[1] << 8];
      if (material == OZ_MATERIAL_SOLID)
        pixels[x] = lit_color(actor->color, lighting, light[x]);
      else
        pixels[x] = mix(pixels[x],
                        lit_color(mix(actor->color, 0xffffff, TRANSLUCENT_PALENESS), lighting, 1),
                        face_on + gain * MIN(lighting.edge + lighting.gloss, 255) / 255);
    }
  }
}

static OzCaptionMap map_actors(const OzRender3dRaster *raster, int step) {
  OzCaptionMap map = oz_caption_map_new(raster->size, step);
  guint16 *cell = map.cells;
  for (int y = 0; y < raster->size[1]; y += step)
    for (int x = 0; x < raster->size[0]; x += step)
      *cell++ = raster->fragments[(size_t)y * raster->size[0] + x].actor;
  return map;
}

/* Where a solid actor shows through glass, an anchor could be taken for either's. */
static void add_anchors(OzPicture3d *picture, const GArray *scene,
                        const OzCaptionMap maps[OZ_N_MATERIALS], OzMaterial material,
                        OzMaterial other) {
  g_autoptr(GArray) anchors = oz_caption_anchors_find(&maps[material], &maps[other]);
  for (guint i = 0; i < anchors->len; i++) {
    OzCaptionAnchor anchor = g_array_index(anchors, OzCaptionAnchor, i);
    const OzActor *actor = &g_array_index(scene, OzActor, anchor.label - 1);
    anchor.label = actor->label;
    if (actor->material == material)
      g_array_append_val(picture->anchors, anchor);
  }
}

/* Only the nearest surface of each translucent material shows, which is also easier to read. */
static void draw_sample(OzPicture3d *picture, const GArray *scene, const OzProjection *projection,
                        OzRender3dRaster *raster, guint32 *pixels) {
  const gboolean is_first = picture->occlusion == NULL;
  OzCaptionMap maps[OZ_N_MATERIALS] = {0};
  oz_render_3d_raster_clear(raster);
  for (OzMaterial material = 0; material < OZ_N_MATERIALS; material++) {
    gboolean in_use = FALSE;
    for (guint i = 0; i < scene->len; i++) {
      const OzActor *actor = &g_array_index(scene, OzActor, i);
      if (actor->material == material) {
        oz_render_3d_raster_add(raster, actor->mesh, projection, i + 1);
        in_use = TRUE;
      }
    }
    if (picture->occlusion == NULL) {
      float reach = SHADE_REACH * picture->camera.radius * projection->pixels_per_mm;
      picture->occlusion = oz_ambient_occlusion_new(raster, MIN(reach, raster->size[1] / 3.0F));
    }
    if (is_first)
      maps[material] = map_actors(raster, picture->occlusion->step);
    if (in_use)
      light_material(raster, picture->occlusion, scene, material, pixels);
  }
  if (!is_first)
    return;
  add_anchors(picture, scene, maps, OZ_MATERIAL_SOLID, OZ_MATERIAL_GLASS);
  add_anchors(picture, scene, maps, OZ_MATERIAL_GLASS, OZ_MATERIAL_SOLID);
  oz_caption_map_clear(&maps[OZ_MATERIAL_SOLID]);
  oz_caption_map_clear(&maps[OZ_MATERIAL_GLASS]);
  picture->actors = maps[OZ_MATERIAL_GHOST];
}

OzPicture3d *oz_render_3d_new(const GArray *scene, const OzCamera *camera, int samples) {
  static const OzVec shifts[] = {
      {0.125F, 0.375F}, {-0.125F, -0.375F}, {0.375F, -0.125F}, {-0.375F, 0.125F}};
  g_assert(samples >= 1 && samples <= (int)G_N_ELEMENTS(shifts));
  const size_t count = (size_t)camera->size[0] * camera->size[1];
  g_autofree OzFragment *fragments = g_new(OzFragment, count);
  OzRender3dRaster raster = {{camera->size[0], camera->size[1]}, fragments};
  OzPicture3d *picture = g_new0(OzPicture3d, 1);
  picture->camera = *camera;
  picture->anchors = g_array_new(FALSE, FALSE, sizeof(OzCaptionAnchor));

  guint32 *pixels = g_new0(guint32, count);
  for (int sample = 0; sample < samples; sample++) {
    OzProjection projection = oz_camera_get_projection(camera);
    projection.middle += shifts[sample];
    g_autofree guint32 *further = sample > 0 ? g_new0(guint32, count) : NULL;
    draw_sample(picture, scene, &projection, &raster, sample > 0 ? further : pixels);
    for (size_t i = 0; sample > 0 && i < count; i++)
      pixels[i] = mix(pixels[i], further[i], 256 / (sample + 1));
  }
  picture->pixels = g_bytes_new_take(pixels, count * sizeof *pixels);
  return picture;
}

void oz_render_3d_free(OzPicture3d *picture) {
  g_bytes_unref(picture->pixels);
  g_array_unref(picture->anchors);
  oz_caption_map_clear(&picture->actors);
  oz_ambient_occlusion_free(picture->occlusion);
  g_free(picture);
}

gboolean oz_render_3d_hides(const OzPicture3d *picture, OzVec place) {
  const OzAmbientOcclusion *occlusion = picture->occlusion;
  OzProjection projection = oz_camera_get_projection(&picture->camera);
  OzVec seen = oz_projection_place(&projection, place);
  if (!(seen[0] >= 0 && seen[0] < picture->camera.size[0] && seen[1] >= 0 &&
        seen[1] < picture->camera.size[1]))
    return FALSE;
  int cell = (int)seen[1] / occlusion->step * occlusion->size[0] + (int)seen[0] / occlusion->step;
  return occlusion->nearness[cell] > seen[2] + occlusion->step;
}
