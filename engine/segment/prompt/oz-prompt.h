/* What a user clicks or draws to say which structure is meant. It never changes, so threads share
 * it. */
#pragma once

#include "engine/labels/oz-row-runs.h"

typedef enum {
  OZ_PROMPT_INSIDE,    /* a click, or a scribble through its points */
  OZ_PROMPT_OUTSIDE,   /* likewise */
  OZ_PROMPT_ENCLOSURE, /* a box or a lasso: the corners of a polygon in any one plane */
} OzPromptKind;

typedef struct {
  OzPromptKind kind;
  guint n_points;
  double (*points)[3]; /* places on the grid, whole at the centres of voxels */
  GArray *runs;        /* tidy OzRowRun: the voxels of the grid that it touches or encloses */
  /* An enclosure's plane holds the places whose product with `normal` is `offset`. The largest
   * component of the normal is 1. */
  double normal[3], offset;
} OzPrompt;

/* Copies the points. NULL if the prompt touches or encloses no voxel of the grid. */
OzPrompt *oz_prompt_new(OzPromptKind kind, const OzGrid *grid, const double (*points)[3],
                        guint n_points);
OzPrompt *oz_prompt_ref(OzPrompt *prompt);
void oz_prompt_unref(OzPrompt *prompt);

/* The tidy runs, changed as little as will keep them from contradicting the prompt. Within an
 * enclosure's plane, that leaves nothing beyond it. */
GArray *oz_prompt_enforce(const OzPrompt *prompt, const GArray *runs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPrompt, oz_prompt_unref)
