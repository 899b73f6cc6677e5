/* One pass of nnInteractive's network, over a box of a scan that it shrinks to its patch. Boxes and
 * runs are along `axes`, and can reach beyond the scan. */
#pragma once

#include "engine/models/oz-model-contents.h"
#include "engine/segment/patches/oz-normalize.h"
#include "engine/segment/prompt/oz-prompt-pass.h"

/* What the passes for one list of prompts share. */
typedef struct {
  const OzPromptPass *common; /* for its runner, input, voxels and cancellable */
  const OzModel *model;
  OzAxes axes; /* x runs along the network's columns, and z along its depth */
  int patch[3];
  OzBox scan;
  OzIntensity intensity;
  const GArray *marks; /* OzInteractiveMark */
} OzInteractivePass;

/* The view is the box of `zoom` patches around `centre`. */
OzBox oz_interactive_pass_find_view(const OzInteractivePass *pass, const int centre[3],
                                    double zoom);

/* A byte for each voxel of the patch, which is 1 in the structure. `mask` has the tidy runs of the
 * answer so far. Free with g_free(). */
guint8 *oz_interactive_pass_run(const OzInteractivePass *pass, const int centre[3], double zoom,
                                const GArray *mask, GError **error);

/* Whether the labels differ so much from the mask on a face of the view that the structure is
 * likely to go on beyond it. */
gboolean oz_interactive_pass_changes_face(const OzInteractivePass *pass, const OzBox *view,
                                          const guint8 *labels, const GArray *mask);

/* The tidy runs of the labels, enlarged to the view. Only `part` of it is looked at. */
GArray *oz_interactive_pass_enlarge(const OzInteractivePass *pass, const OzBox *view,
                                    const guint8 *labels, const OzBox *part);
