/* Judging a mask against the truth, in a window. */
#pragma once

#include "oz-window.h"

void oz_judge_attach(OzWindow *window);
