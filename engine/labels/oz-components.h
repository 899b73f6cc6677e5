/* The connected components of a set of voxels. For the one at a seed, see oz-flood.h. */
#pragma once

#include "engine/labels/oz-row-runs.h"

typedef enum {
  OZ_CONNECT_FACES,   /* 6 neighbours */
  OZ_CONNECT_CORNERS, /* 26, at faces, edges and corners */
} OzConnectivity;

typedef struct {
  const OzRowRun *runs; /* tidy */
  guint n_runs;
  size_t n_voxels;
  OzBox box;
} OzComponent;

/* An OzComponent for each component of tidy runs, in the order of their first voxels. It reorders
 * the runs by component, and the result points into them. */
GArray *oz_components_find(GArray *runs, OzConnectivity connectivity);

/* Of tidy runs in a box, keeps the holes: the components, joined by faces, that reach neither side
 * of the box along its first `n_axes` axes. */
void oz_components_keep_enclosed(GArray *runs, const OzBox *box, int n_axes);
