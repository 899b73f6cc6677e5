/* Judging a mask against the truth, in a window. */
#pragma once

#include "metrics/oz-compare.h"
#include "oz-window.h"

void oz_judge_attach(OzWindow *window);

/* How the open case is paired until the user chooses. What `options` say of a mask's labels holds
 * only for that `model`'s masks, unless it is NULL. */
void oz_judge_set_defaults(OzWindow *window, const OzCompareOptions *options, const char *model);
