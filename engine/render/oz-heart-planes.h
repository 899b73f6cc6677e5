/* The heart's own planes, from a scan's header or from a mask of its ventricles. Masks are on the
 * image's grid, and `label_stats` has the OzLabelStats of the frame. The ventricles go by their
 * names, or in a thick stack with three nameless labels by their shapes. */
#pragma once

#include "engine/labels/oz-label-stats.h"
#include "engine/render/oz-planes.h"

/* Whether a scan's slices are so few and thick that the other two planes show little. */
gboolean oz_heart_is_coarse_stack(const OzImage *image);

/* Whether the scan's description, or the way that its thick slices lean, says that they are the
 * heart's short axis. */
gboolean oz_heart_is_short_axis_scan(const OzImage *image);

/* Whether thick slices cut the left ventricle into discs that lie behind one another. */
gboolean oz_heart_is_short_axis_mask(const OzImage *image, const OzMask *mask, int frame,
                                     GArray *label_stats);

/* Gives the short axis and two long axes, and the middle of the left ventricle. FALSE without one.
 *
 * A short-axis stack keeps its own slices. Otherwise the long axis is the direction in which the
 * left ventricle is longest. The four-chamber plane holds that and the middle of the right
 * ventricle, and the two-chamber plane is at right angles to it. */
gboolean oz_heart_find_planes(const OzImage *image, const OzMask *mask, int frame,
                              GArray *label_stats, OzPlanes *planes, OzVec3 *centre);
