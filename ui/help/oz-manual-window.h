/* The manual in a window of its own, which needs neither a network nor a browser. */
#pragma once

#include <adwaita.h>

#define OZ_TYPE_MANUAL_WINDOW (oz_manual_window_get_type())
G_DECLARE_FINAL_TYPE(OzManualWindow, oz_manual_window, OZ, MANUAL_WINDOW, AdwWindow)

/* Opens it at the guide's first page, or raises it if it is open. It closes with `owner`, but does
 * not stay above it, so that a reader can switch between the two on a small screen. */
OzManualWindow *oz_manual_window_present(GtkWindow *owner, GError **error);

/* `place` is a page's name, perhaps with an anchor. One that the manual lacks changes nothing. */
void oz_manual_window_go_to(OzManualWindow *self, const char *place);
