/* Where the promptable network looks. It sees one cube at a time, and a click does not say how
 * large that should be. docs/reference/clicking.md describes the method. */
#pragma once

#include "engine/segment/prompt/oz-prompt-pass.h"

/* Scores on a cube that holds the whole structure, once the last of the prompts is given.
 * `previous` holds those from before it, or is NULL. */
OzField *oz_prompt_answer(const OzPromptPass *pass, const OzField *previous, GError **error);

/* The same for the structure that has about these tidy runs, as in the frame before. */
OzField *oz_prompt_answer_near(const OzPromptPass *pass, const GArray *runs, GError **error);

/* The tidy runs of the structure, with its edge scored again in finer cubes. */
GArray *oz_prompt_refine_edge(const OzPromptPass *pass, const OzField *scores, GError **error);

/* A mask's tidy runs, with only the leak or the gap at the last of the prompts mended. */
GArray *oz_prompt_mend(const OzPromptPass *pass, const GArray *runs, GError **error);
