/* Whether a structure is cut off by one of its mask's limits: the scan's edge, a gap of missing
 * slices, or the box that a model labelled. docs/reference/measuring.md has the rule. */
#pragma once

#include "engine/volume/oz-mask.h"

/* The flag in JSON and CSV. */
#define OZ_CUT_OFF_KEY "cut_off"

/* For each of the G_MAXUINT16 + 1 labels, whether it is cut off in this frame. Reads only the
 * voxels at the limits. Free with g_free(). */
guint8 *oz_cut_off_find(const OzMask *mask, int frame);

/* The same of one label's voxels in a box, such as that of a lesion. */
gboolean oz_cut_off_test(const OzMask *mask, int frame, guint16 label, const OzBox *box);

/* For the layers of one file: makes their grid a limit, unless it was cropped to their labels. */
void oz_cut_off_limit_to_grid(OzMask *const *layers, guint n_layers);

/* Takes a formatted volume or diameter, and puts "≥" before it if it is cut off. */
char *oz_cut_off_mark(char *figure, gboolean is_cut_off);

/* For a column of notes: "cut off", or the empty string. */
const char *oz_cut_off_note(gboolean is_cut_off);

/* A sentence that says what these marks mean. */
const char *oz_cut_off_explain(void);
