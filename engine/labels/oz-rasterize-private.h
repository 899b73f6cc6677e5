/* What the files behind oz-rasterize.h share. */
#pragma once

#include "engine/labels/oz-rasterize.h"

/* The voxels of row (j, k) that the straight path between two points crosses. FALSE for none. */
gboolean oz_path_cut_row(const double start[3], const double end[3], int j, int k, double range[2]);

/* Adds to a label edit the parts of a run that the brush may paint. `values` has room for it. */
void oz_brush_add_run(const OzBrush *brush, const OzVoxels *frame, OzRun run, float *values,
                      GArray *edit);
