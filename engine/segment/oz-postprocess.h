/* Clean-up of a model's labels. */
#pragma once

#include "engine/models/oz-model-contents.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-gaps.h"

/* How far a structure can lie from the organ that it is beside. */
#define OZ_BESIDE_MM 100.0

typedef struct {
  guint16 label;
  double ml;
} OzDroppedComponent;

/* Of each whole that `clean_up` names, clears the connected components that are not the largest,
 * except those that could be part of it: components that the edge of the scan or a gap may have cut
 * from it, and large ones close to it. docs/reference/models.md has the rule. Adds an
 * OzDroppedComponent to `dropped` for each large one that goes. That and `gaps` can be NULL.
 * Returns the box around the wholes that remain or, without any, of the other labels. */
OzBox oz_postprocess_remove_strays(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                                   const OzCleanUp *clean_up, GArray *dropped);
