/* A scan as the network takes it: cropped, normalised and resampled. */
#pragma once

#include "engine/segment/oz-frame-job.h"
#include "engine/segment/patches/oz-sliding-window.h"

typedef struct {
  int n_channels;
  float *values[OZ_MAX_CHANNELS];
  int size[3];
  size_t stride[3];
} OzPatchInput;

/* Sets a filter for each axis, and `order` to the axes of slices, of their rows, and of the rows'
 * values. Returns whether the slices are thick. */
gboolean oz_patch_input_choose_filters(const OzPlans *plans, const OzSlidingWindow *layout,
                                       int order[3], OzFilter filters[3]);

gboolean oz_patch_input_init(OzPatchInput *source, const OzFrameJob *job, const OzBox *subject,
                             const OzSlidingWindow *layout, GError **error);
void oz_patch_input_clear(OzPatchInput *source);

/* Zeros lie around the scan. `mirror` has a bit for each axis along which the patch is reversed.
 * In `out`, channels lie last. */
void oz_patch_input_cut(const OzPatchInput *source, const int start[3], const int patch[3],
                        guint mirror, float *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzPatchInput, oz_patch_input_clear)
