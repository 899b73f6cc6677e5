/* What an operation takes from outside the mask and the scan. Its maker fills in the members that
 * the kind of operation reads, which it then owns. It never changes after that, so threads share
 * it. */
#pragma once

#include "engine/case/oz-snapshot.h"

typedef struct {
  /* The answer to prompts. */
  GPtrArray *frames; /* for each frame a GArray of tidy OzRowRun, or NULL to leave it alone */
  gboolean replaces; /* the structure loses its other voxels in those frames */
  GArray *pressed;   /* OzRowRun, or NULL: the default rule paints over the structures there */

  /* Scissors cut along the line of sight of a picture without perspective. */
  GArray *outline;        /* OzPixelPoint */
  double to_pixels[2][4]; /* from a place on the grid to one in the picture */

  /* The mask to combine with, or NULL for the edited one. */
  OzSnapshot *other;
} OzOperand;

OzOperand *oz_operand_new(void);
/* With no voxels in any of so many frames. */
OzOperand *oz_operand_new_for_frames(int n_frames);
/* These two let NULL pass. */
OzOperand *oz_operand_ref(OzOperand *self);
void oz_operand_unref(OzOperand *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzOperand, oz_operand_unref)
