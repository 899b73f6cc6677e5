/* A box of a grid's voxels. To find the box around some, start from OZ_BOX_EMPTY and include
 * them. */
#pragma once

#include "engine/volume/oz-grid.h"

/* A voxel at exactly a radius lies within it, whatever the rounding of the header. */
#define OZ_RADIUS_SLACK (1 + 1e-5)

typedef struct {
  int first[3], last[3]; /* its corner voxels, which are both inside it */
} OzBox;

#define OZ_BOX_EMPTY ((OzBox){{G_MAXINT, G_MAXINT, G_MAXINT}, {G_MININT, G_MININT, G_MININT}})

static inline OzBox oz_box_of_grid(const OzGrid *grid) {
  return (OzBox){{0, 0, 0}, {grid->size[0] - 1, grid->size[1] - 1, grid->size[2] - 1}};
}

/* The voxels of the box as a grid of their own. The box may reach beyond `grid`. */
OzGrid oz_box_to_grid(const OzBox *box, const OzGrid *grid);

static inline gboolean oz_box_is_empty(const OzBox *box) {
  return box->first[0] > box->last[0] || box->first[1] > box->last[1] ||
         box->first[2] > box->last[2];
}

/* The number of its voxels along an axis. */
static inline int oz_box_size(const OzBox *box, int axis) {
  return box->first[axis] <= box->last[axis] ? box->last[axis] - box->first[axis] + 1 : 0;
}

static inline gboolean oz_box_contains(const OzBox *box, const int voxel[3]) {
  for (int axis = 0; axis < 3; axis++)
    if (voxel[axis] < box->first[axis] || voxel[axis] > box->last[axis])
      return FALSE;
  return TRUE;
}

/* Makes `box` hold `other` too. Where either is empty, it must be OZ_BOX_EMPTY. */
static inline void oz_box_union(OzBox *box, const OzBox *other) {
  for (int axis = 0; axis < 3; axis++) {
    box->first[axis] = MIN(box->first[axis], other->first[axis]);
    box->last[axis] = MAX(box->last[axis], other->last[axis]);
  }
}

/* Makes it hold `length` voxels from `first` along the row. */
static inline void oz_box_include(OzBox *box, const int first[3], int length) {
  oz_box_union(
      box, &(OzBox){{first[0], first[1], first[2]}, {first[0] + length - 1, first[1], first[2]}});
}

/* The voxels that lie in both, or OZ_BOX_EMPTY. */
OzBox oz_box_intersect(const OzBox *a, const OzBox *b);

/* Makes it cover all that lies within so many millimetres, as far as the grid reaches. */
void oz_box_widen(OzBox *box, const OzGrid *grid, double mm);

/* How many voxels along an axis lie within so many millimetres. On a sheared grid, that is more
 * than the spacing says. */
double oz_box_margin(const OzGrid *grid, int axis, double mm);
