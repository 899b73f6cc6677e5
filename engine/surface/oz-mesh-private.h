/* The steps from a region to its mesh: sample it in cells, march through those, and smooth. */
#pragma once

#include "surface/oz-mesh.h"

#define OZ_CELL_FULL 255
#define OZ_CELL_INSIDE 128

/* A region's box in cells that are nearly cubes, with empty ones all round. Along each axis, fine
 * voxels are pooled into blocks, or thick ones are cut into several cells that share a block. */
typedef struct {
  int size[3];
  double first[3], step[3]; /* the centre of cell 0, and the size of a cell, in voxels */
  size_t *offsets[3];       /* a cell's block is at the sum of its three offsets */
  guint8 *blocks;           /* how full each is */
} OzCells;

void oz_cells_init(OzCells *cells, const OzRegion *region, double cell_mm);
void oz_cells_clear(OzCells *cells);

/* Of the faces between a cell inside and one outside: each gets a point. */
size_t oz_cells_count_faces(const OzCells *cells);

static inline const guint8 *oz_cells_row(const OzCells *cells, int y, int z) {
  return cells->blocks + cells->offsets[1][y] + cells->offsets[2][z];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCells, oz_cells_clear)

/* Fills the points, in cells, and the triangles. Returns a number for each point; over a piece of
 * the surface these add up to the volume of the cells that it encloses. */
float *oz_mesh_march(OzMesh *mesh, const OzCells *cells);

/* Moves no point further than `reach` while smoothing, gives each piece the volume that its
 * `shares` add up to, and sets the normals. */
void oz_mesh_smooth(OzMesh *mesh, int rounds, float reach, const float *shares);
