/* What running a model needs beyond its card. docs/models.md describes the file. */
#pragma once

#include "models/oz-model.h"
#include "nn/oz-graph.h"

#define OZ_MODEL_SUFFIX ".safetensors"
#define OZ_MAX_NEIGHBOURS 64

typedef struct {
  double spacing_mm;  /* of the network's pixels */
  double min_step_mm; /* thinner slices are merged into planes about this far apart */
  double window[2];
  double neighbours_mm[OZ_MAX_NEIGHBOURS]; /* one for each input channel, rising */
} OzPreprocessing;

struct _OzModel {
  OzModelCard card;
  guint32 checksum;
  OzGraph *graph; /* fused and planned; class 0 is the background, class n is structure n - 1 */
  OzPreprocessing preprocessing;
  GPtrArray *structures;
  gboolean *one_piece; /* by structure: whether pieces far from its largest are mistakes */
};

OzModel *oz_model_load_file(const char *path, GError **error);
