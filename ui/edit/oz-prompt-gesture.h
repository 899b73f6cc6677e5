/* Turns a press of the pointer into a prompt, and draws prompts over the slices. */
#pragma once

#include "engine/segment/prompt/oz-prompt.h"
#include "ui/core/oz-tool.h"

/* What a drag gives. Without one, each is a click. */
typedef enum { OZ_PROMPT_SHAPE_SCRIBBLE, OZ_PROMPT_SHAPE_BOX, OZ_PROMPT_SHAPE_LASSO } OzPromptShape;

typedef struct {
  GArray *points; /* double[3], on the grid; empty unless the pointer is pressed */
  OzView view;    /* of the slice that it began in, to which it keeps */
  OzPromptShape shape;
  gboolean is_outside, has_moved;
} OzPromptGesture;

void oz_prompt_gesture_begin(OzPromptGesture *self, const OzPointer *pointer, OzPromptShape shape,
                             gboolean is_outside);
void oz_prompt_gesture_move(OzPromptGesture *self, const OzPointer *pointer);
/* NULL if it had not begun, or lies beside the image. */
OzPrompt *oz_prompt_gesture_end(OzPromptGesture *self);
void oz_prompt_gesture_draw(const OzPromptGesture *self, const OzView *view, cairo_t *cr);

void oz_prompt_mark_draw(const OzPrompt *prompt, gboolean is_hovered, const OzView *view,
                         cairo_t *cr);
gboolean oz_prompt_mark_is_at(const OzPrompt *prompt, const OzPointer *pointer);
