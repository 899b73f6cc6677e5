/* Prompts as nnInteractive's network sees them: values in its input channels. */
#pragma once

#include "engine/models/oz-prompt-encoding.h"
#include "engine/segment/prompt/oz-prompt.h"

/* Voxels that have one value in one channel. Where marks overlap, the greatest counts. */
typedef struct {
  int channel;
  float value;
  gboolean is_thin; /* a click or a scribble, which would fade in a zoomed view unless widened */
  GArray *runs;     /* tidy, along the axes and within the scan */
} OzInteractiveMark;

/* OzInteractiveMark, by channel and then from the greatest value down. Fails for a kind of prompt
 * that the model does not take. */
GArray *oz_interactive_marks_new(const OzPromptEncoding *encoding, const OzAxes *axes,
                                 OzPrompt *const *prompts, guint n_prompts, GError **error);

/* The box around the voxel of a click, and around the mark of any other prompt. */
OzBox oz_interactive_marks_find_box(const OzPromptEncoding *encoding, const OzAxes *axes,
                                    const OzPrompt *prompt);

gboolean oz_interactive_marks_is_click(const OzPrompt *prompt);
