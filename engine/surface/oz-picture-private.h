/* A picture is made in two steps: triangles leave the nearest surface in each pixel's fragment, and
 * then each fragment is lit once. */
#pragma once

#include "surface/oz-picture.h"

#define OZ_NORMAL_SCALE 127

typedef struct {
  float nearness;  /* in pixels; -INFINITY where there is no body */
  gint8 normal[2]; /* to the right and down, times OZ_NORMAL_SCALE */
  guint16 body;    /* its index in the stage plus 1, or 0 */
} OzFragment;

typedef struct {
  int size[2];
  OzFragment *fragments;
} OzPictureRaster;

void oz_picture_raster_clear(OzPictureRaster *raster);
void oz_picture_raster_add(OzPictureRaster *raster, const OzMesh *mesh,
                           const OzProjection *projection, guint16 body);

/* A raster's coarse map, which darkens the places that other surfaces crowd. */
typedef struct _OzRelief {
  int size[2];
  int step; /* pixels in a cell, each way */
  float *nearness;
  float *light; /* from 0 to 1 */
} OzRelief;

/* `reach` is how far, in pixels, one surface shades another. */
OzRelief *oz_relief_new(const OzPictureRaster *raster, float reach);
void oz_relief_free(OzRelief *relief);

/* The light on each pixel of a row. */
void oz_relief_read_row(const OzRelief *relief, int y, int width, float *light);
