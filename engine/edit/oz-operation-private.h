/* What oz-operation.c shares with the files of interpolation. */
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

/* Appends to a label edit, which is still to go through the rules. */
gboolean oz_interpolation_compute(const OzOperationInput *input, GArray *edit, GError **error);
