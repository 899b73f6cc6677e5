/* The main window, which holds the features' commands and widgets, and shows at most one case. */
#pragma once

#include "ui/core/oz-services.h"

#define OZ_TYPE_WINDOW (oz_window_get_type())
G_DECLARE_FINAL_TYPE(OzWindow, oz_window, OZ, WINDOW, OzFeatureHost)

OzWindow *oz_window_new(GtkApplication *application);

/* Needs an open case. */
void oz_window_save_picture(OzWindow *self, const char *path);
