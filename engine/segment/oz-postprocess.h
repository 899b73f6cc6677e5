/* Clean-up of a model's labels. */
#pragma once

#include "engine/models/oz-model-contents.h"
#include "engine/volume/oz-gaps.h"

/* The first and last voxel along each axis of a grid. Empty when the first lies past the last. */
typedef struct {
  int low[3], high[3];
} OzExtremes;

typedef struct {
  guint16 label;
  double ml;
} OzDroppedPiece;

/* Of each whole that `clean_up` names, clears the connected pieces that are not the largest, except
 * those that could be part of it: pieces that the edge of the scan or a gap may have cut from it,
 * and large ones close to it. docs/models.md has the rule. Adds an OzDroppedPiece to `dropped` for
 * each large one that goes. That and `gaps` can be NULL. Returns the extremes of the wholes that
 * remain or, without any, of the other labels. */
OzExtremes oz_postprocess_remove_strays(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                                        const OzCleanUp *clean_up, GArray *dropped);
