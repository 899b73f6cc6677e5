/* The outlines that interpolation goes between, and which of them belong together.
 *
 * They are what the user has drawn by hand, as far as the history knows. A mask that was drawn
 * earlier is known by its components, which are flat. A model's components never count. */
#pragma once

#include "engine/edit/oz-operation-private.h"

/* Voxels that are joined within one slice. */
typedef struct {
  int axis, slice;
  GArray *runs; /* tidy OzRowRun, moved along the axis into slice 0 */
  OzBox box;
  double centre[3], diameter; /* millimetres; that of a disc of its area */
  guint component;            /* the number of the component that it is part of */
  guint16 host;               /* of that component */
  gboolean is_new;            /* not yet interpolated from */
  gboolean is_end;            /* the first or last slice of a component that is not flat */
  gboolean is_touch_up;       /* a small addition to what a model or a file gave */
} OzKeyOutline;

/* The slices between these two are to be filled. One outline is NULL where the other tapers. */
typedef struct {
  int axis, slices[2];
  const OzKeyOutline *ends[2];
} OzOutlinePair;

/* Returns OzOutlinePair, which point into `outlines`. That must free its
 * items with oz_key_outline_free(). */
GArray *oz_key_outlines_pair(const OzOperationInput *input, GPtrArray *outlines, GError **error);
void oz_key_outline_free(gpointer outline);

/* For oz-key-outlines.c, from oz-outline-pairs.c. */
typedef struct {
  gboolean is_anatomy; /* a structure that we know, and no lesion */
  gboolean is_lesion;
  gboolean is_guess; /* the outlines may be a model's, and so must lie close and overlap */
} OzOutlineRules;

/* Adds the pairs among outlines across one axis. Returns whether any two belong together, even
 * with nothing left to fill. */
gboolean oz_outline_pairs_find(GPtrArray *outlines, const OzGrid *grid, OzOutlineRules rules,
                               GArray *pairs);
