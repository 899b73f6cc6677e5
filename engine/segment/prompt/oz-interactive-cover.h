/* Where nnInteractive looks again at the scan's own resolution, after it has zoomed out. */
#pragma once

#include "engine/labels/oz-row-runs.h"

/* The centres, as int[3], of patches whose middles hold all of these tidy runs between them. Each
 * is chosen to hold the most of what is left. nnInteractive draws the last ones at random; these
 * are the ones that it draws after NumPy is seeded with 0. */
GArray *oz_interactive_cover(const GArray *runs, const int patch[3]);
