/* Resampling along one axis as scikit-image and SciPy do it for nnU-Net: B-splines through the
 * values, which repeat past either end; the outer faces of the voxels stay in place; and nothing is
 * done against aliasing. */
#pragma once

#include "engine/nn/oz-sampling.h"

/* `order` is 0, 1 or 3. Below 3, the filter has at most two taps. */
OzFilter oz_spline_filter(int n_inputs, int n_outputs, int order);
void oz_filter_clear(OzFilter *filter);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzFilter, oz_filter_clear)
