/* Beside a plane's slider: a bar for each slice, as long as its error. A click goes there. */
#pragma once

#include <gtk/gtk.h>

#include "ui/compare/oz-slice-errors.h"

#define OZ_TYPE_ERROR_STRIP (oz_error_strip_get_type())
G_DECLARE_FINAL_TYPE(OzErrorStrip, oz_error_strip, OZ, ERROR_STRIP, GtkWidget)

GtkWidget *oz_error_strip_new(OzState *state, OzSliceErrors *errors, OzPlane plane);
