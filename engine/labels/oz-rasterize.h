/* The voxels under a brush or inside a polygon, as a plan.
 *
 * A plan is a GArray of OzRun that do not overlap, each within a row. A run whose `from` is 0
 * paints over whatever the rules allow; any other changes only that label. Points are places on the
 * grid, whole at the centres of voxels. */
#pragma once

#include "engine/labels/oz-runs.h"
#include "engine/volume/oz-grid.h"
#include "engine/volume/oz-scalar.h"

typedef struct {
  int first[3], last[3]; /* both inside it */
} OzBox;

typedef struct {
  double diameter; /* millimetres */
  gboolean sphere; /* else a disc in the slice */
  gboolean limited;
  double low, high; /* when `limited`, the intensities that it paints */
} OzBrush;

OzBox oz_box_of_grid(const OzGrid *grid);
/* Makes it cover all that lies within so many millimetres, as far as the grid reaches. */
void oz_box_widen(OzBox *box, const OzGrid *grid, double mm);

static inline size_t oz_row_start(const OzGrid *grid, int j, int k) {
  return ((size_t)k * grid->size[1] + j) * grid->size[0];
}

static inline void oz_index_to_voxel(const OzGrid *grid, size_t index, int voxel[3]) {
  const size_t row = index / grid->size[0];
  voxel[0] = (int)(index % grid->size[0]);
  voxel[1] = (int)(row % grid->size[1]);
  voxel[2] = (int)(row / grid->size[1]);
}

static inline gboolean oz_box_holds(OzBox box, const int voxel[3]) {
  for (int axis = 0; axis < 3; axis++)
    if (voxel[axis] < box.first[axis] || voxel[axis] > box.last[axis])
      return FALSE;
  return TRUE;
}

/* The places x of row (j, k) that lie within `radius` millimetres of `centre`. FALSE for none. */
gboolean oz_ball_cut_row(const OzGrid *grid, const double centre[3], double radius, int j, int k,
                         double range[2]);

/* All that the brush covers on the straight way between two points of a slice across `axis`: the
 * voxels whose centres it touches and, however small it is, those that the way crosses. */
GArray *oz_brush_plan(const OzBrush *brush, const OzGrid *grid, const OzVoxels *frame, int axis,
                      const double start[3], const double end[3], guint16 from, guint16 to);

/* The voxels whose centres the corners wind around. They lie in one slice across `axis`. */
GArray *oz_polygon_plan(const OzGrid *grid, int axis, const double (*corners)[3], guint n_corners,
                        guint16 from, guint16 to);
