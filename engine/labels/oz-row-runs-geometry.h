/* Boxes, box-shaped kernels and other orders of axes, for sets of voxels. All of these take tidy
 * runs and return new ones, which can lie beyond any grid. */
#pragma once

#include "engine/labels/oz-row-runs.h"

/* Those of the runs' voxels that lie in the box, and the number of them. */
GArray *oz_row_runs_clip(const GArray *runs, const OzBox *box);
size_t oz_row_runs_count_in(const GArray *runs, const OzBox *box);

/* Each voxel becomes the box of `offsets` around it, which holds the offset of 0. */
GArray *oz_row_runs_dilate(const GArray *runs, const OzBox *offsets);

/* Keeps what a cube that reaches `radius` from its centre fits into. The runs lie within `bounds`,
 * and count as going on where they touch its faces. */
GArray *oz_row_runs_open(const GArray *runs, int radius, const OzBox *bounds);

/* From the grid's own coordinates to positions along the axes, and back. */
GArray *oz_row_runs_to_axes(const GArray *runs, const OzAxes *axes);
GArray *oz_row_runs_from_axes(const GArray *runs, const OzAxes *axes);

static inline OzBox oz_box_of_radius(int radius) {
  return (OzBox){{-radius, -radius, -radius}, {radius, radius, radius}};
}
