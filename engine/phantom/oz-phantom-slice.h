/* One axial slice of the phantom. */
#pragma once

#include <glib.h>

#define OZ_PHANTOM_SLICE_SIZE 320
#define OZ_PHANTOM_SLICE_PIXEL_MM 1.15F

typedef float OzPhantomSlice[OZ_PHANTOM_SLICE_SIZE][OZ_PHANTOM_SLICE_SIZE];

/* Columns x0 up to x1 of rows y0 up to y1. */
typedef struct {
  int x0, x1, y0, y1;
} OzPhantomSliceArea;

#define OZ_WHOLE_PLANE ((OzPhantomSliceArea){0, OZ_PHANTOM_SLICE_SIZE, 0, OZ_PHANTOM_SLICE_SIZE})

static inline void oz_phantom_slice_fill(OzPhantomSlice plane, OzPhantomSliceArea area,
                                         float value) {
  for (int y = area.y0; y < area.y1; y++)
    for (int x = area.x0; x < area.x1; x++)
      plane[y][x] = value;
}
