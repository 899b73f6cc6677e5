/* nnU-Net's PlainConvUNet and ResidualEncoderUNet, in 2D and 3D. */
#pragma once

#include "engine/models/oz-plans.h"
#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-weights.h"

#define OZ_MAX_FOLDS 16

/* A network for each fold. Their graphs end before the classifier: that is linear, as are blending
 * and resampling, so it can follow them when there are fewer features than classes. */
typedef struct {
  int n_folds;
  OzGraph *graphs[OZ_MAX_FOLDS]; /* planned for patches */
  int features;                  /* the channels of each one's output */
  int classes, padded_classes;   /* the second in whole panels */
  float *weight;                 /* [fold][feature][padded class] */
  float *bias;                   /* [padded class], the mean over the first n + 1 folds at n */
} OzEnsemble;

/* `configuration` is described in docs/development/model-file.md. `prefix` comes before each
 * weight's name. */
OzEnsemble *oz_nnunet_build(gboolean residual, JsonObject *configuration, const OzPlans *plans,
                            const OzWeights *weights, const char *prefix, GError **error);
void oz_ensemble_free(OzEnsemble *ensemble);

/* One fold's own bias for a class. */
static inline float oz_ensemble_get_bias(const OzEnsemble *ensemble, int fold, int index) {
  const float *mean = ensemble->bias + (size_t)fold * ensemble->padded_classes + index;
  return fold > 0 ? (float)(fold + 1) * *mean - (float)fold * mean[-ensemble->padded_classes]
                  : *mean;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzEnsemble, oz_ensemble_free)
