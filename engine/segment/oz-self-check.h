/* Whether a device can be trusted with a model. */
#pragma once

#include "engine/segment/oz-model-runner.h"

/* Takes a pattern through `runner` and the CPU: from voxels to labels, or as one patch through the
 * last fold. Fails if they differ by more than half precision explains. */
gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                       GError **error);

/* The rest is for the pipelines. */

#define OZ_SCORE_TOLERANCE 0.03

/* Blobs with sharp edges and no symmetry, from about `low` to `high`. They move by `shift` radians
 * from slice to slice. */
void oz_self_check_fill(float *values, const int size[3], double shift, double low, double high);

/* `tolerance` is a share of the largest expected value. */
gboolean oz_self_check_agree(const float *actual, const float *expected, size_t count,
                             double tolerance);

/* Says that the devices disagree, and returns FALSE. */
gboolean oz_self_check_fail(GError **error);
