/* Tries every shift of one coarse scan over another, to find where to start a registration. */
#pragma once

#include "engine/register/oz-optimiser-private.h"

/* By which poses are ranked. A small overlap fits well more easily, so it counts for less. */
double oz_pose_score(const OzPose *pose);

/* Appends up to `most` OzPose to `found`: the best of those that beat their neighbours. Each
 * is `turn` followed by a shift, in steps of `step` millimetres. */
void oz_shift_search(const OzPyramidLevel *smaller, const OzPyramidLevel *larger,
                     const OzTransform *turn, double step, guint most, GArray *found,
                     GCancellable *cancellable);

/* The best first, for g_array_sort(). */
int oz_pose_order(const void *a, const void *b);
