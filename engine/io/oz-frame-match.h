/* Which frame of a series a single volume is, or belongs to. Errors name no file. */
#pragma once

#include "engine/volume/oz-mask.h"

/* Sets *frame to the "frame" answer, or asks for it with `cause`. */
gboolean oz_frame_match_choose(int n_frames, const char *answers, const char *cause, int *frame,
                               GError **error);

/* Gives `n_frames` frames to a mask that nobody shares yet, where either it or they are just one.
 */
gboolean oz_frame_match(OzMask *mask, int n_frames, const char *answers, GError **error);

/* The same with the frames of `other`, if each draws on exactly one; else does nothing. */
void oz_frame_match_pair_drawn(OzMask *mask, const OzMask *other);
