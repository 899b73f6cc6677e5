/* The voxels under a brush or inside a polygon, as a label edit (oz-runs.h). Points are places on
 * the grid, whole at the centres of voxels. */
#pragma once

#include "engine/labels/oz-runs.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-scalar.h"
#include "engine/volume/oz-vec3.h"

typedef struct {
  double diameter; /* millimetres */
  gboolean sphere; /* else a disc in the slice */
  gboolean limited;
  double low, high; /* when `limited`, the intensities that it paints */
} OzBrush;

/* The places x of row (j, k) that lie within `radius` millimetres of `centre`. FALSE for none. */
gboolean oz_ball_cut_row(const OzGrid *grid, const double centre[3], double radius, int j, int k,
                         double range[2]);

/* All that the brush covers on the straight path between two points of a slice across `axis`: the
 * voxels whose centres it touches and, however small it is, those that the path crosses. */
GArray *oz_rasterize_stroke(const OzBrush *brush, const OzGrid *grid, const OzVoxels *frame,
                            int axis, const double start[3], const double end[3], guint16 from,
                            guint16 to);

/* The voxels whose centres the corners wind around. They lie in one slice across `axis`. */
GArray *oz_rasterize_polygon(const OzGrid *grid, int axis, const double (*corners)[3],
                             guint n_corners, guint16 from, guint16 to);

/* The same two for points in any plane, whose `normal` is in patient space. A disc and a polygon
 * keep to the voxels that the plane cuts. */
GArray *oz_rasterize_oblique_stroke(const OzBrush *brush, const OzGrid *grid, const OzVoxels *frame,
                                    OzVec3 normal, const double start[3], const double end[3],
                                    guint16 from, guint16 to);
GArray *oz_rasterize_oblique_polygon(const OzGrid *grid, OzVec3 normal, const double (*corners)[3],
                                     guint n_corners, guint16 from, guint16 to);
