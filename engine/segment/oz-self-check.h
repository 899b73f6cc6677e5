/* Whether a device can be trusted with a model. */
#pragma once

#include "engine/segment/oz-model-runner.h"

/* Takes patterns through `runner` and the CPU, from voxels to labels. Fails if they differ by more
 * than half precision explains. */
gboolean oz_self_check(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                       GError **error);

/* The rest is for the pipelines. */

/* Shares of the largest score, and of the voxels. */
#define OZ_SCORE_TOLERANCE 0.03
#define OZ_LABEL_TOLERANCE 0.02

/* One patch through `graph`, which is both runners' at `index`. */
gboolean oz_self_check_patch(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzGraph *graph, int index, OzProgress progress, GError **error);

/* Blobs with sharp edges and no symmetry, from about `low` to `high`. They move by `shift` radians
 * from slice to slice. */
void oz_self_check_fill(float *values, const int size[3], double shift, double low, double high);

/* `tolerance` is a share of the largest expected value. */
gboolean oz_self_check_agree(const float *actual, const float *expected, size_t count,
                             double tolerance);

/* Says that the devices disagree, and returns FALSE. */
gboolean oz_self_check_fail(GError **error);
