/* What oz-operation.c shares with the files of the larger operations. */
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
} OzOperationInput;

/* One that holds the structure, and is empty if that has no voxels. For 0 it is the grid's. */
OzBox oz_operation_find_box(const OzOperationInput *input, guint16 label);
/* The structure's tidy OzRowRun. */
GArray *oz_operation_find_runs(const OzOperationInput *input, guint16 label);

/* These append to a label edit, which is still to go through the rules. */
gboolean oz_combination_compute(const OzOperationInput *input, GArray *edit, GError **error);
gboolean oz_threshold_compute(const OzOperationInput *input, GArray *edit, GError **error);
void oz_scissors_compute(const OzOperationInput *input, GArray *edit);
gboolean oz_interpolation_compute(const OzOperationInput *input, GArray *edit, GError **error);
