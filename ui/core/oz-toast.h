/* A short message over the bottom of the window, which goes by itself. A new one takes its place.
 *
 * It stands in for AdwToast. libadwaita 1.2 frees a dismissed toast without stopping the animation
 * that slides it in, and crashes if that is still running, whoever dismissed it. */
#pragma once

#include <adwaita.h>

#define OZ_TYPE_TOAST (oz_toast_get_type())
G_DECLARE_FINAL_TYPE(OzToast, oz_toast, OZ, TOAST, AdwBin)

void oz_toast_show(OzToast *self, const char *text);
/* Lets it slide away. */
void oz_toast_dismiss(OzToast *self);
/* Takes its text off the screen at once. */
void oz_toast_clear(OzToast *self);
