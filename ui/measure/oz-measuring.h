/* Measuring in the window: the side bar's page, and the report. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_measuring_attach(OzFeatureHost *host);

/* Starts saving the report of a window with a case. Nothing cancels that. */
void oz_measuring_save_report(OzFeatureHost *host, const char *path, gboolean identify);
