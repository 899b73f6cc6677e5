/* The steps from a region to its mesh: sample it in cells, march through those, and smooth. */
#pragma once

#include "engine/mesh/oz-mesh.h"

#define OZ_CELL_FULL 255
#define OZ_CELL_INSIDE 128

/* The places from `first` to before `end` along an axis, whose entries begin at `start`. */
typedef struct {
  int first, end;
  size_t start;
} OzCellRange;

/* A region's box in cells that are nearly cubes, with empty ones all round. Along each axis, fine
 * voxels are pooled into blocks, or thick ones are cut into several cells that share a block.
 *
 * Only the rows that a plane uses are kept, and only the blocks that a row uses, so the empty part
 * of the box costs neither time nor memory. */
typedef struct {
  int size[3];
  double first[3], step[3]; /* the centre of cell 0, and the size of a cell, in voxels */
  int pool[3], cut[3];      /* voxels in a block, and cells in a block */
  int *block_of[3];         /* for each cell along an axis */
  OzCellRange *planes;      /* for each plane of blocks, its rows */
  OzCellRange *rows;        /* for each of those, its blocks */
  guint8 *blocks;           /* how full each is */
} OzCells;

void oz_cells_init(OzCells *cells, const OzRegion *region, double cell_mm);
void oz_cells_clear(OzCells *cells);

/* The cubes between the cells of rows y and y + 1 in planes z and z + 1. */
typedef struct {
  int y, z;
  int first, last;   /* cells, which are empty in all four rows, as is all beyond them */
  guint8 *blocks[4]; /* by row + 2 * plane; valid for the cells from `first` to `last` */
} OzCubeRow;

/* Visits each row of cubes that touches a voxel, in the order of storage. */
void oz_cells_foreach_row(const OzCells *cells, void (*func)(const OzCubeRow *row, gpointer data),
                          gpointer data);

/* Of the faces between a cell inside and one outside: each gets a point. */
size_t oz_cells_count_faces(const OzCells *cells);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCells, oz_cells_clear)

/* Fills the points, in cells, and the triangles. Returns a number for each point; over a component
 * of the surface these add up to the volume of the cells that it encloses. */
float *oz_mesh_march(OzMesh *mesh, const OzCells *cells);

/* Moves no point further than `reach` while smoothing, gives each component the volume that its
 * `shares` add up to, and sets the normals. */
void oz_mesh_smooth(OzMesh *mesh, int rounds, float reach, const float *shares);
