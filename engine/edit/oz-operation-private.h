/* The operations that have a file of their own. Their plans are still to go through the rules. */
#pragma once

#include "edit/oz-operation.h"

typedef struct {
  const OzOperation *operation;
  const OzGrid *grid;
  const guint16 *labels;
  OzVoxels voxels;
  GCancellable *cancellable;
} OzPlanning;

/* Smoothing, growing and shrinking. */
void oz_morphology_plan(const OzPlanning *planning, GArray *plan);

gboolean oz_interpolation_plan(const OzPlanning *planning, GArray *plan, GError **error);
