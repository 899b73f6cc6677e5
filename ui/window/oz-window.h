/* The main window, with at most one open case. Its commands return at once, and report failures in
 * a dialog. */
#pragma once

#include <adwaita.h>

#include "engine/case/oz-mask-layer.h"

#define OZ_TYPE_WINDOW (oz_window_get_type())
G_DECLARE_FINAL_TYPE(OzWindow, oz_window, OZ, WINDOW, AdwApplicationWindow)

/* A case to open. Any member can be NULL. */
typedef struct {
  char *image;              /* NULL for the demo */
  char *layers[OZ_N_ROLES]; /* files to lay on the image */
  char *model;              /* id or path of a model to run at once */
} OzRequest;

void oz_request_clear(OzRequest *request);

OzWindow *oz_window_new(GtkApplication *application);
void oz_window_open(OzWindow *self, const OzRequest *request);
/* The same, with answers (base/oz-question.h) for the image. */
void oz_window_open_answered(OzWindow *self, const OzRequest *request, const char *answers);

/* These need an open case, and the last a mask. */
void oz_window_load_layer(OzWindow *self, OzRole role, const char *path);
void oz_window_save_picture(OzWindow *self, const char *path);
void oz_window_save_mask(OzWindow *self, const char *path);
