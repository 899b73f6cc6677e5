/* Checks the controls of a window for those who cannot see it or cannot use a pointer. */
#pragma once

#include <adwaita.h>

/* Call it before GTK starts, which otherwise keeps no accessible names. */
void oz_controls_init(void);

/* Fails the test for each control on view that has no accessible name or that Tab never reaches, in
 * the window and in each popover that its buttons open. Returns how many it has checked. */
int oz_controls_check(gpointer window);
