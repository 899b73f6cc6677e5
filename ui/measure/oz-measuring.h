/* Measuring in the window: the side bar's page, and the report. */
#pragma once

#include "oz-window-parts.h"

void oz_measure_attach(OzWindow *window);

/* Starts saving the report of a window whose case has a mask or a truth. Nothing cancels that. */
void oz_measure_save_report(OzWindow *window, const char *path, gboolean identify);
