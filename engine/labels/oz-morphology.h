/* Smoothing, growing and shrinking a structure by a ball. */
#pragma once

#include <gio/gio.h>

#include "engine/labels/oz-row-runs.h"

typedef enum {
  OZ_MORPHOLOGY_SMOOTH, /* each voxel follows the majority in the ball around it */
  OZ_MORPHOLOGY_GROW,
  OZ_MORPHOLOGY_SHRINK,
} OzMorphologyKind;

typedef struct {
  OzMorphologyKind kind;
  double mm; /* the ball's radius */
  const OzGrid *grid;
  const guint16 *labels;
  guint16 label; /* that gains and loses voxels */
  OzBox box;     /* holds that label */

  OzLabelSet whole; /* the labels that count as the structure, `label` among them */
  OzBox whole_box;
} OzMorphology;

/* Appends the changes to a label edit (oz-runs.h). After a cancellation some are missing. */
void oz_morphology_compute(const OzMorphology *self, GArray *edit, GCancellable *cancellable);
