/* Slices that are missing from the middle of a scan, and were left blank. They are found from the
 * voxels, so a series and its copy in another format, or in another axis order, have the same. */
#pragma once

#include "engine/volume/oz-grid.h"
#include "engine/volume/oz-scalar.h"

typedef struct {
  int axis;         /* of the grid, across the blank slices */
  int n_slices;     /* of the grid, along that axis */
  gboolean blank[]; /* for each of them; never the first or the last */
} OzGaps;

/* NULL for a frame without any, which takes no more than a sample to tell. Free with g_free(). */
OzGaps *oz_gaps_find(const OzGrid *grid, const OzVoxels *frame);

/* Whether one of the slices from `first` to `last` along `axis` is blank. `gaps` can be NULL. */
gboolean oz_gaps_lie_within(const OzGaps *gaps, int axis, int first, int last);

/* A copy of a frame's stored values, in which each blank slice repeats the nearest that is not.
 * Free with g_free(). */
gpointer oz_gaps_fill(const OzGaps *gaps, const OzGrid *grid, const OzVoxels *frame,
                      GError **error);

/* Makes the blank slices of a label map background. */
void oz_gaps_clear_labels(const OzGaps *gaps, const OzGrid *grid, guint16 *labels);
