/* Structures that lie in others, as a tumor does in the liver. The outer one is the host: the inner
 * one may take its voxels, and gives them back when it loses them.
 *
 * A lesion's name can say which organ that is. Otherwise a component goes by what surrounds it. */
#pragma once

#include "engine/edit/oz-paint-rules.h"
#include "engine/labels/oz-label-stats.h"
#include "engine/labels/oz-row-runs.h"

typedef struct _OzNesting OzNesting;

/* For one frame of a mask on its image's grid, with that frame's OzLabelStats and the locked
 * labels. Either array can be NULL. All must outlive it. */
OzNesting *oz_nesting_new(const OzMask *mask, int frame, GArray *label_stats, const GArray *locked);
void oz_nesting_free(OzNesting *self);

/* Of just two structures, one that we have no name for and that is much the smaller counts too. */
gboolean oz_nesting_is_lesion(const OzNesting *self, guint16 label);

/* Lets the default rule paint over the structure's hosts. */
void oz_nesting_open_hosts(OzNesting *self, guint16 label, OzPaintRules *rules);

/* The host of one component of the structure, which has these runs, or 0. */
guint16 oz_nesting_find_host(OzNesting *self, guint16 label, const OzRowRun *runs, guint n_runs);

/* Adds the lesions that can lie in the structure to `labels`, and their boxes to `box`. */
void oz_nesting_find_lesions(OzNesting *self, guint16 label, OzLabelSet *labels, OzBox *box);

/* The same runs, in which what is erased within its host goes to the host unless that is locked. A
 * voxel is within it when, on some line through it, the structure ends at the host on both sides.
 * Between calls the mask may change by what they return. */
GArray *oz_nesting_give_back(OzNesting *self, const GArray *runs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzNesting, oz_nesting_free)
