/* The operations that have a file of their own. Their plans are still to go through the rules. */
#pragma once

#include "engine/edit/oz-nesting.h"
#include "engine/edit/oz-operation.h"

typedef struct {
  const OzOperation *operation;
  const OzGrid *grid;
  const guint16 *labels;
  OzVoxels voxels;
  GCancellable *cancellable;
  const OzMask *mask;
  OzOperationContext *context;
  OzNesting *nesting;
  OzPaintRules *rules; /* the operation's, with the hosts */
} OzPlanning;

/* The structure with the lesions that can lie in it, and a box around them all. */
void oz_planning_find_whole(const OzPlanning *planning, OzLabelSet *labels, OzBox *box);

/* Smoothing, growing and shrinking. */
void oz_morphology_plan(const OzPlanning *planning, GArray *plan);

gboolean oz_interpolation_plan(const OzPlanning *planning, GArray *plan, GError **error);
