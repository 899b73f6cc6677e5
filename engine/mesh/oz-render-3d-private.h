/* A picture is made in two steps: triangles leave the nearest surface in each pixel's fragment, and
 * then each fragment is lit once. */
#pragma once

#include "engine/mesh/oz-render-3d.h"

#define OZ_NORMAL_SCALE 127

typedef struct {
  float nearness;  /* in pixels; -INFINITY where there is no actor */
  gint8 normal[2]; /* to the right and down, times OZ_NORMAL_SCALE */
  guint16 actor;   /* its index in the scene plus 1, or 0 */
} OzFragment;

typedef struct {
  int size[2];
  OzFragment *fragments;
} OzRender3dRaster;

void oz_render_3d_raster_clear(OzRender3dRaster *raster);
void oz_render_3d_raster_add(OzRender3dRaster *raster, const OzMesh *mesh,
                             const OzProjection *projection, guint16 actor);

/* A raster's coarse map, which darkens the places that other surfaces crowd. */
typedef struct _OzAmbientOcclusion {
  int size[2];
  int step; /* pixels in a cell, each way */
  float *nearness;
  float *light; /* from 0 to 1 */
} OzAmbientOcclusion;

/* `reach` is how far, in pixels, one surface shades another. */
OzAmbientOcclusion *oz_ambient_occlusion_new(const OzRender3dRaster *raster, float reach);
void oz_ambient_occlusion_free(OzAmbientOcclusion *occlusion);

/* The light on each pixel of a row. */
void oz_ambient_occlusion_read_row(const OzAmbientOcclusion *occlusion, int y, int width,
                                   float *light);
