/* Ambient occlusion in screen space: each cell looks at a spiral of others, and is darker the more
 * of them rise above its own surface. */
#include "engine/mesh/oz-render-3d-private.h"

#define CELLS_ACROSS 200
#define TAPS 12
#define TILE 3 /* cells in a tile this wide turn their spirals differently; blurring mixes them */
#define GOLDEN_ANGLE 2.39996F

#define FLAT 0.12F /* the sine of an angle too low to cast shade */
#define STRENGTH 3.2F

static const OzFragment *fragment_of(const OzRender3dRaster *raster, int step, int x, int y) {
  int column = MIN(x * step + step / 2, raster->size[0] - 1);
  int row = MIN(y * step + step / 2, raster->size[1] - 1);
  return &raster->fragments[(size_t)row * raster->size[0] + column];
}

static float find_light(const OzAmbientOcclusion *occlusion, int x, int y,
                        const OzFragment *fragment, int spiral[TAPS][2], float reach) {
  OzVec normal = (OzVec){fragment->normal[0], fragment->normal[1]} / OZ_NORMAL_SCALE;
  normal[2] = sqrtf(MAX(1 - oz_dot(normal, normal), 0));
  float shade = 0;
  for (int tap = 0; tap < TAPS; tap++) {
    int column = CLAMP(x + spiral[tap][0], 0, occlusion->size[0] - 1);
    int row = CLAMP(y + spiral[tap][1], 0, occlusion->size[1] - 1);
    float rise = occlusion->nearness[row * occlusion->size[0] + column] - fragment->nearness;
    OzVec towards = {(column - x) * occlusion->step, (row - y) * occlusion->step, rise};
    float distance = oz_length(towards);
    if (distance > 0 && !isinf(distance))
      shade += MAX(oz_dot(normal, towards) / distance - FLAT, 0) / (1 + distance / (3 * reach));
  }
  return 1 / (1 + STRENGTH * shade / TAPS);
}

/* Over a tile, along the axis whose cells are `stride` apart. */
static void blur(const float *from, float *to, int count, int stride) {
  for (int i = 0; i < count; i++)
    to[i] = (from[MAX(i - stride, 0)] + from[i] + from[MIN(i + stride, count - 1)]) / TILE;
}

static void fill_light(OzAmbientOcclusion *occlusion, const OzRender3dRaster *raster, float reach) {
  int spirals[TILE * TILE][TAPS][2];
  for (int i = 0; i < TILE * TILE * TAPS; i++) {
    float radius = 1 + reach / occlusion->step * i / (TILE * TILE * TAPS);
    int *tap = spirals[i % (TILE * TILE)][i / (TILE * TILE)];
    tap[0] = (int)lroundf(radius * cosf(i * GOLDEN_ANGLE));
    tap[1] = (int)lroundf(radius * sinf(i * GOLDEN_ANGLE));
  }
  const int width = occlusion->size[0], count = width * occlusion->size[1];
  for (int i = 0; i < count; i++) {
    int x = i % width, y = i / width;
    const OzFragment *fragment = fragment_of(raster, occlusion->step, x, y);
    occlusion->light[i] =
        fragment->actor == 0
            ? 1
            : find_light(occlusion, x, y, fragment, spirals[y % TILE * TILE + x % TILE], reach);
  }
  g_autofree float *spare = g_new0(float, count);
  for (int pass = 0; pass < 2; pass++) {
    blur(occlusion->light, spare, count, 1);
    blur(spare, occlusion->light, count, width);
  }
}

OzAmbientOcclusion *oz_ambient_occlusion_new(const OzRender3dRaster *raster, float reach) {
  OzAmbientOcclusion *occlusion = g_new0(OzAmbientOcclusion, 1);
  occlusion->step = 1 + (int)sqrt((double)raster->size[0] * raster->size[1]) / CELLS_ACROSS;
  /* A further row and column keep opposite borders apart when blurring. */
  for (int axis = 0; axis < 2; axis++)
    occlusion->size[axis] = raster->size[axis] / occlusion->step + 3;
  const int width = occlusion->size[0], count = width * occlusion->size[1];
  occlusion->nearness = g_new0(float, count);
  occlusion->light = g_new0(float, count);
  for (int i = 0; i < count; i++)
    occlusion->nearness[i] = fragment_of(raster, occlusion->step, i % width, i / width)->nearness;
  fill_light(occlusion, raster, reach);
  return occlusion;
}

void oz_ambient_occlusion_free(OzAmbientOcclusion *occlusion) {
  g_free(occlusion->nearness);
  g_free(occlusion->light);
  g_free(occlusion);
}

void oz_ambient_occlusion_read_row(const OzAmbientOcclusion *occlusion, int y, int width,
                                   float *light) {
  const int step = occlusion->step, margin = step / 2, down = MAX(y - margin, 0);
  const float *above = occlusion->light + (size_t)(down / step) * occlusion->size[0];
  const float *below = above + occlusion->size[0], weight = (float)(down % step) / step;
  float value = above[0] + weight * (below[0] - above[0]);
  int x = 0;
  while (x < MIN(margin, width))
    light[x++] = value;
  for (int cell = 1; x < width; cell++) {
    float slope = (above[cell] + weight * (below[cell] - above[cell]) - value) / step;
    for (int end = MIN(x + step, width); x < end; value += slope)
      light[x++] = value;
  }
}
