/* Which frame of a series a single volume is, or belongs to. Errors name no file. */
#pragma once

#include "volume/oz-mask.h"

/* Sets *frame to the "frame" answer, or asks for it with `cause`. */
gboolean oz_frames_choose(int n_frames, const char *answers, const char *cause, int *frame,
                          GError **error);

/* Gives `n_frames` frames to a mask that nobody shares yet, where either it or they are just one.
 */
gboolean oz_frames_match(OzMask *mask, int n_frames, const char *answers, GError **error);

/* The same with the frames of `other`, if each draws on exactly one; else does nothing. */
void oz_frames_pair_drawn(OzMask *mask, const OzMask *other);
