/* Where in a mask its structures are. */
#pragma once

#include "engine/labels/oz-runs.h"
#include "engine/volume/oz-mask.h"

typedef struct {
  guint16 label;
  double volume_ml;
  gboolean is_cut_off;
  gboolean in_image; /* FALSE when it lies beside the image or between its voxels */

  /* These count the image's voxels. */
  int centre[3]; /* one of the structure's, near its centre of mass: the nearest until edited */
  OzBox box;     /* holds it; erasing does not shrink that */
  gint64 count, sum[3];
} OzLabelStats;

/* An OzLabelStats for each label in a frame, by rising number. Volumes are those of `mask`; places
 * are those in `on_image`, the same mask on its image's grid. Reads every voxel. */
GArray *oz_label_stats_measure(const OzMask *mask, const OzMask *on_image, int frame);

/* NULL for a label that has no voxels. */
OzLabelStats *oz_label_stats_find(GArray *all, guint16 label);

/* Brings the statistics up to date after `runs`, each within a row, were written to `on_image`.
 * Volumes are then those on the image's grid. */
void oz_label_stats_follow_edit(GArray *all, const OzMask *on_image, int frame, const GArray *runs);

/* The slice along z of `axes` that shows the most structures at a good size. Reads every voxel. */
int oz_label_stats_richest_slice(const guint16 *labels, const OzAxes *axes);
