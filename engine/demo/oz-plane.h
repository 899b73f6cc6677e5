/* One axial slice of the phantom. */
#pragma once

#include <glib.h>

#define OZ_PLANE_SIZE 320
#define OZ_PLANE_PIXEL_MM 1.15F

typedef float OzPlane[OZ_PLANE_SIZE][OZ_PLANE_SIZE];

/* Columns x0 up to x1 of rows y0 up to y1. */
typedef struct {
  int x0, x1, y0, y1;
} OzWindow;

#define OZ_WHOLE_PLANE ((OzWindow){0, OZ_PLANE_SIZE, 0, OZ_PLANE_SIZE})

static inline void oz_plane_fill(OzPlane plane, OzWindow window, float value) {
  for (int y = window.y0; y < window.y1; y++)
    for (int x = window.x0; x < window.x1; x++)
      plane[y][x] = value;
}
