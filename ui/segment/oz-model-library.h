/* Adding the user's own models to the window, and removing them. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_model_library_attach(OzWindow *window);

/* Opens the list of models, and copies the file into the user's folder. */
void oz_window_add_model(OzWindow *window, const char *path);
