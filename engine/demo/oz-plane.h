/* One axial slice of the phantom. */
#pragma once

#include <glib.h>

#define OZ_PLANE_SIZE 320
#define OZ_PLANE_PIXEL_MM 1.15F

typedef float OzPlane[OZ_PLANE_SIZE][OZ_PLANE_SIZE];

/* Columns x0 up to x1 of rows y0 up to y1. */
typedef struct {
  int x0, x1, y0, y1;
} OzPlaneArea;

#define OZ_WHOLE_PLANE ((OzPlaneArea){0, OZ_PLANE_SIZE, 0, OZ_PLANE_SIZE})

static inline void oz_plane_fill(OzPlane plane, OzPlaneArea area, float value) {
  for (int y = area.y0; y < area.y1; y++)
    for (int x = area.x0; x < area.x1; x++)
      plane[y][x] = value;
}
