/* Two thresholds for a model's lesions: a low one for their edges, and a high one that each must
 * pass somewhere. Back ends give only the best class, so the cores become a class of their own. */
#pragma once

#include "engine/nn/oz-graph.h"

/* Of the cores, until clean-up gives them to their lesions. */
#define OZ_CORE_LABEL G_MAXUINT16

typedef struct {
  int lesion, organ; /* classes */
  double edge, core; /* by so much the lesion's score must exceed the organ's */
} OzLesionCores;

/* Changes the classifier with which a new graph ends. The cores are its last class. */
void oz_lesion_cores_add_class(OzGraph *graph, OzLesionCores cores);
