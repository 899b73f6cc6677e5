/* Correcting masks in the window. The tools only forward the pointer to engine/edit. */
#pragma once

#include "engine/edit/oz-editor.h"
#include "ui/window/oz-window.h"

void oz_edit_attach(OzWindow *window);

/* Of the open case; NULL without one. */
OzEditor *oz_window_get_editor(OzWindow *window);

/* A model's result or a loaded mask, as a step that can be undone. It comes on view unless the user
 * is at work on another. */
void oz_window_add_mask(OzWindow *window, OzMaskLayer *layer);

/* A model has started, and whoever edits from now on is at work when it ends. */
void oz_window_expect_mask(OzWindow *window);

/* For whatever needs the mask as the user sees it. Returns TRUE when no preview, open polygon or
 * command is pending. Otherwise it asks or waits, and later calls `finished`, which should try
 * again unless the user has cancelled. Another such call, or another case, takes its place. */
typedef void (*OzFinishedFunc)(gpointer data, gboolean go_on);
gboolean oz_window_finish_edits(OzWindow *window, OzFinishedFunc finished, gpointer data);

/* Looks for work that a crash has left, and offers it if there is any. */
void oz_window_offer_recovery(OzWindow *window);
