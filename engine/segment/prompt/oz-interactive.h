/* Answers prompts with a model of nnInteractive, as its own inference session does.
 * docs/reference/nnunet.md describes the method. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/segment/prompt/oz-prompt-pass.h"

typedef struct _OzInteractive OzInteractive;

/* For a model with a prompt encoding. It and the grid must outlive the result. */
OzInteractive *oz_interactive_new(const OzModel *model, const OzGrid *grid);
void oz_interactive_free(OzInteractive *self);

/* The structure's tidy runs once the last of the prompts is given. `before` holds those from
 * before it, or is NULL. */
GArray *oz_interactive_answer(OzInteractive *self, const OzPromptPass *common, const GArray *before,
                              GError **error);
